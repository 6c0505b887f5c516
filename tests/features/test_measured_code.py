"""Keeping measurements, and scoring many changes at once, alter no result."""

import pickle
import shutil

import numpy as np
import pytest

import sdp_hook
from metrics_extractors.git.changes import commit_change, commit_changes, read_commits
from metrics_extractors.git.repository import Repository
from metrics_extractors.source import metrics_cache
from metrics_extractors.source.measure import measure
from metrics_extractors.source.metrics.results import WantedTables
from sdp_hook.api.scorer import Scorer
from sdp_hook.features import measured_code
from sdp_hook.features.workspace import Workspace
from tests.source.programs import PROGRAMS
from tests.sources import RISKY, SMALL, module

TEXTS = {
    "a.py": RISKY,
    "empty.py": "",
    "broken.c": "int f(int a) { if (a) { return ] ; }\n",
    "größe.java": "class Größe { int ä() { return 1; } }\n",
    "a.vue": "<script>\nfunction f(a) { return a ? 1 : 2 }\n</script>\n",
    "a.sql": "-- rows\nSELECT 1;\n",
    "a.lua": "function f(a)\n  if a then return 1 end\nend\n",
}


@pytest.mark.parametrize("path", TEXTS)
def test_kept_metrics_come_back_as_they_were(tmp_path, path):
    metrics = measure(path, TEXTS[path].encode())
    metrics_cache.keep_metrics(tmp_path, "key", metrics)
    for before, after in zip(metrics, metrics_cache.kept_metrics(tmp_path, "key"), strict=True):
        if isinstance(before, np.ndarray):
            np.testing.assert_array_equal(after, before, strict=True)
        else:
            assert repr(after) == repr(before)


@pytest.mark.parametrize("path", PROGRAMS)
def test_an_old_version_lacks_only_the_tables_that_it_does_not_need(path):
    whole, classes, bare = (
        measure(path, PROGRAMS[path].encode(), None, tables)
        for tables in (WantedTables.BOTH, WantedTables.CLASSES, WantedTables.NONE)
    )
    np.testing.assert_array_equal(classes.class_table, whole.class_table)
    for part in ("functions", "line_facts", "comment_spans"):
        np.testing.assert_equal(getattr(classes, part), getattr(whole, part))
        np.testing.assert_equal(getattr(bare, part), getattr(whole, part))


def test_the_cache_is_bounded_and_never_answers_for_another_key(tmp_path, monkeypatch):
    monkeypatch.setattr(metrics_cache, "_FOLDERS", 1)
    monkeypatch.setattr(metrics_cache, "_FILES", 4)
    metrics = measure("a.py", SMALL.encode())
    for number in range(30):
        metrics_cache.keep_metrics(tmp_path, str(number), metrics._replace(lines=number))
    found = {
        n: each.lines for n in range(30) if (each := metrics_cache.kept_metrics(tmp_path, str(n)))
    }
    assert len(found) == len(list(tmp_path.glob("*/*/*"))) == 4
    assert list(found) == list(found.values())


@pytest.fixture
def check(repo, monkeypatch):
    """A report as a new process would give it, and the texts that it measured."""
    texts = []

    def counting(path, text, *options):
        texts.append(text.decode())
        return measure(path, text, *options)

    def run():
        texts.clear()
        measured_code.forget_measured()
        return sdp_hook.check(repo.path), list(texts)

    monkeypatch.setattr(measured_code, "measure", counting)
    for name, value in repo.env().items():
        monkeypatch.setenv(name, value)
    return run


def test_the_next_commit_measures_only_its_new_version(repo, check):
    repo.stage({"a.py": RISKY})
    check()
    repo.commit()
    repo.stage({"a.py": RISKY + SMALL})
    warm, texts = check()
    assert texts == [RISKY + SMALL]
    shutil.rmtree(repo.path / ".git/sdp-hook")
    assert check() == (warm, [RISKY + SMALL, RISKY])


def test_a_damaged_measurement_is_made_again(repo, check):
    repo.stage({"a.py": RISKY})
    first = check()
    (file,) = repo.path.glob(".git/sdp-hook/measured/*/*")
    content = file.read_bytes()
    for damaged in (b"", content[:-8], content[:-16] + b"\1" * 16):
        file.write_bytes(damaged)
        assert check() == first


def test_the_same_blob_is_measured_by_each_name_s_language(repo, check):
    text = "".join(f"int f{n}(int a) {{ return a ? 1 : 2; }}\n" for n in range(200))
    repo.stage({"a.c": text, "a.sql": text})
    for _ in range(2):
        assert {file.language for file in check()[0].files} == {"c", "sql"}


def test_many_commits_at_once_score_as_each_alone(repo):
    repo.commit({"a.py": RISKY, "b.py": module(9), ":100644.py": SMALL})
    repo.commit({"b.py": None, "c.py": module(10), "tests/test_a.py": SMALL})
    repo.commit()
    repo.git("checkout", "-qb", "side", "HEAD~2")
    repo.commit({"a.py": RISKY + SMALL, ":100644.py": None})
    repo.git("merge", "-q", "main")
    for text in (RISKY, RISKY + SMALL, RISKY):
        repo.commit({"a.py": text})
    repository = Repository(repo.path)
    commits = read_commits(repository, "HEAD")
    changes = commit_changes(repository, commits)
    assert changes == [commit_change(repository, commit) for commit in commits]
    with Scorer(Workspace(repository)) as scorer:
        index = scorer.workspace.pin_index([commits[0].id])
        together = scorer.drafts(changes)
        assert together == [scorer.drafts([change])[0] for change in changes]
        # Where nothing forks, this is how a workspace reaches a worker.
        sent = pickle.loads(pickle.dumps(scorer.workspace.for_ancestors(index)))
    with Scorer(sent) as worker:
        assert worker.drafts(changes) == together
