"""How well a reader ranks the corpus's changed files, beside the offline risk.

    python benchmarks/review_accuracy.py sample FOLDER REPOSITORY... [--each 20] [--years 2]
    python benchmarks/review_accuracy.py measure FOLDER [--fit]

`sample` takes `--each` faulty and as many clean changed files from each repository's latest
`--years` that have had a year to be fixed. It writes `briefs-N.jsonl`, and the labels to
`key.json`. No batch holds a file twice, since a later brief would show what became of an earlier
one. Have a reader that cannot see the key write `answers*.jsonl` beside them; then run `measure`.
`--fit` prints the calibration that these answers give: use the train split alone. Answers marked
`"recalled": true`, whose reader knew the project's later history, are also measured apart.
`--clones DIR` uses clones that are there already.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

from metrics_extractors.git.changes import commit_change, read_commit
from metrics_extractors.git.trees import records
from metrics_extractors.source.classify import is_test, language_of, skip_reason
from sdp_hook.api.scorer import Scorer
from sdp_hook.backtest.evidence import find_labels
from sdp_hook.backtest.measures import commit_resamples, gain_curve, interval
from sdp_hook.backtest.reader_trial import compare, with_answers
from sdp_hook.backtest.replay import CHANGE_DAYS, MAX_PATHS, old_enough
from sdp_hook.backtest.samples import Samples
from sdp_hook.cli.reading import brief_lines
from sdp_hook.explanation.places import NEARBY_LINES
from sdp_hook.features.history_inputs import DAY, YEAR
from sdp_hook.features.workspace import Workspace
from sdp_hook.predictors.additive import sigmoid
from sdp_hook.review.answers import listed_answers, log_odds
from sdp_hook.review.asking import Readings
from sdp_hook.review.briefs import Brief, BriefWriter
from sdp_hook.training.datasets.download import cache_folder
from sdp_hook.training.risk.corpus import open_member, read_corpus

CORPUS = {m.name: m for m in read_corpus(Path(__file__).parent.parent / "models/corpus.tsv")}
BATCH_FILES = 100
FALSE_ALARMS = 0.08


def opened(name, clones):
    return open_member(CORPUS[name], clones, cache_folder() / "corpus")


def changed_files(repository, commits):
    """Each commit with each path that may be source, without measuring any."""
    ids = "".join(f"{commit}\n" for commit in commits).encode()
    paths = defaultdict(list)
    listing = repository.run("diff-tree", "--stdin", "-r", "-z", "--name-only", stdin=ids)
    for field in records(listing):
        if field in commits:
            current = paths[field]
        else:
            current.append(field)
    return sorted(
        (commit, path)
        for commit, listed in paths.items()
        for path in listed
        if len(listed) <= MAX_PATHS
        and language_of(path)
        and not (skip_reason(path) or is_test(path))
    )


def sample_repository(name, clones, each, years, batches):
    """Rows with their briefs. A row's weight undoes the sampling; the weights add up to 1."""
    repository, tip = opened(name, clones)
    labels = find_labels(repository, tip)
    start = labels.end_time - (years * YEAR + CHANGE_DAYS) * DAY
    old = old_enough(repository, tip, CHANGE_DAYS, "--no-merges")
    commits = {commit.id: commit for commit in old if commit.committed > start}
    pools = {True: [], False: []}
    for commit, path in changed_files(repository, commits):
        repaired = labels.faulty_lines(commit, path, commits[commit].committed, CHANGE_DAYS)
        pools[bool(repaired)].append({"commit": commit, "path": path, "repaired": repaired})
    taken, tried, kept = Counter(), Counter(), Counter()

    def draws(workspace, faulty):
        for row in random.Random(name).sample(pools[faulty], len(pools[faulty])):
            if taken[row["path"]] < batches:
                tried[faulty] += 1
                writer = BriefWriter(workspace, commit_change(repository, commits[row["commit"]]))
                if (edit := writer.edits.get(row["path"])) and len(edit.written) and not edit.test:
                    taken[edit.path] += 1
                    kept[faulty] += 1
                    yield row, writer.write(edit.path)

    with Workspace(repository) as workspace:
        workspace.pin_index([tip])
        pairs = list(
            zip(range(each), draws(workspace, True), draws(workspace, False), strict=False)
        )
    sizes = {kind: len(pools[kind]) * kept[kind] / max(tried[kind], 1) for kind in pools}
    return [
        (row | {"repository": name, "weight": weight}, brief)
        for _, *pair in pairs
        for row, brief in pair
        for weight in [sizes[bool(row["repaired"])] / sum(sizes.values()) / len(pairs)]
    ]


def sample(folder, names, clones, each, years):
    batches = [{} for _ in range(0, 2 * each * len(names), BATCH_FILES)]
    drawn = [
        item
        for name in names
        for item in sample_repository(name, clones, each, years, len(batches))
    ]
    dice = random.Random(0)
    dice.shuffle(drawn)
    copies = Counter((row["repository"], row["path"]) for row, _ in drawn)
    for row, brief in sorted(drawn, key=lambda item: -copies[item[0]["repository"], item[1].path]):
        file = row["repository"], row["path"]
        min((batch for batch in batches if file not in batch), key=len)[file] = brief
    folder.mkdir(parents=True, exist_ok=True)
    for number, batch in enumerate(batches, 1):
        shuffled = dice.sample(list(batch.values()), len(batch))
        (folder / f"briefs-{number}.jsonl").write_text(brief_lines(shuffled))
    key = [row | {"id": brief.id, "lines": sorted(brief.lines)} for row, brief in drawn]
    (folder / "key.json").write_text(json.dumps(key))


