"""Which lines of a file a fix repaired."""

from collections.abc import Container
from typing import NamedTuple

from metrics_extractors.history.code_lines import code_lines, is_substantial
from metrics_extractors.history.objects import ObjectReader
from metrics_extractors.history.patches import FilePatch, is_absent


class Repair(NamedTuple):
    """Line numbers are those before the fix."""

    replaced: list[int]
    gaps: list[tuple[int, int]]  # the lines of code between which it put new code
    size: int  # lines of code removed and added


def _code(reader: ObjectReader, path: str, blob: str) -> list[bytes]:
    return code_lines(path, b"" if is_absent(blob) else reader.read(blob) or b"")


def _substantial(code: list[bytes], lines: range) -> list[int]:
    return [line for line in lines if line < len(code) and is_substantial(code[line])]


def _bare(code: list[bytes], lines: range) -> bytes:
    return b"".join(b"".join(code[lines.start : lines.stop]).split())


def _nearest(code: list[bytes], lines: range) -> int | None:
    return next((line for line in lines if line < len(code) and code[line].strip()), None)


def find_repair(reader: ObjectReader, patch: FilePatch, moved: Container[int]) -> Repair:
    """`moved` holds the old lines that the fix only put elsewhere."""
    old = _code(reader, patch.old_path, patch.old_blobs[0])
    new = _code(reader, patch.path, patch.blob)
    replaced: list[int] = []
    gaps, size = [], 0
    for edit in patch.edits[0]:
        if _bare(old, edit.old) == _bare(new, edit.new):
            continue
        removed = [line for line in _substantial(old, edit.old) if line not in moved]
        added = _substantial(new, edit.new)
        replaced += removed
        size += len(removed) + len(added)
        if added and not removed:
            before = _nearest(old, range(edit.old.start - 1, 0, -1))
            after = _nearest(old, range(edit.old.start, len(old)))
            gaps += [(before, after)] if before and after else []
    return Repair(replaced, gaps, size)
