"""From a change to the features of its files: the path that scoring and training share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from metrics_extractors.git.changes import Change
from metrics_extractors.history.view import FileHistory, History
from metrics_extractors.source.metrics.results import WantedTables
from sdp_hook.features import Features
from sdp_hook.features.code_inputs import code_features, diff_features, path_features
from sdp_hook.features.edits import ChangedFiles, Edit, read_each_change
from sdp_hook.features.history_inputs import NO_PAST, Moment
from sdp_hook.features.novelty import Context
from sdp_hook.features.paper_scores import PaperModels, PaperScores
from sdp_hook.features.workspace import Workspace
from sdp_hook.report import Skipped

_FILES_AT_ONCE = 100  # of several changes; it bounds the texts in memory
_MANY_FILES = 100


class ExaminedFile(NamedTuple):
    edit: Edit
    papers: PaperScores
    past: FileHistory
    features: Features


class ExaminedChange(NamedTuple):
    files: list[ExaminedFile]
    skipped: list[Skipped]
    unscored_tests: list[str]
    paths: frozenset[str]
    context: Context
    moment: Moment | None  # None if the history index was not ready


class ReadChange(NamedTuple):
    """All that takes git or a parser."""

    change: Change
    files: ChangedFiles
    history: History | None

    def examined(self, papers: PaperModels) -> ExaminedChange:
        change, (edits, skipped, tests), history = self
        context = Context(edits)
        moment = Moment(history, change.author) if history else None
        if history and len(edits) > _MANY_FILES:
            history.files(edit.old_path for edit in edits if edit.old_path)  # in one pass
        scores = papers.score_each([(edit.new, edit.touched) for edit in edits])
        files = [_examine_file(*pair, context, moment) for pair in zip(edits, scores, strict=True)]
        return ExaminedChange(files, skipped, tests, change.paths, context, moment)


def read_change(
    workspace: Workspace,
    change: Change,
    *,
    rows: int | None = None,
    meanwhile: Callable[[], object] = lambda: None,
) -> ReadChange:
    """`meanwhile` is other work of the caller's, to do while other cores parse.

    Tests are left out where there are at least `rows` source files.
    """
    history = cache(lambda: workspace.history(change.parents, change.tree))
    # Before any slow step, which could use up the time allowed for indexing.
    if len(change.entries) > _MANY_FILES:
        history()
    (files,) = read_each_change(
        workspace.reader,
        [(workspace.selection_of(change), change)],
        rows=rows,
        known=workspace.known_edits,
        meanwhile=lambda: (meanwhile(), history()),
    )
    return ReadChange(change, files, history())


def examine_each(
    workspace: Workspace,
    changes: Iterable[Change],
    papers: PaperModels,
    *,
    rows: int | None = None,
    faults_added: bool = False,
) -> Iterator[ExaminedChange]:
    """With few git processes for them all. The workspace's index should be pinned.

    Oldest first is quickest: a change's new version then serves as a later one's old version.
    """
    old_tables = WantedTables.CLASSES if faults_added else WantedTables.NONE
    for group in _groups(changes):
        chosen = [(workspace.selection_of(change), change) for change in group]
        found = read_each_change(workspace.reader, chosen, rows=rows, old_tables=old_tables)
        for change, files in zip(group, found, strict=True):
            history = workspace.history(change.parents, change.tree)
            yield ReadChange(change, files, history).examined(papers)


def _groups(changes: Iterable[Change]) -> Iterator[Sequence[Change]]:
    group: list[Change] = []
    for change in changes:
        if group and sum(len(each.entries) for each in (*group, change)) > _FILES_AT_ONCE:
            yield group
            group = []
        group.append(change)
    yield group


def _examine_file(
    edit: Edit, scores: PaperScores, context: Context, moment: Moment | None
) -> ExaminedFile:
    features = diff_features(edit, context) | code_features(edit.new, scores)
    features |= path_features(edit.path)
    past = moment.history.file(edit.old_path) if moment and edit.old_path else NO_PAST
    if moment:
        features |= moment.file(edit.path, past, features["file_lines"])
    return ExaminedFile(edit, scores, past, features)
