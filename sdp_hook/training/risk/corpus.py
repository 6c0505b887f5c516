"""A list of repositories to train on, and getting clones of them."""

import csv
import hashlib
import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

import git
from charset_normalizer import from_bytes

from metrics_extractors.errors import UserError
from metrics_extractors.history.git import REPOSITORY_VARIABLES, Repository
from sdp_hook.scoring.wording import quotable

SPLITS = ("train", "test")
_SEPARATORS = "\t,;"
_MAX_BYTES = 16 << 20


class Member(NamedTuple):
    name: str
    url: str
    commit: str  # empty for whatever HEAD is
    split: str


def read_corpus(path: Path) -> list[Member]:
    """A table with a `url` column, and optionally `repository`, `commit` and `split`."""
    if path.stat().st_size > _MAX_BYTES:
        raise UserError(f"{path} is over the {_MAX_BYTES >> 20} MiB limit for a corpus list")
    lines = str(from_bytes(path.read_bytes()).best() or "").lstrip("\ufeff").splitlines()
    for start, line in enumerate(lines):
        separator = max(_SEPARATORS, key=line.count)
        header = [cell.strip(' "').lower() for cell in line.split(separator)]
        if "url" in header:
            rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True)
            cells = (dict(zip(header, map(str.strip, row), strict=False)) for row in rows)
            numbered = enumerate(cells, start + 2)
            members = [_member(row, path, number) for number, row in numbered if any(row.values())]
            return _checked(members, path)
    raise UserError(f"{path} has no `url` column; it lists a repository a row")


def _member(row: dict[str, str], path: Path, number: int) -> Member:
    url, split = row.get("url"), row.get("split", "train").lower()
    if not url:
        raise UserError(f"{path}, row {number}: the url is empty")
    if split not in SPLITS:
        raise UserError(f"{path}, row {number}: split is {split!r}; it must be train or test")
    if (local := path.parent / url).is_dir():
        url = str(local.resolve())
    name = row.get("repository") or re.split(r"[/\\:]", url.rstrip("/"))[-1].removesuffix(".git")
    return Member(name, url, row.get("commit", "").lower(), split)


def _checked(members: list[Member], path: Path) -> list[Member]:
    seen: set[str] = set()
    for member in members:
        if not seen.isdisjoint(keys := {f"name {member.name}", f"url {member.url}"}):
            raise UserError(f"{path} lists {member.name} twice; give each its own name and url")
        seen |= keys
    if not any(member.split == "train" for member in members):
        raise UserError(f"{path} has no repository in the train split")
    return members


def open_member(member: Member, clones: Path | None, cache: Path) -> tuple[Repository, str]:
    """A clone and the commit to stop at. One in `clones`, under the member's name, is preferred."""
    if clones and (clones / member.name).is_dir():
        repository = Repository(clones / member.name)
    else:
        folder = cache / "clones" / hashlib.sha256(member.url.encode()).hexdigest()[:20]
        if not folder.is_dir():
            _clone(member, folder)
        elif not member.commit or not Repository(folder).find_commit(member.commit):
            _download(
                member, "-C", str(folder), "fetch", "--", "origin", "+refs/heads/*:refs/heads/*"
            )
        repository = Repository(folder)
    if repository.is_shallow:
        raise UserError(f"{member.name} is a shallow clone; labels need all of its history")
    if not (tip := repository.find_commit(member.commit or "HEAD")):
        raise UserError(f"{member.name} has no commit {member.commit or 'yet'}; correct the list")
    return repository, tip


def _clone(member: Member, folder: Path) -> None:
    """Cloned aside and renamed, so that an interrupted clone is never taken for a whole one."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "clone"
        _download(member, "clone", "--bare", "--", member.url, str(draft))
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # else another worker was first
                raise


def _download(member: Member, *args: str) -> None:
    # GitPython inherits these, and they would point it at the repository of a running hook.
    for name in REPOSITORY_VARIABLES:
        os.environ.pop(name, None)
    try:
        git.Git().execute(["git", *args], env={"GIT_TERMINAL_PROMPT": "0"})
    except git.GitCommandError as error:
        cause = quotable(" ".join(str(error.stderr).partition("fatal:")[2].split()), 200)
        raise UserError(
            f"cannot clone {member.name}: {cause}; --clones DIR uses your own"
        ) from None
