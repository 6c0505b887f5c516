"""What a partial clone left out."""

from metrics_extractors.history.git import Repository

_SIGNS = (b"promisor", b"partialclone", b"[include")


def _may_be_partial(repository: Repository) -> bool:
    """Git notes it in the clone's own config: a look there spares most hooks a git process."""
    try:
        config = (repository.common_dir / "config").read_bytes().lower()
    except OSError:
        return True
    return any(sign in config for sign in _SIGNS)


def is_partial(repository: Repository) -> bool:
    return _may_be_partial(repository) and repository.is_partial


def clone_filters(repository: Repository) -> list[str]:
    """Such as `blob:none`."""
    config = repository.config if _may_be_partial(repository) else {}
    return [value for key, value in config.items() if key.endswith(".partialclonefilter")]
