"""Which features each risk model uses, and which way each may push."""

from sdp_hook.training.risk.fitting import FALLING, RISING


def _directions(rising: str, falling: str = "") -> dict[str, int]:
    return dict.fromkeys(rising.split(), RISING) | dict.fromkeys(falling.split(), FALLING)


CHANGE = _directions("written fresh added_decisions complexity delme nelme defective", "side_code")
CHANGE_HISTORY = _directions("fixes_half_year project_fix_share")
SCAN = _directions("file_lines file_decisions delme nelme defective", "side_code")
SCAN_HISTORY = _directions("fixes_half_year changes_half_year project_fix_share")
LINES = _directions("line_decisions line_calls function_complexity", "written line_import")
PENALTY = 20.0
