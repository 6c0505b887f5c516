"""The one place that runs git."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from metrics_extractors.errors import UserError

# Reading a repository must not fetch, write, or start a program that its config names.
_READ_ONLY_FLAGS = (
    "--literal-pathspecs",
    "--no-optional-locks",
    "--no-pager",
    "--no-replace-objects",  # replacements would change what the history index holds as fixed
    *("-c", "protocol.allow=never"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "core.bigFileThreshold=512m"),
)
_READ_ONLY_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
_OUTPUT_VARIABLES = (
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
)
# Git exports these to hooks; they would redirect a command meant for another repository.
REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)


class GitError(UserError):
    pass


class NotARepositoryError(GitError):
    pass


def decode(raw: bytes) -> str:
    """Paths and names are bytes to git; this round-trips those that are not UTF-8."""
    return raw.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def git_environment(*, in_progress: bool = False) -> dict[str, str]:
    dropped = _OUTPUT_VARIABLES if in_progress else _OUTPUT_VARIABLES + REPOSITORY_VARIABLES
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    return kept | _READ_ONLY_ENVIRONMENT


def _start(args: Sequence[str], cwd: Path, env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    command = ["git", *_READ_ONLY_FLAGS, *args]
    try:
        return subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe)
    except FileNotFoundError as error:
        if not cwd.is_dir():
            raise NotARepositoryError(f"{cwd} is not a directory") from error
        raise GitError("git was not found; install it and put it on PATH") from error


def _failure(args: Sequence[str], stderr: bytes) -> GitError:
    message = " ".join(decode(stderr).split()).removeprefix("fatal: ")
    if message.startswith("not a git repository"):
        return NotARepositoryError("not inside a git repository; run it in one, or pass -C DIR")
    return GitError(f"git {args[0]} failed: {message}")


def run_git(
    args: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    stdin: bytes = b"",
    ok: Sequence[int] = (0,),
) -> bytes:
    with _start(args, cwd, env) as process:
        stdout, stderr = process.communicate(stdin)
    if process.returncode not in ok:
        raise _failure(args, stderr)
    return stdout


class Repository:
    """A git repository, opened for reading. It can be pickled to reach a worker process."""

    def __init__(self, directory: Path, *, in_progress: bool = False) -> None:
        """`in_progress` keeps the variables by which git tells a hook of the commit at hand."""
        self.env = git_environment(in_progress=in_progress)
        questions = ["--is-inside-work-tree", "--is-shallow-repository", "--show-object-format"]
        places = ["--path-format=absolute", "--git-common-dir", "--git-dir", "--show-cdup"]
        answers = decode(run_git(["rev-parse", *questions, *places], directory, self.env))
        inside, shallow, self.object_format, common_dir, git_dir, up, *_ = answers.split("\n")
        self.has_work_tree = inside == "true"
        self.is_shallow = shallow == "true"
        self.common_dir = Path(common_dir)
        self.git_dir = Path(git_dir)
        self.root = (directory / up).resolve()
        self.cache_dir = self.common_dir / "sdp-hook"

    def run(self, *args: str, stdin: bytes = b"", ok: Sequence[int] = (0,)) -> bytes:
        return run_git(args, self.root, self.env, stdin, ok)

    def text(self, *args: str, ok: Sequence[int] = (0,)) -> str:
        return decode(self.run(*args, ok=ok)).removesuffix("\n")

    @contextmanager
    def start(self, *args: str) -> Iterator[subprocess.Popen[bytes]]:
        """A running git with all three streams piped; leaving the block ends it."""
        with suppress(BrokenPipeError), _start(args, self.root, self.env) as process:
            try:
                yield process
            finally:
                process.kill()

    def find_commit(self, revision: str) -> str | None:
        name = f"{revision}^{{commit}}"
        return self.text("rev-parse", "-q", "--verify", "--end-of-options", name, ok=(0, 1)) or None

    def commit_id(self, revision: str) -> str:
        if found := self.find_commit(revision):
            return found
        remedy = "this clone is shallow, so fetch it first" if self.is_shallow else "see `git log`"
        raise GitError(f"unknown revision {revision!r}; {remedy}")

    @cached_property
    def config(self) -> dict[str, str]:
        entries = (entry.partition("\n") for entry in self.text("config", "-zl").split("\0"))
        return {key: value for key, _, value in entries if key}

    @cached_property
    def is_partial(self) -> bool:
        return any(
            key == "extensions.partialclone" or (key.endswith(".promisor") and value != "false")
            for key, value in self.config.items()
        )

    @cached_property
    def shallow_boundary(self) -> frozenset[str]:
        """Commits whose parents were not fetched: they look as if they added every file."""
        if not self.is_shallow:
            return frozenset()
        return frozenset((self.common_dir / "shallow").read_text().split())

    def read_objects(self, names: Iterable[str]) -> dict[str, bytes]:
        """Content by object id or `REVISION:PATH`; absent objects are left out."""
        from metrics_extractors.history.objects import ObjectReader

        with ObjectReader(self) as reader:
            found = {name: reader.read(name) for name in dict.fromkeys(names)}
        return {name: content for name, content in found.items() if content is not None}
