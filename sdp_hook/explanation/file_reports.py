"""One file's part of a report, in words."""

from dataclasses import replace

from metrics_extractors.git.trees import Tree
from metrics_extractors.history.view import FileHistory
from sdp_hook.explanation import places
from sdp_hook.explanation.advice import change_advice, scan_advice
from sdp_hook.explanation.excerpts import excerpts_of
from sdp_hook.explanation.reasons import Subject, give_reasons, list_factors
from sdp_hook.features import Features
from sdp_hook.features.earlier_fixes import FixTrail
from sdp_hook.features.history_inputs import Moment
from sdp_hook.features.of_change import ExaminedChange, ExaminedFile
from sdp_hook.features.workspace import Workspace
from sdp_hook.report import Defective, Faults, FileReport, Fix, Function, Level, Past
from sdp_hook.scoring.gating import is_notable
from sdp_hook.scoring.model_set import Models
from sdp_hook.scoring.risks import Assessment, density
from sdp_hook.testing.nearby import NearbyTests
from sdp_hook.wording import quotable, quoted_line
lazy from sdp_hook.features.of_revision import SurveyedFile

_LISTED_FIXES = 5


class Explainer:
    """Adds where, why and what to do to the scored files of one change."""

    def __init__(
        self, workspace: Workspace, tree: Tree, change: ExaminedChange, models: Models
    ) -> None:
        self._change, self._models = change, models
        history = change.moment.history if change.moment else None
        self._tests = NearbyTests(workspace, tree, history, change.paths)

    def placed(self, scored: FileReport, file: ExaminedFile, *, excerpts: bool) -> FileReport:
        edit, models = file.edit, self._models
        assert models.lines
        line_risks = places.line_risks(edit, self._change.context, models.lines)
        pointer = places.point(edit, line_risks, models.shown_scores(file).flagged)
        shown = places.in_file(pointer, edit.new)
        is_quoted = len(edit.written) and is_notable(scored)
        return replace(
            scored,
            line=shown.line,
            function=pointer.function,
            functions=shown.functions,
            places=shown.places,
            excerpts=excerpts_of(edit, pointer) if excerpts else (),
            quote=quoted_line(edit.new.text, pointer.line) if is_quoted else "",
        )

    def explained(
        self,
        placed: FileReport,
        file: ExaminedFile,
        contributions: Features,
        trail: FixTrail | None,
        *,
        factors: bool,
    ) -> FileReport:
        change, edit, notable = self._change, file.edit, is_notable(placed)
        subject = Subject(
            edit.path, file.features, placed.functions, change.moment, file.past, edit
        )
        pointer = places.Pointer(placed.line, placed.function, placed.functions, placed.places)
        return replace(
            placed,
            faults_added=self._models.shown.faults_added(placed.faults, edit.old),
            factors=list_factors(contributions, file.features) if factors else (),
            reasons=give_reasons(contributions, subject, scan=False, notable=notable),
            advice=change_advice(file, change, pointer, trail, self._tests, notable=notable),
            past=_describe_past(change.moment, file.past, file.features),
        )


def standing_file_report(
    file: SurveyedFile,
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
