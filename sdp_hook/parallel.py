"""Spreading independent tasks over cores, or over whatever backend joblib has been given."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
lazy from multiprocessing import current_process

lazy from joblib import Parallel, delayed

lazy from sdp_hook.forks import Forks

Progress = Callable[[str, int, int], None]  # called with the stage, its steps done, and in all

# The seconds of work that repay one more process: a copy of this one, or a new interpreter.
_WORTH_A_FORK = 0.004
_WORTH_WORKERS = 1.5
_FEWEST_TASKS = 12

_may_fork = False
_may_spawn = True
_is_sharing = False  # the cores are taken, so a task's own tasks run where it does
_path_lock = threading.RLock()
_earlier_values: list[str | None] = []


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def batches[Item](items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def fair_batches[Item](items: Sequence[Item], most: int, jobs: int) -> list[Sequence[Item]]:
    """Small enough for the cores to finish at about the same time."""
    return batches(items, most if jobs == 1 else min(len(items) // _FEWEST_TASKS + 1, most))


def in_background[Result](work: Callable[[], Result]) -> Callable[[], Result]:
    """Starts work that mostly waits for a program. Call what it returns to get the result."""
    results: list[Result] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    def wait() -> Result:
        thread.join()
        if errors:
            raise errors[0]
        return results[0]

    (thread := threading.Thread(target=attempt, daemon=True)).start()
    return wait


def own_the_process() -> None:
    """For a program, before it imports NumPy. Only on Linux do system libraries survive a fork."""
    global _may_fork
    # The matrices are small: a BLAS thread pool costs more to start than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # importing and parsing make many objects, and few cycles
    _may_fork = sys.platform == "linux" and hasattr(os, "fork")


def spawn_no_workers() -> None:
    """For a program that must answer soon, or stay small: `jobs_for` then counts on forks alone."""
    global _may_spawn
    _may_spawn = False


def _can_fork() -> bool:
    # Whoever imported joblib may have given it a backend, or started OpenMP's threads.
    is_main = threading.current_thread() is threading.main_thread()
    return _may_fork and is_main and "joblib" not in sys.modules


def jobs_for(seconds: float) -> int:
    """The `jobs` for tasks that would take one core about this long."""
    if _is_sharing:
        return 1
    if _can_fork():
        return min(1 + int((seconds / _WORTH_A_FORK) ** 0.5), _cores())
    return -1 if _may_spawn and seconds >= _WORTH_WORKERS else 1


def _cores() -> int:
    cores = len(os.sched_getaffinity(0))  # type: ignore[attr-defined,unused-ignore]
    with suppress(OSError, ValueError):  # a container sees all its host's
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, -(-quota // period))
    return cores


def run_in_order[Result](
    work: Callable[..., Result], tasks: Iterable[Sequence[Any]], *, jobs: int = -1
) -> Iterator[Result]:
    """Yields `work(*task)` for each task, as soon as it and those before it are done."""
    with started(work, tasks, jobs=jobs) as results:
        yield from results


@contextmanager
def started[Result](
    work: Callable[..., Result], tasks: Iterable[Sequence[Any]], *, jobs: int = -1
) -> Iterator[Iterator[Result]]:
    """`run_in_order` for a caller with other things to do first: forks set to work at once."""
    global _is_sharing
    if jobs == 1 or _is_sharing:
        yield (work(*task) for task in tasks)
    elif not _can_fork():
        yield _run_in_workers(work, tasks, jobs)
    else:
        _is_sharing = True
        try:
            with Forks(work, list(tasks)) as forks:
                forks.start((_cores() if jobs < 0 else jobs) - 1)
                yield forks.results()
        finally:
            _is_sharing = False


def _run_in_workers[Result](
    work: Callable[..., Result], tasks: Iterable[Sequence[Any]], jobs: int
) -> Iterator[Result]:
    if current_process().daemon:  # it may have no children, and joblib would print a warning
        jobs = 1
    pool = Parallel(jobs, return_as="generator", initializer=_follow, initargs=(os.getpid(),))
    with _safe_path():
        with _ignoring_ctrl_c():
            results = pool(delayed(work)(*task) for task in tasks)
        yield from results


@contextmanager
def _safe_path() -> Iterator[None]:
    """Workers start as `python -m`, which would import from the repository being scored."""
    with _path_lock:
        _earlier_values.append(os.environ.get("PYTHONSAFEPATH"))
        os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        with _path_lock:  # of runs in several threads, the last to end restores the caller's value
            if (earlier := _earlier_values.pop()) is None:
                os.environ.pop("PYTHONSAFEPATH", None)
            else:
                os.environ["PYTHONSAFEPATH"] = earlier


def _follow(parent: int) -> None:
    """The workers of a killed run would hold its output open, and whoever reads that would wait."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # on Windows a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Workers started here inherit that, so they print no traceback; this process ends them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
