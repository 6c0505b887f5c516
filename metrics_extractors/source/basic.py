"""Languages without a table: lizard finds the functions, and the tokens give the rest."""

import re
from collections.abc import Iterator
from dataclasses import replace
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.source.columns import NASA_COLUMNS
from metrics_extractors.source.lines import line_starts, mark_code_and_comments
from metrics_extractors.source.nasa import Counts, nasa_table, running_line_counts
from metrics_extractors.source.promise import Method, Unit, class_table
from metrics_extractors.source.results import ClassMetrics, FunctionMetrics, LineFact, SourceMetrics
from metrics_extractors.source.scopes import MODULE_NAME

_DASHES, _HASH, _SLASHES = rb"--[^\n]*", rb"(?<!\$)#[^\n]*", rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
_PARENTHESES, _MARKUP = rb"\(\*(?!\)).*?(?:\*\)|\Z)", rb"|<!--.*?(?:-->|\Z)"
_COMMENTS = {
    "cobol": rb"\*>[^\n]*|^[ \d]{6}\*[^\n]*",
    "erlang": rb"%[^\n]*",
    "fortran": rb"![^\n]*|^[cC*](?:[ \t*-][^\n]*)?$",
    "fsharp": rb"//[^\n]*|" + _PARENTHESES,
    "gdscript": _HASH,
    "gherkin": _HASH,
    "lua": rb"--\[\[.*?(?:\]\]|\Z)|" + _DASHES,
    "ocaml": _PARENTHESES,
    "perl": rb"^=[a-z].*?(?:^=cut|\Z)|" + _HASH,
    "plsql": rb"/\*.*?(?:\*/|\Z)|" + _DASHES,
    "r": _HASH,
    "st": rb"//[^\n]*|" + _PARENTHESES,
    "svelte": _SLASHES + _MARKUP,
    "twig": rb"\{#.*?(?:#\}|\Z)",
    "vue": _SLASHES + _MARKUP,
}
_TOKENS = (
    rb"""|(?P<string>"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.){0,200}')|(?P<number>\d[\w.]*)"""
    rb"|(?P<word>[\w\x80-\xff]+)(?P<call>\()?|&&|\|\||[-=]>|<<|>>|\+\+|--|[-+*/:=!<>~|&]=|[^\s)\]}]"
)
_KEYWORDS = {
    LineFact.DECISIONS: "if elif elsif elseif unless for foreach while until case when catch guard "
    "&& || and or",
    LineFact.LOOPS: "for foreach while until",
    LineFact.BOOLEANS: "&& || and or not !",
    LineFact.ASSIGNMENTS: "= := += -= *= /= |= &= ++ --",
    LineFact.JUMPS: "return break continue goto",
    LineFact.ERRORS: "try catch throw raise die",
    LineFact.COMPARISONS: "== != ~= <= >= < >",
    LineFact.ARITHMETIC: "+ - * / % ^ << >>",
    LineFact.SUBSCRIPTS: "[",
    LineFact.MEMBERS: ". ->",
    LineFact.NULLS: "nil null undef",
    LineFact.ASYNC: "await yield defer",
    LineFact.IMPORT: "import require use package",
}
_FACTS: dict[bytes, list[int]] = {}
for _fact, _keywords in _KEYWORDS.items():
    for _keyword in _keywords.encode().split():
        _FACTS.setdefault(_keyword, []).append(_fact)
_INSTRUCTIONS_PER_TOKEN = 0.6
_LIZARD = Lock()  # its readers are not known to be safe across threads

Token = tuple[bytes, bool]  # its spelling, and whether it is an operand


def measure_empty(language: str) -> SourceMetrics:
    facts, spans = np.zeros((0, len(LineFact)), np.int32), np.zeros((0, 2), np.int64)
    tables = nasa_table([]), (), class_table([])
    return SourceMetrics(language, 0, 0, False, False, (), *tables, facts, spans)


def measure_with_lizard(text: bytes, language: str) -> SourceMetrics:
    facts, tokens, comments = _read_lines(text, language)
    found, partial = _lizard_functions(text, language)
    functions = sorted((_function(item, len(facts)) for item in found), key=lambda f: f.line)
    running = running_line_counts(facts)
    rows = [_counts(function, facts, running, tokens) for function in functions]
    unit = Unit(MODULE_NAME)
    unit.instructions = _INSTRUCTIONS_PER_TOKEN * int(facts[:, LineFact.TOKENS].sum())
    unit.methods = [Method(f.name.encode(), f.parameters, True, f.complexity) for f in functions]
    code_lines = int(facts[:, LineFact.CODE].sum())
    return SourceMetrics(
        language=language,
        lines=len(facts),
        code_lines=code_lines,
        partial=partial,
        basic=True,
        functions=tuple(functions),
        function_table=nasa_table(rows),
        classes=(ClassMetrics(MODULE_NAME, 1, len(facts)),) if code_lines else (),
        class_table=class_table([unit] if code_lines else []),
        line_facts=facts,
        comment_spans=np.array(comments, np.int64).reshape(-1, 2),
    )


