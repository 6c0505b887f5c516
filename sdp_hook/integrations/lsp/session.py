"""A repository that the editor has open: its buffers, and the thread that scores them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from metrics_extractors.git.repository import Repository
from sdp_hook.integrations.lsp.buffers import Buffer
from sdp_hook.integrations.lsp.indexer import Indexer, Tally
from sdp_hook.integrations.lsp.live_change import Outcome, Project

_POLL_SECONDS = 1.0


class Session:
    """Use it from the event loop, where its callbacks run too."""

    def __init__(
        self,
        repository: Repository,
        root: Path,
        on_outcome: Callable[[Session], None],
        on_indexing: Callable[[Session, Tally], None],
    ) -> None:
        """`root` is the repository's, as the editor spells it."""
        self.root = root
        self.buffers: dict[str, Buffer] = {}  # by URI
        self.outcome = Outcome()
        self._on_outcome = on_outcome
        self._loop = asyncio.get_running_loop()
        self._indexer = Indexer(partial(self._from_thread, partial(on_indexing, self)))
        self.project = Project(repository, self._indexer)
        self._thread = ThreadPoolExecutor(1, "score")
        self._wake = asyncio.Event()
        self._task = self._loop.create_task(self._follow())

    def rescore(self) -> None:
        """Edits that arrive during one scoring share the next."""
        self._wake.set()

    async def current(self) -> Outcome:
        """The outcome for the buffers and the repository as they are now."""
        outcome = await self.run(self.project.update, tuple(self.buffers.values()))
        if outcome is not self.outcome:
            self.outcome = outcome
            self._on_outcome(self)
        return outcome

    async def run[Result](self, work: Callable[..., Result], *args: object) -> Result:
        return await self._loop.run_in_executor(self._thread, work, *args)

    def close(self) -> None:
        self._task.cancel()

    async def _follow(self) -> None:
        try:
            while True:
                self._wake.clear()
                await self.current()
                timer = self._loop.call_later(_POLL_SECONDS, self._wake.set)
                await self._wake.wait()
                timer.cancel()
        finally:  # also when the editor vanishes without a word
            self._indexer.close()

    def _from_thread(self, callback: Callable[[Tally], None], tally: Tally) -> None:
        self._loop.call_soon_threadsafe(callback, tally)
