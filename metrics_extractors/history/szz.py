"""Tracing each fix back to the changes that it repaired (the SZZ algorithm)."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from metrics_extractors.errors import UserError
from metrics_extractors.history.clones import clone_filters
from metrics_extractors.history.doubts import credible_fixes
from metrics_extractors.history.fixes import tickets_in
from metrics_extractors.history.git import Repository, encode
from metrics_extractors.history.index import HistoryIndex, open_index
from metrics_extractors.history.indexing import is_source
from metrics_extractors.history.labels import Fault, Fix, Labels
from metrics_extractors.history.objects import ObjectReader
from metrics_extractors.history.origins import Line, Version, origin
from metrics_extractors.history.patches import FilePatch, is_absent
from metrics_extractors.history.repairs import Repair, find_repair
from metrics_extractors.history.rules import DEFAULT_RULES, Rules
from metrics_extractors.history.streaming import Progress
from metrics_extractors.history.tables import MERGE
from metrics_extractors.history.tracking import Tracker
from metrics_extractors.history.view import History

# A larger fix is mostly other work, and would blame far more changes than it repaired.
_FIX_FILES = 10
_FIX_LINES = 200
_FIX_ORIGINS = 5
# An author's correction this soon belongs to the same piece of work.
_SAME_PUSH_SECONDS = 3600
_SAME_TICKET_SECONDS = 14 * 86_400


class _FixedFile(NamedTuple):
    version: Version
    repair: Repair
    is_test: bool


def _is_large(files: Sequence[_FixedFile]) -> bool:
    return len(files) > _FIX_FILES or sum(file.repair.size for file in files) > _FIX_LINES


def _suspects(file: _FixedFile, product: Sequence[_FixedFile]) -> list[Line | None]:
    """The origins of the file's lines of the surest kind that the whole fix has."""
    trace = partial(origin, file.version.previous)
    if any(other.repair.logic for other in product):
        return list(map(trace, file.repair.logic))
    if not any(other.repair.gaps for other in product):
        return list(map(trace, file.repair.incidental))
    # Code that was left out is the fault of a change that wrote both sides of the gap.
    sides = (map(trace, gap) for gap in file.repair.gaps)
    return [above for above, below in sides if above and below and above[0] is below[0]]


class _Labeller:
    def __init__(
        self, index: HistoryIndex, history: History, reader: ObjectReader, include_tests: bool
    ) -> None:
        self.faults: dict[tuple[str, str], Fault] = {}
        self.fixes: list[Fix] = []
        self._tables = tables = index.tables
        self._reader = reader
        self._include_tests = include_tests
        self._merges: dict[int, set[int]] = {}
        for commit, merge in zip(tables.merged_commit, tables.merged_by, strict=True):
            if history.visible[merge]:
                self._merges.setdefault(commit, set()).add(merge)

    def _fixed_files(
        self, patches: Sequence[FilePatch], versions: Sequence[Version]
    ) -> Iterator[_FixedFile]:
        moved: dict[Version | None, set[int]] = {}
        for source, line in (line for v in versions for line in v.inherited.values()):
            moved.setdefault(source, set()).add(line)
        for patch, version in zip(patches, versions, strict=True):
            is_product = self._tables.path_is_source[self._tables.paths.find(encode(patch.path))]
            is_wanted = is_product or (self._include_tests and is_source(patch.path))
            if is_wanted and any(patch.edits) and not is_absent(patch.old_blobs[0]):
                repair = find_repair(self._reader, patch, moved.get(version.previous, ()))
                if repair.size:
                    yield _FixedFile(version, repair, not is_product)

    def _is_revert(self, commit: int) -> bool:
        return self._tables.subjects[commit].lower().startswith(b"revert")

    def _is_same_work(self, fix: int, commit: int) -> bool:
        """Whether the fix only finishes the commit's job, which a squash merge would not show."""
        tables = self._tables
        if not self._merges.get(fix, set()).isdisjoint(self._merges.get(commit, ())):
            return True
        if tables.identity[fix] != tables.identity[commit] or self._is_revert(fix):
            return False
        elapsed = tables.time[fix] - tables.time[commit]
        tickets, others = (tickets_in(tables.subjects[n].decode()) for n in (fix, commit))
        return elapsed < (_SAME_TICKET_SECONDS if tickets & others else _SAME_PUSH_SECONDS)

    def add_fix(
        self, commit: int, time: int, patches: Sequence[FilePatch], versions: Sequence[Version]
    ) -> None:
        files = list(self._fixed_files(patches, versions))
        product = [file for file in files if not file.is_test]
        if not product or (_is_large(product) and not self._is_revert(commit)):
            return
        blamed: dict[Version, list[Line]] = {}
        for file in files:
            found = _suspects(file, product)
            landed = [x for x in found if not (x and self._is_same_work(commit, x[0].commit))]
            if landed or not found:
                blamed[file.version] = [line for line in landed if line]
        if repaired := [file.version for file in product if file.version in blamed]:
            fix = Fix(self._tables.ids[commit], time, tuple(version.path for version in repaired))
            self.fixes.append(fix)
            culprits = {by.commit for version in repaired for by, _ in blamed[version]}
            if len(culprits) <= _FIX_ORIGINS:
                for version, line in chain.from_iterable(blamed.values()):
                    self._add_fault(version, line, fix.commit, time)

    def _add_fault(self, version: Version, line: int, fix: str, time: int) -> None:
        if self._tables.flags[version.commit] & MERGE:
            return
        key = (self._tables.ids[version.commit], version.path)
        fault = self.faults.setdefault(key, Fault(time, {}, fix))
        fault.lines[line] = min(time, fault.lines.get(line, time))
        if (time, fix) < (fault.time, fault.fix):
            self.faults[key] = Fault(time, fault.lines, fix)


def label_history(
    repository: Repository,
    tip: str,
    rules: Rules = DEFAULT_RULES,
    progress: Progress | None = None,
    *,
    include_tests: bool = False,
) -> Labels:
    """`include_tests` also labels the lines of tests that the same fixes changed."""
    if any(name.startswith(("blob:none", "tree:")) for name in clone_filters(repository)):
        raise UserError("this partial clone lacks the old files that labels need; clone it in full")
    index = open_index(repository, [tip], progress=progress)
    history = index.view([tip], rules)
    fix_times = credible_fixes(index, history, rules)
    with ObjectReader(repository) as reader:
        labeller = _Labeller(index, history, reader, include_tests)
        for commit, patches, versions in Tracker(index, history, include_tests).walk(progress):
            if commit in fix_times:
                labeller.add_fix(commit, fix_times[commit], patches, versions)
    fixes = sorted(labeller.fixes, key=lambda fix: (fix.time, fix.commit))
    return Labels(tip, index.tables.time[index.number(tip)], labeller.faults, fixes)
