"""The report for a terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

lazy import typer

from metrics_extractors.source.skipping import Skip
from sdp_hook.report import FailOn, FileReport, Report, Shown
from sdp_hook.reports.summary import (
    defective_cell,
    faults_cell,
    file_noun,
    headline,
    is_reviewed,
    least_covered,
    legend,
    unjudged,
)
from sdp_hook.scoring.gating import gate_stops, is_notable
from sdp_hook.terminal import inert
from sdp_hook.wording import count, more, percent
lazy from sdp_hook.reports.group_text import summary_lines

_CHANGE_ROWS = 5
_SCAN_ROWS = 15
_ALERT_ROWS = 10
_NAMED_SKIPS = 3
_HEADER = "  risk  faults  defective  file"
_INDENT = " " * _HEADER.index("file")
_CONCERN_WIDTH = 100 - len(_INDENT)
_COLOURS = {"high": "red", "medium": "yellow"}
_TONES: dict[str, dict[str, bool | str]] = {
    **{level: {"fg": name} for level, name in _COLOURS.items()},
    "heading": {"bold": True},
    "note": {"dim": True},
    "advice": {"fg": "cyan"},
}
_UNREMARKABLE_SKIPS = (Skip.NOT_SOURCE, Skip.DELETED, Skip.EXCLUDED)


def shown_part(top: int | None, *, hook: bool = False) -> Shown:
    return Shown(0, flagged=True) if hook else Shown(top or _SCAN_ROWS)


def render(report: Report, top: int | None = None, *, colour: bool = False) -> str:
    shown = report.files[: top or _default_rows(report)]
    if report.mode == "staged" and not (report.files or report.skipped):
        hint = "  Nothing is staged. Try --worktree for unstaged edits, or --commit HEAD."
        return _details(report, shown, colour) + _style(hint, colour, dim=True) + "\n"
    # No concern is hidden, nor a file that a reader ranked down.
    if is_reviewed(report) and not top:
        shown += tuple(f for f in report.files[len(shown) :] if f.concerns or f.level == "high")
    if not (report.by or report.since):
        return _details(report, shown, colour)
    summary = [
        _style(inert(text), colour, **_TONES.get(tone, {}))
        for text, tone in summary_lines(report, top)
    ]
    return _details(report, () if report.mode == "scan" else shown, colour, summary)


def render_hook(
    report: Report, top: int | None, *, colour: bool = False, fail_on: FailOn | None = None
) -> str:
    """Details only of what is `high` or stops the commit, and of alerts. Else it is one line."""
    is_unsettled = any(notice.code == "learning" for notice in report.notices)
    stopping = {file.path for file, _ in gate_stops(report, fail_on).files}
    shown = [
        f for f in report.files if f.path in stopping or (f.level == "high" and not is_unsettled)
    ]
    if shown or report.alerts:
        return _details(report, shown[: top or _SCAN_ROWS], colour)
    line = headline(report)
    if report.level != "low":
        file = next(file for file in report.files if file.level == report.level)
        place = f"{file.path}:{file.line} at {percent(file.risk)}"
        line = f"the riskiest is {place}" if is_unsettled else f"{line}: {place}"
        line += f"; {others}" if (others := unjudged(report)) else ""
    notices = "".join(f". {notice.text}" for notice in report.notices[:1])
    return f"sdp-hook: {inert(line + notices)}\n"


def _details(
    report: Report, shown: Sequence[FileReport], colour: bool, summary: Sequence[str] = ()
) -> str:
    lines = [_style(f"sdp-hook: {headline(report)}", colour, bold=True)]
    if report.alerts:
        lines += ["", *_alerts(report, colour)]
    lines += summary
    if shown:
        lines += ["", _style(_HEADER, colour, dim=True)]
        lines += [line for file in shown for line in _rows(file, colour)]
    notes = [*_footer(report, shown), *_skips(report), *(notice.text for notice in report.notices)]
    lines += [_style(f"  {inert(note)}", colour, dim=True) for note in notes]
    heading, lacking = least_covered(report)
    if lacking:
        lines += ["", _style(f"  {heading}:", colour, bold=True)]
        for file, fact in lacking:
            lines.append(f"{percent(file.risk):>6}  {inert(file.path)}:{file.gaps[0].line}  {fact}")
    return "\n".join(lines) + "\n"


def _alerts(report: Report, colour: bool) -> Iterator[str]:
    for alert in report.alerts[:_ALERT_ROWS]:
        mark = _style("!", colour, fg="red", bold=True)
        yield f"  {mark} {inert(f'{alert.path}:{alert.line}  {alert.text}')}  [{alert.code}]"
    if hidden := len(report.alerts[_ALERT_ROWS:]):
        yield f"  {count(hidden, 'more alert')}; --format json lists them all."


def _default_rows(report: Report) -> int:
    if report.mode == "scan":
        return _SCAN_ROWS
    return min(max(_CHANGE_ROWS, sum(file.level == "high" for file in report.files)), _SCAN_ROWS)


def _style(text: str, colour: bool, **style: bool | str) -> str:
    if not (colour and style):
        return text
    return typer.style(text, **style)  # type: ignore[arg-type]


def _rows(file: FileReport, colour: bool) -> Iterator[str]:
    emphasis: dict[str, bool | str] = {"fg": _COLOURS[file.level]} if is_notable(file) else {}
    risk = _style(f"{percent(file.best_risk):>6}", colour, **emphasis)
    marks = {"test": file.test, "partly parsed": file.partial, "fewer metrics": file.basic}
    marks[f"{percent(file.risk)} before review"] = file.review is not None
    noted = ", ".join(mark for mark, applies in marks.items() if applies)
    parts = [f"{file.path}:{file.line}", file.function, noted and f"({noted})"]
    place = inert("  ".join(filter(None, parts)))
    yield f"{risk}  {faults_cell(file):>6}  {defective_cell(file):<9}  {place}"
    if file.quote and (is_notable(file) or file.concerns):
        yield _INDENT + _style(f"{file.line} | {inert(file.quote)}", colour, dim=True)
    for concern in file.concerns:
        text = f"? line {concern.line}: {concern.text}"
        lines = textwrap.wrap(text, _CONCERN_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        yield from (_INDENT + _style(inert(line), colour, fg="magenta") for line in lines)
    if is_notable(file):
        yield from (_INDENT + inert(reason.text) for reason in file.reasons)
    for advice in file.advice:
        yield _INDENT + _style(f"-> {inert(advice.text)}", colour, fg="cyan")


def _footer(report: Report, shown: Sequence[FileReport]) -> Iterator[str]:
    if not shown:
        return
    listed = {file.path for file in shown}
    hidden = [file for file in report.files if file.path not in listed]
    sources = [file for file in hidden if not file.test]
    sentences = []
    if sources:
        levels = Counter(file.level for file in sources)
        flagged = ", ".join(
            f"{levels[name]:,} {name}" for name in ("high", "medium") if levels[name]
        )
        rest = more(len(sources), max(file.best_risk for file in sources))
        sentences.append(f"{rest[:-1]} ({flagged})." if flagged else rest)
    if tests := len(hidden) - len(sources) + report.unscored_tests:
        sentences.append(f"{count(tests, 'test file')} not listed.")
    if any(file.concerns for file in shown):
        sentences.append("? marks a language model's concern.")
    has_total = report.mode != "scan" and not is_reviewed(report)
    if has_total and sum(not file.test for file in report.files) > 1:
        sentences.append(f"The whole change: {percent(report.risk)}.")
    noun = file_noun(report)
    yield " ".join([*sentences, f"A typical {noun} is {percent(report.typical_risk)}."])
    yield legend(report)


def _skips(report: Report) -> Iterator[str]:
    skipped = [
        entry
        for entry in report.skipped
        if entry.cause not in _UNREMARKABLE_SKIPS or not report.files
    ]
    if len(skipped) > _NAMED_SKIPS:
        reasons = Counter(entry.reason for entry in skipped).most_common()
        tally = ", ".join(f"{number:,} {reason}" for reason, number in reasons)
        yield f"Skipped {count(len(skipped), 'file')}: {tally}."
    elif skipped:
        yield f"Skipped {', '.join(f'{entry.path} ({entry.reason})' for entry in skipped)}."
