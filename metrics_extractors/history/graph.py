"""Ancestry. `Tables.reach` lets a walk take whole runs of commits at a step."""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush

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


def short_branch(tables: Tables, parents: Sequence[int]) -> list[int]:
    """The commits that a merge of these parents brings in; none if they are many."""
    # Both sides are walked from the highest number down, the receiving side first on a tie.
    pending = sorted([(-parents[0], False), *((-parent, True) for parent in parents[1:])])
    waiting = len(parents) - 1
    found: list[int] = []
    last = known_from = len(tables)
    while waiting and known_from and len(found) <= SHORT_BRANCH:
        negated, is_merged = heappop(pending)
        commit = -negated
        waiting -= is_merged
        if commit == last or (is_merged and commit >= known_from):
            continue
        last = commit
        if is_merged:
            found.append(commit)
        else:
            known_from = min(known_from, tables.reach[commit])
        for parent in tables.parents_of(commit):
            heappush(pending, (-parent, is_merged))
            waiting += is_merged
    return found if len(found) <= SHORT_BRANCH else []
