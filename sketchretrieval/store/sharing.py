"""An index that colleagues use read-only, with the library mounted wherever they like."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sketchretrieval.errors import InputError
from sketchretrieval.store import records
from sketchretrieval.store.database import FILE, Store

FOLDER = ".sketchretrieval"  # In a library; an index there is found without being named.


def export(store: Store, folder: Path) -> None:
    """Put a copy of an index in `folder`, in one step, without what it holds of unsaved documents."""
    if folder.resolve() == store.folder.resolve():
        raise InputError(f"{folder} holds the index itself; choose another folder.")
    draft = folder / f"{FILE}.{os.getpid()}.tmp"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        store.copy_to(draft)
        with closing(sqlite3.connect(draft)) as db, db:
            db.execute("PRAGMA secure_delete = ON")
            records.sweep(db, "1")
        draft.replace(folder / FILE)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"The index cannot be exported to {folder}: {error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
