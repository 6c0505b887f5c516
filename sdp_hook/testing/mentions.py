"""Who mentions which name, in all the code of a tree. It is cached by blob id.

A file is cut into units: its functions, its classes and its other statements, or else its test
cases. A row says that one unit holds one term. Rows are sorted by term, so finding who mentions a
name takes no longer in a large repository than in a small one.
"""

import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.cache_files import read_parts, write_parts
from metrics_extractors.git.repository import Repository, encode
from metrics_extractors.git.trees import Tree, TreeFile, TreeReader
from metrics_extractors.source.measure import METRICS_VERSION
from metrics_extractors.source.metrics.results import LineFact
from metrics_extractors.source.skipping import UnmeasurableError
from sdp_hook.features.file_summaries import SECONDS_A_FILE, ChosenFile
from sdp_hook.features.measured_code import Code
from sdp_hook.features.selection import Declared, read_source
from sdp_hook.features.workspace import Workspace
from sdp_hook.parallel import batches, jobs_for, run_in_order
from sdp_hook.testing.conventions import WORD, case_starts, imported_names, parts_of, subject_of

MENTIONS_VERSION = 3  # raise it whenever a file would give other units or terms

# A term is a name that the unit mentions, or one of these marks followed by a name.
DEFINES, IMPORTS, PART, SUBJECT = "=", "/", "~", "@"
CASE = "!"  # the term of every unit that is a test
CODE = "#"  # marks a file that holds more than tests

_BATCH_FILES = 60
_SAVE_FROM = 10  # reading fewer files again is quicker than writing the cache
_UNIT_BITS = np.uint64(32)
_CONSTRUCTOR = re.compile(r"__\w+|constructor|initialize|new|init|call|~\w+|operator.*")
_DECLARED = re.compile(r"""([\w$]+)['"]?\s*(?::[^=\n]{0,200})?=(?!=)|['"](\w+)['"]|type (\w+)""")

_Integers = NDArray[np.int64]
Rows = NDArray[np.uint64]


class Callee(NamedTuple):
    """How other code refers to a unit."""

    name: str  # empty if nothing can
    owner: str = ""  # its class


class Holders(NamedTuple):
    """Of one term, in order of file."""

    units: _Integers
    files: _Integers  # each once
    counts: _Integers  # of the units in each of those


class _Digest(NamedTuple):
    callees: list[str]  # "owner name", for each unit
    rows: Rows  # with the units numbered from 0


def line_callees(code: Code) -> list[Callee]:
    """For each line, what must be used for it to run."""
    callees, current = [], Callee("")
    for line in code.bare_lines:
        if line[:1].isalpha() or line[:1] == b"_":  # a statement starts
            declared = _DECLARED.search(line[:300].decode(errors="replace"))
            current = Callee(next(filter(None, declared.groups())) if declared else "")
        callees.append(current)
    for unit in sorted(code.metrics.classes, key=lambda unit: unit.line - unit.end_line):
        if not unit.name.startswith("<") and (names := WORD.findall(unit.name)):
            _fill(callees, unit.line, unit.end_line, Callee(names[-1]))
    covered = 0
    for function in code.metrics.functions:  # what is nested runs through what holds it
        if not function.anonymous and function.end_line > covered:
            *_, owner, name = ["", "", *WORD.findall(function.name.replace(".prototype.", "."))]
            is_implicit = owner and (name == owner or _CONSTRUCTOR.fullmatch(name))
            callee = Callee(owner) if is_implicit else Callee(name, owner)
            _fill(callees, function.line, function.end_line, callee)
            covered = function.end_line
    return callees


def _fill(callees: list[Callee], line: int, end_line: int, callee: Callee) -> None:
    callees[line - 1 : end_line] = [callee] * len(callees[line - 1 : end_line])


def _case_terms(text: str) -> set[str]:
    words = set(WORD.findall(text))
    return words | {PART + part for part in parts_of(" ".join(words))} | {CASE}


def _code_units(code: Code) -> Iterator[tuple[Callee, set[str]]]:
    bodies: dict[Callee, list[bytes]] = {}
    inner_tests = []
    facts = code.metrics.line_facts[:, [LineFact.IMPORT, LineFact.TEST]].tolist()
    for callee, line, (imports, tests) in zip(
        line_callees(code), code.bare_lines, facts, strict=False
    ):
        if tests:
            inner_tests.append(line)
        elif not imports:
            bodies.setdefault(callee, []).append(line)
    for callee, lines in bodies.items():
        if callee.name:
            words = set(WORD.findall(b"\n".join(lines).decode(errors="replace")))
            yield callee, words | {DEFINES + callee.name}
    if inner_tests:
        yield Callee(""), _case_terms(b"\n".join(inner_tests).decode(errors="replace"))


def _digest(path: str, source: bytes, declared: Declared) -> _Digest:
    text = source.decode(errors="replace")
    about = {IMPORTS + name for name in imported_names(text)}
    about |= {SUBJECT + part for part in subject_of(path)}
    units = [(Callee(""), about)]
    if declared.is_test(path, source) and (starts := case_starts(path, text)):
        spans = pairwise([0, *starts, len(text)])
        units += [(Callee(""), _case_terms(text[start:end])) for start, end in spans]
    else:
        about.add(CODE)
        units += _code_units(Code(path, source))
    rows = [_keys(terms) | np.uint64(number) for number, (_, terms) in enumerate(units)]
    return _Digest([f"{callee.owner} {callee.name}" for callee, _ in units], np.concatenate(rows))


