"""Measuring one file. The parser is imported late: another process may do all the parsing."""

import re

import numpy as np

from metrics_extractors.source.classify import MAX_BYTES, extension_of, is_notebook, language_of
from metrics_extractors.source.metrics.nasa import count_table
from metrics_extractors.source.metrics.promise import class_table
from metrics_extractors.source.metrics.results import LineFact, SourceMetrics, WantedTables
from metrics_extractors.source.skipping import MOST_LINES, Skip, UnmeasurableError, check_limit
lazy from metrics_extractors.source.components import measure_component
lazy from metrics_extractors.source.metrics.analysis import Analysis
lazy from metrics_extractors.source.metrics.basic import measure_with_lizard, with_lost_functions
lazy from metrics_extractors.source.syntax.recovery import damage

METRICS_VERSION = 3  # raise it whenever any value of `measure` changes

TABLES = (
    *("python", "java", "javascript", "typescript", "go", "rust"),
    *("c", "cpp", "csharp", "kotlin", "ruby", "php", "swift", "shell"),
)
COMPONENTS = ("vue", "svelte", "astro")
_WRECKED = 0.1  # the share of a file that must be unparsed for lizard to look for functions in it
_BEYOND_LIZARD = ("javascript", "typescript", "swift")  # it takes quadratic time on such wrecks
# Each pattern starts with a literal, which the regex engine finds quickly.
_CPP_SIGNS = (
    rb"\n[ \t]*+(?:namespace\s+[\w:]*\s*\{|template\s*<|(?:public|private|protected):"
    rb"|class\s+\w[\w \t]*\s*[:{;]|using\s+namespace\s|#\s*include\s*<\w+>)",
    rb"std::(?<!\wstd::)",
)


def language_for(path: str, text: bytes, declared: str | None = None) -> str:
    language = declared or language_of(path, text)
    if language is None:
        raise UnmeasurableError(Skip.NOT_SOURCE)
    # Normalising can double the size of a file that was within the limit.
    if len(text) > 2 * MAX_BYTES:
        raise UnmeasurableError(Skip.TOO_LARGE, f"; the limit is {MAX_BYTES >> 20} MiB")
    # A notebook's outputs are blank lines, which cost little.
    lines = len(re.findall(rb"[^\n]\n", text)) if is_notebook(path) else text.count(b"\n")
    check_limit(lines, MOST_LINES, "lines")
    is_cpp = extension_of(path) == "h" and any(re.search(s, b"\n" + text) for s in _CPP_SIGNS)
    return "cpp" if is_cpp and not declared else language


def analyse(path: str, text: bytes, language: str) -> Analysis:
    """For a language in `TABLES`, and a text that is not empty."""
    return Analysis("typescript.TSX" if extension_of(path) == "tsx" else language, text)


def measure(
    path: str, text: bytes, declared: str | None = None, tables: WantedTables = WantedTables.BOTH
) -> SourceMetrics:
    """`text` is the file's `source_text`. A `declared` language wins over the file's name."""
    language = language_for(path, text, declared)
    if not text:
        return _measure_empty(language)
    if language in COMPONENTS:
        return measure_component(text, language)
    if language not in TABLES:
        return measure_with_lizard(text, language)
    result, unparsed = _measure_parsed(path, text, language, tables)
    if unparsed <= _WRECKED * len(text) or language in _BEYOND_LIZARD:
        return result
    if WantedTables.FUNCTIONS not in tables:  # lizard's rows go among those of the parse
        return measure(path, text, declared)
    return with_lost_functions(result, text)


def _measure_empty(language: str) -> SourceMetrics:
    facts, spans = np.zeros((0, len(LineFact)), np.int32), np.zeros((0, 2), np.int64)
    tables = count_table([]), (), class_table([])
    return SourceMetrics(language, 0, 0, False, False, (), *tables, facts, spans)


def _measure_parsed(
    path: str, text: bytes, language: str, tables: WantedTables
) -> tuple[SourceMetrics, int]:
    """With the number of bytes that could not be parsed."""
    analysis = analyse(path, text, language)
    result = analysis.metrics(language, tables)
    return result, damage(analysis.tree.node(0)) if result.partial else 0
