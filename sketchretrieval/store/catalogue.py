"""Questions to the catalogue: which parts there are, where their copies lie, their sizes and their assemblies."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sketchretrieval.parts import Facts, Part
from sketchretrieval.store import records
from sketchretrieval.store.blobs import DamagedBlob
from sketchretrieval.store.schema import from_key, to_key, to_text

Passes = Callable[[str, str], bool]  # Whether the part of this file and object passes some filters.


class Row(NamedTuple):
    """A row of the table `parts`."""

    file: bytes
    object: str
    shape: int
    key: str
    richness: int
    longest: float
    series: str
    family: int
    words: str
    facts: str


class Skipped(NamedTuple):
    file: str
    reason: str


@dataclass(frozen=True, eq=False)
class Unsaved:
    """The parts of open documents, by document. They stand in for their `files`' parts, in this process only."""

    rows: tuple[tuple[str, Row], ...] = ()
    files: tuple[tuple[str, bytes], ...] = ()
    digests: Mapping[str, str] = field(default_factory=dict)

    def without(self, document: str) -> "Unsaved":
        rows = tuple(pair for pair in self.rows if pair[0] != document)
        return Unsaved(rows, tuple(pair for pair in self.files if pair[0] != document), self.digests)

    def adding(self, document: str, file: str | None, digest: str, rows: Iterable[Row]) -> "Unsaved":
        rest = self.without(document)
        files = (*rest.files, (document, to_key(file))) if file else rest.files
        return Unsaved((*rest.rows, *((document, row) for row in rows)), files, {**rest.digests, document: digest})


class Entry(NamedTuple):
    """A part with what only the library needs to know of it."""

    part: Part
    key: str
    family: int


def facts_of(text: str) -> Facts:
    try:
        fields = json.loads(text)
        return Facts(**{name: _frozen(value) for name, value in fields.items()})
    except (ValueError, TypeError, AttributeError) as error:
        raise DamagedBlob("a part's entry is unreadable") from error


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def select(db: sqlite3.Connection, unsaved: Unsaved, query: str, *parameters: object) -> sqlite3.Cursor:
    """Run a query on `visible`: the table `parts` with the unsaved documents in place of their files."""
    view, values = "SELECT *, '' AS document FROM parts", list[object]()
    if unsaved.files:
        view += f" WHERE file NOT IN ({', '.join('?' * len(unsaved.files))})"
        values += [file for _, file in unsaved.files]
    if unsaved.rows:
        db.execute("CREATE TEMP TABLE IF NOT EXISTS unsaved AS SELECT *, '' AS document FROM parts LIMIT 0")
        db.execute("DELETE FROM temp.unsaved")
        marks = ", ".join("?" * (len(Row._fields) + 1))
        db.executemany(f"INSERT INTO temp.unsaved VALUES ({marks})", [(*row, name) for name, row in unsaved.rows])
        view += " UNION ALL SELECT * FROM temp.unsaved WHERE shape IN (SELECT shape FROM shapes)"
    return db.execute(f"WITH visible AS NOT MATERIALIZED ({view}) {query}", [*values, *parameters])


def shapes(db: sqlite3.Connection, unsaved: Unsaved) -> np.ndarray:
    return records.ids(select(db, unsaved, "SELECT shape FROM visible"))


def counts(db: sqlite3.Connection, unsaved: Unsaved) -> tuple[int, int]:
    """Of all parts, and of the distinct ones."""
    return select(db, unsaved, "SELECT count(*), count(DISTINCT shape) FROM visible").fetchone()


def components(db: sqlite3.Connection) -> np.ndarray:
    return records.ids(
        db.execute("SELECT shape FROM parts GROUP BY shape HAVING NOT max(json_extract(facts, '$.main'))")
    )


def choice_key(entry: Entry) -> str:
    """Names a part by its geometry and, should that be edited, by its place."""
    return json.dumps([entry.key, entry.part.file, entry.part.object])


def shapes_of(db: sqlite3.Connection, unsaved: Unsaved, choice: str) -> list[int]:
    try:
        key, file, name = map(str, json.loads(choice))
    except (ValueError, TypeError):  # From an imported profile.
        return []
    by_place = "file = ? AND object = ?", to_key(file), to_text(name)
    for condition, *parameters in (("key = ?", to_text(key)), by_place):
        if found := select(
            db, unsaved, f"SELECT DISTINCT shape FROM visible WHERE {condition}", *parameters
        ).fetchall():
            return sorted(shape for (shape,) in found)
    return []


