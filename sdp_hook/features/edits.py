"""A change's source files, each measured before and after."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.git.changes import Change, Entry
from metrics_extractors.git.diffs import Hunk, diff_texts, resolution_hunks
from metrics_extractors.git.trees import TreeReader
from metrics_extractors.source.classify import is_notebook, most_bytes, skip_reason, source_text
from metrics_extractors.source.metrics.results import WantedTables
from metrics_extractors.source.skipping import Skip, UnmeasurableError
from sdp_hook.features.measured_code import Code, Measurer, Version, squeeze
from sdp_hook.features.selection import Declared, Selection, read_source
from sdp_hook.parallel import batches
from sdp_hook.report import Skipped

_TOKEN = re.compile(rb"[\w\x80-\xff]+|\S")
_DIFFED_AT_ONCE = 200


class CodeHunk(NamedTuple):
    """A hunk that changes more than comments and layout."""

    hunk: Hunk
    written: list[int]  # new lines of code that the hunk did not already hold
    removed: list[int]  # old lines of code that it no longer holds
    tokens: tuple[frozenset[bytes], frozenset[bytes]]  # gained and lost; alike throughout a rename


@dataclass(eq=False, repr=False)
class Edit:
    path: str
    old_path: str | None
    old: Code | None
    new: Code
    hunks: list[Hunk]
    test: bool

    @property
    def added(self) -> int:
        return sum(len(hunk.new) for hunk in self.hunks)

    @property
    def deleted(self) -> int:
        return sum(len(hunk.old) for hunk in self.hunks)

    @cached_property
    def code_hunks(self) -> list[CodeHunk]:
        # Re-wrapping can spread over hunks in ways that no single hunk shows.
        if self.old and squeeze(self.old.bare_text) == squeeze(self.new.bare_text):
            return []
        return [found for hunk in self.hunks if (found := self._code_hunk(hunk))]

    @cached_property
    def written(self) -> NDArray[np.int64]:
        return np.array([line for hunk in self.code_hunks for line in hunk.written], np.int64)

    @cached_property
    def removed(self) -> NDArray[np.int64]:
        return np.array([line for hunk in self.code_hunks for line in hunk.removed], np.int64)

    @cached_property
    def touched(self) -> NDArray[np.int64]:
        """The written lines, and for each plain removal the line before it."""
        lines = (hunk.written or [max(hunk.hunk.new.start - 1, 0)] for hunk in self.code_hunks)
        touched = np.array([line for group in lines for line in group], np.int64)
        return touched[touched < self.new.metrics.lines]

    def _code_hunk(self, hunk: Hunk) -> CodeHunk | None:
        before = _code_in(self.old, hunk.old, self.test)
        after = _code_in(self.new, hunk.new, self.test)
        old_tokens = _TOKEN.findall(b"\n".join(before.values()))
        new_tokens = _TOKEN.findall(b"\n".join(after.values()))
        if old_tokens == new_tokens:
            return None
        written, removed = _only_in(after, before), _only_in(before, after)
        if not written and not removed:  # the same lines in another order
            written = list(after)
        old_counts, new_counts = Counter(old_tokens), Counter(new_tokens)
        tokens = frozenset(new_counts - old_counts), frozenset(old_counts - new_counts)
        return CodeHunk(hunk, written, removed, tokens)


def _code_in(code: Code | None, lines: range, test_file: bool) -> dict[int, bytes]:
    if code is None:
        return {}
    is_code = code.is_code[lines.start : lines.stop].tolist()
    return {
        line: code.bare_lines[line]
        for line, holds_code in zip(lines, is_code, strict=False)
        if holds_code or (test_file and code.bare_lines[line].strip())
    }


def _only_in(lines: dict[int, bytes], others: dict[int, bytes]) -> list[int]:
    spare = Counter(map(squeeze, others.values()))
    found = []
    for line, text in lines.items():
        if spare.get(key := squeeze(text)):
            spare[key] -= 1
        else:
            found.append(line)
    return found


class _Texts(NamedTuple):
    entry: Entry
    new: bytes
    parents: tuple[bytes, ...]
    declared: Declared
    is_test: bool

    @property
    def may_be_no_edit(self) -> bool:
        is_blob = self.entry.file.blob is not None
        return bool(self.entry.other_blobs) or (not is_blob and self.new == self.parents[0])

    def versions(self, old_tables: WantedTables) -> tuple[Version, Version]:
        """The new one and the old one."""
        path, language = self.entry.file.path, self.declared.language
        return (
            Version(path, self.new, language, self.entry.file.blob),
            Version(path, self.parents[0], language, self.entry.old_blob, old_tables),
        )


KnownEdits = dict[_Texts, list[Edit]]


class ChangedFiles(NamedTuple):
    edits: list[Edit]
    skipped: list[Skipped]
    unscored_tests: list[str]


def read_each_change(
    reader: TreeReader,
    changes: Sequence[tuple[Selection, Change]],
    *,
    rows: int | None = None,
    old_tables: WantedTables = WantedTables.CLASSES,
    known: KnownEdits | None = None,
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[ChangedFiles]:
    """With few diffs for them all. `meanwhile` is called before this process parses anything.

    Tests rank last, so they are not measured where source files fill all the `rows` of a report.
    A report needs the old versions' classes, for the faults that a change adds; features do not.
    `known` carries edits to the next call: typing leaves the other files as they were.
    """
    sorted_out = [_load_all(reader, selection, change, rows) for selection, change in changes]
    every = dict.fromkeys(texts for loaded, _, _ in sorted_out for texts in loaded)
    known = {} if known is None else known
    for texts in known.keys() - every:
        del known[texts]
    unknown = [texts for texts in every if texts not in known]
    edited = (texts for texts in unknown if not texts.may_be_no_edit)
    measurer = Measurer(reader.repository.cache_dir)
    versions = (version for texts in edited for version in texts.versions(old_tables))
    diffing = [partial(_diff, batch) for batch in batches(unknown, _DIFFED_AT_ONCE)]
    diffed = measurer.ahead((version for version in versions if version.text), diffing, meanwhile)
    hunks = dict(zip(unknown, chain.from_iterable(diffed), strict=True))
    for (selection, change), (loaded, skipped, tests) in zip(changes, sorted_out, strict=True):
        for texts in (texts for texts in loaded if texts not in known):
            try:
                known[texts] = _measure(measurer, texts, hunks[texts], old_tables)
            except UnmeasurableError as error:
                skipped.append(Skipped.because(texts.entry.file.path, error))
        edits = [edit for texts in loaded for edit in known.get(texts, ())]
        if rows and tests and sum(not edit.test for edit in edits) < rows:  # some were skipped
            yield from read_each_change(reader, [(selection, change)], old_tables=old_tables)
        else:
            yield ChangedFiles(edits, selection.listed(skipped), tests)


def _load_all(
    reader: TreeReader, selection: Selection, change: Change, rows: int | None
) -> tuple[list[_Texts], list[Skipped], list[str]]:
    """The files to measure, those that are skipped, and the tests that no row is left for."""
    skipped: list[Skipped] = []
    loaded: list[_Texts] = []
    for entry in change.entries:
        path = entry.file.path
        if reason := selection.reason_to_skip(entry.file):
            skipped.append(Skipped.because(path, reason))
            continue
        try:
            loaded.append(_load(reader, change, entry, selection.declared(path)))
        except UnmeasurableError as error:
            skipped.append(Skipped.because(path, error))
    edited = [texts for texts in loaded if not texts.may_be_no_edit]
    if rows is None or sum(not texts.is_test for texts in edited) < rows:
        return loaded, skipped, []
    tests = {path for t in edited if t.declared.is_plainly_test(path := t.entry.file.path, t.new)}
    return [texts for texts in loaded if texts.entry.file.path not in tests], skipped, sorted(tests)


def _load(reader: TreeReader, change: Change, entry: Entry, declared: Declared) -> _Texts:
    path = entry.file.path
    blobs = (entry.old_blob, *entry.other_blobs)
    parents = [reader.read(blob, most_bytes(path) + 1) if blob else b"" for blob in blobs]
    # A marker, a long line or a NUL added to ordinary source must not take it past a gate.
    if was_ordinary := parents[0] and not skip_reason(path, parents[0]):
        declared = declared._replace(overruled=(*declared.overruled, Skip.GENERATED, Skip.MINIFIED))
    try:
        new = read_source(reader, change.tree, entry.file, declared)
    except UnmeasurableError as error:
        if was_ordinary and error.cause is Skip.BINARY:
            raise UnmeasurableError(Skip.TURNED_BINARY) from error
        raise
    earlier = tuple(_earlier_text(path, content) for content in parents)
    return _Texts(entry, new, earlier, declared, declared.is_test(path, new))


def _earlier_text(path: str, content: bytes | None) -> bytes:
    if content is None:
        raise UnmeasurableError(Skip.EARLIER_MISSING)
    with suppress(UnmeasurableError):
        return source_text(path, content) if len(content) <= most_bytes(path) else b""
    return b""


def _diff(loaded: Sequence[_Texts]) -> list[list[Hunk]]:
    pairs = [
        (_without_gaps(old), _without_gaps(texts.new))
        if is_notebook(texts.entry.file.path)
        else (old, texts.new)
        for texts in loaded
        for old in texts.parents
    ]
    diffs, found = iter(diff_texts(pairs)), []
    for texts in loaded:
        hunks = [next(diffs) for _ in texts.parents]
        if is_notebook(texts.entry.file.path):
            hunks = [
                _with_gaps(*pair, texts.new) for pair in zip(hunks, texts.parents, strict=True)
            ]
        found.append(resolution_hunks(hunks[0], hunks[1:]))
    return found


def _without_gaps(text: bytes) -> bytes:
    """A notebook's outputs and prose are blank lines, whose coming and going is no change."""
    return b"".join(line + b"\n" for line in text.split(b"\n") if line)


