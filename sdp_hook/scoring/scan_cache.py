"""The scan's cache: a stamp and compressed JSON, in one file."""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from metrics_extractors.history.git import Repository
from metrics_extractors.history.storage import read_parts, write_parts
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
    stamp = repr([__version__, METRICS_VERSION, FEATURE_VERSION, *checksums]).encode()
    entries = _load(path, stamp)
    known = len(entries)
    try:
        yield entries
    finally:
        if added := len(entries) - known:
            # Entries in use are last, so only those of old versions of files are dropped.
            excess = min(added, max(known - _SPARE_ENTRIES, 0))
            _save(path, stamp, dict(list(entries.items())[excess:]))


def _load(path: Path, stamp: bytes) -> dict[str, Any]:
    if (saved := read_parts(path, 2)) and saved[0] == stamp:
        with suppress(zlib.error):
            return dict(json.loads(zlib.decompress(saved[1])))
    return {}


def _save(path: Path, stamp: bytes, entries: dict[str, Any]) -> None:
    content = zlib.compress(json.dumps(entries).encode(), 1)
    write_parts(path, [memoryview(stamp), memoryview(content)])
