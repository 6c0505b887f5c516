"""One repository's change, scored again whenever anything that it depends on has changed."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from metrics_extractors.errors import UserError, describe_failure
from metrics_extractors.git.changes import Change, with_buffers, worktree_change
from metrics_extractors.git.repository import Repository, decode
from metrics_extractors.git.trees import Tree, TreeFile, TreeReader
from metrics_extractors.history.rules import RULE_FILES
from metrics_extractors.history.view import History
from metrics_extractors.source.classify import may_be_source
from sdp_hook.api.scorer import Scorer
from sdp_hook.explanation.file_reports import past_of
from sdp_hook.features.edits import KnownEdits
from sdp_hook.features.history_inputs import Moment
from sdp_hook.features.measured_code import forget_measured
from sdp_hook.features.workspace import Workspace
from sdp_hook.integrations.lsp.buffers import Buffer
from sdp_hook.integrations.lsp.indexer import Indexer
from sdp_hook.predictors.catalog import REPOSITORY_FOLDER
from sdp_hook.report import FileReport, Past, Report
from sdp_hook.settings import OWN_FILE, PROJECT_FILE

MAX_FILES = 2_000
# Only asking git again shows the time of day, and edits to files that are neither open nor changed.
_TRUSTED_SECONDS = 60
_REF_TABLES = "reftable/tables.list"
_WORK_TREE_STATE = ("HEAD", "MERGE_HEAD", "index", _REF_TABLES)
_SHARED_STATE = ("config", "packed-refs", "shallow", "info/attributes", "info/exclude", _REF_TABLES)
_SETTINGS = (OWN_FILE, PROJECT_FILE, REPOSITORY_FOLDER, ".gitattributes", ".gitignore", *RULE_FILES)


@dataclass(frozen=True, slots=True)
class Outcome:
    buffers: Sequence[Buffer] = ()  # the versions that were scored
    outdated: Sequence[Buffer] = ()  # those whose files were scored instead
    report: Report | None = None
    problem: str | None = None  # why there is no report

    def file(self, buffer: Buffer) -> FileReport | None:
        """The result whose line numbers fit this version of the buffer, if it has changes."""
        if not self.report or buffer not in self.buffers or buffer in self.outdated:
            return None
        return next((file for file in self.report.files if file.path == buffer.path), None)


class _LiveWorkspace(Workspace):
    """Never waits for a long index, and keeps no git process between uses."""

    def __init__(self, repository: Repository, indexer: Indexer, edits: KnownEdits) -> None:
        super().__init__(repository)
        self.known_edits = edits
        self._indexer = indexer
        self.lacked_history = False

    def close(self) -> None:
        # On Windows a waiting git would lock the pack files against `git gc`.
        self.reader.close()
        self.reader = TreeReader(self.repository)

    def history(self, parents: Sequence[str], tree: Tree) -> History | None:
        self.lacked_history = False  # a failure is not worth repeating
        history = self._indexer.history(self.repository, parents, self.rules(tree))
        self.lacked_history = history is None
        return history


class Project:
    """For one thread, except that any may set `must_reread`."""

    def __init__(self, repository: Repository, indexer: Indexer) -> None:
        self.must_reread = True
        self._indexer = indexer
        self._edits: KnownEdits = {}
        self._open(repository)
        self._saved: Change | None = None  # the change on disk
        self._read_at = 0.0
        self._stamps = Stamps()
        self._outcome = Outcome()

    def update(self, buffers: Sequence[Buffer]) -> Outcome:
        """Gives the very same outcome as last time if nothing has changed."""
        is_stale = self.must_reread or self._stamps.have_changed()
        gained_history = self._workspace.lacked_history and self._indexer.is_ready
        if is_stale or gained_history or buffers != self._outcome.buffers:
            if is_stale or time.monotonic() > self._read_at + _TRUSTED_SECONDS:
                self._saved = None
            try:
                self._outcome = self._score(buffers)
            except Exception as error:
                self._workspace.lacked_history = False
                self._outcome = Outcome(buffers, problem=describe_failure(error))
        return self._outcome

    def describe(self, path: str) -> tuple[bool, Past | None]:
        """Whether the settings let a file be scored, changed or not, and its history if known."""
        if not (change := self._saved) or self._outcome.problem:
            return False, None
        with self._scorer as scorer:
            if scorer.workspace.selection(change.tree, [path]).reason_to_skip(
                TreeFile(path, "file", None)
            ):
                return False, None
            history = self._indexer.history(
                scorer.repository, change.parents, scorer.workspace.rules(change.tree)
            )
        earlier = next((e.old_path for e in change.entries if e.file.path == path), path)
        if not history or not earlier:
            return True, None
        return True, past_of(Moment(history, change.author), earlier)

    def _open(self, repository: Repository) -> None:
        self._workspace = _LiveWorkspace(repository, self._indexer, self._edits)
        self._scorer = Scorer(self._workspace)

    def _score(self, buffers: Sequence[Buffer]) -> Outcome:
        self._saved = self._saved or self._reread()
        self._stamps.add(buffer.location for buffer in buffers)
        outdated = [buffer for buffer in buffers if buffer.is_outdated()]
        unsaved = {buffer.path: buffer.content for buffer in buffers if not buffer.is_saved}
        with self._scorer as scorer:
            report = scorer.score(with_buffers(scorer.repository, self._saved, unsaved))
        forget_measured()  # they would fill with drafts; the known edits hold all that matters
        return Outcome(buffers, outdated, report)

    def _reread(self) -> Change:
        """Each file is stamped before it is read, so that no write can slip between the two."""
        self.must_reread, self._read_at, self._stamps = False, time.monotonic(), Stamps()
        self._stamps.add(steering_files(self._scorer.repository))
        root = self._scorer.repository.root
        self._open(Repository(root))
        with self._scorer as scorer:
            if scorer.settings.bug_ids:
                self._stamps.add([root / scorer.settings.bug_ids])
            change = worktree_change(scorer.repository)
            self._stamps.add(root / path for path in _source_paths(scorer, change))
        return change


def _source_paths(scorer: Scorer, change: Change) -> list[str]:
    files = [entry.file for entry in change.entries if may_be_source(entry.file.path)]
    selection = scorer.workspace.selection(change.tree, [file.path for file in files])
    paths = [file.path for file in files if not selection.reason_to_skip(file)]
    if len(paths) > MAX_FILES:
        raise UserError(
            f"{len(paths):,} source files are changed or untracked, and an editor scores at most "
            f"{MAX_FILES:,}; commit, ignore or exclude some, or run `sdp-hook check --worktree`"
        )
    return paths


class Stamps:
    """Files as they were when each was added. Few editors report a commit, so we look."""

    def __init__(self) -> None:
        self._seen: dict[Path, object] = {}

    def add(self, files: Iterable[Path]) -> None:
        self._seen |= {file: _stamp(file) for file in files if file not in self._seen}

    def have_changed(self) -> bool:
        return any(_stamp(file) != stamp for file, stamp in self._seen.items())


def steering_files(repository: Repository) -> Iterator[Path]:
    """All that can change a score, apart from the source files."""
    yield from (repository.git_dir / name for name in _WORK_TREE_STATE)
    yield from (repository.common_dir / name for name in _SHARED_STATE)
    yield from (repository.root / name for name in _SETTINGS)
    with suppress(OSError):
        yield from (repository.root / REPOSITORY_FOLDER).iterdir()
    with suppress(OSError):
        branch = decode((repository.git_dir / "HEAD").read_bytes()).removeprefix("ref:").strip()
        yield repository.common_dir / branch


def _stamp(file: Path) -> object:
    try:
        status = file.stat()
    except OSError, ValueError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
