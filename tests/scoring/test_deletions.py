import pytest
from scipy.special import expit, logit

import sdp_hook
from metrics_extractors.git.changes import read_commit
from metrics_extractors.git.repository import Repository
from sdp_hook.backtest.predictions import predict
from sdp_hook.backtest.replay import replay_changes
from sdp_hook.predictors.catalog import find_model
from sdp_hook.predictors.model_file import write_model
from sdp_hook.predictors.risk import RiskModel, variant_name
from sdp_hook.scoring.model_set import load_models

GUARD = "    if not token.valid:\n        raise Denied(user)\n"
NOTE = "    # Tokens expire.\n"
CODE = f"def enter(user, token):\n{NOTE}{GUARD}    return open_session(user)\n"
FLOOR = 0.002


def risk_of(repo, text, **options):
    repo.commit({"gate.py": CODE})
    repo.commit({"gate.py": text})
    return sdp_hook.check(repo.path, commit="HEAD", **options).files[0].risk


def test_deleted_code_has_a_risk_and_a_deleted_comment_has_none(repo):
    assert risk_of(repo, CODE.replace(NOTE, "")) < FLOOR < risk_of(repo, CODE.replace(GUARD, ""))


def test_a_replay_gives_a_deletion_the_same_risk(repo):
    risk = risk_of(repo, CODE.replace(GUARD, ""))
    repository, models = Repository(repo.path), load_models("risk", None)
    commit = read_commit(repository, "HEAD")
    replayed = replay_changes(repository, commit.id, [commit], models.frozen)
    assert predict(models.with_history, replayed.files) == pytest.approx([risk], abs=1e-6)


def test_the_factors_of_a_deletion_add_up_to_its_risk(repo):
    repo.commit({"gate.py": CODE})
    repo.stage({"gate.py": CODE.replace(GUARD, "")})
    found = repo.report("explain", "gate.py")
    factors = {factor["feature"]: factor for factor in found["factors"]}
    assert (factors["dropped"]["value"], factors["dropped_branches"]["value"]) == (2, 1)
    log_odds = logit(found["start"]) + sum(factor["log_odds"] for factor in factors.values())
    assert expit(log_odds) == pytest.approx(found["files"][0]["risk"], abs=1e-5)


def test_a_model_without_curves_for_deletions_gives_them_the_floor(repo, tmp_path):
    file, name = find_model("risk"), variant_name(True)
    older = RiskModel.from_file(file.part(name))._replace(deletions=None)
    (folder := tmp_path / "older").mkdir()
    write_model(folder / "risk.sdpm", file.with_part(name, older.to_file()))
    assert risk_of(repo, CODE.replace(GUARD, ""), model=folder) == older.inert
