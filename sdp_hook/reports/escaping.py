"""Keeping users' text as text. Any format may be printed to a terminal or a CI log."""

import json
import re
from collections.abc import Callable
from typing import Any

from sdp_hook.terminal import inert

# Python calls these spaces and joiners unprintable, but real file names hold them.
_NOT_A_GAP = re.compile(r"[^\xa0\u2000-\u200a\u200c\u200d\u202f\u205f\u3000]+")


def plain(text: str) -> str:
    """One line of valid Unicode, with control characters spelled out."""
    return _NOT_A_GAP.sub(lambda run: inert(run[0]), text)


def json_text(
    value: object, indent: int | None = None, default: Callable[[Any], Any] | None = None
) -> str:
    """ASCII JSON that loses nothing, yet is inert in a CI log and in a script element."""
    text = json.dumps(
        value, indent=indent, separators=None if indent else (",", ":"), default=default
    )
    return text.replace("##", "#\\u0023").replace("<", "\\u003c")
