"""Measuring one file."""

import re

from metrics_extractors.errors import UserError
from metrics_extractors.source.analysis import Analysis
from metrics_extractors.source.classify import MAX_BYTES, extension_of, language_of
from metrics_extractors.source.parsing import damage
from metrics_extractors.source.results import SourceMetrics

METRICS_VERSION = 1  # raise it whenever any value of `measure` changes

TABLES = (
    *("python", "java", "javascript", "typescript", "go", "rust"),
    *("c", "cpp", "csharp", "kotlin", "ruby", "php"),
)
_WRECKED = 0.1  # the share of a file that must be unparsed for lizard to look for functions in it
_CPP_HEADER = (
    rb"\n[ \t]*(?:namespace\s+[\w:]*\s*\{|template\s*<|(?:public|private|protected):"
    rb"|class\s+\w[\w \t]*\s*[:{;]|using\s+namespace\s|#\s*include\s*<\w+>)|\bstd::"
)


class UnmeasurableError(UserError):
    pass


def language_for(path: str, text: bytes) -> str:
    language = language_of(path, text)
    if language is None:
        raise UnmeasurableError(f"{path} is not in a language that sdp-hook measures")
    # Normalising can double the size of a file that was within the limit.
    if len(text) > 2 * MAX_BYTES:
        raise UnmeasurableError(f"{path} is too large; the limit is {MAX_BYTES >> 20} MiB")
    is_cpp = extension_of(path) == "h" and re.search(_CPP_HEADER, b"\n" + text)
    return "cpp" if is_cpp else language


def analyse(path: str, text: bytes, language: str) -> Analysis:
    """For a language in `TABLES`, and a text that is not empty."""
    return Analysis("typescript.TSX" if extension_of(path) == "tsx" else language, text)


def measure(path: str, text: bytes) -> SourceMetrics:
    """`text` is the file's content after `normalise`."""
    language = language_for(path, text)
    if text and language in TABLES:
        return _measure_parsed(analyse(path, text, language), language)
    from metrics_extractors.source.basic import measure_empty, measure_with_lizard

    return measure_with_lizard(text, language) if text else measure_empty(language)


def _measure_parsed(analysis: Analysis, language: str) -> SourceMetrics:
    result = analysis.metrics(language)
    if result.partial and damage(analysis.tree.nodes[0]) > _WRECKED * len(analysis.text):
        from metrics_extractors.source.basic import with_lost_functions

        return with_lost_functions(result, analysis.text)
    return result
