"""Which class of the project a name means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from metrics_extractors.source.project.facts import ClassFacts, FileFacts, Mention
from metrics_extractors.source.project.platform import is_standard
from metrics_extractors.source.scopes import MODULE_NAME

_PACKAGED = ("java", "csharp", "php")  # a class's full name is declared, not given by its path
_GLOBAL = ("cpp", "ruby")  # a class is visible without a named import
_KEYWORDS = ("import", "from", "use", "using", "pub", "static", "type", "global", "require")
_WORD = re.compile(r"[\w$]+")


class Located(NamedTuple):
    facts: ClassFacts
    file: int  # its place in the list of files


class _Imports(NamedTuple):
    names: dict[str, Mention]  # the full path of each local name
    opened: set[Mention]  # packages and modules whose names are all visible


def module_path(file: FileFacts) -> Mention:
    """What a class's name is qualified by."""
    if file.family in _PACKAGED:
        return tuple(filter(None, file.package.split(".")))
    *folders, name = file.path.split("/")
    stem = name.rpartition(".")[0] or name
    if folders[:1] == ["src"]:
        del folders[0]
    is_folder = file.family == "go" or stem in ("__init__", "index", "mod")
    return tuple(folders) if is_folder else (*folders, stem)


def _read_imports(file: FileFacts) -> _Imports:
    imports = _Imports({}, set())
    for statement in file.imports:
        for local, path in _imported(statement):
            if local == "*" or (file.family == "csharp" and "=" not in statement):
                imports.opened.add(path)
            else:
                imports.names[local] = path
    return imports


def _words(text: str) -> Mention:
    words = _WORD.findall(text)
    while len(words) > 1 and words[0] in _KEYWORDS:
        del words[0]
    return tuple(words)


def _imported(statement: str) -> Iterator[tuple[str, Mention]]:
    """Each local name of an import, with its path; `*` for a wildcard."""
    if found := re.search(r"""(?:\bfrom\s*|require\()["']([^"']*)""", statement):  # JavaScript
        source, listed = found[1], statement[: found.start()].rstrip("= ")
    elif found := re.match(r"from\b(.*?)\bimport\b|([^{]*)\{", statement):  # Python, Rust, PHP
        source, listed = found[1] or found[2] or "", statement[found.end() :]
    else:
        source, listed = "", statement
    prefix = ("crate",) * source.strip().startswith(".") + _words(source)
    for item in listed.split(","):
        alias, _, target = item.rpartition("=")
        target, _, renamed = target.partition(" as ")
        path = _words(target.rpartition("{")[2] if source.startswith(".") else target)
        path = prefix + tuple(word for word in path if word not in ("import", "const", "type"))
        if path and (renamed or alias):
            yield (_words(renamed or alias) or ("",))[-1], path
        elif path:
            yield "*" if "*" in target else path[-1], path


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _names_class(path: Mention) -> bool:
    """`package.Name`, and not a module, a constant or a member of a class."""
    if len(path) < 2:
        return False
    owner, name = path[-2:]
    return name[:1].isupper() and not name.isupper() and not owner[:1].isupper()


class Names:
    def __init__(self, files: list[FileFacts]) -> None:
        self._files = files
        self._modules = [module_path(file) for file in files]
        self._imports = [_read_imports(file) for file in files]
        self._by_name: dict[tuple[str, str], list[Located]] = defaultdict(list)
        for place, file in enumerate(files):
            for facts in file.classes:
                # A Go type that is no struct is known only by its methods.
                if (facts.is_declared or file.family == "go") and facts.unit.name != MODULE_NAME:
                    name = _WORD.findall(facts.unit.name)[-1:] or [""]
                    self._by_name[file.family, name[0]].append(Located(facts, place))
        for candidates in self._by_name.values():
            candidates[:] = self._without_mere_parts(candidates)
        self.resolve = cache(self._resolve)

    def _without_mere_parts(self, candidates: list[Located]) -> list[Located]:
        homes = {self._modules[c.file]: c for c in candidates if not c.facts.is_declared}
        for candidate in candidates:
            if candidate.facts.is_declared:
                homes.pop(self._modules[candidate.file], None)
        return [c for c in candidates if c.facts.is_declared] + list(homes.values())

    def full_name(self, located: Located) -> Mention:
        return (*self._modules[located.file], *_WORD.findall(located.facts.unit.name))

    def _resolve(self, file: int, mention: Mention) -> Located | str | None:
        """A class of the project, the name of a library's class, or None for anything else."""
        if not mention:
            return None
        family = self._files[file].family
        imported = self._imports[file].names.get(mention[0])
        path = (*imported, *mention[1:]) if imported else mention
        candidates = self._by_name.get((family, path[-1]), [])
        if len(mention) == 1:
            for candidate in candidates:
                if candidate.file == file:
                    return candidate
        if imported and is_standard(family, ".".join(path)):
            known = [found for found in candidates if self.full_name(found) == path]
            return known[0] if known else None
        visible = (c for c in candidates if self._is_visible(file, path, bool(imported), c))
        if found := self._closest(file, path, visible):
            return found
        return ".".join(path) if imported and family != "go" and _names_class(path) else None

    def _is_visible(self, file: int, path: Mention, imported: bool, candidate: Located) -> bool:
        family, name = self._files[file].family, self.full_name(candidate)
        here, opened = self._modules[file], self._imports[file].opened
        if family in _PACKAGED:
            outer = [here[:depth] for depth in range(len(here))] if family == "csharp" else []
            prefixes = [()] if imported else [(), here, *opened, *outer]
            return name[-len(path) :] == path and (
                name[: -len(path)] in prefixes or candidate.file == file
            )
        if len(path) > 1:  # re-exports hide the exact path, so any part of it will do
            is_relative = path[0] in ("crate", "super", "self") and imported
            return is_relative or family in _GLOBAL or not set(path[:-1]).isdisjoint(name[:-1])
        if family == "go":
            return self._modules[candidate.file] == here
        return family in _GLOBAL or any(
            module[-1] in ("super", "crate", *name) for module in opened
        )

    def _closest(self, file: int, path: Mention, candidates: Iterable[Located]) -> Located | None:
        def closeness(candidate: Located) -> tuple[int, int]:
            there = self._files[candidate.file].path.split("/")
            return _shared_start(self.full_name(candidate)[::-1], path[::-1]), _shared_start(
                here, there
            )

        here = self._files[file].path.split("/")
        return max(candidates, key=closeness, default=None)

    def home_of(self, part: Located) -> Located:
        """The declaration that a file's share of a class belongs to, if another file has it."""
        file, name = self._files[part.file], part.facts.unit.name
        if not part.facts.is_declared:
            found = self.resolve(part.file, (name,))
            return found if isinstance(found, Located) else part
        if part.facts.is_partial or file.family == "ruby":
            for other in self._by_name.get((file.family, (_WORD.findall(name) or [""])[-1]), ()):
                is_alike = other.facts.is_partial and self.full_name(other) == self.full_name(part)
                if is_alike or (file.family == "ruby" and other.facts.unit.name == name):
                    return other
        return part
