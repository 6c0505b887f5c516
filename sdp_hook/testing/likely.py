"""The test files most likely to run a change, best first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.git.changes import Change, tree_files
from metrics_extractors.git.trees import Tree, TreeFile
from metrics_extractors.history.view import History
from metrics_extractors.source.classify import language_of, skip_reason
from metrics_extractors.source.skipping import UnmeasurableError
from sdp_hook.features.edits import Edit
from sdp_hook.features.measured_code import Code
from sdp_hook.features.selection import read_source, under, unmatched
from sdp_hook.features.workspace import Workspace
from sdp_hook.testing.conventions import (
    WORD,
    family_of,
    folder_likeness,
    module_of,
    parts_of,
    subject_of,
)
from sdp_hook.testing.mentions import (
    CASE,
    CODE,
    DEFINES,
    IMPORTS,
    PART,
    SUBJECT,
    Callee,
    Mentions,
    line_callees,
)
from sdp_hook.testing.nearby import RelatedTest, changed_with, named_after, usual_partners

Values = NDArray[np.float64]
Flags = NDArray[np.bool_]

# What each sign adds to a test file's log-odds. `benchmarks/likely_tests.py --fit` gives them.
WEIGHTS = {
    "namesake": 0.93,  # its name holds the changed file's
    "title": 0.33,  # its name is made of the changed functions' names
    "line_title": 0.4,  # or of the changed lines' words
    "caller_title": 0.93,  # or of their callers' names and files
    "folder": 0.16,
    "partner": 1.39,
    "imports": 0.99,
    "mentions": 0.68,  # a changed function
    "reaches": 0.49,  # one, through callers too
    "line_words": 0.42,  # it uses the changed lines' rare words
    "line_parts": 0.28,  # or parts of them
    "context_words": 0.67,  # or those of the whole functions
    "name_parts": 1.61,  # or parts of the functions' names
}
_CALL_STEPS = 4
_CALLERS_FOLLOWED = 25  # at each step
_CALL_DECAY = 0.7
_CLASS_DECAY = 0.3  # using a class runs only some of its methods
_IMPORT_STEPS = 3
_IMPORTERS_FOLLOWED = 20
_MOST_CALLEES = 25
_MOST_WORDS = 60
_LINES_ABOVE = 2
_LONGEST_BLOCK = 200
_PLAIN_MENTION = 0.3
_SHARED_WORDS = 0.7
_SHARE_WITHOUT_CODE = 0.5


class Target(NamedTuple):
    """What changed in one file."""

    path: str
    old_path: str | None
    callees: Sequence[Callee] = ()
    words: Sequence[str] = ()  # of the changed lines, and of the conditions that they run under
    context: Sequence[str] = ()  # the words of the changed functions

    @classmethod
    def at(cls, path: str, old_path: str | None, *versions: tuple[Code, list[int]]) -> Target:
        """Each version comes with its changed lines, from 0."""
        callees: dict[Callee, None] = {}
        near: list[bytes] = []
        around: list[bytes] = []
        for code, lines in versions:
            by_line, text = line_callees(code), code.bare_lines
            callees |= {by_line[line]: None for line in lines if by_line[line].name}
            near += [text[line] for line in lines]
            near += [above for line in lines[:_MOST_WORDS] for above in _leading_to(text, line)]
            around += [
                line for line, callee in zip(text, by_line, strict=True) if callee in callees
            ]
        return cls(path, old_path, [*callees][:_MOST_CALLEES], _words(near), _words(around))


def _leading_to(lines: list[bytes], line: int) -> Iterator[bytes]:
    """The lines just above, and those that open the blocks around it."""
    yield from lines[max(line - _LINES_ABOVE, 0) : line]
    depth = len(lines[line]) - len(lines[line].lstrip())
    for above in reversed(lines[max(line - _LONGEST_BLOCK, 0) : line]):
        if above.strip() and (indent := len(above) - len(above.lstrip())) < depth:
            depth = indent
            yield above


def _words(lines: list[bytes]) -> list[str]:
    return [*dict.fromkeys(WORD.findall(b"\n".join(lines).decode(errors="replace")))][:_MOST_WORDS]


def _parts(names: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(parts_of(" ".join(names)))][:_MOST_WORDS]


class _Calls(NamedTuple):
    """How strongly each test leads to the target."""

    direct: Values
    reached: Values  # by any route
    routes: dict[int, str]  # the strongest, in words
    callers: dict[tuple[Callee, int], float]  # with their files, and their chance to lead there


class Ties(NamedTuple):
    """Arrays have an entry for each file of the tree."""

    signs: dict[str, Values]
    candidates: list[int]  # the test files that something ties to the target
    reasons: dict[int, str]


class Suite:
    """The tests of one tree, and the code between them and any change."""

    def __init__(self, workspace: Workspace, tree: Tree, history: History | None) -> None:
        self._history = history
        self._mentions = Mentions(workspace, tree, _source_files(workspace, tree))
        self.paths = self._mentions.paths
        self._numbers = {path: number for number, path in enumerate(self.paths)}
        self._is_test = self._mentions.counts(CASE) > 0
        self._is_code = self._mentions.counts(CODE) > 0
        self._families = np.array([family_of(path) for path in self.paths], str)
        self._title_lengths = np.array([len(set(subject_of(path))) or 1 for path in self.paths])

    def holds_tests(self, path: str) -> bool:
        return path in self._numbers and bool(self._is_test[self._numbers[path]])

    def is_all_tests(self, path: str) -> bool:
        """Unlike a Rust file with tests at its end."""
        return self.holds_tests(path) and not self._is_code[self._numbers[path]]

    def rank(self, target: Target) -> list[tuple[float, RelatedTest]]:
        """Each test with its share of the likelihood, largest first."""
        signs, candidates, reasons = self.evidence(target)
        odds = np.exp(np.asarray(sum(WEIGHTS[name] * signs[name][candidates] for name in WEIGHTS)))
        tests = [RelatedTest(self.paths[file], reasons[file]) for file in candidates]
        shares = (odds / odds.sum()).tolist()
        return sorted(zip(shares, tests, strict=True), key=lambda pair: (-pair[0], pair[1]))

    def evidence(self, target: Target) -> Ties:
        is_kin = self._families == (family_of(target.path) or "")
        if not (is_kin & self._is_test).any():  # a template, say, or C that Python tests
            is_kin[:] = True
        among = is_kin & self._is_test
        calls = self._follow_calls(target, is_kin)
        subject, line_parts = subject_of(target.path), _parts(target.words)
        names = _parts(name for callee in target.callees for name in callee)
        caller_parts: dict[str, float] = {}
        for (callee, file), chance in sorted(calls.callers.items(), key=lambda pair: pair[1]):
            caller_parts |= dict.fromkeys([*_parts(callee), *subject_of(self.paths[file])], chance)
        signs = {
            "namesake": self._title_fit(dict.fromkeys(subject, 1), among) * self._holds(subject),
            "title": self._title_fit(dict.fromkeys(names, 1), among),
            "line_title": self._title_fit(dict.fromkeys(line_parts, 1), among),
            "caller_title": self._title_fit(caller_parts, among) ** 0.5,
            "partner": np.zeros(len(self.paths)),
            "imports": self._follow_imports(target.path, is_kin),
            "mentions": np.log1p(5 * calls.direct),
            "reaches": np.log(0.01 + calls.reached),
            "line_words": self._likeness(target.words, among),
            "context_words": self._likeness(target.context, among),
            "line_parts": self._likeness([PART + part for part in line_parts], among),
            "name_parts": self._likeness([PART + part for part in names], among),
            "folder": np.zeros(len(self.paths)),
        }
        partners = {}
        for partner in usual_partners(self._history, target.old_path):
            # A changelog changes with every test now and then.
            is_telling = family_of(target.path) or partner.share >= _SHARE_WITHOUT_CODE
            if is_telling and (file := self._numbers.get(partner.path, -1)) >= 0:
                signs["partner"][file] = partner.share**0.5
                partners[file] = changed_with(partner, target.path)
        if self.holds_tests(target.path):
            signs["namesake"][self._numbers[target.path]] = 1
        reasons: dict[int, str] = {}
        for files, reason in self._ties(target, signs, calls, partners):
            for file in np.flatnonzero(files & among).tolist():
                reasons.setdefault(file, reason if isinstance(reason, str) else reason[file])
        candidates = sorted(reasons)
        signs["folder"][candidates] = [
            folder_likeness(target.path, self.paths[f]) for f in candidates
        ]
        return Ties(signs, candidates, reasons)

    def _ties(
        self, target: Target, signs: dict[str, Values], calls: _Calls, partners: dict[int, str]
    ) -> Iterator[tuple[Flags, str | dict[int, str]]]:
        """The files that each kind of tie holds for, and its words. The plainest come first."""
        path, module = target.path, module_of(target.path)
        name = path.rpartition("/")[2]
        yield np.arange(len(self.paths)) == self._numbers.get(path), "it holds tests of its own"
        for callee in target.callees:
            mentions = self._mentions.counts(callee.name) > 0
            yield mentions & (calls.direct > _PLAIN_MENTION), _uses(callee, callee)
        yield signs["namesake"] > 0, named_after(path)
        yield signs["partner"] > 0, partners
        yield signs["imports"] == 1, f"it imports {module}"
        yield calls.reached > 0, calls.routes
        yield signs["imports"] > 0, f"it imports code that imports {module}"
        if family_of(path) in ("go", "java"):  # a package's files use each other without imports
            beside = [_package(other) == _package(path) for other in self.paths]
            yield np.array(beside, bool), f"it is in the same package as {name}"
        if name == "conftest.py":
            below = [other.startswith(path.removesuffix(name)) for other in self.paths]
            yield np.array(below, bool), f"{name} applies to it"
        yield signs["title"] >= 0.5, f"it is named after what changed in {name}"
        yield (
            signs["line_words"] >= _SHARED_WORDS,
            f"it shares rare words with the change to {name}",
        )

    def _holds(self, parts: Sequence[str]) -> Flags:
        """The files whose name holds all the parts."""
        holds = np.ones(len(self.paths), bool)
        for part in parts:
            holds &= self._mentions.counts(SUBJECT + part) > 0
        return holds

    def _title_fit(self, parts: dict[str, float], among: Flags) -> Values:
        """How much of each test file's name is among the parts, each of which has a weight."""
        found = np.zeros(len(self.paths))
        for part, weight in parts.items():
            found[self._mentions.holders(SUBJECT + part).files] += weight
        fits: Values = found * among / self._title_lengths
        return fits

    def _likeness(self, terms: Sequence[str], among: Flags) -> Values:
        """How much each test file uses those of the terms that few others use."""
        found, total = np.zeros(len(self.paths)), among.sum()
        for term in terms:
            _, files, counts = self._mentions.holders(term)
            if users := np.count_nonzero(among[files]):
                rarity = np.log((total + 1) / users) / np.log(total + 1)
                found[files] += rarity**2 * counts / (counts + 1)
        return np.log1p(3 * found * among)

    def _follow_calls(self, target: Target, is_kin: Flags) -> _Calls:
        """From the changed functions to their callers, and theirs, by name."""
        mentions, home = self._mentions, self._numbers.get(target.path, -1)
        reached, strongest = np.zeros(len(self.paths)), np.zeros(len(self.paths))
        direct = reached
        routes: dict[int, str] = {}
        frontier = {(callee, home): (1.0, callee) for callee in target.callees}
        seen = dict.fromkeys(frontier, 0.0)
        for step in range(_CALL_STEPS):
            found: dict[tuple[Callee, int], tuple[float, Callee]] = {}
            for (callee, file), (strength, origin) in frontier.items():
                units, chances = self._users(callee, file, is_kin)
                files = mentions.file_of[units]
                gain = strength * np.sqrt(np.bincount(files, chances**2, len(self.paths)))
                gain *= self._is_test
                reached = reached + gain
                better = np.flatnonzero(gain > strongest)
                strongest[better] = gain[better]
                routes |= dict.fromkeys(better.tolist(), _uses(callee, origin))
                onward = [((Callee(callee.owner), file), strength * _CLASS_DECAY)]
                chances = chances * self._is_code[files]
                for at in np.argsort(-chances, kind="stable")[:_CALLERS_FOLLOWED].tolist():
                    caller = mentions.callee(units[at]), int(files[at])
                    onward.append((caller, strength * chances[at] * _CALL_DECAY))
                for caller, chance in onward:
                    is_new = caller[0].name and caller not in seen
                    if is_new and chance > found.get(caller, (0,))[0]:
                        found[caller] = chance, origin
            best = sorted(found, key=lambda caller: (-found[caller][0], caller))
            frontier = {caller: found[caller] for caller in best[:_CALLERS_FOLLOWED]}
            seen |= {caller: chance for caller, (chance, _) in frontier.items()}
            direct = direct if step else reached
        return _Calls(direct, reached, routes, seen)

    def _users(self, callee: Callee, home: int, is_kin: Flags) -> tuple[NDArray[np.int64], Values]:
        """The units that mention the name, each with the chance that it means this callee."""
        mentions = self._mentions
        units, holding, _ = mentions.holders(callee.name)
        units = units[is_kin[mentions.file_of[units]]]
        files = mentions.file_of[units]
        defined = mentions.counts(DEFINES + callee.name) * is_kin
        rivals = max(int(defined.sum()), 1)
        knows = mentions.counts(IMPORTS + module_of(self.paths[home])) > 0
        if callee.owner:
            knows |= mentions.counts(callee.owner) > 0
        # A word that is everywhere, such as `get`, mostly means something else.
        spread = np.count_nonzero(is_kin[holding]) / (np.count_nonzero(is_kin) + 10)
        chances = np.where(knows[files], rivals**-0.5, 1 / rivals) * (1 - spread) ** 2
        chances[defined[files] > 0] *= 0.2
        chances[files == home] = max(defined[home], 1) ** -0.5
        return units, chances

    def _follow_imports(self, path: str, is_kin: Flags) -> Values:
        """1 for the files that import it, and half as much with each step beyond."""
        closeness, modules = np.zeros(len(self.paths)), {module_of(path)}
        for step in range(_IMPORT_STEPS):
            importers = np.zeros(len(self.paths), bool)
            for module in modules:
                importers |= self._mentions.counts(IMPORTS + module) > 0
            importers &= is_kin & (closeness == 0)
            closeness[importers] = 0.5**step
            onward = [self.paths[file] for file in np.flatnonzero(importers & self._is_code)]
            onward.sort(key=lambda other: -folder_likeness(path, other))
            modules = set(map(module_of, onward[:_IMPORTERS_FOLLOWED]))
        return closeness


