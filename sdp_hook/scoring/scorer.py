"""The one way from a change, or a revision, to a report. Every front end calls it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from metrics_extractors.history.changes import Change
from metrics_extractors.history.git import Repository
from sdp_hook.predictors.catalog import REPOSITORY_FOLDER, Overrides, local_overrides
from sdp_hook.predictors.risk import CHANGE_KIND, SCAN_KIND, RiskModel
from sdp_hook.scoring.assessment import assess, assess_change, overall_risk
from sdp_hook.scoring.examine import examine
from sdp_hook.scoring.features.history import Moment
from sdp_hook.scoring.file_reports import changed_file_report, standing_file_report
from sdp_hook.scoring.models import Models, load_models, tree_overrides
from sdp_hook.scoring.past import history_notices
from sdp_hook.scoring.ranking import overall_level, ranked
from sdp_hook.scoring.report import FileReport, Mode, RankBy, Remark, Report, Skipped
from sdp_hook.scoring.selection import under
from sdp_hook.scoring.workspace import Workspace


class Scorer(Workspace):
    """`with Scorer(repository) as scorer: scorer.check(staged_change(repository))`."""

    def __init__(
        self,
        repository: Repository,
        *,
        trusted: str | None = None,
        model: Path | Overrides | None = None,
        rank_by: RankBy | None = None,
        excerpts: bool = False,
        factors: bool = False,
    ) -> None:
        """`model` is a folder, or model files by name. The two flags fill those report fields."""
        super().__init__(repository, trusted)
        self._model = model
        self._rank_by = rank_by
        self._excerpts = excerpts
        self._factors = factors

    @cached_property
    def overrides(self) -> Overrides:
        tree, model = self.settings_tree, self._model
        # A sparse checkout may leave the folder out, and the reader then asks the index.
        is_on_disk = tree.commit is None and not self.repository.is_sparse
        if is_on_disk and not isinstance(model, Mapping):
            return local_overrides(model, self.repository.root)
        given = local_overrides(model) if isinstance(model, Path) else model or {}
        if is_on_disk:
            return {**local_overrides(None, self.repository.root), **given}
        return {**tree_overrides(self.reader, tree, REPOSITORY_FOLDER), **given}

    @cached_property
    def change_models(self) -> Models:
        return load_models(CHANGE_KIND, self.overrides, self.settings)

    @cached_property
    def scan_models(self) -> Models:
        return load_models(SCAN_KIND, self.overrides, self.settings)

    def check(self, change: Change, paths: Sequence[str] = ()) -> Report:
        """`paths`, from the root, narrow the report; a file's score does not depend on them."""
        models, is_wanted = self.change_models, under(paths)
        examined = examine(self, change, models.frozen)
        model = models.variant(examined.moment)
        assessments = assess_change(
            model,
            [file.features for file in examined.files],
            [file.edit.test for file in examined.files],
            [not len(file.edit.written) for file in examined.files],
        )
        files = [
            changed_file_report(
                self.reader,
                file,
                assessment,
                examined,
                models,
                excerpts=self._excerpts,
                factors=self._factors,
            )
            for file, assessment in zip(examined.files, assessments, strict=True)
            if is_wanted(file.edit.path)
        ]
        skipped = [entry for entry in examined.skipped if is_wanted(entry.path)]
        base = change.parents[0] if change.parents else None
        notices = _merge_notices(change)
        return self._report(
            change.mode, files, skipped, model, examined.moment, base, change.tree.commit, notices
        )

    def scan(self, revision: str | None = None, paths: Sequence[str] = ()) -> Report:
        """Ranks the files of a revision, or of the work tree."""
        from sdp_hook.scoring.scan_cache import scan_cache
        from sdp_hook.scoring.survey import survey

        models = self.scan_models
        commit = self.repository.commit_id(revision) if revision else None
        papers = (models.frozen, models.shown)
        with scan_cache(self.repository, papers) as cache:
            surveyed = survey(self, commit, papers, cache, paths)
        model = models.variant(surveyed.moment)
        assessments = assess(
            model,
            [file.features for file in surveyed.files],
            [file.test for file in surveyed.files],
            [not file.features["file_lines"] for file in surveyed.files],
        )
        files = [
            standing_file_report(file, assessment, surveyed.moment, factors=self._factors)
            for file, assessment in zip(surveyed.files, assessments, strict=True)
        ]
        return self._report("scan", files, surveyed.skipped, model, surveyed.moment, None, commit)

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
        rank_by = self._rank_by or self.settings.rank_by
        return Report(
            mode=mode,
            commit=None if mode == "range" else head,
            history=moment.history.completeness if moment else "none",
            risk=overall_risk(model, files),
            level=overall_level(files),
            typical_risk=round(model.typical, 4),
            files=ranked(files, rank_by),
            skipped=tuple(skipped),
            notices=history_notices(moment) + notices,
            rank_by=rank_by,
            base=base,
            head=head,
        )


def _merge_notices(change: Change) -> tuple[Remark, ...]:
    if len(change.parents) < 2:
        return ()
    return (Remark("merge", "This is a merge: only what was changed in resolving it is scored."),)
