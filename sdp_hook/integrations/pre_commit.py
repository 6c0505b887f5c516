"""What pre-commit and prek ask a hook to look at."""

import os


def requested_range() -> tuple[str, str] | None:
    """Set for pre-push and for `run --from-ref --to-ref`."""
    base, head = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    return (base, head) if base and head else None


def pushed_root() -> str | None:
    """The branch of a push that includes the first commit, which comes without a range."""
    return None if requested_range() else os.environ.get("PRE_COMMIT_LOCAL_BRANCH")


def is_committing() -> bool:
    """Git names the index only to the hooks of a commit."""
    return "GIT_INDEX_FILE" in os.environ
