"""How risky a repository's recent commits were: the yardstick for its levels."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from metrics_extractors.cache_files import read_parts, write_parts
from metrics_extractors.git.changes import Change, commit_changes, lacks_parents, read_commits
from metrics_extractors.git.streaming import OutOfTime, check_deadline
from metrics_extractors.history.index_files import INDEX_VERSION
from metrics_extractors.history.view import History
from metrics_extractors.source.measure import METRICS_VERSION
from sdp_hook import __version__
from sdp_hook.features import FEATURE_VERSION
from sdp_hook.features.of_change import ExaminedChange, examine_each
from sdp_hook.features.workspace import Workspace
from sdp_hook.parallel import fair_batches, jobs_for, run_in_order
from sdp_hook.scoring.levels import LEAST_REFERENCE_COMMITS, REFERENCE_COMMITS
from sdp_hook.scoring.model_set import Models

WIDEST_COMMIT = 100  # files; imports and sweeping edits are slow to score, and no yardstick
NO_CODE = -1.0  # the peak of a commit that writes none
_STEP = 20  # the yardstick moves on once in so many commits, so that most hooks score none
_SEARCHED = 3 * REFERENCE_COMMITS
SECONDS_A_COMMIT = 0.015
_BATCH = 25
_KEPT = 4000


class RecentCommits:
    """The peak of a commit is the highest risk among its source files that it writes code in."""

    def __init__(self, workspace: Workspace, models: Models) -> None:
        self._workspace, self._models = workspace, models
        self._file = workspace.repository.cache_dir / "peaks"
        self._stamp = _stamp(workspace, models)
        self._searches: dict[tuple[str, ...], tuple[str, ...]] = {}  # neighbours share one
        saved = read_parts(self._file, 2)
        self._peaks: dict[str, float] = (
            json.loads(bytes(saved[1])) if saved and saved[0] == self._stamp else {}
        )

    def learn(self, peaks: Mapping[str, float]) -> None:
        """Takes the peaks of commits that were scored anyway."""
        if peaks.keys() - self._peaks.keys():
            self._peaks |= peaks
            self._save()

    def foresee(self, change: Change, examined: ExaminedChange) -> None:
        """Keeps a staged change's peak for the commit that it may become."""
        if change.mode == "staged" and change.entries and not self._workspace.trusted:
            self.learn({_foreseen(change): _peak(examined, self._models)})

    def peaks(self, history: History) -> list[float]:
        """Of the latest commits that write code. Past the workspace's deadline: OutOfTime."""
        (peaks,) = self.peaks_of_each([history])
        return peaks

    def peaks_of_each(self, histories: Iterable[History | None]) -> list[list[float]]:
        """`peaks` for each. The commits that any of them lacks are scored together."""
        searches = [self._candidates(history) for history in histories]
        unfinished = set(searches)
        while wanted := {ids: unknown for ids in unfinished if (unknown := self._unknown(ids))}:
            unfinished = set(wanted)
            in_order = (commit for ids in searches for commit in wanted.pop(ids, ()))
            self._score(list(dict.fromkeys(in_order))[::-1])
        found = ([self._peaks[commit] for commit in self._hopefuls(ids)] for ids in searches)
        return [peaks if len(peaks) >= LEAST_REFERENCE_COMMITS else [] for peaks in found]

    def _candidates(self, history: History | None) -> tuple[str, ...]:
        if not history or self._workspace.repository.is_partial:  # that lacks their files
            return ()
        commits = history.commits
        recent = slice(len(commits.commit) % _STEP, len(commits.commit) % _STEP + _SEARCHED)
        ids = tuple(history.ids(commits.commit[recent][commits.files[recent] <= WIDEST_COMMIT]))
        return self._searches.setdefault(ids, ids) if len(ids) >= LEAST_REFERENCE_COMMITS else ()

    def _hopefuls(self, ids: Iterable[str]) -> Iterable[str]:
        """The latest that write code, or are not yet known to write none."""
        return islice((each for each in ids if self._peaks.get(each) != NO_CODE), REFERENCE_COMMITS)

    def _unknown(self, ids: Iterable[str]) -> list[str]:
        return [commit for commit in self._hopefuls(ids) if commit not in self._peaks]

    def _score(self, ids: Sequence[str]) -> None:
        deadline = self._workspace.index_deadline
        check_deadline(deadline)
        self._recall(ids)
        if not (ids := [commit for commit in ids if commit not in self._peaks]):
            return
        index = self._workspace.index_with(ids)
        jobs = jobs_for(len(ids) * SECONDS_A_COMMIT)
        tasks = [
            (self._workspace.for_ancestors(index), self._models, batch, deadline)
            for batch in fair_batches(ids, _BATCH, jobs)
        ]
        known = len(self._peaks)
        try:
            for peaks in run_in_order(_peaks_of, tasks, jobs=jobs):
                self._peaks |= peaks
                self._workspace.progress(
                    "Scoring recent commits", len(self._peaks) - known, len(ids)
                )
        finally:
            self._save()
        if len(self._peaks) - known < len(ids):
            raise OutOfTime

    def _recall(self, ids: Sequence[str]) -> None:
        """Takes the peaks that were foreseen for any of these commits."""
        repository = self._workspace.repository
        if parents := {key.partition(" ")[0] for key in self._peaks if " " in key}:
            commits = read_commits(repository, "--no-walk", stdin=ids)
            children = [commit for commit in commits if parents.intersection(commit.parents)]
            keys = zip(children, map(_foreseen, commit_changes(repository, children)), strict=True)
            self.learn({c.id: self._peaks.pop(key) for c, key in keys if key in self._peaks})

    def _save(self) -> None:
        content = json.dumps(dict(list(self._peaks.items())[-_KEPT:])).encode()
        write_parts(self._file, [memoryview(self._stamp), memoryview(content)])


