"""A tokeniser that knows no more of a language than how its comments and strings look.

One pattern finds those. The rest is arithmetic on all the bytes at once, since such files can be
megabytes of SQL.
"""

import re
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.source.comments import comment_patterns, quotes, string_patterns
from metrics_extractors.source.file_types import STYLESHEETS, TEMPLATES
from metrics_extractors.source.metrics.results import LineFact, line_starts
from metrics_extractors.source.skipping import MOST_NODES, check_limit

Offsets = NDArray[np.int64]

_KEYWORDS = {
    LineFact.DECISIONS: "if elif elsif elseif unless for foreach while until case when catch guard "
    "ifeq ifneq ifdef ifndef && || and or",
    LineFact.ASSIGNMENTS: "= := += -= *= /= |= &= ++ --",
    LineFact.MEMBERS: ". ->",
    LineFact.IMPORT: "import require use package alias include",
}
_OTHER_KEYWORDS = "not return break continue goto try throw raise die nil null await yield defer"
_PAIRS = "&& || -> => << >> ++ -- -= += *= /= := == != <= >= ~= |= &="
_SHORT_CIRCUITS = (b"&&", b"||", b"and", b"or")
_MOST_RECOUNTED = 20 * MOST_NODES

# Here "if" and "for" are mostly prose, and `<` compares nothing.
_MARKUP = TEMPLATES | STYLESHEETS | {"vue", "svelte", "astro"}
# Each way to open one starts with a literal, which the regex engine finds quickly.
_DIRECTIVE = (
    rb"(?:\{[%{#:]|<%|<#|<c:|<xsl:|@|-(?<=\b[vx]-)|\*ng|:(?<=\s:)|\n[ \t]*+-)[-~#=]?[ \t]*"
    rb"(?i:if|elif|elsif|else[ -]?if|unless|for|foreach|each|while|when|case|range)\b"
)
# The titles of a workflow's steps are strings without quotes.
_TITLE = rb"name: [^\n#]*|description: [^\n#]*"

# What a byte is. A string becomes one byte of its own kind, and a comment becomes space.
_SPACE, _SYMBOL, _QUOTED, _LETTER, _DIGIT = range(5)


def _kind(byte: bytes) -> int:
    if byte.isalnum() or byte == b"_" or not byte.isascii():
        return _DIGIT if byte.isdigit() else _LETTER
    return _SPACE if byte <= b" " or byte in b")]}" else _SYMBOL


def _key(spelling: str) -> int:
    """A token of up to eight bytes is compared as one number."""
    return int.from_bytes(spelling.encode(), "little")


_KINDS = bytes(_kind(bytes([byte])) for byte in range(256))
_KEYS = {fact: list(map(_key, words.split())) for fact, words in _KEYWORDS.items()}
_ALL_KEYS = np.array(sorted({key for keys in _KEYS.values() for key in keys}), np.uint64)
_KEY_COUNTS = {
    fact: np.array([key in keys for key in _ALL_KEYS.tolist()]) for fact, keys in _KEYS.items()
}
_RESERVED = frozenset(" ".join((*_KEYWORDS.values(), _OTHER_KEYWORDS)).encode().split())
_KEY_MASKS = np.array([*((1 << 8 * size) - 1 for size in range(9)), 0], np.uint64)
_STARTS_KEYWORD = np.zeros(256, np.bool_)
_STARTS_KEYWORD[_ALL_KEYS & 255] = True
_IS_PAIR = np.zeros(1 << 16, np.bool_)
_IS_PAIR[list(map(_key, _PAIRS.split()))] = True


class TokenCounts(NamedTuple):
    short_circuits: int
    calls: int
    operators: int
    operands: int
    distinct_operators: int
    distinct_operands: int


@cache
def _splitter(language: str) -> re.Pattern[bytes]:
    strings = (*string_patterns(language), *([_TITLE] if language == "yaml" else ()))
    pattern = b"(%b)" % b"|".join((*comment_patterns(language), *strings))
    return re.compile(pattern, re.DOTALL | re.MULTILINE)


def _comments_and_strings(text: bytes, language: str) -> tuple[Offsets, Offsets]:
    """A row for each, with its start and end."""
    pieces = _splitter(language).split(text)
    spans = np.fromiter(accumulate(map(len, pieces)), np.int64, len(pieces))[:-1].reshape(-1, 2)
    first = np.frombuffer(text, np.uint8)[spans[:, 0]]
    is_string = np.isin(first, list(quotes(language) + (b"nd" if language == "yaml" else b"")))
    return spans[~is_string], spans[is_string]


def _outside(spans: Offsets, size: int) -> NDArray[np.bool_]:
    lengths = np.diff(spans.ravel(), prepend=0, append=size)
    return np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)


