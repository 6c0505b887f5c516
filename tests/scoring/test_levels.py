"""Levels that fit the repository, and the settings that bend them."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdp_hook
from metrics_extractors.git.repository import Repository
from metrics_extractors.git.trees import Tree
from sdp_hook.api.request import Request
from sdp_hook.api.scorer import Scorer
from sdp_hook.explanation import reasons
from sdp_hook.features.workspace import Workspace
from sdp_hook.predictors.risk import Cuts
from sdp_hook.reports import render, text
from sdp_hook.reports.summary import gate_cause
from sdp_hook.scoring import levels, recent_commits
from sdp_hook.scoring.gating import trips_gate
from sdp_hook.scoring.levels import fit_cuts
from sdp_hook.wording import percents
from tests.sources import RISKY, SMALL, module
from tests.support import DAY, Repo

SHIPPED = Cuts(0.1, 0.2)
ALL_HIGH = "medium-risk = 0.0001\nhigh-risk = 0.0002\n"


@given(st.lists(st.floats(0, 0.99), max_size=150))
def test_fitted_cuts_flag_few_and_are_never_below_the_shipped_ones(peaks):
    cuts = fit_cuts(SHIPPED, peaks)
    assert SHIPPED.medium <= cuts.medium <= cuts.high >= SHIPPED.high
    if len(peaks) >= 30:
        assert sum(peak >= cuts.high for peak in peaks) <= len(peaks) / 10
        assert sum(peak >= cuts.medium for peak in peaks) <= len(peaks) / 3


def varied(seed):
    """As risky as RISKY, with no line that another seed has."""
    return RISKY.replace("total", f"sum{seed}")


@pytest.fixture(scope="module")
def bold(tmp_path_factory):
    """Every commit here is a large one."""
    repo = Repo(tmp_path_factory.mktemp("bold"))
    for step in range(41):
        repo.commit({f"m{step}.py": varied(step)}, days=20)
    return repo


def test_an_ordinary_change_is_not_high_where_all_are_large(bold, monkeypatch):
    for name, value in bold.env().items():
        monkeypatch.setenv(name, value)
    bold.stage({"new.py": varied("x")})
    staged = sdp_hook.check(bold.path)
    assert staged.cuts.source == "repository"
    assert staged.level != "high"
    assert 0 <= staged.riskier_than < 0.9

    commit = bold.commit(days=0)
    listed = json.loads(bold.cli("commits", "HEAD~3..", "--format", "jsonl").stdout.split("\n")[0])
    shutil.rmtree(bold.path / ".git/sdp-hook")
    cold = sdp_hook.check(bold.path, commit=commit)
    trusting = sdp_hook.check(bold.path, base="HEAD~", settings_from="HEAD~")
    assert staged.cuts == cold.cuts == trusting.cuts
    assert listed == json.loads(render(cold, "json"))


def test_out_of_time_the_hook_says_one_line_and_a_later_run_finishes(bold):
    finished = sdp_hook.check(bold.path, commit="HEAD")
    (bold.path / ".git/sdp-hook/peaks").unlink()
    with Scorer(Workspace(Repository(bold.path))) as scorer:
        scorer.workspace.pin_index([bold.git("rev-parse", "HEAD")])
        scorer.workspace.index_deadline = 1
        hurried = scorer.check(Request(commit="HEAD"))
    assert hurried.files[0].risk == finished.files[0].risk
    (line,) = text.render_hook(hurried, None).splitlines()
    assert "next run" in line
    assert sdp_hook.check(bold.path, commit="HEAD") == finished


def test_explicit_cuts_win(bold):
    bold.write({".sdp-hook.toml": "high-risk = 0.01"})
    report = sdp_hook.check(bold.path, commit="HEAD")
    bold.write({".sdp-hook.toml": None})
    assert (report.level, report.cuts.high, report.cuts.source) == ("high", 0.01, "settings")


def test_overrides_have_their_own_cuts_gate_and_mutes(repo):
    settings = f"""fail-on = "never"
