"""The stages in order: features, then risk, then words."""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from metrics_extractors.errors import UserError
from metrics_extractors.git.changes import Change, Commit
from metrics_extractors.git.streaming import OutOfTime
from metrics_extractors.git.trees import Tree
from metrics_extractors.source.skipping import Skip
from sdp_hook.api.request import Request, unchanged_paths
from sdp_hook.features.of_change import ExaminedChange, examine_each, read_change
from sdp_hook.features.workspace import Workspace
from sdp_hook.predictors.additive import sigmoid
from sdp_hook.predictors.catalog import Overrides
from sdp_hook.predictors.risk import CHANGE_KIND, SCAN_KIND
from sdp_hook.report import (
    EVERYTHING,
    CoChange,
    Explanation,
    FileReport,
    GroupBy,
    RankBy,
    Remark,
    Report,
    Shown,
    Skipped,
)
from sdp_hook.scoring.levels import settle
from sdp_hook.scoring.model_set import Models, load_models, workspace_overrides
from sdp_hook.scoring.recent_commits import RecentCommits
from sdp_hook.settings import Settings
lazy from sdp_hook.explanation.assembly import Assembler
lazy from sdp_hook.features.file_summaries import scan_cache
lazy from sdp_hook.features.of_revision import survey
lazy from sdp_hook.grouping.groups import with_groups
lazy from sdp_hook.grouping.release import with_tests_and_commits
lazy from sdp_hook.grouping.trend import scan_since
lazy from sdp_hook.testing.uncovered import with_coverage

_LEARNING = Remark(
    "learning",
    "Levels do not fit this repository yet: the next run goes on scoring its recent commits.",
)


