"""Temporary files: a scratch folder, and drafts that spare a reader half a file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
lazy import tempfile

from metrics_extractors.errors import UserError

DRAFT_SUFFIX = ".part"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="sdp-hook-") as name:
            yield Path(name).resolve()
    except OSError as error:
        problem = f"cannot write temporary files: {error.strerror}"
        raise UserError(f"{problem}; make room, or set TMPDIR to another folder") from error


@contextmanager
def draft_of(target: Path, *parts: bytes | memoryview, durable: bool = True) -> Iterator[Path]:
    """A hidden file beside `target`. It is removed unless it is moved there.

    A `durable` one is on the disk already; a cache need not wait for that.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(8).hex()}{DRAFT_SUFFIX}")
    try:
        with draft.open("xb") as file:
            file.writelines(parts)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)
