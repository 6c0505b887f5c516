"""The Action's inputs, which `action.yml` passes as environment variables."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar, get_args

from metrics_extractors.errors import UserError
from sdp_hook.settings import FailOn

Choice = TypeVar("Choice", bound=str)


@dataclass(frozen=True, slots=True)
class Inputs:
    checkout: Path
    fail_on: FailOn | None  # None leaves it to the base branch's settings
    waive_label: str
    model: str
    comment: bool
    sarif: bool
    token: str = field(repr=False)

    @classmethod
    def read(cls) -> Self:
        return cls(
            checkout=Path(os.environ["GITHUB_WORKSPACE"], _text("path")),
            fail_on=_choice("fail-on", get_args(FailOn)),
            waive_label=_text("waive-label"),
            model=_text("model"),
            comment=_choice("comment", ("true", "false")) == "true",
            sarif=_choice("sarif", ("true", "false")) == "true",
            token=_text("token"),
        )


def _text(name: str) -> str:
    return os.environ.get("SDP_" + name.upper().replace("-", "_"), "").strip()


def _choice(name: str, options: Sequence[Choice]) -> Choice | None:
    given = _text(name)
    chosen = next((option for option in options if option == given.lower()), None)
    if given and not chosen:
        raise UserError(f"the input {name} must be one of {', '.join(options)}, not {given!r}")
    return chosen
