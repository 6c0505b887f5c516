"""Settings from `.sdp-hook.toml`, or from `[tool.sdp-hook]` in `pyproject.toml`."""

import re
import reprlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, get_args
lazy import tomllib
lazy from difflib import get_close_matches

lazy from pathspec import GitIgnoreSpec

from metrics_extractors.errors import UserError
from metrics_extractors.source.encoding import WIDE_MARKS, normalise
from sdp_hook.report import FailOn, RankBy

OWN_FILE = ".sdp-hook.toml"
PROJECT_FILE = "pyproject.toml"

_Readers = dict[str, Callable[[object], Any]]

MUTABLE_CODES = (
    *("guard-removed", "fix-undone", "watched"),
    *("rewrites-fix", "earlier-fix", "missing-co-change", "uncovered", "run-test", "no-test"),
    *("complexity-added", "ask", "read-first"),
)
_MAX_BYTES = 1 << 20
_LISTED_PROBLEMS = 10


class SettingsError(UserError):
    pass


@dataclass(frozen=True, slots=True)
class Override:
    """Settings for some paths; those left unset are inherited."""

    paths: tuple[str, ...]
    fail_on: FailOn | None = None
    medium_risk: float | None = None
    high_risk: float | None = None
    scan_medium_risk: float | None = None
    scan_high_risk: float | None = None
    mute: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Settings:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    fail_on: FailOn = "never"
    rank_by: RankBy = "risk"
    top: int | None = None
    medium_risk: float | None = None
    high_risk: float | None = None
    scan_medium_risk: float | None = None
    scan_high_risk: float | None = None
    fix_pattern: str | None = None
    extra_fix_pattern: str | None = None
    bug_ids: str | None = None
    tests: tuple[str, ...] = ()
    watch: tuple[str, ...] = ()
    mute: tuple[str, ...] = ()
    overrides: tuple[Override, ...] = ()


def matcher(globs: Sequence[str], *, default: bool = False) -> Callable[[str], bool]:
    """Tells whether a path matches; with no globs, it answers `default`."""
    if not globs:
        return lambda _: default
    matches = GitIgnoreSpec.from_lines(globs).match_file
    return lambda path: matches(path.replace("\n", "\r"))  # its wildcards stop at a line feed


def holds_settings(name: str, content: bytes) -> bool:
    """Most `pyproject.toml` files have no section of ours, and their errors are not ours."""
    ours = rb"(?im)^[ \t\[]*(tool[ \t]*\.[ \t]*)?[\"']?sdp[-_]?hook[\"']?[ \t]*[\].=]"
    return name == OWN_FILE or bool(re.search(ours, normalise(content)))


def load_settings(read: Callable[[str], bytes | None]) -> Settings:
    """`read` gives a file's content by its path in the repository, or None."""
    if (own := read(OWN_FILE)) is not None:
        document = _parse(own, OWN_FILE)
        # A section copied from `pyproject.toml` will do, but nothing else there may go unread.
        if isinstance(document.get("tool"), dict):
            document |= document.pop("tool")
        section = _take_section(document, OWN_FILE)
        return _validate([*document.items(), *section.items()], OWN_FILE)
    project = read(PROJECT_FILE) or b""
    if not holds_settings(PROJECT_FILE, project):
        return Settings()
    document = _parse(project, PROJECT_FILE)
    if _take_section(document, PROJECT_FILE):
        raise SettingsError(f"{PROJECT_FILE}: the section must be named [tool.sdp-hook]")
    tools = document.get("tool")
    section = _take_section(tools, PROJECT_FILE) if isinstance(tools, dict) else {}
    return _validate(section.items(), PROJECT_FILE)


