"""One library's index: a single SQLite file that threads and processes share, and that no crash leaves half written."""

import sqlite3
import sys
import threading
import time
import uuid
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sketchretrieval.errors import InputError
from sketchretrieval.store import schema
from sketchretrieval.store.blobs import DamagedBlob, checked

FILE = "index.sqlite"
PAGE = 8192
PATIENCE = 120.0  # Seconds to wait for another process's transaction.
IDLE = 2.0  # Seconds for which an index stays open after a read, if it is shared or on Windows.
CHECKED_UP_TO = 128 << 20  # Bytes; in a larger index, damage is found when it is read.


class Damaged(InputError):
    """The index is unusable, and counts as absent until an update replaces it."""

    code = "damaged"


class Cancelled(Exception):
    """The user stopped the work."""


def is_damage(error: Exception) -> bool:
    """Whether an error says that a database's content is broken, rather than that it is locked or out of room."""
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorcode", None)  # The sqlite3 module gives none to text it cannot decode.
        if code is None or code == sqlite3.SQLITE_ERROR:  # That one is mostly the fault of the question.
            return str(error).startswith(("no such table", "no such column", "unsupported file", "Could not decode"))
        return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return isinstance(error, DamagedBlob | UnicodeDecodeError)


def patiently(change: Callable[[], object]) -> None:
    """Replace or delete a file. Windows refuses while another has it open, which is only for a moment after a read."""
    for _ in range(round(5 * IDLE / 0.2)):
        with suppress(PermissionError):
            change()
            return
        time.sleep(0.2)
    change()


def get(db: sqlite3.Connection, name: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
    return row[0] if row else default


def put(db: sqlite3.Connection, name: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))


