"""Hides the macros of C and C++ that stand where the grammar allows no name."""

from metrics_extractors.source.language import blank_matches

_MACRO = rb"[A-Z_][A-Z0-9_]{2,}"
_DECORATIONS = (
    # class API Widget : Base {
    rb"class[ \t]+(%s)(?=[ \t]+(?!final\b|%s\s*[:{])\w+(?:\s+\w+)?\s*(?::[^:]|\{))"
    % (_MACRO, _MACRO),
)


def without_macros(text: bytes) -> bytes:
    for pattern in _DECORATIONS:
        text = blank_matches(pattern, text)
    return text
