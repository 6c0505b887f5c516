"""Features of what came before a change. Time is counted back from the change, not from today."""

from functools import cached_property

import numpy as np

from metrics_extractors.history.changes import Author
from metrics_extractors.history.view import Changes, FileHistory, History
from sdp_hook.predictors.additive import Floats
from sdp_hook.scoring.features import Features

DAY = 86_400
_HALF_LIVES = {"week": 7, "month": 30, "half_year": 180, "years": 730}
_RECENT_COMMITS = 3000  # enough for rates, and it bounds the work in a huge repository
_USUAL_FIX_SHARE = 0.2
_NO_CHANGES = Changes(*(np.zeros(0, dtype) for dtype in (int, int, bool, int, int)))
NO_PAST = FileHistory(_NO_CHANGES, None)


class Moment:
    """A repository's history as one author sees it at one time."""

    def __init__(self, history: History, author: Author) -> None:
        self.history = history
        self.time = author.time
        self.author = history.author_number(author.name, author.email)
        self.commits = history.commits
        self._folders: dict[str, Features] = {}

    @property
    def is_informative(self) -> bool:
        """A shallow clone's history misleads the model unless it reaches a year back."""
        if self.history.completeness == "full":
            return True
        return self.history.completeness == "partial" and self.repository["project_age"] >= 365

    def days_ago(self, changes: Changes) -> Floats:
        return np.maximum(self.time - changes.time.astype(np.int64), 0) / DAY

    def weights(self, changes: Changes, half_life: float) -> Floats:
        return np.exp2(-self.days_ago(changes) / half_life)

    @cached_property
    def recent(self) -> Changes:
        return Changes._make(column[:_RECENT_COMMITS] for column in self.commits)

    @cached_property
    def repository(self) -> Features:
        recent, fixes = self.recent, self.recent.is_fix
        half_year, month = self.weights(recent, 180), self.weights(recent, 30)
        last = slice(0, 300)
        oldest = int(self.commits.time[-1]) if len(self.commits.time) else self.time
        return {
            "project_age": max(self.time - oldest, 0) / DAY,
            "project_commits": len(self.commits.time),
            "project_pace": float(half_year.sum()),
            "project_pace_month": float(month.sum()),
            "project_fixes": float(half_year[fixes].sum()),
            "project_fixes_month": float(month[fixes].sum()),
            "project_fix_share": _fix_share(half_year, recent, _USUAL_FIX_SHARE, 10),
            "project_fix_share_last": (fixes[last].sum() + 2) / (len(fixes[last]) + 10),
            "project_authors": len(set(recent.author[half_year > 0.5].tolist())),
        }

    @cached_property
    def person(self) -> Features:
        own = self.recent.author == self.author
        weights = self.weights(self.recent, 180)
        days = self.days_ago(self.recent)[own]
        return {
            "author_commits": int(np.sum(self.commits.author == self.author)),
            "author_activity": float(weights[own].sum()),
            "author_project_share": float(weights[own].sum() / (weights.sum() + 1)),
            "author_fix_share": _fix_share(
                weights * own, self.recent, self.repository["project_fix_share"], 5
            ),
            "author_today": int(np.sum(days < 1)),
            "author_idle": float(days.min(initial=1000)),
        }

    def folder(self, path: str) -> Features:
        folder = path.rpartition("/")[0]
        if folder not in self._folders:
            changes = self.history.directory(folder)
            weights = self.weights(changes, 365)
            usual = self.repository["project_fix_share"]
            self._folders[folder] = {
                "folder_changes": float(weights.sum()),
                "folder_fixes": float(weights[changes.is_fix].sum()),
                "folder_fix_share": _fix_share(weights, changes, usual, 5),
            }
        return self._folders[folder]

    def file(self, path: str, past: FileHistory) -> Features:
        changes = past.changes
        days, fixes = self.days_ago(changes), changes.is_fix
        features: Features = {}
        for name, half_life in _HALF_LIVES.items():
            weights = np.exp2(-days / half_life)
            features[f"changes_{name}"] = float(weights.sum())
            features[f"fixes_{name}"] = float(weights[fixes].sum())
        focused = np.exp2(-days / 365) / np.sqrt(np.maximum(changes.files, 1))
        own = changes.author == self.author
        folder = self.folder(path)
        age = (self.time - past.created) / DAY if past.created else 0
        return (
            features
            | folder
            | self.repository
            | {
                "changes": len(days),
                "fixes": int(fixes.sum()),
                "focused_changes": float(focused.sum()),
                "focused_fixes": float(focused[fixes].sum()),
                "fix_share": _fix_share(focused, changes, folder["folder_fix_share"], 2),
                "fix_rate": fixes.sum() / (max(age, 0) / 365 + 0.5),
                "share_of_fixes": features["fixes_half_year"]
                / (self.repository["project_fixes"] + 2)
                * 100,
                "share_of_changes": features["changes_half_year"]
                / (self.repository["project_pace"] + 5)
                * 100,
                "authors": len(set(changes.author.tolist())),
                "recent_authors": len(set(changes.author[days < 365].tolist())),
                "own_changes": int(own.sum()),
                "own_share": float(focused[own].sum() / (focused.sum() + 1e-9)),
                "age": max(age, 0),
                "idle": float(days.min()) if len(days) else 0,
                "since_fix": float(days[fixes].min(initial=3650)),
            }
        )


def _fix_share(weights: Floats, changes: Changes, prior: float, strength: float) -> float:
    """The weighted share of fixes, drawn towards `prior` while there are few changes."""
    return float((weights[changes.is_fix].sum() + prior * strength) / (weights.sum() + strength))
