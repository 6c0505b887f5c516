"""What a scan needs from each file, measured on all cores and cached by blob id."""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any, NamedTuple

from metrics_extractors.cache_files import read_parts, write_parts
from metrics_extractors.git.repository import Repository
from metrics_extractors.git.trees import Tree, TreeFile, TreeReader
from metrics_extractors.source.measure import METRICS_VERSION
from metrics_extractors.source.skipping import Skip, UnmeasurableError
from sdp_hook import __version__
from sdp_hook.features import FEATURE_VERSION, Features
from sdp_hook.features.code_inputs import code_features
from sdp_hook.features.measured_code import Code
from sdp_hook.features.paper_scores import PaperModels, PaperScores
from sdp_hook.features.selection import Declared, read_source
from sdp_hook.features.workspace import Workspace
from sdp_hook.parallel import fair_batches, jobs_for, started
from sdp_hook.predictors.fusion import FUNCTION_CUT
from sdp_hook.predictors.model_file import model_bytes
from sdp_hook.report import Skipped
from sdp_hook.wording import quoted_line

_BATCH_FILES = 40
SECONDS_A_FILE = 0.006


class Summary(NamedTuple):
    """Plain data, so that it survives JSON."""

    language: str
    lines: int
    partial: bool
    basic: bool
    faults: Sequence[float]
    defective: tuple[float, bool, int, int]
    functions: Sequence[tuple[str, int, int, int, None, bool]]  # riskiest first
    features: Features
    quote: str = ""  # the first line of the riskiest function
    test: bool = False


class ChosenFile(NamedTuple):
    file: TreeFile
    declared: Declared

    @property
    def key(self) -> str | None:
        if self.file.blob is None:
            return None
        return " ".join([self.file.blob, *map(str, self.declared), self.file.path])


_Summarised = Summary | Skipped | None  # None for a test that was not asked for
_LASTING_REASONS = (Skip.NOT_SOURCE, Skip.GENERATED, Skip.MINIFIED, Skip.BINARY, Skip.TOO_LARGE)


def _summarise(code: Code, inputs: PaperScores, scores: PaperScores, test: bool) -> Summary:
    """`inputs` are the frozen models' scores, and `scores` the shown ones'."""
    metrics = code.metrics
    ranked = sorted(
        inputs.functions, key=lambda at: -_function_weight(code, at, inputs.functions[at])
    )
    functions, flagged = ((at, metrics.functions[at]) for at in ranked), scores.flagged
    return Summary(
        metrics.language,
        metrics.lines,
        metrics.partial,
        metrics.basic,
        (scores.faults.delme, scores.faults.nelme),
        astuple(scores.defective),
        [
            (
                f.name,
                code.file_line(f.line),
                code.file_line(f.end_line),
                f.complexity,
                None,
                at in flagged,
            )
            for at, f in functions
        ],
        {name: float(value) for name, value in code_features(code, inputs).items()},
        quoted_line(code.text, metrics.functions[ranked[0]].line) if ranked else "",
        test,
    )


def _function_weight(code: Code, index: int, defective: float) -> float:
    return code.metrics.functions[index].complexity + defective  # the score breaks ties


def summarise_files(
    workspace: Workspace,
    tree: Tree,
    jobs: Sequence[ChosenFile],
    models: tuple[PaperModels, PaperModels],
    cache: dict[str, Any],
    *,
    parallel: bool = True,
    tests: bool = True,
    meanwhile: Callable[[], object] = lambda: None,
) -> Mapping[str, _Summarised]:
    """Outcomes by path. `cache` is read, and gains what was measured while `meanwhile` ran."""
    outcomes: dict[str, _Summarised] = {}
    for job in jobs:
        path, key = job.file.path, job.key
        if not tests and f"test {key}" in cache:
            outcomes[path] = None
        elif key in cache:
            known = cache[key] = cache.pop(key)  # the cache keeps its latest entries
            outcomes[path] = (
                Skipped.because(path, Skip(known)) if isinstance(known, str) else Summary(*known)
            )
    pending = [job for job in jobs if job.file.path not in outcomes]
    workers = jobs_for(len(pending) * SECONDS_A_FILE) if parallel else 1
    shares = fair_batches(pending, _BATCH_FILES, workers)
    tasks = [(workspace.repository, tree, batch, models, tests) for batch in shares]
    with started(_summarise_batch, tasks, jobs=workers) as results:
        meanwhile()
        for batch, found in zip(shares, results, strict=True):
            outcomes |= found
            for job in (job for job in batch if job.key):
                if isinstance(outcome := found[job.file.path], Summary):
                    cache[str(job.key)] = outcome
                elif outcome is None:
                    cache[f"test {job.key}"] = True
                elif outcome.reason in _LASTING_REASONS:
                    cache[str(job.key)] = outcome.reason
            workspace.progress("Measuring files", len(outcomes), len(jobs))
    return outcomes


def _summarise_batch(
    repository: Repository,
    tree: Tree,
    jobs: Sequence[ChosenFile],
    models: tuple[PaperModels, PaperModels],
    tests: bool,
) -> dict[str, _Summarised]:
    outcomes: dict[str, _Summarised] = {}
    codes: dict[tuple[str, bool], Code] = {}
    with TreeReader(repository) as reader:
        for file, declared in jobs:
            try:
                text = read_source(reader, tree, file, declared)
                if not tests and declared.is_plainly_test(file.path, text):
                    outcomes[file.path] = None
                else:
                    is_test = declared.is_test(file.path, text)
                    codes[file.path, is_test] = Code(file.path, text, declared.language)
            except UnmeasurableError as error:
                outcomes[file.path] = Skipped.because(file.path, error)
    (frozen, shown), whole = models, [(code, None) for code in codes.values()]
    inputs = frozen.score_each(whole)
    scores = inputs if shown is frozen else shown.score_each(whole)
    for at, ((path, is_test), code) in enumerate(codes.items()):
        outcomes[path] = _summarise(code, inputs[at], scores[at], is_test)
    return outcomes


_SPARE_ENTRIES = 20_000


@contextmanager
def scan_cache(repository: Repository, models: Sequence[PaperModels]) -> Iterator[dict[str, Any]]:
    """Entries to read and add to. They are saved on the way out, after an interruption too."""
    path = repository.cache_dir / "scan"
    checksums = [zlib.crc32(model_bytes(file)) for papers in models for file in papers.files]
    stamp = repr([__version__, METRICS_VERSION, FEATURE_VERSION, FUNCTION_CUT, *checksums]).encode()
    entries = _load(path, stamp)
    known = len(entries)
    try:
        yield entries
    finally:
        if added := len(entries) - known:
            # Entries in use are last, so only those of old versions of files are dropped.
            excess = min(added, max(known - _SPARE_ENTRIES, 0))
            _save(path, stamp, dict(list(entries.items())[excess:]))


def _load(path: Path, stamp: bytes) -> dict[str, Any]:
    if (saved := read_parts(path, 2)) and saved[0] == stamp:
        with suppress(zlib.error):
            return dict(json.loads(zlib.decompress(saved[1])))
    return {}


def _save(path: Path, stamp: bytes, entries: dict[str, Any]) -> None:
    content = zlib.compress(json.dumps(entries).encode(), 1)
    write_parts(path, [memoryview(stamp), memoryview(content)])
