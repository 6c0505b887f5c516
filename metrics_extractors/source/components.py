"""Vue, Svelte and Astro files: scripts are parsed, and templates and styles count as lines."""

import re
from functools import lru_cache

import numpy as np

from metrics_extractors.source.metrics.analysis import Analysis
from metrics_extractors.source.metrics.plain_tokens import PlainTokens
from metrics_extractors.source.metrics.results import (
    ClassMetrics,
    FunctionMetrics,
    LineFact,
    SourceMetrics,
)
from metrics_extractors.source.syntax.scopes import MODULE_NAME

# An attribute may hold a `>`, as in `generic="T extends Map<K, V>"`.
_SCRIPT = re.compile(
    rb"<!--.*?(?:-->|\Z)|<script(?=[\s>])((?:[^<>\"']|\"[^\"]*+\"|'[^']*+')*+)(?<!/)>"
    rb"(.*?)(?:</script\s*>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_FRONT_MATTER = re.compile(rb"\s*---(.*?\n)---", re.DOTALL)
_OTHER_CONTENT = re.compile(rb"""\btype=["']?(?!module|\w+/(?:java|type)script)\w|lang=.?coffee""")
_DIALECT = re.compile(rb"""\blang=["']?(tsx|ts|typescript)\b""")
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def measure_component(text: bytes, language: str) -> SourceMetrics:
    table, spans = _scripts(text, language)
    scripts, markup = bytearray(text.translate(_BLANKS)), bytearray(text)
    for start, end in spans:
        scripts[start:end], markup[start:end] = markup[start:end], scripts[start:end]
    rest = PlainTokens(bytes(markup), language)
    first, last = (spans[0][0], spans[-1][1]) if spans else (0, 0)
    start, end = text.rfind(b"\n", 0, first) + 1, text.find(b"\n", last) + 1 or len(text)
    parsed = _measure_scripts(table, bytes(scripts[start:end]))
    above, facts = text.count(b"\n", 0, start), rest.facts
    facts[above : above + parsed.lines] += parsed.line_facts
    for flag in (LineFact.CODE, LineFact.COMMENT):
        facts[:, flag] = facts[:, flag] > 0
    comments = sorted((parsed.comment_spans + start).tolist() + rest.comments.tolist())
    return parsed._replace(
        language=language,
        lines=len(facts),
        code_lines=int(facts[:, LineFact.CODE].sum()),
        functions=tuple(_lowered(function, above) for function in parsed.functions),
        classes=tuple(
            ClassMetrics(MODULE_NAME, 1, len(facts))
            if c.name == MODULE_NAME
            else _lowered(c, above)
            for c in parsed.classes
        ),
        line_facts=facts,
        comment_spans=np.array(comments, np.int64).reshape(-1, 2),
    )


@lru_cache(32)
def _measure_scripts(table: str, scripts: bytes) -> SourceMetrics:
    """Remembered, since many an edit touches only the template or the styles."""
    return Analysis(table, scripts).metrics(table)


def _lowered[Part: (FunctionMetrics, ClassMetrics)](part: Part, lines: int) -> Part:
    return part._replace(line=part.line + lines, end_line=part.end_line + lines)


def _scripts(text: bytes, language: str) -> tuple[str, list[tuple[int, int]]]:
    """The table that reads them, and where they are."""
    front = _FRONT_MATTER.match(text) if language == "astro" else None
    tags = [
        tag
        for tag in _SCRIPT.finditer(text, front.end() if front else 0)
        if tag[2] and not _OTHER_CONTENT.search(tag[1])
    ]
    spans = ([front.span(1)] if front else []) + [tag.span(2) for tag in tags]
    dialects = {dialect for tag in tags for dialect in _DIALECT.findall(tag[1])}
    if b"tsx" in dialects:
        return "typescript.TSX", spans
    return "typescript" if dialects or language == "astro" else "javascript", spans
