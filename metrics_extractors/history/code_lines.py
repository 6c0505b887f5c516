"""The code on each line of a file, found by patterns: parsing every old version is too slow."""

import re
from functools import cache

from metrics_extractors.source.classify import language_of

STRING = rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_BLOCK = rb"/\*.*?\*/"
_SLASHES, _HASH, _DASHES = rb"//[^\n]*", rb"#[^\n]*", rb"--[^\n]*"
_DOCSTRING = rb'''\n[ \t]*[rRuU]?(?:""".*?"""|\'\'\'.*?\'\'\')'''
_LONG_STRING = rb'''""".*?"""'''
_BACKTICKS = rb"`(?:[^`\\]|\\.)*+`"
_COMMENTS = {
    "python": (_HASH, _DOCSTRING),
    "ruby": (_HASH, rb"\n=begin.*?\n=end"),
    "php": (_SLASHES, _BLOCK, rb"#(?!\[)[^\n]*"),
    # What follows the opening of a test module is no product code either.
    "rust": (_SLASHES, _BLOCK, rb"\n#\[cfg\(test\)\]\s*mod \w+ \{.*?\n\}"),
    "erlang": (rb"%[^\n]*",),
    "fortran": (rb"![^\n]*",),
    **dict.fromkeys(("perl", "r", "gdscript"), (_HASH,)),
    **dict.fromkeys(("lua", "plsql"), (_DASHES, _BLOCK)),
}
_LONG_STRINGS = {
    "python": (_LONG_STRING, rb"'''.*?'''"),
    **dict.fromkeys(("java", "kotlin", "scala", "swift"), (_LONG_STRING,)),
    **dict.fromkeys(("javascript", "typescript"), (_BACKTICKS,)),
    "go": (rb"`[^`]*+`",),
}


@cache
def _scanner(language: str | None) -> re.Pattern[bytes]:
    """A pattern for comments, and for strings, which may hold what looks like one."""
    comments = _COMMENTS.get(language or "", (_SLASHES, _BLOCK))
    strings = (*_LONG_STRINGS.get(language or "", ()), STRING)
    return re.compile(b"|".join((*comments, *strings)), re.DOTALL)


def _blank_comment(match: re.Match[bytes]) -> bytes:
    text = match[0]
    return text if text.startswith((b'"', b"'", b"`")) else b"\n" * text.count(b"\n")


def code_lines(path: str, content: bytes) -> list[bytes]:
    """The lines without their comments, at their own numbers: entry 0 is empty."""
    # Dropping NULs makes the ASCII of UTF-16 readable, and keeps git's line numbers.
    text = content.replace(b"\0", b"").removeprefix(b"\xef\xbb\xbf")
    return _scanner(language_of(path)).sub(_blank_comment, b"\n" + text).split(b"\n")
