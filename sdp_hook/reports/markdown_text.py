"""Users' text in Markdown: no markup, and no mention, link or emoji made from it either."""

import re

from sdp_hook.reports.escaping import plain

# Hosts link `@name` and `#12` after rendering, so escapes do not stop them; code spans do.
_WORD = re.compile(r"([(\"']*)(\S+?)([)\"',.;:?!]*)(?!\S)")
_HARMLESS = re.compile(r"(?!.*(?:www\.|gh-\d))(?:[^\W_]|[-+.,'()])+%?|[->=+/]+", re.IGNORECASE)
_BREAKS_A_SPAN = re.compile(r"[`|<]")
_PUNCTUATION = re.compile(r"[^A-Za-z0-9 /\x80-\U0010ffff]")
_LENGTH_LIMIT = 400


def code(text: str) -> str:
    text = _shortened(text)
    if not _BREAKS_A_SPAN.search(text):
        return f"`{text}`"
    return "<code>" + _PUNCTUATION.sub(lambda mark: f"&#{ord(mark[0])};", text) + "</code>"


def prose(text: str) -> str:
    """Ordinary words stay as they are; any other becomes code."""
    return _WORD.sub(_word, _shortened(text))


def _word(match: re.Match[str]) -> str:
    before, word, after = match.groups()
    return match[0] if _HARMLESS.fullmatch(word) else before + code(word) + after


def _shortened(text: str) -> str:
    half = _LENGTH_LIMIT // 2
    return plain(text if len(text) <= _LENGTH_LIMIT else f"{text[:half]}…{text[1 - half :]}")
