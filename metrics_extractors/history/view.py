"""What was known at one point in history. Nothing here depends on any later commit."""

import time
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.git.repository import Repository, decode, encode
from metrics_extractors.history.commit_kinds import CommitKinds
from metrics_extractors.history.imported_histories import NOWHERE
from metrics_extractors.history.index_tables import MOVED, UNREAD, span
from metrics_extractors.history.lineage import CommitOrder, Lineage, Numbers

_PARTNER_CHANGES = 30  # how many of a file's latest changes are searched for partners
_PARTNER_HALF_LIFE = 10  # in changes
_PARTNER_COMMIT_FILES = 8  # files meet in wider commits by chance


class Changes(NamedTuple):
    """Counted commits, newest first. Numbers of authors and commits hold within one view."""

    time: Numbers
    author: Numbers
    is_fix: NDArray[np.bool_]
    files: Numbers
    commit: Numbers


class FileHistory(NamedTuple):
    changes: Changes
    created: int | None  # in a partial history, when it was first seen

    @property
    def counts(self) -> tuple[int, int, int]:
        """Of changes, fixes and authors."""
        changes = self.changes
        return len(changes.time), int(changes.is_fix.sum()), len(set(changes.author.tolist()))


class Partner(NamedTuple):
    path: str
    together: int
    total: int
    share: float  # together / total, with recent changes weighing most


class CommitInfo(NamedTuple):
    id: str
    time: int
    subject: str


