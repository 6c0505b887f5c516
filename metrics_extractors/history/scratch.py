"""Temporary files, for the git commands that read nothing else."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from metrics_extractors.errors import UserError


@contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="sdp-hook-") as name:
            yield Path(name).resolve()
    except OSError as error:
        problem = f"cannot write temporary files: {error.strerror}"
        raise UserError(f"{problem}; make room, or set TMPDIR to another folder") from error
