"""`sdp-hook predict`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from metrics_extractors.errors import UserError, needs_extra
from sdp_hook.cli import command_app, options, running
lazy from sdp_hook.integrations.store.records import table_records
lazy from sdp_hook.predictors.catalog import local_overrides
lazy from sdp_hook.reports.csv import as_csv
lazy from sdp_hook.reports.escaping import json_text
lazy from sdp_hook.training.tables.predicting import flat_row, score_table
lazy from sdp_hook.training.tables.table import read_table

app = command_app()


@app.command()
def predict(
    table: Annotated[
        Path,
        typer.Argument(help="Class or function metrics, as CSV, TSV, ARFF or xlsx; - for stdin."),
    ],
    format_name: Annotated[
        Literal["csv", "json"],
        typer.Option("--format", case_sensitive=False, help="The output's format."),
    ] = "csv",
    output: options.Output = None,
    model: options.Model = None,
    record: options.Record = None,
) -> None:
    """Score a table of metrics: faults for classes, a verdict for functions."""
    if output and output.exists() and table.exists() and output.samefile(table):
        raise UserError(f"--output would overwrite the table {table}; name another file")
    with needs_extra("train"):  # for xlsx only
        rows = read_table(table)
    root = running.project_root()
    overrides = local_overrides(model, root)
    predictions = score_table(rows, overrides)
    if format_name == "json":
        running.emit(json_text(predictions, 2) + "\n", output)
    else:
        flat = list(map(flat_row, predictions))
        running.emit(as_csv(list(flat[0]), (row.values() for row in flat)), output)
    if record is not None and not running.try_recording(
        record, lambda: table_records(rows, predictions, overrides, root)
    ):
        raise typer.Exit(2)
