"""A store's numbered versions. Each lists the checksums of one set of models, and never changes.

Format 1: `models/versions/N.json` is version N, `models/latest.json` a copy of the newest, and
`models/files/SHA256.sdpm` a model. Reading needs no listing, which a web server cannot give.
"""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from sdp_hook.integrations.store import Store, StoreError

FORMAT_VERSION = 1
_LATEST = "models/latest.json"
_MAX_BYTES = 1 << 20
_MAX_CLAIMS = 200  # a claim is lost only to another push that runs at the same time


class StoreVersion(NamedTuple):
    number: int
    pushed: str
    models: dict[str, str]  # SHA-256 by file name


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def find_version(store: Store, number: int | None = None) -> StoreVersion:
    if found := _read(store, number):
        return found
    if number is not None and (latest := latest_version(store)):
        raise StoreError(f"{store.name} has no version {number}; its latest is {latest.number}")
    raise StoreError(f"{store.name} holds no models; check the URL, or `sdp-hook models push`")


def latest_version(store: Store) -> StoreVersion | None:
    return _read(store, None)


def all_versions(store: Store) -> Iterator[StoreVersion]:
    """Newest first, without those that were deleted."""
    yield (latest := find_version(store))
    yield from filter(None, (_read(store, number) for number in range(latest.number - 1, 0, -1)))


def add_version(store: Store, models: dict[str, str]) -> StoreVersion:
    """Makes `models` the latest version. It adds none if the newest already holds them."""
    newest = latest_version(store)
    for _ in range(_MAX_CLAIMS):
        newest = _newest_from(store, newest)
        if newest and newest.models == models:
            _announce(store, newest)
            return newest
        version = StoreVersion(newest.number + 1 if newest else 1, timestamp(), models)
        if store.create(_key(version.number), _encode(version)):
            _announce(store, version)
            return version
    raise StoreError(f"{store.name} accepts no new version; try again when no other push runs")


def _announce(store: Store, version: StoreVersion) -> None:
    """Whoever writes last also looks last, so a slow push cannot hide a newer one."""
    store.write(_LATEST, _encode(version))
    if (newest := _newest_from(store, version)) and newest != version:
        _announce(store, newest)


def _newest_from(store: Store, version: StoreVersion | None) -> StoreVersion | None:
    while following := _read(store, version.number + 1 if version else 1):
        version = following
    return version


def _key(number: int | None) -> str:
    return _LATEST if number is None else f"models/versions/{number}.json"


def _encode(version: StoreVersion) -> bytes:
    return (json.dumps({"format": FORMAT_VERSION, **version._asdict()}, indent=2) + "\n").encode()


def _read(store: Store, number: int | None) -> StoreVersion | None:
    if (content := store.read(_key(number), _MAX_BYTES)) is None:
        return None
    try:
        fields = json.loads(content)
        if fields["format"] > FORMAT_VERSION:
            raise StoreError(f"{store.name} has a newer store format; upgrade sdp-hook")
        version = StoreVersion(*(fields[name] for name in StoreVersion._fields))
        if not _is_valid(version) or number not in (None, version.number):
            raise ValueError
    except ValueError, TypeError, KeyError, AttributeError, RecursionError:
        raise StoreError(
            f"{_key(number)} in {store.name} is damaged, or this is no model store; check the URL, "
            "pull another --version, or delete that file and push again"
        ) from None
    return version


def _is_valid(version: StoreVersion) -> bool:
    numbered = type(version.number) is int and version.number > 0
    summed = [re.fullmatch("[0-9a-f]{64}", checksum) for checksum in version.models.values()]
    return numbered and isinstance(version.pushed, str) and bool(summed) and all(summed)