def _parse(content: bytes, origin: str) -> dict[str, Any]:
    if len(content) > _MAX_BYTES:
        raise SettingsError(f"{origin} is over the {_MAX_BYTES >> 20} MiB limit for settings")
    lines = (normalise(content) if content.startswith(WIDE_MARKS) else content).splitlines()
    try:
        return tomllib.loads(b"\n".join(lines).decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{origin} is not valid TOML: {error}") from error


def _take_section(tables: dict[str, Any], origin: str) -> dict[str, Any]:
    names = [name for name in tables if _canonical(name) in ("sdp-hook", "sdphook")]
    sections = [tables.pop(name) for name in names] or [{}]
    if len(sections) > 1 or not isinstance(sections[0], dict):
        raise SettingsError(f"{origin}: tool.sdp-hook must be one table")
    return sections[0]


def _canonical(key: str) -> str:
    return key.lower().replace("_", "-")


def _validate(entries: Iterable[tuple[str, object]], origin: str) -> Settings:
    return Settings(**_read_table(entries, _READERS, origin))


def _read_table(
    entries: Iterable[tuple[str, object]], readers: _Readers, origin: str
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    problems: list[str] = []
    for key, value in entries:
        name = _canonical(key).replace("-", "_")
        if len(problems) == _LISTED_PROBLEMS:
            break
        if (reader := readers.get(_canonical(key))) is None:
            nearest = _nearest(key, readers)
            problems.append(f"unknown setting {reprlib.repr(key)}; did you mean {nearest!r}?")
        elif name in values:
            problems.append(f"{key} is set twice")
        elif "\N{REPLACEMENT CHARACTER}" in str(value):
            problems.append(f"{key} holds bytes that are not UTF-8; save the file as UTF-8")
        else:
            try:
                values[name] = reader(value)
            except SettingsError as error:
                problems.append(str(error))
            except ValueError as error:
                problems.append(f"{key} must be {error}, not {reprlib.repr(value)}")
    for prefix in ("", "scan_"):
        if values.get(f"{prefix}medium_risk", 0) > values.get(f"{prefix}high_risk", 1):
            problems.append(f"{prefix}medium-risk is above {prefix}high-risk".replace("_", "-"))
    if problems:
        raise SettingsError(f"{origin}: {'; '.join(problems)}")
    return values


def _nearest(key: str, known: Iterable[str]) -> str:
    return str(get_close_matches(_canonical(key), known, n=1, cutoff=0)[0])


def _globs(value: object) -> tuple[str, ...]:
    globs = [value] if isinstance(value, str) else value
    if not isinstance(globs, list) or not all(isinstance(glob, str) for glob in globs):
        raise ValueError('a list of globs such as ["src/", "*.py"]')
    cleaned = tuple(re.sub(r"^(!?)\./", r"\1/", glob.replace("\\", "/")) for glob in globs)
    try:
        GitIgnoreSpec.from_lines(cleaned)
    except (ValueError, re.error) as error:
        raise ValueError("globs in .gitignore's syntax") from error
    return cleaned


def _one_of(options: tuple[str, ...]) -> Callable[[object], str]:
    def read(value: object) -> str:
        if not isinstance(value, str) or value.lower() not in options:
            raise ValueError(f"one of {', '.join(options)}")
        return value.lower()

    return read


def _positive(value: object) -> int:
    if type(value) is not int or value < 1:
        raise ValueError("a whole number from 1")
    return value


def _probability(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 1:
        raise ValueError("a probability above 0 and at most 1, such as 0.15")
    return float(value)


def _pattern(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError("a regular expression")
    try:
        re.compile(value)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"a regular expression ({error})") from error
    return value


def _path(value: object) -> str:
    path = value.replace("\\", "/").removeprefix("./") if isinstance(value, str) else ""
    if not path or path.startswith("/") or {":", "\0", "\n"} & set(path) or ".." in path.split("/"):
        raise ValueError("the path of a file inside the repository")
    return path


def _codes(value: object) -> tuple[str, ...]:
    codes = [value] if isinstance(value, str) else value
    if not isinstance(codes, list) or not all(isinstance(code, str) for code in codes):
        raise ValueError('a list of codes such as ["ask"]')
    for code in codes:
        if _canonical(code) not in MUTABLE_CODES:
            nearest = _nearest(code, MUTABLE_CODES)
            raise SettingsError(
                f"mute: unknown code {reprlib.repr(code)}; did you mean {nearest!r}?"
            )
    return tuple(map(_canonical, codes))


def _overrides(value: object) -> tuple[Override, ...]:
    tables = [value] if isinstance(value, dict) else value
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError("a list of [[overrides]] tables")
    keys = (_canonical(each.name) for each in fields(Override))
    readers = {key: _READERS.get(key, _globs) for key in keys}
    found = []
    for number, table in enumerate(tables, 1):
        values = _read_table(table.items(), readers, f"override {number}")
        if not values.get("paths"):
            raise SettingsError(f'override {number} needs paths, such as ["src/billing/"]')
        found.append(Override(**values))
    return tuple(found)


_READERS: _Readers = {
    "include": _globs,
    "exclude": _globs,
    "fail-on": _one_of(get_args(FailOn)),
    "rank-by": _one_of(get_args(RankBy)),
    "top": _positive,
    "medium-risk": _probability,
    "high-risk": _probability,
    "scan-medium-risk": _probability,
    "scan-high-risk": _probability,
    "fix-pattern": _pattern,
    "extra-fix-pattern": _pattern,
    "bug-ids": _path,
    "tests": _globs,
    "watch": _globs,
    "mute": _codes,
    "overrides": _overrides,
}
