"""Every feature that a model may name, and what it means."""

_CODE = {
    "file_lines": "lines of code in the file",
    "file_branches": "branches in the file",
    "delme": "faults that DELME expects in the file",
    "nelme": "faults that NELME expects in the file",
    "defective": "mean fusion score of the functions, or of the changed ones",
    "worst_defective": "highest fusion score of a function, or of a changed one",
    "side_code": "1 in a folder of examples, docs, scripts or benchmarks",
}
_DIFF = {
    "added": "lines added",
    "deleted": "lines deleted",
    "written": "lines of code written",
    "removed": "lines of code removed or rewritten",
    "fresh": "written lines that are neither moved nor imports",
    "share_of_file": "share of the file's code that is written now",
    "share_of_change": "this file's share of the code written in the change",
    "shapes": "distinct shapes of new lines; one shared with other files counts in part",
    "shape_length": "names and symbols in the distinct shapes of new lines",
    "original_shapes": "distinct shapes of new lines, without copies and repeated edits",
    "branches": "branches added, less those removed",
    "nesting": "deepest nesting of a new line",
    "members": "field and method accesses in new lines",
    "complexity": "highest complexity of a function with new lines",
}
HISTORY = {
    "changes": "changes to the file",
    "fixes": "fixes to the file",
    "authors": "authors of the file",
    "age": "days since the file was created",
    "idle": "days since the file last changed",
    "recent_fixes": "fixes to the file, halving in weight every 6 months",
    "lasting_fixes": "fixes to the file, halving in weight every 2 years",
    "fixes_per_line": "recent fixes per 1,000 lines; a wide commit counts less",
    "focused_changes": "recent changes to the file; a wide commit counts less",
    "recency": "how much of the file's activity is recent, from 0 to 10",
    "share_of_changes": "percentage of the project's recent commits that touched it",
    "folder_fixes": "fixes in its folder, halving in weight every year",
    "folder_fix_share": "share of fixes among its folder's recent commits",
    "project_fix_share": "share of fixes among the project's recent commits",
    "project_pace": "the project's commits, halving in weight every month",
    "project_age": "days since the project's first commit",
}
SCAN = _CODE
CHANGE = _CODE | _DIFF
LINES = frozenset(
    {"line_length", "line_alike", "line_original", "line_moved", "line_import", "line_branches"}
    | {"line_calls", "line_assignments", "line_nesting", "written"}
    | {"function_written", "function_length", "function_start"}
)
MEANINGS = CHANGE | HISTORY