class History:
    def __init__(
        self,
        repository: Repository,
        order: CommitOrder,
        visible: NDArray[np.bool_],
        kinds: CommitKinds,
    ) -> None:
        self.visible = visible
        self.kinds = kinds
        self._repository, self._order = repository, order
        self._tables = tables = order.tables
        self._counted = visible & kinds.is_counted
        self._is_fix = kinds.is_fix.copy()
        self._is_fix[kinds.titled_fixes[visible[kinds.titling_merges]]] = True
        self._layout = order.layout(visible)
        self._files = np.asarray(tables.files)
        self._identity = np.asarray(tables.identity)
        # A row is one file changed by one commit.
        self._row_path = self._layout.paths
        self._row_commit = np.asarray(tables.change_commit)
        self._row_kind = np.asarray(tables.change_kind)
        self._histories: dict[str, FileHistory] = {}
        self._rows: dict[str, Numbers] = {}

    @cached_property
    def completeness(self) -> Literal["full", "partial", "none"]:
        repository = self._repository
        is_unread = np.asarray(self._tables.flags)[self.visible] & UNREAD != 0
        if is_unread.all() and (len(is_unread) or repository.is_shallow):
            return "none"
        return "partial" if is_unread.any() or repository.is_partial else "full"

    @cached_property
    def times(self) -> Numbers:
        """Each commit's time; where its clock was wrong, that of a commit beside it."""
        times, oldest_first = np.array(self._tables.time), self._order.oldest_first
        commits = oldest_first[self.visible[oldest_first]]
        times[commits] = _corrected(times[commits])
        return times

    @cached_property
    def latest_time(self) -> int:
        return int(self.times[self.visible].max(initial=0))

    def time_after(self, stated: int) -> int:
        """When a change on top of this history was made, given what its clock said."""
        is_possible = are_possible(np.append(self.times[self.visible], stated))[-1]
        return max(stated, self.latest_time) if is_possible else self.latest_time or stated

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self._layout.events, self.visible)

    @cached_property
    def commits(self) -> Changes:
        newest_first = self._order.oldest_first[::-1]
        return self._changes(newest_first[self._counted[newest_first]])

    def commit(self, number: int) -> CommitInfo:
        tables, number = self._tables, int(number)
        return CommitInfo(
            tables.ids[number], int(self.times[number]), tables.subjects[number].decode()
        )

    def ids(self, numbers: Numbers) -> list[str]:
        return list(map(self._tables.ids.__getitem__, numbers.tolist()))

    def author_number(self, name: str, email: str) -> int:
        """-1 for someone who has made no commit yet."""
        people = self._people[self.kinds.identities.keys(name, email)].tolist()
        return next((int(person) for person in people if person >= 0), -1)

    def author_name(self, number: int) -> str:
        """The name on the author's latest commit."""
        return self.kinds.identities.name(self._latest_identity(number))

    def is_automated(self, author: int) -> bool:
        """Whether the author is a bot or a coding agent, whom nobody can ask."""
        return self.kinds.identities.is_automated(self._latest_identity(author))

    def file(self, path: str) -> FileHistory:
        """A file that was renamed since answers to its old path too, until that is taken."""
        if path not in self._histories:
            self._histories[path] = self._history(self._file_rows(path))
        return self._histories[path]

    def former_names(self, path: str) -> list[str]:
        """The paths by which its commits name a file, newest first, starting with this one."""
        numbers = np.asarray(self._tables.change_path)[self._file_rows(path)].tolist()
        names = (decode(self._tables.paths[number]) for number in dict.fromkeys(numbers))
        return list(dict.fromkeys([path, *names]))

    def final_paths(self, commit: int, paths: Iterable[str]) -> list[int]:
        """The numbers of the paths at which a commit's files have ended up."""
        rows = span(self._tables.changes_start, commit, commit)
        placed = dict(zip(self._tables.change_path[rows], self._row_path[rows], strict=True))
        numbers = [self._tables.paths.find(encode(path)) for path in paths]
        places = np.array([placed.get(number, number) for number in numbers], np.intp)
        return list(self.lineage.current_paths(places, int(self._order.rank[commit])).tolist())

    def files(self, paths: Iterable[str]) -> dict[str, FileHistory]:
        """`file` for many paths, in one pass over all changes."""
        paths = list(paths)
        rows = np.flatnonzero(self.visible[self._row_commit])
        destinations = self._destinations(rows)
        order = np.lexsort((-self._ranks(rows), destinations))
        rows, destinations, wanted = rows[order], destinations[order], self._current_paths(paths)
        starts, ends = destinations.searchsorted(wanted), destinations.searchsorted(wanted, "right")
        for path, start, end in zip(paths, starts.tolist(), ends.tolist(), strict=True):
            self._rows[path] = rows[start:end]
        return {path: self.file(path) for path in paths}

    def directory(self, folder: str) -> Changes:
        """The commits that changed files directly in a folder; the root is ""."""
        commits = self._order.oldest_first[self._layout.folder_ranks(encode(folder))]
        return self._changes(commits[self._counted[commits]])

    def partners(self, path: str, limit: int = 5) -> list[Partner]:
        """The existing files that most often changed with this one of late."""
        changes = self.file(path).changes
        commits = changes.commit[changes.files <= _PARTNER_COMMIT_FILES][:_PARTNER_CHANGES]
        if not len(commits):
            return []
        weights = 0.5 ** (np.arange(len(commits)) / _PARTNER_HALF_LIFE)
        rows, owners = self._rows_of(commits)
        others = self._destinations(rows)
        wanted = (others != self._current_paths([path])) & self.lineage.exists(others)
        wanted &= self._row_kind[rows] != MOVED
        if len(self._tables.relocated_row):
            wanted &= [not decode(self._tables.paths[n]).startswith(NOWHERE) for n in others]
        together = np.bincount(others[wanted])
        shares = np.bincount(others[wanted], weights[owners[wanted]]) / weights.sum()
        lowest = np.sort(shares[together > 0])[-limit:].min(initial=1)
        found = [
            Partner(decode(self._tables.paths[n]), int(together[n]), len(commits), float(shares[n]))
            for n in np.flatnonzero(shares >= lowest).tolist()
        ]
        return sorted(found, key=lambda partner: (-partner.share, partner.path))[:limit]

    @cached_property
    def _people(self) -> Numbers:
        present = np.zeros(len(self._tables.identities), np.bool_)
        present[self._identity[self.visible]] = True
        return self.kinds.identities.people(present)

    @cached_property
    def _authors(self) -> Numbers:
        """The author's number for each identity."""
        return np.asarray(self._people[self.kinds.identities.names])

    def _latest_identity(self, author: int) -> int:
        commits = np.flatnonzero(self.visible & (self._authors == author)[self._identity])
        return int(self._identity[commits[self._order.rank[commits].argmax()]])

    def _file_rows(self, path: str) -> Numbers:
        """Newest first."""
        if path not in self._rows:
            self._rows[path] = self._find_rows(path)
        return self._rows[path]

    def _find_rows(self, path: str) -> Numbers:
        (current,) = self._current_paths([path]).tolist()
        former = self.lineage.former_paths(current)
        rows = np.concatenate([np.flatnonzero(self._row_path == number) for number in former])
        rows = rows[self.visible.take(self._row_commit.take(rows))]
        rows = rows[self._destinations(rows) == current]
        return np.asarray(rows[np.argsort(-self._ranks(rows))])

    def _current_paths(self, paths: Iterable[str]) -> Numbers:
        numbers = [self._tables.paths.find(encode(path)) for path in paths]
        return self.lineage.current_paths(np.array(numbers, np.intp))

    def _ranks(self, rows: Numbers) -> Numbers:
        return np.asarray(self._order.rank.take(self._row_commit.take(rows)))

    def _destinations(self, rows: Numbers) -> Numbers:
        return self.lineage.current_paths(self._row_path[rows], self._ranks(rows))

    def _rows_of(self, commits: Numbers) -> tuple[Numbers, Numbers]:
        """Their rows, and for each row its commit's place among `commits`."""
        every_row, starts = range(len(self._row_path)), self._tables.changes_start
        spans = [every_row[span(starts, commit, commit)] for commit in commits.tolist()]
        rows = np.array([row for rows in spans for row in rows])
        return rows, np.repeat(np.arange(len(spans)), [len(rows) for rows in spans])

    def _history(self, rows: Numbers) -> FileHistory:
        commits = self._row_commit[rows]
        created = int(self.times[commits[-1]]) if len(rows) else None
        counts = self._counted[commits] & (self._row_kind[rows] != MOVED)
        return FileHistory(self._changes(commits[counts]), created)

    def _changes(self, commits: Numbers) -> Changes:
        authors = self._authors.take(self._identity[commits])
        time, is_fix, files = self.times[commits], self._is_fix[commits], self._files[commits]
        return Changes(time, authors, is_fix, files, commits)


