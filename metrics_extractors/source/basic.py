"""Languages without a table: lizard finds the functions, and the tokens give the rest."""

from functools import cache

import numpy as np

from metrics_extractors.source.columns import NASA_COLUMNS
from metrics_extractors.source.lizard_functions import find_functions
from metrics_extractors.source.nasa import NasaRow, nasa_row, nasa_table, running_line_counts
from metrics_extractors.source.plain_tokens import PlainTokens, TokenCounts
from metrics_extractors.source.promise import Method, Unit, class_table
from metrics_extractors.source.results import ClassMetrics, FunctionMetrics, LineFact, SourceMetrics
from metrics_extractors.source.scopes import MODULE_NAME

_INSTRUCTIONS_PER_TOKEN = 0.6


def measure_with_lizard(text: bytes, language: str) -> SourceMetrics:
    tokens = PlainTokens(text, language)
    facts = tokens.facts
    functions, partial = find_functions(text, language, len(facts))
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
        function_table=nasa_table(_function_rows(functions, tokens)),
        classes=(ClassMetrics(MODULE_NAME, 1, len(facts)),) if code_lines else (),
        class_table=class_table([unit] if code_lines else []),
        line_facts=facts,
        comment_spans=np.array(tokens.comments, np.int64).reshape(-1, 2),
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
    return parsed._replace(functions=tuple(function for function, _ in rows), function_table=table)


def _function_rows(functions: list[FunctionMetrics], tokens: PlainTokens) -> list[NasaRow]:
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


def _row(function: FunctionMetrics, line_counts: list[int], tokens: TokenCounts) -> NasaRow:
    lines, code_lines, comment_lines, mixed_lines = line_counts
    decisions = function.complexity - 1
    return nasa_row(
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
