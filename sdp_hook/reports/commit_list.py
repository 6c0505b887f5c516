"""Commits in order of risk: for a terminal, as Markdown and as CSV."""

from collections.abc import Iterator, Sequence

from metrics_extractors.git.changes import Commit
from sdp_hook.report import Report, Shown
from sdp_hook.reports.csv import as_csv
from sdp_hook.reports.escaping import code, markdown_percent, prose
from sdp_hook.terminal import inert
from sdp_hook.wording import count, day, more, percent, quotable

_ROWS = 15
_MARKDOWN_ROWS = 30
_COLUMNS = (
    *("rank", "commit", "date", "subject", "risk", "level", "files", "added", "deleted"),
    *("path", "line", "function", "reasons", "alerts"),
)

Ranked = Sequence[tuple[Commit, Report]]


def _headline(ranked: Ranked) -> str:
    high = sum(report.level == "high" for _, report in ranked)
    verb = "needs" if high == 1 else "need"
    return f"sdp-hook: {high} of {count(len(ranked), 'commit')} {verb} a close look"


def _notices(ranked: Ranked) -> list[str]:
    found = (notice for _, report in ranked for notice in report.notices)
    return sorted({notice.text for notice in found if notice.code != "merge"})


def _text(ranked: Ranked, top: int | None) -> str:
    lines = [_headline(ranked)]
    shown, hidden = ranked[: top or _ROWS], ranked[top or _ROWS :]
    if shown:
        lines += ["", "  risk  level   commit"]
    for commit, report in shown:
        subject = inert(quotable(commit.subject))
        lines.append(f"{percent(report.risk):>6}  {report.level:<6}  {commit.id[:10]} {subject}")
        if report.level != "low":
            file = report.files[0]
            lines.append(
                " " * 27 + inert(f"{file.path}:{file.line}  {file.function or ''}".rstrip())
            )
    if hidden:
        lines.append(f"  {more(len(hidden), hidden[0][1].risk)}")
    return "\n".join([*lines, *(f"  {inert(text)}" for text in _notices(ranked))]) + "\n"


def _markdown(ranked: Ranked, top: int | None) -> str:
    blocks = [f"### {_headline(ranked)}", *(f"> Note: {prose(text)}" for text in _notices(ranked))]
    shown, hidden = ranked[: top or _MARKDOWN_ROWS], ranked[top or _MARKDOWN_ROWS :]
    if shown:
        header = "| Risk | Level | Commit | Where to look |\n|--:|:--|:--|:--|"
        blocks.append("\n".join([header, *(_markdown_row(*pair) for pair in shown)]))
    if hidden:
        blocks.append(more(len(hidden), hidden[0][1].risk))
    return "\n\n".join(blocks) + "\n"


def _markdown_row(commit: Commit, report: Report) -> str:
    where = []
    for file in report.files[:1]:
        where.append(code(f"{file.path}:{file.line}"))
        where += [prose(reason.text) for reason in file.reasons if file.level != "low"]
    risk = markdown_percent(report.risk)
    subject = prose(quotable(commit.subject))
    return f"| {risk} | {report.level} | {commit.id[:10]} {subject} | {'<br>'.join(where)} |"


def _csv(ranked: Ranked, top: int | None) -> str:
    return as_csv(_COLUMNS, (_csv_row(rank, *pair) for rank, pair in enumerate(ranked[:top], 1)))


def _csv_row(rank: int, commit: Commit, report: Report) -> Iterator[object]:
    files = report.files
    yield from (rank, commit.id, day(commit.committed), quotable(commit.subject, 200))
    yield from (report.risk, report.level, len(files))
    yield from (sum(file.added for file in files), sum(file.deleted for file in files))
    if files:
        yield from (files[0].path, files[0].line, files[0].function)
        yield "; ".join(reason.text for reason in files[0].reasons)
    else:
        yield from [None] * 4
    yield "; ".join(f"{alert.path}: {alert.text}" for alert in report.alerts)


FORMATS = {"text": _text, "markdown": _markdown, "csv": _csv}
SHOWN = {"text": Shown(rows=1, remarks=False), "markdown": Shown(rows=1)}