# Wrong clocks depend on today, so the index keeps the times as stated.
_DAY = 86_400
_EARLIEST = 473_385_600  # 1985; unset clocks start in 1970 or 1980
_TOLERANCE = 30 * _DAY
_NEIGHBOURS = 4  # on each side


def are_possible(times: Numbers) -> NDArray[np.bool_]:
    """A time after today is wrong, unless the history runs on into it: then today is."""
    latest = int(time.time()) + _DAY
    ahead = sorted(times[times > latest].tolist())
    if ahead and (times[times <= latest] > latest - _TOLERANCE).any():
        for stated in ahead:
            latest = stated if stated <= latest + _TOLERANCE else latest
    return (times >= _EARLIEST) & (times <= latest)


def _corrected(times: Numbers) -> Numbers:
    """Takes the times of commits in order, parents first. Rising, possible ones never change."""
    is_sound = are_possible(times)
    if is_sound.any() and not is_sound.all():
        last_sound = np.where(is_sound, np.arange(len(times)), is_sound.argmax())
        times = times[np.maximum.accumulate(last_sound)]
    if not len(drops := np.flatnonzero(np.diff(times) < -_TOLERANCE)):
        return times
    # The median of a rising run is its middle, so only a time that is out of line differs from it.
    window = np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)
    near = np.clip(drops[:, None] + window, 0, len(times) - 1).ravel()
    padded = np.pad(times, _NEIGHBOURS, constant_values=(times.min(), times.max()))
    medians = np.sort(padded[near[:, None] + window + _NEIGHBOURS])[:, _NEIGHBOURS]
    is_wrong = abs(times[near] - medians) > _TOLERANCE
    times = times.copy()
    times[near[is_wrong]] = medians[is_wrong]
    return times
