"""One parsed file, and its tables of lines, functions and classes."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_extractors.source.metrics import flow
from metrics_extractors.source.metrics.nasa import count_table
from metrics_extractors.source.metrics.promise import class_table
from metrics_extractors.source.metrics.references import References
from metrics_extractors.source.metrics.results import (
    ClassMetrics,
    FunctionMetrics,
    LineFact,
    SourceMetrics,
    WantedTables,
    line_starts,
    running_line_counts,
)
from metrics_extractors.source.metrics.units import Layout, Members
from metrics_extractors.source.syntax import roles
from metrics_extractors.source.syntax.parsing import parse
from metrics_extractors.source.syntax.scopes import FUNCTION, TESTS, Outline
from metrics_extractors.source.syntax.tree import Ints, SyntaxTree, has_role

_BITS = roles.COUNTED_BITS
_DECISIONS = roles.column(roles.DECISION)
_LINE_COUNTS = {
    LineFact.DECISIONS: roles.DECISION,
    LineFact.CALLS: roles.CALL,
    LineFact.ASSIGNMENTS: roles.ASSIGNMENT,
    LineFact.MEMBERS: roles.MEMBER,
}


class Analysis:
    def __init__(self, table_name: str, text: bytes) -> None:
        """`text` is not empty."""
        self.text = text
        self.tree = tree = SyntaxTree(parse(table_name, text), text)
        self.outline = Outline(tree)
        self.starts = line_starts(text)
        low = tree.roles.astype("<u2")
        self._marked = low.astype(bool).nonzero()[0]  # the nodes that have a counted role
        self.counts = self._count_roles(low[self._marked])
        self.layout = Layout(self.outline, self.counts)

    @cached_property
    def references(self) -> References:
        return References(self.tree, self.outline)

    def add_members(self, *, alone: bool) -> Members:
        """Call it once. Unless the file stands `alone`, its classes may have parts elsewhere."""
        return Members(self.layout, self.references, alone)

    def _count_roles(self, held: NDArray[np.uint16]) -> Ints:
        """A row for each scope, and a column for each counted role."""
        bits = np.unpackbits(held.view(np.uint8), bitorder="little").view(bool).nonzero()[0]
        cells = self.outline.owner[self._marked[bits // _BITS]] * _BITS + bits % _BITS
        return np.bincount(cells, minlength=len(self.outline.scopes) * _BITS).reshape(-1, _BITS)

    def lines_at(self, offsets: ArrayLike) -> Ints:
        """The numbers, from 1, of the lines that hold these bytes."""
        return self.starts.searchsorted(np.asarray(offsets, np.int64), "right")

    def metrics(self, language: str, tables: WantedTables = WantedTables.BOTH) -> SourceMetrics:
        depth = flow.nesting(self.tree, self.outline)
        comments = self._spans(self.tree.find(roles.COMMENT))
        facts = self._line_facts(depth, comments)
        first, last = self._scope_lines()
        functions = self._functions(first, last)
        counts = count_table([])
        if functions and WantedTables.FUNCTIONS in tables:
            columns = (self._own_lines(facts, first, last), *self._code_counts(depth))
            counts = np.column_stack(columns)[list(functions)]
        if WantedTables.CLASSES in tables:
            self.add_members(alone=True)
        units = self.layout.in_order()
        lines = self.lines_at([(unit.start_byte, unit.end_byte - 1) for unit in units]).tolist()
        return SourceMetrics(
            language=language,
            lines=len(facts),
            code_lines=int(np.count_nonzero(facts[:, LineFact.CODE])),
            partial=self.tree.partial,
            basic=False,
            functions=tuple(functions.values()),
            function_counts=counts,
            classes=tuple(ClassMetrics(u.name, *at) for u, at in zip(units, lines, strict=True)),
            class_table=class_table(units if WantedTables.CLASSES in tables else []),
            line_facts=facts,
            comment_spans=comments,
        )

    def _spans(self, nodes: Ints) -> Ints:
        spans = np.empty((len(nodes), 2), np.int64)
        spans[:, 0], spans[:, 1] = self.tree.start[nodes], self.tree.end[nodes]
        return spans

    def _line_facts(self, depth: Ints, comments: Ints) -> NDArray[np.int32]:
        tree, lines = self.tree, len(self.starts)
        first = tree.start.searchsorted(self.starts)  # the first node of each line
        facts = np.zeros((lines, len(LineFact)), np.int32)
        line, held = first.searchsorted(self._marked, "right") - 1, tree.roles[self._marked]
        for fact, role in _LINE_COUNTS.items():
            facts[:, fact] = np.bincount(line[has_role(held, role)], minlength=lines)
        visible = np.frombuffer(self.text, np.uint8) > ord(" ")
        code = visible.copy()
        for start, end in comments.tolist():
            code[start:end] = False
        facts[:, LineFact.CODE] = np.logical_or.reduceat(code, self.starts)
        facts[:, LineFact.COMMENT] = np.logical_or.reduceat(visible ^ code, self.starts)
        facts[:, LineFact.DEPTH] = depth.take(first, mode="clip") * facts[:, LineFact.CODE]
        self._mark_lines(facts[:, LineFact.IMPORT], self._spans(tree.find(roles.IMPORT)))
        if len(tree.find(roles.TEST_MARK)):
            tests = [(s.start_byte, s.end_byte) for s in self.outline.scopes if s.kind == TESTS]
            self._mark_lines(facts[:, LineFact.TEST], np.array(tests, np.int64).reshape(-1, 2))
        return facts

    def _mark_lines(self, column: NDArray[np.int32], spans: Ints) -> None:
        for first, last in self.lines_at(spans - (0, 1)).tolist():
            column[first - 1 : last] = 1

    def _scope_lines(self) -> tuple[Ints, Ints]:
        first = self.lines_at([scope.start_byte for scope in self.outline.scopes])
        last = self.lines_at([scope.end_byte - 1 for scope in self.outline.scopes])
        return first, np.maximum(first, last)

    def _functions(self, first: Ints, last: Ints) -> dict[int, FunctionMetrics]:
        """By scope, in order of their first line."""
        scopes, lines, end_lines = self.outline.scopes, first.tolist(), last.tolist()
        decisions = self.counts[:, _DECISIONS].tolist()
        return {
            place: FunctionMetrics(
                scope.qualified,
                lines[place],
                end_lines[place],
                decisions[place] + 1,
                len(scope.parameters),
                scope.anonymous,
                scope.is_test,
                scope.is_closure,
            )
            for place in sorted(range(len(scopes)), key=lines.__getitem__)
            if (scope := scopes[place]).kind == FUNCTION
        }

    def _own_lines(self, facts: NDArray[np.int32], first: Ints, last: Ints) -> Ints:
        """Line counts by scope. A nested scope takes all its lines but the first with it."""
        outer = np.array([scope.outer for scope in self.outline.scopes])
        inner_first = np.minimum(np.maximum(first, first[outer]), last)
        before, kept, through = running_line_counts(facts).take((first - 1, inner_first, last), 0)
        own: Ints = through - before
        np.subtract.at(own, outer, through - kept)
        return own

    def _code_counts(self, depth: Ints) -> list[Ints]:
        """`FunctionCounts` from `decisions` on, by scope."""
        tree, owner, counts = self.tree, self.outline.owner, self.counts
        scopes = len(counts)

        def tally(owners: Ints) -> Ints:
            return np.bincount(owners, minlength=scopes)

        def total_and_distinct(owners: Ints, ids: Ints) -> tuple[Ints, Ints]:
            pairs, total = owners << 32 | ids, tally(owners)
            pairs.sort()
            later = pairs[1:]
            return total, total - tally(later[later == pairs[:-1]] >> 32)

        references, ids = self.references, tree.word_ids
        callees, symbols = references.callees, tree.operators
        _, distinct_calls = total_and_distinct(references.owner[callees], ids[callees])
        operators, distinct_operators = total_and_distinct(owner[symbols], tree.kind[symbols])
        operands, distinct_operands = total_and_distinct(references.owner, ids)
        return [
            counts[:, _DECISIONS],
            counts[:, roles.column(roles.ARM)] + counts[:, roles.column(roles.HANDLER)],
            counts[:, roles.column(roles.LAZY)],
            tally(owner[flow.unstructured_controls(tree, depth)]),
            tally(owner[flow.decisions_with_calls(tree, references.call_nodes)]),
            counts[:, roles.column(roles.CALL)],
            distinct_calls,
            operators,
            operands,
            distinct_operators,
            distinct_operands,
            np.array([len(scope.parameters) for scope in self.outline.scopes]),
        ]
