"""`sdp-hook install`, `uninstall`, `lsp` and `mcp`."""

from typing import Annotated

import typer

from metrics_extractors.errors import UserError, needs_extra
from sdp_hook.cli import command_app, options, running
from sdp_hook.terminal import inert, warn
lazy from metrics_extractors.git.changes import pending_parents
lazy from sdp_hook.features.workspace import Workspace
lazy from sdp_hook.integrations.git_hook import HookOwnedError, install_hook, uninstall_hook
lazy from sdp_hook.integrations.pre_commit import is_gate

app = command_app()


@app.command()
def install(fail_on: options.FailOnOption = None) -> None:
    """Add the git hook, keeping any hook that is there, and index the history."""
    with Workspace(running.open_repository()) as workspace:
        try:
            done = install_hook(workspace.repository, fail_on, is_gate=is_gate(workspace, fail_on))
        except HookOwnedError as error:
            warn(str(error))
            print("", *map(inert, error.lines.split("\n")), sep="\n")
            raise typer.Exit(2) from None
    print(*map(inert, done), sep="\n")
    try:
        _warm_caches()
    except UserError as error:
        warn(f"the hook cannot score yet: {error}")


def _warm_caches() -> None:
    with running.open_scorer() as scorer:
        parents, workspace = pending_parents(scorer.repository), scorer.workspace
        if history := workspace.history(parents, workspace.settings_tree):
            scorer.recent.peaks(history)


@app.command()
def uninstall() -> None:
    """Remove the git hook, and leave any other as it was before."""
    print(*map(inert, uninstall_hook(running.open_repository())), sep="\n")


@app.command()
def lsp(
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Changes nothing; some editors always pass it.")
    ] = False,
) -> None:
    """Run the language server, which shows risk in an editor. It speaks on stdin and stdout."""
    with needs_extra("lsp"):
        from sdp_hook.integrations.lsp.server import serve

    serve()


@app.command()
def mcp() -> None:
    """Run the Model Context Protocol server for coding agents. It speaks on stdin and stdout."""
    with needs_extra("mcp"):
        from sdp_hook.integrations.mcp_server import serve

    serve()
