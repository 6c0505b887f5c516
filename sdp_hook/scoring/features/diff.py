"""Features of what a change does to a file."""

from metrics_extractors.source.results import LineFact
from sdp_hook.scoring.code import NO_FUNCTION
from sdp_hook.scoring.edits import Edit
from sdp_hook.scoring.features import Features
from sdp_hook.scoring.features.novelty import Context


def diff_features(edit: Edit, context: Context) -> Features:
    return _size(edit, context) | _variety(edit, context) | _structure(edit, context)


def _size(edit: Edit, context: Context) -> Features:
    written = len(edit.written)
    return {
        "added": edit.added,
        "deleted": edit.deleted,
        "written": written,
        "removed": len(edit.removed),
        "fresh": int(context.novelty[edit.path].is_fresh.sum()),
        "share_of_file": written / max(int(edit.new.is_code.sum()), 1),
        "share_of_change": written / max(context.written, written, 1),
    }


def _variety(edit: Edit, context: Context) -> Features:
    novelty = context.novelty[edit.path]
    fresh = novelty.distinct_shapes(novelty.is_fresh)
    return {
        "shapes": sum(map(context.share_of, fresh)),
        "shape_length": sum(len(shape) * context.share_of(shape) for shape in fresh),
        "original_shapes": sum(map(context.share_of, novelty.distinct_shapes(novelty.is_original))),
    }


def _structure(edit: Edit, context: Context) -> Features:
    facts, functions = edit.new.metrics.line_facts, edit.new.metrics.functions
    fresh = edit.written[context.novelty[edit.path].is_fresh]
    owners = set(edit.new.owners[fresh].tolist()) - {NO_FUNCTION}
    gained = facts[edit.written, LineFact.DECISIONS].sum()
    lost = edit.old.metrics.line_facts[edit.removed, LineFact.DECISIONS].sum() if edit.old else 0
    return {
        "branches": max(int(gained - lost), 0),
        "nesting": int(facts[fresh, LineFact.DEPTH].max(initial=0)),
        "members": int(facts[fresh, LineFact.MEMBERS].sum()),
        "complexity": max((functions[index].complexity for index in owners), default=0),
    }
