"""Reading the line changes of many commits, without regard to whitespace."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import starmap
from typing import NamedTuple

from metrics_extractors.git.changes import FIND_RENAMES
from metrics_extractors.git.repository import GitError, Repository, decode, native
from metrics_extractors.git.streaming import read_each, stream
from metrics_extractors.history.commit_log import DIFF_TREE

# No line of a patch starts with this, since each starts with its sign.
_COMMIT_MARK = b"\n\x01"
_LISTING = (*DIFF_TREE, *FIND_RENAMES, "--format=%n%x01%H")
# The algorithm is named since attributes may choose another.
_PATCH = ("-p", "-w", "--text", "--full-index", "--diff-algorithm=myers")
# Without context, a combined diff hides lines inside its hunks.
_OF_COMMITS, _OF_MERGES = ("-U0",), ("-c", "-U1")

_HUNK = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*")
_COMBINED_HUNK = re.compile(rb"\n@@@+ [-\d, ]+\+(\d+).*")
_BLOBS = re.compile(rb"\nindex ([0-9a-f,]+)\.\.([0-9a-f]+)")
_RENAME = re.compile(rb"\nrename from (.*)\nrename to (.*)")
_RAW = re.compile(rb"\n:+(?:\d{6} )+([0-9a-f ]+) [A-Z]\w*\t(.*)")


class LineEdit(NamedTuple):
    """Old lines replaced by new ones, numbered from 1."""

    old: range
    new: range
    text: bytes = b""  # the patch's lines; not kept for merges


class FilePatch(NamedTuple):
    path: str
    old_path: str
    blob: str  # zeros after a deletion; "" if git does not say
    old_blobs: list[str]  # one a parent; zeros where it lacks the file
    edits: list[list[LineEdit]]  # one list a parent; none at all if git could not read the file


def is_absent(blob: str) -> bool:
    return bool(blob) and not blob.strip("0")


def _unquote(name: bytes) -> str:
    return decode(codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name)


def _lines(start: bytes, count: bytes | None) -> range:
    size = int(count or 1)
    first = int(start) + (size == 0)  # an empty range is named by the line before it
    return range(first, first + size)


def _edits(body: bytes) -> list[LineEdit]:
    parts = _HUNK.split(body)
    return [
        LineEdit(_lines(*parts[at : at + 2]), _lines(*parts[at + 2 : at + 4]), parts[at + 4])
        for at in range(1, len(parts), 5)
    ]


def _combined_edits(body: bytes, parent: int, parents: int) -> list[LineEdit]:
    """A merge's changes against one of its parents, a line an edit."""
    edits, shift = [], 0
    parts = _COMBINED_HUNK.split(body)
    for start, text in zip(parts[1::2], parts[2::2], strict=True):
        new = int(start)
        for signs in (line[:parents] for line in text.split(b"\n") if line[:1] not in b"\\"):
            removed, added = signs[parent] == ord("-"), signs[parent] == ord("+")
            if removed or added:
                old = new + shift
                edits.append(LineEdit(range(old, old + removed), range(new, new + added)))
                shift += removed - added
            new += b"-" not in signs
    return edits


def _paths(header: bytes) -> tuple[str, str]:
    if renamed := _RENAME.search(header):
        return _unquote(renamed[1]), _unquote(renamed[2])
    kind, _, names = header.partition(b"\n")[0].partition(b" ")
    path = _unquote(names[: len(names) // 2])[2:] if kind == b"git" else _unquote(names)
    return path, path


def _parse_file(text: bytes) -> FilePatch:
    end = text.find(b"\n@@")
    header, body = (text[:end], text[end:]) if end >= 0 else (text, b"")
    old_path, path = _paths(header)
    if not (blobs := _BLOBS.search(header)):
        return FilePatch(path, old_path, "", [""], [[]])
    old_blobs = blobs[1].decode().split(",")
    parents = len(old_blobs)
    if parents == 1:
        edits = [_edits(body)]
    else:
        edits = [_combined_edits(body, parent, parents) for parent in range(parents)]
    return FilePatch(path, old_path, blobs[2].decode(), old_blobs, edits)


def _parse_raw(blobs: bytes, names: bytes) -> FilePatch:
    *old_blobs, blob = blobs.decode().split()
    paths = [_unquote(name) for name in names.split(b"\t")]
    return FilePatch(paths[-1], paths[0], blob, old_blobs, [[] for _ in old_blobs])


def _parse_commit(raw: bytes, patch: bytes) -> list[FilePatch]:
    """Only the raw lines name the blobs of a pure rename, or of a change of whitespace alone."""
    files = {file.path: file for file in starmap(_parse_raw, _RAW.findall(raw))}
    for file in map(_parse_file, patch.split(b"\ndiff --")[1:]):
        if file.blob or file.path not in files:
            files[file.path] = file
    return list(files.values())


class PatchReader:
    def __init__(self, repository: Repository, *, of_merges: bool) -> None:
        self._repository = repository
        # Asked apart, since newer gits leave out the raw line of a change that `-w` ignores.
        self._raw = ("--raw", "-c") if of_merges else ("--raw",)
        self._patch = (*_PATCH, *(_OF_MERGES if of_merges else _OF_COMMITS))

    def _read(self, pathspecs: Sequence[str], commits: Sequence[str]) -> Iterator[list[FilePatch]]:
        def texts(style: Sequence[str]) -> Iterator[bytes]:
            args = ("--no-literal-pathspecs", *_LISTING, *style, "--", *map(native, pathspecs))
            return filter(bytes.strip, stream(self._repository, args, commits, _COMMIT_MARK))

        return map(_parse_commit, texts(self._raw), texts(self._patch), strict=False)

    def _read_alone(self, commit: str, path: str) -> list[FilePatch]:
        try:
            return next(self._read([f":(literal){path}"], [commit]), [])
        except GitError:
            return [FilePatch(path, path, "", [], [])]

    def read(
        self,
        commits: Sequence[str],
        pathspecs: Sequence[str],
        paths_of: Callable[[str], list[str]],
    ) -> Iterator[list[FilePatch]]:
        """A list a commit. If a blob is missing, each of the commit's `paths_of` is read alone."""

        def salvage(commit: str) -> list[FilePatch]:
            return [file for path in paths_of(commit) for file in self._read_alone(commit, path)]

        return read_each(commits, partial(self._read, pathspecs), salvage)
