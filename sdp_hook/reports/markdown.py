"""A short ranked summary, for a pull request comment or a job summary."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from metrics_extractors.git.repository import encode
from sdp_hook.report import Alert, FileReport, Report
from sdp_hook.reports.escaping import code, markdown_percent, prose
from sdp_hook.reports.group_markdown import GroupSections
from sdp_hook.reports.summary import (
    defective_cell,
    faults_cell,
    headline,
    is_reviewed,
    least_covered,
    legend,
    meaning,
)
from sdp_hook.scoring.gating import is_notable
from sdp_hook.wording import count

_COMMENT_BYTES = 65_000  # GitHub refuses a comment of more than 65,536 characters
_EXPLAINED = 10
_BESIDE_GROUPS = 50
_ALERTS = 10
_FRAME_BYTES = 500  # kept free for the headers and last lines of the tables
_MARK = {"low": "⚪", "medium": "🟠", "high": "🔴"}
_EXPLAINED_HEADER = "| Risk | Where | Why, and what next |\n|:--|:--|:--|\n"
_BRIEF_HEADER = "| Risk | Where | Lines | Faults | Defective |\n|:--|:--|--:|--:|:--|\n"


def render(report: Report, top: int | None = None) -> str:
    return MarkdownSummary(report).text(top, _COMMENT_BYTES if top is None else None)


@dataclass(frozen=True, slots=True)
class MarkdownSummary:
    report: Report
    blob_url: str | None = None  # where the scored files can be seen, for links

    def text(self, top: int | None, max_bytes: int | None) -> str:
        """Files that stand out are explained; the others are folded away, as many as fit."""
        files = self.report.files[:top]
        notices = "".join(f"> Note: {prose(notice.text)}\n\n" for notice in self.report.notices)
        opening = f"### sdp-hook: {headline(self.report).replace('<', '&lt;')}\n\n{notices}"
        opening += self._alerts()
        closing = self._least_covered() + self._footer()
        room = None if max_bytes is None else max_bytes - _size(opening + closing) - _FRAME_BYTES
        to_explain = _to_explain(files, top)
        if self.report.by or self.report.since:
            sections = GroupSections(self.report, self._where, self._explained).blocks(top)
            summary = "".join(_fitting(sections, room and room * 3 // 4))
            opening, room = opening + summary, room and room - _size(summary)
            to_explain = _last_concerning(files)
            files = files[: top or max(to_explain, _BESIDE_GROUPS)]
        explained = _fitting(map(self._explained_row, files[:to_explain]), room)
        room = None if room is None else room - _size("".join(explained))
        brief = _fitting(map(self._brief_row, files[len(explained) :]), room)
        table = f"{_EXPLAINED_HEADER}{''.join(explained)}\n" if explained else ""
        return opening + table + self._others(len(explained), brief) + closing

    def _alerts(self) -> str:
        alerts = self.report.alerts
        rows = [f"- ⚠️ {self._where(alert)} {prose(alert.text)}\n" for alert in alerts[:_ALERTS]]
        if hidden := len(alerts) - len(rows):
            rows.append(f"- and {count(hidden, 'more alert')}\n")
        return "".join(rows) + "\n" if rows else ""

    def _least_covered(self) -> str:
        heading, lacking = least_covered(self.report)
        rows = [
            f"- {_risk(file)} {self._where(replace(file, line=file.gaps[0].line))}: {fact}\n"
            for file, fact in lacking
        ]
        return f"**{heading}**\n\n{''.join(rows)}\n" if rows else ""

    def _others(self, explained: int, rows: list[str]) -> str:
        others = len(self.report.files) - explained
        label = count(others, "more file" if explained else "file")
        if not rows:
            return f"{label} not listed.\n\n" if others else ""
        unlisted = f"And {others - len(rows):,} ranked lower.\n\n" if others > len(rows) else ""
        table = f"{_BRIEF_HEADER}{''.join(rows)}\n{unlisted}{legend(self.report)}\n\n"
        return f"<details><summary>{label}</summary>\n\n{table}</details>\n\n"

    def _explained(self, files: Sequence[FileReport]) -> str:
        return f"{_EXPLAINED_HEADER}{''.join(map(self._explained_row, files))}\n"

    def _explained_row(self, file: FileReport) -> str:
        where = self._where(file) + (f"<br>{code(file.function)}" if file.function else "")
        remarks = [code(file.quote)] if file.quote else []
        remarks += [
            f"**Concern, line {concern.line}:** {prose(concern.text.replace('`', ''))}"
            for concern in file.concerns
        ]
        remarks += [prose(reason.text) for reason in file.reasons]
        remarks += [f"**→** {prose(advice.text)}" for advice in file.advice]
        return f"| {_risk(file)} | {where} | {'<br>'.join(remarks)} |\n"

    def _brief_row(self, file: FileReport) -> str:
        scan = self.report.mode == "scan"
        lines = f"{file.lines:,}" if scan else f"+{file.added:,}&nbsp;-{file.deleted:,}"
        where = self._where(file) + (" (test)" if file.test else "")
        papers = f"{faults_cell(file)} | {defective_cell(file)}"
        return f"| {_risk(file)} | {where} | {lines} | {papers} |\n"

    def _where(self, file: FileReport | Alert) -> str:
        label = code(f"{file.path}:{file.line}")
        if not self.blob_url:
            return label
        return f"[{label}]({self.blob_url}/{quote(encode(file.path))}#L{file.line})"

    def _footer(self) -> str:
        report = self.report
        sentences = [meaning(report).replace("<", "&lt;")]
        if is_reviewed(report):
            sentences.append("A language model read the change; its concerns may be wrong.")
        elif report.files and report.mode != "scan":
            sentences.append(f"All files together: {markdown_percent(report.risk)}.")
        if skipped := Counter(file.reason for file in report.skipped).most_common(5):
            tally = ", ".join(f"{number:,} {prose(reason)}" for reason, number in skipped)
            sentences.append(f"Skipped: {tally}.")
        if report.head:
            sentences.append(f"Scored at {report.head[:10]}.")
        return f"<sub>{' '.join(sentences)}</sub>\n"


def _to_explain(files: Sequence[FileReport], top: int | None) -> int:
    if top is not None:
        return top
    ranks = (rank for rank, file in enumerate(files[:_EXPLAINED], 1) if is_notable(file))
    return max([*ranks, _last_concerning(files)])


def _last_concerning(files: Sequence[FileReport]) -> int:
    return max((rank for rank, file in enumerate(files, 1) if file.concerns), default=0)


def _risk(file: FileReport) -> str:
    before = f"<br>{markdown_percent(file.risk)}&nbsp;before&nbsp;review" if file.review else ""
    return (
        f"{_MARK[file.level]}&nbsp;**{markdown_percent(file.best_risk)}**&nbsp;{file.level}{before}"
    )


def _size(text: str) -> int:
    return len(text.encode())


def _fitting(rows: Iterable[str], room: int | None) -> list[str]:
    kept, used = [], 0
    for row in rows:
        used += _size(row)
        if room is not None and used > room:
            break
        kept.append(row)
    return kept
