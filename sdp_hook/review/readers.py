"""The language models that can be asked: one behind a server, or one behind a program.

Only a flag, the environment or the Action's inputs name one, never anything in a repository.
"""

import asyncio
import os
import shlex
import shutil
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

lazy import openai

from metrics_extractors.disk import scratch_folder
from metrics_extractors.errors import UserError, needs_extra
from metrics_extractors.git.repository import REPOSITORY_VARIABLES
from sdp_hook.review.answers import SCHEMA

_MAX_REPLY_BYTES = 1 << 20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"}
_HINTS = {
    401: "check SDP_HOOK_READER_KEY",
    403: "check SDP_HOOK_READER_KEY",
    404: "check the model's name, and that the URL ends in /v1",
    429: "it is rate-limited",
}
_EXACTING: dict[str, Any] = {
    "temperature": 0,
    "response_format": {
        "type": "json_schema",
        "json_schema": {"name": "answer", "strict": True, "schema": SCHEMA},
    },
}


class NoAnswer(Exception):
    """Its message continues "the reader ...". In an `outage`, other briefs would fail too."""

    def __init__(self, message: str, quoted: str = "", *, outage: bool = False) -> None:
        super().__init__(message)
        self.quoted = quoted  # the reader's own words on it
        self.outage = outage


class Unreachable(NoAnswer):
    """Nothing was sent."""

    def __init__(self, message: str, quoted: str = "") -> None:
        super().__init__(message, quoted, outage=True)


class Reply(NamedTuple):
    text: str
    tokens_in: int = 0  # 0 where the reader does not say
    tokens_out: int = 0


class Reader(Protocol):
    name: str  # for people, so it holds no secret
    identity: str  # differs wherever the answers may

    async def ask(self, prompt: str) -> Reply: ...

    async def close(self) -> None: ...


def choose_reader(url: str | None, model: str | None, command: str | None, key: str) -> Reader:
    if url and command:
        raise UserError("name one reader: a URL or a command, not both")
    if command:
        return CommandReader(command)
    if not url:
        raise UserError(
            "no reader is named; give --reader-url and --reader-model, or --reader-command, "
            "or print the prompts with --briefs"
        )
    if not model:
        raise UserError("the reader's URL needs a model's name too; give --reader-model")
    return ServerReader(url, model, key)


class ServerReader:
    """Any server that speaks OpenAI's chat completions."""

    def __init__(self, url: str, model: str, key: str) -> None:
        self._url = url.strip().rstrip("/").removesuffix("/chat/completions")
        try:
            address = urlsplit(self._url)
            is_valid = (
                address.scheme in ("http", "https") and address.hostname and address.port != 0
            )
        except ValueError:
            is_valid = False
        if not is_valid or not self._url.isprintable():
            raise UserError("the reader's URL must be like http://localhost:11434/v1")
        if not (key.isascii() and key.isprintable()):
            raise UserError("the reader's key holds a character that no key has; copy it again")
        with needs_extra("review"):
            import openai  # noqa: F401 - so that its absence is an error before any work
        self.name = f"{model} at {address.netloc.rpartition('@')[2]}"
        self.identity = f"{self._url} {model}"
        self._model, self._key, self._is_local = model, key, address.hostname in _LOOPBACK
        self._options = _EXACTING
        self._client: openai.AsyncOpenAI | None = None

    def _connect(self) -> openai.AsyncOpenAI:
        """Nothing that the environment holds for OpenAI goes to this server."""
        # The code goes where the user said: not on by a redirect, nor off the machine by a proxy.
        http = openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not self._is_local)
        names = [name for name in os.environ if name.startswith("OPENAI_")]
        ambient = {name: os.environ.pop(name) for name in names}
        try:
            return openai.AsyncOpenAI(
                base_url=self._url,
                api_key=self._key or "none",
                timeout=openai.Timeout(None, connect=10),
                http_client=http,
            )
        finally:
            os.environ |= ambient

    async def ask(self, prompt: str) -> Reply:
        try:
            try:
                return await self._complete(prompt, options := self._options)
            except openai.BadRequestError, openai.UnprocessableEntityError:
                if not options:
                    raise
                reply = await self._complete(prompt, {})  # many refuse a schema or a temperature
                self._options = {}
                return reply
        except openai.APIStatusError as error:
            raise _refusal(error) from None
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout"):
                raise Unreachable("cannot be reached", str(error.__cause__)) from None
            raise NoAnswer("dropped the connection", outage=True) from None
        except openai.OpenAIError, ValueError, TypeError, AttributeError, LookupError:
            raise NoAnswer("sent something that is no chat completion") from None

    async def _complete(self, prompt: str, options: dict[str, Any]) -> Reply:
        self._client = self._client or self._connect()
        completion = await self._client.chat.completions.create(
            model=self._model, messages=[{"role": "user", "content": prompt}], **options
        )
        used = (getattr(completion.usage, f"{side}_tokens", 0) for side in ("prompt", "completion"))
        return Reply(str(completion.choices[0].message.content or ""), *(int(n or 0) for n in used))

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            self._client = None


