"""Where in a changed file to look first."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from metrics_extractors.git.diffs import Hunk
from sdp_hook.features.code_inputs import line_features
from sdp_hook.features.counterparts import counterparts
from sdp_hook.features.edits import Edit
from sdp_hook.features.measured_code import NO_FUNCTION, Code, pushed_lines
from sdp_hook.features.novelty import Context
from sdp_hook.predictors.additive import AdditiveModel, Floats
from sdp_hook.report import Function, Place

NEARBY_LINES = 3  # what a reader takes in on either side of a line


class Pointer(NamedTuple):
    line: int
    function: str | None
    functions: tuple[Function, ...]
    places: tuple[Place, ...]


def line_risks(edit: Edit, context: Context, model: AdditiveModel) -> Floats:
    """Per written line, its chance of being the repaired one if the change is faulty."""
    if not len(edit.written):
        return np.zeros(0)
    columns = line_features(edit, context)
    return model.predict(np.column_stack([columns[name] for name in model.features]))


def first_line(lines: Floats, owners: Floats, risks: Floats) -> int:
    """The position of the line to read first: the riskiest stretch of the riskiest function."""
    groups = np.unique(owners, return_inverse=True)[1]
    inside = np.flatnonzero(groups == np.bincount(groups, risks).argmax())
    numbers, totals = lines[inside], np.concatenate([[0], np.cumsum(risks[inside])])
    starts = np.searchsorted(numbers, numbers - NEARBY_LINES)
    stops = np.searchsorted(numbers, numbers + NEARBY_LINES, side="right")
    stretches = (totals[stops] - totals[starts] + risks[inside]).round(12)
    # The middle of a stretch may be a closing bracket, or the second line of a string.
    is_telling = risks[inside] >= risks[inside].mean() - 1e-12
    return int(inside[np.argmax(stretches * is_telling)])


def point(edit: Edit, risks: Floats, flagged: Container[int]) -> Pointer:
    """`flagged` are the functions that the fusion flags, by index."""
    code = edit.new
    by_line = np.zeros(len(code.owners))
    by_line[edit.written] = risks
    first = None
    if len(risks):
        owners = code.owners[edit.written].astype(float)
        first = int(edit.written[first_line(edit.written.astype(float), owners, risks)]) + 1

    def priority(place: Place) -> tuple[bool, float, bool]:
        holds_first = first is not None and place.line <= first <= place.end_line
        weight = 0 if place.deletion else by_line[place.line - 1 : place.end_line].sum()
        return place.deletion or not holds_first, -weight, place.deletion

    places = sorted((place for hunk in edit.hunks for place in _places(code, hunk)), key=priority)
    line = first or (places[0].line if places else 1)
    functions = _changed_functions(edit, by_line, flagged)
    return Pointer(line, _name(code, line - 1), functions, tuple(places))


def in_file(pointer: Pointer, code: Code) -> Pointer:
    """With the file's own line numbers."""
    if not pushed_lines(code.text):
        return pointer
    at = code.file_line
    return Pointer(
        at(pointer.line),
        pointer.function,
        tuple(replace(f, line=at(f.line), end_line=at(f.end_line)) for f in pointer.functions),
        tuple(replace(p, line=at(p.line), end_line=at(p.end_line)) for p in pointer.places),
    )


def _name(code: Code, line_index: int) -> str | None:
    function = code.function_at(line_index)
    return function.name if function else None


def _places(code: Code, hunk: Hunk) -> Iterator[Place]:
    """A hunk's new lines, cut where a function starts, so that blank lines form no place."""
    if not hunk.new:
        line = max(min(hunk.new.start, code.metrics.lines), 1)
        yield Place(line, line, _name(code, line - 1), deletion=True)
        return
    owners = code.owners[hunk.new.start : hunk.new.stop]
    latest = np.maximum.accumulate(np.where(owners != NO_FUNCTION, np.arange(len(owners)), 0))
    is_code = code.is_code[hunk.new.start : hunk.new.stop]
    owners = np.where(is_code, owners, owners[latest])
    start = hunk.new.start
    for owner, run in groupby(owners.tolist()):
        stop = start + len(list(run))
        name = None if owner == NO_FUNCTION else code.metrics.functions[owner].name
        yield Place(start + 1, stop, name)
        start = stop


def _changed_functions(
    edit: Edit, by_line: Floats, flagged: Container[int]
) -> tuple[Function, ...]:
    code = edit.new
    weights = np.bincount(code.owners + 1, by_line)[1:]
    changed = set(code.owners[edit.touched].tolist()) - {NO_FUNCTION}
    old = edit.old.metrics.functions if edit.old else ()
    before = {index: old[was].complexity for index, was in counterparts(edit).items()}
    return tuple(
        Function(f.name, f.line, f.end_line, f.complexity, before.get(index), index in flagged)
        for index in sorted(changed, key=lambda at: (-weights[at], at))
        for f in [code.metrics.functions[index]]
    )
