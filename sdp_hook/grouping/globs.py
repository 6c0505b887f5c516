"""Matching a path against thousands of globs, at about the cost of the few that fit it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate
from functools import cache

ANY_DEPTH = "**"
_WILDCARD = re.compile(r"[*?]|\[!?\]?[^\]]*\]")


@cache
def _compiled(segment: str) -> re.Pattern[str]:
    return re.compile(translate(segment))


class _Node:
    """What may follow the segments that lead here."""

    def __init__(self, *, loops: bool = False) -> None:
        self.loops = loops  # it stands for `**`
        self.numbers: list[int] = []  # of the globs that end here
        self.children: dict[str, _Node] = {}
        # Each segment with a wildcard is filed under some text that a name must hold to match it.
        self._wild: dict[str, list[str]] = {}
        self._lengths: set[int] = set()
        self._exact: dict[str, _Node] = {}

    def child(self, segment: str) -> _Node:
        if segment not in self.children:
            self.children[segment] = _Node(loops=segment == ANY_DEPTH)
            if not _WILDCARD.search(segment):
                self._exact[segment] = self.children[segment]
            elif segment != ANY_DEPTH:
                texts = filter(None, _WILDCARD.split(segment))
                rarest = min(texts, key=lambda text: len(self._wild.get(text, ())), default="")
                self._wild.setdefault(rarest, []).append(segment)
                self._lengths.add(len(rarest))
        return self.children[segment]

    def after(self, name: str) -> Iterator[_Node]:
        if self.loops:
            yield self
        if name in self._exact:
            yield self._exact[name]
        held = {name[at : at + size] for size in self._lengths for at in range(len(name))}
        for text in held:
            for segment in self._wild.get(text, ()):
                if _compiled(segment).match(name):
                    yield self.children[segment]


class GlobTree:
    """A glob is a list of `fnmatch` patterns. Any but the last may be `**`, for any folders."""

    def __init__(self, globs: Iterable[tuple[Sequence[str], int]]) -> None:
        """Each glob comes with the number by which it is to be reported."""
        root = _Node()
        for segments, number in globs:
            node = root
            for segment in segments:
                if not (node.loops and segment == ANY_DEPTH):
                    node = node.child(segment)
            node.numbers.append(number)
        self._inside = {"": self._entered([root])}

    def matching(self, path: str) -> list[int]:
        """In rising order."""
        *folders, name = path.split("/")
        folder, nodes = "", self._inside[""]
        for part in folders:
            folder += f"{part}/"
            if folder not in self._inside:
                self._inside[folder] = self._entered(n for node in nodes for n in node.after(part))
            nodes = self._inside[folder]
        return sorted({n for node in nodes for end in node.after(name) for n in end.numbers})

    @staticmethod
    def _entered(reached: Iterable[_Node]) -> set[_Node]:
        nodes = set(reached)
        return nodes | {node.children[ANY_DEPTH] for node in nodes if ANY_DEPTH in node.children}
