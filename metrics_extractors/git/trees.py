"""Reading git objects through one long-lived `git cat-file`."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple, Self

from metrics_extractors.disk import scratch_folder
from metrics_extractors.errors import UserError
from metrics_extractors.git.repository import (
    GitError,
    Repository,
    RunningGit,
    decode,
    encode,
    native,
    run_git,
)

_BATCH = ("cat-file", "--batch", "--follow-symlinks")
_AHEAD = 6


class ObjectReader(ExitStack):
    """Use it as a context manager; git starts at the first read."""

    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self._repository = repository
        self._git: RunningGit | None = None
        self._unanswered = 0

    def __enter__(self) -> Self:
        return self

    def read(self, name: str, max_bytes: int | None = None) -> bytes | None:
        """A blob's content, cut after `max_bytes`, or None if the clone lacks it."""
        return self._read_first([name], max_bytes)

    def read_in_turn(self, names: Sequence[str], max_bytes: int) -> Iterator[bytes | None]:
        """Git looks up the next ones while the caller works. Ask this reader nothing else."""
        for at, name in enumerate(names):
            # Requests that filled their pipe would leave both sides waiting.
            coming = takewhile(lambda later: len(later) < 200, names[at + 1 : at + _AHEAD])
            yield self._read_first([name, *coming], max_bytes)

    def _read_first(self, names: Sequence[str], max_bytes: int | None) -> bytes | None:
        if self._git is None:
            self._git, self._unanswered = self.enter_context(self._repository.start(*_BATCH)), 0
        git = self._git
        try:
            git.requests.writelines(encode(name) + b"\n" for name in names[self._unanswered :])
            git.requests.flush()
            self._unanswered = len(names) - 1
            return self._answer(git, max_bytes)
        except EOFError, BrokenPipeError:
            # In a partial clone git dies on an absent object.
            with self, suppress(GitError):
                self._git = None
                git.finish()
            return None

    def _answer(self, git: RunningGit, max_bytes: int | None) -> bytes | None:
        if not (header := git.answers.readline()).endswith(b"\n"):
            raise EOFError
        *about, size = header.split()
        if not size.isdigit():
            return None
        wanted = int(size) if max_bytes is None else min(int(size), max_bytes)
        if len(content := git.answers.read(wanted)) < wanted:
            raise EOFError
        if wanted < int(size):
            self.close()  # cheaper than draining the rest
            self._git = None
        else:
            git.answers.read(1)
        return content if about[1:] == [b"blob"] else None  # or a folder, or a link to nowhere


FileKind = Literal["file", "symlink", "submodule", "deleted", "unmerged"]
KIND_OF_MODE: dict[str, FileKind] = {
    "120000": "symlink",
    "160000": "submodule",
    "000000": "deleted",
}
Marks = dict[str, dict[str, bool | str]]
_MAX_SETTINGS_BYTES = 16 << 20


class TreeFile(NamedTuple):
    path: str
    kind: FileKind
    blob: str | None  # None when the content is in the work tree or a buffer


class Tree(NamedTuple):
    """`commit` if given, else the index if `staged`, else the work tree under `buffers`."""

    commit: str | None = None
    staged: bool = False
    buffers: Mapping[str, bytes] = {}


