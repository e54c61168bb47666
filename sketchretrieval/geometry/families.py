"""Size families: parts whose names differ only in their numbers, and whose shapes agree once stretched alike."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from sketchretrieval.geometry.fingerprint import Fingerprint, likeness

SAME_SIZE = 5e-4
ALIKE = 0.95
ALIKE_BY_STANDARD = 0.80  # A standard's number is strong evidence, and its smallest sizes can look quite different.

_STANDARD = re.compile(r"(?<![a-z])(iso|din|en|asme|ansi|jis|gb/?t?|gost|bs)[ _-]*([a-z]?\d{2,}(?:\.\d+)*)")
_NUMBERS = re.compile(r"\d+(?:[.,_/x\u00d7 -]+\d+)*")


def series(file: str, label: str, alone: bool) -> str:
    """What the names of a family share. A part that is `alone` in its file needs only the file's name."""
    path = PurePosixPath(file)
    stem = _key(path.stem)
    if sum(map(str.isalpha, stem)) < 3:  # "M3" and "M4" say nothing without their folder.
        stem = f"{path.parent}/{stem}"
    return stem if alone or _key(label) == stem else f"{stem}:{_key(label)}"


def _key(name: str) -> str:
    name = name.casefold()
    if standard := _STANDARD.search(name):
        return "@" + _masked(name[: standard.start()]) + standard[1] + standard[2]
    return _masked(name)


def related(name: str, a: Fingerprint, b: Fingerprint) -> bool:
    """Whether two parts of the series `name` are sizes of one design. A left and a right hand are not."""
    measures: Iterable[tuple[float, float]] = zip((*sorted(a.size), a.volume), (*sorted(b.size), b.volume), strict=True)
    if all(abs(first - second) <= SAME_SIZE * first for first, second in measures):
        return False
    return likeness(a, b) >= (ALIKE_BY_STANDARD if name.startswith("@") and ":" not in name else ALIKE)


def _masked(name: str) -> str:
    return re.sub(r"[^\w#]|_", "", _NUMBERS.sub("#", name))
