"""`sdp-hook metrics`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sdp_hook.cli import command_app, options
from sdp_hook.terminal import warn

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
    from sdp_hook.measuring import rows
    from sdp_hook.measuring.sources import find_sources
    from sdp_hook.reports.csv import as_csv
    from sdp_hook.reports.metric_rows import as_json

    build = {"function": rows.function_table, "class": rows.class_table, "file": rows.file_table}
    table = build[level](find_sources(paths or [Path()]))
    if not table.rows:
        warn(f"found no {level} to measure")
    options.emit((as_json if format_name == "json" else as_csv)(*table), output)
