"""What git, pre-commit and prek ask a hook to look at."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from metrics_extractors.git.changes import Change
from sdp_hook.api.request import Request
from sdp_hook.integrations.hook_guard import Fact, asks_for_gate, indexing_seconds, tell
from sdp_hook.parallel import spawn_no_workers
from sdp_hook.report import FailOn
lazy from sdp_hook.features.workspace import Workspace

ChangeReader = Callable[[], Change]  # waits for the change that git is reading


def hook_request() -> Request:
    base, head = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if base and head:  # pre-push, and `run --from-ref --to-ref`
        return Request(base=base, head=head, scan_if_unchanged="never")
    if branch := os.environ.get("PRE_COMMIT_LOCAL_BRANCH"):  # a push of the very first commit
        return Request(standing=branch)
    # Git names the index only to the hooks of a commit. Nothing signals `--all-files`, except that
    # it names files without a diff.
    return Request(scan_if_unchanged="never" if "GIT_INDEX_FILE" in os.environ else "any")


def is_gate(workspace: Workspace, fail_on: FailOn | None) -> bool:
    if fail_on:
        return fail_on != "never"
    return asks_for_gate(partial(workspace.reader.read_path, workspace.settings_tree))


def prepare_hook(
    workspace: Workspace,
    request: Request,
    read_change: ChangeReader | None,
    paths: Sequence[str],
    fail_on: FailOn | None,
) -> None:
    """Tells the guard what kind of run this is, and sets the time allowed for indexing."""
    tell(Fact.IS_GATE, gate := is_gate(workspace, fail_on))
    if gate or _is_unhurried(request, read_change, paths):
        tell(Fact.IS_UNHURRIED)
    else:
        workspace.limit_indexing(indexing_seconds())
        spawn_no_workers()


def _is_unhurried(request: Request, read_change: ChangeReader | None, paths: Sequence[str]) -> bool:
    """A `pre-commit run` of a range or of whole files, as in CI: no commit or push is waiting."""
    is_waited_for = "GIT_INDEX_FILE" in os.environ or "PRE_COMMIT_LOCAL_BRANCH" in os.environ
    if is_waited_for or "PRE_COMMIT" not in os.environ:
        return False
    return bool(request.base) or bool(read_change and request.means_scan(read_change(), paths))


def unlisted_paths(change: Change) -> list[str]:
    """The runners never name a file that is gone: a deleted one, or the old name of a moved one."""
    remaining = {entry.file.path for entry in change.entries if entry.file.kind != "deleted"}
    return sorted(change.paths - remaining)


def names_no_files() -> bool:
    """With `pass_filenames: false` in our entry, an empty list means the whole change.

    The runners give no other sign of it, and a gate must not open for that.
    """
    configs = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
    texts = (path.read_text("utf-8", "replace") for path in map(Path, configs) if path.is_file())
    entries = (part for text in texts for part in re.split(r"-\s+(?=\w+:\s)|\{|\[\[", text))
    turned_off = r"(?im)^[^#\n]*pass_filenames\s*[:=]\s*(?:false|no|off)\b"
    return any("sdp-hook" in entry and re.search(turned_off, entry) for entry in entries)
