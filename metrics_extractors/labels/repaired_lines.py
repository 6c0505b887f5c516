"""Which lines of a file a fix repaired. Patterns tell: parsing every old version is too slow."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from metrics_extractors.git.trees import ObjectReader
from metrics_extractors.history.indexing import is_source
from metrics_extractors.labels.line_origins import FileVersion, Line, origin
from metrics_extractors.labels.patches import FilePatch, LineEdit, is_absent
from metrics_extractors.source.classify import is_test, language_of, may_be_test
from metrics_extractors.source.code_lines import code_lines
from metrics_extractors.source.comments import STRING
from metrics_extractors.source.file_types import BUILDS, SCHEMAS, STYLESHEETS, TEMPLATES

_IMPORT = re.compile(
    rb"\s*(?:import\b(?!\()|from \S+ import\b|#\s*include\b|package\s|using [\w.= ]+;"
    rb"|(?:pub )?use [\w\\:]|require(?:_relative)? ['\"]|(?:\w+ )?\"[\w./-]+\"\s*$)"
)
_FILLER = re.compile(
    rb"[\s(){}\[\];,:]*+(?:else|end(?:if|for|while|try|function|def)?|try|do|finally|@Override"
    rb"|then|fi|done|esac|(?:</\w+>)+|%-? ?(?:end\w*|else) ?-?%)?[\s(){};:]*"
)
_COMMONPLACE = re.compile(rb"(?:pass|break|continue|return\w*|@[\w.]+);?")
# In `const x = 1` the word declares a new variable, which can be the fault.
_MODIFIER = re.compile(rb"\b(?:final|readonly|public|protected|private|const(?= \w+[ *&]+\w)) ")
_STRING = re.compile(STRING)
_PROSE = re.compile(rb"[a-z]{2} [a-z]{2}")
_DECLARATION = re.compile(
    rb"\s*+(?:@[A-Z]|throws\b"
    rb"|(?:\w+ ){0,4}(?:class|interface|struct|enum|trait|impl|module|def|fn|fun|func|function) "
    rb"|\w[\w<>\[\],.*&:? ]{0,200}[\w>\]*&?] [*&]*+\w++\s*[(;])"  # a type, then a name
)
_STATEMENT = re.compile(
    rb"\b(?:return|throw|raise|new|delete|goto|break|continue|if|elif|elsif|else|unless|while|for"
    rb"|case|when|match|with|and|or|not|await|yield|assert|go|defer)\s"
)
_LOGGING = re.compile(rb"(?i)\s*+(?:\w+\.)?(?:_?log(?:ger|ging)?|console|System\.\w{3})\.\w+\(")


def is_substantial(line: bytes) -> bool:
    """Whether it could hold a fault: imports and closing brackets rarely do."""
    return not _FILLER.fullmatch(line) and not _IMPORT.match(line)


def is_declaration(line: bytes) -> bool:
    """A signature, the head of a type, an annotation, or a variable without a value."""
    return bool(_DECLARATION.match(line)) and not _STATEMENT.search(line)


def is_logging(line: bytes) -> bool:
    return bool(_LOGGING.match(line))


def is_commonplace(statement: bytes) -> bool:
    """Whether a bare statement is apt to be written again by chance."""
    return bool(_COMMONPLACE.fullmatch(statement))


def bare(lines: Iterable[bytes]) -> bytes:
    """The lines without their layout, and without modifiers that only the compiler checks."""
    return b"".join(_MODIFIER.sub(b"", b"\n".join(lines)).split())


def gist(line: bytes) -> bytes:
    """What is left when a line is restyled, or the wording of its messages changes."""
    unworded = _STRING.sub(lambda text: b'""' if _PROSE.search(text[0]) else text[0], line)
    return bare([unworded]).translate(None, b"{};,").replace(b"'", b'"')


_DECLARATIVE = BUILDS | SCHEMAS | STYLESHEETS | TEMPLATES  # where declaring is the work


class Repair(NamedTuple):
    """The surest evidence first. Line numbers are those before the fix."""

    logic: list[int]  # statements that it changed or removed
    gaps: list[tuple[int, int]]  # the lines of code between which it put new statements
    incidental: list[int]  # declarations, logging, and lines only reworded, restyled or reordered
    size: int  # lines of code removed and added
    novel: list[bytes]  # the statements that it added and the file lacked, without their layout


class _Side:
    """The file before the fix, or after it."""

    def __init__(self, reader: ObjectReader, path: str, blob: str, edited: Iterable[range]) -> None:
        self.code = code_lines(path, b"" if is_absent(blob) else reader.read(blob) or b"")
        self._is_declarative = language_of(path) in _DECLARATIVE
        self.gists = {gist(line) for lines in edited for line in self.text(lines)}

    def text(self, lines: range) -> list[bytes]:
        return self.code[lines.start : lines.stop]

    def substantial(self, lines: range) -> list[int]:
        return [n for n, line in enumerate(self.text(lines), lines.start) if is_substantial(line)]

    def only_declares(self, number: int) -> bool:
        return not self._is_declarative and is_declaration(self.code[number])

    def is_logic(self, number: int, other: _Side) -> bool:
        line = self.code[number]
        return not (gist(line) in other.gists or self.only_declares(number) or is_logging(line))

    def gap(self, start: int) -> list[tuple[int, int]]:
        """The nearest lines of code above `start` and from it on, if there are both."""
        above, below = (
            next((n for n in lines if n < len(self.code) and self.code[n].strip()), None)
            for lines in (range(start - 1, 0, -1), range(start, len(self.code)))
        )
        return [(above, below)] if above and below else []


def find_repair(reader: ObjectReader, patch: FilePatch, moved: Container[int]) -> Repair:
    """`moved` holds the old lines that the fix only put elsewhere."""
    edits = patch.edits[0]
    old = _Side(reader, patch.old_path, patch.old_blobs[0], (edit.old for edit in edits))
    new = _Side(reader, patch.path, patch.blob, (edit.new for edit in edits))
    logic: list[int] = []
    incidental: list[int] = []
    gaps, size, novel = [], 0, []
    present = {line.strip() for line in old.code}
    for edit in edits:
        if bare(old.text(edit.old)) == bare(new.text(edit.new)):
            continue
        removed = [line for line in old.substantial(edit.old) if line not in moved]
        added = new.substantial(edit.new)
        size += len(removed) + len(added)
        novel += [bare([new.code[n]]) for n in added if new.code[n].strip() not in present]
        for line in removed:
            (logic if old.is_logic(line, new) else incidental).append(line)
        # A new function says nothing about the functions that it is put between.
        if any(new.is_logic(n, old) for n in added) and not new.only_declares(added[0]):
            gaps += old.gap(edit.old.start)
    return Repair(logic, gaps, incidental, size, novel)


def deleted_statements(patch: FilePatch) -> set[bytes]:
    """Without their layout; none if the patch also writes code, or deletes the file."""

    def code(edit: LineEdit, sign: bytes) -> list[bytes]:
        lines = [line[1:] for line in edit.text.split(b"\n") if line.startswith(sign)]
        return code_lines(patch.path, b"\n".join(lines))

    edits = patch.edits[0] if patch.edits and not is_absent(patch.blob) else []
    if not any(edit.old for edit in edits):
        return set()
    if any(edit.new and b"".join(code(edit, b"+")).strip() for edit in edits):
        return set()
    lines = (line for edit in edits for line in code(edit, b"-"))
    statements = (bare([line]) for line in lines if is_substantial(line) and not is_logging(line))
    return {statement for statement in statements if not is_commonplace(statement)}


class FixedFile(NamedTuple):
    version: FileVersion
    repair: Repair
    is_test: bool


def _holds_tests(reader: ObjectReader, patch: FilePatch) -> bool:
    return may_be_test(patch.path) and is_test(patch.path, reader.read(patch.old_blobs[0]))


def fixed_files(
    reader: ObjectReader,
    patches: Sequence[FilePatch],
    versions: Sequence[FileVersion],
    include_tests: bool,
) -> list[FixedFile]:
    """The existing source files whose code the fix changed."""
    moved: dict[FileVersion | None, set[int]] = defaultdict(set)
    for source, line in (line for version in versions for line in version.inherited.values()):
        moved[source].add(line)
    files = [
        FixedFile(version, find_repair(reader, patch, moved[version.previous]), test)
        for patch, version in zip(patches, versions, strict=True)
        if is_source(patch.path) and any(patch.edits) and not is_absent(patch.old_blobs[0])
        if not (test := _holds_tests(reader, patch)) or include_tests
    ]
    return [file for file in files if file.repair.size]


def suspects(file: FixedFile, product: Sequence[FixedFile]) -> list[Line | None]:
    """The origins of the file's lines of the surest kind that the fix has outside tests."""
    trace = partial(origin, file.version.previous)
    if any(other.repair.logic for other in product):
        return list(map(trace, file.repair.logic))
    if not any(other.repair.gaps for other in product):
        return list(map(trace, file.repair.incidental))
    # Code that was left out is the fault of a change that wrote both sides of the gap.
    sides = (map(trace, gap) for gap in file.repair.gaps)
    return [above for above, below in sides if above and below and above[0] is below[0]]
