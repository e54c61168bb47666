"""Every change to the catalogue. A file and all its parts change in one transaction."""

import json
import posixpath
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import PurePosixPath

from sketchretrieval.geometry import families
from sketchretrieval.geometry.fingerprint import Fingerprint
from sketchretrieval.search.words.tokens import searchable
from sketchretrieval.store import copies, records
from sketchretrieval.store.blobs import Blob
from sketchretrieval.store.catalogue import Row
from sketchretrieval.store.content import Content, NewPart
from sketchretrieval.store.database import get, put
from sketchretrieval.store.schema import to_key, to_text


def reserve(db: sqlite3.Connection, new: Fingerprint) -> int:
    """A shape that its copies can already be matched with, while its record is being made."""
    row = new.key, *new.spread, new.volume, new.exact
    shape = db.execute("INSERT INTO shapes VALUES (NULL, 0, 0, ?, x'', '', ?, ?, ?, ?, ?)", row).lastrowid or 0
    records.save(db, shape, records.encode(new.arrays()))
    return shape


def rows_of(db: sqlite3.Connection, file: str, placed: Sequence[tuple[NewPart, int]]) -> Iterable[Row]:
    """The catalogue's rows for a file's parts and their shapes, made one by one so that each sees the one before."""
    for part, shape in placed:
        facts = part.facts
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
            key=part.key,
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
    db: sqlite3.Connection, file: str, stamp: str, reader: str, content: Content, placed: Sequence[tuple[NewPart, int]]
) -> None:
    """Replace what is known of a file."""
    remove(db, [file])
    row = to_key(file), int(stamp.partition(" ")[0] or 0), stamp, content.digest, reader, to_text(content.reason)
    db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", row)
    for part in rows_of(db, file, placed):
        db.execute(f"INSERT OR REPLACE INTO parts VALUES ({', '.join('?' * len(part))})", part)
    uses = [(part.facts.object, *use) for part, _ in placed for use in part.facts.uses]
    for name, other, component in uses or [("", other, "") for other in content.linked]:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(file), other)) if other else file
        stamp = content.linked.get(other, "") if target != file else ""
        use = to_key(file), to_text(name), to_key(target), to_text(component), stamp
        db.execute("INSERT INTO uses VALUES (?, ?, ?, ?, ?)", use)


def finish(db: sqlite3.Connection, shape: int, arrays: Mapping[str, Blob], replaced: Iterable[int]) -> None:
    """Store a shape's record, and give it the parts of the shapes that it replaces."""
    records.save(db, shape, arrays)
    db.execute("UPDATE shapes SET ready = 1 WHERE shape = ?", (shape,))
    db.executemany("UPDATE parts SET shape = ? WHERE shape = ?", [(shape, old) for old in replaced])


def hold(db: sqlite3.Connection, shapes: Iterable[int], until: float) -> None:
    """Keep shapes that no file holds until that time."""
    db.executemany("UPDATE shapes SET held = ? WHERE shape = ?", [(until, shape) for shape in shapes])


def sweep_unfinished(db: sqlite3.Connection) -> None:
    records.sweep(db, "NOT ready")


def sweep_unused(db: sqlite3.Connection, now: float) -> None:
    records.sweep(db, "held < ?", now)


def remove(db: sqlite3.Connection, files: Iterable[str]) -> None:
    keys = [(to_key(file),) for file in files]
    for table in ("files", "parts", "uses"):
        db.executemany(f"DELETE FROM {table} WHERE file = ?", keys)
