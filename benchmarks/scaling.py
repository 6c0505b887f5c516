"""Each job on a change, and on one of ten times as many files.

    python -m benchmarks.scaling REPOSITORY [--files 300] [--only REGEX]

The files are copies of REPOSITORY's own, on top of its history, as in `large_pull_request`. The
history and the levels are cached beforehand, and nothing else is.
"""

import argparse
import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks.large_pull_request import open_pull_request
from tests.support import Repo

PROGRAM = (sys.executable, "-m", "sdp_hook")
COMMANDS = (
    "check --commit HEAD",
    "check --commit HEAD --format json",
    "check --commit HEAD --format html",
    "check --commit HEAD --coverage .git/lcov.info",
    "check --base HEAD~ --by package",
    "review --commit HEAD --briefs",
    "tests --commit HEAD",
    "scan",
    "scan --since HEAD~",
)
KEPT = ("history", "peaks")


def run(command, folder):
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def ask_server(folder):
    async def talk():
        server = StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], cwd=folder)
        async with Client(server) as client:
            assert not (await client.call_tool("change_risk", {"commit": "HEAD"})).is_error

    asyncio.run(talk())


JOBS = {command: partial(run, (*PROGRAM, *command.split())) for command in COMMANDS} | {
    "the API's check": partial(
        run, (sys.executable, "-c", "import sdp_hook; sdp_hook.check(commit='HEAD')")
    ),
    "the MCP server's start and change_risk": ask_server,
}


def prepare(source, folder, size):
    subprocess.run(
        ["git", "clone", "-q", "--shared", "-c", "gc.auto=0", source, folder], check=True
    )
    repo = Repo(folder)
    open_pull_request(repo, size)
    with (folder / ".git/lcov.info").open("w") as report:
        for path in repo.git("diff", "--name-only", "HEAD~").splitlines():
            lines = range(1, (folder / path).read_bytes().count(b"\n"), 2)
            hits = "".join(f"DA:{line},{line % 3}\n" for line in lines)
            report.write(f"SF:{path}\n{hits}end_of_record\n")
    run((*PROGRAM, "install"), folder)
    run((*PROGRAM, "check", "--commit", "HEAD~2"), folder)


def timed(job, folder):
    """Seconds of wall time, and of CPU."""
    for cache in (folder / ".git/sdp-hook").iterdir():
        if cache.name not in KEPT:
            shutil.rmtree(cache) if cache.is_dir() else cache.unlink()
    start, cpu_start = time.perf_counter(), sum(os.times()[:4])
    job(folder)
    return time.perf_counter() - start, sum(os.times()[:4]) - cpu_start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("--files", type=int, default=300)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folders = {size: Path(name, str(size)) for size in (options.files, 10 * options.files)}
        for size, folder in folders.items():
            prepare(options.repository, folder, size)
        for title, job in JOBS.items():
            if re.search(options.only, title):
                (small, _), (large, cpu) = (timed(job, folder) for folder in folders.values())
                growth = f"x{large / small:.1f}; {cpu:.1f} s of CPU"
                print(f"{title:<48}{small:6.2f} s {large:6.2f} s  {growth}", flush=True)


if __name__ == "__main__":
    main()
