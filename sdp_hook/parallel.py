"""Spreading independent tasks over cores, or over whatever backend joblib has been given."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def run_in_order(
    work: Callable[..., Result], tasks: Iterable[Sequence[Any]], *, jobs: int = -1
) -> Iterator[Result]:
    """Yields `work(*task)` for each task, as soon as it and those before it are done."""
    if jobs == 1:
        return (work(*task) for task in tasks)
    from joblib import Parallel, delayed

    # Workers start as `python -m`, which would import from the repository being scored.
    os.environ["PYTHONSAFEPATH"] = "1"
    results: Iterator[Result] = Parallel(jobs, return_as="generator")(
        delayed(work)(*task) for task in tasks
    )
    return results
