"""Wording that every format shares."""

from sdp_hook.scoring.report import FileReport, Report
from sdp_hook.scoring.wording import count, percent


def is_notable(file: FileReport) -> bool:
    return file.level != "low" and not file.test


def headline(report: Report) -> str:
    """Such as "1 of 4 changed files needs a close look"."""
    noun = "file" if report.mode == "scan" else "changed file"
    files = count(len(report.files), noun)
    if not report.files:
        skipped = f" ({len(report.skipped)} skipped)" if report.skipped else ""
        return f"no source {'files' if report.mode == 'scan' else 'changes'} to score{skipped}"
    if high := sum(file.level == "high" for file in report.files):
        return f"{high} of {files} {'needs' if high == 1 else 'need'} a close look"
    if medium := sum(map(is_notable, report.files)):
        return f"{medium} of {files} {'is' if medium == 1 else 'are'} worth a second look"
    if report.level != "low":
        return f"no one of {files} stands out, but together they carry {percent(report.risk)} risk"
    highest = max(report.files, key=lambda file: (not file.test, file.risk)).risk
    return f"nothing stands out in {files} (highest risk {percent(highest)})"


def meaning(report: Report) -> str:
    """What the risk figure is, and the base rate to read it against."""
    typical = percent(report.typical_risk)
    if report.mode == "scan":
        return f"Risk is the chance of a bug fix within six months. A typical file is {typical}."
    return (
        f"Risk is the chance of a fix to these lines within a year. A typical change is {typical}."
    )
