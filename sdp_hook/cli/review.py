"""`sdp-hook review`."""

from typing import Annotated

import typer

from sdp_hook.cli import command_app, options, reading, running
from sdp_hook.terminal import warn
lazy from sdp_hook.api.request import Request
lazy from sdp_hook.review.reviewing import DEFAULT_BUDGET, BriefedChange

app = command_app()


@app.command()
def review(
    paths: options.Paths = None,
    worktree: options.Worktree = False,
    commit: options.CommitOption = None,
    base: options.BaseOption = None,
    head: options.HeadOption = None,
    format_name: options.FormatOption = "text",
    output: options.Output = None,
    model: options.Model = None,
    rank_by: options.RankByOption = None,
    by: options.By = None,
    top: options.Top = None,
    fail_on: options.FailOnOption = None,
    settings_from: options.SettingsFrom = None,
    coverage: options.Coverage = None,
    record: options.Record = None,
    budget: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="TOKENS", help="Send no more, riskiest files first; 200000 unless given."
        ),
    ] = None,
    url: reading.Url = None,
    model_name: reading.ModelName = None,
    command: reading.Command = None,
    seconds: reading.Seconds = None,
    jobs: reading.Jobs = None,
    briefs: reading.Briefs = False,
    answers: reading.Answers = None,
) -> None:
    """Have a language model of your choice read a change, and say what is wrong."""
    request = Request(worktree, commit, base, head)
    source = reading.ReaderFlags(url, model_name, command, seconds, jobs, briefs, answers).source()
    with running.open_scorer(
        model=model, rank_by=rank_by, settings_from=settings_from, excerpts=format_name == "html"
    ) as scorer:
        wanted = scorer.repository.paths_of(paths or ())
        change = BriefedChange(scorer, request, wanted, budget or DEFAULT_BUDGET)
        report = scorer.with_coverage(change.report, coverage)
        readings = change.read(source) if source else None
        top = running.listed_files(format_name, top, scorer.settings.top)
        if readings is not None:
            reviewed = change.reviewed(report, readings)
            remarks = reviewed.notices[len(report.notices) :]
            reviewed = scorer.with_groups(reviewed, by, request)
    if readings is None:
        running.emit(reading.brief_lines(change.briefs), output)
        for limit in change.limits():
            warn(limit.text)
        return
    running.emit_report(reviewed, format_name, top, output)
    if receipt := readings.receipt():
        warn(receipt)
    if output or format_name not in ("text", "github"):
        for notice in remarks:
            warn(notice.text)
    running.record_and_gate(scorer, reviewed, record, fail_on)