def _with_gaps(hunks: list[Hunk], old: bytes, new: bytes) -> list[Hunk]:
    """Hunks of the texts `_without_gaps`, at the lines of the whole ones."""
    old_lines, new_lines = (
        [number for number, line in enumerate(text.split(b"\n")) if line] for text in (old, new)
    )
    spread = []
    for hunk in hunks:
        before, after = _runs(old_lines, hunk.old), _runs(new_lines, hunk.new)
        spread.append(Hunk(before[0], after[0]))
        spread += [Hunk(run, range(after[0].stop, after[0].stop)) for run in before[1:]]
        spread += [Hunk(range(before[-1].stop, before[-1].stop), run) for run in after[1:]]
    return spread


def _runs(lines: list[int], chosen: range) -> list[range]:
    if not chosen:
        place = lines[chosen.start - 1] + 1 if chosen.start else min(lines, default=0)
        return [range(place, place)]
    runs = (list(run) for _, run in groupby(chosen, lambda index: lines[index] - index))
    return [range(lines[run[0]], lines[run[-1]] + 1) for run in runs]


def _measure(
    measurer: Measurer, texts: _Texts, hunks: list[Hunk], old_tables: WantedTables
) -> list[Edit]:
    entry, path = texts.entry, texts.entry.file.path
    if not hunks and entry.other_blobs:
        raise UnmeasurableError(Skip.MERGED_CLEANLY)
    if not hunks and entry.file.blob is None and entry.old_path == path:
        return []  # only its timestamp differs from the index
    after, before = texts.versions(old_tables)
    new, old = measurer.code(after), None
    with suppress(UnmeasurableError):  # the new version is still worth scoring, as if all new
        old = measurer.code(before) if before.text else None
    return [Edit(path, entry.old_path, old, new, hunks, texts.is_test)]
