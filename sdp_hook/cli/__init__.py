"""The command line. A command's module is imported only when that command runs.

Nothing heavy is imported here: a hook must be under guard before anything can fail.
"""

import gc
import os
import sys
from functools import partial
lazy from glob import glob

lazy import typer

from metrics_extractors.errors import describe_failure
from sdp_hook.parallel import own_the_process
from sdp_hook.terminal import prepare_streams, warn
lazy from sdp_hook.api.request import Request
lazy from sdp_hook.cli.root import app
lazy from sdp_hook.cli.running import run_check
lazy from sdp_hook.integrations.hook_guard import run_guarded


def command_app() -> typer.Typer:
    return typer.Typer(add_completion=False)


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Windows's shells leave it to programs. `$` and `[` stay as typed, since names hold them."""

    def matches(argument: str) -> list[str]:
        is_pattern = "*" in argument or "?" in argument
        return sorted(glob(argument.replace("[", "[[]"), recursive=True)) if is_pattern else []  # noqa: PTH207

    return [match for argument in arguments for match in matches(argument) or [argument]]


def _run(arguments: list[str]) -> None:
    try:
        # Given its arguments, Typer does not expand them.
        app(expand_wildcards(arguments) if os.name == "nt" else arguments, prog_name="sdp-hook")
    finally:
        gc.freeze()  # spares the interpreter's last collections


def _run_hook(arguments: list[str]) -> None:
    """Git's and pre-commit's calls have no option to parse, and Typer is a sixth of their time."""
    listed = arguments[:3] == ["check", "--hook", "--listed"]
    paths = arguments[3:]
    if arguments != ["check", "--hook"] and not (listed and all(p[:1] != "-" for p in paths)):
        return _run(arguments)
    run_check(Request(), paths, hook=True, listed=listed)
    sys.exit(0)


def main() -> None:
    prepare_streams()
    own_the_process()
    arguments = sys.argv[1:]
    if "check" in arguments and "--hook" in arguments[: [*arguments, "--"].index("--")]:
        run_guarded(partial(_run_hook, arguments), arguments)
    try:
        _run(arguments)
    except Exception as error:
        if os.environ.get("SDP_HOOK_DEBUG"):
            raise
        warn(describe_failure(error))
        sys.exit(2)
