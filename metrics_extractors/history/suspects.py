"""The lines that one fix casts suspicion on, traced to the changes that wrote them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from metrics_extractors.history.indexing import is_source
from metrics_extractors.history.objects import ObjectReader
from metrics_extractors.history.origins import Line, Version, origin
from metrics_extractors.history.patches import FilePatch, is_absent
from metrics_extractors.history.repairs import Repair, find_repair
from metrics_extractors.source.classify import is_test


class FixedFile(NamedTuple):
    version: Version
    repair: Repair
    is_test: bool


def fixed_files(
    reader: ObjectReader,
    patches: Sequence[FilePatch],
    versions: Sequence[Version],
    include_tests: bool,
) -> list[FixedFile]:
    """The existing source files whose code the fix changed."""
    moved: dict[Version | None, set[int]] = defaultdict(set)
    for source, line in (line for version in versions for line in version.inherited.values()):
        moved[source].add(line)
    files = [
        FixedFile(version, find_repair(reader, patch, moved[version.previous]), is_test(patch.path))
        for patch, version in zip(patches, versions, strict=True)
        if is_source(patch.path) and (include_tests or not is_test(patch.path))
        if any(patch.edits) and not is_absent(patch.old_blobs[0])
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
