"""Languages without a table: lizard finds the functions, and the tokens give the rest."""

import re
from functools import cache
from threading import Lock
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

lazy import lizard
lazy from lizard_languages import languages

from metrics_extractors.source.metrics.nasa import FunctionCounts, count_table
from metrics_extractors.source.metrics.plain_tokens import PlainTokens, TokenCounts
from metrics_extractors.source.metrics.promise import Method, Unit, class_table
from metrics_extractors.source.metrics.results import (
    ClassMetrics,
    FunctionMetrics,
    LineFact,
    SourceMetrics,
    running_line_counts,
)
from metrics_extractors.source.skipping import MOST_SCOPES, check_limit
from metrics_extractors.source.syntax.scopes import MODULE_NAME

_INSTRUCTIONS_PER_TOKEN = 0.6


def measure_with_lizard(text: bytes, language: str) -> SourceMetrics:
    tokens = PlainTokens(text, language)
    facts = tokens.facts
    functions, partial = find_functions(text, language, len(facts))
    unit = Unit(MODULE_NAME)
    unit.instructions = _INSTRUCTIONS_PER_TOKEN * tokens.total
    unit.methods = [Method(f.name.encode(), f.parameters, True, f.complexity) for f in functions]
    code_lines = int(facts[:, LineFact.CODE].sum())
    return SourceMetrics(
        language=language,
        lines=len(facts),
        code_lines=code_lines,
        partial=partial,
        basic=True,
        functions=tuple(functions),
        function_counts=count_table(_function_rows(functions, tokens)),
        classes=(ClassMetrics(MODULE_NAME, 1, len(facts)),) if code_lines else (),
        class_table=class_table([unit] if code_lines else []),
        line_facts=facts,
        comment_spans=tokens.comments,
    )


def with_lost_functions(parsed: SourceMetrics, text: bytes) -> SourceMetrics:
    """Adds the functions that lizard finds where a parse failed."""
    known = {function.line for function in parsed.functions if not function.anonymous}
    basic = measure_with_lizard(text, parsed.language)
    rows = list(zip(parsed.functions, parsed.function_counts, strict=True))
    rows += [
        (function, row)
        for function, row in zip(basic.functions, basic.function_counts, strict=True)
        if not function.anonymous and known.isdisjoint((function.line, function.line + 1))
    ]
    rows.sort(key=lambda pair: pair[0].line)
    table = count_table([row for _, row in rows])
    return parsed._replace(functions=tuple(function for function, _ in rows), function_counts=table)


def _function_rows(functions: list[FunctionMetrics], tokens: PlainTokens) -> list[FunctionCounts]:
    running = running_line_counts(tokens.facts)
    count_between = cache(tokens.count_between)  # thousands of functions may share a line
    return [
        _row(
            function,
            (running[function.end_line] - running[function.line - 1]).tolist(),
            count_between(function.line - 1, function.end_line),
        )
        for function in functions
    ]


def _row(function: FunctionMetrics, line_counts: list[int], tokens: TokenCounts) -> FunctionCounts:
    lines, code_lines, comment_lines, mixed_lines = line_counts
    decisions = function.complexity - 1
    return FunctionCounts(
        lines,
        code_lines,
        comment_lines,
        mixed_lines,
        decisions=decisions,
        branches=0,
        short_circuits=min(tokens.short_circuits, decisions),
        unstructured=0,
        decisions_with_calls=min(decisions, tokens.calls),
        calls=tokens.calls,
        distinct_calls=tokens.calls,
        operators=tokens.operators,
        operands=tokens.operands,
        distinct_operators=tokens.distinct_operators,
        distinct_operands=tokens.distinct_operands,
        parameters=function.parameters,
    )


_ONE_AT_A_TIME = Lock()  # its readers are not known to be safe across threads
_TRIPLE_QUOTES = "\n#\"\"\"'''"  # a comment, unless a string is still open
_CLOSERS = {"/*": "*/", '\\"': '"', "\\'": "'"}  # of what may open a comment or a string
_OWN_CLOSERS = {"lua": {"[[": "]]"}, "st": {"(*": "*)"}}
_MOST_UNCLOSED = 200
_MOST_BYTES = 256 * 1024  # it takes one or two seconds over that much
_ROUTINES, _BODY = (b"function", b"procedure", b"trigger"), rb"\bbegin\b"
# Known here so that other files need not import it. A test keeps this level with its readers.
_READ_BY_LIZARD = (
    *("cobol", "dart", "erlang", "fortran", "fsharp", "gdscript", "gherkin", "groovy", "lua"),
    *("objectivec", "ocaml", "perl", "plsql", "r", "scala", "solidity", "st", "swift", "ttcn"),
    *("twig", "zig", "python", "java", "javascript", "typescript", "go", "rust", "c", "cpp"),
    *("csharp", "kotlin", "ruby", "php"),
)


def find_functions(text: bytes, language: str, lines: int) -> tuple[list[FunctionMetrics], bool]:
    """In order of their first line. Also says whether lizard gave up before the end."""
    if language in ("sql", "plsql"):
        lowered = text.lower()
        has_routines = any(word in lowered for word in _ROUTINES) and re.search(_BODY, lowered)
        language = "plsql" if has_routines else ""
    if language not in _READ_BY_LIZARD:
        return [], False
    if len(text) > _MOST_BYTES:
        return [], True
    readers = (r for r in languages() if language in map(str.lower, r.language_names))
    reader_class = next(readers, None)
    if reader_class is None or text.count(b"{") - text.count(b"}") > _MOST_UNCLOSED:
        return [], True
    reader = reader_class(lizard.FileInfoBuilder(language))
    code = _closed(text.decode(errors="replace"), language)
    # On a new thread, how deep lizard can recurse does not depend on who calls it.
    with _ONE_AT_A_TIME, ThreadPoolExecutor(1) as thread:
        # Its readers fail in many ways on code that they do not expect.
        gave_up = thread.submit(_read, reader, code).exception() is not None
    found = reader.context.fileinfo.function_list
    check_limit(len(found), MOST_SCOPES, "functions and classes")
    return sorted((_function(item, lines) for item in found), key=lambda f: f.line), gave_up


def _closed(code: str, language: str) -> str:
    """Lizard's time is exponential in an open triple quote, and quadratic in open comments."""
    for opener, closer in (_CLOSERS | _OWN_CLOSERS.get(language, {})).items():
        last_closed = code.replace(opener, "  ").rfind(closer)
        if code.count(opener, last_closed + 1) > _MOST_UNCLOSED:
            code += f" {closer}"
    return code + _TRIPLE_QUOTES if language in ("python", "gdscript") else code


def _read(reader: Any, code: str) -> None:
    tokens = reader.generate_tokens(code)
    for processor in lizard.get_extensions([]):
        tokens = processor(tokens, reader)
    for _ in reader(tokens, reader):
        pass


def _function(found: Any, lines: int) -> FunctionMetrics:
    line = min(max(found.start_line, 1), lines)
    anonymous = found.name in ("", "(anonymous)", "<anonymous>")
    return FunctionMetrics(
        "<lambda>" if anonymous else found.name,
        line,
        min(max(found.end_line, line), lines),
        max(found.cyclomatic_complexity, 1),
        found.parameter_count,
        anonymous,
    )
