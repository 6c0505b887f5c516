"""`sdp-hook commits`."""

import sys
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from metrics_extractors.errors import UserError
from sdp_hook.cli import command_app, options, running
from sdp_hook.report import EVERYTHING
from sdp_hook.reports import render
from sdp_hook.terminal import progress_bar, warn
lazy from metrics_extractors.git.changes import lacks_parents
lazy from metrics_extractors.source.encoding import as_text
lazy from sdp_hook.api.many_commits import commits_in, commits_named, score_commits, touching
lazy from sdp_hook.reports import commit_list

app = command_app()


class _PathsCommand(TyperCommand):
    """As in git, what follows `--` is paths, even with no range before it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["paths"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- PATH...]"]


@app.command(cls=_PathsCommand)
def commits(
    context: typer.Context,
    revisions: Annotated[
        str | None,
        typer.Argument(metavar="[RANGE]", help="Such as main..topic; the latest 50 unless given."),
    ] = None,
    stdin: Annotated[
        bool, typer.Option("--stdin", help="Read commit ids from standard input, one a line.")
    ] = False,
    format_name: Annotated[
        Literal["text", "json", "jsonl", "markdown", "csv"],
        typer.Option(
            "--format",
            case_sensitive=False,
            help="jsonl gives a check report a line, as asked; the others rank the commits.",
        ),
    ] = "text",
    output: options.Output = None,
    model: options.Model = None,
    rank_by: options.RankByOption = None,
    top: options.Top = None,
    fail_on: options.FailOnOption = None,
) -> None:
    """Rank commits by their chance of needing a bug fix. Paths after -- narrow them."""
    if stdin and revisions:
        raise UserError("give a range or --stdin, not both")
    repository = running.open_repository()
    paths = repository.paths_of(context.meta["paths"])
    if stdin:
        lines = as_text(sys.stdin.buffer.read()).splitlines()
        asked = touching(repository, commits_named(repository, lines), paths)
    else:
        asked = commits_in(repository, revisions, paths)
    if paths and not asked:
        warn(f"none of these commits changes {' or '.join(context.meta['paths'])}")
    cut_off = {commit.id for commit in asked if lacks_parents(repository, commit)}
    for commit_id in sorted(cut_off):
        problem = f"{commit_id[:10]}: its parent is missing; run `git fetch --deepen=1`"
        if fail_on in ("medium", "high"):
            raise UserError(f"the gate cannot judge {problem}")
        warn(f"skipped {problem}")
    asked = [commit for commit in asked if commit.id not in cut_off]
    shown = commit_list.SHOWN.get(format_name, EVERYTHING)
    with progress_bar() as progress:
        reports = score_commits(repository, asked, model, rank_by, progress, paths, shown)
    ranked = sorted(zip(asked, reports, strict=True), key=lambda pair: -pair[1].risk)
    if format_name in commit_list.FORMATS:
        running.emit(commit_list.FORMATS[format_name](ranked, top), output)
    elif format_name == "json":
        running.emit(
            f"[{','.join(render(report, 'json') for _, report in ranked[:top])}]\n", output
        )
    else:
        listed = [report for _, report in ranked[:top]] if top else reports
        running.emit("".join(render(report, "json") for report in listed), output)
    for report in reports:
        running.apply_gate(report, fail_on or "never")
