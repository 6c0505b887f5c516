"""Running joblib's tasks on a Dask cluster."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from distributed import Client, KilledWorker
from joblib import ParallelBackendBase, parallel_config
from joblib.parallel import SequentialBackend

from metrics_extractors.errors import UserError
from sdp_hook import __version__
from sdp_hook.scoring.features import FEATURE_VERSION
from sdp_hook.terminal import warn

CONNECT_SECONDS = 10
WORKER_SECONDS = 120

_RELEASE = f"sdp-hook {__version__} (features {FEATURE_VERSION})"
_ONE_TASK = threading.Lock()  # the threads of a worker would share its parsers


class DaskBackend(ParallelBackendBase):  # type: ignore[misc]
    """Submits each task with its arguments, so that the scheduler can repeat it anywhere.

    joblib's own Dask backend leaves the only copy of a large argument on one worker, so the whole
    run fails when that worker dies.
    """

    supports_retrieve_callback = True
    default_n_jobs = -1

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self._client = client

    def effective_n_jobs(self, n_jobs: int) -> int:
        # Given one job, joblib runs everything in this process.
        return 1 if n_jobs == 1 else max(2, sum(self._client.nthreads().values()))

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        future = self._client.submit(_run_task, func, _RELEASE, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        try:
            return future.result()
        except KilledWorker as error:
            raise UserError(
                "a task ended every worker that ran it; see their logs, or give them more memory"
            ) from error

    def get_nested_backend(self) -> tuple[Any, None]:
        """What a task spawns may need the clone on that task's machine."""
        return SequentialBackend(nesting_level=1), None


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Inside the block, joblib sends its tasks to the scheduler at `address`."""
    with _connect(address.strip()) as client:
        _wait_for_a_worker(client)
        try:
            with parallel_config(backend=DaskBackend(client)):
                yield
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise UserError("the scheduler was lost; start it, and run this again") from error


def _connect(address: str) -> Any:
    if not address:
        raise UserError("--scheduler is empty; if it comes from a variable, that is not set")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # failures become one line
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UserError(
            f"no Dask scheduler answers at {address}; give the address that `dask scheduler` "
            "prints, such as tcp://HOST:8786"
        ) from error


def _wait_for_a_worker(client: Any) -> None:
    if client.nthreads():
        return
    warn("waiting for a worker to join the scheduler")
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        raise UserError("the scheduler has no workers; start some with `dask worker`") from error


def _run_task(task: Callable[[], Any], release: str) -> Any:
    """Checked for each task, since workers may join at any time."""
    if release != _RELEASE:
        raise UserError(f"a worker runs {_RELEASE}, not {release}; install the same one everywhere")
    with _ONE_TASK:
        return task()
