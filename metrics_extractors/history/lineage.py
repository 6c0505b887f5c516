"""Following files through renames, for many changes at once."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.history.index_tables import DELETED, EDITED, MOVED, Tables

Numbers = NDArray[np.signedinteger[Any]]

_ARRIVED, _REMOVED = -1, -2
_RANK_BITS = 32
LATEST = 2**_RANK_BITS - 1  # a rank after every commit's


class Events(NamedTuple):
    """Files coming to a path and leaving it, sorted by path and then by rank."""

    code: Numbers
    commit: Numbers
    target: Numbers  # the path that a file left for, or _ARRIVED or _REMOVED


def _code(paths: Numbers, ranks: Numbers | int) -> Numbers:
    return paths.astype(np.int64) << _RANK_BITS | ranks


def placed_paths(tables: Tables, visible: NDArray[np.bool_]) -> Numbers:
    """The path of each change, and at ~N the source of rename N, after the visible imports."""
    paths = np.concatenate([np.asarray(tables.change_path), np.asarray(tables.rename_source)[::-1]])
    merges = np.asarray(tables.relocated_by)
    seen = np.flatnonzero(visible[merges])
    # Nested subscripts in place of `take`, here and below, cost mypy over a minute.
    places: Numbers = np.asarray(tables.order).take(merges.take(seen))
    seen = seen[np.argsort(places, kind="stable")]
    paths.put(np.asarray(tables.relocated_row)[seen], np.asarray(tables.relocated_to)[seen])
    return paths


def list_events(tables: Tables, rank: Numbers, path: Numbers, sources: Numbers) -> Events:
    """Only paths that a file has ever left need any."""
    commit, renames = np.asarray(tables.change_commit), np.asarray(tables.rename_change)
    kind = np.asarray(tables.change_kind)
    rows = np.flatnonzero(kind != EDITED)
    was_left = np.zeros(len(tables.paths), np.bool_)
    deleted: Numbers = rows[kind[rows] == DELETED]
    was_left[sources] = was_left[path.take(deleted)] = True
    rows = rows[was_left[path[rows]]]
    commits = np.concatenate([commit[rows], commit[renames]])
    codes = _code(np.concatenate([path[rows], sources]), rank[commits])
    targets = np.concatenate([np.where(kind[rows] == DELETED, _REMOVED, _ARRIVED), path[renames]])
    order = np.argsort(codes)
    return Events(codes[order], commits[order], targets[order])


class PathLayout:
    """The paths at which the indexed changes count, which only imported histories alter."""

    def __init__(self, tables: Tables, rank: Numbers, visible: NDArray[np.bool_]) -> None:
        self._tables, self._rank = tables, rank
        self.paths, sources = np.split(placed_paths(tables, visible), [len(tables.change_path)])
        self._sources = sources[::-1]
        self._folder_ranks: dict[bytes, Numbers] = {}

    @cached_property
    def events(self) -> Events:
        return list_events(self._tables, self._rank, self.paths, self._sources)

    def folder_ranks(self, folder: bytes) -> Numbers:
        """Those of every indexed commit that changed a file directly in it, newest first."""
        if folder not in self._folder_ranks:
            tables = self._tables
            is_inside = np.asarray(tables.path_folder) == tables.folders.find(folder + b"/")
            rows = np.flatnonzero(is_inside[self.paths])
            rows = rows[np.asarray(tables.change_kind)[rows] != MOVED]
            is_wanted = np.zeros(len(tables), np.bool_)
            is_wanted[self._rank[np.asarray(tables.change_commit)[rows]]] = True
            self._folder_ranks[folder] = np.flatnonzero(is_wanted)[::-1]
        return self._folder_ranks[folder]


class CommitOrder:
    """What all views of one index share."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._layouts: dict[bytes, PathLayout] = {}

    @cached_property
    def oldest_first(self) -> NDArray[np.intp]:
        return np.argsort(np.asarray(self.tables.order), kind="stable")

    @cached_property
    def rank(self) -> NDArray[np.intp]:
        """Each commit's place in `oldest_first`."""
        rank = np.empty_like(self.oldest_first)
        rank[self.oldest_first] = np.arange(len(rank))
        return rank

    def layout(self, visible: NDArray[np.bool_]) -> PathLayout:
        """The latest is kept, since nearly all views of a history see the same imports."""
        imports = visible[np.asarray(self.tables.relocated_by)].tobytes()
        if imports not in self._layouts:
            self._layouts = {imports: PathLayout(self.tables, self.rank, visible)}
        return self._layouts[imports]


class Lineage:
    """The renames of the visible commits."""

    def __init__(self, events: Events, visible: NDArray[np.bool_]) -> None:
        seen = visible[events.commit]
        # An event of no path at each end spares the searches their edge cases.
        self._code = np.concatenate([[-(2**62)], events.code[seen], [2**62]])
        self._target = np.concatenate([[_ARRIVED], events.target[seen], [0]])
        self._path = self._code >> _RANK_BITS
        self._renames = np.flatnonzero(self._target >= 0)
        self._rename_codes = self._code[self._renames]

    def _last_event(self, paths: Numbers, ranks: Numbers | int) -> Numbers:
        return self._code.searchsorted(_code(paths, ranks), "right") - 1

    def _next_rename(self, paths: Numbers, ranks: Numbers) -> Numbers:
        # A change to a path that was already left comes from a branch that had not seen it yet.
        last = self._last_event(paths, ranks)
        first_candidate = np.where(self._path[last] == paths, last, last + 1)
        return np.asarray(self._renames[self._renames.searchsorted(first_candidate)])

    def current_paths(self, paths: Numbers, ranks: Numbers | int = LATEST) -> Numbers:
        """Where the files that had these paths at these ranks are now."""
        paths, moving = paths.copy(), np.arange(len(paths))
        rename = self._next_rename(paths, np.broadcast_to(ranks, paths.shape))
        while len(moving):
            applies = self._path[rename] == paths[moving]
            moving, rename = moving[applies], rename[applies]
            paths[moving] = self._target[rename]
            # Strictly later: placing an imported history can turn a rename into one onto itself.
            arrival = _code(paths[moving], self._code[rename] & LATEST)
            rename = self._renames[self._rename_codes.searchsorted(arrival, "right")]
        return paths

    def former_paths(self, path: int) -> list[int]:
        """The path, and every path from which a file may have come to it."""
        found = [path]
        renames = self._renames[:-1]
        for target in found:
            sources = self._path[renames[self._target[renames] == target]].tolist()
            found += set(sources).difference(found)
        return found

    def exists(self, paths: Numbers) -> NDArray[np.bool_]:
        last = self._last_event(paths, LATEST)
        return np.asarray((self._path[last] != paths) | (self._target[last] == _ARRIVED))
