"""The Action's inputs, which `action.yml` passes as environment variables."""

import glob
import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, get_args

from metrics_extractors.errors import UserError
from metrics_extractors.git.repository import Repository
from metrics_extractors.git.trees import Tree, TreeReader
from sdp_hook.predictors.catalog import Overrides
from sdp_hook.report import FailOn
from sdp_hook.review.asking import Asker
from sdp_hook.review.readers import choose_reader
from sdp_hook.review.reviewing import DEFAULT_BUDGET
from sdp_hook.scoring.model_set import tree_overrides
lazy from sdp_hook.integrations.store.transfer import pull_models


@dataclass(frozen=True, slots=True)
class Inputs:
    checkout: Path
    fail_on: FailOn | None  # None leaves it to the base branch's settings
    waive_label: str
    model: str
    coverage: list[Path]
    comment: bool
    sarif: bool
    reader: Asker | None
    budget: int
    token: str = field(repr=False)

    @classmethod
    def read(cls) -> Self:
        return cls(
            checkout=Path(os.environ["GITHUB_WORKSPACE"], _text("path")),
            fail_on=_choice("fail-on", get_args(FailOn)),
            waive_label=_text("waive-label"),
            model=_text("model"),
            coverage=_files("coverage"),
            comment=_choice("comment", ("true", "false")) == "true",
            sarif=_choice("sarif", ("true", "false")) == "true",
            reader=_reader(),
            budget=_budget(),
            # A reader's command may be an agent, and it reads what anyone wrote.
            token=os.environ.pop("SDP_TOKEN", "").strip(),
        )


def _reader() -> Asker | None:
    url, command = _text("reader-url"), _text("reader-command")
    if not (url or command):
        return None
    if url and not _text("reader-model"):
        raise UserError("the input reader-url needs reader-model too")
    key = os.environ.get("SDP_HOOK_READER_KEY", "").strip()
    return Asker(choose_reader(url, _text("reader-model"), command, key), key)


def _budget() -> int:
    given = _text("reader-budget") or str(DEFAULT_BUDGET)
    if not (given.isdecimal() and int(given)):
        raise UserError(f"the input reader-budget must be a number of tokens, not {given!r}")
    return int(given)


def _text(name: str) -> str:
    return os.environ.get("SDP_" + name.upper().replace("-", "_"), "").strip()


def _files(name: str) -> list[Path]:
    """A path or glob on each line, from the workspace."""
    workspace, files = Path(os.environ["GITHUB_WORKSPACE"]), []
    for pattern in filter(None, map(str.strip, _text(name).splitlines())):
        found = glob.glob(pattern, root_dir=workspace, recursive=True)  # noqa: PTH207 - may be absolute
        if not (found := [pattern] if (workspace / pattern).is_file() else found):
            raise UserError(f"the input {name} matches no file: {pattern}; run the tests first")
        files += [workspace / path for path in sorted(found)]
    return files


def _choice[Choice: str](name: str, options: Sequence[Choice]) -> Choice | None:
    given = _text(name)
    chosen = next((option for option in options if option == given.lower()), None)
    if given and not chosen:
        raise UserError(f"the input {name} must be one of {', '.join(options)}, not {given!r}")
    return chosen


def chosen_models(source: str, repository: Repository, trusted: str) -> Overrides | None:
    """The `model` input: a folder in the base branch, or a model store."""
    if not source:
        return None
    if "://" in source:
        return pull_models(source).files
    folder = posixpath.normpath(source.replace("\\", "/"))
    with TreeReader(repository) as reader:
        if found := tree_overrides(reader, Tree(trusted), f"./{folder}"):
            return found
    raise UserError(
        f"the base branch has no models in {source}; merge them first, since a pull request "
        "cannot supply its own"
    )
