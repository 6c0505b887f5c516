"""Real git repositories and the real command line, for tests."""

import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
DAY = 86_400
START = 1_600_000_000


def run_cli(*args, cwd=None, env=None, stdin=None):
    return subprocess.run(
        [sys.executable, "-m", "sdp_hook", *map(str, args)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )


class Repo:
    """A repository whose clock moves one day with each commit."""

    def __init__(self, path, *init_args):
        self.path = Path(path)
        self.time = START
        if not (self.path / ".git").exists():
            self.path.mkdir(parents=True, exist_ok=True)
            self.git("init", "-q", "-b", "main", *init_args)

    def env(self, author="dev"):
        identity = {"NAME": author, "EMAIL": f"{author}@example.com", "DATE": f"{self.time} +0000"}
        roles = ("AUTHOR", "COMMITTER")
        return {f"GIT_{role}_{key}": value for role in roles for key, value in identity.items()}

    def run_git(self, *args, author="dev"):
        return subprocess.run(
            ["git", *map(str, args)],
            cwd=self.path,
            env=os.environ | self.env(author),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )

    def git(self, *args, author="dev"):
        result = self.run_git(*args, author=author)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def write(self, files):
        """Writes text or bytes by path; None deletes."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def stage(self, files):
        self.write(files)
        self.git("add", "-A")

    def commit(self, files=None, message="change", author="dev", days=1):
        self.time += int(days * DAY)
        self.stage(files or {})
        self.git("commit", "-q", "--allow-empty", "-m", message, author=author)
        return self.git("rev-parse", "HEAD")

    def clone(self, path, *args):
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", "-q", *args, self.path.as_uri(), path)
        clone = Repo(path)
        clone.time = self.time
        return clone

    def cli(self, *args, env=None, stdin=None):
        return run_cli(*args, cwd=self.path, env=self.env() | (env or {}), stdin=stdin)

    def report(self, *args, env=None):
        result = self.cli(*args, "--format", "json", env=env)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)
