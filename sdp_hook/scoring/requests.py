"""From what the user asked `check` for to the report that answers it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from metrics_extractors.errors import UserError
from metrics_extractors.history import changes
from metrics_extractors.history.changes import Change
from metrics_extractors.history.git import Repository
from sdp_hook.scoring.report import Report, Skipped
from sdp_hook.scoring.scorer import Scorer
from sdp_hook.scoring.selection import unmatched


@dataclass(frozen=True, slots=True)
class Request:
    """Which change; with nothing set, the staged one."""

    worktree: bool = False
    commit: str | None = None
    base: str | None = None
    head: str | None = None

    def __post_init__(self) -> None:
        if "" in (self.commit, self.base, self.head):
            raise UserError("a revision is empty; if it comes from a variable, that is not set")
        if self.head and not self.base:
            raise UserError("--head needs --base; for one commit, use --commit")
        if sum(map(bool, (self.worktree, self.commit, self.base))) > 1:
            raise UserError("give only one of --worktree, --commit and --base")

    def read(self, repository: Repository) -> Change:
        if self.commit:
            return changes.commit_change(repository, changes.read_commit(repository, self.commit))
        if self.base:
            return changes.range_change(repository, self.base, self.head or "HEAD")
        if self.worktree:
            return changes.worktree_change(repository)
        return changes.staged_change(repository)


def unchanged_paths(change: Change, paths: Sequence[str]) -> list[str]:
    """Those of `paths` that the change does not touch, nor anything inside them."""
    return unmatched(paths, change.paths) if change.entries else list(paths)


def check_paths(scorer: Scorer, change: Change, paths: Sequence[str]) -> Report:
    """Named files are scored as they stand if none has a diff: the two never share a ranking."""
    unchanged = unchanged_paths(change, paths)
    if paths and len(unchanged) == len(paths):
        return scorer.scan(change.tree.commit, paths)
    for path in unchanged:
        if not change.tree.commit and not scorer.repository.location(path).exists():
            raise UserError(f"{path} is not in the repository; check its spelling")
    report = scorer.check(change, paths)
    return replace(
        report, skipped=(*report.skipped, *(Skipped(path, "unchanged") for path in unchanged))
    )
