"""What the index knows of the library's files, by which an update tells what has changed."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sketchretrieval.parts import Facts
from sketchretrieval.store import records
from sketchretrieval.store.catalogue import facts_of
from sketchretrieval.store.schema import from_key, to_key


class FileRow(NamedTuple):
    file: str
    stamp: str  # Empty when it has to be read again.
    digest: str
    reader: str
    reason: str


def known(db: sqlite3.Connection, only: str | None = None) -> list[FileRow]:
    query = "SELECT file, stamp, digest, reader, reason FROM files"
    return _rows(db.execute(query) if only is None else db.execute(f"{query} WHERE file = ?", (to_key(only),)))


def count(db: sqlite3.Connection) -> int:
    return db.execute("SELECT count(*) FROM files").fetchone()[0]


def links(db: sqlite3.Connection) -> dict[str, list[tuple[str, str]]]:
    """For each linked file, also one that was missing: the files that link it, and the stamp that they saw."""
    found = defaultdict(list)
    for target, file, stamp in db.execute("SELECT DISTINCT target, file, stamp FROM uses WHERE target != file"):
        found[from_key(target)].append((from_key(file), stamp))
    return found


def with_outdated_shapes(db: sqlite3.Connection) -> set[str]:
    query = "SELECT file FROM parts WHERE shape IN (SELECT value FROM json_each(?))"
    return {from_key(file) for (file,) in db.execute(query, (json.dumps(records.outdated(db).tolist()),))}


def mark_due(db: sqlite3.Connection, files: Iterable[str]) -> None:
    db.executemany("UPDATE files SET stamp = '' WHERE file = ?", [(to_key(file),) for file in files])


def sizes_among(db: sqlite3.Connection, sizes: Iterable[int]) -> list[int]:
    query = "SELECT size FROM files WHERE size IN (SELECT value FROM json_each(?))"
    return records.ids(db.execute(query, (json.dumps(list(sizes)),))).tolist()


def twins(db: sqlite3.Connection, size: int, digest: str, reader: str) -> list[FileRow]:
    """The files of this content, but for assemblies of links: what those hold depends on where they lie."""
    return _rows(
        db.execute(
            "SELECT file, stamp, digest, reader, reason FROM files"
            " WHERE size = ? AND digest = ? AND reader = ? AND stamp != ''"
            " AND NOT EXISTS (SELECT 1 FROM uses WHERE uses.file = files.file AND target != uses.file)",
            (size, digest, reader),
        )
    )


def parts_of(db: sqlite3.Connection, file: str) -> Iterator[tuple[int, str, Facts]]:
    """The shape, key and facts of each."""
    for shape, key, text in db.execute("SELECT shape, key, facts FROM parts WHERE file = ?", (to_key(file),)):
        yield shape, key, facts_of(text)


def _rows(cursor: sqlite3.Cursor) -> list[FileRow]:
    return [FileRow(from_key(file), *rest) for file, *rest in cursor]