def _uses(callee: Callee, origin: Callee) -> str:
    if origin == callee:
        return f"it mentions {callee.name}"
    changed = f"{origin.owner}.{origin.name}".removeprefix(".")
    return f"it mentions {callee.name}, which may lead to {changed}"


def _package(path: str) -> str:
    return path.rpartition("/")[0].replace("src/test/", "src/main/")


def _source_files(workspace: Workspace, tree: Tree) -> list[TreeFile]:
    files = tree_files(workspace.repository, tree)
    return [
        f for f in files if f.kind == "file" and language_of(f.path) and not skip_reason(f.path)
    ]


def likely_tests(
    workspace: Workspace, change: Change, paths: Sequence[str] = ()
) -> list[RelatedTest]:
    """Changed tests come first. `paths`, from the root, narrow the change."""
    suite = Suite(workspace, change.tree, workspace.history(change.parents, change.tree))
    shares: dict[str, float] = defaultdict(float)
    best: dict[str, tuple[float, RelatedTest]] = {}
    changed = change.paths
    # A changed test is run whatever changed in it, so it need not be parsed.
    tests = {e.file.path for e in change.entries if e.file.blob and suite.is_all_tests(e.file.path)}
    rest = change._replace(entries=tuple(e for e in change.entries if e.file.path not in tests))
    named = (Target(path, None) for path in filter(under(paths), tests))
    for target in chain(
        named, targets(workspace, rest, paths), _unchanged(workspace, change, paths)
    ):
        if suite.is_all_tests(target.path):
            reason = "it is part of the change" if target.path in changed else "it was named"
            ranked = [(float("inf"), RelatedTest(target.path, reason))]
        else:
            ranked = suite.rank(target)
        for share, test in ranked:
            shares[test.path] += share
            best[test.path] = max(best.get(test.path, (0, test)), (share, test))
    return [best[path][1] for path in sorted(shares, key=lambda path: (-shares[path], path))]


def targets(workspace: Workspace, change: Change, paths: Sequence[str]) -> Iterator[Target]:
    edits, skipped = workspace.edits(change)
    old_paths = {entry.file.path: entry.old_path for entry in change.entries}
    is_wanted = under(paths)
    yield from (_edited(edit) for edit in edits if is_wanted(edit.path))
    yield from (Target(s.path, old_paths[s.path]) for s in skipped if is_wanted(s.path))


def _unchanged(workspace: Workspace, change: Change, paths: Sequence[str]) -> Iterator[Target]:
    """A named file that did not change counts whole. A folder stands only for its changes."""
    unchanged = unmatched(paths, change.paths)
    workspace.require_paths(change.tree, unchanged)
    for path in unchanged:
        with suppress(UnmeasurableError):
            code = Code(
                path, read_source(workspace.reader, change.tree, TreeFile(path, "file", None))
            )
            yield Target.at(path, path, (code, [*range(code.metrics.lines)]))


def _edited(edit: Edit) -> Target:
    versions = [(edit.new, [line for hunk in edit.hunks for line in hunk.new])]
    if edit.old:
        versions.append((edit.old, [line for hunk in edit.hunks for line in hunk.old]))
    return Target.at(edit.path, edit.old_path, *versions)
