"""Every change to the catalogue. A file and all its parts change in one transaction."""

import json
import posixpath
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import PurePosixPath

from sketchretrieval.geometry import families
from sketchretrieval.geometry.fingerprint import Fingerprint
from sketchretrieval.indexing.jobs import Content, Piece
from sketchretrieval.indexing.scan import size_in
from sketchretrieval.search.filters import searchable
from sketchretrieval.store import copies, records
from sketchretrieval.store.catalogue import Row
from sketchretrieval.store.database import get, put
from sketchretrieval.store.schema import to_key, to_text


def reserve(db: sqlite3.Connection, new: Fingerprint, file: str, digest: str) -> int:
    """A shape that its copies can already be matched with, while its record is being made."""
    row = new.key, to_key(file), digest, *sorted(new.size, reverse=True), new.volume, new.exact
    shape = db.execute("INSERT INTO shapes VALUES (NULL, 0, 0, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
    records.save(db, shape, records.encode(new.arrays()))
    return shape


def rows_of(db: sqlite3.Connection, file: str, placed: Sequence[tuple[Piece, int]]) -> Iterable[Row]:
    """The catalogue's rows for a file's parts and their shapes, made one by one so that each sees the one before."""
    for piece, shape in placed:
        facts = piece.facts
        series = to_text(families.series(file, facts.label, alone=len(placed) == 1))
        longest = max(facts.size)
        near = copies.families_near(db, series, shape, longest)
        if not near:
            near = {get(db, "families", 0) + 1}
            put(db, "families", min(near))
        db.executemany("UPDATE parts SET family = ? WHERE family = ?", [(min(near), old) for old in near - {min(near)}])
        yield Row(
            file=to_key(file),
            object=to_text(facts.object),
            shape=shape,
            key=piece.key,
            richness=richness(file) * 2 + (facts.kind != "assembly") - 8 * (facts.kind == "mesh"),
            longest=longest,
            series=series,
            family=min(near),
            words=searchable(facts.label, file),
            facts=json.dumps(asdict(facts), default=float),
        )


def richness(file: str) -> int:
    """How much of a design a format keeps: its history, its exact solid, its surfaces, or only triangles."""
    suffix = PurePosixPath(file).suffix.lower()
    return {".fcstd": 3, ".step": 2, ".stp": 2, ".brep": 2, ".brp": 2, ".iges": 1, ".igs": 1}.get(suffix, 0)


def enter(
    db: sqlite3.Connection, file: str, stamp: str, reader: str, content: Content, placed: Sequence[tuple[Piece, int]]
) -> None:
    """Replace what is known of a file."""
    remove(db, [file])
    row = to_key(file), size_in(stamp), stamp, content.digest, reader, to_text(content.reason)
    db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", row)
    for part in rows_of(db, file, placed):
        db.execute(f"INSERT OR REPLACE INTO parts VALUES ({', '.join('?' * len(part))})", part)
    for piece, _ in placed:
        for other, component in piece.facts.uses:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(file), other)) if other else file
            stamp = content.linked.get(other, "") if target != file else ""
            use = to_key(file), to_text(piece.facts.object), to_key(target), to_text(component), stamp
            db.execute("INSERT INTO uses VALUES (?, ?, ?, ?, ?)", use)


def remove(db: sqlite3.Connection, files: Iterable[str]) -> None:
    keys = [(to_key(file),) for file in files]
    for table in ("files", "parts", "uses"):
        db.executemany(f"DELETE FROM {table} WHERE file = ?", keys)
