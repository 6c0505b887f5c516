"""A hook's work runs in a second process, so that neither a crash nor a stall stops a commit.

C code can exit with any status, and can outlast any signal handler. So the worker writes its
verdict into shared memory, and the first process, which loads nothing heavy, keeps the time.
"""

import gc
import mmap
import os
import re
import select
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import NoReturn, Protocol
lazy import fcntl
lazy import subprocess
lazy import tempfile

from metrics_extractors.errors import UserError, describe_failure
from sdp_hook.terminal import warn
lazy from metrics_extractors.git.repository import Repository
lazy from metrics_extractors.git.trees import Tree, TreeReader
lazy from metrics_extractors.source.encoding import normalise
lazy from sdp_hook.settings import OWN_FILE, PROJECT_FILE, load_settings

_STARTED = time.monotonic()
_LIMIT_SECONDS = 5.0
# These come out of the limit.
_SCORING_SECONDS = 1.5  # left once indexing has to pause
_STOPPING_SECONDS = 0.6  # for starting Python, and for the worker to tidy up and be killed
_TIDYING_SECONDS = 0.3
_SPAWNED = "SDP_HOOK_WORKER"
_ERASE_PROGRESS_BAR = "\r\x1b[K\x1b[?25h"


class Fact(IntEnum):
    """What the worker can tell the guard: a byte each, which is zero until told."""

    IS_GATE = 0
    IS_UNHURRIED = 1  # the time limit does not apply
    IS_RECORDING = 2  # the report is out, and no gate has tripped
    STATUS = 3


_facts: bytearray | mmap.mmap = bytearray(len(Fact))


def tell(fact: Fact, value: int = True) -> None:
    _facts[fact] = value + 1


def _told(fact: Fact) -> int | None:
    return _facts[fact] - 1 if _facts[fact] else None


def indexing_seconds() -> float:
    """How much longer an advisory hook may spend on work that a later run can take up."""
    return _seconds_left() - _SCORING_SECONDS


def _limit() -> float:
    with suppress(KeyError, ValueError):
        if (seconds := float(os.environ["SDP_HOOK_SECONDS"])) > 0:
            return min(seconds, 86_400)
    return _LIMIT_SECONDS


def _seconds_left() -> float:
    return _STARTED + _limit() - time.monotonic()


