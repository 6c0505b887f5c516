"""Settings from `.sdp-hook.toml`, or from `[tool.sdp-hook]` in `pyproject.toml`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from metrics_extractors.errors import UserError
from metrics_extractors.source.text import normalise
from sdp_hook.scoring.report import RankBy

OWN_FILE = ".sdp-hook.toml"
PROJECT_FILE = "pyproject.toml"
FailOn = Literal["medium", "high", "never"]


class SettingsError(UserError):
    pass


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
    bug_ids: str | None = None


def load_settings(read: Callable[[str], bytes | None]) -> Settings:
    """`read` gives a file's content by its path in the repository, or None."""
    if (own := read(OWN_FILE)) is not None:
        document = _parse(normalise(own), OWN_FILE)
        return _validate(_section(document) if "tool" in document else document, OWN_FILE)
    project = normalise(read(PROJECT_FILE) or b"")
    # Most projects have no section, and their syntax errors are not ours to report.
    if re.search(rb"(?im)^\s*(\[\s*)?(tool\s*\.\s*)?\W?sdp[-_]hook\W?\s*[\].=]", project):
        return _validate(_section(_parse(project, PROJECT_FILE)), PROJECT_FILE)
    return Settings()


def _parse(content: bytes, origin: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(content.decode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{origin} is not valid TOML: {error}") from error


def _section(document: Mapping[str, Any]) -> object:
    tools = document.get("tool")
    named = tools.items() if isinstance(tools, dict) else ()
    return next((table for name, table in named if _canonical(name) == "sdp-hook"), {})


def _canonical(key: str) -> str:
    return key.lower().replace("_", "-")


def _validate(table: object, origin: str) -> Settings:
    if not isinstance(table, dict):
        raise SettingsError(f"{origin}: tool.sdp-hook must be a table")
    values, problems = {}, []
    for key, value in table.items():
        if (reader := _READERS.get(_canonical(key))) is None:
            problems.append(f"unknown setting {key!r}; did you mean {_nearest(key)!r}?")
            continue
        try:
            values[_canonical(key).replace("-", "_")] = reader(value)
        except ValueError as error:
            problems.append(f"{key} must be {error}, not {value!r}")
    for prefix in ("", "scan_"):
        if values.get(f"{prefix}medium_risk", 0) > values.get(f"{prefix}high_risk", 1):
            problems.append(f"{prefix}medium-risk is above {prefix}high-risk".replace("_", "-"))
    if problems:
        raise SettingsError(f"{origin}: {'; '.join(problems)}")
    return Settings(**values)


def _nearest(key: str) -> str:
    from difflib import get_close_matches

    return str(get_close_matches(_canonical(key), _READERS, n=1, cutoff=0)[0])


def _globs(value: object) -> tuple[str, ...]:
    from pathspec import GitIgnoreSpec

    globs = [value] if isinstance(value, str) else value
    if not isinstance(globs, list) or not all(isinstance(glob, str) for glob in globs):
        raise ValueError('a list of globs such as ["src/", "*.py"]')
    cleaned = tuple(re.sub(r"^\./", "/", glob.replace("\\", "/")) for glob in globs)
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
    if not path or path.startswith("/") or {":", "\0"} & set(path) or ".." in path.split("/"):
        raise ValueError("the path of a file inside the repository")
    return path


_READERS: dict[str, Callable[[object], Any]] = {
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
    "bug-ids": _path,
}
