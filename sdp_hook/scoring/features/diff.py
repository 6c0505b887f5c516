"""Features of what a change does to a file, and of the change around it.

Tests never enter another file's features, so adding one cannot raise that file's risk.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from metrics_extractors.source.classify import is_test
from metrics_extractors.source.results import LineFact
from sdp_hook.scoring.code import NO_FUNCTION, Code
from sdp_hook.scoring.edits import CodeHunk, Edit, squeeze
from sdp_hook.scoring.features import Features

_WORD = re.compile(rb"[A-Za-z_]\w{2,}")
_SIDE_FOLDERS = re.compile(
    r"(?i)(?:^|/)[\w.-]*?(?:examples?|samples?|demos?|docs?|bench\w*|perf|scripts?|tools?|website|www)/"
)
_DECLARATION_SUFFIXES = (".h", ".d.ts", ".pyi")
_BUILD_NAMES = re.compile(
    r"(?i)(?:^|/)(?:setup\.py|conf\.py|[^/]*\.config\.\w+|[^/]*\.kts|\w+file[^/]*)$"
)

_Signature = tuple[frozenset[bytes], frozenset[bytes]]


def _signature(hunk: CodeHunk) -> _Signature:
    return frozenset(hunk.gained), frozenset(hunk.lost)


class Context:
    """What the source files of one change have in common."""

    def __init__(self, edits: Sequence[Edit], paths: Sequence[str]) -> None:
        sources = [edit for edit in edits if not edit.test]
        self.removed_lines = {
            squeeze(edit.old.bare_lines[line])
            for edit in sources
            if edit.old
            for line in edit.removed.tolist()
        }
        self.signatures = Counter(_signature(hunk) for edit in sources for hunk in edit.code_hunks)
        self.files = sum(bool(edit.code_hunks) for edit in sources)
        self.written = sum(len(edit.written) for edit in sources)
        self.removed = sum(len(edit.removed) for edit in sources)
        self.largest = max((len(edit.written) for edit in sources), default=0)
        self.decisions = sum(
            int(edit.new.metrics.line_facts[edit.written, LineFact.DECISIONS].sum())
            for edit in sources
        )
        self.new_files = sum(edit.old is None for edit in sources)
        others = set(paths) - {edit.path for edit in edits}
        self.documented = any(
            path.lower().endswith((".md", ".rst", ".txt", ".adoc")) and not is_test(path)
            for path in others
        )
        self.tested = any(edit.test for edit in edits)

    def is_moved(self, edit: Edit) -> NDArray[np.bool_]:
        """Per written line: the change removed the same line somewhere."""
        lines = edit.new.bare_lines
        moved = [squeeze(lines[line]) in self.removed_lines for line in edit.written.tolist()]
        return np.array(moved, np.bool_)

    def is_repeated(self, hunk: CodeHunk) -> bool:
        """The same tokens come and go in other hunks, as in a rename."""
        return self.signatures[_signature(hunk)] > 1


def path_features(path: str) -> Features:
    return {
        "side_code": float(bool(_SIDE_FOLDERS.search(path))),
        "declarations": float(path.endswith(_DECLARATION_SUFFIXES)),
        "build_script": float(bool(_BUILD_NAMES.search(path))),
        "path_depth": float(len(PurePosixPath(path).parts)),
    }


def diff_features(edit: Edit, context: Context) -> Features:
    fresh = edit.written[~context.is_moved(edit)]
    return (
        _size(edit, context, fresh)
        | _syntax(edit, fresh)
        | _novelty(edit, context)
        | _functions(edit)
        | _surroundings(edit, context)
    )


def _size(edit: Edit, context: Context, fresh: NDArray[np.int64]) -> Features:
    hunks = edit.code_hunks
    written = len(edit.written)
    comments = edit.new.metrics.line_facts[:, LineFact.COMMENT]
    return {
        "added": edit.added,
        "deleted": edit.deleted,
        "written": written,
        "removed": len(edit.removed),
        "fresh": len(fresh),
        "moved_share": 1 - len(fresh) / max(written, 1),
        "inserted": sum(max(len(hunk.written) - len(hunk.removed), 0) for hunk in hunks),
        "rewritten": sum(min(len(hunk.written), len(hunk.removed)) for hunk in hunks),
        "hunks": sum(bool(hunk.written) for hunk in hunks),
        "largest_hunk": max((len(hunk.written) for hunk in hunks), default=0),
        "comments_added": sum(
            int(comments[h.hunk.new.start : h.hunk.new.stop].sum()) for h in hunks
        ),
        "new_file": float(edit.old is None),
        "renamed": float(edit.old_path not in (None, edit.path)),
        "written_share": written / max(int(edit.new.is_code.sum()), 1),
    }


def _totals(code: Code | None, lines: NDArray[np.int64]) -> list[int]:
    totals: list[int] = code.metrics.line_facts[lines].sum(axis=0).tolist() if code else []
    return totals or [0] * len(LineFact)


def _syntax(edit: Edit, fresh: NDArray[np.int64]) -> Features:
    added, removed = _totals(edit.new, edit.written), _totals(edit.old, edit.removed)
    facts = edit.new.metrics.line_facts[edit.written]
    features: Features = {}
    for fact in LineFact:
        name = fact.name.lower()
        features[f"added_{name}"] = added[fact]
        features[f"net_{name}"] = max(added[fact] - removed[fact], 0)
    working = facts[:, [LineFact.DECISIONS, LineFact.CALLS, LineFact.ASSIGNMENTS, LineFact.JUMPS]]
    return features | {
        "fresh_decisions": _totals(edit.new, fresh)[LineFact.DECISIONS],
        "removed_decisions": removed[LineFact.DECISIONS],
        "statements": int(working.any(axis=1).sum()),
        "nesting": int(facts[:, LineFact.DEPTH].max(initial=0)),
        "import_share": added[LineFact.IMPORT] / max(len(facts), 1),
        "non_import": len(facts) - added[LineFact.IMPORT],
    }


def _novelty(edit: Edit, context: Context) -> Features:
    gained: Counter[bytes] = Counter()
    lost: Counter[bytes] = Counter()
    for hunk in edit.code_hunks:
        gained.update(hunk.gained)
        lost.update(hunk.lost)
    words = {token for token in gained if _WORD.match(token)}
    known = set(_WORD.findall(edit.old.bare_text)) if edit.old else set()
    old_lines = set(map(squeeze, edit.old.bare_lines)) if edit.old else set()
    lines = [squeeze(edit.new.bare_lines[line]) for line in edit.written.tolist()]
    unique = [hunk for hunk in edit.code_hunks if not context.is_repeated(hunk)]
    tokens = edit.new.metrics.line_facts[edit.written, LineFact.TOKENS].sum()
    return {
        "tokens_gained": gained.total(),
        "tokens_net": (gained - lost).total(),
        "tokens_lost": lost.total(),
        "gained_share": min(gained.total() / max(int(tokens), 1), 1.0),
        "words": len(words),
        "new_words": len(words - known),
        "known_words": len(words & known),
        "original_lines": len(set(lines) - old_lines),
        "unrepeated": sum(len(hunk.written) for hunk in unique),
        "repeated_share": 1 - len(unique) / max(len(edit.code_hunks), 1),
    }


def _functions(edit: Edit) -> Features:
    owners = edit.new.owners[edit.written]
    indices, lines = np.unique(owners[owners != NO_FUNCTION], return_counts=True)
    functions = [edit.new.metrics.functions[index] for index in indices]
    known = {function.name for function in edit.old.metrics.functions} if edit.old else set()
    is_new = np.array([function.name not in known for function in functions], np.bool_)
    complexities = np.array([function.complexity for function in functions])
    return {
        "functions": len(functions),
        "new_functions": int(is_new.sum()),
        "in_functions": int(lines.sum()),
        "in_old_functions": int(lines[~is_new].sum()),
        "complexity": int(complexities.max(initial=0)),
        "function_length": max((f.end_line - f.line + 1 for f in functions), default=0),
        "parameters": max((function.parameters for function in functions), default=0),
        "complexity_load": float(lines @ np.log1p(complexities)),
        "mean_complexity": float(lines @ complexities) / max(int(lines.sum()), 1),
    }


def _surroundings(edit: Edit, context: Context) -> Features:
    written = len(edit.written)
    return {
        "commit_files": context.files,
        "commit_written": context.written,
        "commit_removed": context.removed,
        "commit_growth": context.written / max(context.written + context.removed, 1),
        "commit_decisions": context.decisions,
        "commit_new_files": context.new_files,
        "commit_share": written / max(context.written, written, 1),
        "commit_largest": float(written >= context.largest),
        "documented": float(context.documented),
        "tested": float(context.tested),
    }
