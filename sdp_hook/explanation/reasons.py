"""Reasons: the model's largest contributions, summed by topic and put into words.

A topic states a fact that the reader can check. It stays silent if that fact is unremarkable.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from metrics_extractors.history.view import FileHistory
from metrics_extractors.source.classify import language_of
from metrics_extractors.source.file_types import TEMPLATES
from metrics_extractors.source.metrics.results import LineFact
from sdp_hook.features import Features
from sdp_hook.features.edits import Edit
from sdp_hook.features.glossary import FEATURES, PROJECT_TOPICS, Topic
from sdp_hook.features.history_inputs import YEAR, Moment
from sdp_hook.features.measured_code import Code
from sdp_hook.predictors.additive import Floats
from sdp_hook.report import Factor, Function, Remark
from sdp_hook.wording import count, duration, likely_fixes, percent, times

_LEAST_LOG_ODDS = 0.1
_PERIODS = {30: "month", 183: "6 months", 365: "year", 730: "2 years"}
_DEEP_NESTING = 3
_COMPLEX_FUNCTION = 10
_FIX_PRONE_FOLDER = 1.5  # times the project's share of fixes
_FOLDER_FIXES = 5
_PROJECT_COMMITS = 100


class Subject(NamedTuple):
    """What is known of the file."""

    path: str
    features: Features
    functions: Sequence[Function]
    moment: Moment | None
    past: FileHistory
    edit: Edit | None = None  # None in a scan


def added_branches(edit: Edit) -> int:
    """Less those removed. The model's input of that name takes reordered lines for new ones."""

    def branches(code: Code | None) -> int:
        return (
            int(code.metrics.line_facts[code.is_code | edit.test, LineFact.DECISIONS].sum())
            if code
            else 0
        )

    return max(branches(edit.new) - branches(edit.old), 0)


def _new_code(file: Subject) -> str:
    """It counts as the diff does. To the model, a `}` that was removed elsewhere is a move."""
    written = file.features["written"]
    if not file.features["fresh"]:
        return f"writes {count(written, 'line')} of imports or moved code"
    text = f"writes {count(written, 'line')} of code"
    share, is_test = file.features["share_of_change"], file.edit and file.edit.test
    if 0.5 <= share < 0.95 and not is_test:
        text += f" ({percent(share)} of the change, tests aside)"
    hunks = file.edit.code_hunks if file.edit else ()
    # A hunk that gains and loses no token only reorders its lines.
    removed = sum(
        len(hunk.removed if any(hunk.tokens) else hunk.removed or hunk.written) for hunk in hunks
    )
    return f"{text} and removes {removed:,}" if removed >= written / 2 else text


def _removed_code(file: Subject) -> str | None:
    """All that the diff shows as gone, though the model weighs only what is not written again."""
    edit = file.edit
    if not (edit and edit.old and file.features["dropped"]):
        return None
    branches = int(edit.old.metrics.line_facts[edit.removed, LineFact.DECISIONS].sum())
    text = f"removes {count(len(edit.removed), 'line')} of code"
    return f"{text} with {count(branches, 'branch', 'branches')}" if branches else text


def _branching(file: Subject) -> str | None:
    branches, nesting = added_branches(file.edit) if file.edit else 0, file.features["nesting"]
    depth = f"nested {nesting:.0f} deep" if nesting >= _DEEP_NESTING else ""
    if branches < 2:
        return f"has new code {depth}" if depth else None
    return f"adds {count(branches, 'branch', 'branches')}" + (depth and f", with code {depth}")


def _complex_function(file: Subject) -> str | None:
    """The most complex of the file's functions or, in a change, of those with new lines."""
    complexities = (function.complexity for function in file.functions)
    highest = file.features.get("complexity", max(complexities, default=0))
    worst = next((f for f in file.functions if f.complexity == highest), None)
    if not worst or highest < _COMPLEX_FUNCTION:
        return None
    before = worst.complexity_before
    growth = f", up from {before}" if before and before < highest else ""
    return f"{worst.name} has complexity {worst.complexity}{growth}"


def _large_file(file: Subject) -> str:
    lines = count(file.features["file_lines"], "line")
    # The comments of the language that a template writes are not told from its code.
    text = f"{lines} of template" if language_of(file.path) in TEMPLATES else f"{lines} of code"
    branches = file.features["file_branches"]
    return f"{text} with {count(branches, 'branch', 'branches')}" if branches else text


def _expected_faults(file: Subject) -> str | None:
    faults = (file.features["delme"] + file.features["nelme"]) / 2
    return f"its metrics suggest {faults:.1f} faults (DELME, NELME)" if faults >= 1 else None


