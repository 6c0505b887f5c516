"""What a tester wants to know of each group in a range: the tests to run, and the commits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from metrics_extractors.git.changes import FIND_RENAMES, Change, Commit, read_commits
from metrics_extractors.git.repository import GitError, Repository
from metrics_extractors.git.trees import records
from sdp_hook.features.workspace import Workspace
from sdp_hook.report import Group, GroupCommit, Remark, Report, SuggestedTest
from sdp_hook.testing.likely import Suite, targets
from sdp_hook.testing.nearby import RelatedTest
from sdp_hook.wording import quotable

_TESTS = 3
_LEAST_SHARE = 1 / 3  # of the likelihood among all the tests of a file
_SEARCHED_FILES = 120  # finding a file's tests takes a search, so only the first groups get them
_NO_COMMITS = Remark(
    "no-commits", "The commits are not listed: this clone lacks some of their files."
)

RankedTests = Mapping[str, Sequence[tuple[float, RelatedTest]]]
LinesByCommit = Mapping[str, Mapping[Commit, int]]


def with_tests_and_commits(workspace: Workspace, report: Report, change: Change) -> Report:
    risks = {file.path: file.best_risk for file in report.files if not file.test}
    riskiest = dict.fromkeys(spot.path for group in report.groups for spot in group.riskiest)
    tests = _ranked_tests(workspace, change, set(list(riskiest)[:_SEARCHED_FILES]))
    try:
        lines = _lines_by_commit(workspace.repository, change)
    except GitError:
        lines, report = {}, replace(report, notices=(*report.notices, _NO_COMMITS))
    groups = (
        replace(group, tests=_tests(group, tests), commits=_commits(group, risks, lines))
        for group in report.groups
    )
    return replace(report, groups=tuple(groups))


def _ranked_tests(workspace: Workspace, change: Change, paths: set[str]) -> RankedTests:
    suite = Suite(workspace, change.tree, workspace.history(change.parents, change.tree))
    narrowed = change._replace(entries=tuple(e for e in change.entries if e.file.path in paths))
    return {target.path: suite.rank(target) for target in targets(workspace, narrowed, ())}


def _tests(group: Group, ranked: RankedTests) -> tuple[SuggestedTest, ...]:
    """The likeliest test of each of its riskiest files, and then the runners-up.

    A long shot is worth naming only as the best guess for a function.
    """
    found: dict[str, SuggestedTest] = {}
    for place in range(_TESTS):
        for spot in group.riskiest:
            for share, test in ranked.get(spot.path, ())[place : place + 1]:
                if share >= _LEAST_SHARE or (place == 0 and spot.function):
                    found.setdefault(test.path, SuggestedTest(*test))
    return tuple(found.values())[:_TESTS]


def _commits(
    group: Group, risks: Mapping[str, float], lines: LinesByCommit
) -> tuple[GroupCommit, ...]:
    """A file's risk is shared among its commits by the lines that each changed in it."""
    shares: dict[Commit, float] = defaultdict(float)
    for path in group.paths:
        if path in risks and path in lines:
            total = sum(lines[path].values())
            for commit, changed in lines[path].items():
                shares[commit] += risks[path] * changed / total
    return tuple(
        GroupCommit(
            commit.id,
            quotable(commit.subject),
            tuple(spot.path for spot in group.riskiest if commit in lines.get(spot.path, ())),
        )
        for commit in sorted(shares, key=lambda commit: (-shares[commit], commit.id))
    )


def _lines_by_commit(repository: Repository, change: Change) -> LinesByCommit:
    """For each file, by its last name in the range. Merges are left out."""
    span = f"{change.parents[0]}..{change.tree.commit}"
    commits = {c.id: c for c in read_commits(repository, "--no-merges", "--topo-order", span)}
    flags = ("-r", "-z", "--numstat", "--no-ext-diff", "--no-textconv", "--root", *FIND_RENAMES)
    asked = "".join(f"{name}\n" for name in commits if name not in repository.shallow_boundary)
    listing = repository.run("diff-tree", "--stdin", *flags, stdin=asked.encode())
    lines: dict[str, Counter[Commit]] = defaultdict(Counter)
    last_names: dict[str, str] = {}
    for name, old_path, path, changed in _numstat(records(listing)):  # newest first
        last_names[old_path] = last_name = last_names.get(path, path)
        lines[last_name][commits[name]] += max(changed, 1)
    return lines


def _numstat(listing: Iterable[str]) -> Iterator[tuple[str, str, str, int]]:
    fields, commit = iter(listing), ""
    for field in fields:
        if "\t" not in field:
            commit = field
            continue
        added, deleted, path = field.split("\t", 2)
        old_path, path = (path, path) if path else (next(fields), next(fields))
        yield commit, old_path, path, 0 if added == "-" else int(added) + int(deleted)
