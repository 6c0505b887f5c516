"""Replaying a repository's past through the scoring code, with only what was known then."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from metrics_extractors.git.changes import (
    Change,
    Commit,
    commit_changes,
    range_change,
    read_commits,
)
from metrics_extractors.git.repository import Repository, encode
from metrics_extractors.history.indexing import is_source
from metrics_extractors.history.view import are_possible
from metrics_extractors.source.classify import is_test
from sdp_hook.backtest.samples import Samples
from sdp_hook.features.code_inputs import line_features
from sdp_hook.features.edits import Edit
from sdp_hook.features.history_inputs import DAY
from sdp_hook.features.of_change import ExaminedChange, ExaminedFile, examine_each
from sdp_hook.features.of_revision import survey
from sdp_hook.features.paper_scores import PaperModels
from sdp_hook.features.workspace import Workspace

CHANGE_DAYS = 365
SCAN_DAYS = 183
MAX_PATHS = 100  # imports and sweeping edits would outweigh all other commits
_TESTS_EVERY = 8  # test files only set one number, so few are measured
_SCAN_YEARS = 12


class Replayed(NamedTuple):
    files: Samples  # a row per changed source file
    lines: Samples  # a row per written line; `row` is its file's row
    commits: list[str]  # all that were replayed, also those without source changes


def seeded_sample(commits: Sequence[Commit], size: int, seed: int) -> list[Commit]:
    """Chosen by hash, so a longer history or a larger size keeps the earlier choices."""

    def lot(commit: Commit) -> bytes:
        return hashlib.sha256(f"{seed} {commit.id}".encode()).digest()

    chosen = {commit.id for commit in sorted(commits, key=lot)[:size]}
    return [commit for commit in commits if commit.id in chosen]


def first_commit(repository: Repository, revision: str) -> str:
    """Identifies a history, whatever its clone is called."""
    tip = repository.commit_id(revision)
    return read_commits(repository, "--first-parent", "--max-parents=0", tip)[0].id[:12]


def old_enough(repository: Repository, tip: str, days: int, *options: str) -> list[Commit]:
    """Oldest first, the commits that have had `days` in which to prove faulty."""
    times = np.array(repository.run("rev-list", "--timestamp", tip, "--").split()[::2], np.int64)
    possible = set(times[are_possible(times)].tolist())
    end = max(possible, default=0)
    listed = read_commits(repository, "--reverse", *options, tip)
    commits = (commit for commit in listed if commit.committed in possible)
    return [commit for commit in commits if commit.parents and commit.committed <= end - days * DAY]


def replay_changes(
    repository: Repository,
    tip: str,
    commits: Sequence[Commit],
    papers: PaperModels,
    for_training: bool = False,
) -> Replayed:
    """A merge stands for its pull request: the merged branch, as one diff.

    Only training needs the rows of lines and of tests.
    """
    rows: list[dict[str, Any]] = []
    lines, replayed = [], []
    with Workspace(repository) as workspace:
        workspace.pin_index([tip])
        for commit, change, examined in _examined(workspace, commits, papers, for_training):
            if change.mode == "commit":
                replayed.append(commit.id)
            for file in examined.files:
                if not _can_be_labelled(file.edit.path, file.edit.test):
                    continue
                if for_training and change.mode == "commit" and not file.edit.test:
                    lines.append(_line_rows(file, examined, len(rows)))
                rows.append(_file_row(file, commit))
    return Replayed(Samples.from_rows(rows), Samples.join(lines), replayed)


def _can_be_labelled(path: str, test: bool) -> bool:
    """Labels go by the path, so a file that only its content shows to be source is never faulty."""
    return is_source(path) and (test or not is_test(path))


def _examined(
    workspace: Workspace, commits: Sequence[Commit], papers: PaperModels, for_training: bool
) -> Iterator[tuple[Commit, Change, ExaminedChange]]:
    def needs_tests(commit: Commit) -> bool:
        return for_training and int(commit.id[:4], 16) % _TESTS_EVERY == 0

    pairs = zip(commits, _changes(workspace.repository, commits), strict=True)
    narrow = {commit: change for commit, change in pairs if len(change.entries) <= MAX_PATHS}
    for tests, alike in groupby(narrow, needs_tests):
        run = list(alike)
        changes = [narrow[commit] for commit in run]
        examined = examine_each(workspace, changes, papers, rows=None if tests else 0)
        for commit, change, found in zip(run, changes, examined, strict=True):
            files = [file for file in found.files if tests or not file.edit.test]
            yield commit, change, found._replace(files=files)


def _changes(repository: Repository, commits: Sequence[Commit]) -> Iterator[Change]:
    plain = iter(commit_changes(repository, [c for c in commits if len(c.parents) <= 1]))
    for commit in commits:
        is_merge = len(commit.parents) > 1
        yield range_change(repository, *commit.parents[:2]) if is_merge else next(plain)


def _file_row(file: ExaminedFile, commit: Commit) -> dict[str, Any]:
    return file.features | {
        "commit": commit.id.encode(),
        "path": encode(file.edit.path),
        "time": commit.committed,
        "language": file.edit.new.metrics.language.encode(),
        "largest_hunk_line": _largest_hunk_line(file.edit),
        "test": file.edit.test,
        "inert": not len(file.edit.written),
        "pull_request": len(commit.parents) > 1,
    }


def _largest_hunk_line(edit: Edit) -> int:
    """The baseline for where to look: the first line of code in the hunk that adds most lines."""
    hunks = [hunk for hunk in edit.code_hunks if hunk.written]
    return max(hunks, key=lambda hunk: len(hunk.hunk.new)).written[0] + 1 if hunks else 0


def _line_rows(file: ExaminedFile, change: ExaminedChange, row: int) -> Samples:
    edit = file.edit
    if not len(edit.written):
        return Samples({})
    columns = line_features(edit, change.context) | {"line": edit.written + 1}
    lines = Samples({name: column.astype(np.int32) for name, column in columns.items()})
    owners = edit.new.owners[edit.written].astype(np.int32)
    scores = [file.papers.functions.get(owner, 0) for owner in owners.tolist()]
    return lines.with_columns(
        row=np.int32(row), owner=owners, function_score=np.array(scores, np.float32)
    )


def snapshots(repository: Repository, tip: str, count: int) -> list[Commit]:
    """Revisions of the main line, evenly spread over the commits of its last years."""
    commits = old_enough(repository, tip, SCAN_DAYS, "--first-parent")
    recent = [c for c in commits if c.committed > commits[-1].committed - _SCAN_YEARS * 365 * DAY]
    positions = {len(recent) * step // count - 1 for step in range(1, count + 1)}
    return [recent[position] for position in sorted(positions) if position >= 0]


def replay_scans(
    repository: Repository, tip: str, commits: Sequence[Commit], papers: PaperModels
) -> Samples:
    rows = []
    cache: dict[str, Any] = {}
    with Workspace(repository) as workspace:
        workspace.pin_index([tip])
        for commit in commits:
            surveyed = survey(workspace, commit.id, (papers, papers), cache, parallel=False, rows=0)
            for file in surveyed.files:
                if file.test or not _can_be_labelled(file.path, file.test):
                    continue
                about = {
                    "commit": commit.id.encode(),
                    "path": encode(file.path),
                    "time": commit.committed,
                    "language": file.summary.language.encode(),
                    "test": file.test,
                    "inert": not file.features["file_lines"],
                    "lines": file.summary.lines,
                }
                rows.append(file.features | about)
    return Samples.from_rows(rows)
