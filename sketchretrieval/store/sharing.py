"""An index that colleagues use read-only, with the library mounted wherever they like."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from sketchretrieval.errors import InputError
from sketchretrieval.store import entering, files, packs, records
from sketchretrieval.store.database import FILE, Store, get, patiently

FOLDER = ".sketchretrieval"  # In a library; an index there is found without being named.


def export(store: Store, root: Path, folder: Path, gone: Iterable[str]) -> None:
    """Put a copy of the index of `root` in `folder`, in one step, with only what that library now holds."""
    if not store.read_only and folder.resolve() == store.folder.resolve():
        raise InputError(f"{folder} holds the index itself; choose another folder.")
    if (folder / FILE).exists() and folder.resolve() != root / FOLDER and not _is_export_of(store, root, folder):
        raise InputError(f"{folder / FILE} is not an export of this library; move it, or choose another folder.")
    draft = folder / f"{FILE}.{os.getpid()}.tmp"
    try:
        with tempfile.TemporaryDirectory(dir=None if store.read_only else store.folder) as private:
            store.copy_to(copy := Path(private, FILE))
            with closing(sqlite3.connect(copy)) as db:
                with db:
                    _strip(db, root, gone)
                db.execute("VACUUM")  # Deleted rows linger in a file's free space.
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(copy, draft)
        patiently(partial(draft.replace, folder / FILE))
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"The index cannot be exported to {folder}: {error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _strip(db: sqlite3.Connection, root: Path, gone: Iterable[str]) -> None:
    """Leave out unsaved documents, deleted files, former names, and where the owner keeps the library."""
    entering.remove(db, gone)
    records.sweep(db, "1")
    packs.drop_absent(db)
    db.execute("UPDATE shapes SET held = 0, file = x'', digest = ''")
    db.execute("UPDATE files SET reason = replace(reason, ?, '') WHERE reason != ''", (os.path.join(root, ""),))
    db.execute("DELETE FROM meta WHERE name IN ('drives', 'away')")


def _is_export_of(store: Store, root: Path, folder: Path) -> bool:
    """An export keeps no journal, unlike an index in use, and has this index's identity or mostly its files."""
    other = Store(folder, read_only=True)
    with suppress(InputError, OSError), closing(other), open(other.path, "rb") as file:
        if file.read(20)[18:] == b"\1\1":
            with other.reading() as theirs, store.reading() as own:
                names = [row.file for row in files.known(theirs)]
                same = get(theirs, "identity") == get(own, "identity")
            return same or 2 * sum((root / name).exists() for name in names) > len(names)
    return False
