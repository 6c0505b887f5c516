"""Whether a commit changed any code, or only comments and docstrings."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from metrics_extractors.git.repository import Repository, decode
from metrics_extractors.git.trees import ObjectReader
from metrics_extractors.history.index_tables import EDITED, MOVED, Tables, span
from metrics_extractors.source.classify import MAX_BYTES
from metrics_extractors.source.code_lines import code_lines

_BLOCKS = ((b"/*", b"*/"), (b"<!--", b"-->"), (b"\n=begin", b"\n=end"))
_QUOTES = (b'"""', b"'''")
# Comments that change what runs.
_DIRECTIVE = re.compile(
    rb"(?m)^(?:#!|//go:|// \+build|#\s*(?:frozen_string_literal|syntax=|cgo )).*"
)


def edit_code(repository: Repository, tables: Tables, commits: Sequence[int]) -> Iterator[bool]:
    """Whether each does, in source files other than tests. In doubt, it does."""
    paths = [_edited_sources(tables, commit) for commit in commits]

    def versions(commit: int, path: str) -> list[str]:
        return [f"{tables.ids[n]}:{path}" for n in (*tables.parents_of(commit), commit)]

    # The first file nearly always settles it, so those are read ahead.
    names = [n for c, own in zip(commits, paths, strict=True) if own for n in versions(c, own[0])]
    with ObjectReader(repository) as ahead, ObjectReader(repository) as reader:
        firsts = ahead.read_in_turn(names, MAX_BYTES)
        for commit, edited in zip(commits, paths, strict=True):
            if not edited:
                yield edited is None
                continue
            yield _differ(edited[0], next(firsts), next(firsts)) or any(
                _differ(path, *(reader.read(name, MAX_BYTES) for name in versions(commit, path)))
                for path in edited[1:]
            )


def _edited_sources(tables: Tables, commit: int) -> list[str] | None:
    """None if it also adds, deletes or renames one."""
    rows = span(tables.changes_start, commit, commit)
    changes = zip(tables.change_path[rows], tables.change_kind[rows], strict=True)
    kinds = {
        decode(tables.paths[path]): kind
        for path, kind in changes
        if tables.path_is_source[path] and kind != MOVED
    }
    is_plain = all(kind == EDITED and "\n" not in path for path, kind in kinds.items())
    return list(kinds) if is_plain else None


def _differ(path: str, old: bytes | None, new: bytes | None) -> bool:
    """Most fixes show at their first or last difference, which spares scanning whole files."""
    if not old or not new or MAX_BYTES in (len(old), len(new)):
        return True
    size = min(len(old), len(new))
    before, after = np.frombuffer(old, np.uint8), np.frombuffer(new, np.uint8)
    head = int((before[:size] != after[:size]).argmax())
    tail = int((before[-size:] != after[-size:])[::-1].argmax()) + 1
    for old_at, new_at in ((head, head), (len(old) - tail, len(new) - tail)):
        ours, theirs = _sure_code(path, old, old_at), _sure_code(path, new, new_at)
        if ours and theirs and ours != theirs:
            return True
    return _code(path, old) != _code(path, new) or _DIRECTIVE.findall(old) != _DIRECTIVE.findall(
        new
    )


def _sure_code(path: str, text: bytes, at: int) -> list[bytes]:
    """The code on the line at this offset; none if a longer comment may reach into the line."""
    start, end = text.rfind(b"\n", 0, at) + 1, text.find(b"\n", at) % (len(text) + 1)
    line = text[start:end]
    for opener, closer in _BLOCKS:
        if text.rfind(opener, 0, end) > text.rfind(closer, 0, start):
            return []
    if any(quote in line or text.count(quote, 0, start) % 2 for quote in _QUOTES):
        return []
    return _code(path, line)


def _code(path: str, text: bytes) -> list[bytes]:
    return list(filter(None, map(bytes.rstrip, code_lines(path, text))))
