"""`sdp-hook explain`."""

from typing import Annotated, Literal

import typer

from sdp_hook.cli import command_app, options, running
lazy from sdp_hook.api.request import Request
lazy from sdp_hook.reports import explanation_text, json

app = command_app()


@app.command()
def explain(
    path: Annotated[str, typer.Argument(metavar="PATH", help="One source file.")],
    staged: Annotated[bool, typer.Option("--staged", help="Only what is staged.")] = False,
    commit: options.CommitOption = None,
    base: options.BaseOption = None,
    head: options.HeadOption = None,
    format_name: Annotated[
        Literal["text", "json"],
        typer.Option("--format", case_sensitive=False, help="The report's format."),
    ] = "text",
    model: options.Model = None,
) -> None:
    """Show all that is behind one file's score: of its change if it has one, else as it stands."""
    request = Request.of_work(staged, commit, base, head)
    with running.open_scorer(model=model) as scorer:
        explanation = scorer.explain(request, *scorer.repository.paths_of([path]))
    render = json.render if format_name == "json" else explanation_text.render_explanation
    running.emit(render(explanation), None)
