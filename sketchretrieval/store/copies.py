"""Finding a new part's place among the stored ones: the shape that it is a copy of, and its size family."""

import sqlite3
from pathlib import PurePosixPath

from sketchretrieval.geometry import families
from sketchretrieval.geometry.fingerprint import NAMESAKE, Fingerprint, same, tolerance
from sketchretrieval.store import records
from sketchretrieval.store.schema import from_key

COMPARED = 24  # Of the shapes of about the same size, the closest.
NEIGHBOURS = 6  # The next smaller and the next larger parts of a series.


def copy_of(db: sqlite3.Connection, new: Fingerprint, file: str, digest: str) -> tuple[int, bool] | None:
    """The shape that a part of `file` is a copy of, and whether that was described from an exact solid."""
    longest, middle, shortest = sorted(new.size, reverse=True)
    slack = NAMESAKE.size
    rows = db.execute(
        "SELECT shape, key, file, digest, exact FROM shapes"
        " WHERE longest BETWEEN ?1 * (1 - ?4) AND ?1 / (1 - ?4) AND abs(middle - ?2) <= ?4 * ?1"
        " AND abs(shortest - ?3) <= ?4 * ?1 AND (abs(volume - ?5) <= ?6 * max(volume, ?5) OR volume * ?5 = 0)"
        " ORDER BY key != ?7, exact DESC,"
        " abs(longest - ?1) + abs(middle - ?2) + abs(shortest - ?3) + ?1 * abs(volume - ?5) / (?5 + 1e-9) LIMIT ?8",
        (longest, middle, shortest, slack, new.volume, NAMESAKE.volume, new.key, COMPARED),
    ).fetchall()
    rows.sort(key=lambda row: (not row[4], not namesakes(file, from_key(row[2]))))
    for shape, key, origin, origin_digest, exact in rows:
        if key == new.key:
            return shape, bool(exact)
        if from_key(origin) == file and origin_digest != digest:
            continue  # The part before an edit, however small.
        old = records.fingerprint(db, shape)
        if same(new, old, tolerance(new, old, namesakes(file, from_key(origin)))):
            return shape, bool(exact)
    return None


def namesakes(first: str, second: str) -> bool:
    """Whether two files are named like exports of one model."""
    a, b = PurePosixPath(first.casefold()), PurePosixPath(second.casefold())
    return a.stem == b.stem and a.suffix != b.suffix


def families_near(db: sqlite3.Connection, series: str, shape: int, longest: float) -> set[int]:
    """The families of a series that a shape belongs with. It may be the link between several."""
    neighbours = {
        row
        for side, order in (("<=", "DESC"), (">", "ASC"))
        for row in db.execute(
            f"SELECT DISTINCT shape, family FROM parts WHERE series = ? AND longest {side} ?"
            f" ORDER BY longest {order} LIMIT ?",
            (series, longest, NEIGHBOURS),
        )
    }
    found = {family for other, family in neighbours if other == shape}
    own = records.fingerprint(db, shape) if neighbours else None
    for other, family in neighbours:
        if own and family not in found and families.related(series, own, records.fingerprint(db, other)):
            found.add(family)
    return found
