"""Which files a change touches, read through git plumbing."""

import copy
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from metrics_extractors.git.repository import GitError, Repository, decode, encode, native
from metrics_extractors.git.trees import (
    KIND_OF_MODE,
    Tree,
    TreeFile,
    commit_files,
    index_files,
    kind_on_disk,
    records,
    untracked_paths,
)

_EMPTY_TREES = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
# Git compares each deleted file with each added one, and gives up beyond this many of both.
RENAME_LIMIT = 5000
FIND_RENAMES = ("-M", f"-l{RENAME_LIMIT}")
FIND_MOVES = ("-M100%",)  # needs no blob
_DIFF_INDEX = ("diff-index", "--ita-invisible-in-index")


class Author(NamedTuple):
    name: str
    email: str
    time: int


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author: Author
    committed: int
    subject: str


class Entry(NamedTuple):
    file: TreeFile
    old_path: str | None  # None for a new file
    old_blob: str | None
    other_blobs: tuple[str | None, ...] = ()  # in a merge's other parents


class Change(NamedTuple):
    mode: Literal["staged", "worktree", "commit", "range"]
    entries: tuple[Entry, ...]
    tree: Tree  # holds the new content
    parents: tuple[str, ...]  # the history that the change builds on
    author: Author

    @property
    def paths(self) -> frozenset[str]:
        """All that it touches, under old names too."""
        names = (name for entry in self.entries for name in (entry.file.path, entry.old_path))
        return frozenset(filter(None, names))

    @property
    def may_hide_renames(self) -> bool:
        """Whether it deletes and adds too many files for git to have compared them."""
        deleted = sum(entry.file.kind == "deleted" for entry in self.entries)
        return deleted * sum(not entry.old_path for entry in self.entries) > RENAME_LIMIT**2


def read_commits(
    repository: Repository, *revisions: str, stdin: Sequence[str] = ()
) -> list[Commit]:
    """The commits that `git rev-list` gives for these arguments."""
    listing = repository.run(
        "rev-list",
        "--stdin",
        "--encoding=UTF-8",
        "--format=%x00%H%x00%P%x00%an%x00%ae%x00%at%x00%ct%x00%s%x00",
        *revisions,
        "--",
        stdin=encode("".join(f"{line}\n" for line in stdin)),
    )
    fields = iter(decode(listing).split("\0"))
    commits = []
    for _, id_, parents, name, email, written, landed, subject in zip(*[fields] * 8, strict=False):
        author = Author(name, email, int(written or 0))
        commits.append(Commit(id_, tuple(parents.split()), author, int(landed or 0), subject))
    return commits


def read_commit(repository: Repository, revision: str) -> Commit:
    return read_commits(repository, "-1", repository.commit_id(revision))[0]


def current_author(repository: Repository) -> Author:
    ident = repository.text("var", "GIT_AUTHOR_IDENT", ok=(0, 128))
    if not ident:  # no identity is configured, as in most CI jobs
        return Author("", "", int(time.time()))
    name, _, rest = ident.partition(" <")
    email, _, when = rest.rpartition("> ")
    return Author(name, email, int(when.split()[0]))


def staged_change(repository: Repository) -> Change:
    parents = pending_parents(repository)
    entries = _against_parents(repository, parents, (*_DIFF_INDEX, "--cached"))
    return Change("staged", entries, Tree(staged=True), parents, current_author(repository))


def worktree_change(repository: Repository, buffers: Mapping[str, bytes] | None = None) -> Change:
    """All that differs from HEAD, untracked files too. `buffers` stand in for files, by path."""
    parents = pending_parents(repository)
    command = (*_DIFF_INDEX, "--ignore-submodules=dirty")
    changed = _against_parents(_without_filters(repository), parents, command)
    entries = {entry.file.path: entry for entry in changed}
    for path in untracked_paths(repository):
        file = TreeFile(path, kind_on_disk(repository.location(path)), None)
        entries[path] = entries.get(path, Entry(file, None, None))._replace(file=file)
    ordered = tuple(entries[path] for path in sorted(entries))
    change = Change("worktree", ordered, Tree(), parents, current_author(repository))
    return with_buffers(repository, change, buffers) if buffers else change


def with_buffers(repository: Repository, saved: Change, buffers: Mapping[str, bytes]) -> Change:
    """The work tree's change as it would be if these buffers were saved."""
    entries = {entry.file.path: entry for entry in saved.entries}
    if saved.parents and (clean := [path for path in buffers if path not in entries]):
        for file in commit_files(repository, saved.parents[0], clean):
            entries[file.path] = Entry(file, file.path, file.blob)
    for path in buffers:
        file = TreeFile(path, "file", None)
        if path in entries and entries[path].file.kind in ("file", "deleted"):
            entries[path] = entries[path]._replace(file=file)
        elif path not in entries and kind_on_disk(repository.location(path)) == "deleted":
            entries[path] = Entry(file, None, None)
    ordered = tuple(entries[path] for path in sorted(entries))
    return saved._replace(entries=ordered, tree=Tree(buffers=buffers))


def commit_change(repository: Repository, commit: Commit) -> Change:
    if lacks_parents(repository, commit):
        raise GitError(
            f"the parent of {commit.id[:10]} is missing from this shallow clone; "
            "run `git fetch --deepen=1`"
        )
    entries = _against_parents(repository, commit.parents, ("diff-tree", "-r"), commit.id)
    return Change("commit", entries, Tree(commit.id), commit.parents, commit.author)