class TreeReader(ObjectReader):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self.repository = repository

    def read_path(self, tree: Tree, path: str, limit: int | None = None) -> bytes | None:
        """A file's first `limit` bytes, or all of a settings file; None if there is none."""
        if limit is None:
            content = self.read_path(tree, path, _MAX_SETTINGS_BYTES + 1)
            if len(content or b"") > _MAX_SETTINGS_BYTES:
                raise UserError(f"{path} is over the {_MAX_SETTINGS_BYTES >> 20} MiB limit")
            return content
        if tree.commit or tree.staged:
            name = f"{tree.commit or ':0'}:{path}"
            if "\n" in path:  # a request to `cat-file` is one line
                name = self.repository.text("rev-parse", "-q", "--verify", native(name), ok=(0, 1))
            return self.read(name, limit) if name else None
        if path in tree.buffers:
            return tree.buffers[path][:limit]
        return self._read_work_tree(path, limit)

    def _read_work_tree(self, path: str, limit: int) -> bytes | None:
        location = self.repository.location(path)
        kind = kind_on_disk(location)
        if kind == "symlink":  # as in a commit, it is followed within the repository
            location = Path(os.path.realpath(location))
            kind = kind_on_disk(location) if location.is_relative_to(self.repository.root) else kind
        if kind == "file":
            with location.open("rb") as file:
                return file.read(min(limit, os.fstat(file.fileno()).st_size))
        staged = self.repository.is_sparse and self.read_path(Tree(staged=True), path, limit)
        return staged if staged and path in self._not_checked_out else None

    @cached_property
    def _not_checked_out(self) -> frozenset[str]:
        tagged = records(self.repository.run("ls-files", "-z", "-t"))
        return frozenset(line[2:] for line in tagged if line.startswith("S"))

    def read_file(self, tree: Tree, file: TreeFile, limit: int) -> bytes | None:
        return self.read(file.blob, limit) if file.blob else self.read_path(tree, file.path, limit)

    def linguist_marks(self, tree: Tree, paths: Collection[str]) -> Marks:
        """Per path, what `.gitattributes` says of "generated", "vendored" and "language"."""
        folders = {folder for path in paths for folder in folders_around(path)} | {""}
        names = [f"{folder}.gitattributes" for folder in folders if paths]
        rules = {name: self.read_path(tree, name) or b"" for name in names}
        local = b""
        with suppress(OSError):
            local = (self.repository.common_dir / "info" / "attributes").read_bytes()
        if not any(b"linguist-" in text for text in (local, *rules.values())):
            return {}
        return _check_attributes(self.repository, rules, paths)


def folders_around(path: str) -> list[str]:
    """["a/", "a/b/"] for `a/b/c`."""
    return [path[: at + 1] for at, char in enumerate(path) if char == "/"]


def _check_attributes(
    repository: Repository, rules: Mapping[str, bytes], paths: Collection[str]
) -> Marks:
    # Before 2.40 git reads attributes only from the work tree or the index, so lend it a work tree.
    with scratch_folder() as folder:
        for path, text in rules.items():
            target = (folder / native(path)).resolve()
            if text and target.is_relative_to(folder):
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(text)
        env = repository.env | {
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_DIR": str(repository.git_dir),
            "GIT_INDEX_FILE": str(folder / ".git"),
            "GIT_WORK_TREE": str(folder),
        }
        names = ("linguist-generated", "linguist-vendored", "linguist-language")
        question = ["check-attr", "-z", "--stdin", *names]
        # One person's attributes would give them another report than their team gets.
        args = ["-c", f"core.attributesFile={os.devnull}", *question]
        answer = run_git(args, folder, env, encode("".join(f"{path}\0" for path in paths)))
    fields = iter(decode(answer).split("\0"))
    marks: Marks = {}
    for path, attribute, value in zip(fields, fields, fields, strict=False):
        if value != "unspecified":
            mark = attribute.removeprefix("linguist-")
            marks.setdefault(path, {})[mark] = (
                value if mark == "language" else value not in ("unset", "false")
            )
    return marks


def kind_on_disk(location: Path) -> FileKind:
    try:
        mode = location.lstat().st_mode
    except FileNotFoundError, NotADirectoryError:
        return "deleted"
    if stat.S_ISLNK(mode):
        return "symlink"
    if stat.S_ISDIR(mode) and (location / ".git").exists():
        return "submodule"
    return "file" if stat.S_ISREG(mode) else "deleted"


def records(output: bytes) -> list[str]:
    return decode(output).split("\0")[:-1]


def untracked_paths(repository: Repository) -> list[str]:
    listing = repository.run("ls-files", "-z", "--others", "--exclude-standard")
    return [path.removesuffix("/") for path in records(listing)]


def commit_files(repository: Repository, commit: str, paths: Sequence[str] = ()) -> list[TreeFile]:
    listing = repository.run("ls-tree", "-rz", "--full-tree", commit, "--", *map(native, paths))
    files = []
    for record in records(listing):
        about, _, path = record.partition("\t")
        mode, _, blob = about.split()
        files.append(TreeFile(path, KIND_OF_MODE.get(mode, "file"), blob))
    return files


def index_files(repository: Repository) -> list[TreeFile]:
    files = {}
    for record in records(repository.run("ls-files", "-z", "--stage")):
        about, _, path = record.partition("\t")
        mode, blob, _ = about.split()
        files[path] = TreeFile(path, KIND_OF_MODE.get(mode, "file"), blob)
    return list(files.values())