class PlainTokens:
    def __init__(self, text: bytes, language: str) -> None:
        self._text = text
        self._recounted = 0
        self.comments, self._strings = _comments_and_strings(text, language)
        self._bytes = np.frombuffer(text.lower() + bytes(8), np.uint8)
        self._lines = line_starts(text)
        self.facts = np.zeros((len(self._lines), len(LineFact)), np.int32)
        is_code = _outside(self.comments, len(text))
        visible = self._bytes[: len(text)] > ord(" ")
        self.facts[:, LineFact.CODE] = np.logical_or.reduceat(visible & is_code, self._lines)
        if len(self.comments):
            visible &= ~is_code
            self.facts[:, LineFact.COMMENT] = np.logical_or.reduceat(visible, self._lines)
        self._find_tokens(is_code & _outside(self._strings, len(text)))
        self._first = np.append(self._start.searchsorted(self._lines), len(self._start))
        self.total = len(self._start)
        names = self._end[self._kind == _LETTER]
        self._count(LineFact.CALLS, names[self._bytes[names] == ord("(")])
        if language in _MARKUP:
            directives = re.finditer(_DIRECTIVE, b"\n" + text)
            found = np.array([match.end() - 2 for match in directives], np.int64)
            self._count(LineFact.DECISIONS, found[is_code[found]])
        else:
            self._count_keywords()

    def _find_tokens(self, is_plain: NDArray[np.bool_]) -> None:
        """Words, strings, and symbols of one or two bytes. Closing brackets are not counted."""
        kinds = np.frombuffer(self._text.translate(_KINDS), np.uint8) * is_plain
        kinds[self._strings[:, 0]] = _QUOTED
        is_word, is_symbol = kinds >= _LETTER, kinds == _SYMBOL
        continues = np.zeros(len(kinds) + 1, np.bool_)  # the token of the byte before
        np.logical_and(is_word[1:], is_word[:-1], out=continues[1:-1])
        pairs = np.flatnonzero(is_symbol[1:] & is_symbol[:-1])
        pairs = pairs[_IS_PAIR[self._bytes[pairs] | self._bytes[pairs + 1].astype(np.uint16) << 8]]
        continues[pairs + 1] = True
        in_token = kinds != _SPACE
        self._start = np.flatnonzero(in_token > continues[:-1])
        self._end = np.flatnonzero(in_token > continues[1:]) + 1
        self._kind = kinds[self._start]

    def _count(self, fact: LineFact, offsets: Offsets) -> None:
        self.facts[:, fact] = np.diff(offsets.searchsorted(self._lines), append=len(offsets))

    def _count_keywords(self) -> None:
        tokens = np.flatnonzero(_STARTS_KEYWORD[self._bytes[self._start]] & (self._kind != _QUOTED))
        start = self._start[tokens]
        eight_bytes = np.ndarray(len(self._text), "<u8", self._bytes, strides=(1,))
        keys = eight_bytes[start] & _KEY_MASKS.take(self._end[tokens] - start, mode="clip")
        places = _ALL_KEYS[:-1].searchsorted(keys)
        found = _ALL_KEYS[places] == keys
        tokens, start, places = tokens[found], start[found], places[found]
        for fact, counted in _KEY_COUNTS.items():
            chosen = counted[places]
            if fact == LineFact.IMPORT:  # only at the start of a line
                chosen &= self._first[self._first.searchsorted(tokens)] == tokens
            self._count(fact, start[chosen])

    @cached_property
    def _spellings(self) -> list[bytes]:
        end = self._end.copy()
        end[self._kind == _QUOTED] = self._strings[:, 1]
        return [self._text[a:b] for a, b in zip(self._start.tolist(), end.tolist(), strict=True)]

    def count_between(self, first: int, last: int) -> TokenCounts:
        """From line `first` up to line `last`, both from 0."""
        span = slice(self._first[first], self._first[last])
        # Each function counts the tokens of those inside it again.
        self._recounted += span.stop - span.start
        check_limit(self._recounted, _MOST_RECOUNTED, "tokens in nested functions")
        operators: list[bytes] = []
        operands: list[bytes] = []
        for spelling, kind in zip(self._spellings[span], self._kind[span].tolist(), strict=True):
            is_operator = kind == _SYMBOL or spelling.lower() in _RESERVED
            (operators if is_operator else operands).append(spelling)
        return TokenCounts(
            sum(map(operators.count, _SHORT_CIRCUITS)),
            int(self.facts[first:last, LineFact.CALLS].sum()),
            *map(len, (operators, operands, set(operators), set(operands))),
        )
