"""Installing the plain git hook.

A hook that is already there never moves, since it may act on its own name and folder. It gains one
line, which hands over to our script; that runs the hook once more, with the line switched off, and
then sdp-hook. Where that would not be safe or would not last, nothing is changed.
"""

import ast
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from metrics_extractors.disk import draft_of
from metrics_extractors.errors import UserError
from metrics_extractors.git.repository import GitError, Repository, decode, encode

_MARKER = "# Written by `sdp-hook install`; `sdp-hook uninstall` removes it."
_LINE_MARKER = "# added by `sdp-hook install`"
_BESIDE = "sdp-hook"  # our script's name, where another hook has git's
_DISPLACED = "pre-commit.before-sdp-hook"  # where version 0.1 put the hook that it found
_SCRIPT = """\
#!/bin/sh
{marker}
if [ $# -gt 0 ]; then  # the hook that was here first
    SDP_HOOK_INSIDE=1 "$@" || exit
fi
# A Python that cannot start exits with 1, so our own verdict travels as 75.
launch='from sys import exit
try: from sdp_hook.cli import main; main()
except SystemExit as end: exit(75 if end.code in (1, 2) else end.code)
except ImportError: exit(127)'
python={python}
status=127
if [ -x "$python" ]; then
    "$python" -P -c "$launch" check --hook{flags}
    status=$?
fi
if [ $status = 127 ] && sdp-hook --version >/dev/null 2>&1; then
    exec sdp-hook check --hook{flags}
fi
case $status in
    0 | 130) exit $status ;;
    75) exit 1 ;;
    127) echo "sdp-hook: no longer installed; install it again, or delete $0" >&2 ;;
    *) echo "sdp-hook: nothing was scored: it ended with status $status" >&2 ;;
esac
{ending}
"""
_UNLESS_SETTINGS_GATE = """\
! { cat .sdp-hook.toml; awk '/^ *\\[/ { ours = /sdp-hook/ } ours' pyproject.toml; } 2>/dev/null |
    grep -Eiq '^[^#]*fail[-_]on.? *= *.(medium|high)'"""
# Other hooks may be links to this one. pre-commit and prek add the suffix.
_SHELL_LINE = (
    'case "${SDP_HOOK_INSIDE:-no}:$0" in no:*pre-commit | no:*pre-commit.legacy) '
    f'[ ! -f "$(dirname "$0")/{_BESIDE}" ] || exec sh "$(dirname "$0")/{_BESIDE}" "$0" ;; esac'
)
_PYTHON_LINE = (
    '(lambda os, sys, ours: __name__ == "__main__" and "SDP_HOOK_INSIDE" not in os.environ'
    ' and __file__.endswith(("pre-commit", "pre-commit.legacy")) and os.path.isfile(ours)'
    ' and sys.exit(__import__("subprocess").call(["sh", ours, sys.argv[0]])))'
    '(__import__("os"), __import__("sys"),'
    f' __import__("os").path.join(__import__("os").path.dirname(__file__), "{_BESIDE}"))'
)
_GENERATED = re.compile(
    r"(?im)^\s*#.*(do not (edit|modify)|auto\w*[- ]?generated|(generated|installed|managed) by)"
    r"|husky|yorkie|simple.git.hooks|overcommit|grumphp|captainhook|ghooks"
)
_HEADER_LENGTH = 1000
_LEFTHOOK_FILES = ("lefthook.*", ".lefthook.*", ".config/lefthook.*", "*lefthook-local.*")


class HookOwnedError(UserError):
    """Nothing was changed. `lines` are what the user can add instead."""

    def __init__(self, reason: str, place: str, lines: str) -> None:
        super().__init__(f"nothing was changed, since {reason}; add this to {place}:")
        self.lines = lines


def install_hook(
    repository: Repository, fail_on: str | None = None, *, is_gate: bool = False
) -> list[str]:
    """Returns what was done, a sentence each. `is_gate` counts the settings too."""
    folder = _hooks_folder(repository)
    flags = f" --fail-on {fail_on}" if fail_on else ""
    command = f"sdp-hook check --hook{flags}"
    slot = _slot(folder)
    other = _other_hook(slot)
    if (listing := _listing(repository, folder, other, command)) and not _is_installed(folder):
        return [f"{listing} already runs sdp-hook; nothing was changed."]
    try:
        _refuse_if_owned(repository, folder, other, command, is_gate)
        joined = _joined(other, slot, command, is_gate) if other else None
    except HookOwnedError as error:
        if _is_installed(folder):
            error.lines += "\n\nFirst remove the earlier install, with `sdp-hook uninstall`."
        raise
    _remove(folder)
    endings = {None: _UNLESS_SETTINGS_GATE, "never": "exit 0"}
    script = _SCRIPT.format(
        marker=_MARKER,
        python=shlex.quote(Path(sys.executable).as_posix()),
        flags=flags,
        ending=endings.get(fail_on, "exit 1"),
    )
    _write(folder / _BESIDE if joined else slot, script, 0o755)
    if joined:
        _write(slot, joined, slot.stat().st_mode)
    done = [
        f"Added one line to {slot}, which still runs first." if joined else f"Installed {slot}."
    ]
    if slot.suffix:
        done.append("The hook of pre-commit or prek runs it, before its own checks.")
    if "core.hookspath" in repository.config:
        done.append("That is the folder in core.hooksPath, which other repositories may share.")
    return done


