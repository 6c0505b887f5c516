"""Statements that a maintainer would dispute, given the diff and `git log`."""

import pytest

import sdp_hook
from metrics_extractors.history.commit_kinds import SWEEPING_FILES
from sdp_hook.explanation import reasons
from sdp_hook.reports.explanation_text import past_lines
from sdp_hook.scoring import levels
from sdp_hook.testing.conventions import case_starts, is_test_data
from tests.sources import function, module

NOTABLE = {".sdp-hook.toml": "medium-risk = 0.0001\nhigh-risk = 0.0002"}


@pytest.fixture(autouse=True)
def every_reason(monkeypatch):
    """Whatever the model makes of them."""
    monkeypatch.setattr(reasons, "_LEAST_LOG_ODDS", -99)
    monkeypatch.setattr(levels, "MAX_REASONS", 99)


def said(report, path):
    (file,) = (file for file in report.files if file.path == path)
    return {remark.code: remark.text for remark in (*file.reasons, *file.advice)}


def test_removed_lines_are_counted_though_others_like_them_are_written(repo):
    repo.commit({"a.py": function("kept") + function("gone", 3)})
    repo.stage({"a.py": function("kept"), "b.py": function("moved", 3)})
    lines = len([line for line in function("gone", 3).splitlines() if line.strip()])
    text = said(sdp_hook.check(repo.path), "a.py")["removed-code"]
    assert text == f"removes {lines} lines of code with 3 branches"


def test_a_new_file_writes_all_its_lines_though_others_like_them_are_removed(repo):
    repo.commit({"a.py": function("kept") + function("gone", 3)})
    repo.stage({"a.py": function("kept"), "b.py": function("other", 5)})
    lines = len([line for line in function("other", 5).splitlines() if line.strip()])
    assert said(sdp_hook.check(repo.path), "b.py")["new-code"] == f"writes {lines} lines of code"


def test_reordered_branches_are_not_new(repo):
    lines = [f"    if {name}: use({name})\n" for name in "abcd"]
    repo.commit({"a.py": "def f():\n" + "".join(lines), **NOTABLE})
    repo.stage({"a.py": "def f():\n  " + "".join(reversed(lines)).replace("\n ", "\n   ")})
    found = said(sdp_hook.check(repo.path), "a.py")
    assert found["new-code"] == "writes 4 lines of code and removes 4"
    assert not {"branching", "no-test"} & set(found)


def test_a_new_import_is_not_called_a_move(repo):
    repo.commit({"a.py": function()})
    repo.stage({"a.py": "import os\n" + function()})
    text = said(sdp_hook.check(repo.path), "a.py")["new-code"]
    assert text == "writes 1 line of imports or moved code"


def test_a_test_has_no_share_of_the_source_that_is_written(repo):
    repo.commit({"notes.txt": "x"})
    repo.stage({"a.py": function("run", 9), "tests/test_a.py": function("test_run", 7)})
    assert "%" not in said(sdp_hook.check(repo.path), "tests/test_a.py")["new-code"]


def test_a_renamed_function_adds_no_complexity(repo):
    repo.commit({"a.py": function("_register", 20), **NOTABLE})
    repo.stage({"a.py": function("register", 20)})
    assert "complexity-added" not in said(sdp_hook.check(repo.path), "a.py")


def test_lines_to_read_end_with_their_function(repo):
    repo.commit(NOTABLE)
    repo.stage({"a.py": "def f(a):\n    b = g(a) + h(a)\n    return b[1:]\n\n\n# Next.\nX = 1\n"})
    assert "lines 1-3 of f" in said(sdp_hook.check(repo.path), "a.py")["read-first"]


def test_a_rewritten_fix_is_shown_at_the_line_that_replaces_it(repo):
    repo.commit({"a.py": "def f(items):\n    return items[len(items)]\n", **NOTABLE})
    repo.commit({"a.py": "def f(items):\n    return items[len(items) - 1]\n"}, "Fix crash")
    repo.commit({"notes.txt": "x"}, days=30)
    repo.stage({"a.py": "def f(items):\n    log()\n    wait()\n    return items[-1]\n"})
    assert "at line 4 " in said(sdp_hook.check(repo.path), "a.py")["rewrites-fix"]


def test_a_golden_file_may_be_the_test_of_a_change(repo):
    repo.commit({"a.py": function(), **NOTABLE})
    repo.stage({"a.py": function() + function("grow", 6)})
    assert "no-test" in said(sdp_hook.check(repo.path), "a.py")
    repo.stage({"servertest/cases/nested.conftest": "in\n---\nout\n"})
    assert "no-test" not in said(sdp_hook.check(repo.path), "a.py")


def test_a_test_inside_another_source_file_counts(repo):
    repo.commit(NOTABLE)
    source = "pub fn is_public(a: u8) -> bool {\n    a > 9 && a < 99 || a > 200 && a < 222\n}\n"
    repo.stage({"src/net.rs": source})
    assert "no-test" in said(sdp_hook.check(repo.path), "src/net.rs")
    test = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn low() { assert!(!is_public(1)); }\n}\n"
    repo.stage({"src/client.rs": f"pub fn get() {{}}\n{test}"})
    assert "no-test" not in said(sdp_hook.check(repo.path), "src/net.rs")


def test_a_fix_that_was_picked_and_merged_back_is_one_fix(repo):
    start = repo.commit({"a.py": function()})
    fix = repo.commit({"a.py": function("run", 4)}, "Fix crash")
    repo.git("checkout", "-qb", "stable", start)
    repo.git("cherry-pick", "-x", fix)
    repo.git("merge", "--no-edit", fix)
    assert "by 1 likely fix in" in said(sdp_hook.scan(repo.path), "a.py")["recent-fixes"]


@pytest.mark.parametrize("path", ["docs/latest/a.txt", "tests/README.md", "tests/a.py", "a.json"])
def test_other_files_are_no_test_data(path):
    assert not is_test_data(path)


@pytest.mark.parametrize(
    ("path", "head", "case"),
    [
        ("tests/bases/http.py", "class TestHttpBase(ABC):", "def test_get(self): ..."),
        ("tests/HttpTest.php", "<?php\nabstract class HttpTest {", "public function testGet() {}"),
        ("src/test/HttpTest.java", "public abstract class HttpTest {", "@Test void get() {}"),
    ],
)
def test_an_abstract_base_is_no_test_to_run(path, head, case):
    concrete = head.replace("abstract ", "").replace("Base(ABC)", "")
    assert case_starts(path, f"{concrete}\n    {case}\n")
    assert not case_starts(path, f"{head}\n    {case}\n")


def test_counts_allow_for_the_commits_that_they_leave_out(repo):
    for step in range(3):
        repo.commit({"a.py": module(step + 1)})
    repo.commit({f"{name}.py": module(5) for name in ("a", *range(SWEEPING_FILES))})
    report = sdp_hook.scan(repo.path, paths="a.py")
    assert said(report, "a.py")["busy-file"].startswith("changed at least 3 times")
    assert f"over {SWEEPING_FILES} files are not counted" in " ".join(
        past_lines(report.files[0].past)
    )


def test_the_comments_in_a_template_are_not_called_code(repo):
    repo.commit({"site.scss.hbs": "/* Hidden. */\n{{#if a}}\np { top: 0; }\n{{/if}}\n"})
    text = said(sdp_hook.scan(repo.path), "site.scss.hbs")["large-file"]
    assert text.startswith("4 lines of template")
