"""What commands do with their options: open a repository, check a change, print and gate.

None of it needs Typer, which the usual `check` does not wait for.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from metrics_extractors.errors import UserError, describe_failure
from metrics_extractors.git.repository import GitMissing, NotARepositoryError, Repository
from sdp_hook.api.request import Request
from sdp_hook.parallel import in_background
from sdp_hook.report import EVERYTHING, FailOn, GroupBy, RankBy, Report, Shown
from sdp_hook.reports import Format, render, text
from sdp_hook.reports.summary import gate_cause
from sdp_hook.scoring.gating import trips_gate
from sdp_hook.terminal import progress_bar, wants_colour, warn
lazy from metrics_extractors.history.index import IndexIncomplete
lazy from sdp_hook.api.scorer import Scorer
lazy from sdp_hook.features.workspace import Workspace
lazy from sdp_hook.integrations import hook_guard, pre_commit
lazy from sdp_hook.integrations.store.address import TRANSFER_SECONDS, open_store
lazy from sdp_hook.integrations.store.records import RecordRow, RecordTables, report_records, submit

_HOOK_UPLOAD_SECONDS = 5.0  # someone is waiting for their commit


def open_repository() -> Repository:
    return Repository(Path.cwd(), in_progress=True)


def project_root(directory: Path | None = None) -> Path:
    """The work tree around `directory`, or else the current folder: tables need no git."""
    with suppress(GitMissing, NotARepositoryError):
        if (found := Repository(directory or Path.cwd())).has_work_tree:
            return found.root
    return Path.cwd()


@contextmanager
def open_scorer(
    *,
    model: Path | None = None,
    rank_by: RankBy | None = None,
    settings_from: str | None = None,
    excerpts: bool = False,
    repository: Callable[[], Repository] = open_repository,
) -> Iterator[Scorer]:
    with progress_bar() as progress:
        workspace = Workspace(repository(), settings_from, progress)
        with Scorer(workspace, model=model, rank_by=rank_by, excerpts=excerpts) as scorer:
            yield scorer


def emit(content: str, output: Path | None) -> None:
    if output:
        _write_whole(content.encode("utf-8", "backslashreplace"), output)
    else:
        sys.stdout.write(content)
        sys.stdout.flush()


def _write_whole(content: bytes, output: Path) -> None:
    """In place, since it may be a pipe or a device. Half a report would pass for a whole one."""
    output.parent.mkdir(parents=True, exist_ok=True)
    file = output.open("wb")
    try:
        with file:
            file.write(content)
    except OSError as error:
        if output.is_file() and not output.is_symlink():
            output.unlink()
        raise UserError(f"cannot write {output}: {error.strerror}") from error


def emit_report(report: Report, format_name: Format, top: int | None, output: Path | None) -> None:
    if format_name == "text" and not output and wants_colour(sys.stdout):
        emit(text.render(report, top, colour=True), None)
    else:
        emit(render(report, format_name, top), output)
    for notice in report.notices if format_name in ("csv", "gitlab") else ():  # they hold none
        if notice.code.startswith(("coverage-", "owners-", "uneven-")):
            warn(notice.text)


def listed_files(format_name: Format, top: int | None, setting: int | None) -> int | None:
    """Programs get every file unless the flag itself says otherwise."""
    return top or (None if format_name in ("json", "csv") else setting)


def shown_part(format_name: Format, top: int | None, *uses: object, hook: bool = False) -> Shown:
    """`uses` are the options that would read the whole report."""
    return (
        text.shown_part(top, hook=hook) if format_name == "text" and not any(uses) else EVERYTHING
    )


def apply_gate(report: Report, fail_on: FailOn | None) -> None:
    if trips_gate(report, fail_on):
        warn(gate_cause(report, fail_on))
        raise SystemExit(1)


def try_recording(
    url: str, build: Callable[[], tuple[RecordTables, RecordRow]], *, hook: bool = False
) -> bool:
    """`--record URL` runs after the result is out, and can never take it away."""
    try:
        seconds = _HOOK_UPLOAD_SECONDS if hook else TRANSFER_SECONDS
        submit(open_store(url, writing=True, seconds=seconds), *build())
    except Exception as error:
        warn(f"recording failed: {describe_failure(error)}")
        return False
    return True


def record_and_gate(
    scorer: Scorer, report: Report, url: str | None, fail_on: FailOn | None, *, hook: bool = False
) -> None:
    """The gate's verdict outranks a failure to record, which never stops a commit."""
    failed = False
    if url is not None:
        failed = not try_recording(url, lambda: report_records(scorer, report), hook=hook)
    apply_gate(report, fail_on)
    if failed and not hook:
        raise SystemExit(2)


def run_check(
    request: Request,
    paths: Sequence[str] | None = None,
    *,
    format_name: Format = "text",
    output: Path | None = None,
    model: Path | None = None,
    rank_by: RankBy | None = None,
    by: GroupBy | None = None,
    top: int | None = None,
    fail_on: FailOn | None = None,
    settings_from: str | None = None,
    coverage: Sequence[Path] | None = None,
    record: str | None = None,
    hook: bool = False,
    listed: bool = False,
) -> None:
    if hook and request == Request():
        request = pre_commit.hook_request()
    repository = in_background(open_repository)
    read_change = None if request.standing else in_background(lambda: request.read(repository()))
    with open_scorer(  # git runs while this imports NumPy
        model=model,
        rank_by=rank_by,
        settings_from=settings_from,
        excerpts=format_name == "html",
        repository=repository,
    ) as scorer:
        wanted = scorer.repository.paths_of(paths or ())
        if hook:
            pre_commit.prepare_hook(scorer.workspace, request, read_change, wanted, fail_on)
        listed = listed and not wanted and not pre_commit.names_no_files()
        if listed and scorer.settings.watch and read_change:
            wanted = pre_commit.unlisted_paths(read_change())
        if listed and not wanted:
            warn("the hook runner named no file, so nothing was scored")
            return
        top = listed_files(format_name, top, scorer.settings.top)
        shown = shown_part(format_name, top, coverage, record, by and not hook, hook=hook)
        report = scorer.check(request, wanted, read_change and read_change(), shown)
        report = scorer.with_coverage(report, coverage)
        if format_name != "text" or (by and not hook):  # text names no file's owners
            report = scorer.with_groups(report, by, request)
    if any(notice.code == "indexing" for notice in report.notices):
        raise IndexIncomplete("the history is still being indexed; the next run goes on with it")
    if hook and format_name == "text":
        colour = not output and wants_colour(sys.stdout)
        emit(text.render_hook(report, top, colour=colour, fail_on=fail_on), output)
    else:
        emit_report(report, format_name, top, output)
    if record and not trips_gate(report, fail_on):
        hook_guard.tell(hook_guard.Fact.IS_RECORDING)
    record_and_gate(scorer, report, record, fail_on, hook=hook)
