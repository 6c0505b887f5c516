"""Each alert and each file's result as a note on one line, for the formats that annotate code."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from metrics_extractors.git.repository import encode
from sdp_hook.report import FileReport, Level, Report
from sdp_hook.reports.escaping import plain
from sdp_hook.scoring.gating import is_notable
from sdp_hook.wording import line_span, percent


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    title: str
    description: str
    is_estimate: bool = False


CHANGE_RULE = Rule(
    "risky-change",
    "Risky change",
    "This change is more likely than most to need a bug fix within a year.",
    is_estimate=True,
)
FILE_RULE = Rule(
    "risky-file",
    "Risky file",
    "This file is more likely than most to need a bug fix within six months.",
    is_estimate=True,
)
CONCERN_RULE = Rule(
    "review-concern",
    "Possible defect",
    "A language model read this change and names a defect on this line. It may be wrong.",
)
_UNCOVERED_RULE = Rule("uncovered", "Not run by tests", "No test runs these lines of a risky file.")
_MARKED_GAPS = 3  # in each file
_ALERT_RULES = {
    rule.id: rule
    for rule in (
        Rule(
            "guard-removed",
            "Check removed",
            "A check that rejected, raised or returned early is gone.",
        ),
        Rule("fix-undone", "Fix undone", "This takes back lines of what looks like a bug fix."),
        Rule(
            "watched", "Watched file", "The settings ask for a look at every change to this file."
        ),
    )
}


@dataclass(frozen=True, slots=True)
class Finding:
    rule: Rule
    path: str
    line: int
    level: Level
    title: str
    sentences: tuple[str, ...]  # the verdict, then reasons and advice; already `plain`
    risk: float | None = None
    repeat: int = 0  # how many findings of this rule the file has before this one
    end_line: int | None = None  # if it marks more than one line

    @property
    def fingerprint(self) -> str:
        """The same from run to run, whatever the score and the line."""
        name = f"{self.rule.id}\0{self.path}" + "\0" * self.repeat
        if self.rule is CONCERN_RULE:  # dismissing one must not hide the next
            name += f"\0{self.sentences[0]}"
        return hashlib.sha256(encode(name)).hexdigest()[:32]


def rule_of(report: Report) -> Rule:
    return FILE_RULE if report.mode == "scan" else CHANGE_RULE


def findings(report: Report, top: int | None) -> list[Finding]:
    """Alerts and concerns; then the files that stand out, or the first `top` at any level."""
    ranked = enumerate(report.files[:top], 1)
    listed = [(rank, file) for rank, file in ranked if top is not None or is_notable(file)]
    concerns = (finding for file in report.files[:top] for finding in _concerns(file))
    risks = (_finding(report, rank, file) for rank, file in listed)
    gaps = (gap for _, file in listed for gap in _uncovered(file))  # last, since hosts show few
    return [*_alerts(report), *concerns, *risks, *gaps]


def _uncovered(file: FileReport) -> Iterator[Finding]:
    rule = _UNCOVERED_RULE
    for repeat, gap in enumerate(file.gaps[:_MARKED_GAPS]):
        said = (f"No test runs {line_span(gap.line, gap.end_line)}.",)
        last = gap.end_line if gap.end_line > gap.line else None
        yield Finding(rule, file.path, gap.line, "low", rule.title, said, file.risk, repeat, last)


def _concerns(file: FileReport) -> Iterator[Finding]:
    rule = CONCERN_RULE
    level: Level = "high" if file.level == "high" else "medium"
    for repeat, concern in enumerate(file.concerns):
        said = (plain(concern.text), "(A language model's concern.)")
        yield Finding(
            rule, file.path, concern.line, level, rule.title, said, file.best_risk, repeat
        )


def _alerts(report: Report) -> Iterator[Finding]:
    seen: Counter[tuple[str, str]] = Counter()
    for alert in report.alerts:
        rule, key = _ALERT_RULES[alert.code], (alert.code, alert.path)
        sentence = f"This {plain(alert.text)}."
        yield Finding(
            rule, alert.path, alert.line, "high", rule.title, (sentence,), None, seen[key]
        )
        seen[key] += 1


def _finding(report: Report, rank: int, file: FileReport) -> Finding:
    line, function = _anchor(file)
    subject = "file" if report.mode == "scan" else "change"
    before = f"before review: {percent(file.risk)}; " if file.review else ""
    verdict = (
        f"{percent(file.best_risk)} chance that this {subject} will need a bug fix "
        f"({before}typical: {percent(report.typical_risk)})"
    )
    sentences = [f"{verdict}; start with {function}" if function else verdict]
    if file.reasons:
        sentences.append("Why: " + "; ".join(reason.text for reason in file.reasons))
    sentences += [f"Next: {advice.text}" for advice in file.advice]
    title = f"{file.level.title()} risk ({rank:,} of {len(report.files):,})"
    said = tuple(f"{plain(text)}." for text in sentences)
    return Finding(rule_of(report), file.path, line, file.level, title, said, file.best_risk)


def _anchor(file: FileReport) -> tuple[int, str | None]:
    """Hosts show a note beside the diff only if its line was added or edited."""
    added = [place for place in file.places if not place.deletion]
    if added and not any(place.line <= file.line <= place.end_line for place in added):
        return added[0].line, added[0].function
    return max(file.line, 1), file.function
