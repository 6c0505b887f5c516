"""Messages and progress on stderr, and making users' text safe to print."""

import errno
import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO
lazy import ctypes
lazy import msvcrt

lazy import rich.console
lazy import rich.progress

from metrics_extractors.errors import UserError
from sdp_hook.parallel import Progress

_QUIET_SECONDS = 0.5
_VIRTUAL_TERMINAL_PROCESSING = 0x4


def inert(text: str) -> str:
    """One line that neither a terminal nor a CI runner acts on."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    # GitHub's runner obeys `##[` anywhere in a line, Azure's `##vso[`, and `::` at the start.
    text = text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    return text.replace("::", "\\::", 1) if text.lstrip().startswith("::") else text


class _Outlet(io.FileIO):
    """Once a write fails, the rest is dropped. Only the loss of a wanted result is an error."""

    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            with io.FileIO(os.devnull, "w") as sink:
                os.dup2(sink.fileno(), self.fileno())
            reader_left = error.errno in (errno.EPIPE, errno.EINVAL)  # the latter on Windows
            if self.fileno() == 1 and not reader_left:
                raise UserError(f"cannot write to standard output: {error.strerror}") from error
            return len(content)


def prepare_streams() -> None:
    """UTF-8 in any locale, and an exit code that does not depend on anyone's listening."""
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def _prepared(stream: TextIO | None) -> TextIO:
    if stream is None:  # it was closed from the start
        raw: Any = io.FileIO(os.devnull, "w")
    elif isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return stream
    else:
        raw = _Outlet(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(
        io.BufferedWriter(raw), "utf-8", "backslashreplace", line_buffering=True
    )


def warn(message: str) -> None:
    print(f"sdp-hook: {inert(message)}", file=sys.stderr)


def wants_colour(stream: TextIO) -> bool:
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":  # a console shows the codes as text until it is told otherwise
        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(
            kernel.GetConsoleMode(console, ctypes.byref(mode))
            and kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_PROCESSING)
        )
    return True


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that shows only on a terminal, and only once the work proves slow."""
    # pre-commit gives hooks a terminal, but replays their output afterwards.
    visible = sys.stderr.isatty() and "PRE_COMMIT" not in os.environ
    show_at = time.monotonic() + _QUIET_SECONDS
    draw: Progress | None = None

    def update(stage: str, done: int, total: int) -> None:
        nonlocal draw
        if draw is None and visible and time.monotonic() > show_at:
            draw = stack.enter_context(_rich_bar())
        if draw:
            draw(stage, done, total)

    with ExitStack() as stack:
        yield update


@contextmanager
def _rich_bar() -> Iterator[Progress]:
    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("")
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )
