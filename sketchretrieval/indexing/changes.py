"""What differs between a library's folder and its index."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sketchretrieval.cad.read import formats
from sketchretrieval.indexing.scan import Scan, scan, stamp_at
from sketchretrieval.packages import is_present
from sketchretrieval.store import files
from sketchretrieval.store.database import Store, get

READER = str(formats.VERSION)


@dataclass
class Changes:
    scan: Scan
    changed: list[str]  # New, modified, holding links to a file that was, or indexed by an older version.
    gone: list[str]
    outdated: list[str]  # Those of `changed` that are so through their links.
    unread: list[str]  # Unchanged, but they could not be opened last time: locked, forbidden, or on a failing network.


def skipping_reader() -> str:
    """Names the code that skipped a file, which is worth another try once a module that it lacked is there."""
    return " without ".join([READER, *(module for module in ("FreeCAD", "trimesh") if not is_present(module))])


def changes(store: Store, root: Path, only: str | None = None, portion: Callable[[str], object] = str) -> Changes:
    """Compare every file, or `only` one, and the assemblies that link it; stamps are compared by their `portion`."""
    with store.reading() as db:
        drives, rows, links = json.loads(get(db, "drives", "{}")), files.known(db, only), files.links(db)
        due = files.with_outdated_shapes(db) if only is None else set()
    readers = READER, skipping_reader()
    known = {row.file: row.stamp if row.reader in readers and row.file not in due else "" for row in rows}
    unread = {row.file for row in rows if row.reason and not row.digest}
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