def _refusal(error: openai.APIStatusError) -> NoAnswer:
    status, body = error.status_code, error.body
    hint = f" ({_HINTS[status]})" if status in _HINTS else ""
    quoted = body.get("message") if isinstance(body, dict) else None
    is_about_brief = status in (400, 413, 422, 500)
    return NoAnswer(f"answered HTTP {status}{hint}", str(quoted or ""), outage=not is_about_brief)


class CommandReader:
    """A program that takes the prompt on stdin and answers on stdout.

    It runs in an empty folder: in the repository, an agent would obey the settings and hooks of
    the very change that it reads, and in a backtest it could look up the future.
    """

    def __init__(self, command: str) -> None:
        try:
            words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError as error:
            raise UserError(f"the reader's command cannot be read: {error}") from error
        if not words or _OPERATORS & set(words) or "=" in words[0]:
            raise UserError("the reader's command is one program; for more, use sh -c '...'")
        first, *arguments = (_located(word) for word in words)
        self.name = Path(first).name
        self._program = shutil.which(first)
        self._arguments = arguments
        # An edited script is another reader.
        files = filter(os.path.isfile, [self._program or "", *arguments])
        self.identity = repr([first, arguments, *map(os.path.getmtime, files)])

    async def ask(self, prompt: str) -> Reply:
        if not self._program:
            raise Unreachable("is no program that can be found and run")
        with scratch_folder() as folder:
            (folder / "empty").mkdir()
            (folder / "prompt").write_bytes(prompt.encode())
            status, reply = await self._run(self._program, folder)
            if status:
                with (folder / "errors").open("rb") as file:
                    errors = file.read(_MAX_REPLY_BYTES).strip() or reply.strip()
                last = errors.rpartition(b"\n")[2].decode(errors="replace")
                raise NoAnswer(f"ended with exit code {status}", last)
        return Reply(reply.decode(errors="replace"))

    async def _run(self, program: str, folder: Path) -> tuple[int, bytes]:
        with (folder / "prompt").open("rb") as stdin, (folder / "errors").open("wb") as stderr:
            try:
                process = await asyncio.create_subprocess_exec(
                    os.path.abspath(program),  # noqa: PTH100 - a venv's python must stay a link
                    *self._arguments,
                    cwd=folder / "empty",
                    env={k: v for k, v in os.environ.items() if k not in REPOSITORY_VARIABLES},
                    stdin=stdin,
                    stdout=asyncio.subprocess.PIPE,
                    stderr=stderr,
                    start_new_session=True,
                )
            except OSError as error:
                raise Unreachable("cannot be started", error.strerror or "") from None
        assert process.stdout
        try:
            await process.stdout.readexactly(_MAX_REPLY_BYTES + 1)
        except asyncio.IncompleteReadError as whole:
            return await process.wait(), whole.partial
        else:
            raise NoAnswer(f"wrote more than {_MAX_REPLY_BYTES >> 20} MiB")
        finally:
            if process.returncode is None or not process.stdout.at_eof():
                await _end(process)

    async def close(self) -> None:
        pass


def _located(word: str) -> str:
    """A file such as `ask.py` or `bin/ask` must still be found from the empty folder."""
    word = os.path.expanduser(word)  # noqa: PTH111 - Path would rewrite a URL
    is_file = ("." in word or "/" in word) and os.path.isfile(word)  # noqa: PTH113 - never raises
    return str(Path(word).absolute()) if is_file else word


async def _end(process: asyncio.subprocess.Process) -> None:
    """With all that it started."""
    with suppress(ProcessLookupError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
    with suppress(TimeoutError):  # a child that left the group may hold the pipe open
        await asyncio.wait_for(process.communicate(), 1)
