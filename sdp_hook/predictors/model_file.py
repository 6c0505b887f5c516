"""The model file: named arrays and JSON. It is data only, since a pull request may supply one.

Format 1, little-endian: the magic bytes; the format version, the CRC-32 of everything after these
three numbers and the length of the header, 32 bits each; the JSON header; the arrays it lists.
"""

import json
import math
import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from metrics_extractors.disk import draft_of
from metrics_extractors.errors import UserError

SUFFIX = ".sdpm"
FORMAT_VERSION = 1
MAX_BYTES = 64 << 20

Array = np.ndarray[Any, np.dtype[Any]]

_MAGIC = b"SDPHOOK\0"  # the NUL keeps git from converting line endings
_PREFIX = struct.Struct("<8sIII")
_DTYPES = ("<f8", "<f4", "<i8", "<i4", "<i2", "|i1", "<u8", "<u4", "<u2", "|u1", "|b1")
_MAX_MAGNITUDE = 1e30  # so that no product of a few weights overflows
_MAX_NESTING = 32
_REMEDY = "restore the file, or rebuild it with `sdp-hook train`"


class ModelError(UserError):
    """A model file that cannot be used."""


@dataclass(frozen=True, eq=False)
class ModelFile:
    kind: str
    meta: dict[str, Any]
    arrays: dict[str, Array]
    origin: str = field(default="model", kw_only=True)  # names the file in errors

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, ModelFile)
            and (self.kind, self.meta) == (other.kind, other.meta)
            and self.arrays.keys() == other.arrays.keys()
            and all(np.array_equal(array, other.arrays[n]) for n, array in self.arrays.items())
        )

    def require(self, condition: object, problem: str) -> None:
        if not condition:
            raise ModelError(f"{self.origin} is not a usable model: {problem}; {_REMEDY}")

    def array(self, name: str, *shape: int | None, integer: bool = False) -> Array:
        """An array checked against `shape`, where None stands for any length above zero."""
        self.require(name in self.arrays, f"it lacks the array {name}")
        found = self.arrays[name]
        fits = found.ndim == len(shape) and all(
            length > 0 if wanted is None else length == wanted
            for length, wanted in zip(found.shape, shape, strict=True)
        )
        self.require(fits, f"the array {name} has the wrong shape {found.shape}")
        self.require(not integer or found.dtype.kind in "iu", f"{name} must hold integers")
        return found.astype(np.intp if integer else np.float64, copy=False)

    def number(self, name: str, low: float = -math.inf, high: float = math.inf) -> float:
        """A zero-dimensional array, checked against its bounds."""
        value = float(self.array(name))
        self.require(low <= value <= high, f"{name} is out of range")
        return value

    def features(self) -> tuple[str, ...]:
        names: Any = self.meta.get("features")
        listed = isinstance(names, list) and all(isinstance(name, str) for name in names)
        self.require(listed and 0 < len(set(names)) == len(names), "its features are not listed")
        return tuple(names)

    def with_part(self, name: str, part: ModelFile) -> ModelFile:
        """A copy that holds the whole of another model, which `part(name)` gives back."""
        parts = self.meta.get("parts", {}) | {name: {"kind": part.kind, "meta": part.meta}}
        arrays = {key: a for key, a in self.arrays.items() if not key.startswith(f"{name}/")}
        arrays |= {f"{name}/{key}": array for key, array in part.arrays.items()}
        return ModelFile(self.kind, self.meta | {"parts": parts}, arrays, origin=self.origin)

    def part(self, name: str) -> ModelFile:
        parts = self.meta.get("parts")
        entry: Any = parts.get(name) if isinstance(parts, dict) else None
        self.require(_is_model_entry(entry), f"it lacks the part {name}")
        prefix = f"{name}/"
        arrays = {k.removeprefix(prefix): a for k, a in self.arrays.items() if k.startswith(prefix)}
        return ModelFile(entry["kind"], entry["meta"], arrays, origin=self.origin)


def read_model(path: Path | str) -> ModelFile:
    return parse_model(read_model_bytes(Path(path)), str(path))