class Scorer:
    """Scores in one workspace, with its models loaded once. Leaving the block closes both."""

    def __init__(
        self,
        workspace: Workspace,
        *,
        model: Path | Overrides | None = None,
        rank_by: RankBy | None = None,
        excerpts: bool = False,
    ) -> None:
        """`model` is a folder, or model files by name. `excerpts` puts source text in reports."""
        self.workspace = workspace
        self.repository = workspace.repository
        self._model = model
        self._rank_by = rank_by
        self._excerpts = excerpts

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workspace.close()

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @cached_property
    def _model_files(self) -> Overrides:
        return workspace_overrides(self.workspace, self._model)

    @cached_property
    def _assembler(self) -> Assembler:
        return Assembler(self.workspace, self._rank_by, self._excerpts)

    @cached_property
    def change_models(self) -> Models:
        return load_models(CHANGE_KIND, self._model_files)

    @cached_property
    def scan_models(self) -> Models:
        return load_models(SCAN_KIND, self._model_files)

    def check(
        self,
        request: Request,
        paths: Sequence[str] = (),
        change: Change | None = None,
        shown: Shown = EVERYTHING,
    ) -> Report:
        """`paths`, from the root, narrow the report; a file's score does not depend on them.

        `change` is the request's, if that was read already.
        """
        if request.standing:
            return self.scan(request.standing, paths, shown=shown)
        change = change or request.read(self.repository)
        if request.means_scan(change, paths):
            return self.scan(change.tree.commit, paths, shown=shown)
        unchanged = unchanged_paths(change, paths) if request.scan_if_unchanged == "all" else []
        self.workspace.require_paths(change.tree, unchanged)
        report = self.score(change, paths, shown=shown)
        left_out = (Skipped.because(path, Skip.UNCHANGED) for path in unchanged)
        return replace(report, skipped=(*report.skipped, *left_out))

    def score(
        self,
        change: Change,
        paths: Sequence[str] = (),
        *,
        factors: bool = False,
        shown: Shown = EVERYTHING,
    ) -> Report:
        """The one function that turns a change into a report."""
        shown, rows = self._needed(shown, paths)
        # These two load while another core parses.
        read = read_change(
            self.workspace,
            change,
            rows=rows,
            meanwhile=lambda: (self._assembler, self.change_models),
        )
        models = self.change_models
        examined = read.examined(models.frozen)
        peaks = self._peaks(change, examined)
        report = self._assembler.of_change(
            change, examined, models, paths, peaks or (), factors=factors, shown=shown
        )
        if peaks is None:
            report = replace(report, notices=(_LEARNING, *report.notices))
        return settle(report, self.settings, peaks or ())

    def drafts(
        self, changes: Sequence[Change], paths: Sequence[str] = (), shown: Shown = EVERYTHING
    ) -> list[Report]:
        """`score` without its last step, `settled`, which needs the scores of earlier commits."""
        models, (shown, rows) = self.change_models, self._needed(shown, paths)
        examined = examine_each(
            self.workspace, changes, models.frozen, rows=rows, faults_added=shown.remarks
        )
        pairs = zip(changes, examined, strict=True)
        return [self._assembler.of_change(*pair, models, paths, shown=shown) for pair in pairs]

    def _needed(self, shown: Shown, paths: Sequence[str]) -> tuple[Shown, int | None]:
        """With the number of source files from which on no test is shown."""
        if self.settings.watch:  # its alerts point into any file
            return EVERYTHING, None
        return shown, None if paths and shown.rows else shown.rows

    def settled(self, drafts: Sequence[Report], commits: Sequence[Commit]) -> list[Report]:
        histories = (
            None if self._has_own_cuts else self.workspace.history(c.parents, Tree(c.id))
            for c in commits
        )
        pairs = zip(drafts, self.recent.peaks_of_each(histories), strict=True)
        return [settle(draft, self.settings, peaks) for draft, peaks in pairs]

    @property
    def _has_own_cuts(self) -> bool:
        return bool(self.settings.medium_risk and self.settings.high_risk)

    @cached_property
    def recent(self) -> RecentCommits:
        return RecentCommits(self.workspace, self.change_models)

    def _peaks(self, change: Change, examined: ExaminedChange) -> list[float] | None:
        """None if the time allowed ran out."""
        if self._has_own_cuts or not examined.moment:
            return []
        self.recent.foresee(change, examined)
        try:
            return self.recent.peaks(examined.moment.history)
        except OutOfTime:
            return None

    def scan(
        self,
        revision: str | None = None,
        paths: Sequence[str] = (),
        *,
        factors: bool = False,
        shown: Shown = EVERYTHING,
    ) -> Report:
        """Ranks the files of a revision, or of the work tree."""
        models = self.scan_models
        commit = None if revision is None else self.repository.commit_id(revision)
        papers = (models.frozen, models.shown)
        with scan_cache(self.repository, papers) as cache:
            surveyed = survey(self.workspace, commit, papers, cache, paths, rows=shown.rows)
        report = self._assembler.of_revision(commit, surveyed, models, factors=factors)
        return settle(report, self.settings)

    def scan_since(
        self,
        since: str | None,
        revision: str | None,
        paths: Sequence[str],
        shown: Shown = EVERYTHING,
    ) -> Report:
        """A scan, beside that of the earlier revision `since` if one is given."""
        if since is None:
            return self.scan(revision, paths, shown=shown)
        return scan_since(self.workspace, partial(self.scan, factors=True), since, revision, paths)

    def with_groups(
        self, report: Report, by: GroupBy | None = None, request: Request | None = None
    ) -> Report:
        """Adds each file's owners and, with `by`, the groups. `request` is a check's."""
        report = with_groups(self.workspace, report, by, request.base if request else None)
        if not (report.groups and request and report.mode == "range"):
            return report
        return with_tests_and_commits(self.workspace, report, request.read(self.repository))

    def with_coverage(self, report: Report, coverage: Sequence[Path] | None) -> Report:
        """Adds the lines that no test ran, by these coverage reports."""
        if not coverage:
            return report
        return with_coverage(self.workspace, report, coverage)

    def explain(self, request: Request, path: str) -> Explanation:
        """The file's change if it has one, or else the file as it stands."""
        change = request.read(self.repository)
        report = self.score(change, [path], factors=True) if path in change.paths else None
        if report and (report.files or report.skipped):
            models, parents = self.change_models, change.parents
        else:
            report = self.scan(change.tree.commit, [path], factors=True)
            models, parents = self.scan_models, (report.head,) if report.head else change.parents
        report = self.with_groups(report, request=request)
        file = _only_file(report, path)
        history = self.workspace.history(parents, change.tree)
        model = models.reading({factor.feature for factor in file.factors})
        partners = history.partners(file.old_path or path) if history else []
        return Explanation(
            **{field.name: getattr(report, field.name) for field in fields(report)},
            start=float(sigmoid(model.curves.intercept + (model.test_shift if file.test else 0))),
            factors=file.factors,
            partners=tuple(CoChange(*partner) for partner in partners),
        )


def _only_file(report: Report, path: str) -> FileReport:
    for entry in report.skipped:
        if entry.path == path:
            raise UserError(f"{path} is not scored: {entry.reason}")
    if not (file := next((file for file in report.files if file.path == path), None)):
        raise UserError(f"{path or '.'} is a folder; name one file, or use `sdp-hook scan`")
    return file
