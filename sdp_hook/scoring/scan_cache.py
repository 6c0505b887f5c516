"""The scan's cache: one compressed JSON file, replaced whole."""

import json
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from metrics_extractors.history.git import Repository
from metrics_extractors.source.measure import METRICS_VERSION
from sdp_hook import __version__
from sdp_hook.predictors.model_file import model_bytes
from sdp_hook.scoring.features import FEATURE_VERSION
from sdp_hook.scoring.papers import PaperModels

_SPARE_ENTRIES = 20_000


@contextmanager
def scan_cache(repository: Repository, models: Sequence[PaperModels]) -> Iterator[dict[str, Any]]:
    """Entries to read and add to. They are saved on the way out, after an interruption too."""
    path = repository.cache_dir / "scan"
    checksums = [zlib.crc32(model_bytes(file)) for papers in models for file in papers.files]
    stamp = [__version__, METRICS_VERSION, FEATURE_VERSION, *checksums]
    entries = _load(path, stamp)
    known = len(entries)
    try:
        yield entries
    finally:
        if added := len(entries) - known:
            # Entries in use are last, so only those of old versions of files are dropped.
            excess = min(added, max(known - _SPARE_ENTRIES, 0))
            _save(path, stamp, dict(list(entries.items())[excess:]))


def _load(path: Path, stamp: list[Any]) -> dict[str, Any]:
    with suppress(OSError, zlib.error, ValueError):
        saved_stamp, entries = json.loads(zlib.decompress(path.read_bytes()))
        if saved_stamp == stamp:
            return dict(entries)
    return {}


def _save(path: Path, stamp: list[Any], entries: dict[str, Any]) -> None:
    draft = path.with_suffix(f".{os.urandom(6).hex()}")
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        try:
            draft.write_bytes(zlib.compress(json.dumps([stamp, entries]).encode(), 1))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
