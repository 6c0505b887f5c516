"""One version of one file, measured: once, on any core, and kept for later runs."""

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.source.measure import measure
from metrics_extractors.source.metrics.results import (
    FunctionMetrics,
    LineFact,
    SourceMetrics,
    WantedTables,
)
from metrics_extractors.source.metrics_cache import keep_metrics, kept_metrics
from metrics_extractors.source.skipping import UnmeasurableError
from sdp_hook import __version__
from sdp_hook.parallel import batches, jobs_for, started

NO_FUNCTION = -1
_SPACES = b" \t\r\f\v"
_REMEMBERED = 256
_WORTH_KEEPING = 5000  # bytes; a smaller text takes a millisecond or two to measure
_MOST_KEPT = 500  # a wider change would only displace what later ones need
_MOST_TASKS = 200


def squeeze(text: bytes) -> bytes:
    return text.translate(None, _SPACES + b"\n")


def squeeze_lines(text: bytes) -> list[bytes]:
    return text.translate(None, _SPACES).split(b"\n")


def pushed_lines(text: bytes) -> dict[int, int]:
    """Of a notebook's code: the lines that stand elsewhere in its file."""
    return getattr(text, "pushed", {})


def _is_trivial(function: FunctionMetrics) -> bool:
    """A closure that reads as part of the statement that holds it."""
    lines = function.end_line - function.line + 1
    is_slight = function.complexity < 5 if lines == 1 else function.complexity == 1 and lines <= 5
    return is_slight and (function.anonymous or function.is_closure)


class Code:
    def __init__(
        self,
        path: str,
        text: bytes,
        declared: str | None = None,
        metrics: SourceMetrics | None = None,
    ) -> None:
        self.text = text
        self.metrics = metrics or measure(path, text, declared)

    @cached_property
    def bare_text(self) -> bytes:
        """The text without comments and docstrings, with every line where it was."""
        pieces, position = [], 0
        for start, end in sorted(self.metrics.comment_spans.tolist()):
            start = max(start, position)
            pieces += [
                self.text[position:start],
                b"\n" * self.text.count(b"\n", start, end) or b" ",
            ]
            position = max(end, position)
        return b"".join([*pieces, self.text[position:]])

    @cached_property
    def bare_lines(self) -> list[bytes]:
        return self.bare_text.split(b"\n")

    @cached_property
    def squeezed_lines(self) -> list[bytes]:
        return squeeze_lines(self.bare_text)

    @cached_property
    def is_code(self) -> NDArray[np.bool_]:
        """Per line: it holds code, and is not part of a test inside a source file."""
        facts = self.metrics.line_facts
        code: NDArray[np.bool_] = facts[:, LineFact.CODE] > facts[:, LineFact.TEST]
        return code

    @cached_property
    def owners(self) -> NDArray[np.int64]:
        """Per line, the index of the innermost function. A trivial closure displaces none."""
        owners = np.full(len(self.metrics.line_facts), NO_FUNCTION)
        functions = self.metrics.functions
        for index in sorted(range(len(functions)), key=lambda at: not _is_trivial(functions[at])):
            owners[functions[index].line - 1 : functions[index].end_line] = index
        return owners

    def file_line(self, line: int) -> int:
        """Where the file has this line, from 1. Only a tightly saved notebook has it elsewhere."""
        return pushed_lines(self.text).get(line - 1, line - 1) + 1

    def function_at(self, line_index: int) -> FunctionMetrics | None:
        owner = self.owners[line_index] if line_index < len(self.owners) else NO_FUNCTION
        return None if owner == NO_FUNCTION else self.metrics.functions[owner]


def measuring_seconds(files: int, size: int) -> float:
    """Roughly, for files of this many bytes in all."""
    return files * 0.001 + size / 4e6


class Version(NamedTuple):
    path: str
    text: bytes
    declared: str | None = None
    blob: str | None = None  # the one that `text` was read from
    tables: WantedTables = WantedTables.BOTH  # those that are needed

    @property
    def whole(self) -> Version:
        return self._replace(tables=WantedTables.BOTH)

    @property
    def key(self) -> Hashable:
        """Notebooks with the same code can hold it at different lines."""
        return self.path, self.text, self.declared, self.tables, *pushed_lines(self.text).items()


# Neighbouring commits, and edits in an editor, measure the same text again and again.
_remembered: dict[Hashable, Code] = {}
forget_measured = _remembered.clear


class Measurer:
    """Gives each version's `Code`. Those of blobs are kept in `cache_dir`, if there is one."""

    def __init__(self, cache_dir: Path | None = None) -> None:
        self._cache_dir = cache_dir
        self._codes: dict[Hashable, Code] = {}

    def code(self, version: Version) -> Code:
        return self._known(version) or self._adopt(version, self._measure(version))

    def ahead[Result](
        self,
        versions: Iterable[Version],
        chores: Sequence[Callable[[], Result]],
        meanwhile: Callable[[], object],
    ) -> list[Result]:
        """If it pays, other cores measure these and do the chores while `meanwhile` runs."""
        by_key = {version.key: version for version in versions}
        distinct = (v for v in by_key.values() if by_key.get(v.whole.key, v) is v)
        unknown = sorted((v for v in distinct if not self._known(v)), key=lambda v: -len(v.text))
        jobs = jobs_for(measuring_seconds(len(unknown), sum(len(v.text) for v in unknown)))
        shared = batches(unknown, len(unknown) // _MOST_TASKS + 1) if jobs != 1 else []
        self._cache_dir = self._cache_dir if len(unknown) <= _MOST_KEPT else None
        measuring = [partial(Measurer(self._cache_dir)._measure_all, batch) for batch in shared]
        results: Iterator[Any]
        with started(operator.call, zip([*measuring, *chores]), jobs=jobs) as results:
            meanwhile()
            for batch in shared:
                for at, metrics in next(results).items():
                    self._adopt(batch[at], metrics)
            return list(results)

    def _measure_all(self, versions: Sequence[Version]) -> dict[int, SourceMetrics]:
        found = {}
        for at, version in enumerate(versions):
            with suppress(UnmeasurableError):  # `code` will say why
                found[at] = self._measure(version)
        return found

    def _known(self, version: Version) -> Code | None:
        serving = dict.fromkeys((version.whole, version))
        for each in serving:
            if code := self._codes.get(each.key) or _remembered.get(each.key):
                return self._remember(each, code)
        for each in serving:
            if (place := self._place(each)) and (metrics := kept_metrics(*place)):
                return self._adopt(each, metrics)
        return None

    def _measure(self, version: Version) -> SourceMetrics:
        metrics = measure(version.path, version.text, version.declared, version.tables)
        if place := self._place(version):
            keep_metrics(*place, metrics)
        return metrics

    def _place(self, version: Version) -> tuple[Path, str] | None:
        path, text, declared, blob, tables = version
        if not (self._cache_dir and blob and tables and len(text) >= _WORTH_KEEPING):
            return None
        return self._cache_dir, ascii((__version__, blob, path, declared, tables.value))

    def _adopt(self, version: Version, metrics: SourceMetrics) -> Code:
        return self._remember(version, Code(*version[:3], metrics))

    def _remember(self, version: Version, code: Code) -> Code:
        key = version.key
        _remembered.pop(key, None)
        self._codes[key] = _remembered[key] = code
        if len(_remembered) > _REMEMBERED:
            for oldest in list(_remembered)[: _REMEMBERED // 4]:
                _remembered.pop(oldest, None)
        return code