def _keys(terms: Iterable[str]) -> Rows:
    return np.fromiter(map(zlib.crc32, map(encode, terms)), np.uint64) << _UNIT_BITS


def _digest_batch(repository: Repository, tree: Tree, jobs: Sequence[ChosenFile]) -> list[_Digest]:
    digests = []
    with TreeReader(repository) as reader:
        for file, declared in jobs:
            try:
                digests.append(_digest(file.path, read_source(reader, tree, file), declared))
            except UnmeasurableError:
                digests.append(_Digest([], np.zeros(0, np.uint64)))
    return digests


def _units_in(rows: Rows) -> _Integers:
    return rows.astype(np.uint32).astype(np.int64)


class Mentions:
    """Files are numbered by their place in `files`."""

    def __init__(self, workspace: Workspace, tree: Tree, files: Sequence[TreeFile]) -> None:
        self.paths = [file.path for file in files]
        self._holders: dict[str, Holders] = {}
        self._cache = workspace.repository.cache_dir / "mentions"
        self._stamp = repr([MENTIONS_VERSION, METRICS_VERSION]).encode()
        selection = workspace.selection(tree, ())
        jobs = [
            ChosenFile(file, Declared(test=selection.declared(file.path).test)) for file in files
        ]
        keys = [job.key or "" for job in jobs]
        known, sizes, self._callees, saved = self._load()
        numbers = {key: number for number, key in enumerate(keys) if key}
        owners = [numbers.get(key, -1) for key in known]
        pending = sorted(set(range(len(files))).difference(owners))
        fresh = [np.zeros(0, np.uint64)]
        for digest in self._read(workspace, tree, [jobs[number] for number in pending]):
            fresh.append(digest.rows + np.uint64(len(self._callees)))
            self._callees += digest.callees
            sizes.append(len(digest.callees))
        owners += pending
        self._rows = (saved, np.sort(np.concatenate(fresh)))
        self.file_of: _Integers = np.repeat(np.array(owners, np.int64), sizes)  # -1 if it is gone
        if sum(bool(keys[number]) for number in pending) >= _SAVE_FROM:
            self._save([keys[number] if number >= 0 else "" for number in owners], sizes)

    def holders(self, term: str) -> Holders:
        if term not in self._holders:
            first = _keys([term])[0]
            last = first | np.uint64(0xFFFFFFFF)
            found = [
                rows[rows.searchsorted(first) : rows.searchsorted(last)] for rows in self._rows
            ]
            units = _units_in(np.concatenate(found))
            units = units[self.file_of[units] >= 0]
            units = units[np.argsort(self.file_of[units], kind="stable")]  # not the cache's order
            files, counts = np.unique(self.file_of[units], return_counts=True)
            self._holders[term] = Holders(units, files, counts)
        return self._holders[term]

    def counts(self, term: str) -> _Integers:
        """For each file, how many of its units hold the term."""
        holders, counts = self.holders(term), np.zeros(len(self.paths), np.int64)
        counts[holders.files] = holders.counts
        return counts

    def callee(self, unit: int) -> Callee:
        owner, name = self._callees[unit].split(" ")
        return Callee(name, owner)

    def _read(self, workspace: Workspace, tree: Tree, files: list[ChosenFile]) -> Iterator[_Digest]:
        tasks = [(workspace.repository, tree, batch) for batch in batches(files, _BATCH_FILES)]
        results = run_in_order(_digest_batch, tasks, jobs=jobs_for(len(files) * SECONDS_A_FILE))
        for done, digest in enumerate(chain.from_iterable(results), 1):
            workspace.progress("Reading files", done, len(files))
            yield digest

    def _load(self) -> tuple[list[str], list[int], list[str], Rows]:
        parts = read_parts(self._cache, 4)
        if not parts or parts[0] != self._stamp:
            return [], [], [], np.zeros(0, np.uint64)
        keys, sizes = json.loads(bytes(parts[1]))
        return keys, sizes, str(parts[2], "utf-8").splitlines(), np.frombuffer(parts[3], np.uint64)

    def _save(self, keys: list[str], sizes: list[int]) -> None:
        """Leaves out the files without a key: those that are gone, and those not yet staged."""
        is_kept = np.repeat(np.array([bool(key) for key in keys]), sizes)
        rows = np.sort(np.concatenate(self._rows), kind="stable")
        rows = rows[is_kept[_units_in(rows)]]
        rows -= np.cumsum(~is_kept).astype(np.uint64)[_units_in(rows)]
        kept = [(key, size) for key, size in zip(keys, sizes, strict=True) if key]
        listing = json.dumps(list(zip(*kept, strict=True))).encode()
        callees = "\n".join(self._callees[unit] for unit in np.flatnonzero(is_kept).tolist())
        parts = (self._stamp, listing, callees.encode(), rows.tobytes())
        write_parts(self._cache, [memoryview(part) for part in parts])