def _foreseen(change: Change) -> str:
    """Equal for a staged change and its commit: git fixes the author's time before any hook."""
    content = zlib.crc32(ascii(change.entries).encode())
    return " ".join([*change.parents, f"{change.author.time}:{content}"])


def _peaks_of(
    workspace: Workspace, models: Models, ids: Sequence[str], deadline: float | None
) -> dict[str, float]:
    """Of as many as there is time for."""
    peaks: dict[str, float] = {}
    with workspace, suppress(OutOfTime):
        check_deadline(deadline)
        repository = workspace.repository
        commits = read_commits(repository, "--no-walk=unsorted", stdin=ids)
        peaks = {commit.id: NO_CODE for commit in commits if lacks_parents(repository, commit)}
        commits = [commit for commit in commits if commit.id not in peaks]
        changes = commit_changes(repository, commits)
        examined = examine_each(workspace, changes, models.frozen, rows=0)
        for commit, change in zip(commits, examined, strict=True):
            if not change.moment:
                raise OutOfTime
            peaks[commit.id] = _peak(change, models)
            check_deadline(deadline)
    return peaks


def _peak(change: ExaminedChange, models: Models) -> float:
    pairs = zip(change.files, models.assess(change), strict=True)
    risks = (found.risk for file, found in pairs if len(file.edit.written) and not file.edit.test)
    return max(risks, default=NO_CODE)


def _stamp(workspace: Workspace, models: Models) -> bytes:
    """All that a commit's peak depends on, besides the commit."""
    settings = replace(
        workspace.settings,
        fail_on="never",
        rank_by="risk",
        top=None,
        watch=(),
        mute=(),
        overrides=(),
    )
    curves = (models.with_history.curves, models.without_history.curves)
    facts = (
        *(__version__, INDEX_VERSION, METRICS_VERSION, FEATURE_VERSION, settings),
        *((each.intercept, zlib.crc32(each.heights.tobytes())) for each in curves),
        workspace.bug_ids,
        sorted(workspace.repository.shallow_boundary),
    )
    return zlib.crc32(repr(facts).encode()).to_bytes(4)
