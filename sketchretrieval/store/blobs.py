"""Arrays as the store keeps them: a type, a shape, a checksum and bytes."""

import json
import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np


class Blob(NamedTuple):
    """`form` is JSON: the dtype, the shape and whether `data` is compressed."""

    form: str
    checksum: int
    data: bytes


class DamagedBlob(Exception):
    """The bytes are not those that were stored."""


def encode(array: np.ndarray, compress: bool = True) -> Blob:
    form = json.dumps([array.dtype.str, array.shape, compress])
    data = zlib.compress(array.tobytes(), 4) if compress else array.tobytes()
    return Blob(form, _checksum(form, data), data)


def checked(form: str, checksum: int, data: bytes) -> Blob:
    if not (isinstance(form, str) and isinstance(data, bytes)) or _checksum(form, data) != checksum:
        raise DamagedBlob("an array fails its checksum")
    return Blob(form, checksum, data)


def decode(form: str, checksum: int, data: bytes) -> np.ndarray:
    """The read-only array of a blob."""
    checked(form, checksum, data)
    dtype, shape, compressed = _parse(form)
    return np.frombuffer(zlib.decompress(data) if compressed else data, dtype).reshape(shape)


_parse = lru_cache(1024)(json.loads)


def _checksum(form: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(form.encode()))
