"""The warm hook on real commits, each staged and scored once, in order.

    python benchmarks/real_commits.py [--commits 100] [--listed] [--beside PROGRAM] REPOSITORY...

Each repository is cloned to a temporary folder, where a first run fills the caches before the first
commit. Between the hooks, Python imports NumPy, Typer and tree-sitter. A hook's wall time is
divided by the median of the nearest nine such times, since a machine's pace varies.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

PROGRAM = Path(sys.executable).with_name("sdp-hook")
IMPORTS = (sys.executable, "-c", "import numpy, typer, tree_sitter")


def git(folder, *args):
    return subprocess.check_output(["git", *args], cwd=folder, text=True, errors="replace")


def timed(folder, command, **variables):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True)
    seconds = time.perf_counter() - start
    if done.returncode or done.stderr:
        sys.exit(f"{command} failed: {done.stderr.decode()}")
    return seconds


def hook(program, folder, commit, listed):
    name, email, written = git(folder, "show", "-s", "--format=%an%n%ae%n%at", commit).splitlines()
    git(folder, "update-ref", "--no-deref", "HEAD", f"{commit}^")
    git(folder, "read-tree", "--reset", "-u", commit)
    author = {"NAME": name, "EMAIL": email, "DATE": f"@{written} +0000"}
    variables = {f"GIT_AUTHOR_{key}": value for key, value in author.items()}
    paths = git(folder, "diff", "--cached", "--name-only", "-z", "--diff-filter=d").split("\0")[:-1]
    command = [program, "check", "--hook", *(["--listed", *paths] if listed and paths else [])]
    return timed(folder, command, GIT_INDEX_FILE=".git/index", **variables)


def replay(source, folders, count, listed):
    """By program, the seconds of the first run and of each hook; and those of the imports."""
    commits = git(source, "rev-list", "--no-merges", "--topo-order", f"-{count}", "HEAD").split()
    first, hooks, imports = {}, {program: [] for program in folders}, []
    for program, folder in folders.items():
        git(".", "clone", "-q", "--shared", "--no-checkout", source, folder)
        git(folder, "checkout", "-q", "--detach", f"{commits[-1]}^")
        first[program] = timed(folder, [program, "check"])
    for commit in reversed(commits):
        for program, folder in folders.items():
            hooks[program].append(hook(program, folder, commit, listed))
        imports.append(timed(folder, IMPORTS))
    return first, hooks, imports


def spread(values, unit=""):
    ninetieth = quantiles(values, n=10, method="inclusive")[-1]
    return f"median {median(values):.2f}{unit}, 90th percentile {ninetieth:.2f}{unit}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--listed", action="store_true", help="name the files, as pre-commit does")
    parser.add_argument("--beside", type=Path, action="append", default=[], help="another sdp-hook")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the hook sets it, so the imports gain as much
    every = {program: [] for program in (PROGRAM, *arguments.beside)}
    for source in arguments.repositories:
        with tempfile.TemporaryDirectory() as name:
            folders = {program: Path(name, str(at)) for at, program in enumerate(every)}
            found = replay(source.resolve(), folders, arguments.commits, arguments.listed)
        first, hooks, imports = found
        print(f"{source.name}: imports {median(imports):.3f} s")
        for program, times in hooks.items():
            ratios = [
                each / median(imports[max(at - 4, 0) : at + 5]) for at, each in enumerate(times)
            ]
            every[program] += ratios
            print(
                f"  {program}: in imports, {spread(ratios)}; {spread(times, ' s')}, "
                f"slowest {max(times):.2f} s; first run {first[program]:.1f} s",
                flush=True,
            )
    for program, ratios in every.items():
        print(f"{program}, all {len(ratios)} commits: in imports, {spread(ratios)}")


if __name__ == "__main__":
    main()