medium-risk = 0.98
high-risk = 0.99
[[overrides]]
paths = ["billing/", "scripts/"]
fail-on = "high"
{ALL_HIGH}
[[overrides]]
paths = "scripts/"
fail-on = "never"
mute = ["no-test", "complexity-added", "read-first"]
"""
    repo.commit({".sdp-hook.toml": settings})
    repo.stage({"app.py": varied(1), "scripts/a.py": varied(2)})
    report = sdp_hook.check(repo.path)
    found = {file.path: (file.level, file.advice) for file in report.files}
    assert found == {"app.py": ("low", ()), "scripts/a.py": ("high", ())}
    assert not trips_gate(report, None)

    repo.stage({"billing/pay.py": varied(3)})
    report = sdp_hook.check(repo.path)
    assert gate_cause(report, None) == "the level is high, and fail-on is high for `billing/pay.py`"
    assert repo.cli("check").returncode == 1
    assert not trips_gate(report, "never")


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ('mute = ["no-tests"]', "did you mean 'no-test'"),
        ('[[overrides]]\nfail-on = "high"', "override 1 needs paths"),
        ('[[overrides]]\npaths = ["a"]\ntop = 3', "override 1: unknown setting 'top'"),
    ],
)
def test_bad_settings_name_their_cause(repo, settings, problem):
    repo.stage({".sdp-hook.toml": settings})
    with pytest.raises(sdp_hook.UserError, match=problem):
        sdp_hook.check(repo.path)


def test_a_nested_settings_file_is_said_to_be_ignored(repo):
    files = {"web/.sdp-hook.toml": "top = 1", "api/pyproject.toml": "[tool.sdp-hook]\ntop = 1"}
    repo.commit(files | {"lib/pyproject.toml": "[project]"})
    repo.stage({f"{folder}/src/a.py": SMALL for folder in ("web", "api", "lib")})
    for report in (sdp_hook.check(repo.path), sdp_hook.scan(repo.path)):
        assert {notice.text.split()[0] for notice in report.notices} == set(files)


def test_every_high_file_shows_its_line_and_a_next_step(repo):
    scan_cuts = ALL_HIGH.replace("medium", "scan-medium").replace("high", "scan-high")
    repo.commit({".sdp-hook.toml": ALL_HIGH + scan_cuts})
    repo.stage({"a.py": SMALL, "b.py": "LIMIT = compute(3)\n"})
    for report in (sdp_hook.check(repo.path), sdp_hook.scan(repo.path)):
        assert [(file.level, bool(file.advice)) for file in report.files] == [("high", True)] * 2
    assert "1 | LIMIT = compute(3)" in render(sdp_hook.check(repo.path), "text")


def test_only_a_related_test_silences_no_test(repo):
    repo.commit({".sdp-hook.toml": ALL_HIGH})
    repo.stage({"pool.py": RISKY, "tests/test_clock.py": "def test_tick():\n    assert tick()\n"})
    assert "no-test" in [advice.code for advice in sdp_hook.check(repo.path).files[0].advice]
    repo.stage({"tests/test_pool.py": "import pool\ndef test_it():\n    assert pool\n"})
    codes = [advice.code for advice in sdp_hook.check(repo.path).files[0].advice]
    assert "no-test" not in codes
    assert "run-test" in codes


def test_the_hook_gives_a_medium_change_one_line_unless_it_stops_it(repo):
    repo.commit({".sdp-hook.toml": "medium-risk = 0.0001\nhigh-risk = 0.99"})
    repo.stage({"a.py": RISKY, "tests/test_a.py": SMALL, "notes.md": "x"})
    report = sdp_hook.check(repo.path)
    (line,) = text.render_hook(report, None).splitlines()
    assert "a.py:" in line
    assert line.endswith("1 taken for a test, 1 skipped")
    assert "->" in text.render_hook(report, None, fail_on="medium")


def test_nothing_is_said_of_files_that_were_not_judged(repo):
    repo.stage({"tests/test_a.py": RISKY})
    line = text.render_hook(sdp_hook.check(repo.path), None)
    assert line == "sdp-hook: no source changes to score (1 taken for a test)\n"


def test_the_footer_counts_source_files_apart_from_tests(repo):
    repo.commit({".sdp-hook.toml": "medium-risk = 0.0001\nhigh-risk = 0.99"})
    repo.stage({"a.py": RISKY, "b.py": SMALL, "tests/test_a.py": varied(1)})
    report = sdp_hook.check(repo.path)
    second, whole = (f"{risk:.0%}" for risk in (report.files[1].risk, report.risk))
    footer = f"1 more, at {second} (1 medium). 1 test file not listed. The whole change: {whole}."
    assert footer in render(report, "text", 1)


def test_a_risk_just_under_a_cut_gets_another_digit():
    assert percents(0.0976, 0.1, 0.19) == ["9.8%", "10.0%", "19.0%"]


def test_with_nothing_staged_the_report_says_what_to_try(repo):
    repo.write({"a.py": SMALL})
    report = sdp_hook.check(repo.path)
    assert "--worktree" in render(report, "text")
    assert text.render_hook(report, None) == "sdp-hook: no source changes to score\n"


def test_a_commit_that_was_scored_while_staged_is_not_scored_again(bold, tmp_path, monkeypatch):
    repo = bold.clone(tmp_path / "clone")
    repo.git(
        "reset", "-q", "--hard", "HEAD~" + str(int(repo.git("rev-list", "--count", "HEAD")) - 40)
    )
    scored, peaks_of = [], recent_commits._peaks_of
    monkeypatch.setattr(
        recent_commits, "_peaks_of", lambda *task: scored.extend(task[2]) or peaks_of(*task)
    )
    sdp_hook.check(repo.path)
    scored.clear()
    altered = []
    for step in range(20):
        repo.time += DAY
        repo.stage({f"m{step}.py": module(step + 1, 3)})
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"{repo.time} +0000")
        monkeypatch.setenv("GIT_AUTHOR_NAME", "dev")
        monkeypatch.setenv("GIT_AUTHOR_EMAIL", "dev@example.com")
        sdp_hook.check(repo.path)
        # One is committed later, and one with more in it, than what was scored.
        commit = repo.commit({"more.py": RISKY} if step == 5 else {}, days=400 * (step == 9))
        altered += [commit] if step in (5, 9) else []
    repo.commit({"last.py": module(6, 6)})
    warm = sdp_hook.check(repo.path, commit="HEAD")
    assert sorted(scored) == sorted(altered)
    remembered = peaks_before_head(repo)
    shutil.rmtree(repo.path / ".git/sdp-hook")
    assert sdp_hook.check(repo.path, commit="HEAD") == warm
    assert peaks_before_head(repo) == remembered


def peaks_before_head(repo):
    parent = repo.git("rev-parse", "HEAD~")
    with Scorer(Workspace(Repository(repo.path))) as scorer:
        return scorer.recent.peaks(scorer.workspace.history([parent], Tree(parent)))


def codes(remarks):
    return {remark.code for remark in remarks}


@pytest.mark.parametrize(
    ("settings", "peaks", "is_advised"),
    [("", [], True), ('mute = ["complexity-added"]', [], False), ("", [0.999] * 30, False)],
)
def test_a_complex_function_is_named_once_at_any_final_level(
    repo, monkeypatch, settings, peaks, is_advised
):
    monkeypatch.setattr(reasons, "_LEAST_LOG_ODDS", -99)
    monkeypatch.setattr(levels, "MAX_REASONS", 99)
    repo.commit({"a.py": RISKY, ".sdp-hook.toml": settings})
    with Scorer(Workspace(Repository(repo.path))) as scorer:
        (draft,) = scorer.drafts([Request(commit="HEAD").read(scorer.repository)])
        (file,) = levels.settle(draft, scorer.settings, peaks).files
    assert ("complexity-added" in codes(file.advice)) == is_advised
    assert ("complex-function" in codes(file.reasons)) != is_advised
