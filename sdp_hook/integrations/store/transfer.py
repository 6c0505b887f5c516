"""Pushing models to a store, and pulling them from it."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sdp_hook.integrations.store import Store, StoreError
from sdp_hook.integrations.store.address import open_store
from sdp_hook.integrations.store.folder import Folder
from sdp_hook.integrations.store.versions import StoreVersion, add_version, find_version
from sdp_hook.predictors import fusion
from sdp_hook.predictors.catalog import REPOSITORY_FOLDER, ModelFolders, Overrides
from sdp_hook.predictors.faults import FILE_KIND, TABLE_KIND, FaultModel
from sdp_hook.predictors.model_file import MAX_BYTES, SUFFIX, ModelError, ModelFile, parse_model
from sdp_hook.predictors.risk import CHANGE_KIND, SCAN_KIND
from sdp_hook.scoring.model_set import load_models

SHORT_CHECKSUM = 12


class Pulled(NamedTuple):
    store: Store
    version: StoreVersion
    files: dict[str, bytes]  # by file name; each matches its checksum, and loads


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checksums(files: Overrides) -> dict[str, str]:
    return {name: checksum(content) for name, content in files.items()}


def push_models(store: Store, models: ModelFolders) -> StoreVersion:
    """A version is added only once all its files have been read back intact."""
    files = dict(models)
    for name, content in files.items():
        load_usable(name, content, str(models.paths[name]))
    for name, content in files.items():
        if not _holds(store, content):
            store.write(_key(checksum(content)), content)
            if not _holds(store, content):
                raise StoreError(f"{name} was altered on its way to {store.name}; push again")
    return add_version(store, checksums(files))


def pull_models(url: str, version: int | None = None) -> Pulled:
    """The latest version, unless `version` or a URL that ends in `#3` names one. Writes nothing."""
    if (pinned := re.fullmatch(r"(.+)#(\d{1,9})", url.strip())) and not Path(url).is_dir():
        url, version = pinned[1], version or int(pinned[2])
    store = open_store(url)
    found = find_version(store, version)
    return Pulled(store, found, {name: _download(store, found, name) for name in found.models})


def install_models(pulled: Pulled, folder: Path) -> dict[str, bool]:
    """Makes `folder` hold that version. Tells of each other model there whether it was removed.

    One that the store does not hold is the user's only copy, and stays.
    """
    present = ModelFolders(folder)
    others = {name: present[name] for name in present if name not in pulled.files}
    removed = dict.fromkeys(others, False)
    Folder(folder).write_together(pulled.files)
    for name, content in others.items():
        with suppress(StoreError):  # some web servers refuse what they do not have
            if _holds(pulled.store, content):
                present.paths[name].unlink()
                removed[name] = True
    return removed


def _download(store: Store, version: StoreVersion, name: str) -> bytes:
    origin = f"{name} of version {version.number} in {store.name}"
    content = store.read(_key(version.models[name]), MAX_BYTES + 1)
    if content is None or checksum(content) != version.models[name]:
        problem = "is missing" if content is None else "does not match its checksum"
        raise StoreError(f"{origin} {problem}; push it again, or pull another --version")
    load_usable(name, content, origin)
    return content


def _holds(store: Store, content: bytes) -> bool:
    return store.read(_key(checksum(content)), len(content) + 1) == content


def _key(sha256: str) -> str:
    return f"models/files/{sha256}{SUFFIX}"


KINDS = {
    CHANGE_KIND: "the chance that a fix will change a file's changed lines within a year",
    SCAN_KIND: "the chance that a file is fixed within six months",
    FILE_KIND: "the faults to expect in a class, from the metrics that its file gives",
    TABLE_KIND: "the faults to expect in a class, from a table of all PROMISE metrics",
    fusion.KIND: "whether a function looks defective, from its NASA metrics",
}


def load_usable(name: str, content: bytes, origin: str) -> ModelFile:
    kind = name.removesuffix(SUFFIX)
    if kind not in KINDS or kind == name:
        raise ModelError(
            f"{origin} is not named after a kind of model ({', '.join(KINDS)}); "
            "rename it, or upgrade sdp-hook"
        )
    model = parse_model(content, origin)
    model.require(model.kind == kind, f"its kind is not {kind}")
    if kind == fusion.KIND:
        fusion.FusionModel.from_file(model)
    elif kind in (FILE_KIND, TABLE_KIND):
        FaultModel.from_file(model)
    else:
        try:
            load_models(kind, {name: content})
        except ModelError as error:
            raise ModelError(str(error).replace(f"{REPOSITORY_FOLDER}/{name}", origin)) from error
    return model
