"""The day of a commit."""

from datetime import date, timedelta

_EPOCH = date(1970, 1, 1)


def day(seconds: int) -> str:
    """Such as 2024-11-12, in UTC. A wrong clock can date a commit past the calendar's end."""
    days = min(max(seconds // 86_400, 0), (date.max - _EPOCH).days)
    return (_EPOCH + timedelta(days)).isoformat()
