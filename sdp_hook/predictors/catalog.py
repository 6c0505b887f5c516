"""Finds the model of each kind: a user's own if there is one, else the prebuilt one."""

import os
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path

from sdp_hook.predictors.model_file import (
    SUFFIX,
    ModelError,
    ModelFile,
    parse_model,
    read_model,
    read_model_bytes,
)

REPOSITORY_FOLDER = ".sdp-hook/models"

Overrides = Mapping[str, bytes]  # model files by file name


class ModelFolders(Overrides):
    """The model files in some folders, read on demand. An earlier folder hides a later one."""

    def __init__(self, *folders: Path) -> None:
        self.paths = {
            name: folder / name
            for folder in reversed(folders)
            if folder.is_dir()
            for name in sorted(os.listdir(folder))  # noqa: PTH208
            if name.endswith(SUFFIX)
        }

    def __getitem__(self, name: str) -> bytes:
        return read_model_bytes(self.paths[name])

    def __contains__(self, name: object) -> bool:
        return name in self.paths

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


def prebuilt_folder() -> Path:
    # importlib.resources would take longer to import than all the models take to load.
    return Path(import_module("_sdp_hook_models").__path__[0])


def local_overrides(explicit: Path | None = None, work_tree: Path | None = None) -> ModelFolders:
    """The models in `--model DIR`, then those that the repository keeps."""
    if explicit is not None and not ModelFolders(explicit):
        raise ModelError(
            f"{explicit} is not a folder with *{SUFFIX} files; give --model the folder that "
            "`sdp-hook train --out` wrote"
        )
    folders = (explicit, work_tree / REPOSITORY_FOLDER if work_tree else None)
    return ModelFolders(*(folder for folder in folders if folder))


def find_model(kind: str, overrides: Overrides | None = None) -> ModelFile:
    """A damaged override is an error: the prebuilt model never stands in for it silently."""
    name = kind + SUFFIX
    if overrides is None or name not in overrides:
        model = read_model(prebuilt_folder() / name)
    elif isinstance(overrides, ModelFolders):
        model = read_model(overrides.paths[name])
    else:
        model = parse_model(overrides[name], f"{REPOSITORY_FOLDER}/{name}")
    model.require(model.kind == kind, f"its kind is not {kind}")
    return model
