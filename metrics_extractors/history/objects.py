"""Reading git objects through one long-lived `git cat-file`."""

from contextlib import ExitStack
from subprocess import Popen
from typing import Self

from metrics_extractors.history.git import Repository, encode


class ObjectReader(ExitStack):
    """Use it as a context manager; git starts at the first read."""

    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self._repository = repository
        self._process: Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def read(self, name: str, max_bytes: int | None = None) -> bytes | None:
        """The object's content, cut after `max_bytes`, or None if the clone lacks it."""
        if self._process is None:
            self._process = self.enter_context(self._repository.start("cat-file", "--batch"))
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        requests.write(encode(name) + b"\n")
        requests.flush()
        header = answers.readline()
        if not header:  # in a partial clone git dies on an absent object
            self._stop()
            return None
        if not (size := header.split()[-1]).isdigit():
            return None
        if max_bytes is not None and int(size) > max_bytes:
            content = answers.read(max_bytes)
            self._stop()  # cheaper than draining the rest
            return content
        content = answers.read(int(size))
        answers.read(1)
        return content

    def _stop(self) -> None:
        self.close()
        self._process = None
