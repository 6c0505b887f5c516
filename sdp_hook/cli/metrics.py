"""`sdp-hook metrics`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sdp_hook.cli import command_app, options, running
from sdp_hook.terminal import progress_bar, warn
lazy from sdp_hook.features import raw_metrics
lazy from sdp_hook.features.files_on_disk import find_sources
lazy from sdp_hook.reports.csv import as_csv
lazy from sdp_hook.reports.json import as_json

app = command_app()


@app.command()
def metrics(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Files and folders; the current one unless set."),
    ] = None,
    level: Annotated[
        Literal["function", "class", "file"],
        typer.Option(case_sensitive=False, help="What a row describes."),
    ] = "file",
    format_name: Annotated[
        Literal["csv", "json"],
        typer.Option("--format", case_sensitive=False, help="The output's format."),
    ] = "csv",
    output: options.Output = None,
) -> None:
    """Print raw metrics: NASA's for functions, PROMISE's for classes, or a summary of files."""
    build = {
        "function": raw_metrics.function_table,
        "class": raw_metrics.class_table,
        "file": raw_metrics.file_table,
    }
    with progress_bar() as progress:
        table = build[level](find_sources(paths or [Path()]), raw_metrics.Watcher(progress, warn))
    if not table.rows:
        warn(f"found no {level} to measure")
    running.emit((as_json if format_name == "json" else as_csv)(*table), output)
