"""The history columns of `metrics --level file`."""

from collections.abc import Sequence
from pathlib import Path

from metrics_extractors.history.git import Repository
from metrics_extractors.history.trees import Tree
from metrics_extractors.history.view import FileHistory
from sdp_hook.measuring.sources import Source
from sdp_hook.reports.dates import day
from sdp_hook.scoring.workspace import Workspace

PAST_COLUMNS = ("history", "changes", "fixes", "authors", "created", "last_changed")

_UNKNOWN = ("none", None, None, None, None, None)


def past_by_source(sources: Sequence[Source]) -> dict[Source, tuple[object, ...]]:
    past: dict[Source, tuple[object, ...]] = dict.fromkeys(sources, _UNKNOWN)
    for root in {source.root for source in sources if source.root}:
        inside = [source for source in sources if source.root == root]
        known = _past_by_path(root, [source.inner for source in inside])
        past |= {source: known[source.inner] for source in inside if known}
    return past


def _past_by_path(root: Path, paths: list[str]) -> dict[str, tuple[object, ...]]:
    repository = Repository(root)
    head = repository.find_commit("HEAD")
    with Workspace(repository) as workspace:
        history = workspace.history([head] if head else [], Tree(None))
    if history is None or history.completeness == "none":
        return {}
    return {
        path: (history.completeness, *_summary(file)) for path, file in history.files(paths).items()
    }


def _summary(file: FileHistory) -> tuple[object, ...]:
    times = file.changes.time.tolist()
    counts = len(times), int(file.changes.is_fix.sum()), len(set(file.changes.author.tolist()))
    return *counts, _date(file.created), _date(max(times, default=None))


def _date(time: int | None) -> str | None:
    return None if time is None else day(time)
