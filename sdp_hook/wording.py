"""Numbers and other people's text, as reports say them."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

# An address must end as addresses do, since `w@self.weights` is code.
_EMAIL = (
    r"(?<![\w.+%-])[\w.+%-]+@(?!(?:self|this|cls)\.)[\w-]+(?:\.[\w-]+)*\."
    r"(?i:[a-z]{2}|com|org|net|edu|gov|mil|int|biz|info|name|dev|app|xyz|email|mail|tech|cloud"
    r"|online|site|pro|local|test|example|invalid|internal)(?![\w(\[]|\.\w)"
)
ACCESS_TOKENS = (
    r"(?<=://)[^/\s@]+(?=@)"
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_|npm_|pypi-|AIza)[\w-]{16,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|\beyJ[\w-]{8,}\.[\w-]+\.[\w-]+"
)
UNCOUNTED = "Merges, renames, dependency bumps and commits of over 50 files are not counted."


def count(number: float, noun: str, plural: str | None = None) -> str:
    whole = round(number)
    return f"{whole:,} {noun if whole == 1 else plural or noun + 's'}"


def percent(probability: float) -> str:
    if probability < 0.005:
        return "<1%"
    return ">99%" if probability >= 0.995 else f"{probability:.0%}"


def percents(*probabilities: float) -> list[str]:
    """With as many digits as it takes to tell them apart."""
    for digits in (0, 1, 2, 3):
        texts = [f"{each:.{digits}%}" if digits else percent(each) for each in probabilities]
        if len(set(texts)) == len(set(probabilities)):
            break
    return texts


def line_span(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first}-{last}"


def more(hidden: int, highest: float) -> str:
    """The line under a ranking that was cut short."""
    risk = percent(highest)
    if hidden == 1:
        return f"1 more, at {risk}."
    return f"{hidden:,} more, {'all under 1%' if risk == '<1%' else f'none above {risk}'}."


def some_of(names: Sequence[object], most: int = 5) -> str:
    rest = len(names) - most
    return ", ".join(map(str, names[:most])) + (f" and {rest:,} more" if rest > 0 else "")


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def likely_fixes(number: int) -> str:
    """A fix is known only by its message, and need not have mended each file that it touched."""
    return count(number, "likely fix", "likely fixes")


def co_changes(together: int, total: int) -> str:
    """Only a file's latest commits of a few files are searched for partners."""
    return f"{together} of its last {count(total, 'small commit')}"


def duration(days: float) -> str:
    if days < 1:
        return "less than a day"
    if days < 60:
        return count(days, "day")
    return count(days / 30.4, "month") if days < 730 else count(days / 365.25, "year")


def quotable(text: str, limit: int = 72) -> str:
    """A subject, name or line of code, shortened, without email addresses or access tokens."""
    text = re.sub(f"{_EMAIL}|{ACCESS_TOKENS}", "[hidden]", text[: limit * 8])
    return text if len(text) <= limit else text[: limit - 3].rstrip() + "..."


_EPOCH = date(1970, 1, 1)


def quoted_line(text: bytes, line: int) -> str:
    found = text.split(b"\n", line)[line - 1 : line]
    return quotable(b"".join(found).strip()[:1000].decode(errors="replace"), 88)


def day(seconds: int) -> str:
    """Such as 2024-11-12, in UTC. A wrong clock can date a commit past the calendar's end."""
    days = min(max(seconds // 86_400, 0), (date.max - _EPOCH).days)
    return (_EPOCH + timedelta(days)).isoformat()


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table as lines of plain text."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
