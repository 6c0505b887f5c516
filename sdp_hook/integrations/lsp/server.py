"""The protocol's messages, each handed to the part that deals with it."""

import gc
import sys
from contextlib import redirect_stdout
from typing import Any

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from sdp_hook import __version__
from sdp_hook.integrations.lsp.annotations import hover, lenses, ranking
from sdp_hook.integrations.lsp.open_folders import Sessions
from sdp_hook.integrations.lsp.publishing import Publisher
from sdp_hook.parallel import spawn_no_workers

RANKING = "sdpHook/ranking"
_YOUNG_OBJECTS = 2_000  # Python's own threshold


class _Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        super().handle_message(message)
        # pygls 3.0 keeps a finished future for every notification, and so for every key pressed.
        # The table is private: a release without it needs no tidying from here.
        futures = getattr(self, "_request_futures", {})
        for key in [key for key, future in futures.items() if future.done()]:
            del futures[key]


# Whole texts: pygls also ends lines at form feeds, so it would misplace incremental edits.
_server = LanguageServer(
    "sdp-hook", __version__, types.TextDocumentSyncKind.Full, protocol_cls=_Protocol
)
_sessions = Sessions(Publisher(_server))


def serve() -> None:
    # The command line collects rarely, which in a long run would let old drafts pile up.
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    spawn_no_workers()
    protocol_stream = sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # a stray print would corrupt the protocol
        _server.start_io(stdout=protocol_stream)


@_server.feature(types.INITIALIZED)
def _initialized(_: types.InitializedParams) -> None:
    workspace = _server.workspace
    folders = [folder.uri for folder in workspace.folders.values()]
    _sessions.set_folders(folders or filter(None, [workspace.root_uri]))


@_server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
    _sessions.set_folders(folder.uri for folder in _server.workspace.folders.values())


@_server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(params: types.DidChangeWatchedFilesParams) -> None:
    _sessions.notice(change.uri for change in params.changes)


@_server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def _configuration_changed(_: types.DidChangeConfigurationParams) -> None:
    """Settings live in the repository, but editors send this anyway."""


@_server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    _sessions.open(_server.workspace.get_text_document(params.text_document.uri))


@_server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _edited(params: types.DidChangeTextDocumentParams) -> None:
    _sessions.edit(_server.workspace.get_text_document(params.text_document.uri))


@_server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    _sessions.notice([params.text_document.uri])
    document = _server.workspace.get_text_document(params.text_document.uri)
    if document.version is not None:  # it is open
        _sessions.open(document)


@_server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    _sessions.close(params.text_document.uri)


@_server.feature(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensOptions(resolve_provider=False))
async def _code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
    if not (session := _sessions.holding(params.text_document.uri)):
        return []
    buffer = session.buffers[params.text_document.uri]
    return lenses(await session.current(), buffer, _server.workspace.position_codec)


@_server.feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(params: types.HoverParams) -> types.Hover | None:
    if not (session := _sessions.holding(params.text_document.uri)):
        return None
    buffer = session.buffers[params.text_document.uri]
    kinds = get_capability(_server.client_capabilities, "text_document.hover.content_format")
    kind = types.MarkupKind(kinds[0]) if kinds else types.MarkupKind.PlainText
    outcome, codec = await session.current(), _server.workspace.position_codec
    return await session.run(hover, session.project, outcome, buffer, params.position, codec, kind)


@_server.feature(RANKING)
async def _ranking(params: Any) -> list[dict[str, Any]]:
    for session in _sessions if getattr(params, "reread", False) else ():
        session.project.must_reread = True
    return [ranking(session.root, await session.current()) for session in _sessions]
