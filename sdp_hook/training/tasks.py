"""Runs seeded, self-contained tasks through joblib, whichever backend is in force."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeVar

from joblib import Parallel, delayed

from sdp_hook.terminal import progress_bar

Key = TypeVar("Key", bound=Hashable)
Task = tuple[Any, ...]  # a module-level function, then its arguments


def run_tasks(description: str, tasks: Mapping[Key, Task], jobs: int = -1) -> dict[Key, Any]:
    calls = (delayed(function)(*arguments) for function, *arguments in tasks.values())
    results = {}
    with progress_bar(description) as progress:
        for key, result in zip(tasks, Parallel(jobs, return_as="generator")(calls), strict=True):
            results[key] = result
            progress(len(results), len(tasks))
    return results
