"""Runs seeded, self-contained tasks in parallel, behind a progress bar."""

import operator
from collections.abc import Hashable, Mapping
from typing import Any

from sdp_hook.parallel import run_in_order
from sdp_hook.terminal import progress_bar

Task = tuple[Any, ...]  # a module-level function, then its arguments


def run_tasks[Key: Hashable](
    description: str, tasks: Mapping[Key, Task], jobs: int = -1
) -> dict[Key, Any]:
    results = {}
    with progress_bar() as progress:
        outputs = run_in_order(operator.call, tasks.values(), jobs=jobs)
        for key, output in zip(tasks, outputs, strict=True):
            results[key] = output
            progress(description, len(results), len(tasks))
    return results
