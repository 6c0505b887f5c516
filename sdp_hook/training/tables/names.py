"""The columns that a table may hold, however their names are typed."""

import re

from metrics_extractors.source.columns import NASA_COLUMNS, PROMISE_COLUMNS

ECLIPSE_CHANGE_COLUMNS = (
    *("numberOfVersionsUntil", "numberOfFixesUntil"),
    *("numberOfRefactoringsUntil", "numberOfAuthorsUntil"),
    *("linesAddedUntil", "maxLinesAddedUntil", "avgLinesAddedUntil"),
    *("linesRemovedUntil", "maxLinesRemovedUntil", "avgLinesRemovedUntil"),
    *("codeChurnUntil", "maxCodeChurnUntil", "avgCodeChurnUntil"),
    *("ageWithRespectTo", "weightedAgeWithRespectTo"),
)
ECLIPSE_CODE_COLUMNS = (
    *("cbo", "dit", "fanIn", "fanOut", "lcom", "noc", "rfc", "wmc", "numberOfLinesOfCode"),
    *("numberOfAttributes", "numberOfAttributesInherited"),
    *("numberOfMethods", "numberOfMethodsInherited"),
    *("numberOfPrivateAttributes", "numberOfPrivateMethods"),
    *("numberOfPublicAttributes", "numberOfPublicMethods"),
)
# In order of preference. Features come only from the lists of metrics, so no outcome can be one.
OUTCOMES = (
    *("bug", "bugs", "bug_count", "defects", "faults"),
    *("defective", "defect", "buggy", "faulty", "is_defective", "is_buggy", "label"),
)
IDENTIFIERS = ("path", "file", "name", "classname", "class", "function", "module", "line", "id")


def name_key(name: object) -> str:
    """`Max CC`, `MAX_CC` and `maxCc:` are one column. NASA's misspelling may be put right."""
    return re.sub(r"[\W_]+", "", str(name).casefold()).replace("cyclomatic", "cylomatic")


METRIC_KEYS = frozenset(
    map(name_key, NASA_COLUMNS + PROMISE_COLUMNS + ECLIPSE_CHANGE_COLUMNS + ECLIPSE_CODE_COLUMNS)
)
