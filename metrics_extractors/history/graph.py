"""Ancestry. `Tables.reach` lets a walk take whole runs of commits at a step."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.history.tables import Tables, span

# A merge that brings in more is a release or a synchronisation, not one piece of work.
SHORT_BRANCH = 20


def reach_of(tables: Tables, parents: Iterable[int]) -> int:
    """The reach of the commit that is added next."""
    reach = len(tables)
    for parent in sorted(parents, reverse=True):
        if parent >= reach - 1:
            reach = min(reach, tables.reach[parent])
    return reach


def ancestors(tables: Tables, tips: Sequence[int]) -> NDArray[np.bool_]:
    """A mask of the tips and their ancestors."""
    marks = bytearray(len(tables))
    mask = np.frombuffer(marks, np.bool_)
    parents = np.asarray(tables.parents)
    mask[list(tips)] = True
    start = len(marks)
    while (top := marks.rfind(1, 0, start)) >= 0:
        start = tables.reach[top]
        mask[start : top + 1] = True
        if start:
            mask[parents[span(tables.parents_start, start, top)]] = True
    return mask


def is_ancestor(tables: Tables, commit: int, tip: int) -> bool:
    """A commit counts as its own ancestor."""
    pending, seen = [tip], set()
    while pending:
        current = pending.pop()
        if current >= commit and current not in seen:
            if tables.reach[current] <= commit:
                return True
            seen.add(current)
            pending += reversed(tables.parents_of(current))
    return False


def short_branch(tables: Tables, parents: Sequence[int]) -> set[int]:
    """The commits that a merge of these parents brings in; none if they are many."""
    pending, found = list(parents[1:]), set[int]()
    while pending and len(found) <= SHORT_BRANCH:
        commit = pending.pop()
        if commit not in found and not is_ancestor(tables, commit, parents[0]):
            found.add(commit)
            pending += tables.parents_of(commit)
    return found if len(found) <= SHORT_BRANCH else set()
