"""A format that prints part of a report spares the rest, and prints the same."""

import random

import pytest

import sdp_hook
from metrics_extractors.git.repository import Repository
from sdp_hook.api.many_commits import commits_in, score_commits
from sdp_hook.api.request import Request
from sdp_hook.api.scorer import Scorer
from sdp_hook.features import measured_code
from sdp_hook.features.workspace import Workspace
from sdp_hook.reports import commit_list, text
from tests.sources import RISKY, SMALL, module
from tests.support import Repo

SETTINGS = (
    "",
    'rank-by = "density"',
    'watch = ["tests/"]',
    'medium-risk = 0.01\nhigh-risk = 0.05\n[[overrides]]\npaths = "b/"\nfail-on = "medium"',
)


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    """Commits with no, few and many source files, beside tests of several kinds."""
    repo, chance = Repo(tmp_path_factory.mktemp("varied")), random.Random(0)
    for step, sources in enumerate((6, 0, 1, 2, 5, 3)):
        paths = [f"{chance.choice('ab')}/m{n}.py" for n in chance.sample(range(7), sources)]
        paths += [f"tests/test_m{n}.py" for n in chance.sample(range(7), 2)]
        files = {path: module(chance.randint(1, 9), chance.randint(0, 9)) for path in paths}
        odd = {"tests/pb.py": f"# @generated {step}\n", "tests/deep/.sdp-hook.toml": f"# {step}"}
        repo.commit(files | odd | {"tests/deep/t.py": f"x = {step}"}, f"fix step {step}")
    return repo


@pytest.fixture(params=SETTINGS)
def scorer(varied, request):
    varied.write({".sdp-hook.toml": request.param})
    with Scorer(Workspace(Repository(varied.path))) as scorer:
        yield scorer


@pytest.mark.parametrize("paths", [(), ("a", "tests")])
def test_a_change_reads_the_same(scorer, paths):
    for commit in commits_in(scorer.repository, None):
        request = Request(commit=commit.id)
        whole = scorer.check(request, paths)
        brief = scorer.check(request, paths, shown=text.shown_part(None, hook=True))
        assert text.render_hook(brief, None) == text.render_hook(whole, None)
        for top in (None, 1, 3):
            brief = scorer.check(request, paths, shown=text.shown_part(top))
            assert text.render(brief, top) == text.render(whole, top)


def test_a_scan_reads_the_same_and_its_cache_serves_a_whole_one(scorer):
    (scorer.repository.cache_dir / "scan").unlink(missing_ok=True)
    cold, warm = (scorer.scan("HEAD", shown=text.shown_part(3)) for _ in range(2))
    whole = scorer.scan("HEAD")
    (scorer.repository.cache_dir / "scan").unlink()
    assert scorer.scan("HEAD") == whole
    assert text.render(scorer.scan("HEAD", shown=text.shown_part(3)), 3) == text.render(whole, 3)
    assert cold.unscored_tests == sum(file.test for file in whole.files) > 0
    assert text.render(cold, 3) == text.render(warm, 3) == text.render(whole, 3)


@pytest.mark.parametrize("name", commit_list.SHOWN)
def test_a_list_of_commits_reads_the_same(scorer, name):
    commits = commits_in(scorer.repository, None)
    whole = score_commits(scorer.repository, commits, None, None)
    brief = score_commits(scorer.repository, commits, None, None, shown=commit_list.SHOWN[name])
    assert [report.risk for report in brief] == [report.risk for report in whole]
    printed = {
        commit_list.FORMATS[name](list(zip(commits, reports, strict=True)), None)
        for reports in (whole, brief)
    }
    assert len(printed) == 1


def test_the_hook_parses_no_test_but_other_reports_score_them(repo, monkeypatch):
    repo.stage({"a.py": RISKY, "tests/test_a.py": SMALL})
    measure, measured = measured_code.measure, []
    measured_code.forget_measured()
    monkeypatch.setattr(measured_code, "measure", lambda *a: measured.append(a[0]) or measure(*a))
    with Scorer(Workspace(Repository(repo.path))) as scorer:
        scorer.check(Request(), shown=text.shown_part(None, hook=True))
    assert measured == ["a.py"]
    assert [file.test for file in sdp_hook.check(repo.path).files] == [False, True]
    assert len(repo.report("check", "--hook")["files"]) == 2


@pytest.mark.parametrize("listed", [(), ("--listed", "--fail-on", "high", "a.py")])
def test_a_hook_with_nothing_to_say_loads_little(repo, listed):
    repo.commit({"a.py": SMALL})
    repo.stage({"a.py": SMALL + "x = 1\n"})
    result = repo.cli("check", "--hook", *listed, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "nothing stands out" in result.stdout
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"typer", "numpy.ma", "sdp_hook.explanation.advice"}


UNPARSABLE = "#include <gtest/gtest.h>\n" + "0x1, 0x1, 0x1, 0x1,\n" * 25_000 + "};\n"


@pytest.mark.parametrize(
    "command", [("check", "--commit", "HEAD", "--hook"), ("commits",), ("scan", "--top", 1)]
)
def test_an_unscorable_file_that_only_looks_like_a_test_trips_the_gate(repo, command):
    repo.commit({"a.py": SMALL, "spec/table.c": UNPARSABLE})
    result = repo.cli(*command, "--fail-on", "high")
    assert (result.returncode, "could not score" in result.stderr) == (1, True)


@pytest.mark.parametrize("command", [("check", "--commit", "HEAD"), ("scan",)])
def test_a_skipped_source_file_leaves_its_row_to_a_test(repo, command):
    repo.commit({"table.c": UNPARSABLE, "tests/test_a.py": SMALL})
    assert "tests/test_a.py" in repo.cli(*command, "--top", 1).stdout
