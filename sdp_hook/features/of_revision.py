"""From a revision to the features of its files: the path that `scan` and training share."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from metrics_extractors.errors import UserError
from metrics_extractors.git.changes import Author, read_commit, tree_files
from metrics_extractors.git.trees import Tree
from metrics_extractors.history.view import FileHistory
from sdp_hook.features import Features
from sdp_hook.features.code_inputs import path_features
from sdp_hook.features.file_summaries import ChosenFile, Summary, summarise_files
from sdp_hook.features.history_inputs import NO_PAST, Moment
from sdp_hook.features.paper_scores import PaperModels
from sdp_hook.features.selection import Selection, under, unmatched
from sdp_hook.features.workspace import Workspace
from sdp_hook.report import Skipped


@dataclass(frozen=True, slots=True)
class SurveyedFile:
    path: str
    test: bool
    summary: Summary
    past: FileHistory
    features: Features


@dataclass(frozen=True, slots=True)
class Survey:
    files: list[SurveyedFile]
    skipped: list[Skipped]
    unscored_tests: int
    moment: Moment | None  # None if the history index was not ready


def survey(
    workspace: Workspace,
    commit: str | None,
    models: tuple[PaperModels, PaperModels],
    cache: dict[str, Any],
    paths: Sequence[str] = (),
    *,
    parallel: bool = True,
    rows: int | None = None,
) -> Survey:
    """The files of `commit`, or of the work tree. `models` are the frozen and the shown ones.

    Tests rank last, so they are not measured where source files fill all the `rows` of a report.
    """
    tree = Tree(commit)
    selection, jobs, skipped = _choose_files(workspace, tree, paths)
    read_history = functools.cache(lambda: _moment(workspace, tree))
    summarise = functools.partial(
        summarise_files, workspace, tree, jobs, models, cache, parallel=parallel
    )
    outcomes = summarise(tests=rows is None, meanwhile=read_history)
    if rows and sum(isinstance(o, Summary) and not o.test for o in outcomes.values()) < rows:
        outcomes = summarise()
    moment = read_history()
    scored = {path: outcome for path, outcome in sorted(outcomes.items()) if outcome}
    pasts = moment.history.files(scored) if moment else {}
    files = []
    for path, outcome in scored.items():
        if isinstance(outcome, Skipped):
            skipped.append(outcome)
            continue
        past = pasts.get(path, NO_PAST)
        features = outcome.features | path_features(path)
        if moment:
            features |= moment.file(path, past, features["file_lines"])
        files.append(SurveyedFile(path, outcome.test, outcome, past, features))
    return Survey(files, selection.listed(skipped), len(outcomes) - len(scored), moment)


def _choose_files(
    workspace: Workspace, tree: Tree, paths: Sequence[str]
) -> tuple[Selection, list[ChosenFile], list[Skipped]]:
    repository, is_wanted = workspace.repository, under(paths)
    listed = tree_files(repository, tree)
    wanted = [file for file in listed if is_wanted(file.path)]
    if absent := unmatched(paths, (file.path for file in wanted)):
        where = f"commit {tree.commit[:10]}" if tree.commit else "the work tree, or git ignores it"
        raise UserError(f"{absent[0]} is not in {where}; check its spelling")
    selection = workspace.selection(tree, [file.path for file in wanted])
    jobs, skipped = [], []
    for file in wanted:
        if reason := selection.reason_to_skip(file):
            skipped.append(Skipped.because(file.path, reason))
        else:
            jobs.append(ChosenFile(file, selection.declared(file.path)))
    return selection, jobs, skipped


def _moment(workspace: Workspace, tree: Tree) -> Moment | None:
    tip = tree.commit or workspace.repository.find_commit("HEAD")
    history = workspace.history([tip] if tip else [], tree)
    time = read_commit(workspace.repository, tip).committed if tip else 0
    return Moment(history, Author("", "", time)) if history else None
