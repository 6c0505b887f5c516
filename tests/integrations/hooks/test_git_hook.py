import pytest

from metrics_extractors.git.repository import Repository
from sdp_hook.integrations.git_hook import install_hook
from tests.sources import RISKY, SMALL, function, module
from tests.support import Repo

STRICT = {".sdp-hook.toml": "high-risk = 0.0001"}


def commit(repo, *args):
    result = repo.run_git("commit", "-m", "change", *args)
    return result.returncode, result.stdout + result.stderr


@pytest.fixture
def hooked(repo):
    repo.commit({"a.py": SMALL, "b.py": module(1), **STRICT})
    assert repo.cli("install").returncode == 0
    return repo


def test_commit_all_and_commit_path_score_what_the_commit_holds(hooked):
    hooked.write({"a.py": function(branches=5)})
    hooked.stage({"b.py": module(3)})
    hooked.git("reset", "-q", "a.py")
    _, output = commit(hooked, "a.py")
    assert "a.py:" in output
    assert "b.py:" not in output
    hooked.write({"a.py": function(branches=9)})
    _, output = commit(hooked, "-a")
    assert "2 of 2 changed files" in output


def test_a_linked_worktree(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    linked.stage({"deep/c.py": RISKY})
    assert "deep/c.py:" in commit(linked)[1]


def test_with_nothing_notable_it_prints_one_line(hooked):
    hooked.stage({"a.py": "# why\n" + SMALL})
    output = hooked.cli("check", "--hook").stdout
    assert output == "sdp-hook: nothing stands out in 1 changed file (highest risk <1%)\n"


def test_only_a_gate_stops_a_commit(hooked):
    hooked.stage({"c.py": RISKY, ".sdp-hook/models/risk.sdpm": "damaged"})
    status, output = commit(hooked)
    assert status == 0
    assert "nothing was scored" in output
    hooked.cli("install", "--fail-on", "high")
    hooked.stage({"d.py": module(9)})
    assert commit(hooked)[0] == 1
    hooked.stage({".sdp-hook/models/risk.sdpm": None})
    status, output = commit(hooked)
    assert status == 1
    assert output.endswith("fail-on is high\n")


def test_a_gate_holds_where_only_sdp_hook_can_read_its_settings(hooked):
    hooked.stage({"c.py": RISKY, ".sdp-hook.toml": 'fail-on = "high"'.encode("utf-16")})
    assert commit(hooked)[0] == 1


def test_warnings_as_errors_do_not_fail_the_hook(hooked, monkeypatch):
    monkeypatch.setenv("PYTHONWARNINGS", "error")
    hooked.stage({"c.py": RISKY, "d.py": module(30)})
    assert "a close look" in commit(hooked)[1]


@pytest.mark.parametrize(
    ("name", "damage", "complaint"),
    [
        ("numpy.py", "raise ImportError", "ImportError"),
        ("sitecustomize.py", "import os; os._exit(1)", "status 1"),
        ("sdp_hook.py", "raise ImportError", "no longer installed"),
    ],
)
def test_a_broken_install_stops_only_a_gate(repo, tmp_path, monkeypatch, name, damage, complaint):
    (tmp_path / name).write_text(damage)
    for flag, setting, expected in ((None, "never", 0), ("high", "never", 1), (None, "high", 1)):
        install_hook(Repository(repo.path), flag)
        repo.write({"pyproject.toml": f'[tool.sdp-hook]\nfail-on = "{setting}"\n'})
        with monkeypatch.context() as patch:
            patch.setenv("PYTHONPATH", str(tmp_path))
            status, output = commit(repo, "--allow-empty")
        assert (status, complaint in output) == (expected, True)


def test_the_checkout_cannot_shadow_the_hooks_imports(hooked):
    trap = "open('ran', 'w')\n"
    hooked.stage({"numpy.py": trap, "sdp_hook/__init__.py": trap})
    assert "changed files" in commit(hooked)[1]
    assert not (hooked.path / "ran").exists()
