"""What a scan needs from each file, measured on all cores and cached by blob id."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from metrics_extractors.history.git import Repository
from metrics_extractors.history.trees import Tree, TreeFile, TreeReader
from metrics_extractors.source.limits import UnmeasurableError
from sdp_hook.parallel import batches, run_in_order
from sdp_hook.scoring.code import Code
from sdp_hook.scoring.features import Features
from sdp_hook.scoring.features.code import code_features
from sdp_hook.scoring.papers import PaperModels
from sdp_hook.scoring.selection import Unscorable, read_source
from sdp_hook.terminal import progress_bar

_BATCH_FILES = 40
_PARALLEL_FROM = 250  # below this, starting workers takes longer than they save


class Summary(NamedTuple):
    """Plain data, so that it survives JSON."""

    language: str
    lines: int
    partial: bool
    basic: bool
    faults: Sequence[float]
    defective: tuple[float, bool]
    functions: Sequence[tuple[str, int, int, int]]  # riskiest first
    features: Features


class Job(NamedTuple):
    file: TreeFile
    overruled: Collection[str]

    @property
    def key(self) -> str | None:
        if self.file.blob is None:
            return None
        return " ".join([self.file.blob, *self.overruled, self.file.path])


Outcome = Summary | str  # or the reason for skipping the file
_LASTING_REASONS = ("not source code", "generated", "minified", "binary", "too large")


def summarise(code: Code, frozen: PaperModels, shown: PaperModels) -> Summary:
    inputs = frozen.score(code)
    scores = inputs if shown is frozen else shown.score(code)
    metrics = code.metrics
    ranked = sorted(
        inputs.functions, key=lambda at: -_function_weight(code, at, inputs.functions[at])
    )
    functions = (metrics.functions[index] for index in ranked)
    return Summary(
        metrics.language,
        metrics.lines,
        metrics.partial,
        metrics.basic,
        (scores.faults.delme, scores.faults.nelme),
        (scores.defective.score, scores.defective.verdict),
        [(f.name, f.line, f.end_line, f.complexity) for f in functions],
        {name: float(value) for name, value in code_features(code, inputs).items()},
    )


def _function_weight(code: Code, index: int, defective: float) -> float:
    return code.metrics.functions[index].complexity + defective  # the score breaks ties


def summarise_files(
    reader: TreeReader,
    tree: Tree,
    jobs: Sequence[Job],
    models: tuple[PaperModels, PaperModels],
    cache: dict[str, Any],
    *,
    parallel: bool = True,
) -> Mapping[str, Outcome]:
    """Outcomes by path. `cache` is read, and gains what was measured."""
    outcomes: dict[str, Outcome] = {}
    for job in jobs:
        if (key := job.key) in cache:
            known = cache[key] = cache.pop(key)  # the cache keeps its latest entries
            outcomes[job.file.path] = known if isinstance(known, str) else Summary(*known)
    pending = [job for job in jobs if job.file.path not in outcomes]
    tasks = [(reader.repository, tree, batch, models) for batch in batches(pending, _BATCH_FILES)]
    results = run_in_order(
        _summarise_batch, tasks, jobs=-1 if parallel and len(pending) >= _PARALLEL_FROM else 1
    )
    with progress_bar("Measuring files") as progress:
        for job, outcome in zip(pending, (o for batch in results for o in batch), strict=True):
            outcomes[job.file.path] = outcome
            if job.key and (isinstance(outcome, Summary) or outcome in _LASTING_REASONS):
                cache[job.key] = outcome
            progress(len(outcomes), len(jobs))
    return outcomes


def _summarise_batch(
    repository: Repository, tree: Tree, jobs: Sequence[Job], models: tuple[PaperModels, PaperModels]
) -> list[Outcome]:
    with TreeReader(repository) as reader:
        return list(_outcomes(reader, tree, jobs, models))


def _outcomes(
    reader: TreeReader, tree: Tree, jobs: Sequence[Job], models: tuple[PaperModels, PaperModels]
) -> Iterator[Outcome]:
    for file, overruled in jobs:
        try:
            yield summarise(Code(file.path, read_source(reader, tree, file, overruled)), *models)
        except (Unscorable, UnmeasurableError) as error:
            yield str(error)
