"""Finding a new part's place among the stored ones: the shape that it is a copy of, and its size family."""

import sqlite3
from dataclasses import replace

from sketchretrieval.geometry import families, sameness, surface
from sketchretrieval.geometry.fingerprint import ARRAYS, Fingerprint
from sketchretrieval.store import records

NEIGHBOURS = 6  # The next smaller and the next larger parts of a series.
SOLID_VOLUME = 0.03  # The kernel can be out by a hundredth on freeform faces.
MESH_VOLUME = 0.15  # The most that a coarse mesh's volume differs from its solid's.


def copies_of(db: sqlite3.Connection, new: Fingerprint) -> list[tuple[int, bool]]:
    """The shape that a part is a copy of, and whether that was described from an exact solid.

    A solid that is new may be the source of several meshes, which were too coarse to be known as one; all are given.
    """
    longest = new.spread[0]
    rows = db.execute(
        "SELECT shape, exact FROM shapes"
        " WHERE longest BETWEEN ?1 - ?4 AND ?1 + ?4 AND abs(middle - ?2) <= ?4 AND abs(shortest - ?3) <= ?4"
        " AND (volume * ?5 = 0 OR abs(volume - ?5) <= iif(exact AND ?6, ?7, ?8) * ?5)"
        " ORDER BY exact DESC, key != ?9, abs(longest - ?1) + abs(middle - ?2) + abs(shortest - ?3)",
        (*new.spread, sameness.SPREAD * longest, new.volume, new.exact, SOLID_VOLUME, MESH_VOLUME, new.key),
    ).fetchall()
    found = []
    for shape, exact in rows:
        if new.surface and (old := surface_of(db, shape)) and sameness.same(new.surface, old):
            found.append((shape, bool(exact)))
            if exact or not new.exact:
                break
    return found


def alike(db: sqlite3.Connection, spread: float, volume: float) -> list[tuple[int, int]]:
    """The pairs of shapes whose radii of gyration and volumes differ by less than these shares, the closest first."""
    query = (
        "SELECT a.shape, b.shape FROM shapes a JOIN shapes b ON b.longest BETWEEN a.longest AND a.longest * (1 + ?1)"
        " AND (b.longest, b.shape) > (a.longest, a.shape) AND abs(a.middle - b.middle) <= ?1 * a.middle"
        " AND abs(a.shortest - b.shortest) <= ?1 * a.shortest + 1e-6 AND abs(a.volume - b.volume) <= ?2 * a.volume"
        " ORDER BY abs(a.volume - b.volume) / (a.volume + 1e-9), 1, 2"
    )
    return db.execute(query, (spread, volume)).fetchall()


def surface_of(db: sqlite3.Connection, shape: int) -> surface.Surface | None:
    """A shape's surface. An index from before surfaces were kept has none."""
    if not db.execute("SELECT 1 FROM arrays WHERE shape = ? AND name = ?", (shape, surface.ARRAYS[0])).fetchone():
        return None
    return surface.Surface.from_arrays({name: records.array(db, shape, name) for name in surface.ARRAYS})


def fingerprint(db: sqlite3.Connection, shape: int) -> Fingerprint:
    """A shape's fingerprint, as it was stored."""
    return replace(_picture(db, shape), surface=surface_of(db, shape))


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
    own = _picture(db, shape) if neighbours else None
    for other, family in neighbours:
        if own and family not in found and families.related(series, own, _picture(db, other)):
            found.add(family)
    return found


def _picture(db: sqlite3.Connection, shape: int) -> Fingerprint:
    """Without the surface, which families do not need."""
    grid, (size, twist) = (records.array(db, shape, name) for name in ARRAYS)
    key, exact, volume = db.execute("SELECT key, exact, volume FROM shapes WHERE shape = ?", (shape,)).fetchone()
    return Fingerprint(key, bool(exact), volume, size, twist, grid)
