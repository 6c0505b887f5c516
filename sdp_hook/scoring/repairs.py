"""Earlier fixes whose lines still stand in a function that a change edits."""

from collections import Counter
from collections.abc import Sequence

from metrics_extractors.history.trees import Tree, TreeReader
from metrics_extractors.source.classify import MAX_BYTES
from metrics_extractors.source.text import normalise
from sdp_hook.scoring.code import NO_FUNCTION, Code, squeeze_lines
from sdp_hook.scoring.edits import Edit
from sdp_hook.scoring.report import Fix


def earlier_repair(reader: TreeReader, edit: Edit, fixes: Sequence[Fix]) -> tuple[str, Fix] | None:
    """The first of `fixes` that wrote a line of a changed function, and that function's name."""
    if not (fixes and edit.old and edit.old_path):
        return None
    functions = _functions_by_line(edit, edit.old)
    for fix in fixes if functions else ():
        after, before = (
            reader.read_path(Tree(revision), edit.old_path, MAX_BYTES)
            for revision in (fix.commit, f"{fix.commit}^")
        )
        if after and before:
            written = set(squeeze_lines(normalise(after))) - set(squeeze_lines(normalise(before)))
            if name := next((functions[line] for line in functions if line in written), None):
                return name, fix
    return None


def _functions_by_line(edit: Edit, old: Code) -> dict[bytes, str]:
    """The changed functions' lines of code before the change, if no other line is the same."""
    changed = {
        function.name
        for line in edit.touched.tolist()
        if (function := edit.new.function_at(line)) and not function.anonymous
    }
    lines, functions = squeeze_lines(old.text), old.metrics.functions
    copies = Counter(lines)
    return {
        line: functions[owner].name
        for line, owner, is_code in zip(lines, old.owners.tolist(), old.is_code, strict=False)
        if owner != NO_FUNCTION and functions[owner].name in changed and is_code
        if copies[line] == 1
    }
