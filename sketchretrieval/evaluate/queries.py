"""Labelled queries, and the parts of a library that each one asks for."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sketchretrieval.errors import InputError
from sketchretrieval.library.library import Library
from sketchretrieval.parts import Part
from sketchretrieval.sketch import files, ndjson
from sketchretrieval.sketch.sketch import Sketch


class Query(NamedTuple):
    name: str
    sketch: Sketch
    label: str  # The wanted file or class.
    group: str  # The class, or the line's "drawer".
    wanted: tuple[Part, ...]  # One part for each relevant shape; none if the library lacks the label.


class Labelled(NamedTuple):
    library: Library
    queries: list[Query]


def read(path: Path, parts: Sequence[Part]) -> list[Query]:
    """The queries of an .ndjson file whose lines name a "file", or of a folder of queries by class."""
    queries = list(_by_class(path, parts) if path.is_dir() else _by_file(path, parts))
    if not queries:
        raise InputError(f"{path}: expected a folder of sketches, or an .ndjson file, for each class")
    if not any(query.wanted for query in queries):
        raise InputError(f"{path}: the library has none of the wanted files or classes, such as {queries[0].label}")
    return queries


def _by_file(path: Path, parts: Sequence[Part]) -> Iterator[Query]:
    held = defaultdict(list)
    for part in parts:
        held[_plain(part.file)].append(part)
    for number, (sketch, fields) in enumerate(ndjson.read(path), 1):
        file = fields.get("file")
        if not isinstance(file, str):
            raise InputError(f'{path}: drawing {number} has no "file" that names the wanted part')
        wanted = [part for part in held[_plain(file)] if fields.get("object", part.object) == part.object]
        yield Query(f"{path.name}:{number}", sketch, file, str(fields.get("drawer", "")), _distinct(wanted))


def _by_class(folder: Path, parts: Sequence[Part]) -> Iterator[Query]:
    """`<class>/*` or `<class>.ndjson`. A part belongs to the class if a folder on its path has that name."""
    held = defaultdict(list)
    for part in parts:
        for name in PurePosixPath(_plain(part.file)).parent.parts:
            held[name].append(part)
    for path in sorted(folder.rglob("*")):
        steps, suffix = path.relative_to(folder).parts, path.suffix.lower()
        if suffix not in (files.SUFFIXES if len(steps) > 1 else files.NDJSON) or any(s[0] == "." for s in steps):
            continue
        label = steps[0] if len(steps) > 1 else path.stem
        wanted = _distinct(held[_plain(label)])
        for number, sketch in enumerate(Sketch.load_all(path), 1):
            name = "/".join(steps) + (f":{number}" if suffix in files.NDJSON else "")
            yield Query(name, sketch, label, label, wanted)


def _plain(file: str) -> str:
    return PurePosixPath(unicodedata.normalize("NFC", file).replace("\\", "/")).as_posix()


def _distinct(parts: Sequence[Part]) -> tuple[Part, ...]:
    return tuple({part.shape: part for part in parts}.values())
