"""What the panel's pages share: the backend, the state of the libraries, and the work of keeping them current."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import FreeCAD
from PySide import QtCore

from sketchretrieval.cad import paths
from sketchretrieval.errors import InputError
from sketchretrieval.gui import preferences
from sketchretrieval.gui.backend.values import Progress, Shelf, Unsaved
from sketchretrieval.gui.link import Link
from sketchretrieval.gui.widgets import sentence, tr

ARRIVALS_MS = 1500  # While indexing, how often the results take in the new parts.


class Session(QtCore.QObject):
    changed = QtCore.Signal()  # Any of the attributes below.
    started = QtCore.Signal()
    parts_changed = QtCore.Signal()
    said = QtCore.Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.shelves: dict[str, Shelf] = {}
        self.progress: Progress | None = None
        self.missing: dict[str, str] = {}
        self.failure = ""
        self.link = Link()
        self.link.problem.connect(self.say)
        self.link.news.connect(self._hear)
        self.link.missing.connect(lambda missing: self._halt(missing, ""))
        self.link.stopped.connect(lambda cause: self._halt({}, cause or tr("It gave no reason.")))
        self._arrivals = QtCore.QTimer(self, singleShot=True, interval=ARRIVALS_MS)
        self._arrivals.timeout.connect(self.parts_changed)
        self._observer = _Documents(self)
        FreeCAD.addDocumentObserver(self._observer)

    def start(self) -> None:
        self.missing, self.failure, self.progress = {}, "", None
        try:
            self.link.start()
        except (InputError, OSError) as error:
            self.failure = str(error)
        self.use(preferences.folders())
        self.started.emit()

    def close(self) -> None:
        FreeCAD.removeDocumentObserver(self._observer)
        self.link.stop()

    def say(self, text: str) -> None:
        self.said.emit(sentence(text))

    def holder(self, path: Path) -> str | None:
        """The library whose folder holds this path."""
        return next((folder for folder in self.shelves if path.resolve().is_relative_to(folder)), None)

    def use(self, folders: list[str]) -> None:
        """Search these libraries, now and after the next start."""
        if folders != preferences.folders():
            preferences.put_folders(folders)
        self.shelves = {folder: self.shelves.get(folder, Shelf(folder)) for folder in folders}
        self.link.call("use", folders, lane="now")
        self.changed.emit()
        self.parts_changed.emit()
        self.check()

    def index(self, folders: Sequence[str], unsaved: Sequence[Unsaved] = ()) -> None:
        """Bring folders up to date, adding those that are new. The first also takes the unsaved shapes."""
        self._add(folders)
        self._work(Progress(folders[0]), "index", folders, unsaved, preferences.get("Workers") or None)

    def add_samples(self) -> None:
        folder = str((paths.data_dir() / "Samples").resolve())
        self._add([folder])
        self._work(Progress(folder, building=True), "samples", folder, preferences.get("Workers") or None)

    def remove(self, folder: str) -> None:
        if self.progress and self.progress.folder == folder:
            self.cancel()
        self.use([other for other in self.shelves if other != folder])
        self.link.call("forget", folder, lane="index", done=lambda _: self._finished([]), refused=self._failed)

    def cancel(self) -> None:
        self.link.call("cancel", lane="now")

    def check(self) -> None:
        """Find out whether the libraries' folders have changed."""
        self.link.latest("shelves", done=self._take)

    def edited(self, method: str, *arguments: object) -> None:
        """Call a method of the backend that changes a few parts."""

        def done(changed: list[Shelf]) -> None:
            if changed:
                self._finished(changed)

        self.link.call(method, *arguments, lane="edits", done=done)

    def _add(self, folders: Sequence[str]) -> None:
        if not set(folders) <= set(self.shelves):
            self.use(list(dict.fromkeys([*self.shelves, *folders])))

    def _work(self, progress: Progress, method: str, *arguments: object) -> None:
        if self.link.process:
            self.progress = self.progress or progress
            self.link.call(method, *arguments, lane="index", done=self._finished, refused=self._failed)
            self.changed.emit()

    def _hear(self, progress: Progress) -> None:
        if self.link.running("index"):
            self.progress = progress
            self.changed.emit()
            if not progress.building and not self._arrivals.isActive():
                self._arrivals.start()

    def _failed(self, cause: str) -> None:
        self.say(cause)
        self._finished([])
        self.check()

    def _finished(self, shelves: list[Shelf]) -> None:
        if not self.link.running("index"):
            self.progress = None
            self._arrivals.stop()
        self._take(shelves)
        self.parts_changed.emit()

    def _take(self, shelves: list[Shelf]) -> None:
        for shelf in shelves:
            if shelf.folder in self.shelves:
                for notice in set(shelf.notices) - set(self.shelves[shelf.folder].notices):
                    self.say(notice)
                self.shelves[shelf.folder] = shelf
        self.changed.emit()

    def _halt(self, missing: dict[str, str], failure: str) -> None:
        self.missing, self.failure, self.progress = missing, failure, None
        self.say("")
        self.changed.emit()


class _Documents:
    """FreeCAD calls only the slots that an observer has, so this costs nothing while the user models."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def slotFinishSaveDocument(self, document: Any, file: str) -> None:
        if preferences.get("UpdateOnSave") and Path(file) == Path(document.FileName):
            self._session.edited("saved", document.Name, file)

    def slotDeletedDocument(self, document: Any) -> None:
        self._session.edited("closed", document.Name)
