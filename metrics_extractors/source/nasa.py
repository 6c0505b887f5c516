"""The 37 NASA attributes, derived from a function's base counts."""

from itertools import chain
from math import log2
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.source.columns import NASA_COLUMNS
from metrics_extractors.source.results import LineFact

_IN_ORDER = itemgetter(*NASA_COLUMNS)


class Counts(NamedTuple):
    lines: int
    code_lines: int
    comment_lines: int
    mixed_lines: int  # with both code and a comment
    decisions: int  # all that add to cyclomatic complexity
    branches: int  # cases and handlers, which test no condition
    short_circuits: int
    unstructured: int
    decisions_with_calls: int
    calls: int
    distinct_calls: int
    operators: int
    operands: int
    distinct_operators: int
    distinct_operands: int
    parameters: int


def running_line_counts(facts: NDArray[np.int32]) -> NDArray[np.int64]:
    """Row `n` holds the first four `Counts` of the first `n` lines."""
    totals = np.zeros((len(facts) + 1, 4), np.int64)
    totals[1:, 0] = 1
    totals[1:, 1:3] = facts[:, : LineFact.COMMENT + 1]
    totals[:, 3] = totals[:, 1] & totals[:, 2]
    return totals.cumsum(axis=0)


def nasa_table(rows: list[Counts]) -> NDArray[np.float64]:
    table = np.fromiter(chain.from_iterable(map(_attributes, rows)), np.float64)
    return table.reshape(-1, len(NASA_COLUMNS)).round(2)


def _attributes(counts: Counts) -> tuple[float, ...]:
    lines, code, comments, mixed, decisions, branches, short_circuits = counts[:7]
    code = max(code, 1)
    complexity = decisions + 1
    tangled = min(counts.unstructured, decisions)
    essential = tangled + 1 if tangled > 1 else 1
    design = counts.decisions_with_calls + 1
    tests = max(decisions - branches - short_circuits, short_circuits > 0)
    conditions = tests + short_circuits
    nodes = 2 + counts.calls + 2 * decisions + tests
    operators, operands = max(counts.operators, 1), max(counts.operands, 1)
    unique_operators = max(counts.distinct_operators, 1)
    unique_operands = max(counts.distinct_operands, 1)
    volume = (operators + operands) * log2(unique_operators + unique_operands)
    difficulty = unique_operators / 2 * operands / unique_operands
    values = {
        "loc_blank": max(lines - code - comments + mixed, 0),
        "loc_code_and_comment": mixed,
        "loc_comments": comments - mixed,
        "loc_executable": code - mixed,
        "loc_total": code,
        "number_of_lines": lines,
        "percent_comments": 100 * comments / (code + comments - mixed),
        "cyclomatic_complexity": complexity,
        "cyclomatic_density": complexity / code,
        "normalized_cylomatic_complexity": complexity / lines,
        "essential_complexity": essential,
        "essential_density": (essential - 1) / max(decisions, 1),
        "maintenance_severity": essential / complexity,
        "design_complexity": design,
        "design_density": design / complexity,
        "node_count": nodes,
        "edge_count": nodes + complexity - 2,
        "branch_count": 2 * complexity - 1,
        "decision_count": 2 * tests,
        "condition_count": 2 * (conditions + tests),
        "multiple_condition_count": conditions + tests,
        "modified_condition_count": conditions,
        "decision_density": (conditions + tests) / max(tests, 1),
        "call_pairs": counts.distinct_calls,
        "parameter_count": counts.parameters,
        "num_operators": operators,
        "num_operands": operands,
        "num_unique_operators": unique_operators,
        "num_unique_operands": unique_operands,
        "halstead_length": operators + operands,
        "halstead_volume": volume,
        "halstead_difficulty": difficulty,
        "halstead_level": 1 / difficulty,
        "halstead_effort": difficulty * volume,
        "halstead_content": volume / difficulty,
        "halstead_error_est": volume / 3000,
        "halstead_prog_time": difficulty * volume / 18,
    }
    return _IN_ORDER(values)  # type: ignore[no-any-return]
