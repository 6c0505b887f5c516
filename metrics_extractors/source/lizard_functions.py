"""The functions that lizard finds in a text."""

from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any

import lizard
from lizard_languages import languages

from metrics_extractors.source.limits import MOST_SCOPES, check_limit
from metrics_extractors.source.results import FunctionMetrics

_ONE_AT_A_TIME = Lock()  # its readers are not known to be safe across threads
_TRIPLE_QUOTES = "\n#\"\"\"'''"  # a comment, unless a string is still open
_CLOSERS = {"/*": "*/", '\\"': '"', "\\'": "'"}  # of what may open a comment or a string
_OWN_CLOSERS = {"lua": {"[[": "]]"}, "st": {"(*": "*)"}}
_MOST_UNCLOSED = 200


def find_functions(text: bytes, language: str, lines: int) -> tuple[list[FunctionMetrics], bool]:
    """In order of their first line. Also says whether lizard gave up before the end."""
    readers = (r for r in languages() if language in map(str.lower, r.language_names))
    reader_class = next(readers, None)
    if reader_class is None or text.count(b"{") - text.count(b"}") > _MOST_UNCLOSED:
        return [], True
    reader = reader_class(lizard.FileInfoBuilder(language))
    code = _closed(text.decode(errors="replace"), language)
    # On a new thread, how deep lizard can recurse does not depend on who calls it.
    with _ONE_AT_A_TIME, ThreadPoolExecutor(1) as thread:
        # Its readers fail in many ways on code that they do not expect.
        gave_up = thread.submit(_read, reader, code).exception() is not None
    found = reader.context.fileinfo.function_list
    check_limit(len(found), MOST_SCOPES, "functions and classes")
    return sorted((_function(item, lines) for item in found), key=lambda f: f.line), gave_up


def _closed(code: str, language: str) -> str:
    """Lizard's time is exponential in an open triple quote, and quadratic in open comments."""
    for opener, closer in (_CLOSERS | _OWN_CLOSERS.get(language, {})).items():
        last_closed = code.replace(opener, "  ").rfind(closer)
        if code.count(opener, last_closed + 1) > _MOST_UNCLOSED:
            code += f" {closer}"
    return code + _TRIPLE_QUOTES if language in ("python", "gdscript") else code


def _read(reader: Any, code: str) -> None:
    tokens = reader.generate_tokens(code)
    for processor in lizard.get_extensions([]):
        tokens = processor(tokens, reader)
    for _ in reader(tokens, reader):
        pass


def _function(found: Any, lines: int) -> FunctionMetrics:
    line = min(max(found.start_line, 1), lines)
    anonymous = found.name in ("", "(anonymous)", "<anonymous>")
    return FunctionMetrics(
        "<lambda>" if anonymous else found.name,
        line,
        min(max(found.end_line, line), lines),
        max(found.cyclomatic_complexity, 1),
        found.parameter_count,
        anonymous,
    )
