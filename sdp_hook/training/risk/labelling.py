"""Joining replayed rows to what later happened to them."""

from typing import NamedTuple

import numpy as np

from metrics_extractors.history.changes import read_commits
from metrics_extractors.history.git import Repository, decode
from metrics_extractors.history.index import HistoryIndex
from metrics_extractors.history.labels import Labels, fixed_after
from metrics_extractors.history.szz import label_history
from metrics_extractors.history.trees import Tree
from sdp_hook.scoring.workspace import Workspace
from sdp_hook.terminal import progress_bar
from sdp_hook.training.risk.replay import CHANGE_DAYS, SCAN_DAYS, Replayed
from sdp_hook.training.risk.samples import Samples


class Evidence(NamedTuple):
    """Labelled rows, each with its `repository`."""

    changes: Samples  # changed files
    lines: Samples  # the written lines of faulty ones
    scans: Samples  # files as they stood
    commits: dict[str, int]  # by repository, how many were replayed, with source changes or not
    first_commits: tuple[str, ...] = ()


def find_labels(repository: Repository, tip: str) -> Labels:
    with Workspace(repository) as workspace, progress_bar("Tracing fixes") as progress:
        rules = workspace.rules(Tree(tip))
        return label_history(repository, tip, rules, progress, include_tests=True)


def label_changes(repository: Repository, replayed: Replayed, labels: Labels) -> Samples:
    files = replayed.files
    faulty = np.zeros(len(files), np.bool_)
    for rows in files.groups("commit"):
        commit, time = files["commit"][rows[0]].decode(), int(files["time"][rows[0]])
        origins = _merged(repository, commit) if files["pull_request"][rows[0]] else [commit]
        for row in rows:
            path = decode(files["path"][row])
            faulty[row] = any(
                labels.faulty_lines(origin, path, time, CHANGE_DAYS) for origin in origins
            )
    return files.with_columns(faulty=faulty)


def _merged(repository: Repository, merge: str) -> list[str]:
    return [commit.id for commit in read_commits(repository, f"{merge}^1..{merge}^2")]


def label_lines(replayed: Replayed, changes: Samples, labels: Labels) -> Samples:
    if not len(replayed.lines):
        return replayed.lines
    lines = replayed.lines.where(changes["faulty"][replayed.lines["row"]])
    faulty = np.zeros(len(lines), np.bool_)
    for rows in lines.groups("row"):
        file = lines["row"][rows[0]]
        commit, path = changes["commit"][file].decode(), decode(changes["path"][file])
        repaired = labels.faulty_lines(commit, path, int(changes["time"][file]), CHANGE_DAYS)
        faulty[rows] = np.isin(lines["line"][rows], repaired)
    baseline = lines["line"] == changes["largest_hunk_line"][lines["row"]]
    return lines.with_columns(faulty=faulty, starts_largest_hunk=baseline)


def label_scans(scans: Samples, index: HistoryIndex, labels: Labels) -> Samples:
    faulty = np.zeros(len(scans), np.bool_)
    for rows in scans.groups("commit"):
        paths = [decode(path) for path in scans["path"][rows]]
        fixed = (
            fixed_after(index, labels, scans["commit"][rows[0]].decode(), paths, SCAN_DAYS) or ()
        )
        faulty[rows] = [path in fixed for path in paths]
    return scans.with_columns(faulty=faulty)
