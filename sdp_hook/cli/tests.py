"""`sdp-hook tests`."""

import os
import re
from typing import Annotated, Literal

import typer

from metrics_extractors.git.repository import Repository
from sdp_hook.cli import command_app, options, running
from sdp_hook.terminal import inert, warn
lazy from sdp_hook.api.request import Request
lazy from sdp_hook.reports.escaping import json_text
lazy from sdp_hook.testing.likely import likely_tests

app = command_app()


@app.command()
def tests(
    paths: options.Paths = None,
    worktree: options.Worktree = False,
    commit: options.CommitOption = None,
    base: options.BaseOption = None,
    head: options.HeadOption = None,
    format_name: Annotated[
        Literal["text", "json"],
        typer.Option("--format", case_sensitive=False, help="json adds each file's reason."),
    ] = "text",
    output: options.Output = None,
    top: options.Top = None,
    settings_from: options.SettingsFrom = None,
) -> None:
    """List the test files most likely to run a change, best first. It runs nothing."""
    request = Request(worktree, commit, base, head)
    with running.open_scorer(settings_from=settings_from) as scorer:
        repository = scorer.repository
        change = request.read(repository)
        found = likely_tests(scorer.workspace, change, repository.paths_of(paths or ()))[:top]
    if not found:
        unstaged = "nothing is staged; try --worktree" if change.mode == "staged" else "no change"
        warn("no test file is related to this change" if change.entries or paths else unstaged)
    if format_name == "json":
        running.emit(json_text({"tests": [test._asdict() for test in found]}, 2) + "\n", output)
    else:
        running.emit("".join(f"{_argument(repository, test.path)}\n" for test in found), output)


def _argument(repository: Repository, path: str) -> str:
    """From the current folder, and never to be taken for an option or a file of options."""
    if repository.has_work_tree:
        path = os.path.relpath(repository.location(path)).replace(os.sep, "/")
    return inert(f"./{path}" if re.match(r"[-@+]", path) else path)
