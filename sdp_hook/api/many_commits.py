"""Scoring many commits, on all cores."""

from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from metrics_extractors.errors import UserError
from metrics_extractors.git.changes import Commit, commit_changes, read_commits
from metrics_extractors.git.repository import GitError, Repository, native
from sdp_hook.api.scorer import Scorer
from sdp_hook.features.workspace import Workspace
from sdp_hook.parallel import Progress, batches, fair_batches, jobs_for, no_progress, run_in_order
from sdp_hook.report import EVERYTHING, RankBy, Report, Shown
from sdp_hook.scoring.levels import peak_of
from sdp_hook.scoring.recent_commits import NO_CODE, SECONDS_A_COMMIT

DEFAULT_COMMITS = 50
_BATCH_COMMITS = 50
_SEARCH_BATCH = 2000


def commits_in(
    repository: Repository, revisions: str | None, paths: Sequence[str] = ()
) -> list[Commit]:
    """Newest first, without merges. By default, the latest few."""
    if revisions is None:
        if not (head := repository.find_commit("HEAD")):
            raise UserError("this repository has no commits yet")
        limit = () if paths else (f"-{DEFAULT_COMMITS}",)
        commits = read_commits(repository, "--no-merges", *limit, head)
        found = (touching(repository, batch, paths) for batch in batches(commits, _SEARCH_BATCH))
        return list(islice(chain.from_iterable(found), DEFAULT_COMMITS))
    try:
        commits = read_commits(repository, "--no-merges", "--end-of-options", revisions)
    except GitError as error:
        raise GitError(f"unknown revision or range {revisions!r}; see `git log`") from error
    return touching(repository, commits, paths)


def commits_named(repository: Repository, lines: Sequence[str]) -> list[Commit]:
    """In the order given. Only a line's first word counts, so `git log --oneline` will do."""
    names = [words[0] for line in lines if (words := line.split())]
    question = "".join(f"{name}^{{commit}}\n" for name in names).encode()
    answers = repository.run("cat-file", "--batch-check=%(objectname)", stdin=question)
    ids = answers.decode().splitlines()
    for name, found in zip(names, ids, strict=True):
        if " " in found:
            raise GitError(f"unknown revision {name!r} on standard input; give one commit a line")
    commits = {commit.id: commit for commit in read_commits(repository, "--no-walk", stdin=ids)}
    return [commits[found] for found in ids]


def touching(
    repository: Repository, commits: Sequence[Commit], paths: Sequence[str]
) -> list[Commit]:
    """Those of `commits` that change one of `paths`, or something inside one."""
    if not paths or "" in paths:
        return list(commits)
    asked = "".join(f"{commit.id}\n" for commit in commits).encode()
    question = ("diff-tree", "--stdin", "-r", "-s", "-c", "--root", "--format=%H", "--")
    found = set(repository.run(*question, *map(native, paths), stdin=asked).decode().split())
    return [commit for commit in commits if commit.id in found]


def score_commits(
    repository: Repository,
    commits: Sequence[Commit],
    model: Path | None,
    rank_by: RankBy | None,
    progress: Progress = no_progress,
    paths: Sequence[str] = (),
    shown: Shown = EVERYTHING,
) -> list[Report]:
    """`paths` narrow each report, as they do a check's."""
    jobs = jobs_for(len(commits) * SECONDS_A_COMMIT)
    oldest_first = sorted(dict.fromkeys(commits[::-1]), key=lambda commit: commit.committed)
    shares = fair_batches(oldest_first, _BATCH_COMMITS, jobs)
    tasks = [(repository, batch, model, rank_by, paths, shown) for batch in shares]
    with Scorer(Workspace(repository, progress=progress), model=model) as scorer:
        scorer.workspace.pin_index(_tips(commits))
        drafts: list[Report] = []
        for scored in run_in_order(_score_batch, tasks, jobs=jobs):
            drafts += scored
            progress("Scoring commits", len(drafts), len(oldest_first))
        by_commit = dict(zip(oldest_first, drafts, strict=True))
        # These commits are most of each other's yardstick, so their levels are settled last.
        if not paths:
            scorer.recent.learn({c.id: peak_of(draft) or NO_CODE for c, draft in by_commit.items()})
        settled = scorer.settled([by_commit[commit] for commit in commits], commits)
        return list(map(scorer.with_groups, settled))


def _tips(commits: Sequence[Commit]) -> list[str]:
    parents = {parent for commit in commits for parent in commit.parents}
    return sorted({commit.id for commit in commits} - parents)


def _score_batch(
    repository: Repository,
    commits: Sequence[Commit],
    model: Path | None,
    rank_by: RankBy | None,
    paths: Sequence[str],
    shown: Shown,
) -> list[Report]:
    with Scorer(Workspace(repository), model=model, rank_by=rank_by) as scorer:
        scorer.workspace.pin_index(_tips(commits))
        return scorer.drafts(commit_changes(repository, commits), paths, shown)
