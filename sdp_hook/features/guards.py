"""Checks that reject, raise or return early, and which of them a change takes away.

Guards are found by their words and indentation, which works alike in every language.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from sdp_hook.features.edits import CodeHunk, Edit
from sdp_hook.features.measured_code import Code

_MOST_LINES = 10  # a longer block does work of its own
_LONGEST_HUNK = 4 * _MOST_LINES  # one that removes more takes more than guards
_SET_UP_LINES = 3  # that may go with a guard, such as the line that reads the token
_NAME = rb"[A-Za-z_]\w*"
_OPENING = rb"(?:\}\s*)?(?:else\s+)?(?:if|unless|guard|elif|elsif|elseif)\b|let\b.*\belse\s*\{"
_REJECTING = (
    rb"\b(?:raise|throw|goto\s+(?:err|fail)\w*)\b|\b(?:sys\.|os\.|process\.)?[eE]xit\b[ (]"
    rb"|\b(?:abort|panic!?|bail!|die|halt|fatalError|Fatalf?)\s*[( ]"
)
_EXIT = _REJECTING + rb"|\breturn\b"
# What a return gives when it turns the caller away, rather than picking one of several results.
_REFUSAL = (
    rb"(?i)\breturn\s*(?:[;}]|$|if\b|unless\b|(?:none|null|nil|nullptr|false|undefined|-\w+)\b)"
    rb"|\breturn\b.*(?:err|fail|forbid|denied|unauth|invalid|reject|not_?found|bad|\b[45]\d\d\b)"
)
_NEGATIVE = rb"\b(?:not|unless|guard)\b|!(?!=)|(?:==|\bis)\s*(?:None|null|NULL|nil|undefined)\b"
_ONE_LINER = (
    rb"(?:assert|ensure!|assert(?:_eq|_ne)?!|require(?=\([^\"'])|abort_if|abort_unless"
    rb"|(?:\w+\.)?(?:requireNonNull|check(?:Argument|State|NotNull)|ThrowIf\w+))[\s(]"
    rb"|(?:raise|throw|return)\b.*\s(?:if|unless)\s(?!.*\selse\s)"
    rb"|.*\|\|\s*(?:exit|die|return)\b"
    rb"|@(?:\w+\.)*(?:\w+_required|requires?_\w+|PreAuthorize|RolesAllowed)\b|\[Authorize\b"
)
# Such an assertion informs a type checker, and turns no caller away.
_NARROWING = rb"assert (?:isinstance\(.*\)|[\w.]+(?: is not None)?)$"
_CONDITION = rb"\b(?:if|unless|guard|while|case|when)\b|&&|\?"
_COMMON_WORDS = frozenset(
    b"""if unless guard elif elsif elseif else let not and or is in then fi end
    None null NULL nil undefined true false True False return raise throw new len length typeof
    instanceof isinstance assert err ok Some Ok Err const var self this""".split()
)


class Guard(NamedTuple):
    lines: range
    text: bytes  # its first line
    names: frozenset[bytes]  # that its condition mentions


class RemovedGuard(NamedTuple):
    line: int  # in the new version, from 1
    text: str
    function: str | None


class WrittenChecks:
    """The conditions that a change's source files gain, by the names that they mention."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self._edits = edits
        self._stand_ins: dict[frozenset[bytes], bool] = {}

    def stand_in_for(self, guard: Guard, home: Edit) -> bool:
        """In its own file, any new condition on the same names counts; elsewhere, most of them."""
        if guard.text in self._texts or not guard.names.isdisjoint(self._names[home.path]):
            return True
        if guard.names not in self._stand_ins:
            least = max(len(guard.names) * 0.5, 1)
            alike = (names for name in guard.names for names in self._by_name.get(name, ()))
            self._stand_ins[guard.names] = any(len(names & guard.names) >= least for names in alike)
        return self._stand_ins[guard.names]

    @cached_property
    def _lines(self) -> dict[str, list[bytes]]:
        return {
            edit.path: [edit.new.bare_lines[line].strip() for line in edit.written.tolist()]
            for edit in self._edits
        }

    @cached_property
    def _texts(self) -> set[bytes]:
        return {text for texts in self._lines.values() for text in texts}

    @cached_property
    def _checks(self) -> dict[bytes, frozenset[bytes]]:
        checks = (t for t in self._texts if re.search(_CONDITION, t) or re.match(_ONE_LINER, t))
        return {text: _names(text) for text in checks}

    @cached_property
    def _names(self) -> dict[str, set[bytes]]:
        return {
            path: {name for text in texts for name in self._checks.get(text, ())}
            for path, texts in self._lines.items()
        }

    @cached_property
    def _by_name(self) -> dict[bytes, list[frozenset[bytes]]]:
        found = defaultdict(list)
        for names in set(self._checks.values()):
            for name in names:
                found[name].append(names)
        return found


