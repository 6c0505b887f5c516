"""Every command and interface, cold and warm, beside the peers that do the same job.

    python benchmarks/speed.py [--peers BIN_FOLDER] [--only REGEX] [--data DIR] REPOSITORY...

Give a small, a large and a far larger repository. Each is cloned to a temporary folder, where three
files of about 430 lines get a staged edit. Figures are median wall times of interleaved runs, and
the peak memory of the largest process (POSIX only). `--peers` holds `lizard`, `bca` and `repowise`.
`--data` adds the commands that work on the public tables.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median
from typing import NamedTuple

from metrics_extractors.source.classify import is_test, language_of, skip_reason

PROGRAMS = Path(sys.executable).parent
IMPORTS = "python -c 'import numpy, typer, tree_sitter'"
COMMITS = "git rev-list --no-merges -1000 HEAD | sdp-hook commits --stdin"
SECONDS_PER_JOB = 3


class Job(NamedTuple):
    name: str
    command: str
    peers: tuple[str, ...] = ()
    cold: bool = False
    forgotten: tuple[str, ...] = ("measured",)  # a change is seldom scored twice


def repository_jobs(edited):
    commit_peers = ("bca vcs --full-history commit", "repowise risk")
    lizard = ("lizard --csv -f .git/sources",)
    return [
        Job("hook, cold", "sdp-hook check --hook", cold=True),
        Job("hook", "sdp-hook check --hook", (IMPORTS,)),
        Job("hook, by git", "git hook run pre-commit", (IMPORTS,)),
        Job("hook, by pre-commit", "pre-commit run -c .git/hooks.yaml"),
        Job("hook, by prek", "prek run -c .git/hooks.yaml"),
        Job("check --commit, cold", "sdp-hook check --commit HEAD", commit_peers[:1], cold=True),
        Job("check --commit", "sdp-hook check --commit HEAD", commit_peers),
        Job("check --worktree", "sdp-hook check --worktree"),
        Job("check, 50 commits as one, html", "sdp-hook check --base HEAD~50 --format html"),
        Job("explain", f"sdp-hook explain {shlex.quote(edited)}"),
        Job("scan, cold", "sdp-hook scan", lizard, cold=True),
        Job("scan, cold, json", "sdp-hook scan --format json", lizard, cold=True),
        Job("scan", "sdp-hook scan", lizard),
        Job("scan, html", "sdp-hook scan --format html"),
        Job("metrics, functions", "sdp-hook metrics --level function", lizard),
        Job("metrics, classes", "sdp-hook metrics --level class"),
        Job("commits, 1,000", COMMITS, forgotten=("measured", "peaks")),
        Job("commits, 1,000, json", f"{COMMITS} --format jsonl", forgotten=("measured", "peaks")),
        Job("backtest", "sdp-hook backtest", cold=True),
    ]


def table_jobs(data):
    data = shlex.quote(str(data.resolve()))
    return [
        Job("train", f"sdp-hook train --data {data} --out models"),
        Job("predict", f"sdp-hook predict {data}/promise/prop-2.csv"),
        Job("models push", "sdp-hook models push store --model models"),
        Job("models pull", "sdp-hook models pull store --out pulled"),
        Job("evaluate", f"sdp-hook evaluate --data {data} --out report"),
    ]


def git(folder, *args):
    return subprocess.check_output(["git", *args], cwd=folder, text=True, errors="replace")


def prepare(source, folder):
    """A clone whose last commit and staged change each edit the same three files."""
    git(".", "clone", "-q", "--shared", str(source), str(folder))
    git(folder, "config", "user.name", "benchmark")
    git(folder, "config", "user.email", "benchmark@example.com")
    paths = [
        path
        for path in git(folder, "ls-files", "-z").split("\0")
        if language_of(path)
        and (folder / path).is_file()
        and not skip_reason(path, (folder / path).read_bytes())
    ]
    (folder / ".git/sources").write_text("\n".join(paths))
    lines = {path: (folder / path).read_bytes().splitlines(keepends=True) for path in paths}
    language = Counter(map(language_of, paths)).most_common(1)[0][0]
    sources = [path for path in paths if language_of(path) == language and not is_test(path)]
    edited = sorted(sources, key=lambda path: abs(len(lines[path]) - 430))[:3]
    for step in range(2):
        for path in edited:
            statements = [
                at
                for at, line in enumerate(lines[path])
                if b" = " in line and line.rstrip().endswith((b")", b";"))
            ]
            for at in statements[step::7][::-1]:
                lines[path].insert(at, lines[path][at])
            (folder / path).write_bytes(b"".join(lines[path]))
        git(folder, *(("add", "-u") if step else ("commit", "-qam", "Edit")))
    hook = "{id: s, name: s, entry: sdp-hook check --hook, language: system, require_serial: true}"
    (folder / ".git/hooks.yaml").write_text(f"repos: [{{repo: local, hooks: [{hook}]}}]")
    run("sdp-hook install || sdp-hook check", folder)  # a hook manager may own the hook
    commits = int(git(folder, "rev-list", "--count", "HEAD"))
    total = sum(map(len, lines.values()))
    print(f"\n{source.name}: {commits:,} commits, {len(paths):,} files, {total:,} lines of source")
    return edited[0]


def run(command, folder):
    """Seconds and megabytes."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, shell=True, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        errors.seek(0)
        if status and not command.startswith("lizard"):  # lizard's status counts its warnings
            sys.exit(f"{command} failed: {errors.read().decode()}")
    return seconds, usage.ru_maxrss / 1024


def compare(job, folder):
    commands = [job.command, *(peer for peer in job.peers if shutil.which(peer.split()[0]))]
    runs = {command: [] for command in commands}
    deadline = time.monotonic() + SECONDS_PER_JOB
    while time.monotonic() < deadline:
        for name in ("",) if job.cold else job.forgotten:
            if (cache := folder / ".git/sdp-hook" / name).is_file():
                cache.unlink()
            shutil.rmtree(cache, ignore_errors=True)
        for command in commands:
            runs[command].append(run(command, folder))
    ours, *theirs = (median(seconds for seconds, _ in found) for found in runs.values())
    peers = "".join(
        f"  {peer.split()[0]} {seconds:.3f} s (ours x{ours / seconds:.2f})"
        for peer, seconds in zip(commands[1:], theirs, strict=True)
    )
    megabytes = max(size for _, size in runs[job.command])
    print(f"  {job.name:<32}{ours:8.3f} s {megabytes:5.0f} MB{peers}", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument("--peers", type=Path, nargs="*", default=[])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", default="")
    arguments = parser.parse_args()
    folders = [PROGRAMS, *arguments.peers, os.environ["PATH"]]
    os.environ |= {"PATH": os.pathsep.join(map(str, folders)), "DO_NOT_TRACK": "1"}
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the hook sets it, so the imports gain as much
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for source in [*arguments.repositories, *([None] if arguments.data else [])]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            jobs = (
                repository_jobs(prepare(source.resolve(), folder))
                if source
                else table_jobs(arguments.data)
            )
            for job in jobs:
                lacks_hook = (
                    "by git" in job.name and not (folder / ".git/hooks/pre-commit").exists()
                )
                if re.search(arguments.only, job.name) and not lacks_hook:
                    compare(job, folder)


if __name__ == "__main__":
    main()
