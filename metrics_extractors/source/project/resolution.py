"""Which class of the project a name means."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from metrics_extractors.source.project.facts import ClassFacts, FileFacts, Mention
from metrics_extractors.source.syntax.scopes import MODULE_NAME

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
    return sum(takewhile(bool, map(eq, one, other, strict=False)))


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


# name:depth:methods, for the classes of the JDK that are most often extended. The depth leaves out
# Object, and the methods are the public and protected ones of the class and its ancestors.
_JDK = """
Throwable:1:13 Exception:2:13 Error:2:13 RuntimeException:3:13 IllegalArgumentException:4:13
IllegalStateException:4:13 UnsupportedOperationException:4:13 AssertionError:3:13 Thread:1:42
ThreadLocal:1:5 InheritableThreadLocal:2:6 ClassLoader:1:40 SecurityManager:1:30 Number:1:6
Enum:1:11 Record:1:3 IOException:3:13 File:1:50 InputStream:1:15 OutputStream:1:6 Reader:1:12
Writer:1:11 FilterInputStream:2:24 FilterOutputStream:2:11 FilterReader:2:20 FilterWriter:2:16
PrintStream:3:46 PrintWriter:2:47 BufferedInputStream:3:32 BufferedReader:2:22
ByteArrayInputStream:2:26 ByteArrayOutputStream:2:18 PipedInputStream:2:21 ObjectInputStream:2:48
StringWriter:2:22 AbstractCollection:1:14 AbstractList:2:30 AbstractSet:2:17 AbstractMap:1:16
ArrayList:3:63 LinkedList:4:77 Vector:3:80 Stack:4:85 HashSet:3:28 HashMap:2:40 LinkedHashMap:3:50
TreeMap:2:61 Hashtable:2:38 Properties:3:85 EventObject:1:2 TimerTask:1:3 ResourceBundle:1:21
ListResourceBundle:2:25 URLClassLoader:3:54 SQLException:3:18 Format:1:6 DateFormat:2:34
SAXException:3:17 HandlerBase:1:14 DefaultHandler:1:17 Component:1:225 Container:2:297 Panel:3:299
Frame:4:409 Dialog:4:402 MouseAdapter:1:8 KeyAdapter:1:3 WindowAdapter:1:10 JComponent:3:434
JPanel:4:440 JFrame:5:439 JDialog:5:431 JWindow:4:404 JLabel:4:466 JButton:5:531 JMenu:6:610
JMenuItem:5:557 JList:4:507 JTable:4:589 JTree:4:566 JTextField:5:546 JTextArea:5:545
AbstractAction:1:10 AbstractListModel:1:7 AbstractTableModel:1:16
"""
_JDK_CLASSES = {
    name: (int(depth), int(methods))
    for name, depth, methods in (entry.split(":") for entry in _JDK.split())
}
_STANDARD = {
    "java": r"(?:javax?|org\.omg|org\.w3c\.dom|org\.xml\.sax|kotlin)\.",
    "javascript": r".*\bnode\.",
    "csharp": r"System\.",
    "rust": r"(?:std|core|alloc)\.",
    "cpp": r"std\.",
    "php": r"\w+$",
}


def outside_ancestry(family: str, name: str) -> tuple[int, int]:
    """The depth and the methods that a superclass from outside the project adds."""
    if name in ("object", "Object", "Any", "Generic", "Protocol"):
        return 0, 0
    return _JDK_CLASSES.get(name, (1, 0)) if family == "java" else (1, 0)


def is_standard(family: str, imported: str) -> bool:
    """`imported` is the words of an import, joined by dots."""
    if family == "python":
        return imported.partition(".")[0] in sys.stdlib_module_names
    return family in _STANDARD and re.match(_STANDARD[family], imported) is not None