def uninstall_hook(repository: Repository) -> list[str]:
    folder = _hooks_folder(repository)
    done = _remove(folder) or [f"sdp-hook is not installed in {folder}; nothing was changed."]
    if _exists(folder / _DISPLACED):
        done.append(f"{folder / _DISPLACED} holds an earlier hook, which nothing runs any more.")
    return done


def _hooks_folder(repository: Repository) -> Path:
    return repository.location(repository.text("rev-parse", "--git-path", "hooks"))


def _slot(folder: Path) -> Path:
    """pre-commit and prek run a second hook, under this name, and keep it when they reinstall."""
    hook = folder / "pre-commit"
    return hook.with_suffix(".legacy") if _runs_legacy(_other_hook(hook)) else hook


def _runs_legacy(hook: Path | None) -> bool:
    text = _read(hook)
    return bool(re.search("generated by (pre-commit|prek)", text)) and "--hook-dir" in text


def _other_hook(slot: Path) -> Path | None:
    """The file that would be in the slot without us."""
    if _is_ours(slot):
        displaced = slot.with_name(_DISPLACED)
        slot = displaced if _DISPLACED in _read(slot) else slot
        if slot != displaced or not _exists(displaced):
            return None
    return slot if _exists(slot) else None


def _is_installed(folder: Path) -> bool:
    return any(_is_ours(folder / name) for name in ("pre-commit", "pre-commit.legacy", _BESIDE))


def _remove(folder: Path) -> list[str]:
    hook, displaced = folder / "pre-commit", folder / _DISPLACED
    done = []
    # Hook managers move the hook that they find to one of these suffixes.
    for slot in (hook, hook.with_suffix(".legacy"), hook.with_suffix(".old"), folder / _BESIDE):
        if _is_ours(slot) and _other_hook(slot):
            displaced.replace(slot)
            done.append(f"Removed sdp-hook from {slot}, and put the earlier hook back.")
        elif _is_ours(slot):
            slot.unlink()
            done.append(f"Removed {slot}.")
        elif _LINE_MARKER in (text := _read(slot)):
            _write(slot.resolve(), _without_our_line(text), slot.stat().st_mode)
            done.append(f"Removed sdp-hook's line from {slot}.")
    # Version 0.1 could leave pre-commit's script in both places, which blocks every commit.
    if _runs_legacy(hook) and _runs_legacy(legacy := hook.with_suffix(".legacy")):
        legacy.unlink()
        done.append(f"Removed {legacy}, a second copy of the hook manager's script.")
    if displaced.is_file() and _read(displaced) == _read(hook):  # its manager has written it anew
        displaced.unlink()
    return done


def _without_our_line(text: str) -> str:
    return re.sub(rf"(?m)^.*{re.escape(_LINE_MARKER)}\r?\n", "", text)


def _listing(repository: Repository, folder: Path, other: Path | None, command: str) -> Path | None:
    """The file in which the user has added sdp-hook, with the same flags."""
    files = [other, _husky_script(repository, folder)]
    if "lefthook" in _read(other):
        files += _lefthook_files(repository)
    wanted = re.escape(command)
    if _runs_legacy(folder / "pre-commit"):
        files.append(repository.root / ".pre-commit-config.yaml")
        wanted += "" if "--fail-on" in command else r"|\bid: *sdp-hook\b"
    return next(
        (file for file in files if re.search(rf"(?m)^[^#\n]*({wanted})", _read(file))), None
    )


def _husky_script(repository: Repository, folder: Path) -> Path | None:
    if folder.name == "_" and (folder / "h").exists():
        return folder.parent / "pre-commit"
    # In a fresh clone, the first `npm install` takes the hooks over.
    return (own / "pre-commit") if (own := repository.root / ".husky").is_dir() else None


def _lefthook_files(repository: Repository) -> list[Path]:
    found = (file for pattern in _LEFTHOOK_FILES for file in sorted(repository.root.glob(pattern)))
    return [file for file in found if "pre-commit" in _read(file)]


