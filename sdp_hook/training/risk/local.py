"""Evidence from the user's own repository, for `backtest` and `train --repo`."""

import operator

from metrics_extractors.errors import UserError
from metrics_extractors.history.changes import Commit
from metrics_extractors.history.git import Repository
from metrics_extractors.history.labels import Labels
from sdp_hook.parallel import batches, run_in_order
from sdp_hook.predictors.model_file import ModelFile
from sdp_hook.scoring.papers import PaperModels
from sdp_hook.scoring.workspace import Workspace
from sdp_hook.terminal import progress_bar
from sdp_hook.training.risk import labelling, replay
from sdp_hook.training.risk.samples import Samples

_BATCH_COMMITS = 100


def local_changes(
    repository: Repository, revision: str, papers: PaperModels, size: int, seed: int, jobs: int = -1
) -> tuple[Samples, list[Commit]]:
    """The labelled source files of a sample of commits, and those commits."""
    if repository.is_shallow:
        raise UserError("this clone is shallow, so it lacks the past; run `git fetch --unshallow`")
    tip = repository.commit_id(revision)
    with Workspace(repository) as workspace:
        workspace.index([tip])
    eligible = replay.old_enough(repository, tip, replay.CHANGE_DAYS, "--no-merges")
    commits = replay.seeded_sample(eligible, size, seed)
    groups = batches(commits, _BATCH_COMMITS)
    tasks = [
        (labelling.find_labels, repository, tip),
        *((replay.replay_changes, repository, tip, group, papers) for group in groups),
    ]
    results = run_in_order(operator.call, tasks, jobs=jobs if len(groups) > 2 else 1)
    parts, replayed = [], set()
    with progress_bar("Replaying commits") as progress:
        labels: Labels = next(results)
        for part in results:
            parts.append(labelling.label_changes(repository, part, labels))
            replayed.update(part.commits)
            progress(len(parts), len(groups))
    files = Samples.join(parts)
    return files.where(~files["test"]), [commit for commit in commits if commit.id in replayed]


def was_fitted_on(model: ModelFile, repository: Repository, revision: str) -> bool:
    """A model lists the first commits of the histories that it has learnt from."""
    facts = model.meta.get("training_data")
    known = facts.get("first_commits") if isinstance(facts, dict) else None
    return isinstance(known, list) and replay.first_commit(repository, revision) in known
