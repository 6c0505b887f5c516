"""Reasons: the model's largest contributions, grouped by topic and put into words."""

from sdp_hook.scoring.features import Features
from sdp_hook.scoring.report import Factor, Remark


def give_reasons(contributions: Features, features: Features, scan: bool) -> tuple[Remark, ...]:
    top = sorted(contributions, key=lambda name: -contributions[name])[:3]
    return tuple(Remark(name, f"{name} is {features[name]:.0f}") for name in top)


def list_factors(contributions: Features, features: Features) -> tuple[Factor, ...]:
    names = sorted(contributions, key=lambda name: -contributions[name])
    return tuple(Factor(name, name, float(features[name]), contributions[name]) for name in names)