def offline_results(key, clones):
    """With the models of today, whenever the sample was taken."""
    for name in {row["repository"] for row in key}:
        repository, tip = opened(name, clones)
        with Scorer(Workspace(repository)) as scorer:
            scorer.workspace.pin_index([tip])
            for row in (row for row in key if row["repository"] == name):
                change = commit_change(repository, read_commit(repository, row["commit"]))
                sources = tuple(each for each in change.entries if not is_test(each.file.path))
                (report,) = scorer.drafts([change._replace(entries=sources)])  # tests have no say
                (file,) = (f for f in report.files if f.path == row["path"])
                row |= {"risk": file.risk, "added": file.added, "line": file.line}


class KnownBrief(Brief):
    """Only its id and its lines were kept."""

    @property
    def id(self):
        return self.material


def answered_rows(folder, clones):
    key, readings = json.loads((folder / "key.json").read_text()), Readings("the reader")
    for path in sorted(folder.glob("answers*.jsonl")):
        listed = listed_answers(path.read_bytes(), str(path))
        readings.answers |= {id_: answer for id_, answer in listed.items() if answer}
    offline_results(key, clones)
    names = ("repository", "commit", "weight", "risk", "added", "line")
    rows = Samples.from_rows([{name: row[name] for name in names} for row in key])
    rows = rows.with_columns(faulty=[bool(row["repaired"]) for row in key], row=range(len(key)))
    briefs = [KnownBrief(row["path"], row["id"], frozenset(row["lines"]), 0) for row in key]
    return with_answers(rows, briefs, readings), key


def share(name, hits, commits):
    low, high = interval([np.average(hits, weights=each) for each in commit_resamples(commits)])
    print(f"{name:<58} {hits.mean():4.0%}  {low:.0%} to {high:.0%}  of {len(hits)}")


def measure(rows, key):
    faulty, concerned, weights = rows["faulty"], rows["concerned"], rows["weight"]
    print(f"{len(rows)} of {len(key)} files answered, {faulty.sum()} of them faulty")
    rankers, gain = compare(rows)
    for found in (*rankers, gain):
        print(f"AUC, {found.name:<14} {found.auc:.3f}  {found.auc_low:.3f} to {found.auc_high:.3f}")
    for name in ("reviewed", "risk", "added"):
        caught = np.interp(FALSE_ALARMS, *gain_curve(rows[name], faulty, ~faulty))
        print(f"caught at {FALSE_ALARMS:.0%} false alarms, {name}: {caught:.0%}")

    def near(lines):
        repairs = (key[row]["repaired"] for row in rows["row"])
        pairs = zip(lines, repairs, strict=True)
        return np.array([any(abs(at - n) <= NEARBY_LINES for n in found) for at, found in pairs])

    shown = near(np.where(rows["pointed"], rows["pointed"], rows["line"]))
    for name, hits, among in (
        ("a concern, on faulty files", concerned, faulty),
        ("a concern, on clean files", concerned, ~faulty),
        ("near the repair: the first concern", shown, faulty & concerned),
        (
            "near the repair: the offline line, in the same files",
            near(rows["line"]),
            faulty & concerned,
        ),
        ("near the repair: the review's line, in all faulty files", shown, faulty),
        ("near the repair: the offline line, in all faulty files", near(rows["line"]), faulty),
    ):
        share(name, hits[among], rows["commit"][among])

    rate = np.average(faulty, weights=weights)
    print(f"With the sampling undone, {rate:.1%} are faulty, and")
    print(
        f"  {np.average(faulty[concerned], weights=weights[concerned]):.0%} of those with a concern"
    )
    for name in ("reviewed", "risk"):
        error = np.average((rows[name] - faulty) ** 2, weights=weights) / (rate * (1 - rate))
        mean = np.average(rows[name], weights=weights)
        print(f"  {name}: mean {mean:.1%}, Brier skill {1 - error:.3f}")
    bands = np.digitize(rows["reviewed"], [0.03, 0.1, 0.3])
    for band in (bands == number for number in np.unique(bands)):
        said, seen = (
            np.average(c[band], weights=weights[band]) for c in (rows["reviewed"], faulty)
        )
        print(f"  reviewed risk {said:.1%}: {seen:.1%} faulty ({band.sum()} files)")


def fit(rows):
    """Sampling by outcome leaves the slope as it is, and moves only the intercept."""
    table = np.vectorize(log_odds)(rows.table(["probability", "risk"]))
    (slope,), both = (
        LogisticRegression().fit(t, rows["faulty"]).coef_[0] for t in (table[:, :1], table)
    )

    def excess(intercept):
        return (sigmoid(intercept + slope * table[:, 0]) - rows["faulty"]) @ rows["weight"]

    print(f"intercept {brentq(excess, -20, 20):.2f}, slope {slope:.2f}")
    print(f"beside the reader, the offline risk's slope would be {both[1]:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["sample", "measure"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("repositories", nargs="*")
    parser.add_argument("--each", type=int, default=20)
    parser.add_argument("--years", type=int, default=2)
    parser.add_argument("--clones", type=Path)
    parser.add_argument("--fit", action="store_true")
    args = parser.parse_args()
    if args.step == "sample":
        sample(args.folder, args.repositories, args.clones, args.each, args.years)
        return
    rows, key = answered_rows(args.folder, args.clones)
    measure(rows, key)
    recalled = {
        answer["id"]
        for path in args.folder.glob("answers*.jsonl")
        for answer in map(json.loads, path.read_text().splitlines())
        if answer.get("recalled")
    }
    if recalled:
        print("\nWithout the changes that the reader recalled:")
        measure(rows.where(np.array([key[row]["id"] not in recalled for row in rows["row"]])), key)
    if args.fit:
        fit(rows)


if __name__ == "__main__":
    main()
