"""From an editor's URIs to repositories and the paths inside them."""

import os
from pathlib import Path

from pygls.uris import to_fs_path

from metrics_extractors.history.git import NotARepositoryError, Repository


def path_of(uri: str) -> Path | None:
    """None for what is not a file, such as a new tab or the old side of a diff."""
    path = to_fs_path(uri)
    return Path(path) if path and Path(path).is_absolute() else None


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises on a loop of links


def repository_around(path: Path) -> Repository | None:
    """The path need not exist yet."""
    location = real(path)
    folders = (folder for folder in (location, *location.parents) if os.path.isdir(folder))  # noqa: PTH112
    try:
        repository = Repository(next(folders, location))
    except NotARepositoryError:
        return None
    is_inside = repository.has_work_tree and location.is_relative_to(repository.root)
    return repository if is_inside else None


def spelt_root(repository: Repository, path: Path) -> Path:
    """An editor takes a file reached through a link and by its real name for two files."""
    roots = (folder for folder in (path, *path.parents) if real(folder) == repository.root)
    return next(roots, repository.root)


def is_ignored(repository: Repository, path: str) -> bool:
    question = ("--no-literal-pathspecs", "check-ignore", "--", f"./{path}")
    return bool(repository.run(*question, ok=(0, 1)))
