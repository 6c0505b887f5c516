"""How much of one file is measured. Within these limits, that takes up to about 500 MB."""

from metrics_extractors.errors import UserError

MOST_LINES = 500_000
MOST_NODES = 1_500_000  # of the syntax tree; or tokens, where there is none
MOST_SCOPES = 60_000  # functions and classes


class UnmeasurableError(UserError):
    pass


def check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise UnmeasurableError(f"too large: over {limit:,} {things}; split it, or exclude it")
