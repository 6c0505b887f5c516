"""A whole report, put together from its files' features. Its levels are not yet settled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from metrics_extractors.git.changes import Change, read_commits
from metrics_extractors.git.trees import Tree
from sdp_hook.explanation.alerts import CodeAlerts, watch_alerts
from sdp_hook.features.earlier_fixes import FixTrail
from sdp_hook.features.history_inputs import Moment
from sdp_hook.features.of_change import ExaminedChange, ExaminedFile
from sdp_hook.features.selection import under
from sdp_hook.features.workspace import Workspace
from sdp_hook.predictors.risk import RiskModel
from sdp_hook.report import (
    EVERYTHING,
    Alert,
    FileReport,
    Level,
    LevelCuts,
    Mode,
    Origin,
    RankBy,
    Remark,
    Report,
    Shown,
    Skipped,
)
from sdp_hook.scoring.gating import overall_level, ranked
from sdp_hook.scoring.levels import PathRules
from sdp_hook.scoring.model_set import Models
from sdp_hook.scoring.risks import Assessment, assess, density, overall_risk
from sdp_hook.settings import OWN_FILE, PROJECT_FILE
from sdp_hook.wording import quotable
lazy from sdp_hook.explanation.file_reports import Explainer, standing_file_report
lazy from sdp_hook.features.of_revision import Survey
lazy from sdp_hook.testing.nearby import NearbyTests

_GIVEN_TESTS = 30  # finding a test takes a search, so only the top of a scan gets one

_Leveller = Callable[[str, Assessment, bool], Level]  # of a path, which may be a test


class Assembler(NamedTuple):
    workspace: Workspace
    rank_by: RankBy | None
    excerpts: bool

    def of_change(
        self,
        change: Change,
        examined: ExaminedChange,
        models: Models,
        paths: Sequence[str],
        peaks: Sequence[float] = (),
        *,
        factors: bool = False,
        shown: Shown = EVERYTHING,
    ) -> Report:
        moment, reader = examined.moment, self.workspace.reader
        model, is_wanted = models.variant(moment), under(paths)
        level = self._leveller(model, peaks, scan=False)
        assessed = zip(examined.files, models.assess(examined), strict=True)
        wanted = [(file, found) for file, found in assessed if is_wanted(file.edit.path)]
        files = [_scored(file, found, level, models) for file, found in wanted]
        first = {file.path for file in ranked(files, self._order)[: shown.rows]}
        explainer = cache(lambda: Explainer(self.workspace, change.tree, examined, models))
        finder = CodeAlerts([file.edit for file in examined.files])
        alerts: list[Alert] = []
        for at, ((file, found), scored) in enumerate(zip(wanted, files, strict=True)):
            trail = FixTrail(reader, moment.history, file) if moment else None
            alerts += finder.of(file.edit, trail) if shown.remarks else ()
            if scored.path in first or (shown.flagged and scored.level != "low"):
                files[at] = explainer().placed(scored, file, excerpts=self.excerpts)
                if shown.remarks:
                    files[at] = explainer().explained(
                        files[at], file, found.contributions, trail, factors=factors
                    )
        unscored_tests = list(filter(is_wanted, examined.unscored_tests))
        lines = {file.path: file.line for file in files}
        # A hook runner names no deleted file, so paths do not narrow these.
        alerts += watch_alerts(reader, change, self.workspace.settings.watch, lines)
        skipped = [entry for entry in examined.skipped if is_wanted(entry.path)]
        base = change.parents[0] if change.parents else None
        notices = _change_notices(change)
        notices += self._settings_notices(change.tree, [*lines, *unscored_tests])
        report = self._report(
            change.mode, files, skipped, model, moment, base, change.tree.commit, notices
        )
        return replace(report, alerts=tuple(alerts), unscored_tests=len(unscored_tests))

    def of_revision(
        self, commit: str | None, surveyed: Survey, models: Models, *, factors: bool
    ) -> Report:
        model = models.variant(surveyed.moment)
        assessments = assess(
            model,
            [file.features for file in surveyed.files],
            [file.test for file in surveyed.files],
            [not file.features["file_lines"] for file in surveyed.files],
        )
        level = self._leveller(model, (), scan=True)
        history = surveyed.moment.history if surveyed.moment else None
        tests = NearbyTests(self.workspace, Tree(commit), history)
        risks = (
            a.risk for file, a in zip(surveyed.files, assessments, strict=True) if not file.test
        )
        least = min(sorted(risks)[-_GIVEN_TESTS:], default=0)
        files = [
            standing_file_report(
                file,
                assessment,
                level(file.path, assessment, file.test),
                surveyed.moment,
                tests if assessment.risk >= least else None,
                factors=factors,
            )
            for file, assessment in zip(surveyed.files, assessments, strict=True)
        ]
        nested = (e.path for e in surveyed.skipped if e.path.endswith((OWN_FILE, PROJECT_FILE)))
        notices = self._settings_notices(Tree(commit), nested)
        report = self._report(
            "scan", files, surveyed.skipped, model, surveyed.moment, None, commit, notices
        )
        return replace(report, unscored_tests=surveyed.unscored_tests)

    @property
    def _order(self) -> RankBy:
        return self.rank_by or self.workspace.settings.rank_by

    def _leveller(self, model: RiskModel, peaks: Sequence[float], *, scan: bool) -> _Leveller:
        """A file without code to be wrong is low at any cut."""
        rules = PathRules(self.workspace.settings, scan=scan)
        cuts = rules.usual_cuts(model.cuts, peaks)
        return lambda path, found, test: (
            rules.level(path, found.risk, cuts, test=test) if found.contributions else "low"
        )

    def _settings_notices(self, tree: Tree, paths: Iterable[str]) -> tuple[Remark, ...]:
        remedy = "only the root's settings are read, so move them there as [[overrides]]."
        return tuple(
            Remark("nested-settings", f"{path} is ignored: {remedy}")
            for path in self.workspace.ignored_settings(tree, paths)[:3]
        )

    def _report(
        self,
        mode: Mode,
        files: Sequence[FileReport],
        skipped: Sequence[Skipped],
        model: RiskModel,
        moment: Moment | None,
        base: str | None,
        head: str | None,
        notices: tuple[Remark, ...] = (),
    ) -> Report:
        return Report(
            mode=mode,
            commit=None if mode == "range" else head,
            history=moment.history.completeness if moment else "none",
            risk=overall_risk(model, files),
            level=overall_level(files),
            typical_risk=round(model.typical, 4),
            files=ranked(files, self._order),
            skipped=tuple(skipped),
            notices=history_notices(moment) + notices,
            rank_by=self._order,
            base=base,
            head=head,
            cuts=LevelCuts(*model.cuts),
            overlap=model.overlap,
            origin=self._origin(head or base) if self.excerpts or mode == "scan" else None,
        )

    def _origin(self, commit: str | None) -> Origin:
        name = self.workspace.repository.root.name
        if not (commit := commit or self.workspace.repository.find_commit("HEAD")):
            return Origin(name)
        (found,) = read_commits(self.workspace.repository, "-1", commit)
        return Origin(name, commit, found.committed, quotable(found.subject))


def _scored(file: ExaminedFile, found: Assessment, level: _Leveller, models: Models) -> FileReport:
    """The numbers that rank a changed file."""
    edit, metrics = file.edit, file.edit.new.metrics
    papers = models.shown_scores(file)
    return FileReport(
        path=edit.path,
        language=metrics.language,
        lines=metrics.lines,
        added=edit.added,
        deleted=edit.deleted,
        risk=found.risk,
        density=density(found.risk, edit.added + edit.deleted),
        level=level(edit.path, found, edit.test),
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


def history_notices(moment: Moment | None) -> tuple[Remark, ...]:
    if moment is None:
        text = "Scored without history: the index is still being built, and the next run goes on."
        return (Remark("indexing", text),)
    if moment.history.completeness == "full":
        return ()
    if not moment.is_informative:
        text = "Scored without history: this clone is shallow. `git fetch --unshallow` gets it."
        return (Remark("no-history", text),)
    text = "History is partial: this clone lacks old commits or files. A full clone has it all."
    return (Remark("partial-history", text),)


def _change_notices(change: Change) -> tuple[Remark, ...]:
    notices = []
    if len(change.parents) > 1:
        text = "This is a merge: only what was changed in resolving it is scored."
        notices.append(Remark("merge", text))
    if change.may_hide_renames:
        text = "Too many files moved to follow: one that was also edited is scored as new."
        notices.append(Remark("renames", f"{text} Commit the moves and the edits apart."))
    return tuple(notices)
