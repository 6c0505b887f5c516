"""Features of each written line, for finding where in a file to look."""

from collections import Counter

import numpy as np
from numpy.typing import ArrayLike

from metrics_extractors.source.results import LineFact
from sdp_hook.predictors.additive import Floats
from sdp_hook.scoring.edits import Edit
from sdp_hook.scoring.features.novelty import Context


def line_features(edit: Edit, context: Context) -> dict[str, Floats]:
    """A column per feature, a row per entry of `edit.written`."""
    written, novelty = edit.written, context.novelty[edit.path]
    facts = edit.new.metrics.line_facts[written]
    owners = edit.new.owners[written]
    # The last entry serves NO_FUNCTION.
    spans = [(function.line, function.end_line) for function in edit.new.metrics.functions]
    starts, ends = np.array([*spans, (0, -1)])[owners].T
    alike = Counter(novelty.shapes)
    columns: dict[str, ArrayLike] = {
        "line_length": [len(shape) for shape in novelty.shapes],
        "line_alike": [alike[shape] for shape in novelty.shapes],
        "line_original": novelty.is_original,
        "line_moved": novelty.is_moved,
        "line_import": facts[:, LineFact.IMPORT],
        "line_branches": facts[:, LineFact.DECISIONS],
        "line_calls": facts[:, LineFact.CALLS],
        "line_assignments": facts[:, LineFact.ASSIGNMENTS],
        "line_nesting": facts[:, LineFact.DEPTH],
        "written": np.full(len(written), len(written)),
        "function_written": np.bincount(owners + 1)[owners + 1],
        "function_length": ends - starts + 1,
        "function_start": starts == written + 1,
    }
    return {name: np.asarray(column, np.float64) for name, column in columns.items()}
