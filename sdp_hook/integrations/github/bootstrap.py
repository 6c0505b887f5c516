"""Installs the Action into a virtual environment of its own, which the workflow caches.

It runs as a script before anything is installed, so it imports only the standard library.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
import venv
from pathlib import Path

_PROJECT = Path(__file__).resolve().parents[3]
_PACKAGES = ("sdp_hook", "metrics_extractors", "models")
_FILES = ("pyproject.toml", "README.md", "LICENSE", "constraints.txt")


def leave_the_checkout() -> None:
    """Child Pythons do not inherit `-I`: they would import from their directory and PYTHONPATH."""
    os.chdir(os.environ["RUNNER_TEMP"])
    os.environ.pop("PYTHONPATH", None)
    os.environ["PYTHONSAFEPATH"] = "1"


def set_outputs(outputs: dict[str, str]) -> None:
    end = uuid.uuid4().hex
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as file:
        file.writelines(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items())


def _sources() -> list[Path]:
    found = (path for package in _PACKAGES for path in (_PROJECT / package).rglob("*"))
    kept = (path for path in found if path.is_file() and "__pycache__" not in path.parts)
    return sorted([*map(Path, _FILES), *(path.relative_to(_PROJECT) for path in kept)])


def _requirements() -> list[str]:
    """Pinned, so that a workflow that names a commit runs the versions tested with it."""
    urls = {"store": "SDP_MODEL", "review": "SDP_READER_URL"}
    extras = ",".join(extra for extra, name in urls.items() if "://" in os.environ.get(name, ""))
    return [f".[{extras}]" if extras else ".", "--constraint", "constraints.txt"]


def _cache_key() -> str:
    """A moved tag or another Python gives another key."""
    digest = hashlib.sha256(repr((sys.executable, sys.version, _requirements())).encode())
    for source in _sources():
        digest.update(source.as_posix().encode() + (_PROJECT / source).read_bytes())
    return digest.hexdigest()[:24]


def _install(folder: Path, python: Path) -> None:
    venv.create(folder, clear=True, symlinks=os.name != "nt", with_pip=True)
    with tempfile.TemporaryDirectory() as copy:  # pip would leave a build folder in the original
        for source in _sources():
            (copy / source).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(_PROJECT / source, copy / source)
        pip = [str(python), "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.run([*pip, *_requirements()], cwd=copy).returncode:
            sys.exit("sdp-hook: could not be installed; pip's message is above")


def main() -> None:
    if sys.version_info < (3, 15):  # noqa: UP036 - the `python` input may name any version
        sys.exit(f"sdp-hook: {sys.executable} is too old; name Python 3.15 or later in `python`")
    leave_the_checkout()
    key = _cache_key()
    folder = Path.cwd() / f"sdp-hook-{key}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    finished = folder / "installed"
    if sys.argv[1] == "locate":
        places = {"folder": str(folder), "python": python.as_posix()}
        places["installer"] = Path(sys.executable).as_posix()
        set_outputs({"key": key, "libraries": os.environ.get("LD_LIBRARY_PATH", ""), **places})
    elif not (finished.exists() and python.exists()):
        _install(folder, python)
        finished.touch()


if __name__ == "__main__":
    main()
