"""`sdp-hook backtest`."""

from typing import Annotated, Literal
lazy from dataclasses import replace

import typer

from sdp_hook.cli import command_app, options, reading, running
from sdp_hook.terminal import progress_bar, warn
lazy from sdp_hook.backtest import reader_trial
lazy from sdp_hook.backtest.evidence import local_changes, was_fitted_on
lazy from sdp_hook.backtest.judging import run_backtest
lazy from sdp_hook.backtest.predictions import predict
lazy from sdp_hook.features.workspace import Workspace
lazy from sdp_hook.reports import backtest_text, html, json

app = command_app()


@app.command()
def backtest(
    rev: Annotated[
        str, typer.Option("--rev", metavar="REV", help="Replay the past of REV.")
    ] = "HEAD",
    commits: Annotated[
        int, typer.Option(min=1, metavar="N", help="Replay a sample of at most N commits.")
    ] = 1500,
    seed: Annotated[int, typer.Option(help="Chooses the sample.")] = 0,
    format_name: Annotated[
        Literal["text", "json", "html"],
        typer.Option("--format", case_sensitive=False, help="The report's format."),
    ] = "text",
    output: options.Output = None,
    model: options.Model = None,
    url: reading.Url = None,
    model_name: reading.ModelName = None,
    command: reading.Command = None,
    reader_files: reading.Files = None,
    seconds: reading.Seconds = None,
    jobs: reading.Jobs = None,
    briefs: reading.Briefs = False,
    answers: reading.Answers = None,
) -> None:
    """Replay this repository's past, and say whether to gate and how well it ranks."""
    flags = reading.ReaderFlags(url, model_name, command, seconds, jobs, briefs, answers)
    # A reader in the environment alone must not turn an offline command into a bill.
    wants_reader = flags != reading.ReaderFlags() or reader_files is not None
    source, trial = flags.source() if wants_reader else None, None
    repository = running.open_repository()
    with running.open_scorer(model=model) as scorer:
        models, settings = scorer.change_models, scorer.settings
    with progress_bar() as progress:
        files, replayed = local_changes(repository, rev, models.frozen, commits, seed, progress)
    if wants_reader:
        sample = reader_trial.balanced_sample(
            files, reader_files or reader_trial.DEFAULT_FILES, seed
        )
        with progress_bar() as progress, Workspace(repository, progress=progress) as workspace:
            asked = reader_trial.past_briefs(workspace, rev, sample)
            readings = source and source.read(asked, repository.cache_dir, progress)
        if not asked:
            warn(reader_trial.TOO_FEW)
        if not readings:
            running.emit(reading.brief_lines(asked), output)
            return
        if receipt := readings.receipt():
            warn(receipt)
        if asked:
            sample = sample.with_columns(risk=predict(models.with_history, sample))
            trial = reader_trial.judge_reader(sample, asked, readings)
    seen = was_fitted_on(models.file, repository, rev)
    result = run_backtest(
        repository.root.name, files, len(replayed), models.with_history, settings, seen=seen
    )
    if format_name == "json":
        running.emit(json.render_document(result, reader=trial), output)
    elif format_name == "html":
        findings = (*result.findings, *(trial.findings if trial else ()))
        running.emit(html.render_backtest(replace(result, findings=findings)), output)
    else:
        running.emit(backtest_text.render_backtest(result, trial), output)