def commit_changes(repository: Repository, commits: Sequence[Commit]) -> list[Change]:
    """`commit_change` for each, with one git process for the ordinary ones."""
    asked = "".join(f"{c.id} {c.parents[0]}\n" for c in commits if len(c.parents) == 1).encode()
    found: dict[str, list[Entry]] = {}
    with suppress(GitError):  # the clone lacks something, which `commit_change` copes with
        question = ("diff-tree", "--stdin", "--always", "-r", "-z", "--raw", *FIND_RENAMES)
        fields = iter(records(repository.run(*question, stdin=asked)) if asked else ())
        entries: list[Entry] = []
        for field in fields:
            if field.startswith(":"):
                entries.append(_parse_entry(field, fields))
            else:
                entries = found[field] = []
    return [
        Change("commit", tuple(found[c.id]), Tree(c.id), c.parents, c.author)
        if c.id in found
        else commit_change(repository, c)
        for c in commits
    ]


def range_change(repository: Repository, base: str, head: str) -> Change:
    """What `head` adds since it left `base`, as one diff."""
    start, end = repository.commit_id(base), read_commit(repository, head)
    fork = repository.text("merge-base", start, end.id, ok=(0, 1))
    if not fork and repository.is_shallow:
        raise GitError(
            f"{base} and {head} share no commit in this shallow clone; run `git fetch --unshallow`"
        )
    parents = (fork or start,)
    entries = _against_parents(repository, parents, ("diff-tree", "-r"), end.id)
    return Change("range", entries, Tree(end.id), parents, end.author)


def renames(repository: Repository, old: str, new: str | None) -> dict[str, str]:
    """New paths by old ones, between two commits; `new` is None for the index."""
    command = ("diff-tree", "-r") if new else (*_DIFF_INDEX, "--cached")
    entries = _raw_diff(repository, command, (old, new) if new else (old,))
    return {e.old_path: e.file.path for e in entries if e.old_path and e.old_path != e.file.path}


def tree_files(repository: Repository, tree: Tree) -> list[TreeFile]:
    if tree.commit:
        return commit_files(repository, tree.commit)
    return index_files(repository) if tree.staged else worktree_files(repository)


def worktree_files(repository: Repository) -> list[TreeFile]:
    """Tracked and untracked files; those that equal the index keep their blob id."""
    require_work_tree(repository)
    files = {file.path: file for file in index_files(repository)}
    touched = _without_filters(repository).run(
        "diff-files", "-z", "--name-only", "--ignore-submodules"
    )
    for path in records(touched) + untracked_paths(repository):
        files[path] = TreeFile(path, kind_on_disk(repository.location(path)), None)
    return [file for _, file in sorted(files.items()) if file.kind != "deleted"]


def require_work_tree(repository: Repository) -> None:
    if not repository.has_work_tree:
        raise GitError("there is no work tree here; name a revision with --commit, --base or --rev")


def pending_parents(repository: Repository) -> tuple[str, ...]:
    """The parents that a commit made now would have."""
    require_work_tree(repository)
    head = repository.find_commit("HEAD")
    merging = repository.git_dir / "MERGE_HEAD"  # always a plain file, even with reftable
    others = merging.read_text().split() if merging.exists() else []
    return (head, *others) if head else ()


def lacks_parents(repository: Repository, commit: Commit) -> bool:
    """It has parents, but a shallow clone was cut off before them."""
    if commit.id not in repository.shallow_boundary:
        return False
    return b"\nparent " in repository.run("cat-file", "commit", commit.id).partition(b"\n\n")[0]


def _without_filters(repository: Repository) -> Repository:
    """Comparing with the work tree would run the clean filters that the config names."""
    keys = (key.replace("'", r"'\''") for key in repository.config if key.startswith("filter."))
    variable = "GIT_CONFIG_PARAMETERS"  # the one behind `git -c`, which outranks all else
    settings = [repository.env.get(variable, ""), *(f"'{native(key)}'=''" for key in keys)]
    quiet = copy.copy(repository)
    quiet.env = repository.env | {variable: " ".join(filter(None, settings))}
    return quiet


def _against_parents(
    repository: Repository, parents: Sequence[str], command: Sequence[str], *target: str
) -> tuple[Entry, ...]:
    """The entries that differ from every parent."""
    first, *others = [
        {entry.file.path: entry for entry in _raw_diff(repository, command, (parent, *target))}
        for parent in parents or [_EMPTY_TREES[repository.object_format]]
    ]
    return tuple(
        entry._replace(other_blobs=tuple(other[path].old_blob for other in others))
        for path, entry in first.items()
        if all(path in other for other in others)
    )


def _raw_diff(repository: Repository, command: Sequence[str], trees: Sequence[str]) -> list[Entry]:
    try:
        output = repository.run(*command, "-z", "--raw", *FIND_RENAMES, *trees, "--")
    except GitError:  # finding edited renames reads blobs, which the clone may lack
        output = repository.run(*command, "-z", "--raw", *FIND_MOVES, *trees, "--")
    return list(parse_raw_diff(output))


def parse_raw_diff(output: bytes) -> Iterator[Entry]:
    fields = iter(records(output))
    return (_parse_entry(header, fields) for header in fields)


def _parse_entry(header: str, fields: Iterator[str]) -> Entry:
    old_mode, mode, old_blob, blob, status = header[1:].split()
    old_path = next(fields)
    path = next(fields) if status[0] in "RC" else old_path
    kind = "unmerged" if status == "U" else KIND_OF_MODE.get(mode, "file")
    file = TreeFile(path, kind, blob if blob.strip("0") else None)
    was_file = old_mode not in KIND_OF_MODE
    return Entry(file, old_path, old_blob) if was_file else Entry(file, None, None)
