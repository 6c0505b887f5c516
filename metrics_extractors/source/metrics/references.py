"""The names that each scope calls, reads, writes and declares."""

from collections.abc import Sequence, Set
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from metrics_extractors.source.metrics.promise import Call
from metrics_extractors.source.syntax import roles
from metrics_extractors.source.syntax.scopes import Outline
from metrics_extractors.source.syntax.tree import Ints, Mask, SyntaxTree, has_role

_LITERALS = roles.STRING | roles.NUMBER | roles.NULL | roles.SELF
_NONE: frozenset[Any] = frozenset()  # shared, since even an empty set is large


class References:
    """Masks here have an entry per word of the tree."""

    def __init__(self, tree: SyntaxTree, outline: Outline) -> None:
        self.tree = tree
        self._scopes = len(outline.scopes)
        self.owner = outline.owner[tree.words]
        token_roles = tree.roles[tree.tokens]
        self.roles = token_roles[tree.word_places]
        before = token_roles.take(tree.word_places - 1, mode="clip")
        receiver = token_roles.take(tree.word_places - 2, mode="clip")
        self.is_member = has_role(before, roles.DOT)
        self.is_own = (self.is_member & has_role(receiver, roles.SELF)) | self.has(roles.OWN)
        self.is_declared = self.has(roles.VARIABLE | roles.LOCAL) & ~self.is_member
        self.call_nodes = tree.find(roles.CALL)
        self.callees, self._arities = self._callees()
        self.is_name = ~self.has(_LITERALS)
        self.is_name[self.callees] = False

    @cached_property
    def calls(self) -> list[Set[Call]]:
        """By scope."""
        owners = self.owner[self.callees]
        order = owners.argsort(kind="stable")
        callees = self.callees[order]
        reaches_own = (self.is_own | ~self.is_member)[callees].tolist()
        names, arities = self.tree.spell(callees), self._arities[order].tolist()
        return self._split(list(zip(names, arities, reaches_own, strict=True)), owners[order])

    def has(self, role: int) -> Mask:
        return has_role(self.roles, role)

    def _callees(self) -> tuple[Ints, Ints]:
        """For each call, the last word before its arguments, and how many arguments it has."""
        tree = self.tree
        calls = self.call_nodes if len(tree.words) else self.call_nodes[:0]
        lists = tree.find(roles.ARGUMENTS)
        anchor = tree.stop.copy()
        np.minimum.at(anchor, tree.parent[lists], lists)
        anchor = anchor[calls]
        arities = np.bincount(tree.parent[tree.find(roles.NAMED)], minlength=tree.size + 1)[anchor]
        arities[anchor == tree.stop[calls]] = 0
        if len(generics := tree.find(roles.TYPE_ARGUMENTS)):
            skip = np.arange(tree.size + 1)
            np.minimum.at(skip, tree.stop[generics], generics)
            anchor = skip[anchor]
        return np.maximum(tree.words.searchsorted(anchor) - 1, 0), arities

    def is_written(self) -> Mask:
        tree = self.tree
        parents = tree.parent[tree.words]
        ends_target: Mask = has_role(tree.roles[parents], roles.TARGET) & self.is_member
        return ends_target | self.has(roles.TARGET)

    def spelt_like(self, words: Ints) -> Mask:
        ids = self.tree.word_ids
        is_wanted = np.zeros(len(ids), bool)
        is_wanted[ids[words]] = True
        return is_wanted[ids]

    def by_scope(self, mask: Mask) -> list[Set[bytes]]:
        words = mask.nonzero()[0]
        if not len(words):
            return [_NONE] * self._scopes
        words = words[self.owner[words].argsort(kind="stable")]
        return self._split(self.tree.spell(words), self.owner[words])

    def _split[T](self, items: Sequence[T], owners: Ints) -> list[Set[T]]:
        edges = pairwise(owners.searchsorted(np.arange(self._scopes + 1)).tolist())
        return [set(items[start:stop]) if start < stop else _NONE for start, stop in edges]
