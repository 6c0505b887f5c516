"""One file's part of a report."""

from dataclasses import replace
from typing import TYPE_CHECKING

from metrics_extractors.history.view import FileHistory
from sdp_hook.explanation import places
from sdp_hook.explanation.advice import change_advice, scan_advice
from sdp_hook.explanation.excerpts import excerpts_of
from sdp_hook.explanation.reasons import Subject, give_reasons, list_factors
from sdp_hook.features import Features
from sdp_hook.features.earlier_fixes import FixTrail
from sdp_hook.features.history_inputs import Moment
from sdp_hook.features.of_change import ExaminedChange, ExaminedFile
from sdp_hook.features.paper_scores import PaperScores
from sdp_hook.report import Defective, Faults, FileReport, Fix, Function, Level, Past
from sdp_hook.scoring.model_set import Models
from sdp_hook.scoring.risks import Assessment, density
from sdp_hook.testing.nearby import NearbyTests
from sdp_hook.wording import quotable, quoted_line

if TYPE_CHECKING:
    from sdp_hook.features.of_revision import SurveyedFile

_LISTED_FIXES = 5


def scored_file_report(file: ExaminedFile, risk: float, level: Level, models: Models) -> FileReport:
    """The numbers that rank a changed file."""
    edit, metrics = file.edit, file.edit.new.metrics
    papers = _shown_scores(file, models)
    return FileReport(
        path=edit.path,
        language=metrics.language,
        lines=metrics.lines,
        added=edit.added,
        deleted=edit.deleted,
        risk=risk,
        density=density(risk, edit.added + edit.deleted),
        level=level,
        line=1,
        function=None,
        faults=papers.faults,
        defective=papers.defective,
        old_path=edit.old_path if edit.old_path != edit.path else None,
        test=edit.test,
        partial=metrics.partial,
        basic=metrics.basic,
        writes_code=bool(len(edit.written)),
    )


def explained_file_report(
    scored: FileReport,
    file: ExaminedFile,
    contributions: Features,
    change: ExaminedChange,
    models: Models,
    trail: FixTrail | None,
    tests: NearbyTests,
    *,
    excerpts: bool,
    factors: bool,
) -> FileReport:
    """Adds where, why and what to do."""
    edit = file.edit
    assert models.lines
    line_risks = places.line_risks(edit, change.context, models.lines)
    pointer = places.point(edit, line_risks, _shown_scores(file, models).flagged)
    notable = scored.level != "low" and not edit.test
    subject = Subject(edit.path, file.features, pointer.functions, change.moment, file.past, edit)
    shown = places.in_file(pointer, edit.new)
    return replace(
        scored,
        line=shown.line,
        function=pointer.function,
        faults_added=models.shown.faults_added(scored.faults, edit.old),
        functions=shown.functions,
        places=shown.places,
        excerpts=excerpts_of(edit, pointer) if excerpts else (),
        factors=list_factors(contributions, file.features) if factors else (),
        reasons=give_reasons(contributions, subject, scan=False, notable=notable),
        advice=change_advice(file, change, shown, trail, tests, notable=notable),
        past=_describe_past(change.moment, file.past, file.features),
        quote=quoted_line(edit.new.text, pointer.line) if len(edit.written) and notable else "",
    )


def _shown_scores(file: ExaminedFile, models: Models) -> PaperScores:
    is_frozen = models.shown is models.frozen
    return file.papers if is_frozen else models.shown.score(file.edit.new, file.edit.touched)


def standing_file_report(
    file: "SurveyedFile",
    assessment: Assessment,
    level: Level,
    moment: Moment | None,
    tests: NearbyTests | None,
    *,
    factors: bool,
) -> FileReport:
    summary = file.summary
    functions = tuple(Function(*function) for function in summary.functions)
    past = _describe_past(moment, file.past, file.features)
    notable = level != "low" and not file.test
    subject = Subject(file.path, file.features, functions, moment, file.past)
    return FileReport(
        path=file.path,
        language=summary.language,
        lines=summary.lines,
        added=0,
        deleted=0,
        risk=assessment.risk,
        density=density(assessment.risk, summary.lines),
        level=level,
        line=functions[0].line if functions else 1,
        function=functions[0].name if functions else None,
        faults=Faults(*summary.faults),
        defective=Defective(*summary.defective),
        functions=functions,
        factors=list_factors(assessment.contributions, file.features) if factors else (),
        reasons=give_reasons(assessment.contributions, subject, scan=True, notable=notable),
        advice=scan_advice(file.path, moment, file.past, tests, functions) if notable else (),
        past=past,
        test=file.test,
        partial=summary.partial,
        basic=summary.basic,
        quote=summary.quote if notable else "",
    )


def _describe_past(moment: Moment | None, past: FileHistory, features: Features) -> Past | None:
    if moment is None or moment.history.completeness == "none":
        return None
    numbers = past.changes.commit[past.changes.is_fix][:_LISTED_FIXES]
    commits = map(moment.history.commit, numbers.tolist())
    return Past(
        changes=int(features["changes"]),
        fixes=int(features["fixes"]),
        authors=int(features["authors"]),
        age_days=int(features["age"]),
        idle_days=int(features["idle"]),
        recent_fixes=tuple(Fix(fix.id, int(fix.time), quotable(fix.subject)) for fix in commits),
    )


def past_of(moment: Moment, path: str) -> Past | None:
    """Of a file whose features are not at hand."""
    past = moment.history.file(path)
    return _describe_past(moment, past, moment.counts(past))
