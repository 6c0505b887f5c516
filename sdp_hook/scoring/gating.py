"""The order of a report's files, its level, and whether it trips a gate."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sdp_hook.report import LEVELS, Alert, FailOn, FileReport, Level, RankBy, Report, Skipped

_MEASURES: dict[RankBy, Callable[[FileReport], float]] = {
    "risk": lambda file: file.best_risk,
    "density": lambda file: file.density,
    "faults": lambda file: file.faults.mean,
    "defective": lambda file: file.defective.score,
}


def ranked(files: Iterable[FileReport], rank_by: RankBy) -> tuple[FileReport, ...]:
    measure = _MEASURES[rank_by]
    return tuple(sorted(files, key=lambda file: (file.test, -measure(file), -file.risk, file.path)))


def is_notable(file: FileReport) -> bool:
    return file.level != "low" and not file.test


def overall_level(files: Sequence[FileReport]) -> Level:
    """Tests do not count: adding one must never trip a gate."""
    return max((file.level for file in files if not file.test), key=LEVELS.index, default="low")


def unscored(report: Report) -> list[Skipped]:
    """The source files, tests aside, that could not be scored: their risk is unknown, not low."""
    return [entry for entry in report.skipped if entry.cause.leaves_risk_unknown and not entry.test]


class Stops(NamedTuple):
    """What trips a gate, each with the level of the gate over it."""

    files: list[tuple[FileReport, FailOn]]
    watched: list[tuple[Alert, FailOn]]
    unscored: list[tuple[Skipped, FailOn]]


def gate_stops(report: Report, fail_on: FailOn | None) -> Stops:
    """`fail_on` is the flag: None leaves it to the settings, and "never" opens every gate."""

    def gated[Part: (FileReport, Alert, Skipped)](
        parts: Iterable[Part],
    ) -> list[tuple[Part, FailOn]]:
        usual = fail_on or report.gates.usual
        found: list[tuple[Part, FailOn]] = []
        for part in () if fail_on == "never" else parts:
            paths = part.paths if isinstance(part, Alert) else (part.path,)
            levels = (report.gates.by_path.get(path, usual) for path in paths)
            found += [(part, level) for level in levels if level != "never"][:1]
        return found

    files = gated(file for file in report.files if not file.test)
    return Stops(
        [(file, level) for file, level in files if file.level in (level, "high")],
        gated(alert for alert in report.alerts if alert.code == "watched"),
        gated(unscored(report)),
    )


def trips_gate(report: Report, fail_on: FailOn | None) -> bool:
    return any(gate_stops(report, fail_on))


def has_gate(report: Report, fail_on: FailOn | None) -> bool:
    levels = (fail_on or report.gates.usual, *report.gates.by_path.values())
    return fail_on != "never" and any(level != "never" for level in levels)