def skipped(db: sqlite3.Connection) -> list[Skipped]:
    rows = db.execute("SELECT file, reason FROM files WHERE reason != '' ORDER BY file")
    return [Skipped(from_key(file), reason) for file, reason in rows]


class Catalogue:
    """The parts under `root`, within one transaction."""

    def __init__(self, db: sqlite3.Connection, root: Path, unsaved: Unsaved) -> None:
        self._db, self._root, self._unsaved = db, root, unsaved

    def copies(self, shapes: Iterable[int] | None) -> dict[int, list[Entry]]:
        """The entries of some shapes, or of all, with the richest source of each first."""
        where, parameters = "", []
        if shapes is not None:
            where = "WHERE shape IN (SELECT value FROM json_each(?))"
            parameters.append(json.dumps([int(shape) for shape in shapes]))
        rows = self._select(
            "SELECT file, shape, key, family, facts, document,"
            " (SELECT digest FROM files WHERE files.file = visible.file)"
            f" FROM visible {where} ORDER BY richness DESC, document != '', length(file), file, object",
            *parameters,
        )
        grouped = defaultdict(list)
        for file, shape, key, family, facts, document, digest in rows:
            place: dict[str, Any] = {
                "root": self._root,
                "file": from_key(file),
                "digest": self._unsaved.digests.get(document, digest),
            }
            part = Part(**vars(facts_of(facts)), **place, shape=shape, document=document)
            grouped[shape].append(Entry(part, key, family))
        return {shape: _naming_each_other(entries) for shape, entries in grouped.items()}

    def best(self, shapes: Iterable[int], passes: Passes | None) -> dict[int, Entry]:
        """For each shape, the richest of its copies that pass."""
        return {shape: found[0] for shape, entries in self.copies(shapes).items() if (found := _kept(entries, passes))}

    def entry(self, part: Part) -> Entry:
        for entry in self.copies([part.shape]).get(part.shape, []):
            if (entry.part.file, entry.part.object) == (part.file, part.object):
                return entry
        raise records.NotInIndex(f"{part.label} is no longer in the index.")

    def at(self, file: str, name: str) -> Part | None:
        query = "SELECT shape FROM visible WHERE file = ? AND object = ?"
        copies = self.copies(records.ids(self._select(query, to_key(file), to_text(name)))).values()
        return next(
            (e.part for entries in copies for e in entries if (e.part.file, e.part.object) == (file, name)), None
        )

    def members(self, families: Iterable[int]) -> np.ndarray:
        """The shapes of some families."""
        query = "SELECT shape FROM visible WHERE family IN (SELECT value FROM json_each(?))"
        return records.ids(self._select(query, json.dumps(list(families))))

    def family(self, part: Part, passes: Passes | None = None) -> list[Part]:
        family = self.entry(part).family
        copies = (_kept(entries, passes) for entries in self.copies(self.members([family])).values())
        sizes = [own[0] for entries in copies if (own := [entry.part for entry in entries if entry.family == family])]
        return sorted(sizes, key=lambda size: (round(max(size.size), 3), size.volume, size.file))

    def used_in(self, part: Part) -> list[Part]:
        """The assemblies that hold any copy of a part."""
        users = set()
        for entry in self.copies([part.shape]).get(part.shape, []):
            place = to_key(entry.part.file), to_text(entry.part.object)
            query = "SELECT shape, file, object FROM uses JOIN visible USING (file, object)"
            query += " WHERE target = ? AND component = ?"
            users |= {(shape, from_key(file), name) for shape, file, name in self._select(query, *place)}
        copies = self.copies({shape for shape, _, _ in users} - {part.shape})
        found = [
            next(e.part for e in entries if (shape, e.part.file, to_text(e.part.object)) in users)
            for shape, entries in copies.items()
        ]
        return sorted(found, key=lambda user: (user.file, user.object))

    def _select(self, query: str, *parameters: object) -> sqlite3.Cursor:
        return select(self._db, self._unsaved, query, *parameters)


def _kept(entries: list[Entry], passes: Passes | None) -> list[Entry]:
    return [entry for entry in entries if not passes or passes(entry.part.file, entry.part.object)]


def _naming_each_other(entries: list[Entry]) -> list[Entry]:
    files = list(dict.fromkeys(entry.part.file for entry in entries))
    if len(files) == 1:
        return entries
    others = {file: tuple(files[:at] + files[at + 1 :]) for at, file in enumerate(files)}
    return [entry._replace(part=replace(entry.part, also=others[entry.part.file])) for entry in entries]
