"""A folder's index and its upkeep: the half of `Library` that does not rank."""

import json
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from sketchretrieval.digest import file_digest
from sketchretrieval.errors import InputError
from sketchretrieval.indexing.changes import Changes, changes
from sketchretrieval.indexing.cluster import Cluster
from sketchretrieval.indexing.scan import portable, relative, stamp_at
from sketchretrieval.indexing.update import Update
from sketchretrieval.indexing.workers import Limits, Workers, cores
from sketchretrieval.parts import Part
from sketchretrieval.profiles.profiles import Profiles
from sketchretrieval.store import catalogue, entering, files, sharing
from sketchretrieval.store.catalogue import Catalogue, Skipped, Unsaved
from sketchretrieval.store.database import Cancelled, Damaged, Store, get
from sketchretrieval.store.home import Home, StrPath
from sketchretrieval.store.made import MadeArrays
from sketchretrieval.store.snapshot import Progress, Snapshot, Surroundings, state

T = TypeVar("T")
Status = Literal["current", "stale", "missing", "never indexed"]


@dataclass(frozen=True)
class Summary:
    """An index after an update, and the work that the update took."""

    parts: int
    distinct: int  # Parts, with the copies of each counted once.
    files: int  # Skipped ones included.
    skipped: list[Skipped]
    read: int = 0
    described: int = 0
    cancelled: bool = False


