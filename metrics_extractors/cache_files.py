"""Cache files of several parts. They are replaced whole, so they need no lock."""

import mmap
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import numpy as np

from metrics_extractors.disk import DRAFT_SUFFIX, draft_of

_WORD = 8
_ABANDONED_SECONDS = 3600


def _checksum(content: memoryview) -> int:
    """A sum of words: it finds cuts, zeroes and stray bytes several times faster than a CRC."""
    whole = len(content) // _WORD
    rest = int.from_bytes(content[whole * _WORD :], "little")
    return int(np.frombuffer(content, "<u8", whole).sum()) + rest + len(content)


def _total(parts: Sequence[memoryview]) -> int:
    return sum(map(_checksum, parts)) % 2**64


def _padded(size: int) -> int:
    return size + -size % _WORD


def read_parts(path: Path, count: int) -> list[memoryview] | None:
    """None if the file is absent, damaged or of another shape."""
    try:
        with path.open("rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        checksum, *sizes = np.frombuffer(content, "<u8", count + 1).tolist()
    except OSError, ValueError:
        return None
    *starts, end = accumulate(map(_padded, sizes), initial=(count + 1) * _WORD)
    parts = [content[start : start + size] for start, size in zip(starts, sizes, strict=True)]
    return parts if end == len(content) and _total(parts) == checksum else None


def write_parts(path: Path, parts: Sequence[memoryview]) -> None:
    """A full disk or a read-only folder only costs speed, so it is no error."""
    header = np.array([_total(parts), *map(len, parts)], "<u8").tobytes()
    padded = (piece for part in parts for piece in (part, bytes(-len(part) % _WORD)))
    with suppress(OSError), draft_of(path, header, *padded, durable=False) as draft:
        draft.replace(path)
        _remove_abandoned(path.parent)


def _remove_abandoned(folder: Path) -> None:
    """Clears away what killed writers left."""
    long_ago = time.time() - _ABANDONED_SECONDS
    with suppress(OSError):
        for entry in list(os.scandir(folder)):
            if entry.name.endswith(DRAFT_SUFFIX) and entry.stat().st_mtime < long_ago:
                Path(entry).unlink()