def run_guarded(command: Callable[[], object], arguments: Sequence[str]) -> NoReturn:
    """`command` ends in SystemExit. Any other end is a failure, which only a gate passes on."""
    global _facts
    start = Path.cwd()

    def is_gate() -> bool:
        if _told(Fact.IS_GATE) is None:
            tell(Fact.IS_GATE, _looks_like_gate(arguments, start))
        return bool(_told(Fact.IS_GATE))

    def fail(cause: str) -> int:
        if _told(Fact.IS_RECORDING):
            warn(f"recording failed: {cause}")
            return 0
        warn(f"the gate could not judge: {cause}" if is_gate() else f"nothing was scored: {cause}")
        return 2 if is_gate() else 0

    try:
        worker: _Worker | None = None
        if os.environ.pop(_SPAWNED, None):
            _facts = mmap.mmap(0, len(Fact))
        else:
            worker = _Forked.start() if hasattr(os, "fork") else _Spawned(arguments)
        if worker is None:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwinding saves the caches
            command()
        else:
            _supervise(worker, is_gate)
    except SystemExit as end:
        # Typer too exits with 1 and 2, for an argument or a stream that it cannot use.
        status = 130 if end.code == 130 else 0
        if end.code in (1, 2) and is_gate():
            status = int(end.code)
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        if os.environ.get("SDP_HOOK_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        status = fail(describe_failure(error))
    if status <= 2:  # an interrupted worker has no verdict
        tell(Fact.STATUS, status)
    # Taking the interpreter apart takes longer than a small parse, and only joblib needs it.
    # The git hook's launcher must see a refusal, to tell it from a Python that cannot start.
    if not status and hasattr(os, "fork") and "joblib" not in sys.modules:
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        os._exit(status)
    sys.exit(status)


class _Worker(Protocol):
    def has_ended(self, seconds: float | None) -> bool: ...

    def stop(self) -> int:
        """Ends it and all that it started. Returns its exit status."""


def _supervise(worker: _Worker, is_gate: Callable[[], bool]) -> NoReturn:
    try:
        for name in ("SIGTERM", "SIGHUP"):
            if hasattr(signal, name) and signal.getsignal(signal.Signals[name]) == signal.SIG_DFL:
                signal.signal(signal.Signals[name], signal.default_int_handler)
        # Half way, there is still time to read the settings if the worker has not.
        has_ended = worker.has_ended(_limit() / 2 - _STOPPING_SECONDS)
        if not has_ended and not is_gate():
            has_ended = worker.has_ended(_seconds_left() - _STOPPING_SECONDS)
        if not has_ended and (is_gate() or _told(Fact.IS_UNHURRIED)):
            has_ended = worker.has_ended(None)
    finally:
        status = worker.stop()
    if (verdict := _told(Fact.STATUS)) is not None:
        sys.exit(verdict)
    if sys.stderr.isatty() and os.name == "posix" and "PRE_COMMIT" not in os.environ:
        sys.stderr.write(_ERASE_PROGRESS_BAR)
    if has_ended:
        raise UserError(
            f"it was ended by signal {-status}" if status < 0 else f"it ended with status {status}"
        )
    advice = "" if _told(Fact.IS_RECORDING) else "; `sdp-hook check` has no time limit"
    raise UserError(f"it needs more than {_limit():g} s{advice}")


class _Forked:
    """Leads a process group of its own, and holds one end of a pipe for as long as it lives."""

    def __init__(self, process: int, lifeline: int) -> None:
        self._process, self._lifeline = process, lifeline

    @classmethod
    def start(cls) -> _Forked | None:
        """Returns twice: None in the worker."""
        global _facts
        _facts = mmap.mmap(-1, len(Fact))
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if ignored, there would be no exit status
        reading, writing = os.pipe()
        gc.freeze()  # else collections would copy the shared pages, and slow the exit of both
        if process := os.fork():
            os.close(writing)
            with suppress(OSError):
                os.setpgid(process, process)
            return cls(process, reading)
        os.setpgid(0, 0)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # lets it write to the terminal from there
        os.close(reading)
        with suppress(OSError):  # if the guard is killed, Linux then ends the group with SIGIO
            fcntl.fcntl(writing, fcntl.F_SETOWN, -os.getpid())
            fcntl.fcntl(writing, fcntl.F_SETFL, os.O_ASYNC)
        return None

    def has_ended(self, seconds: float | None) -> bool:
        return bool(select.select([self._lifeline], [], [], seconds and max(seconds, 0))[0])

    def stop(self) -> int:
        try:
            if not self.has_ended(0):
                self._signal(signal.SIGTERM)
                self.has_ended(_TIDYING_SECONDS)
        finally:
            self._signal(signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(self._process, 0)[1])

    def _signal(self, number: int) -> None:
        with suppress(OSError):  # the group may be empty
            os.killpg(self._process, number)


class _Spawned:
    """Where there is no fork. Its standard input is the file that backs the shared memory."""

    def __init__(self, arguments: Sequence[str]) -> None:
        global _facts
        with tempfile.TemporaryFile(buffering=0) as file:
            file.write(bytes(len(Fact)))
            _facts = mmap.mmap(file.fileno(), len(Fact))
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "sdp_hook", *arguments],
                stdin=file,
                env=os.environ | {_SPAWNED: "1"},
            )

    def has_ended(self, seconds: float | None) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def stop(self) -> int:
        if self._process.poll() is None and sys.platform == "win32":
            # By its full path, since a bare name is looked up in the repository first.
            program = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            subprocess.run(
                [program, "/F", "/T", "/PID", str(self._process.pid)], capture_output=True
            )
        self._process.kill()
        return self._process.wait()


def asks_for_gate(read: Callable[[str], bytes | None]) -> bool:
    """Whether the settings set `fail-on` for any path, even if they are otherwise unreadable."""
    with suppress(UserError):
        settings = load_settings(read)
        levels = {settings.fail_on, *(override.fail_on for override in settings.overrides)}
        return bool(levels - {None, "never"})
    own = read(OWN_FILE)
    is_ours = own is not None
    for line in normalise(own or read(PROJECT_FILE) or b"").lower().splitlines():
        code = line.partition(b"#")[0].strip()
        names_us = bool(re.search(rb"sdp[-_]?hook", code))
        if own is None and code.startswith(b"["):
            is_ours = names_us
        if (is_ours or names_us) and re.search(rb"fail[-_]?on\W*[=:]\W*(?!never)\w", code):
            return True
    return False


def _looks_like_gate(arguments: Sequence[str], start: Path) -> bool:
    """For a worker that did not come as far as the settings: git itself may be what failed."""
    words = [word for each in arguments for word in each.split("=", each.startswith("--"))]

    def value_of(flag: str) -> str | None:
        pairs = reversed(list(zip(words, [*words[1:], ""], strict=True)))
        return next((value for word, value in pairs if word.startswith(flag)), None)

    if (fail_on := value_of("--fail")) is not None:  # misspelt, it still asks for a gate
        return fail_on.lower() != "never"
    with suppress(Exception):
        start = (start / words[1]).resolve() if words[0] == "-C" else start
        if revision := value_of("--settings-from"):
            with suppress(UserError):
                repository = Repository(start, in_progress=True)
                tree = Tree(repository.commit_id(revision))
                with TreeReader(repository) as reader:
                    return asks_for_gate(lambda path: reader.read_path(tree, path))
        root = next((up for up in (start, *start.parents) if (up / ".git").exists()), start)
        return asks_for_gate(
            lambda path: (root / path).read_bytes() if (root / path).is_file() else None
        )
    return False
