"""A repository opened for scoring: its settings, its objects and its history."""

import time
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial
from typing import Self

from metrics_extractors.errors import UserError
from metrics_extractors.git.changes import Change
from metrics_extractors.git.repository import Repository
from metrics_extractors.git.trees import Tree, TreeReader, folders_around
from metrics_extractors.history.index import HistoryIndex, IndexIncomplete, open_index
from metrics_extractors.history.indexing import missing
from metrics_extractors.history.rules import RULE_FILES, Rules, make_rules
from metrics_extractors.history.view import History
from sdp_hook.features.edits import Edit, KnownEdits, read_each_change
from sdp_hook.features.selection import Selection
from sdp_hook.parallel import Progress, no_progress
from sdp_hook.report import Report, Skipped
from sdp_hook.settings import (
    OWN_FILE,
    PROJECT_FILE,
    Settings,
    SettingsError,
    holds_settings,
    load_settings,
)
lazy from sdp_hook.features.bug_ids import read_bug_ids

_SEARCHED_FOLDERS = 200


def scored_tree(report: Report) -> Tree:
    return Tree(report.head, staged=report.mode == "staged")


class Workspace:
    """Use it as a context manager, from one thread, for one state of the index and work tree."""

    def __init__(
        self, repository: Repository, trusted: str | None = None, progress: Progress = no_progress
    ) -> None:
        """With `trusted`, all that steers scoring comes from that revision, not from the change."""
        self.repository = repository
        self.reader = TreeReader(repository)
        self.progress = progress
        self.trusted = None if trusted is None else Tree(repository.commit_id(trusted))
        self.index_deadline: float | None = None
        self.known_edits: KnownEdits = {}  # for reading much the same change again
        self._pinned_index: HistoryIndex | None = None
        self._latest_index: HistoryIndex | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.reader.close()

    @cached_property
    def settings_tree(self) -> Tree:
        return self.trusted or Tree(None if self.repository.has_work_tree else "HEAD")

    @cached_property
    def settings(self) -> Settings:
        return load_settings(lambda path: self.reader.read_path(self.settings_tree, path))

    def selection(self, tree: Tree, paths: Collection[str]) -> Selection:
        return Selection(self.reader, self.settings, self.trusted or tree, paths)

    def selection_of(self, change: Change) -> Selection:
        return self.selection(change.tree, [entry.file.path for entry in change.entries])

    def require_paths(self, tree: Tree, paths: Sequence[str]) -> None:
        """A misspelt path must not pass for an unchanged one. A commit may lack any."""
        for path in () if tree.commit else paths:
            if not self.repository.location(path).exists():
                raise UserError(f"{path} is not in the repository; check its spelling")

    def edits(self, change: Change) -> tuple[list[Edit], list[Skipped]]:
        chosen = [(self.selection_of(change), change)]
        (found,) = read_each_change(self.reader, chosen, known=self.known_edits)
        return found.edits, found.skipped

    def rules(self, tree: Tree) -> Rules:
        found = {name: self.reader.read_path(self.trusted or tree, name) for name in RULE_FILES}
        files = {name: content for name, content in found.items() if content}
        return make_rules(
            files, self.settings.fix_pattern, self.bug_ids, self.settings.extra_fix_pattern
        )

    def limit_indexing(self, seconds: float) -> None:
        self.index_deadline = time.monotonic() + seconds

    def index(self, tips: Sequence[str]) -> HistoryIndex:
        progress = partial(self.progress, "Indexing history")
        index = open_index(self.repository, tips, deadline=self.index_deadline, progress=progress)
        self._latest_index = index
        return index

    def pin_index(self, tips: Sequence[str]) -> HistoryIndex:
        """Opens the index once, for many views of these commits' ancestors."""
        self._pinned_index = self.index(tips)
        return self._pinned_index

    def index_with(self, commits: Sequence[str]) -> HistoryIndex:
        """The index that was last used, if it holds these commits."""
        index = self._pinned_index or self._latest_index
        return index if index and not missing(index.tables, commits) else self.index(commits)

    def for_ancestors(self, index: HistoryIndex) -> Workspace:
        """Scores indexed commits as `check --commit` would, under this workspace's settings."""
        other = Workspace(self.repository)
        other.settings, other.bug_ids = self.settings, self.bug_ids
        other._pinned_index = index
        return other

    def ignored_settings(self, tree: Tree, paths: Iterable[str]) -> list[str]:
        """Settings files in the folders around these paths. Only those at the root are read."""
        folders = {folder for path in paths for folder in folders_around(path)}
        nearest_root = sorted(folders, key=lambda name: (name.count("/"), name))[:_SEARCHED_FOLDERS]
        return [
            folder + name
            for folder in nearest_root
            for name in (OWN_FILE, PROJECT_FILE)
            if (content := self.reader.read_path(tree, folder + name, 1 << 20))
            and holds_settings(name, content)
        ]

    def history(self, parents: Sequence[str], tree: Tree) -> History | None:
        """None if the index could not be finished in the time allowed."""
        try:
            return (self._pinned_index or self.index(parents)).view(parents, self.rules(tree))
        except IndexIncomplete:
            return None

    @cached_property
    def bug_ids(self) -> list[str]:
        if not (path := self.settings.bug_ids):
            return []
        if (content := self.reader.read_path(self.settings_tree, path)) is None:
            raise SettingsError(f"the bug-ids file {path} is missing; add it or drop the setting")
        return read_bug_ids(content, path)
