"""`sdp-hook scan`."""

from typing import Annotated

import typer

from sdp_hook.cli import command_app, options, running

app = command_app()


@app.command()
def scan(
    paths: options.Paths = None,
    rev: Annotated[
        str | None,
        typer.Option("--rev", metavar="REV", help="Read REV, with only the history before it."),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="REV", help="Say what got riskier and safer since REV, and why."),
    ] = None,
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
) -> None:
    """Rank every file by its chance of being fixed within six months."""
    with running.open_scorer(model=model, rank_by=rank_by, settings_from=settings_from) as scorer:
        top = running.listed_files(format_name, top, scorer.settings.top)
        shown = running.shown_part(format_name, top, coverage, record, by)
        report = scorer.scan_since(since, rev, scorer.repository.paths_of(paths or ()), shown)
        report = scorer.with_coverage(report, coverage)
        if since and format_name == "html":  # the page draws the trend by group
            by = by or "folder"
        report = scorer.with_groups(report, by)
    running.emit_report(report, format_name, top, output)
    running.record_and_gate(scorer, report, record, fail_on or "never")