def _lately(days_ago: Floats, least: int, told: Callable[[int], str]) -> str | None:
    """How often it happened in the period that stands out most."""
    counts = {period: int(np.sum(days_ago <= period)) for period in _PERIODS}
    telling = [period for period in _PERIODS if counts[period] >= least]
    period = max(telling, key=lambda length: counts[length] / length**0.5, default=None)
    return f"{told(counts[period])} in the past {_PERIODS[period]}" if period else None


def _recent_fixes(file: Subject) -> str | None:
    changes = file.past.changes
    if not file.moment or not changes.is_fix.any():
        return None
    # A fix that was picked onto another branch and merged back keeps its time and its subject.
    numbers, days = changes.commit[changes.is_fix], file.moment.days_ago(changes)[changes.is_fix]
    fixes = list(map(file.moment.history.commit, numbers.tolist()))
    distinct = {(fix.time, fix.subject): ago for fix, ago in zip(fixes, days, strict=True)}
    lately = _lately(np.array([*distinct.values()]), 1, likely_fixes)
    ever = f"{likely_fixes(len(distinct))} in {duration(file.features['age'])}"
    return f"touched by {lately or ever}, last by {fixes[0].id[:7]}"


def _busy_file(file: Subject) -> str | None:
    """`git log` may show more, since sweeping commits and bumps are not counted."""
    lately = _lately(file.moment.days_ago(file.past.changes), 2, times) if file.moment else None
    return lately and f"changed at least {lately}"


def _young_file(file: Subject) -> str | None:
    age = file.features["age"]
    if age >= min(YEAR, file.features["project_age"] / 2):
        return None
    return f"only {duration(age)} old" if age >= 1 else "less than a day old"


def _folder_fixes(file: Subject) -> str | None:
    """Silent unless the folder stands out, or it would be said of every change to the project."""
    share, usual = file.features["folder_fix_share"], file.features["project_fix_share"]
    if not file.moment or share < usual * _FIX_PRONE_FOLDER:
        return None
    changes = file.moment.history.directory(file.path.rpartition("/")[0])
    is_fix = changes.is_fix[file.moment.days_ago(changes) <= YEAR]
    if is_fix.sum() < _FOLDER_FIXES:
        return None
    return f"{percent(is_fix.mean())} of the past year's commits in its folder look like fixes"


def _fix_prone_project(file: Subject) -> str | None:
    """A plain share, where the model's is weighted and drawn towards the usual one."""
    if not file.moment or not (is_fix := file.moment.recent.is_fix[:_PROJECT_COMMITS]).any():
        return None
    return f"{percent(is_fix.mean())} of this project's recent commits look like fixes"


def _young_project(file: Subject) -> str | None:
    if not file.moment or file.moment.history.completeness != "full":
        return None
    return f"the project is {duration(file.features['project_age'])} old"


_TELLERS: dict[Topic, Callable[[Subject], str | None]] = {
    Topic.NEW_CODE: _new_code,
    Topic.REMOVED_CODE: _removed_code,
    Topic.BRANCHING: _branching,
    Topic.LARGE_FILE: _large_file,
    Topic.COMPLEX_FUNCTION: _complex_function,
    Topic.EXPECTED_FAULTS: _expected_faults,
    Topic.RECENT_FIXES: _recent_fixes,
    Topic.FOLDER_FIXES: _folder_fixes,
    Topic.BUSY_FILE: _busy_file,
    Topic.YOUNG_FILE: _young_file,
    Topic.FIX_PRONE_PROJECT: _fix_prone_project,
    Topic.YOUNG_PROJECT: _young_project,
}


def give_reasons(
    contributions: Features, file: Subject, *, scan: bool, notable: bool
) -> tuple[Remark, ...]:
    """All that hold, weightiest first. The file's final level decides which of them are said."""
    weights: dict[Topic, float] = {}
    for name, log_odds in contributions.items():
        feature = FEATURES[name]
        if topic := feature.scan if scan else feature.change or feature.deletion:
            weights[topic] = weights.get(topic, 0) + log_odds
    strong = [
        topic
        for topic in sorted(weights, key=lambda topic: -weights[topic])
        if weights[topic] >= _LEAST_LOG_ODDS and (notable or topic not in PROJECT_TOPICS)
    ]
    return tuple(Remark(topic.value, text) for topic in strong if (text := _TELLERS[topic](file)))


def list_factors(contributions: Features, features: Features) -> tuple[Factor, ...]:
    names = sorted(contributions, key=lambda name: -contributions[name])
    return tuple(
        Factor(name, FEATURES[name].meaning, float(features[name]), contributions[name])
        for name in names
    )
