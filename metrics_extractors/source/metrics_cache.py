"""Measurements kept between runs: a change's old version was an earlier change's new one.

Each key has one of a fixed number of files, and displaces what was there. So the cache is bounded
without bookkeeping, and needs no lock.
"""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from metrics_extractors.cache_files import read_parts, write_parts
from metrics_extractors.source.measure import METRICS_VERSION
from metrics_extractors.source.metrics.results import ClassMetrics, FunctionMetrics, SourceMetrics

_FOLDERS = _FILES = 64
MOST_BYTES = 1 << 18  # of one file; most take 2 kB


def _locate(cache_dir: Path, key: str) -> tuple[Path, bytes]:
    stamp = f"{METRICS_VERSION} {key}".encode()
    folder, name = divmod(zlib.crc32(stamp) % (_FOLDERS * _FILES), _FILES)
    return cache_dir / f"measured/{folder}/{name}", stamp


def keep_metrics(cache_dir: Path, key: str, metrics: SourceMetrics) -> None:
    path, stamp = _locate(cache_dir, key)
    plain = metrics._asdict()
    arrays = {name: plain.pop(name) for name in list(plain) if isinstance(plain[name], np.ndarray)}
    layout = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    pieces = (json.dumps([plain, layout]).encode() + b"\n", *(a.tobytes() for a in arrays.values()))
    if len(content := zlib.compress(b"".join(pieces), 1)) <= MOST_BYTES:
        write_parts(path, [memoryview(stamp), memoryview(content)])


def kept_metrics(cache_dir: Path, key: str) -> SourceMetrics | None:
    path, stamp = _locate(cache_dir, key)
    if not (saved := read_parts(path, 2)) or saved[0] != stamp:
        return None
    try:
        return _unpacked(zlib.decompress(saved[1]))
    except zlib.error, ValueError, TypeError, KeyError:
        return None


def _unpacked(content: bytes) -> SourceMetrics:
    header, _, data = content.partition(b"\n")
    fields: dict[str, Any]
    fields, layout = json.loads(header)
    offset = 0
    for name, dtype, (rows, columns) in layout:
        array = np.frombuffer(data, dtype, rows * columns, offset)
        fields[name], offset = array.reshape(rows, columns).copy(), offset + array.nbytes
    fields["functions"] = tuple(map(FunctionMetrics._make, fields["functions"]))
    fields["classes"] = tuple(map(ClassMetrics._make, fields["classes"]))
    return SourceMetrics(**fields)
