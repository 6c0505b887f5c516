"""Which package a file belongs to: that of the nearest manifest above it."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from metrics_extractors.git.trees import Tree, TreeReader, folders_around
from metrics_extractors.source.classify import language_of
from metrics_extractors.source.encoding import as_text

_MOST_BYTES = 1 << 20
_LONGEST_NAME = 214  # npm's limit, and the most generous

# Given a manifest's text: its package's name, "" if it states none, or None if it makes no package.
NameReader = Callable[[str], str | None]


class Package(NamedTuple):
    name: str
    folder: str


def _text_at(document: object, *keys: str) -> str:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, str) else ""


def _json_name(text: str) -> str:
    return _text_at(json.loads(text), "name")


def _npm_name(text: str) -> str | None:
    """One that only says `"type": "module"`, or where a subpath's code is, makes no package."""
    document = json.loads(text)
    signs = {"dependencies", "devDependencies", "scripts", "workspaces"}
    is_package = isinstance(document, dict) and signs & document.keys()
    return _text_at(document, "name") or ("" if is_package else None)


def _python_name(text: str) -> str | None:
    document = tomllib.loads(text)
    name = _text_at(document, "project", "name") or _text_at(document, "tool", "poetry", "name")
    return name or ("" if "build-system" in document else None)


def _crate_name(text: str) -> str | None:
    return _text_at(tomllib.loads(text), "package", "name") or None


def _maven_name(text: str) -> str:
    return ElementTree.fromstring(text.lstrip()).findtext("{*}artifactId", "")


def _stated(pattern: str, *, otherwise: str | None = "") -> NameReader:
    """For manifests that are programs, or that the standard library cannot parse."""
    return lambda text: found[1] if (found := re.search(pattern, text, re.M)) else otherwise


def _unnamed(_: str) -> str:
    return ""


class _Manifest(NamedTuple):
    languages: str  # where two packages share a folder, these files are this one's
    read_name: NameReader = _unnamed


_SCRIPT = "javascript typescript vue svelte"
_JVM = "java kotlin scala"
_QUOTED = r"""["']([^"'\n]+)["']"""
_PROJECT_CALL = r"""(?i)^[ \t]*project\s*\(\s*["']?([\w.+-]*)"""
_DENO = _Manifest(_SCRIPT, _stated(r'^[ \t{]{0,4}"name"\s*:\s*"([^"\n]+)"'))
# By file name, or by extension. Of a folder's manifests for one language, the first is preferred.
_MANIFESTS = {
    "package.json": _Manifest(_SCRIPT, _npm_name),
    "project.json": _Manifest(_SCRIPT, lambda text: _json_name(text) or None),  # Nx
    **dict.fromkeys(("deno.json", "deno.jsonc", "jsr.json"), _DENO),
    "pyproject.toml": _Manifest("python", _python_name),
    "setup.cfg": _Manifest("python", _stated(r"^name[ \t]*[=:][ \t]*(\S+)", otherwise=None)),
    "setup.py": _Manifest("python", lambda text: _setup_name(text)),
    "Cargo.toml": _Manifest("rust", _crate_name),
    "go.mod": _Manifest("go", _stated(r'^[ \t]*module[\s(]+"?([^\s"]+)')),
    "pom.xml": _Manifest(_JVM, _maven_name),
    **dict.fromkeys(("build.gradle", "build.gradle.kts"), _Manifest(_JVM)),
    "build.sbt": _Manifest(_JVM, _stated(rf"^name\s*:=\s*{_QUOTED}")),
    **dict.fromkeys((".csproj", ".fsproj", ".vbproj"), _Manifest("csharp fsharp")),
    "composer.json": _Manifest("php", _json_name),
    ".gemspec": _Manifest("ruby"),
    "Gemfile": _Manifest("ruby"),
    "Package.swift": _Manifest("swift", _stated(rf"\bPackage\s*\(\s*name:\s*{_QUOTED}")),
    ".podspec": _Manifest("swift objectivec"),
    "CMakeLists.txt": _Manifest("c cpp", _stated(_PROJECT_CALL, otherwise=None)),
    "meson.build": _Manifest("c cpp", _stated(_PROJECT_CALL, otherwise=None)),
    ".vcxproj": _Manifest("c cpp"),
    "pubspec.yaml": _Manifest("dart", _stated(r"""^name:[ \t]*["']?(\w+)""")),
    "mix.exs": _Manifest("elixir", _stated(r"\bapp:\s*:(\w+)")),
    "rebar.config": _Manifest("erlang"),
    "build.zig.zon": _Manifest("zig", _stated(r'\.name\s*=\s*[."]([\w-]+)')),
    ".rockspec": _Manifest("lua", _stated(rf"^package\s*=\s*{_QUOTED}")),
    "DESCRIPTION": _Manifest("r", _stated(r"^Package:[ \t]*(\S+)", otherwise=None)),
}
_PREFERENCE = {kind: place for place, kind in enumerate(_MANIFESTS)}
_BAZEL_FILES = ("BUILD", "BUILD.bazel", "BUCK")
_MEMBER_LISTS = ("settings.gradle", "settings.gradle.kts", "build.sbt")


