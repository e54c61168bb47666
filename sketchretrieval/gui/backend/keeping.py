"""The backend's libraries, and the work of keeping them current."""

import shutil
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sketchretrieval.errors import InputError
from sketchretrieval.gui.backend.values import Progress, Shelf, Unsaved
from sketchretrieval.library import scan
from sketchretrieval.library.home import Home
from sketchretrieval.library.library import Library
from sketchretrieval.parts import Part


class Keeper:
    """Methods that change a library return the new state of the libraries that they changed."""

    def __init__(self, home: Home, report: Callable[[Progress], None]) -> None:
        self.home = home
        self.libraries: dict[str, Library] = {}
        self._report = report
        self._cancel = threading.Event()
        self._holders: dict[str, str] = {}  # For each open document with unsaved shapes, the library that shows them.

    def use(self, folders: Sequence[str]) -> None:
        self.libraries = {folder: self.libraries.get(folder) or Library(folder, self.home) for folder in folders}

    def library_of(self, part: Part) -> Library:
        for library in self.libraries.values():
            if library.folder == part.root:
                return library
        raise InputError(f"the library {part.root} has been removed")

    def is_huge(self, folder: str) -> bool:
        return scan.is_huge(Path(folder))

    def shelves(self, folders: Sequence[str] | None = None) -> list[Shelf]:
        return [
            _shelf(folder, library) for folder, library in self.libraries.items() if folder in (folders or [folder])
        ]

    def index(self, folders: Sequence[str], unsaved: Sequence[Unsaved], jobs: int | None) -> list[Shelf]:
        cancel = self._cancel
        try:
            for folder in folders:
                if folder in self.libraries and not cancel.is_set():
                    self._report(Progress(folder))
                    self.libraries[folder].update(jobs, partial(self._progress, folder), cancel)
            for document, file, snapshot in unsaved:
                if folders[0] in self.libraries and not cancel.is_set():
                    self._hold(document, file, snapshot, (self._around(file) or folders)[0])
        finally:
            for _, _, snapshot in unsaved:
                shutil.rmtree(Path(snapshot).parent, ignore_errors=True)
        return self.shelves()

    def samples(self, folder: str, jobs: int | None) -> list[Shelf]:
        from sketchretrieval.cad import samples

        cancel = self._cancel

        def progress(done: int, total: int) -> None:
            if cancel.is_set():
                raise InputError("the sample library is incomplete, since you cancelled")
            self._report(Progress(folder, done, total, building=True))

        samples.build(Path(folder), progress)
        return self.index([folder], (), jobs)

    def cancel(self) -> None:
        self._cancel.set()
        self._cancel = threading.Event()

    def forget(self, folder: str) -> None:
        Library(folder, self.home).forget()

    def saved(self, document: str, file: str) -> list[Shelf]:
        folders = self._around(file)
        if not folders and document in self._holders:
            self._hold(document, file, file, self._holders[document])
            return self.shelves([self._holders[document]])
        for folder in folders:
            if not self.libraries[folder].shared:
                self.libraries[folder].update_file(file)
        return self.closed(document) + (self.shelves(folders) if folders else [])

    def closed(self, document: str) -> list[Shelf]:
        folder = self._holders.pop(document, None)
        if folder not in self.libraries:
            return []
        self.libraries[folder].drop_unsaved(document)
        return self.shelves([folder])

    def _hold(self, document: str, file: str, snapshot: str, folder: str) -> None:
        if self._holders.get(document, folder) != folder:
            self.closed(document)
        self._holders[document] = folder
        self.libraries[folder].set_unsaved(document, file or None, snapshot)

    def _around(self, file: str) -> list[str]:
        return [folder for folder in self.libraries if file and Path(file).resolve().is_relative_to(folder)]

    def _progress(self, folder: str, done: int, total: int, seconds_left: float | None) -> None:
        self._report(Progress(folder, done, total, seconds_left))


def _shelf(folder: str, library: Library) -> Shelf:
    try:
        summary = library.summary()
        skipped = tuple((file, reason) for file, reason in summary.skipped)
        return Shelf(folder, summary.distinct, library.status(), skipped, tuple(library.notices), library.shared)
    except InputError as error:
        return Shelf(folder, status="unusable", notices=(str(error),))
