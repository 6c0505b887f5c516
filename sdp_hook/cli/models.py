"""`sdp-hook models`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import typer

from metrics_extractors.errors import UserError
from sdp_hook.cli import command_app, options
from sdp_hook.cli.running import project_root
from sdp_hook.reports.escaping import json_text, plain
from sdp_hook.terminal import warn
lazy from sdp_hook.integrations.store import inventory
lazy from sdp_hook.integrations.store.address import open_store
lazy from sdp_hook.integrations.store.transfer import (
    checksums,
    install_models,
    pull_models,
    push_models,
)
lazy from sdp_hook.integrations.store.versions import all_versions, latest_version
lazy from sdp_hook.predictors import catalog

_URL_HELP = "A folder, s3://BUCKET/PATH or, for reading, an https:// URL."
_StoreUrl = Annotated[str, typer.Argument(metavar="URL", help=_URL_HELP)]

app = command_app()


@app.callback(no_args_is_help=True)
def models() -> None:
    """See the models in use, and share them through a store."""


@app.command("list")
def list_models(
    url: Annotated[str | None, typer.Argument(metavar="[URL]", help=_URL_HELP)] = None,
    model: options.Model = None,
) -> None:
    """Say which file is in use for each kind of model, or list a store's versions."""
    in_use = inventory.models_in_use(model, project_root())
    if url is not None:
        _print(inventory.version_table(all_versions(open_store(url)), in_use))
        return
    _print(inventory.use_table(in_use))
    for entry in in_use.values():
        entry.load()


@app.command()
def show(
    kind: Annotated[
        str | None, typer.Argument(metavar="[KIND]", help="Such as risk; all unless given.")
    ] = None,
    model: options.Model = None,
    format_name: Annotated[
        Literal["text", "json"],
        typer.Option("--format", case_sensitive=False, help="json leaves nothing out."),
    ] = "text",
) -> None:
    """Print a model's card: what it was trained on, and how well it did."""
    in_use = inventory.models_in_use(model, project_root())
    chosen = [inventory.choose(in_use, kind)] if kind else list(in_use.values())
    if format_name == "json":
        print(json_text([inventory.card_facts(entry) for entry in chosen], 2))
    else:
        _print([line for entry in chosen for line in ("", *inventory.card_lines(entry))][1:])


@app.command()
def push(
    url: _StoreUrl,
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Push the models in DIR, not the repository's."),
    ] = None,
) -> None:
    """Add a set of models to a store, as its latest version."""
    store = open_store(url, writing=True)
    own = catalog.local_overrides(model, None if model else project_root())
    before = latest_version(store)
    chosen = own or catalog.ModelFolders(catalog.prebuilt_folder())
    # Run in the wrong folder, a push would put the prebuilt models in front of the team's.
    if not own and before and before.models != checksums(chosen):
        raise UserError(f"{catalog.REPOSITORY_FOLDER} holds no models to push; give --model DIR")
    version = push_models(store, chosen)
    if version == before:
        _print([f"Nothing to push: version {version.number} in {store.name} holds these models."])
        return
    names = ", ".join(version.models) + ("" if own else " (all prebuilt)")
    _print([f"Pushed version {version.number} to {store.name}: {names}"])
    if before and (dropped := sorted(before.models.keys() - version.models.keys())):
        warn(f"unlike version {before.number}, it has no {', '.join(dropped)}")


@app.command()
def pull(
    url: _StoreUrl,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write to DIR, not to .sdp-hook/models.")
    ] = None,
    version: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Version N, not the latest.")
    ] = None,
) -> None:
    """Fetch a version from a store, check it, and only then put it in place."""
    pulled = pull_models(url, version)
    folder, number = out or project_root() / catalog.REPOSITORY_FOLDER, pulled.version.number
    others = install_models(pulled, folder)
    _print([f"Pulled version {number} into {folder}: {', '.join(pulled.files)}"])
    for name, removed in others.items():
        fate = "was removed; the store holds it" if removed else "stays, since the store lacks it"
        warn(f"{name} is not part of version {number}, and {fate}")


def _print(lines: Iterable[str]) -> None:
    print("\n".join(map(plain, lines)))
