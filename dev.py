"""Sets up `.venv` with all that a task needs, then runs the task. It needs only Python and git.

python dev.py report [REPOSITORY]   rank the files of a repository; this one by default
python dev.py test [PYTEST_ARGS]    run the tests
python dev.py lint                  run ruff, mypy and the import rules
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def run(program: str, *args: str) -> None:
    if status := subprocess.call([PROGRAMS / program, *args], cwd=ROOT):
        sys.exit(status)


def install(extra: str = "") -> None:
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"installed-{extra}-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if stamp.exists():
        return
    print(f"Installing into {VENV}", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    target = f".[{extra}]" if extra else "."
    run("python", "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", target)
    stamp.touch()


def report(repository: str = str(ROOT)) -> None:
    install()
    run("sdp-hook", "-C", str(Path(repository).resolve()), "scan", "--top", "8")


def test(*args: str) -> None:
    install("dev")
    run("pytest", "--numprocesses=auto", "--dist=loadfile", *args)


def lint() -> None:
    install("dev")
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy", "--strict")
    run("lint-imports", "--no-cache")


if __name__ == "__main__":
    if sys.version_info < (3, 15):  # noqa: UP036 - this script runs before any install
        sys.exit("sdp-hook needs Python 3.15 or later")
    task = {"report": report, "test": test, "lint": lint}.get("".join(sys.argv[1:2]))
    sys.exit(task(*sys.argv[2:]) if task else __doc__)
