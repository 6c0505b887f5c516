"""Rescoring time and memory of the language server, over many edits to a 2,000-line file.

    python benchmarks/editor.py REPOSITORY [--edits 1000] [--other-files 0]

It works in a temporary clone, on the source file nearest to 2,000 lines. Each edit types one
character of a copied line. The time is the client's: from sending the edit to receiving the
diagnostics for that version. Memory is the server's resident size.
"""

import argparse
import asyncio
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from metrics_extractors.source.classify import is_test, language_of, skip_reason

LINES = 2000
LINES_PER_CHANGE = 40  # then the typing starts afresh, so that the file keeps its size
SAMPLES = 10


def source_files(root: Path) -> list[Path]:
    """Nearest to 2,000 lines first."""
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=root, text=True)
    names = [name for name in listing.split("\0") if language_of(name) and not is_test(name)]
    texts = {name: (root / name).read_bytes() for name in names if (root / name).is_file()}
    scored = [name for name, text in texts.items() if not skip_reason(name, text)]
    scored.sort(key=lambda name: abs(texts[name].count(b"\n") - LINES))
    return [root / name for name in scored]


def typing(original: list[str]) -> Iterator[str]:
    chance = random.Random(0)
    while True:
        lines = original.copy()
        for _ in range(LINES_PER_CHANGE):
            at = chance.randrange(len(lines))
            copied = lines[at]
            lines.insert(at, "")
            for length in range(len(copied) - len(copied.lstrip()), len(copied)):
                lines[at] = copied[: length + 1]
                yield "\n".join(lines)


def repeat_middle_line(file: Path) -> None:
    lines = file.read_bytes().split(b"\n")
    middle = len(lines) // 2
    file.write_bytes(b"\n".join(lines[: middle + 1] + lines[middle:]))


class Typist:
    def __init__(self, file: Path) -> None:
        self.client = LanguageClient("benchmark", "1")
        self.uri = file.as_uri()
        self.version = 0
        self.published: asyncio.Queue[int | None] = asyncio.Queue()
        on_diagnostics = self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        on_diagnostics(lambda params: self.published.put_nowait(params.version))

    async def start(self, text: str) -> psutil.Process:
        await self.client.start_io(sys.executable, "-m", "sdp_hook", "lsp")
        await self.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        self.client.initialized(types.InitializedParams())
        item = types.TextDocumentItem(self.uri, "plaintext", self.version, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return psutil.Process().children()[0]

    async def edit(self, text: str) -> float:
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        started = time.perf_counter()
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        while await self.published.get() != self.version:
            pass
        return time.perf_counter() - started

    async def stop(self) -> str:
        """Returns the last headline, which shows that the edits were really scored."""
        (ranking,) = await self.client.protocol.send_request_async("sdpHook/ranking", {})
        await self.client.shutdown_async(None)
        self.client.exit(None)
        await self.client.stop()
        return str(ranking["headline"])


async def measure(file: Path, edits: int) -> None:
    original = file.read_text(errors="replace")
    typist = Typist(file)
    server = await typist.start(original)
    texts = typing(original.split("\n"))
    await typist.edit(next(texts))  # loads the grammar and the models
    cpu_before, seconds, sizes = sum(server.cpu_times()[:4]), [], []
    for text in islice(texts, edits):
        seconds.append(await typist.edit(text))
        if len(seconds) % max(edits // SAMPLES, 1) == 0:
            sizes.append(f"{server.memory_info().rss / 2**20:.1f}")
    cpu = sum(server.cpu_times()[:4]) - cpu_before
    median, high, worst = np.percentile(seconds, [50, 95, 100]) * 1000
    print(f"{file.name}, {len(original.splitlines()):,} lines, {edits:,} edits")
    print(f"last report: {await typist.stop()}")
    print(f"rescoring: median {median:.0f} ms, 95th percentile {high:.0f} ms, worst {worst:.0f} ms")
    print(f"CPU time of the server and git: {cpu / edits * 1000:.0f} ms an edit")
    print(f"MiB after each tenth of the edits: {' '.join(sizes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("--edits", type=int, default=1000)
    parser.add_argument("--other-files", type=int, default=0, help="also changed, on disk")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "clone")
        subprocess.run(["git", "clone", "-q", "--shared", options.repository, root], check=True)
        file, *others = source_files(root)
        for other in random.Random(0).sample(others, options.other_files):
            repeat_middle_line(other)
        index_first = [sys.executable, "-m", "sdp_hook", "check", "--commit", "HEAD"]
        subprocess.run(index_first, cwd=root, check=True, stdout=subprocess.DEVNULL)
        asyncio.run(measure(file, options.edits))


if __name__ == "__main__":
    main()
