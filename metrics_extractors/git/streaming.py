"""Running one git command over many commits, and reading on past those that it dies on."""

import copy
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from threading import Thread, Timer

from metrics_extractors.git.repository import GitError, GitStopped, Repository, RunningGit

CommitProgress = Callable[[int, int], None]  # called with (done, total)

_CHUNK_BYTES = 1 << 16


class OutOfTime(Exception):
    pass


def check_deadline(deadline: float | None) -> None:
    if deadline is not None and time.monotonic() >= deadline:
        raise OutOfTime


def _feed(git: RunningGit, commits: Sequence[str]) -> None:
    with suppress(OSError, ValueError), git.requests as requests:
        requests.write("".join(f"{commit}\n" for commit in commits).encode())


def _chunks(
    repository: Repository, args: Sequence[str], commits: Sequence[str], deadline: float | None
) -> Generator[bytes]:
    check_deadline(deadline)
    buffered = copy.copy(repository)
    buffered.env = repository.env | {"GIT_FLUSH": "0"}  # or git writes to a pipe commit by commit
    with buffered.start(*args) as git:
        Thread(target=_feed, args=(git, commits), daemon=True).start()
        alarm = Timer((deadline or 0) - time.monotonic(), git.kill)
        alarm.daemon = True
        if deadline is not None:
            alarm.start()
        try:
            while chunk := git.answers.read(_CHUNK_BYTES):
                yield chunk
            git.finish()
        except GitError, GitStopped:
            check_deadline(deadline)
            raise
        finally:
            alarm.cancel()


def stream(
    repository: Repository,
    args: Sequence[str],
    commits: Sequence[str],
    separator: bytes,
    deadline: float | None = None,
) -> Iterator[bytes]:
    """The output, split at `separator`, of a command that reads commit ids from its input."""
    pending = bytearray()
    for chunk in _chunks(repository, args, commits, deadline):
        searched = max(0, len(pending) - len(separator))
        pending += chunk
        if (end := pending.rfind(separator, searched)) >= 0:
            yield from bytes(pending[:end]).split(separator)
            del pending[: end + len(separator)]
    yield bytes(pending)


def read_each[T](
    commits: Sequence[str],
    read: Callable[[Sequence[str]], Iterator[T]],
    salvage: Callable[[str], T],
) -> Iterator[T]:
    """One result a commit: from `read`, or from `salvage` where git lacks an object."""
    done = 0
    while done < len(commits):
        start = done
        with suppress(GitError):
            for result in read(commits[start:]):
                done += 1
                yield result
        if done < len(commits):
            # Output ends at or just after this commit, which may be sound itself.
            try:
                (result,) = read(commits[done : done + 1])
            except GitError, ValueError:
                result = salvage(commits[done])
            done += 1
            yield result
