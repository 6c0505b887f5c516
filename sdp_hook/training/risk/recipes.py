"""Which features each risk model uses, and which way each may push."""

from sdp_hook.training.risk.fitting import FALLING, RISING


def _directions(rising: str, falling: str = "") -> dict[str, int]:
    return dict.fromkeys(rising.split(), RISING) | dict.fromkeys(falling.split(), FALLING)


_PAPERS = "delme nelme defective worst_defective"

CHANGE = _directions(
    "shapes shape_length original_shapes removed share_of_file share_of_change "
    f"branches nesting members complexity {_PAPERS}",
    falling="side_code",
)
CHANGE_HISTORY = _directions(
    "fixes_per_line recent_fixes folder_fixes folder_fix_share project_fix_share",
    falling="project_age",
)
SCAN = _directions(f"file_lines file_branches {_PAPERS}", falling="side_code")
SCAN_HISTORY = _directions(
    "lasting_fixes focused_changes recency share_of_changes project_fix_share project_pace",
    falling="age project_age",
)
LINES = _directions(
    "line_length line_original line_branches line_calls line_assignments line_nesting "
    "function_length",
    falling="line_alike line_moved line_import written function_written function_start",
)
PENALTY = 30.0
