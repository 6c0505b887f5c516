"""What an editor draws: diagnostics, code lenses, hovers and the ranking."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.workspace import PositionCodec

from metrics_extractors.errors import UserError
from metrics_extractors.source.classify import MAX_BYTES, source_text
from metrics_extractors.source.columns import NASA_COLUMNS
from metrics_extractors.source.metrics.results import LineFact, SourceMetrics
from sdp_hook.features.measured_code import Measurer, Version
from sdp_hook.integrations.lsp.buffers import Buffer
from sdp_hook.integrations.lsp.live_change import Outcome, Project
from sdp_hook.report import FileReport, Function, Past, Report
from sdp_hook.reports.escaping import plain
from sdp_hook.reports.findings import findings
from sdp_hook.reports.summary import headline, meaning
from sdp_hook.scoring.gating import is_notable
from sdp_hook.wording import count, day, likely_fixes, percent


def diagnostics(outcome: Outcome, buffer: Buffer, codec: PositionCodec) -> list[types.Diagnostic]:
    if not outcome.report or not (file := outcome.file(buffer)):
        return []
    alerts = tuple(alert for alert in outcome.report.alerts if alert.path == file.path)
    # Unlike a pull request, an editor can mark a line that only stands next to a removal.
    alone = replace(outcome.report, files=(replace(file, places=()),), alerts=alerts)
    return [
        types.Diagnostic(
            line_range(buffer, finding.line, codec),
            "\n".join(finding.sentences),
            types.DiagnosticSeverity.Information,
            code=finding.rule.id,
            source="sdp-hook",
        )
        for finding in findings(alone, None)
    ]


def lenses(outcome: Outcome, buffer: Buffer, codec: PositionCodec) -> list[types.CodeLens]:
    if not outcome.report or not (file := outcome.file(buffer)):
        return []
    functions = sorted(file.functions, key=lambda function: function.line)
    titles = [(1, _file_title(file, outcome.report))]
    titles += [(function.line, complexity_change(function)) for function in functions]
    return [
        types.CodeLens(line_range(buffer, line, codec), types.Command(title, command=""))
        for line, title in titles
    ]


def complexity_change(function: Function) -> str:
    if function.complexity_before is None:
        return f"complexity {function.complexity} (new)"
    return f"complexity {function.complexity_before} → {function.complexity}"


def _file_title(file: FileReport, report: Report) -> str:
    caveats = {
        "test": file.test,
        "partly parsed": file.partial,
        "fewer metrics": file.basic,
        "no history": report.history == "none",
        "partial history": report.history == "partial",
    }
    parts = [
        f"Change risk {percent(file.risk)} ({file.level})",
        f"{file.faults.mean:.1f} faults expected in this file",
        *(caveat for caveat, applies in caveats.items() if applies),
    ]
    return " · ".join(parts)


def line_range(buffer: Buffer, line: int, codec: PositionCodec) -> types.Range:
    """A line, numbered from 1, without the space around it."""
    index = max(line - 1, 0)
    text = buffer.line(index).rstrip()
    return _range(index, text, len(text) - len(text.lstrip()), len(text), codec)


def name_range(buffer: Buffer, line: int, name: str, codec: PositionCodec) -> types.Range | None:
    """Where a function's own name, the last part of `name`, stands on the line that declares it."""
    text = buffer.line(line - 1)
    own = re.escape(re.split(r"\.|::", name)[-1] or name).replace(r"\ ", r"\s*")
    word = rf"(?<!\w){own}(?!\w)"
    # A return or receiver type may be spelt the same, but no parameters follow it.
    found = re.search(word + r"(?=\s*\()", text) or re.search(word, text)
    return _range(line - 1, text, *found.span(), codec) if found else None


def _range(index: int, text: str, start: int, end: int, codec: PositionCodec) -> types.Range:
    ends = (types.Position(index, codec.client_num_units(text[:column])) for column in (start, end))
    return types.Range(*ends)


