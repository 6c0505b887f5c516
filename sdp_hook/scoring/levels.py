"""Levels that fit the repository: where they start, and which each file reaches."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from sdp_hook.features.glossary import PROJECT_TOPICS, Topic
from sdp_hook.predictors.risk import Cuts
from sdp_hook.report import FailOn, FileReport, GateRules, Level, LevelCuts, Remark, Report
from sdp_hook.scoring.gating import overall_level
from sdp_hook.settings import Override, Settings, matcher

REFERENCE_COMMITS = 150
LEAST_REFERENCE_COMMITS = 30  # with fewer, a tenth of them says little
MAX_ADVICE = MAX_REASONS = 3
_MEDIUM_SHARE, _HIGH_SHARE = 0.28, 0.09


def fit_cuts(shipped: Cuts, peaks: Sequence[float]) -> Cuts:
    """`peaks` are the highest risks of a file in the latest earlier commits that write code."""
    if len(peaks) < LEAST_REFERENCE_COMMITS:
        return shipped
    riskiest_first = sorted(peaks, reverse=True)

    def above(share: float) -> float:
        # Strictly above, or a run of alike commits would all be flagged.
        return min(math.floor(riskiest_first[int(share * len(peaks))] * 1000 + 1) / 1000, 1)

    return Cuts(max(shipped.medium, above(_MEDIUM_SHARE)), max(shipped.high, above(_HIGH_SHARE)))


class PathRules:
    """The settings as they apply to each path. Of several overrides, the last one wins."""

    def __init__(self, settings: Settings, *, scan: bool) -> None:
        self._settings, self._scan = settings, scan

    def usual_cuts(self, shipped: Cuts, peaks: Sequence[float]) -> Cuts:
        """Those of a path without overrides."""
        return _with_explicit(fit_cuts(shipped, peaks), *self.explicit)

    def level(self, path: str, risk: float, usual: Cuts, *, test: bool) -> Level:
        cuts = self._cuts(path, usual)
        if risk >= cuts.high and not test:
            return "high"
        return "medium" if risk >= cuts.medium else "low"

    @property
    def explicit(self) -> tuple[float | None, float | None]:
        return self._explicit(self._settings)

    def muted(self, path: str) -> set[str]:
        return set(self._settings.mute).union(*(each.mute for each in self._overrides(path)))

    def fail_on(self, path: str) -> FailOn | None:
        """Only an override's."""
        return next((each.fail_on for each in self._overrides(path)[::-1] if each.fail_on), None)

    def _cuts(self, path: str, usual: Cuts) -> Cuts:
        for rules in self._overrides(path):
            usual = _with_explicit(usual, *self._explicit(rules))
        return usual

    def _explicit(self, rules: Settings | Override) -> tuple[float | None, float | None]:
        if self._scan:
            return rules.scan_medium_risk, rules.scan_high_risk
        return rules.medium_risk, rules.high_risk

    def _overrides(self, path: str) -> list[Override]:
        return [override for override, matches in self._matchers if matches(path)]

    @cached_property
    def _matchers(self) -> list[tuple[Override, Callable[[str], bool]]]:
        return [(override, matcher(override.paths)) for override in self._settings.overrides]


def _with_explicit(cuts: Cuts, medium: float | None, high: float | None) -> Cuts:
    high = high or max(cuts.high, medium or 0)
    return Cuts(medium or min(cuts.medium, high), high)


def settle(report: Report, settings: Settings, peaks: Sequence[float] = ()) -> Report:
    """Gives each file its final level, and leaves out what is not to be said at that level."""
    assert report.cuts
    rules = PathRules(settings, scan=report.mode == "scan")
    shipped = Cuts(report.cuts.medium, report.cuts.high)
    cuts = rules.usual_cuts(shipped, peaks)
    files = tuple(_settled(file, rules, cuts) for file in report.files)
    alerts = tuple(a for a in report.alerts if any(a.code not in rules.muted(p) for p in a.paths))
    paths = {each.path for part in (files, report.skipped) for each in part}
    paths.update(path for alert in alerts for path in alert.paths)
    by_path = {path: level for path in paths if (level := rules.fail_on(path))}
    peak = peak_of(report)
    standing = sum(each < peak for each in peaks) / len(peaks) if peaks and peak else None
    return replace(
        report,
        files=files,
        level=overall_level(files),
        alerts=alerts,
        cuts=LevelCuts(
            *cuts,
            "settings" if any(rules.explicit) else "model" if cuts == shipped else "repository",
        ),
        riskier_than=standing and round(standing, 4),
        gates=GateRules(settings.fail_on, by_path),
    )


def peak_of(report: Report) -> float:
    return max((f.risk for f in report.files if f.writes_code and not f.test), default=0)


def _settled(file: FileReport, rules: PathRules, usual: Cuts) -> FileReport:
    level = file.level  # a draft's is never too low
    if level != "low":
        level = rules.level(file.path, file.risk, usual, test=file.test)
    muted = rules.muted(file.path)
    advice = _advice_at(level, [remark for remark in file.advice if remark.code not in muted])
    reasons = _reasons_at(level, file.reasons, advice)
    if (level, advice, reasons) == (file.level, file.advice, file.reasons):
        return file
    return replace(file, level=level, advice=advice, reasons=reasons)


def _advice_at(level: Level, advice: Sequence[Remark]) -> tuple[Remark, ...]:
    if level == "low":  # a forgotten file matters at any risk
        advice = [remark for remark in advice if remark.code == "missing-co-change"]
    # Where to start reading is the last resort, so that no `high` file is left without a step.
    specific = [remark for remark in advice if remark.code != "read-first"]
    return tuple(specific or (advice if level == "high" else ()))[:MAX_ADVICE]


def _reasons_at(
    level: Level, reasons: Sequence[Remark], advice: Sequence[Remark]
) -> tuple[Remark, ...]:
    if any(remark.code == "complexity-added" for remark in advice):  # that names the function
        reasons = [reason for reason in reasons if reason.code != Topic.COMPLEX_FUNCTION]
    # The project's are the same for every file, so they would nag if they were not a last resort.
    own = [reason for reason in reasons if reason.code not in PROJECT_TOPICS]
    return tuple(own[:MAX_REASONS] or (() if level == "low" else reasons[:1]))