def read_model_bytes(path: Path) -> bytes:
    """Reads just enough of an oversized file for `parse_model` to refuse it."""
    if not path.is_file():  # a link to a pipe or a device would never end
        raise ModelError(f"{path} is not a model file; {_REMEDY}")
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_BYTES + 1))
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error


def parse_model(content: bytes, origin: str) -> ModelFile:
    if len(content) > MAX_BYTES:
        raise ModelError(f"{origin} is over the {MAX_BYTES >> 20} MiB limit for a model; {_REMEDY}")
    if content.startswith(b"version https://git-lfs"):
        raise ModelError(f"{origin} is a Git LFS pointer; run `git lfs pull` to get the model")
    if len(content) < _PREFIX.size or not content.startswith(_MAGIC):
        raise ModelError(f"{origin} is not an sdp-hook model; {_REMEDY}")
    _, version, checksum, header_length = _PREFIX.unpack_from(content)
    if version > FORMAT_VERSION:
        raise ModelError(f"{origin} has the newer model format {version}; upgrade sdp-hook")
    body = memoryview(content)[_PREFIX.size :]
    try:
        if version < 1 or zlib.crc32(body) != checksum:
            raise ValueError("its checksum does not match")
        return _parse_body(body, header_length, origin)
    except ValueError as error:
        raise ModelError(f"{origin} is damaged: {error}; {_REMEDY}") from error
    except (TypeError, KeyError, OverflowError, RecursionError) as error:
        raise ModelError(f"{origin} is damaged: its header is malformed; {_REMEDY}") from error


def model_bytes(model: ModelFile) -> bytes:
    header, data = _body(model)
    checksum = zlib.crc32(header + data)
    return _PREFIX.pack(_MAGIC, FORMAT_VERSION, checksum, len(header)) + header + data


def write_model(path: Path | str, model: ModelFile) -> None:
    """Readers see the old file or the new one, and never one that would not load."""
    path, content = Path(path), model_bytes(model)
    parse_model(content, f"the new {path.name}")
    with draft_of(path, content) as draft:
        draft.replace(path)


def _body(model: ModelFile) -> tuple[bytes, bytes]:
    named = ((name, np.asarray(model.arrays[name])) for name in sorted(model.arrays))
    arrays = {name: array.astype(array.dtype.newbyteorder("<")) for name, array in named}
    listing = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    header = {"kind": model.kind, "meta": model.meta, "arrays": listing}
    text = json.dumps(header, sort_keys=True, separators=(",", ":"))
    return text.encode(), b"".join(array.tobytes() for array in arrays.values())


def _parse_body(body: memoryview, header_length: int, origin: str) -> ModelFile:
    header = json.loads(bytes(body[:header_length]), parse_constant=_finite, parse_float=_finite)
    if not _is_model_entry(header) or _is_too_deep(header):
        raise TypeError
    arrays, data = {}, body[header_length:]
    for name, dtype, shape in header["arrays"]:
        arrays[name] = _parse_array(data, name, dtype, shape)
        data = data[arrays[name].nbytes :]
    if data:
        raise ValueError("it is longer than its arrays")
    return ModelFile(header["kind"], header["meta"], arrays, origin=origin)


def _parse_array(data: memoryview, name: str, dtype: str, shape: list[int]) -> Array:
    lengths_valid = len(shape) <= 8 and all(type(n) is int and n >= 0 for n in shape)
    if not isinstance(name, str) or dtype not in _DTYPES or not lengths_valid:
        raise TypeError
    # The copy is aligned, which a view into the file need not be.
    array = np.frombuffer(data, dtype, math.prod(shape)).reshape(shape).copy()
    if array.dtype.kind == "f" and not (np.abs(array) <= _MAX_MAGNITUDE).all():
        raise ValueError(f"the array {name} holds an infinite, undefined or huge number")
    return array


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError("its header holds a number that is not finite")
    return number


def _is_model_entry(entry: Any) -> bool:
    if not isinstance(entry, dict):
        return False
    return isinstance(entry.get("kind"), str) and isinstance(entry.get("meta"), dict)


def _is_too_deep(header: Any) -> bool:
    level = [header]
    for _ in range(_MAX_NESTING):
        children = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for group in children for child in group if isinstance(child, dict | list)]
    return bool(level)
