"""The options that name a reader, which `review` and `backtest` share."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from metrics_extractors.errors import UserError
lazy from sdp_hook.reports.escaping import json_text
lazy from sdp_hook.review import asking
lazy from sdp_hook.review.answers import MAX_FILE_BYTES, listed_answers
lazy from sdp_hook.review.briefs import Brief
lazy from sdp_hook.review.readers import choose_reader


def _option(name: str, metavar: str | None, text: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Reader", **limits)


Url = Annotated[
    str | None,
    _option("--reader-url", "URL", "An OpenAI-compatible server. Its key: SDP_HOOK_READER_KEY."),
]
ModelName = Annotated[str | None, _option("--reader-model", "NAME", "The model on that server.")]
Command = Annotated[
    str | None,
    _option("--reader-command", "CMD", "A program: the prompt on stdin, the answer on stdout."),
]
Seconds = Annotated[
    int | None,
    _option("--reader-timeout", "SECONDS", "For each file; 180 unless given.", min=1, max=86400),
]
Jobs = Annotated[
    int | None,
    _option("--reader-jobs", "N", "Files read at a time; 4 unless given.", min=1, max=64),
]
Files = Annotated[
    int | None,
    _option("--reader-files", "N", "Past files to try it on; 100 unless given.", min=20),
]
Briefs = Annotated[
    bool, _option("--briefs", None, "Print the prompts as JSON Lines, and ask nobody.")
]
Answers = Annotated[
    Path | None, _option("--answers", "FILE", "Take the answers to --briefs from FILE, or from -.")
]


@dataclass(frozen=True, slots=True)
class ReaderFlags:
    url: str | None = None
    model: str | None = None
    command: str | None = None
    seconds: int | None = None
    jobs: int | None = None
    briefs: bool = False
    answers: Path | None = None

    def source(self) -> asking.AnswerSource | None:
        """None for --briefs. The environment stands in where no flag names a reader."""
        named = (self.url is not None, self.command is not None, bool(self.answers))
        if sum(named) > 1 or (self.briefs and self.answers):
            raise UserError("give only one of --reader-url, --reader-command, --briefs, --answers")
        if self.briefs:
            return None
        if self.answers:
            return _given_answers(self.answers)
        url, command = self.url, self.command
        if not any(named):
            url, command = _variable("URL"), _variable("COMMAND")
        key = _variable("KEY")
        return asking.Asker(
            choose_reader(url, self.model or _variable("MODEL"), command, key),
            key,
            self.seconds or asking.DEFAULT_SECONDS,
            self.jobs or asking.DEFAULT_JOBS,
        )


def _variable(name: str) -> str:
    return os.environ.get(f"SDP_HOOK_READER_{name}", "").strip()


def _given_answers(path: Path) -> asking.AnswerSource:
    name, file = ("stdin", sys.stdin.buffer) if str(path) == "-" else (str(path), path.open("rb"))
    with file:
        return asking.GivenAnswers(name, listed_answers(file.read(MAX_FILE_BYTES + 1), name))


def brief_lines(briefs: Iterable[Brief]) -> str:
    return "".join(
        json_text({"id": b.id, "path": b.path, "prompt": b.prompt}) + "\n" for b in briefs
    )
