"""What differs between a library's folder and its index."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from sketchretrieval.cad.read import formats
from sketchretrieval.indexing.scan import Scan, scan, stamp_at
from sketchretrieval.store.database import Store, get
from sketchretrieval.store.schema import from_key, to_key

BROKEN_LINK = "links to"  # In the reason of a file that has only links, which any other file's change may mend.


@dataclass
class Changes:
    scan: Scan
    changed: list[str]  # New, modified, or holding links to a file that was.
    gone: list[str]
    outdated: list[str]  # Those of `changed` that are so through their links.
    unread: list[str]  # Unchanged, but they could not be opened last time: locked, forbidden, or on a failing network.


@cache
def reader(skipped: bool = False) -> str:
    """Names the code that read a file. A skipped file is worth another try once FreeCAD is there to read it."""
    return str(formats.VERSION) + ("" if not skipped or find_spec("FreeCAD") else " without FreeCAD")


def changes(store: Store, root: Path, only: str | None = None, portion: Callable[[str], object] = str) -> Changes:
    """Compare every file, or `only` one, and the assemblies that link it; stamps are compared by their `portion`."""
    with store.reading() as db:
        drives = json.loads(get(db, "drives", "{}"))
        query = "SELECT file, stamp, reader, reason != '' FROM files"
        rows = db.execute(query) if only is None else db.execute(f"{query} WHERE file = ?", (to_key(only),))
        known = {
            from_key(file): stamp if version in (reader(), reader(bool(skipped))) else ""
            for file, stamp, version, skipped in rows
        }
        links = _links(db)
        unread = {from_key(file) for (file,) in db.execute("SELECT file FROM files WHERE reason != '' AND digest = ''")}
        broken = db.execute("SELECT file FROM files WHERE reason != '' AND instr(reason, ?)", (BROKEN_LINK,)).fetchall()
    if only is None:
        found = scan(root, drives)
    elif stamp := stamp_at(root / only):
        found = Scan({only: stamp})
    else:
        found = Scan(away=scan(root, drives).away)
    changed = {file for file, stamp in found.stamps.items() if portion(stamp) != portion(known.get(file, ""))}
    gone = [file for file in known if file not in found.stamps and not found.is_away(file)]

    pending = [
        file
        for target, users in links.items()
        if only in (None, target) and not found.is_away(target)
        for file, stamp in users
        if portion(stamp) != portion(found.stamps.get(target) or stamp_at(root / target))
    ]
    if gone or any(known.get(file) != "" for file in changed):
        pending += [from_key(file) for (file,) in broken]
    outdated = set()
    while pending:
        if (file := pending.pop()) not in outdated:
            outdated.add(file)
            pending += [user for user, _ in links.get(file, ())]
    if only is not None:
        found.stamps |= {file: stamp for file in outdated if (stamp := stamp_at(root / file))}
    outdated &= found.stamps.keys()
    changed |= outdated
    return Changes(found, sorted(changed), gone, sorted(outdated), sorted((unread & found.stamps.keys()) - changed))


def _links(db: sqlite3.Connection) -> dict[str, list[tuple[str, str]]]:
    """For each linked file: the files that link it, and the stamp that they saw."""
    links = defaultdict(list)
    for target, file, stamp in db.execute("SELECT DISTINCT target, file, stamp FROM uses WHERE target != file"):
        links[from_key(target)].append((from_key(file), stamp))
    return links
