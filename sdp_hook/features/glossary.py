"""One record for each feature: what it means, which models learn from it, and its reason.

Stored models find their inputs by these names. A feature that comes to mean something else needs a
new name, and one that a released model reads is never removed.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

RISING, FALLING = 1, -1


class Topic(StrEnum):
    """What a reason speaks of. The value is the reason's code."""

    NEW_CODE = "new-code"
    REMOVED_CODE = "removed-code"
    BRANCHING = "branching"
    LARGE_FILE = "large-file"
    COMPLEX_FUNCTION = "complex-function"
    EXPECTED_FAULTS = "expected-faults"
    RECENT_FIXES = "recent-fixes"
    FOLDER_FIXES = "folder-fixes"
    BUSY_FILE = "busy-file"
    YOUNG_FILE = "young-file"
    FIX_PRONE_PROJECT = "fix-prone-project"
    YOUNG_PROJECT = "young-project"
    UNSAID = ""  # of an input that never makes a reason


PROJECT_TOPICS = (Topic.FIX_PRONE_PROJECT, Topic.YOUNG_PROJECT)


class Feature(NamedTuple):
    name: str
    meaning: str
    change: Topic | None = None  # set if the change model is fitted on it
    scan: Topic | None = None  # set if the scan model is
    direction: int = RISING  # the only way that its curve may go
    deletion: Topic | None = None  # set if the model of changes that only delete is fitted on it