def _setup_name(text: str) -> str | None:
    """Many a `setup.py` is an ordinary module."""
    if not re.search(r"\b(?:setuptools|distutils|skbuild)\b", text):
        return None
    return _stated(rf"\bname\s*=\s*{_QUOTED}")(text.rpartition("setup(")[2])


def _members(text: str) -> Iterator[str]:
    """The folders of the projects that Gradle or sbt is told of. They need no manifest."""
    for listed in re.findall(r"""(?m)^[ \t]*include[\s(]+((?:["'][\w:./-]+["'][\s,]*)+)""", text):
        yield from (name.strip(":").replace(":", "/") for name in re.findall(_QUOTED, listed))
    yield from re.findall(r'\bin[ (]+file\("([^"\n]+)"\)', text)


class Packages:
    """Manifests are read as they are needed, and never run."""

    def __init__(self, reader: TreeReader, tree: Tree, paths: Iterable[str]) -> None:
        """`paths` are all of the tree's."""
        self._reader, self._tree = reader, tree
        self._manifests: dict[str, list[tuple[str, str]]] = {}
        self._members: set[str] = set()
        self._bazel: set[str] = set()
        self._names: dict[str, dict[str, str]] = {}
        for path in paths:
            folder, _, name = path.rpartition("/")
            kind = name if name in _MANIFESTS else posixpath.splitext(name)[1]
            if kind in _MANIFESTS:
                self._manifests.setdefault(folder, []).append((kind, path))
            if name in _BAZEL_FILES:
                self._bazel.add(folder)
            if name in _MEMBER_LISTS:
                members = (posixpath.join(folder, each) for each in _members(self._text(path)))
                self._members.update(map(posixpath.normpath, members))

    def of(self, path: str) -> Package | None:
        folders = [folder[:-1] for folder in reversed(folders_around(path))] + [""]
        for folder in folders:
            if names := self._names_in(folder):
                name = names.get(language_of(path) or "", next(iter(names.values())))
                return Package(name or folder or ".", folder)
        # Bazel calls nearly every folder a package, so any other manifest says more.
        return next((Package(f"//{each}", each) for each in folders if each in self._bazel), None)

    def _names_in(self, folder: str) -> dict[str, str]:
        """By language."""
        if folder not in self._names:
            names = self._names[folder] = {}
            found = sorted(self._manifests.get(folder, ()), key=lambda m: (_PREFERENCE[m[0]], m))
            for kind, path in found:
                if (name := self._name(kind, path)) is not None:
                    for language in _MANIFESTS[kind].languages.split():
                        names[language] = names.get(language) or name
            if folder in self._members:
                names.setdefault("java", "")
        return self._names[folder]

    def _name(self, kind: str, path: str) -> str | None:
        try:
            name = _MANIFESTS[kind].read_name(self._text(path))
        except ValueError, RecursionError, ElementTree.ParseError:
            return ""  # broken, or a template, yet plainly meant as a package
        if name == "" and kind.startswith("."):
            name = posixpath.basename(path).removesuffix(kind)
        return name and name.strip()[:_LONGEST_NAME]

    def _text(self, path: str) -> str:
        return as_text(self._reader.read_path(self._tree, path, _MOST_BYTES) or b"")
