"""Where `check` does without Typer, it reads its arguments as Typer would."""

import inspect
from unittest.mock import patch

from hypothesis import example, given, settings
from hypothesis import strategies as st

from metrics_extractors.errors import UserError
from sdp_hook.cli import check, running, shortcut
from sdp_hook.cli.root import app

PIECES = [
    *("--hook", "--listed", "--worktree", "--hook=1", "--help", "--", "-", "a.py", "b=c", "high"),
    *("--commit HEAD", "--commit=a=b", "--commit", "--base main", "--base=", "--head x"),
    *("--fail-on high", "--fail-on=never", "--fail-on HIGH", "--fail-on", "--fail high"),
    *("--format json", "--format pdf", "--top 3"),
]


def call_made(module, run):
    """All the arguments that `run_check` gets, or else the error."""
    with patch.object(module, "run_check") as run_check:
        try:
            if run() is NotImplemented:
                return None
        except UserError as error:
            return str(error)
    call = inspect.signature(running.run_check).bind(
        *run_check.call_args.args, **run_check.call_args.kwargs
    )
    call.apply_defaults()
    return call.arguments | {"paths": call.arguments["paths"] or []}


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=4))
@example(["--hook", "--listed", "--fail-on high", "a.py"])
def test_both_ways_make_the_same_call(pieces):
    words = " ".join(pieces).split()
    quick = call_made(shortcut, lambda: (shortcut.usual_check(words) or (lambda: NotImplemented))())
    if quick is not None:
        assert quick == call_made(check, lambda: app(["check", *words], standalone_mode=False))