class IndexedFolder:
    """A folder of parts and its index.

    `home` holds the index and the profiles. `shared` is the folder of an exported index to use read-only; by default
    that is one exported into the library, unless the user made it or has an index of their own. False means none.
    """

    def __init__(
        self,
        folder: StrPath,
        home: Home | StrPath | None = None,
        *,
        shared: StrPath | bool = True,
        limits: Limits | None = None,
    ) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.home = Home.of(home)
        self.limits = limits or Limits()
        self.profiles = Profiles(self.home)
        self.notices = self.profiles.notices  # What the user should be told, oldest first; callers may empty it.
        self._own = Store(self.home.store_of(self.folder), notify=self._notify)
        self._exported = Store(
            self.folder / sharing.FOLDER if isinstance(shared, bool) else Path(shared).resolve(), read_only=True
        )
        self._owner = self.home.owner_mark(self._own.folder)
        if shared is True:
            self.shared = self._exported.exists() and not (self._own.path.exists() or self._owner.exists())
        elif shared and not self._exported.exists():
            raise InputError(f"{self._exported.folder} holds no exported index.")
        else:
            self.shared = bool(shared) and not (self._own.exists() and self._exported.is_outdated())
        self.progress: Progress | None = None  # Told when a search first has to describe the parts for its method.
        self._made = MadeArrays(self._own.folder)
        self._unsaved = Unsaved()
        self._index: Snapshot | None = None
        self._lock = threading.Lock()

    @property
    def _store(self) -> Store:
        return self._exported if self.shared else self._own

    @property
    def index(self) -> Snapshot:
        """The records as they are now."""

        def current() -> Snapshot:
            with self._lock, self._store.reading() as db:
                if not (self._index and self._index.state == state(db) and self._index.unsaved is self._unsaved):
                    settings = self.home.vocabulary_of(self._own.folder)
                    around = Surroundings(self.home.config, settings, self._made, self._report)
                    self._index = Snapshot(self._store, db, self._unsaved, around, self._index)
                return self._index

        return retried(current, Damaged)

    @property
    def indexed(self) -> bool:
        """Whether there is an index to search."""
        return bool(self.index.state[0])

    @property
    def updatable(self) -> bool:
        """Whether `update` works. It leaves a shared index to its owner, unless that is from an older version."""
        return not self.shared or self._exported.is_outdated()

    @property
    def count(self) -> int:
        """The number of distinct parts."""
        return len(self.index.shapes)

    @property
    def parts(self) -> list[Part]:
        """Every part of every file. Copies of one part have one `shape`, and name each other's files in `also`."""

        def load() -> list[Part]:
            with self._catalogue() as known:
                entries = known.copies(None).values()
            return sorted((entry.part for copies in entries for entry in copies), key=lambda p: (p.file, p.object))

        return list(retried(lambda: self.index.once("parts", load), Damaged))

    @property
    def skipped(self) -> list[Skipped]:
        """The files that hold no part, each with the reason."""
        return self.summary().skipped

    def summary(self) -> Summary:
        """What the index holds."""

        def count() -> Summary:
            with self._store.reading() as db:
                parts, distinct = catalogue.counts(db, self._unsaved)
                away = [Skipped(*folder) for folder in json.loads(get(db, "away", "{}")).items()]
                return Summary(parts, distinct, files.count(db), catalogue.skipped(db) + away)

        return retried(count, Damaged)

    def status(self) -> Status:
        """Compares the folder with the index, without reading any file."""
        found = self._changes()
        if "" in found.scan.away:
            return "missing"
        return "never indexed" if not self.indexed else "stale" if found.changed or found.gone else "current"

    def update(
        self,
        jobs: int | None = None,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
        scheduler: str | None = None,
        first: Iterable[StrPath] = (),
    ) -> Summary:
        """Index what is new or changed, on `jobs` processes or on a Dask `scheduler`.

        `progress` gets the files done, their total and the seconds left (at first None). Setting `cancel` stops the
        work within a moment, and keeps what is done. The files in `first` are indexed before the others.
        """
        urgent = {file for path in first if (file := relative(self.folder, Path(path)))}
        return self._update(None, jobs, progress, cancel, scheduler, urgent)

    def update_file(self, path: StrPath) -> Summary:
        """Index one file that was saved or removed, and the assemblies that link it."""
        file = relative(self.folder, Path(path))
        return self.summary() if file is None else self._update(file, None, None, None, None, set())

    def retry_skipped(self) -> None:
        """Have the next update read the skipped files again, although they have not changed."""
        if self._own.exists():
            with self._own.writing(visible=False) as db:
                files.mark_due(db, [row.file for row in files.known(db) if row.reason])

    def set_unsaved(self, document: str, file: StrPath | None, snapshot: StrPath) -> None:
        """Show the parts of `snapshot`, a copy of an open document, in place of those of its `file`, if it has one."""
        if self.shared:
            self._notify(f"Unsaved documents are not added to the shared index of {self.folder}.")
            return
        name = f"{document}{Path(snapshot).suffix}"
        inside = relative(self.folder, self.folder / file) if file else None
        with self._updating(None, None, None) as update:
            rows = update.unsaved(inside or (Path(file).as_posix() if file else name), Path(snapshot))
            self._show(self._unsaved.adding(document, inside, file_digest(Path(snapshot)), rows))

    def drop_unsaved(self, document: str) -> None:
        """Undo `set_unsaved`."""
        self._show(self._unsaved.without(document))

    def is_current(self, part: Part) -> bool:
        """Whether a part's file still has the size and time with which it was indexed."""
        with self._store.reading() as db:
            return [portable(row.stamp) for row in files.known(db, part.file)] == [portable(stamp_at(part.path))]

    def export(self, destination: StrPath | None = None) -> Path:
        """Copy the index to a folder, by default one inside the library, where colleagues' searches find it."""
        if not self.indexed:
            raise InputError(f"{self.folder} is not indexed yet.")
        folder = self.folder / sharing.FOLDER if destination is None else Path(destination).absolute()
        sharing.export(self._store, self.folder, folder, self._changes().gone)
        self._note_owner()
        return folder

    def forget(self) -> None:
        """Delete the index. The library's files and the profiles stay."""
        self._note_owner()
        self._made.close()
        with self._own.updating(threading.Event()):
            self._own.discard()
        for folder in (self._own.folder, self.home.vocabulary_of(self._own.folder)):
            shutil.rmtree(folder, ignore_errors=True)
        self._unsaved = Unsaved()

    def _update(
        self,
        only: str | None,
        jobs: int | None,
        progress: Progress | None,
        cancel: threading.Event | None,
        scheduler: str | None,
        first: set[str],
    ) -> Summary:
        if only is None and self.updatable:
            self.shared = False
        if self.shared:
            self._notify(f"{self.folder} has a shared index, which only its owner updates.")
            return self.summary()
        if not self.folder.is_dir():
            raise InputError(f"{self.folder} is not a folder, or its drive is not connected.")
        donors = [
            Store(folder, read_only=True) for folder in self.home.libraries.glob("*") if folder != self._own.folder
        ]

        def attempt() -> dict[str, Any]:
            with self._updating(jobs, cancel, scheduler) as update:
                try:
                    update.folder(self.folder, only, [self._exported, *donors], progress, first)
                except Cancelled:
                    return {"read": update.read, "described": update.described, "cancelled": True}
                return {"read": update.read, "described": update.described}

        try:
            work = retried(attempt, Damaged)
        except Cancelled:
            work = {"cancelled": True}
        return Summary(**vars(self.summary()) | work)

    @contextmanager
    def _updating(self, jobs: int | None, cancel: threading.Event | None, scheduler: str | None) -> Iterator[Update]:
        cancel = cancel or threading.Event()
        with self._own.updating(cancel), closing(Workers(jobs or cores())) as local, ExitStack() as stack:
            pool = stack.enter_context(closing(Cluster(scheduler))) if scheduler else local
            yield Update(self._own, pool, local, self.limits, cancel)

    @contextmanager
    def _catalogue(self) -> Iterator[Catalogue]:
        with self._store.reading() as db:
            yield Catalogue(db, self.folder, self._unsaved)

    def _show(self, unsaved: Unsaved) -> None:
        """Change the unsaved parts. The shapes of those that go are left for the next update to sweep."""
        released = {row.shape for _, row in self._unsaved.rows} - {row.shape for _, row in unsaved.rows}
        self._unsaved = unsaved
        if released and self._own.exists():
            with self._own.writing() as db:
                entering.hold(db, released, 0)

    def _changes(self) -> Changes:
        return retried(lambda: changes(self._store, self.folder, portion=portable if self.shared else str), Damaged)

    def _note_owner(self) -> None:
        """Remember that the library's export came from this index, which must not become its mere reader."""
        exported = Store(self.folder / sharing.FOLDER, read_only=True)
        with suppress(InputError), closing(exported), exported.reading() as theirs, self._own.reading() as own:
            if state(own)[0] and state(theirs)[0] == state(own)[0]:
                self._owner.parent.mkdir(parents=True, exist_ok=True)
                self._owner.touch()

    def _report(self, done: int, total: int, seconds_left: float | None) -> None:
        if self.progress:
            self.progress(done, total, seconds_left)

    def _notify(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)


def retried(work: Callable[[], T], passing: type[InputError]) -> T:
    """Start over if the index was found damaged, or changed, on the way."""
    for _ in range(3):
        with suppress(passing):
            return work()
    return work()