def with_lost_functions(parsed: SourceMetrics, text: bytes) -> SourceMetrics:
    """Adds the functions that lizard finds where a parse failed."""
    known = {function.line for function in parsed.functions if not function.anonymous}
    basic = measure_with_lizard(text, parsed.language)
    rows = list(zip(parsed.functions, parsed.function_table, strict=True))
    rows += [
        (function, row)
        for function, row in zip(basic.functions, basic.function_table, strict=True)
        if not function.anonymous and known.isdisjoint((function.line, function.line + 1))
    ]
    rows.sort(key=lambda pair: pair[0].line)
    table = np.array([row for _, row in rows]).reshape(-1, len(NASA_COLUMNS))
    return replace(parsed, functions=tuple(function for function, _ in rows), function_table=table)


def _lizard_functions(text: bytes, language: str) -> tuple[list[Any], bool]:
    """Also says whether lizard gave up before the end."""
    import lizard
    from lizard_languages import languages

    readers = (r for r in languages() if language in map(str.lower, r.language_names))
    if (reader_class := next(readers, None)) is None:
        return [], True
    context = lizard.FileInfoBuilder(language)
    reader = reader_class(context)
    with _LIZARD:
        try:
            tokens = reader.generate_tokens(text.decode(errors="replace"))
            for processor in lizard.get_extensions([]):
                tokens = processor(tokens, reader)
            for _ in reader(tokens, reader):
                pass
        except Exception:  # its readers fail in many ways on code that they do not expect
            return context.fileinfo.function_list, True
    return context.fileinfo.function_list, False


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


def _read_lines(
    text: bytes, language: str
) -> tuple[NDArray[np.int32], list[list[Token]], list[list[int]]]:
    starts = line_starts(text)
    pattern = b"(?P<comment>%s)%s" % (_COMMENTS.get(language, _SLASHES), _TOKENS)
    tokens: list[list[Token]] = [[] for _ in starts]
    comments, cells = [], []
    line, next_starts = 0, [*starts[1:].tolist(), len(text)]
    for match in re.finditer(pattern, text, re.DOTALL | re.MULTILINE):
        if match.lastgroup == "comment":
            comments.append(list(match.span()))
            continue
        while next_starts[line] <= match.start():
            line += 1
        spelling = match["word"] or match[0]
        tokens[line].append((spelling, bool(match.lastgroup) and spelling.lower() not in _FACTS))
        cells += [line * len(LineFact) + fact for fact in _facts_of(match.lastgroup, spelling)]
    counts = np.bincount(np.array(cells, np.int64), minlength=len(starts) * len(LineFact))
    facts = counts.reshape(len(starts), -1).astype(np.int32)
    facts[:, LineFact.IMPORT] = facts[:, LineFact.IMPORT] > 0
    mark_code_and_comments(facts, text, starts, comments)
    return facts, tokens, comments


def _facts_of(group: str | None, spelling: bytes) -> Iterator[int]:
    yield LineFact.TOKENS
    if keyword := _FACTS.get(spelling.lower()):
        yield from keyword
    elif group in ("string", "number", "call"):
        yield LineFact[f"{group.upper()}S"]


def _counts(
    function: FunctionMetrics,
    facts: NDArray[np.int32],
    running: NDArray[np.int64],
    tokens: list[list[Token]],
) -> Counts:
    first, last = function.line - 1, function.end_line
    inside = [token for line in tokens[first:last] for token in line]
    operands = [spelling for spelling, is_operand in inside if is_operand]
    operators = [spelling for spelling, is_operand in inside if not is_operand]
    decisions, calls = function.complexity - 1, int(facts[first:last, LineFact.CALLS].sum())
    lines, code_lines, comment_lines, mixed_lines = (running[last] - running[first]).tolist()
    return Counts(
        lines,
        code_lines,
        comment_lines,
        mixed_lines,
        decisions=decisions,
        branches=0,
        short_circuits=min(sum(op in (b"&&", b"||", b"and", b"or") for op in operators), decisions),
        unstructured=0,
        decisions_with_calls=min(decisions, calls),
        calls=calls,
        distinct_calls=calls,
        operators=len(operators),
        operands=len(operands),
        distinct_operators=len(set(operators)),
        distinct_operands=len(set(operands)),
        parameters=function.parameters,
    )
