"""Putting scored files in order, and summing them up."""

from collections.abc import Callable, Iterable, Sequence

from sdp_hook.scoring.report import LEVELS, FileReport, Level, RankBy, Report
from sdp_hook.settings import FailOn

_MEASURES: dict[RankBy, Callable[[FileReport], float]] = {
    "risk": lambda file: file.risk,
    "density": lambda file: file.density,
    "faults": lambda file: file.faults.mean,
    "defective": lambda file: file.defective.score,
}


def ranked(files: Iterable[FileReport], rank_by: RankBy) -> tuple[FileReport, ...]:
    measure = _MEASURES[rank_by]
    return tuple(sorted(files, key=lambda file: (file.test, -measure(file), -file.risk, file.path)))


def overall_level(files: Sequence[FileReport]) -> Level:
    """Tests do not count: adding one must never trip a gate."""
    return max((file.level for file in files if not file.test), key=LEVELS.index, default="low")


def trips_gate(report: Report, fail_on: FailOn) -> bool:
    return fail_on != "never" and LEVELS.index(report.level) >= LEVELS.index(fail_on)
