from pathlib import Path
from typing import Annotated

import typer

from metrics_extractors.errors import UserError
from metrics_extractors.history.git import NotARepositoryError, Repository
from sdp_hook.cli import command_app, needs_extra

app = command_app()


@app.command()
def train(
    data: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            help="A table of metrics with outcomes, or a folder of them; may be repeated. "
            "Default: download the public datasets.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. Default: .sdp-hook/models."),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The outcome column, if not bug or defective."),
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**31, help="The same seed and data give the same files.")
    ] = 0,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Worker processes. Default: one per core.")
    ] = None,
) -> None:
    """Rebuild the models, and compare each with the one it replaces."""
    with needs_extra("train"):
        from sdp_hook.training.refresh.replace import refresh_models

    out = out or _repository_folder()
    print(refresh_models(data or [], out, target=target, seed=seed, jobs=jobs or -1), end="")


def _repository_folder() -> Path:
    from sdp_hook.predictors.catalog import REPOSITORY_FOLDER

    try:
        return Repository(Path.cwd()).root / REPOSITORY_FOLDER
    except NotARepositoryError as error:
        raise UserError("not inside a git repository; say where to write with --out DIR") from error
