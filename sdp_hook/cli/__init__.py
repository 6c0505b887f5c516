"""The command line. A command's module is imported only when that command runs.

Nothing heavy is imported here: a hook must be under guard before anything can fail.
"""

import gc
import os
import sys
from functools import partial
from typing import NoReturn
lazy from glob import glob

lazy import typer

from metrics_extractors.errors import describe_failure
from sdp_hook.parallel import own_the_process
from sdp_hook.terminal import prepare_streams, warn
lazy from sdp_hook.cli.root import app
lazy from sdp_hook.cli.shortcut import usual_check
lazy from sdp_hook.integrations.hook_guard import run_guarded


def command_app() -> typer.Typer:
    return typer.Typer(add_completion=False)


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Windows's shells leave it to programs. `$` and `[` stay as typed, since names hold them."""

    def matches(argument: str) -> list[str]:
        is_pattern = "*" in argument or "?" in argument
        return sorted(glob(argument.replace("[", "[[]"), recursive=True)) if is_pattern else []  # noqa: PTH207

    return [match for argument in arguments for match in matches(argument) or [argument]]


def _run(arguments: list[str]) -> NoReturn:
    # Given its arguments, Typer does not expand them.
    arguments = expand_wildcards(arguments) if os.name == "nt" else arguments
    try:
        if arguments[:1] == ["check"] and (check := usual_check(arguments[1:])):
            check()
        else:
            app(arguments, prog_name="sdp-hook")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares the interpreter's last collections
    sys.exit(0)


def main() -> None:
    prepare_streams()
    own_the_process()
    arguments = sys.argv[1:]
    if "check" in arguments and "--hook" in arguments[: [*arguments, "--"].index("--")]:
        run_guarded(partial(_run, arguments), arguments)
    try:
        _run(arguments)
    except Exception as error:
        if os.environ.get("SDP_HOOK_DEBUG"):
            raise
        warn(describe_failure(error))
        sys.exit(2)
