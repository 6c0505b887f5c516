"""`sdp-hook explain`."""

from typing import Annotated, Literal

import typer

from sdp_hook.cli import command_app, options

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
    from sdp_hook.reports import explanation_text, json
    from sdp_hook.scoring.explanation import explain_file
    from sdp_hook.scoring.requests import Request
    from sdp_hook.scoring.scorer import Scorer

    request = Request(not (staged or commit or base), commit, base, head)
    repository = options.open_repository()
    (name,) = options.repository_paths(repository, [path])
    with Scorer(repository, model=model, factors=True) as scorer:
        explanation = explain_file(scorer, request.read(repository), name)
    render = (
        json.render_explanation if format_name == "json" else explanation_text.render_explanation
    )
    options.emit(render(explanation), None)
