"""The usual forms of `check`, run without Typer, whose loading would add half to their time.

All else is left to Typer, and so are all complaints about arguments.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

from sdp_hook.api.request import Request
from sdp_hook.cli.running import run_check
from sdp_hook.report import FailOn
from sdp_hook.reports import Format

_REVISIONS = ("--commit", "--base", "--head")
_CHOICES = {"--fail-on": get_args(FailOn), "--format": get_args(Format)}


def usual_check(arguments: Sequence[str]) -> Callable[[], None] | None:
    """`arguments` are those after `check`."""
    given: dict[str, Any] = {}
    paths = []
    words = iter(arguments)
    for word in words:
        if not word.startswith("-"):
            paths.append(word)
        elif word in ("--hook", "--listed", "--worktree"):
            given[word] = True
        else:
            flag, is_joined, value = word.partition("=")
            given[flag] = value = value if is_joined else next(words, "")
            is_revision = flag in _REVISIONS and value[:1] not in ("", "-")
            if not (is_revision or value in _CHOICES.get(flag, ())):
                return None
    commit, base, head = map(given.get, _REVISIONS)
    return partial(
        run_check,
        Request("--worktree" in given, commit, base, head),
        paths,
        format_name=given.get("--format", "text"),
        fail_on=given.get("--fail-on"),
        hook="--hook" in given,
        listed="--listed" in given,
    )