class Store:
    """The index in `folder`. Until it is first written, it reads as an empty one and nothing is created."""

    def __init__(self, folder: Path, read_only: bool = False, notify: Callable[[str], None] | None = None) -> None:
        self.folder = folder
        self.path = folder / FILE
        self.read_only = read_only
        self._notify = notify or (lambda notice: None)
        self._idle: list[tuple[int | None, sqlite3.Connection]] = []
        self._thread = threading.local()
        self._mark = folder / "damaged"
        self._closer: threading.Timer | None = None
        weakref.finalize(self, _close, self._idle)

    def exists(self) -> bool:
        return self.path.is_file() and not self._mark.exists()

    def is_outdated(self) -> bool:
        """Whether an older release wrote it."""
        with suppress(InputError), self.reading() as db:
            return db.execute("PRAGMA user_version").fetchone()[0] < schema.FORMAT
        return False

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that sees one state of the index throughout. Reads within it share it."""
        if db := getattr(self._thread, "db", None):
            with self._explained():
                yield db
            return
        with self._transaction("BEGIN") as self._thread.db:
            try:
                yield self._thread.db
            finally:
                self._thread.db = None

    @contextmanager
    def writing(self, visible: bool = True) -> Iterator[sqlite3.Connection]:
        """A transaction. Unless it changes nothing `visible` to a search, searches refresh afterwards."""
        if not self.exists():
            self._create()
        with self._transaction("BEGIN IMMEDIATE") as db:
            if db.execute("PRAGMA user_version").fetchone()[0] < schema.FORMAT:
                db.execute(f"PRAGMA user_version = {schema.FORMAT}")
            yield db
            if visible:
                db.execute("UPDATE meta SET value = value + 1 WHERE name = 'generation'")

    @contextmanager
    def updating(self, cancel: threading.Event) -> Iterator[None]:
        """Be the one updater, after waiting for any other. The system frees the lock of a killed process."""
        with self._explained():
            self.folder.mkdir(parents=True, exist_ok=True)
            lock = sqlite3.connect(self.folder / "update.lock", timeout=0.1, isolation_level=None)
        with closing(lock):
            while not self._acquire(lock):
                if cancel.is_set():
                    raise Cancelled
            yield

    def check(self) -> None:
        """Look for damage, where that is quick."""
        if self.exists() and self.path.stat().st_size <= CHECKED_UP_TO:
            with self.reading() as db:
                if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                    raise DamagedBlob(verdict)
                for blob in db.execute("SELECT form, checksum, data FROM arrays"):
                    checked(*blob)

    def copy_to(self, path: Path) -> None:
        """Write a compact copy that needs no journal, and so can be read from a read-only share."""
        with self._explained(), closing(self._connect()) as db:
            db.execute("VACUUM INTO ?", (str(path),))

    def shrink(self) -> None:
        """Give the room of what was deleted back to the disk."""
        with self.writing(visible=False) as db:
            for _ in range(db.execute("PRAGMA freelist_count").fetchone()[0]):
                db.execute("PRAGMA incremental_vacuum(1)")

    def close(self) -> None:
        _close(self._idle)

    def discard(self) -> None:
        self.close()
        for suffix in ("-wal", "-shm", ""):
            patiently(partial(self.path.with_name(FILE + suffix).unlink, missing_ok=True))
        self._mark.unlink(missing_ok=True)

    def _acquire(self, lock: sqlite3.Connection) -> bool:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if is_damage(error):
                (self.folder / "update.lock").write_bytes(b"")
            elif error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise InputError(f"The index in {self.folder} cannot be locked: {error}") from error
            return False
        return True

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._explained():
            identity, db = self._borrow()
            try:
                db.execute(begin)
                yield db
                db.execute("COMMIT")
            except BaseException:
                db.close()
                raise
            self._idle.append((identity, db))
            if (self.read_only or sys.platform == "win32") and not (self._closer and self._closer.is_alive()):
                self._closer = threading.Timer(IDLE, _close, [self._idle])
                self._closer.daemon = True
                self._closer.start()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, DamagedBlob, UnicodeDecodeError, OSError) as error:
            if isinstance(error, sqlite3.ProgrammingError):
                raise
            if not is_damage(error):
                raise InputError(f"The index in {self.folder} cannot be used: {error}") from error
            raise self.damaged() from error

    def damaged(self) -> InputError:
        """Leave word for the next update, which alone may replace the file."""
        if self.read_only:
            return InputError(f"The shared index in {self.folder} is damaged; ask its owner to export it again.")
        with suppress(OSError):
            self._mark.touch()
        notice = "The index was damaged, and is rebuilt by the next indexing. Your files and profiles are not affected."
        self._notify(notice)
        return Damaged(notice)

    def _borrow(self) -> tuple[int | None, sqlite3.Connection]:
        """An idle connection to the file that is there now: another process may have rebuilt it."""
        try:
            identity = None if self._mark.exists() else self.path.stat().st_ino
        except (FileNotFoundError, NotADirectoryError):
            identity = None
        with suppress(IndexError):
            while True:
                known, db = self._idle.pop()
                if known == identity:
                    return known, db
                db.close()
        return identity, _new(":memory:", "") if identity is None else self._connect()

    def _connect(self) -> sqlite3.Connection:
        address = self.path.as_uri().replace("file://", "file:////", self.path.drive.startswith("\\\\"))
        address += "?mode=ro" if self.read_only else "?mode=rw"
        db = sqlite3.connect(address, PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
        try:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > schema.FORMAT:
                raise InputError(f"The index in {self.folder} is from a newer Sketch Retrieval; please upgrade.")
            if version == 0:
                raise DamagedBlob("it has no format version")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA journal_size_limit = 16000000")
        except Exception:
            db.close()
            raise
        return db

    def _create(self) -> None:
        """Called by the one updater."""
        with self._explained():
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = self.folder / "draft.sqlite"
            draft.unlink(missing_ok=True)
            with closing(_new(draft, uuid.uuid4().hex)) as db:
                db.execute("PRAGMA journal_mode = WAL")
            self.discard()
            draft.replace(self.path)


def _new(path: Path | str, identity: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    db.executescript(
        f"PRAGMA page_size = {PAGE}; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = OFF;"
        f"BEGIN; PRAGMA user_version = {schema.FORMAT}; {schema.TABLES}"
    )
    for name, value in (("identity", identity), ("generation", 0)):
        put(db, name, value)
    # Shapes are numbered from the clock, so that a number from a discarded index names nothing in this one.
    db.execute("INSERT INTO sqlite_sequence VALUES ('shapes', ?)", (time.time_ns() // 1000,))
    db.execute("COMMIT")
    return db


def _close(idle: list[tuple[int | None, sqlite3.Connection]]) -> None:
    with suppress(IndexError):
        while True:
            idle.pop()[1].close()
