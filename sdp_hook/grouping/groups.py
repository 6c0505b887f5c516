"""A report's files, summed by folder, package or owner."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from metrics_extractors.git.changes import tree_files
from metrics_extractors.git.trees import Tree
from sdp_hook.features.workspace import Workspace, scored_tree
from sdp_hook.grouping.owners import MOST_BYTES, CodeOwners, read_owners
from sdp_hook.predictors.risk import any_faulty
from sdp_hook.report import FileReport, Group, GroupBy, Remark, Report, Spot, Totals
from sdp_hook.scoring.gating import overall_level
from sdp_hook.wording import some_of
lazy from sdp_hook.grouping.packages import Packages

_RISKIEST = 3


class _Label(NamedTuple):
    name: str
    folder: str | None = None


_Labeller = Callable[[str], Sequence[_Label]]


def totals(risks: Sequence[float], overlap: float) -> Totals:
    any_risk = max([any_faulty(sorted(risks), overlap), *risks]) if risks else 0.0
    return Totals(len(risks), round(any_risk, 6), round(math.fsum(risks), 6))


def spot(file: FileReport) -> Spot:
    return Spot(file.path, file.line, file.function, file.best_risk)


def with_groups(
    workspace: Workspace, report: Report, by: GroupBy | None, base: str | None = None
) -> Report:
    """Fills each file's owners too. Those of a range are `base`'s, as for a pull request."""
    tree = scored_tree(report)
    owners_tree = Tree(workspace.repository.commit_id(base)) if base else tree
    if owners := read_owners(workspace.reader, workspace.trusted or owners_tree):
        files = tuple(replace(file, owners=owners.of(file.path)) for file in report.files)
        report = replace(report, files=files)
    if by is None:
        return report
    if by == "owner":
        report = replace(report, notices=(*report.notices, *_owner_notices(owners)))
        present = removed = _by_owner(owners)
    elif by == "package":
        present, removed = _by_package(workspace, report, tree)
    else:
        present = removed = _by_folder
    return replace(report, by=by, groups=_groups(report, present, removed))


def _by_folder(path: str) -> list[_Label]:
    folder = path.rpartition("/")[0]
    return [_Label(folder or ".", folder)]


def _by_owner(owners: CodeOwners | None) -> _Labeller:
    return lambda path: [_Label(name) for name in (owners and owners.of(path)) or ["(no owner)"]]


def _by_package(workspace: Workspace, report: Report, tree: Tree) -> tuple[_Labeller, _Labeller]:
    """For the files that are there, and for those that were removed, perhaps with their package."""

    def packages_of(tree: Tree) -> _Labeller:
        files = tree_files(workspace.repository, tree)
        packages = Packages(workspace.reader, tree, (file.path for file in files))
        return lambda path: [_Label(*packages.of(path) or ("(no package)", None))]

    now = packages_of(tree)
    if not (report.since and report.since.removed):
        return now, now
    then = packages_of(Tree(report.since.commit))
    by_name = {label.name: label for file in report.files for label in now(file.path)}

    def of_removed(path: str) -> list[_Label]:
        (current,), (former,) = now(path), then(path)
        is_gone = len(former.folder or "") > len(current.folder or "")
        return [by_name.get(former.name, former) if is_gone else current]

    return now, of_removed


def _groups(report: Report, present: _Labeller, removed: _Labeller) -> tuple[Group, ...]:
    members: dict[_Label, list[FileReport]] = defaultdict(list)
    earlier: dict[_Label, list[float]] = defaultdict(list)
    for file in report.files:
        for label in present(file.path):
            members[label].append(file)
            if file.risk_before is not None and not file.test:
                earlier[label].append(file.risk_before)
    for gone in report.since.removed if report.since else ():
        for label in removed(gone.path):
            earlier[label].append(gone.risk)
    labels = {label for label, files in members.items() if not files[0].test} | earlier.keys()
    namesakes = Counter(label.name for label in labels)

    def group(label: _Label) -> Group:
        sources = [file for file in members[label] if not file.test]
        now = totals([file.best_risk for file in sources], report.overlap)
        return Group(
            name=f"{label.name} ({label.folder or '.'})"
            if namesakes[label.name] > 1
            else label.name,
            files=now.files,
            risk=now.risk,
            expected=now.expected,
            level=overall_level(sources),
            high=sum(file.level == "high" for file in sources),
            riskiest=tuple(map(spot, sources[:_RISKIEST])),
            folder=label.folder,
            before=totals(earlier[label], report.overlap) if report.since else None,
            paths=tuple(file.path for file in members[label]),
        )

    return tuple(sorted(map(group, labels), key=lambda each: (-each.expected, each.name)))


def _owner_notices(owners: CodeOwners | None) -> Iterable[Remark]:
    if owners is None:
        text = "No CODEOWNERS was found at the root or in .github, .gitlab or docs."
        yield Remark("owners-missing", text)
    elif owners.is_too_large:
        yield Remark(
            "owners-invalid", f"{owners.path} is ignored: it is over {MOST_BYTES >> 20} MB."
        )
    elif lines := owners.invalid_lines:
        named = some_of(lines)
        which = f"lines {named} are" if lines[1:] else f"line {named} is"
        text = f"In {owners.path}, {which} skipped as invalid by {owners.host}'s rules."
        yield Remark("owners-invalid", text)
