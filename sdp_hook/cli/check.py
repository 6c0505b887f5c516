"""`sdp-hook check`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sdp_hook.cli import command_app, describe_failure, options
from sdp_hook.integrations import pre_commit
from sdp_hook.scoring.report import Report
from sdp_hook.terminal import warn

if TYPE_CHECKING:
    from sdp_hook.scoring.scorer import Scorer

_INDEXING_SECONDS = 4.0  # with scoring, an advisory hook stays under five

app = command_app()


@app.command(cls=options.FileNamesCommand)
def check(
    paths: options.Paths = None,
    worktree: Annotated[
        bool, typer.Option("--worktree", help="All that differs from HEAD, staged or not.")
    ] = False,
    commit: options.CommitOption = None,
    base: options.BaseOption = None,
    head: options.HeadOption = None,
    format_name: options.FormatOption = "text",
    output: options.Output = None,
    model: options.Model = None,
    rank_by: options.RankByOption = None,
    top: options.Top = None,
    fail_on: options.FailOnOption = None,
    settings_from: options.SettingsFrom = None,
    record: options.Record = None,
    hook: Annotated[
        bool, typer.Option("--hook", help="Be brief, and stop a commit only for --fail-on.")
    ] = False,
) -> None:
    """Rank the files of a change: the staged one, unless told otherwise."""
    try:
        from sdp_hook.scoring.requests import Request, check_paths
        from sdp_hook.scoring.scorer import Scorer

        request = Request(worktree, commit, base, head)
        repository = options.open_repository()
        excerpts = format_name == "html"
        with Scorer(
            repository, trusted=settings_from, model=model, rank_by=rank_by, excerpts=excerpts
        ) as scorer:
            fail_on = fail_on or scorer.settings.fail_on
            if hook and fail_on == "never":
                scorer.limit_indexing(_INDEXING_SECONDS)
            names = options.repository_paths(repository, paths)
            if hook and request == Request():
                report = _hook_report(scorer, names)
            else:
                report = check_paths(scorer, request.read(repository), names)
            top = options.listed_files(format_name, top, scorer.settings.top)
        if hook and format_name == "text" and report.level == "low":
            from sdp_hook.reports.text import render_quiet

            options.emit(render_quiet(report), output)
        else:
            options.emit_report(report, format_name, top, output)
    except Exception as error:
        if not hook or fail_on in ("medium", "high"):
            raise
        warn(f"nothing was scored: {describe_failure(error)}")
        return
    options.record_and_gate(scorer, report, record, fail_on, hook=hook)


def _hook_report(scorer: "Scorer", names: list[str]) -> Report:
    from sdp_hook.scoring.requests import Request, unchanged_paths

    if revisions := pre_commit.requested_range():
        return scorer.check(
            Request(base=revisions[0], head=revisions[1]).read(scorer.repository), names
        )
    if branch := pre_commit.pushed_root():
        return scorer.scan(branch, names)
    change = Request().read(scorer.repository)
    # Nothing signals `--all-files`, except that it names files without a diff.
    if not pre_commit.is_committing() and unchanged_paths(change, names):
        return scorer.scan(None, names)
    return scorer.check(change, names)
