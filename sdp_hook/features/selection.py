"""Which files are scored, and why the others are not."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from metrics_extractors.git.trees import Tree, TreeFile, TreeReader
from metrics_extractors.source import classify
from metrics_extractors.source.file_types import DATA_LANGUAGES
from metrics_extractors.source.skipping import Skip, UnmeasurableError
from sdp_hook.report import Skipped
from sdp_hook.settings import Settings, matcher


class Declared(NamedTuple):
    """What a project's settings and `.gitattributes` say of one file."""

    overruled: tuple[str, ...] = ()  # reasons to skip it that do not hold
    language: str | None = None
    test: bool | None = None

    def is_test(self, path: str, text: bytes | None = None) -> bool:
        return classify.is_test(path, text) if self.test is None else self.test

    def is_plainly_test(self, path: str, text: bytes) -> bool:
        """By its path as well, so that it would trip no gate even if it could not be measured."""
        return self.is_test(path) and self.is_test(path, text)


UNDECLARED = Declared()


class Selection:
    def __init__(
        self, reader: TreeReader, settings: Settings, rules_tree: Tree, paths: Collection[str]
    ) -> None:
        self._included = matcher(settings.include, default=True)
        self._excluded = matcher(settings.exclude)
        self._is_test = matcher(settings.tests)
        self._is_no_test = matcher([glob[1:] for glob in settings.tests if glob.startswith("!")])
        self._marks = reader.linguist_marks(rules_tree, paths)

    def declared(self, path: str) -> Declared:
        marks = self._marks.get(path, {})
        language = classify.declared_language(path, str(marks.get("language", "")))
        overruled = [mark for mark, value in marks.items() if value is False]
        if language:
            overruled.append(Skip.NOT_SOURCE.value)
        test = False if self._is_no_test(path) else self._is_test(path) or None
        return Declared(tuple(sorted(overruled)), language, test)

    def is_test(self, path: str, text: bytes | None = None) -> bool:
        return self.declared(path).is_test(path, text)

    def listed(self, skipped: Iterable[Skipped]) -> list[Skipped]:
        """In order of path, with the tests marked."""
        marked = (replace(entry, test=self.is_test(entry.path)) for entry in skipped)
        return sorted(marked, key=lambda entry: entry.path)

    def reason_to_skip(self, file: TreeFile) -> Skip | None:
        """What can be told without reading the file."""
        path = file.path
        if file.kind != "file":
            return Skip(file.kind)
        if self._excluded(path) or not self._included(path):
            return Skip.EXCLUDED
        marks = self._marks.get(path, {})
        if marked := [skip for skip in (Skip.GENERATED, Skip.VENDORED) if marks.get(skip)]:
            return marked[0]
        if (reason := classify.skip_reason(path)) and reason not in marks:
            return reason
        if str(marks.get("language")).lower() in DATA_LANGUAGES:
            return Skip.NOT_SOURCE
        is_source = self.declared(path).language or classify.may_be_source(path)
        return None if is_source else Skip.NOT_SOURCE


def read_source(
    reader: TreeReader, tree: Tree, file: TreeFile, declared: Declared = UNDECLARED
) -> bytes:
    """The text to measure."""
    limit = classify.most_bytes(file.path)
    try:
        content = reader.read_file(tree, file, limit + 1)
    except OSError as error:
        raise UnmeasurableError(Skip.UNREADABLE, f": {error.strerror}") from error
    if content is None:
        raise UnmeasurableError(Skip.MISSING)
    if not (declared.language or classify.language_of(file.path, content)):
        raise UnmeasurableError(Skip.NOT_SOURCE)
    # The path was judged before, and must not hide what the content shows. Size comes last, since
    # a huge generated file or a video named `.ts` is no source that went unscored.
    reason = classify.content_reason(file.path, content[:limit]) if content else None
    if reason and reason not in declared.overruled:
        raise UnmeasurableError(reason)
    if len(content) > limit:
        raise UnmeasurableError(Skip.TOO_LARGE)
    return classify.source_text(file.path, content)


def under(paths: Sequence[str]) -> Callable[[str], bool]:
    """Tells whether a path is one of `paths` or inside one; with no paths, every path is."""
    wanted = set(paths)
    if not wanted or "" in wanted:
        return lambda _: True

    def matches(path: str) -> bool:
        while path and path not in wanted:
            path = path.rpartition("/")[0]
        return bool(path)

    return matches


def unmatched(wanted: Sequence[str], paths: Iterable[str]) -> list[str]:
    """Those of `wanted` that are none of `paths`, nor a folder around one."""
    known = {""}
    for path in paths if wanted else ():
        while path not in known:
            known.add(path)
            path = path.rpartition("/")[0]
    return [path for path in wanted if path not in known]
