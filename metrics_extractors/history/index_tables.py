"""The index's facts, as columns that only grow. Commits are numbered parents first."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

type Column = array[int] | bytearray

# What a commit did to a file. MOVED is a rename that left the content alone.
EDITED, ADDED, DELETED, RENAMED, MOVED = range(5)
# A commit's flags. ROUTINE: a dependency bump or the like. UNREAD: the clone lacks what it takes
# to tell what the commit changed.
MERGE, ROUTINE, UNREAD, EDITS_SOURCE = 1, 2, 4, 8

_SEARCHES_BEFORE_DICT = 100


class Strings:
    """Numbered strings without NUL. A few are found by search, so opening builds no dict."""

    def __init__(self) -> None:
        self.text = bytearray()  # each string stands between two NULs of its own
        self.starts = array("q")
        self._numbers: dict[bytes, int] | None = None
        self._searches = 0

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, number: int) -> bytes:
        start = self.starts[number] + 1
        return bytes(self.text[start : self.text.index(0, start)])

    def all(self) -> list[bytes]:
        return bytes(self.text).split(b"\0")[1::2]

    def find(self, string: bytes) -> int:
        """The number of a string that is not empty, or -1."""
        if self._numbers is not None:
            return self._numbers.get(string, -1)
        self._searches += 1
        if self._searches == _SEARCHES_BEFORE_DICT:
            self._numbers = {string: number for number, string in enumerate(self.all())}
        start = self.text.find(b"\0%b\0" % string)
        return bisect_left(self.starts, start) if start >= 0 else -1

    def add(self, string: bytes) -> int:
        number = len(self.starts)
        if self._numbers is not None:
            self._numbers[string] = number
        self.starts.append(len(self.text))
        self.text += b"\0%b\0" % string
        return number

    def number(self, string: bytes) -> int:
        found = self.find(string)
        return found if found >= 0 else self.add(string)


class CommitIds:
    """Numbered object ids, packed in binary."""

    def __init__(self, width: int) -> None:
        self.packed = bytearray()
        self.width = width
        self._numbers: dict[bytes, int] | None = None
        self._searches = 0

    def __getitem__(self, number: int) -> str:
        return self.packed[number * self.width : (number + 1) * self.width].hex()

    def find(self, commit: str) -> int:
        """The number of a full id, or -1."""
        wanted, width = bytes.fromhex(commit), self.width
        if self._numbers is not None:
            return self._numbers.get(wanted, -1)
        self._searches += 1
        if self._searches == _SEARCHES_BEFORE_DICT:
            packed = bytes(self.packed)
            starts = range(0, len(packed), width)
            self._numbers = {packed[at : at + width]: n for n, at in enumerate(starts)}
        number, offset = divmod(self.packed.rfind(wanted), width)
        return number if offset == 0 and len(wanted) == width else -1

    def add(self, commit: str) -> None:
        packed = bytes.fromhex(commit)
        if self._numbers is not None:
            self._numbers[packed] = len(self.packed) // self.width
        self.packed += packed


class Tables:
    def __init__(self, id_width: int) -> None:
        # One entry a commit.
        self.ids = CommitIds(id_width)
        self.subjects = Strings()
        self.time = array("q")
        self.order = array("q")  # sorts parents first, and alike in every clone
        self.reach = array("i")  # every commit from this number on to the commit is its ancestor
        self.root = array("i")  # where its line of first parents starts
        self.identity = array("i")
        self.files = array("i")  # how many it changed
        self.flags = bytearray()
        self.verdict = bytearray()  # of the built-in recognition of fixes
        self.parents_start = array("i")
        self.changes_start = array("i")
        # One entry a parent.
        self.parents = array("i")
        # One entry a changed file.
        self.change_commit = array("i")
        self.change_path = array("i")
        self.change_kind = bytearray()
        # One entry a rename.
        self.rename_change = array("i")
        self.rename_source = array("i")
        # One entry a commit that a merge of a short branch brought in.
        self.merged_commit = array("i")
        self.merged_by = array("i")
        # One entry a change, or as ~N the source of rename N, that a merge put at another path.
        self.relocated_row = array("i")
        self.relocated_to = array("i")
        self.relocated_by = array("i")
        # One entry a path.
        self.paths = Strings()
        self.path_folder = array("i")
        self.path_is_source = bytearray()  # and no test
        # One entry a folder, with a closing slash; one an author, as name, newline, address.
        self.folders = Strings()
        self.identities = Strings()

    def __len__(self) -> int:
        return len(self.time)

    def columns(self) -> list[Column]:
        columns: list[Column] = []
        for member in vars(self).values():
            if isinstance(member, Strings):
                columns += [member.text, member.starts]
            else:
                columns.append(member.packed if isinstance(member, CommitIds) else member)
        return columns

    def extend(self, parts: Sequence[memoryview]) -> None:
        for column, part in zip(self.columns(), parts, strict=True):
            if isinstance(column, array):
                column.frombytes(part)
            else:
                column.extend(part)

    def parents_of(self, commit: int) -> Sequence[int]:
        return self.parents[span(self.parents_start, commit, commit)]


def span(starts: Sequence[int], first: int, last: int) -> slice:
    """Where the entries of the commits from `first` to `last` lie."""
    return slice(starts[first], starts[last + 1] if last + 1 < len(starts) else None)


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