def _refuse_if_owned(
    repository: Repository, folder: Path, other: Path | None, command: str, is_gate: bool
) -> None:
    line = _shell_command(command, is_gate)
    if script := _husky_script(repository, folder):
        raise HookOwnedError("husky owns the hook", f"the top of {script}", line)
    if (files := _lefthook_files(repository)) or "call_lefthook" in _read(other):
        lines = f"pre-commit:\n  commands:\n    sdp-hook:\n      run: {line}"
        raise HookOwnedError(
            "lefthook owns the hook", files[0].name if files else "lefthook.yml", lines
        )
    if _exists(folder) and not folder.is_dir():
        raise UserError(f"git looks for hooks in {folder}, which is no folder; see core.hooksPath")
    if _is_shared(repository, folder.resolve()):
        reason = "the hooks are in a folder that gets committed"
        if not other:
            line = f"#!/bin/sh\n{line}"
        place = "the top of" if other else "a new executable file,"
        raise HookOwnedError(reason, f"{place} {folder.resolve() / 'pre-commit'}", line)
    if _exists(folder / _BESIDE) and not _is_ours(folder / _BESIDE):
        raise UserError(f"{folder / _BESIDE} is not ours; rename it, then try again")


def _is_shared(repository: Repository, folder: Path) -> bool:
    """Whether git tracks the folder, here or elsewhere, or `git add` would take our script."""
    if folder.is_relative_to(repository.common_dir.resolve()):
        return False
    with suppress(GitError):
        if folder.is_dir() and (around := Repository(folder)).run("ls-files", "--", str(folder)):
            return around.has_work_tree
    if not repository.has_work_tree or not folder.is_relative_to(repository.root):
        return False
    question = ("--no-literal-pathspecs", "check-ignore", "--", str(folder / _BESIDE))
    return not repository.run(*question, ok=(0, 1))


def _shell_command(command: str, is_gate: bool) -> str:
    """Advice must not stop the commits of a colleague who lacks sdp-hook."""
    if is_gate:
        return f"{command} || exit"
    return f"if command -v sdp-hook >/dev/null; then {command} || exit; fi"


def _joined(other: Path, slot: Path, command: str, is_gate: bool) -> str | None:
    """The other hook's text with our line in it."""

    def refusal(reason: str) -> HookOwnedError:
        place = f"the top of {slot}, or to what writes or calls it"
        return HookOwnedError(f"the hook there {reason}", place, _shell_command(command, is_gate))

    if slot.suffix and _runs_legacy(other):  # the second copy, which is about to be removed
        return None
    if other.is_symlink() or not other.is_file() or other.stat().st_nlink > 1:
        raise refusal("is a link to a file that others may use")
    if sys.platform != "win32" and not other.stat().st_mode & 0o100:
        raise UserError(f"{slot} is not executable, so git ignores it; delete it, or run chmod +x")
    text = _without_our_line(_read(other))
    if _GENERATED.search(text[:_HEADER_LENGTH]):
        raise refusal("was written by another tool, which may write it again")
    lines = re.findall(r".*\n|.+", text)
    shebang = lines[0] if text.startswith("#!") else ""
    if re.search(r"\b(python[\d.]*|uv run)\b", shebang):
        ours, at = _PYTHON_LINE, _first_python_line(text)
    elif re.search(r"\b(ba|da|a|k|z)?sh\b", shebang or "sh") and not _is_more_than_shell(text):
        ours, at = _SHELL_LINE, int(bool(shebang))
    else:
        at = None
    if at is None or (at and not lines[at - 1].endswith("\n")):
        raise refusal("is not a plain shell or Python script")
    return "".join([*lines[:at], f"{ours}  {_LINE_MARKER}\n", *lines[at:]])


def _is_more_than_shell(text: str) -> bool:
    """It is binary, or hands its own text to a program, to which our line might be an error."""
    uses = re.findall(r"(?m)^[^#\n]*\$(?:0|\{0\}).*", text)
    harmless = r"dirname|basename|readlink|realpath|echo|print|case |\[|\b(ba)?sh |flock "
    return "\0" in text or not all(re.search(harmless, use) for use in uses)


def _first_python_line(text: str) -> int | None:
    """The index of the first line after the comments, docstring and `__future__` imports."""
    try:
        module = ast.parse(encode(text))
    except SyntaxError, ValueError:
        return None
    end = 0
    for node in module.body:
        is_docstring = not end and ast.get_docstring(module) is not None
        if not is_docstring and getattr(node, "module", None) != "__future__":
            start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            return start - 1 if start > end else None
        end = node.end_lineno or 0
    return None


def _read(path: Path | None) -> str:
    return decode(path.read_bytes()) if path and path.is_file() else ""


def _write(path: Path, text: str, mode: int) -> None:
    with draft_of(path, encode(text)) as draft:
        draft.chmod(mode)
        draft.replace(path)


def _exists(path: Path) -> bool:
    return path.is_symlink() or path.exists()


def _is_ours(hook: Path) -> bool:
    return _MARKER in _read(hook)
