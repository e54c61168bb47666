"""Labelled queries, and the parts of a library that each one asks for."""

import csv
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
    group: str  # The class, the line's "drawer", or the kind of a table's file.
    wanted: tuple[Part, ...]  # One part for each relevant shape; none if the library lacks the label.


class Labelled(NamedTuple):
    library: Library
    queries: list[Query]


def read(path: Path, parts: Sequence[Part]) -> list[Query]:
    """The queries of an .ndjson file whose lines name a "file", of a .csv table of pairs, or of a folder by class."""
    reader = _by_class if path.is_dir() else _by_table if path.suffix.lower() == ".csv" else _by_file
    queries = list(reader(path, parts))
    if not queries:
        raise InputError(f"{path}: expected a folder of sketches, or an .ndjson file, for each class")
    if not any(query.wanted for query in queries):
        raise InputError(f"{path}: the library has none of the wanted files or classes, such as {queries[0].label}")
    return queries


def _by_file(path: Path, parts: Sequence[Part]) -> Iterator[Query]:
    held = _by_name(parts)
    for number, (sketch, fields) in enumerate(ndjson.read(path), 1):
        file = fields.get("file")
        if not isinstance(file, str):
            raise InputError(f'{path}: drawing {number} has no "file" that names the wanted part')
        wanted = [part for part in held[_plain(file)] if fields.get("object", part.object) == part.object]
        yield Query(f"{path.name}:{number}", sketch, file, str(fields.get("drawer", "")), _distinct(wanted))


def _by_table(path: Path, parts: Sequence[Part]) -> Iterator[Query]:
    """Rows of a "query", a sketch file beside the table, and a "file". A query in several rows has several answers."""
    with files.naming(path):
        try:
            lines = files.read(path).decode("utf-8-sig").splitlines() or [""]
            header, *rows = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count), skipinitialspace=True)
        except (UnicodeDecodeError, csv.Error) as error:
            raise InputError("is not a table in UTF-8; save it as CSV UTF-8") from error
        labels: dict[str, list[str]] = defaultdict(list)
        for number, row in enumerate(rows, 2):
            cells = {name.strip().lower(): cell.strip() for name, cell in zip(header, row, strict=False)}
            if cells.get("query") and cells.get("file"):
                labels[cells["query"].replace("\\", "/")].append(cells["file"])
            elif any(cells.values()):
                raise InputError(f'row {number} needs a cell under each of the headings "query" and "file"')
        if not labels:
            raise InputError('has no rows under the headings "query" and "file"')
    held = _by_name(parts)
    for name, own in labels.items():
        wanted = _distinct([part for label in own for part in held[_plain(label)]])
        yield Query(name, Sketch.load(path.parent / name), own[0], PurePosixPath(name).suffix[1:].lower(), wanted)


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


def folded(library: Library, query: Query) -> tuple[Query, set[int]]:
    """The query with one wanted part for each family, and the shapes of all their sizes."""
    shapes: set[int] = set()
    wanted = []
    for part in query.wanted:
        if part.shape not in shapes:
            wanted.append(part)
            shapes |= {part.shape, *(size.shape for size in library.family(part))}
    return query._replace(wanted=tuple(wanted)), shapes


def _by_name(parts: Sequence[Part]) -> dict[str, list[Part]]:
    held = defaultdict(list)
    for part in parts:
        held[_plain(part.file)].append(part)
    return held


def _plain(file: str) -> str:
    return PurePosixPath(unicodedata.normalize("NFC", file).replace("\\", "/")).as_posix()


def _distinct(parts: Sequence[Part]) -> tuple[Part, ...]:
    return tuple({part.shape: part for part in parts}.values())