OF_DIFF = (
    Feature(
        "shapes",
        "distinct shapes of new lines; one shared with other files counts in part",
        change=Topic.NEW_CODE,
    ),
    Feature(
        "shape_length",
        "names and symbols in the distinct shapes of new lines",
        change=Topic.NEW_CODE,
    ),
    Feature(
        "original_shapes",
        "distinct shapes of new lines, without copies and repeated edits",
        change=Topic.NEW_CODE,
    ),
    Feature("removed", "lines of code removed or rewritten", change=Topic.NEW_CODE),
    Feature("share_of_file", "share of the file's code that is written now", change=Topic.NEW_CODE),
    Feature(
        "share_of_change",
        "this file's share of the code written in the change",
        change=Topic.NEW_CODE,
    ),
    Feature("branches", "branches added, less those removed", change=Topic.BRANCHING),
    Feature("nesting", "deepest nesting of a new line", change=Topic.BRANCHING),
    Feature("members", "field and method accesses in new lines", change=Topic.NEW_CODE),
    Feature(
        "complexity",
        "highest complexity of a function with new lines",
        change=Topic.COMPLEX_FUNCTION,
    ),
    Feature(
        "dropped",
        "lines of code removed, without imports and lines that only moved",
        deletion=Topic.REMOVED_CODE,
    ),
    Feature(
        "dropped_branches",
        "branches on the lines removed and not moved",
        deletion=Topic.REMOVED_CODE,
    ),
    Feature("added", "lines added"),
    Feature("deleted", "lines deleted"),
    Feature("written", "lines of code written"),
    Feature("fresh", "written lines that are neither moved nor imports"),
)
OF_CODE = (
    Feature("file_lines", "lines of code in the file", scan=Topic.LARGE_FILE),
    Feature("file_branches", "branches in the file", scan=Topic.LARGE_FILE),
    Feature(
        "delme",
        "faults that DELME expects in the file",
        change=Topic.EXPECTED_FAULTS,
        scan=Topic.LARGE_FILE,
    ),
    Feature(
        "nelme",
        "faults that NELME expects in the file",
        change=Topic.EXPECTED_FAULTS,
        scan=Topic.LARGE_FILE,
    ),
    Feature(
        "defective",
        "mean fusion score of the functions, or of the changed ones",
        change=Topic.COMPLEX_FUNCTION,
        scan=Topic.COMPLEX_FUNCTION,
    ),
    Feature(
        "worst_defective",
        "highest fusion score of a function, or of a changed one",
        change=Topic.COMPLEX_FUNCTION,
        scan=Topic.COMPLEX_FUNCTION,
    ),
    Feature(
        "side_code",
        "1 in a folder of examples, docs, scripts or benchmarks",
        change=Topic.UNSAID,
        scan=Topic.UNSAID,
        deletion=Topic.UNSAID,
        direction=FALLING,
    ),
)
OF_HISTORY = (
    Feature(
        "fixes_per_line",
        "recent fixes per 1,000 lines; a wide commit counts less",
        change=Topic.RECENT_FIXES,
    ),
    Feature(
        "recent_fixes",
        "fixes to the file, halving in weight every 6 months",
        change=Topic.RECENT_FIXES,
        deletion=Topic.RECENT_FIXES,
    ),
    Feature(
        "folder_fixes",
        "fixes in its folder, halving in weight every year",
        change=Topic.FOLDER_FIXES,
    ),
    Feature(
        "folder_fix_share",
        "share of fixes among its folder's recent commits",
        change=Topic.FOLDER_FIXES,
    ),
    Feature(
        "lasting_fixes",
        "fixes to the file, halving in weight every 2 years",
        scan=Topic.RECENT_FIXES,
    ),
    Feature(
        "focused_changes",
        "recent changes to the file; a wide commit counts less",
        scan=Topic.BUSY_FILE,
    ),
    Feature(
        "recency", "how much of the file's activity is recent, from 0 to 10", scan=Topic.BUSY_FILE
    ),
    Feature(
        "share_of_changes",
        "percentage of the project's recent commits that touched it",
        scan=Topic.BUSY_FILE,
    ),
    Feature(
        "project_fix_share",
        "share of fixes among the project's recent commits",
        change=Topic.FIX_PRONE_PROJECT,
        deletion=Topic.FIX_PRONE_PROJECT,
        scan=Topic.FIX_PRONE_PROJECT,
    ),
    Feature(
        "project_pace",
        "the project's commits, halving in weight every month",
        scan=Topic.FIX_PRONE_PROJECT,
    ),
    Feature("age", "days since the file was created", scan=Topic.YOUNG_FILE, direction=FALLING),
    Feature(
        "project_age",
        "days since the project's first commit",
        change=Topic.YOUNG_PROJECT,
        scan=Topic.YOUNG_PROJECT,
        direction=FALLING,
    ),
    Feature("changes", "changes to the file"),
    Feature("fixes", "fixes to the file"),
    Feature("authors", "authors of the file"),
    Feature("idle", "days since the file last changed"),
)
OF_LINE = (
    Feature("line_length", "names and symbols in the line"),
    Feature("line_original", "1 if it is neither a copy nor part of a repeated edit"),
    Feature("line_branches", "branches on the line"),
    Feature("line_calls", "calls on the line"),
    Feature("line_assignments", "assignments on the line"),
    Feature("line_nesting", "how deep the line is nested"),
    Feature("function_length", "lines of its function"),
    Feature("line_alike", "written lines of the same shape", direction=FALLING),
    Feature("line_moved", "1 if the change removed the same line elsewhere", direction=FALLING),
    Feature("line_import", "1 for an import", direction=FALLING),
    Feature("written", "lines written in the file", direction=FALLING),
    Feature("function_written", "lines written in its function", direction=FALLING),
    Feature("function_start", "1 for its function's first line", direction=FALLING),
)
FEATURES = {feature.name: feature for feature in (*OF_DIFF, *OF_CODE, *OF_HISTORY)}


def measured(*, scan: bool, history: bool) -> tuple[Feature, ...]:
    """All that a model of that kind may read."""
    return (*(() if scan else OF_DIFF), *OF_CODE, *(OF_HISTORY if history else ()))


def fitted(*, scan: bool, history: bool) -> dict[str, int]:
    """The directions of those that a new model of that kind is fitted on."""
    known = measured(scan=scan, history=history)
    return directions(each for each in known if (each.scan if scan else each.change) is not None)


def fitted_for_deletions(*, history: bool) -> dict[str, int]:
    known = measured(scan=False, history=history)
    return directions(each for each in known if each.deletion is not None)


def directions(features: Iterable[Feature]) -> dict[str, int]:
    return {feature.name: feature.direction for feature in features}
