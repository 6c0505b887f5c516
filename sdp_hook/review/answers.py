"""What a reader says, checked, and the risk that it stands for."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from metrics_extractors.errors import UserError
from metrics_extractors.source.encoding import normalise
from sdp_hook.predictors.additive import sigmoid
from sdp_hook.report import Concern
from sdp_hook.review.masking import masked

MAX_FILE_BYTES = 64 << 20
_ENDING_CHARACTERS = 20_000  # of a reply: the answer is looked for after any reasoning
_MAX_CONCERNS = 10
_CONCERN_CHARACTERS = 400
_INTERCEPT, _SLOPE = -0.58, 1.17  # from `benchmarks/review_accuracy.py measure --fit`

# For servers that can hold a model to a format.
SCHEMA = {
    "type": "object",
    "properties": {
        "concerns": {
            "type": "array",
            "maxItems": 3,
            "items": {
                "type": "object",
                "properties": {
                    "line": {"type": "integer"},
                    "text": {"type": "string", "maxLength": _CONCERN_CHARACTERS},
                },
                "required": ["line", "text"],
                "additionalProperties": False,
            },
        },
        "line": {"type": "integer"},
        "probability": {"type": "number", "minimum": 0, "maximum": 1},
    },
    "required": ["concerns", "line", "probability"],
    "additionalProperties": False,
}


class Answer(NamedTuple):
    probability: float
    concerns: tuple[Concern, ...] = ()
    line: int | None = None  # where a fix would most likely land

    @property
    def risk(self) -> float:
        """The probability, calibrated. The offline risk was found to add nothing to it."""
        return round(float(sigmoid(_INTERCEPT + _SLOPE * log_odds(self.probability))), 6)

    def to_json(self) -> str:
        concerns = [{"line": concern.line, "text": concern.text} for concern in self.concerns]
        return json.dumps(self._asdict() | {"concerns": concerns})


def log_odds(chance: float) -> float:
    """Readers say 0 and 1, but are never that sure."""
    chance = min(max(chance, 0.003), 0.95)
    return math.log(chance / (1 - chance))


def find_answer(reply: str) -> Answer | None:
    """The last answer in a reply, which may hold reasoning and code fences too."""
    reply, decoder = reply[-_ENDING_CHARACTERS:], json.JSONDecoder(strict=False)
    found, position = None, 0
    while (start := reply.find("{", position)) >= 0:
        position = start + 1
        with suppress(ValueError, RecursionError):
            value, position = decoder.raw_decode(reply, start)
            found = _answer(value) or found
    return found


def listed_answers(content: bytes, name: str) -> dict[str, Answer | None]:
    """By brief id; None where the line holds no answer. A later line replaces an earlier one."""
    if len(content) > MAX_FILE_BYTES:
        raise UserError(f"{name} is over the {MAX_FILE_BYTES >> 20} MiB limit for answers")
    found: dict[str, Answer | None] = {}
    for row in _rows(normalise(content)):
        if isinstance(key := _fields(row).get("id"), str):
            key = key.strip().lower()
            found[key] = _answer(row) or found.get(key)
    return found


def _rows(content: bytes) -> Iterator[Any]:
    """JSON Lines, or one JSON document."""
    try:
        whole = json.loads(content)
        yield from whole if isinstance(whole, list) else [whole]
    except ValueError, RecursionError:
        for line in content.split(b"\n"):
            with suppress(ValueError, RecursionError):
                yield json.loads(line)


def _fields(value: Any) -> dict[str, Any]:
    return {key.lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def _answer(value: Any) -> Answer | None:
    fields = _fields(value)
    probability = _number(fields.get("probability"))
    if probability is None or not 0 <= probability <= 1:
        return None
    listed = fields.get("concerns")
    concerns = filter(None, map(_concern, listed if isinstance(listed, list) else ()))
    kept = tuple(dict.fromkeys(concerns))[:_MAX_CONCERNS]
    return Answer(probability, kept, _line(fields.get("line")))


def _concern(value: Any) -> Concern | None:
    fields = _fields(value)
    line, text = _line(fields.get("line")), fields.get("text")
    if not (line and isinstance(text, str) and any(map(str.isalnum, text))):
        return None
    text = " ".join(masked(text).split())
    is_long = len(text) > _CONCERN_CHARACTERS
    return Concern(line, f"{text[: _CONCERN_CHARACTERS - 3]}..." if is_long else text)


def _line(value: Any) -> int | None:
    number = _number(value)
    return int(number) if number and number.is_integer() else None


def _number(value: Any) -> float | None:
    """Models also write "12" and "40%"."""
    if not isinstance(value, int | float | str):
        return None
    text = str(value).strip()
    with suppress(ValueError):
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    return None
