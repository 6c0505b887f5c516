"""Where each line came from: `git blame -w` for all of history at the cost of one pass."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from metrics_extractors.history.index_tables import Tables, is_ancestor
from metrics_extractors.labels.patches import FilePatch, LineEdit, is_absent

# A parent's version; and from which line on which shift leads to its lines, None for new lines.
_Link = tuple["FileVersion | None", list[int], list[int | None]]
Line = tuple["FileVersion", int]


class FileVersion:
    """A file as a commit left it. Only its differences are kept."""

    __slots__ = ("commit", "inherited", "links", "path")

    def __init__(self, commit: int, path: str, links: list[_Link]) -> None:
        self.commit = commit
        self.path = path
        self.links = links
        self.inherited: dict[int, Line] = {}  # new lines that were only moved or reformatted

    @property
    def previous(self) -> FileVersion | None:
        return self.links[0][0] if self.links else None


def _link(parent: FileVersion | None, edits: Sequence[LineEdit]) -> _Link:
    starts = [0]
    shifts: list[int | None] = [0]
    for edit in edits:
        starts += (edit.new.start, edit.new.stop)
        shifts += (None, edit.old.stop - edit.new.stop)
    return parent, starts, shifts


def blame(version: FileVersion | None, line: int) -> Line | None:
    """The version that added a line, and its number there; None if the clone cannot tell."""
    while version and version.links:
        for parent, starts, shifts in version.links:
            shift = shifts[bisect_right(starts, line) - 1]
            if shift is not None:
                version, line = parent, line + shift
                break
        else:
            return version, line
    return None


def origin(version: FileVersion | None, line: int) -> Line | None:
    """Like `blame`, but looks past commits that only moved or reformatted the line."""
    while (found := blame(version, line)) and found[1] in found[0].inherited:
        version, line = found[0].inherited[found[1]]
    return found


class Versions:
    """Every version so far. Commits are added parents first."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._by_blob: dict[str, list[FileVersion]] = defaultdict(list)
        self._by_path: dict[str, list[FileVersion]] = defaultdict(list)

    def _known_at(self, commit: int, versions: Sequence[FileVersion]) -> Iterator[FileVersion]:
        return (v for v in reversed(versions) if is_ancestor(self._tables, v.commit, commit))

    def find(self, commit: int, path: str, blob: str) -> FileVersion | None:
        """The version that a commit holds, which it may have from any ancestor."""
        if is_absent(blob):
            return None
        if same := list(self._known_at(commit, self._by_blob.get(blob, ()))):
            return next((version for version in same if version.path == path), same[0])
        # Git may pass over a change of whitespace alone, which leaves every line where it was.
        return next(self._known_at(commit, self._by_path.get(path, ())), None)

    def add(self, commit: int, patches: Sequence[FilePatch]) -> list[FileVersion]:
        versions = [self._version(commit, patch) for patch in patches]
        for patch, version in zip(patches, versions, strict=True):
            if not is_absent(patch.blob):
                self._by_path[patch.path].append(version)
                if patch.blob:
                    self._by_blob[patch.blob].append(version)
        return versions

    def _version(self, commit: int, patch: FilePatch) -> FileVersion:
        parents = self._tables.parents_of(commit) or [-1]
        links = [
            _link(self.find(parent, patch.old_path, blob), edits)
            for parent, blob, edits in zip(parents, patch.old_blobs, patch.edits, strict=False)
        ]
        return FileVersion(commit, patch.path, links)


# Shorter runs recur by chance, or were reordered on purpose.
_MOVED_LINES = 3
_MOVED_BYTES = 60
_TELLING_BYTES = 10
_LAYOUT = b" \t\r\"',;"  # what formatters change


class _Block(NamedTuple):
    """An edit's lines, each without its sign and layout."""

    version: FileVersion
    edit: LineEdit
    removed: list[bytes]
    added: list[bytes]


def _block(version: FileVersion, edit: LineEdit) -> _Block:
    text = edit.text.translate(None, _LAYOUT).removesuffix(b"\n")
    removed, *added = text.replace(b"\n\\Nonewlineatendoffile", b"").split(b"\n+")
    return _Block(version, edit, removed.split(b"\n-")[1:], added)


def _inherit(block: _Block, at: int, source: _Block, source_at: int) -> None:
    if previous := source.version.previous:
        block.version.inherited[block.edit.new[at]] = (previous, source.edit.old[source_at])


def _inherit_in_place(block: _Block) -> None:
    for at in range(len(block.added)):
        _inherit(block, at, block, at * len(block.removed) // len(block.added))


def _common_run(added: list[bytes], at: int, removed: list[bytes], shift: int) -> range:
    """The added lines around `at` that equal the removed lines `shift` further on."""
    first, last = max(0, -shift), min(len(added), len(removed) - shift)
    start, stop = at, at
    while start > first and added[start - 1] == removed[start - 1 + shift]:
        start -= 1
    while stop < last and added[stop] == removed[stop + shift]:
        stop += 1
    return range(start, stop)


def _moved_runs(
    block: _Block, sources: dict[bytes, tuple[_Block, int]]
) -> Iterator[tuple[range, _Block, int]]:
    done = 0
    for at, line in enumerate(block.added):
        if at >= done and line in sources:
            source, source_at = sources[line]
            run = _common_run(block.added, at, source.removed, source_at - at)
            size = sum(map(len, block.added[run.start : run.stop]))
            if len(run) >= _MOVED_LINES and size >= _MOVED_BYTES:
                done = run.stop
                yield run, source, source_at - at


def _inherit_moves(blocks: Sequence[_Block]) -> None:
    sources = {
        line: (block, at)
        for block in blocks
        if len(block.removed) >= _MOVED_LINES
        for at, line in enumerate(block.removed)
        if len(line) >= _TELLING_BYTES
    }
    for block in blocks if sources else ():
        for run, source, shift in _moved_runs(block, sources):
            for at in run:
                _inherit(block, at, source, at + shift)


def mark_inherited(
    versions: Sequence[FileVersion], patches: Sequence[FilePatch], *, ignored: bool, sweeping: bool
) -> None:
    """An ignored commit wrote none of its replacements; a sweeping one none made line for line."""
    pairs = zip(versions, patches, strict=True)
    edits = [(version, edit) for version, patch in pairs for each in patch.edits for edit in each]
    if not any(edit.old for _, edit in edits):
        return
    blocks = [_block(version, edit) for version, edit in edits]
    for block in blocks:
        is_mechanical = ignored or (sweeping and len(block.removed) == len(block.added))
        if block.removed and (is_mechanical or b"".join(block.removed) == b"".join(block.added)):
            _inherit_in_place(block)
    _inherit_moves(blocks)
