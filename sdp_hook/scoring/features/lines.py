"""Features of each written line, for finding where in a file to look."""

import numpy as np

from metrics_extractors.source.results import LineFact
from sdp_hook.predictors.additive import Floats
from sdp_hook.scoring.edits import Edit
from sdp_hook.scoring.features.diff import Context


def line_features(edit: Edit, context: Context) -> dict[str, Floats]:
    """A column per feature, a row per entry of `edit.written`."""
    written, hunks = edit.written, edit.code_hunks
    facts = edit.new.metrics.line_facts[written]
    owners = edit.new.owners[written]
    functions = edit.new.metrics.functions
    sizes = [len(hunk.written) for hunk in hunks]

    def per_function(values: list[int]) -> Floats:
        return np.array([*values, 0], np.float64)[owners]  # the last entry serves NO_FUNCTION

    def per_hunk(values: list[int] | list[bool]) -> Floats:
        return np.repeat(np.array(values, np.float64), sizes)

    columns = {f"line_{fact.name.lower()}": facts[:, fact] for fact in LineFact} | {
        "line_moved": context.is_moved(edit),
        "written": np.full(len(written), len(written)),
        "hunk_written": per_hunk(sizes),
        "hunk_removed": per_hunk([len(hunk.removed) for hunk in hunks]),
        "hunk_gained": per_hunk(
            [hunk.gained.total() // max(len(hunk.written), 1) for hunk in hunks]
        ),
        "hunk_repeated": per_hunk([context.is_repeated(hunk) for hunk in hunks]),
        "function_written": np.bincount(owners + 1)[owners + 1],
        "function_complexity": per_function([function.complexity for function in functions]),
        "function_length": per_function([f.end_line - f.line + 1 for f in functions]),
        "function_parameters": per_function([function.parameters for function in functions]),
        "function_start": per_function([function.line for function in functions]) == written + 1,
    }
    return {name: np.asarray(column, np.float64) for name, column in columns.items()}
