"""Wording that every format shares."""

from collections import Counter

from metrics_extractors.source.skipping import Skip
from sdp_hook.report import FailOn, FileReport, Report, Skipped
from sdp_hook.scoring.gating import gate_stops, is_notable, unscored
from sdp_hook.terminal import inert
from sdp_hook.wording import count, percent, some_of

_NAMED_FILES = 3
_NAME_LENGTH = 120
_LEAST_COVERED = 5


def file_noun(report: Report) -> str:
    return "file" if report.mode == "scan" else "changed file"


def is_reviewed(report: Report) -> bool:
    return any(file.review for file in report.files)


def headline(report: Report) -> str:
    """Such as "1 of 4 changed files needs a close look". It never passes over unscored source."""
    gaps = _gaps(unscored(report))
    if gaps and not report.file_count and not report.alerts:
        return gaps
    return f"{_verdict(report)}; {gaps}" if gaps else _verdict(report)


def gate_cause(report: Report, fail_on: FailOn | None) -> str:
    """Why the gate tripped."""
    files, watched, unknown = gate_stops(report, fail_on)
    if files:
        file, level = max(files, key=lambda pair: pair[0].level == "high")
        where = f" for {_code_span(file.path)}" if file.path in report.gates.by_path else ""
        return f"the level is {file.level}, and fail-on is {level}{where}"
    if watched:
        alert, level = watched[0]
        return f"{_code_span(alert.path)} is watched, and fail-on is {level}"
    gaps = _gaps([entry for entry, _ in unknown])
    return f"{gaps}, and fail-on is {unknown[0][1]}; the `exclude` setting lets a file through"


def unjudged(report: Report) -> str:
    """Such as "1 taken for a test, 2 skipped": the files that the verdict does not speak for."""
    tests = report.test_count
    causes = Counter(entry.cause for entry in report.skipped)
    deleted = causes.pop(Skip.DELETED, 0)
    numbers = {
        f"taken for {'a test' if tests == 1 else 'tests'}": tests,
        "deleted": deleted,
        "skipped": causes.total(),
    }
    return ", ".join(f"{number:,} {what}" for what, number in numbers.items() if number)


def least_covered(report: Report) -> tuple[str, list[tuple[FileReport, str]]]:
    """With a coverage report: a heading, and the files that most lack tests, each with a fact."""
    lacking = [file for file in report.files if file.gaps]
    if report.mode == "scan":
        heading = "Risky files with the least coverage"
        files = sorted(filter(is_notable, lacking), key=lambda file: file.coverage or 0)
    else:  # the risky ones say it in their advice
        heading = "Changed lines that no test runs"
        files = [f for f in lacking if all(remark.code != "uncovered" for remark in f.advice)]

    def fact(file: FileReport) -> str:
        noun = "line" if report.mode == "scan" else "changed line"
        missed = count(len(file.uncovered or ()), noun)
        return f"{covered(file)} covered, {missed} not run"

    return heading, [(file, fact(file)) for file in files[:_LEAST_COVERED]]


def covered(file: FileReport) -> str:
    """Rounded down, so that 100% is every line."""
    return f"{int(100 * (file.coverage or 0) + 1e-9)}%"


def faults_cell(file: FileReport) -> str:
    """What a change adds, or what a file holds. The models know nothing of tests."""
    if file.test:
        return "-"
    added = file.faults_added
    return f"{file.faults.mean:.1f}" if added is None else f"{round(added, 1) or 0:+.1f}"


def defective_cell(file: FileReport) -> str:
    judged = file.defective.judged
    return f"{file.defective.functions} of {judged}" if judged and not file.test else "-"


def legend(report: Report) -> str:
    """What the papers' two columns mean."""
    is_scan = report.mode == "scan"
    return (
        f"faults: {'expected in' if is_scan else 'added to'} the file (DELME, NELME). "
        f"defective: {'its' if is_scan else 'changed'} functions (fuzzy fusion)."
    )


def _gaps(entries: list[Skipped]) -> str:
    named = [f"{_code_span(entry.path)} ({entry.cause})" for entry in entries]
    return f"could not score {some_of(named, _NAMED_FILES)}" if named else ""


def _code_span(path: str) -> str:
    """Inert as it stands, in a terminal and in Markdown."""
    shown = inert(path if len(path) <= _NAME_LENGTH else f"...{path[-_NAME_LENGTH:]}")
    return "`" + shown.replace("`", "\\x60").replace("<", "\\x3c") + "`"


def _verdict(report: Report) -> str:
    found = {"alert": len(report.alerts), "concern": sum(len(f.concerns) for f in report.files)}
    alerts = ", ".join(count(number, noun) for noun, number in found.items() if number)
    if report.level != "low":
        return f"{_flagged(report)}{_standing(report)}{alerts and f'; {alerts}'}"
    noun = file_noun(report)
    sources = [file.best_risk for file in report.files if not file.test]
    others = unjudged(report)
    if not sources:
        nothing = f"no source {'files' if report.mode == 'scan' else 'changes'} to score"
        return f"{alerts and f'{alerts}; '}{nothing}{others and f' ({others})'}"
    files = f"{count(len(sources), noun)} (highest risk {percent(max(sources))})"
    verdict = (
        f"{alerts}; the risk is low in {files}" if alerts else f"nothing stands out in {files}"
    )
    return f"{verdict}; {others}" if others else verdict


def _flagged(report: Report) -> str:
    noun = file_noun(report)
    flagged = sum(file.level == report.level and not file.test for file in report.files)
    verdicts = {
        "high": ("needs a close look", "need a close look"),
        "medium": ("is worth a second look", "are worth a second look"),
    }
    verdict = verdicts[report.level][flagged > 1]
    if report.file_count == 1:
        return f"the {noun} {verdict}"
    return f"{flagged:,} of {count(report.file_count, noun)} {verdict}"


def _standing(report: Report) -> str:
    if not report.riskier_than:
        return ""
    return f" (riskier than {min(int(report.riskier_than * 100), 99)}% of recent commits here)"


def meaning(report: Report) -> str:
    """What the risk figure is, and the base rate to read it against."""
    typical = percent(report.typical_risk)
    if report.mode == "scan":
        return f"Risk is the chance of a bug fix within six months. A typical file is {typical}."
    about = "Risk is the chance of a fix to these lines within a year."
    return f"{about} A typical changed file is {typical}."