def removed_guards(edit: Edit, written: WrittenChecks) -> Iterator[RemovedGuard]:
    """Those gone from code that lives on, which nothing that the change writes stands in for."""
    if not edit.old or edit.test:
        return
    for hunk in edit.code_hunks:
        may_lose = len(hunk.written) < len(hunk.removed) <= _LONGEST_HUNK
        starts = hunk.removed if may_lose else ()
        guards = [guard for start in starts if (guard := _guard_at(edit.old, start))]
        others = [line for line in starts if not any(line in guard.lines for guard in guards)]
        for guard in guards:
            if _is_lost(guard, others, hunk, edit) and not written.stand_in_for(guard, edit):
                function = edit.old.function_at(guard.lines.start)
                yield RemovedGuard(
                    max(min(hunk.hunk.new.start + 1, edit.new.metrics.lines), 1),
                    guard.text.decode(errors="replace"),
                    function.name if function and not function.anonymous else None,
                )
                break


def _guard_at(code: Code, start: int) -> Guard | None:
    head = code.bare_lines[start].strip()
    if re.match(_NARROWING, head):
        return None
    if re.match(_ONE_LINER, head):
        return Guard(range(start, start + 1), head, _names(head))
    if not re.match(_OPENING, head) or not (block := _block(code, start)):
        return None
    lines = [code.bare_lines[line].strip() for line in block]
    exits = [at for at, line in enumerate(lines) if re.search(_EXIT, line)]
    if not exits or any(re.match(_OPENING, line) for line in lines[1:]):
        return None
    ending = b" ".join(lines[exits[0] :])
    rejects = re.search(_REJECTING, ending) or re.search(_REFUSAL, ending)
    if not rejects and not re.search(_NEGATIVE, head):
        return None
    return Guard(block, head, _names(re.split(_EXIT, head)[0]) or _names(b" ".join(lines[:2])))


def _block(code: Code, start: int) -> range | None:
    """An `if` with all that is indented under it."""
    lines, depth = code.bare_lines, _indent(code.bare_lines[start])
    for line in range(start + 1, min(start + _MOST_LINES, len(lines))):
        text = lines[line].strip()
        if text and _indent(lines[line]) <= depth and not text.startswith((b"{", b")")):
            return range(start, line + (text in (b"}", b"};", b"end", b"fi")))
    return range(start, len(lines)) if start + _MOST_LINES >= len(lines) else None


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _names(text: bytes) -> frozenset[bytes]:
    return frozenset(re.findall(_NAME, text)) - _COMMON_WORDS


def _is_lost(guard: Guard, others: list[int], hunk: CodeHunk, edit: Edit) -> bool:
    """The check went, and not the work that it protected; nor was it merely rewritten.

    `others` are the lines that the hunk removes outside any guard.
    """
    assert edit.old
    written = [edit.new.bare_lines[line].strip() for line in hunk.written]
    if len(others) > _SET_UP_LINES or len(written) > len(others):
        return False
    if any(re.match(_OPENING, line) or _names(line) & guard.names for line in written):
        return False
    near = edit.written[abs(edit.written - hunk.hunk.new.start) <= _MOST_LINES].tolist()
    if any(re.search(_EXIT, edit.new.bare_lines[line]) for line in near):
        return False  # another way out may stand for it
    function = edit.old.function_at(guard.lines.start)
    if function and function.line - 1 in hunk.removed and function.end_line <= hunk.hunk.old.stop:
        return False  # the whole function went
    if guard.text.startswith((b"@", b"[")):
        return not others
    # Go checks nearly every call, and such a check rightly goes with its call.
    went = b" ".join(edit.old.bare_lines[line] for line in (*others, guard.lines.start))
    is_plumbing = re.search(rb"\berr != nil", guard.text) and b"(" in went
    return not is_plumbing or bool(re.search(rb"(?i)auth|check|valid|verif|permi|ensure", went))
