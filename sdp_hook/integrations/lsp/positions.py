"""Places in a buffer, in the column units that the editor asked for."""

import re

from lsprotocol import types
from pygls.workspace import PositionCodec

from sdp_hook.integrations.lsp.buffers import Buffer


def line_range(buffer: Buffer, line: int, codec: PositionCodec) -> types.Range:
    """A line, numbered from 1, without the space around it."""
    index = max(line - 1, 0)
    text = buffer.line(index).rstrip()
    return _range(index, text, len(text) - len(text.lstrip()), len(text), codec)


def name_range(buffer: Buffer, line: int, name: str, codec: PositionCodec) -> types.Range | None:
    """Where a function's own name, the last part of `name`, stands on the line that declares it."""
    text = buffer.line(line - 1)
    own = re.escape(re.split(r"\.|::", name)[-1] or name).replace(r"\ ", r"\s*")
    word = rf"(?<!\w){own}(?!\w)"
    # A return or receiver type may be spelt the same, but no parameters follow it.
    found = re.search(word + r"(?=\s*\()", text) or re.search(word, text)
    return _range(line - 1, text, *found.span(), codec) if found else None


def _range(index: int, text: str, start: int, end: int, codec: PositionCodec) -> types.Range:
    ends = (types.Position(index, codec.client_num_units(text[:column])) for column in (start, end))
    return types.Range(*ends)
