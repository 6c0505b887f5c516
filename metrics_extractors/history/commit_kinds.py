"""Applying the rules to the indexed commits: which count, and which are fixes."""

import zlib
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.cache_files import read_parts, write_parts
from metrics_extractors.git.repository import Repository
from metrics_extractors.git.streaming import check_deadline
from metrics_extractors.history.authors import Identities
from metrics_extractors.history.commit_log import read_headers
from metrics_extractors.history.fix_messages import ADVISORY, FIX, UNCLEAR, judge_by_settings
from metrics_extractors.history.index_files import TableCache
from metrics_extractors.history.index_tables import EDITS_SOURCE, MERGE, ROUTINE, UNREAD, Tables
from metrics_extractors.history.rules import Rules
lazy from metrics_extractors.history.comment_edits import edit_code

SWEEPING_FILES = 50  # a commit that changes more says little about any one of them
_JUDGED_AT_ONCE = 20_000
_UNKNOWN, _CODE, _COMMENTS = range(3)  # what a commit edits


class CommitKinds(NamedTuple):
    """The first three have an entry a commit."""

    is_ignored: NDArray[np.bool_]
    is_counted: NDArray[np.bool_]
    is_fix: NDArray[np.bool_]  # by its own message
    titled_fixes: NDArray[np.int32]  # commits that are fixes once their merge is in view
    titling_merges: NDArray[np.int32]
    identities: Identities


class _Notes:
    """A byte for each indexed commit, kept on disk for as long as `needs` stays the same."""

    def __init__(self, cache: TableCache, name: str, needs: object = None) -> None:
        self._cache, self._path, self._needs = cache, cache.folder / name, ascii(needs).encode()
        saved = read_parts(self._path, 2)
        self.values = bytearray(saved[1] if saved and saved[0] == self._key(len(saved[1])) else b"")

    def _key(self, count: int) -> bytes:
        ids = self._cache.tables.ids
        commits = zlib.crc32(memoryview(ids.packed)[: count * ids.width])
        return b"%b %d %b" % (self._cache.key, commits, self._needs)

    def save(self) -> None:
        write_parts(self._path, [memoryview(self._key(len(self.values))), memoryview(self.values)])


def _verdicts_by_rules(
    repository: Repository, cache: TableCache, rules: Rules, deadline: float | None
) -> bytearray:
    """Messages are too large to index, so the verdicts under the latest rules are kept."""
    tables = cache.tables
    needs = (rules.fix_pattern, rules.extra_fix_pattern, sorted(rules.bug_ids))
    notes = _Notes(cache, "verdicts", needs)
    verdicts = notes.values
    while len(verdicts) < len(tables):
        check_deadline(deadline)
        numbers = range(len(tables))[len(verdicts) :][:_JUDGED_AT_ONCE]
        judged = {
            record.id: judge_by_settings(record.message, len(record.parents) > 1, rules)
            for record in read_headers(repository, [tables.ids[n] for n in numbers], deadline)
        }
        for number in numbers:
            verdict = judged.get(tables.ids[number])
            verdicts.append(tables.verdict[number] if verdict is None else verdict)
        notes.save()
    return verdicts


def _only_comments(
    repository: Repository, cache: TableCache, is_asked: NDArray[np.bool_], deadline: float | None
) -> NDArray[np.bool_]:
    """This takes reading files, so it is found out only for commits that may be fixes, and once."""
    tables = cache.tables
    if repository.is_partial or not is_asked.any():
        return np.zeros(len(tables), np.bool_)
    notes = _Notes(cache, "comments")
    notes.values += bytes(len(tables) - len(notes.values))
    edits = np.asarray(notes.values)
    if unknown := np.flatnonzero(is_asked & (edits == _UNKNOWN)).tolist():
        try:
            check_deadline(deadline)
            for commit, is_code in zip(
                unknown, edit_code(repository, tables, unknown), strict=True
            ):
                edits[commit] = _CODE if is_code else _COMMENTS
                check_deadline(deadline)
        finally:
            notes.save()
    return np.asarray(edits == _COMMENTS)


def _ignored(tables: Tables, rules: Rules) -> NDArray[np.bool_]:
    """Compares the first eight bytes of all ids at once, which is as good as the whole."""
    width = tables.ids.width
    full = [c for c in rules.ignored if len(c) == 2 * width and not c.strip("0123456789abcdef")]
    if not full or not len(tables):
        return np.zeros(len(tables), np.bool_)
    listed = np.frombuffer(bytes.fromhex("".join(commit[:16] for commit in full)), np.uint64)
    ids = np.ndarray(len(tables), np.uint64, tables.ids.packed, strides=(width,)).copy()
    return np.asarray(reduce(np.logical_or, (ids == commit for commit in listed)))


def apply_rules(
    repository: Repository, cache: TableCache, rules: Rules, deadline: float | None
) -> CommitKinds:
    tables = cache.tables
    is_custom = rules.fix_pattern or rules.extra_fix_pattern or rules.bug_ids
    judged = _verdicts_by_rules(repository, cache, rules, deadline) if is_custom else tables.verdict
    verdict, flags, files = np.asarray(judged), np.asarray(tables.flags), np.asarray(tables.files)
    is_ignored = _ignored(tables, rules)
    is_counted = (flags & (MERGE | ROUTINE | UNREAD) == 0) & ~is_ignored
    is_counted &= (files > 0) & (files <= SWEEPING_FILES)
    may_fix = is_counted & (flags & EDITS_SOURCE != 0)
    commits, merges = np.asarray(tables.merged_commit), np.asarray(tables.merged_by)
    yields = (verdict[merges] == FIX) & (verdict[commits] == UNCLEAR)
    is_titled = yields | (verdict[merges] == ADVISORY)
    is_asked = verdict == FIX
    is_asked[commits[is_titled]] = True
    may_fix &= ~_only_comments(repository, cache, may_fix & is_asked, deadline)
    is_fix = may_fix & (verdict == FIX)

    # A merge's title speaks for its commits only if none of them claims the fix itself.
    speaks = np.ones(len(tables), np.bool_)
    speaks[merges[is_fix[commits]]] = False
    titled = is_titled & speaks[merges] & may_fix[commits]
    identities = Identities(tables.identities, rules.mailmap)
    return CommitKinds(is_ignored, is_counted, is_fix, commits[titled], merges[titled], identities)