def ranking(root: Path, outcome: Outcome) -> dict[str, Any]:
    """The answer to `sdpHook/ranking`, from which a client draws its status and its list."""
    repository = {"root": root.as_uri(), "name": plain(root.name)}
    if not (report := outcome.report):
        return repository | {"problem": plain(outcome.problem or ""), "files": []}
    return repository | {
        "headline": headline(report),
        "notes": [meaning(report), *(notice.text for notice in report.notices)],
        "files": [_row(root, file) for file in report.files],
    }


def _row(root: Path, file: FileReport) -> dict[str, Any]:
    remarks = (*file.reasons, *file.advice) if is_notable(file) else ()
    return {
        "uri": (root / file.path).as_uri(),
        "path": plain(file.path),
        "line": file.line,
        "function": file.function and plain(file.function),
        "risk": file.risk,
        "percent": percent(file.risk),
        "level": file.level,
        "test": file.test,
        "remarks": [plain(remark.text) for remark in remarks],
    }


_Quote = Callable[[str], str]


def hover(
    project: Project,
    outcome: Outcome,
    buffer: Buffer,
    position: types.Position,
    codec: PositionCodec,
    kind: types.MarkupKind,
) -> types.Hover | None:
    if not (metrics := _metrics(buffer)):
        return None
    if not (found := _function_named_at(metrics, buffer, position, codec)):
        return None
    is_scored, past = project.describe(buffer.path)
    if not is_scored:
        return None
    index, name = found
    quote = _code_span if kind == types.MarkupKind.Markdown else plain
    measures = ", ".join(_measures(metrics, index, outcome.file(buffer)))
    paragraphs = [f"{quote(metrics.functions[index].name)}: {measures}", *_history(past, quote)]
    return types.Hover(types.MarkupContent(kind, "\n\n".join(paragraphs)), name)


def _metrics(buffer: Buffer) -> SourceMetrics | None:
    try:
        if len(buffer.text) > MAX_BYTES:
            return None
        return Measurer().code(Version(buffer.path, source_text(buffer.path, buffer.text))).metrics
    except UserError:
        return None


def _function_named_at(
    metrics: SourceMetrics, buffer: Buffer, position: types.Position, codec: PositionCodec
) -> tuple[int, types.Range] | None:
    for index, function in enumerate(metrics.functions):
        if function.line == position.line + 1 and not function.anonymous:
            name = name_range(buffer, function.line, function.name, codec)
            if name and name.start <= position <= name.end:
                return index, name
    return None


def _measures(metrics: SourceMetrics, index: int, file: FileReport | None) -> Iterator[str]:
    function = metrics.functions[index]
    changed = {(f.name, f.line): f for f in file.functions} if file else {}
    edited = changed.get((function.name, function.line))
    yield complexity_change(edited) if edited else f"complexity {function.complexity}"
    yield count(function.end_line - function.line + 1, "line")
    yield count(function.parameters, "parameter")
    if not metrics.basic:
        facts = metrics.line_facts[function.line - 1 : function.end_line]
        volume = metrics.function_table[index, NASA_COLUMNS.index("halstead_volume")]
        yield f"nesting {facts[:, LineFact.DEPTH].max(initial=0)}"
        yield count(int(facts[:, LineFact.CALLS].sum()), "call")
        yield f"Halstead volume {volume:,.0f}"


def _history(past: Past | None, quote: _Quote) -> Iterator[str]:
    if not past or not past.changes:
        return
    changes = f"{count(past.changes, 'change')} by {count(past.authors, 'author')}"
    if not past.fixes:
        yield f"This file has had no likely fix in {changes}."
        return
    latest = ", most recently" if past.fixes > len(past.recent_fixes) else ""
    yield f"This file has had {likely_fixes(past.fixes)} in {changes}{latest}:"
    yield "\n".join(
        f"- {day(fix.time)} {fix.commit[:7]} {quote(fix.subject)}" for fix in past.recent_fixes
    )


def _code_span(text: str) -> str:
    """Nothing in a span is a link or an image. Unlike hosts, editors do not render `<code>`."""
    text = plain(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"`{text}`" if text and len(fence) == 1 else f"{fence} {text} {fence}"
