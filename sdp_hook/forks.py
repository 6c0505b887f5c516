"""Sharing tasks with copies of this process, which start in milliseconds. For Linux only."""

import os
import pickle
import select
import signal
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any, BinaryIO, NoReturn
lazy import fcntl

_PIPE_BYTES = 1 << 20  # so that a fork seldom waits for this process to finish a task of its own


class Forks[Result](ExitStack):
    """This process works too, and does whatever a fork fails to do: so errors are raised here."""

    def __init__(self, work: Callable[..., Result], tasks: Sequence[Sequence[Any]]) -> None:
        super().__init__()
        self._work, self._tasks = work, tasks
        self._pipes: list[BinaryIO] = []
        self._done: dict[int, Result] = {}
        self._counter: int | None = None  # a file whose shared position is the next free task

    def start(self, count: int) -> None:
        count = min(count, len(self._tasks))
        with suppress(OSError):  # without room for more processes, fewer will do
            file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - this is a stack
            self._counter = file.fileno()
            os.lseek(self._counter, count, os.SEEK_SET)
            for first in range(count):
                self._fork(first)

    def results(self) -> Iterator[Result]:
        for wanted in range(len(self._tasks)):
            while wanted not in self._done:
                if self._receive(0):
                    continue
                if (free := self._take()) >= len(self._tasks) and self._receive(None):
                    continue
                number = free if free < len(self._tasks) else wanted
                self._done[number] = self._work(*self._tasks[number])
            yield self._done.pop(wanted)

    def _take(self) -> int:
        if self._counter is None:
            return len(self._tasks)
        return os.lseek(self._counter, 1, os.SEEK_CUR) - 1

    def _receive(self, seconds: float | None) -> bool:
        """Whether a fork had a result, or has ended."""
        ready = select.select(self._pipes, [], [], seconds)[0] if self._pipes else []
        for pipe in ready:
            try:
                number, result = pickle.load(pipe)
                self._done[number] = result
            except EOFError, pickle.UnpicklingError:
                self._pipes.remove(pipe)
        return bool(ready)

    def _fork(self, first: int) -> None:
        reading, writing = os.pipe()
        self._pipes.append(self.enter_context(os.fdopen(reading, "rb")))
        with os.fdopen(writing, "wb") as outlet:
            with suppress(OSError):
                fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)  # type: ignore[attr-defined,unused-ignore]
            # Until the fork is in `_serve`, a signal would unwind this process's work there too.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
            try:
                # The only other threads listen to git, and hold no lock that a fork needs.
                with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                    process = os.fork()
                if not process:
                    self._serve(first, outlet)
                self.callback(_end, process)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _serve(self, number: int, outlet: BinaryIO) -> NoReturn:
        try:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwinding tidies up
            signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})
            _let_go_of_all_but(outlet.fileno(), self._counter)
            while number < len(self._tasks):
                outlet.write(pickle.dumps((number, self._work(*self._tasks[number]))))
                outlet.flush()
                number = self._take()
            outlet.close()
        finally:
            try:
                signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
            finally:
                os._exit(0)


def _let_go_of_all_but(*kept: int | None) -> None:
    """Whoever waits for one of the first process's pipes to close must not wait for a fork."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in {*map(int, os.listdir("/proc/self/fd"))} - {nothing, *kept}:  # noqa: PTH208
        os.dup2(nothing, descriptor, inheritable=descriptor < 3)


def _end(process: int) -> None:
    with suppress(ChildProcessError, ProcessLookupError):  # where SIGCHLD is ignored
        os.kill(process, signal.SIGTERM)
        os.waitpid(process, 0)
