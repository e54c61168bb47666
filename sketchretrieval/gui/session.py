"""What the panel's pages share: the backend, the state of the libraries, and the work of keeping them current."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import FreeCAD
from PySide import QtCore

from sketchretrieval.cad import paths
from sketchretrieval.errors import InputError, MissingPackage
from sketchretrieval.gui import preferences
from sketchretrieval.gui.connection import Connection
from sketchretrieval.gui.widgets import Slot, sentence, tr
from sketchretrieval.service.protocol import Refusal, Request
from sketchretrieval.service.requests import libraries as requests
from sketchretrieval.service.requests.libraries import LibraryState, Progress, Unsaved

ARRIVALS_MS = 1500  # While indexing, how often the results take in the new parts.


class Session(QtCore.QObject):
    changed = QtCore.Signal()  # Any of the attributes below.
    started = QtCore.Signal()
    parts_changed = QtCore.Signal()
    said = QtCore.Signal(str)
    offered = QtCore.Signal(object, object)  # Packages to install, after what was said, and what to do then.

    def __init__(self) -> None:
        super().__init__()
        self.states: dict[str, LibraryState] = {}
        self.progress: Progress | None = None
        self.missing: dict[str, str] = {}
        self.failure = ""
        self.connection = Connection()
        self.connection.problem.connect(self.refuse)
        self.connection.news.connect(self._hear)
        self.connection.missing.connect(lambda missing: self._halt(missing, ""))
        self.connection.stopped.connect(lambda cause: self._halt({}, cause or tr("It gave no reason.")))
        self._arrivals = QtCore.QTimer(self, singleShot=True, interval=ARRIVALS_MS)
        self._arrivals.timeout.connect(self.parts_changed)
        self._observer = _Documents(self)
        FreeCAD.addDocumentObserver(self._observer)

    def start(self) -> None:
        self.missing, self.failure, self.progress = {}, "", None
        try:
            self.connection.start()
        except (InputError, OSError) as error:
            self.failure = str(error)
        self.use(preferences.folders())
        self.started.emit()

    def close(self) -> None:
        FreeCAD.removeDocumentObserver(self._observer)
        self.connection.stop()

    def say(self, text: str) -> None:
        self.said.emit(sentence(text))

    def refuse(self, refusal: Refusal, retry: Slot = lambda: None) -> None:
        """Say why, and offer to install the packages that would help."""
        self.say(refusal.message)
        self.offered.emit(refusal.packages, retry)

    def holder(self, path: Path) -> str | None:
        """The library whose folder holds this path."""
        return next((folder for folder in self.states if path.resolve().is_relative_to(folder)), None)

    def use(self, folders: list[str]) -> None:
        """Search these libraries, now and after the next start."""
        if folders != preferences.folders():
            preferences.put_folders(folders)
        self.states = {folder: self.states.get(folder, LibraryState(folder)) for folder in folders}
        self.connection.call(requests.UseLibraries(folders))
        self.changed.emit()
        self.parts_changed.emit()
        self.check()

    def index(self, folders: Sequence[str], unsaved: Sequence[Unsaved] = ()) -> None:
        """Bring folders up to date, adding those that are new. The first also takes the unsaved shapes."""
        self._add(folders)
        first = [document.FileName for document in FreeCAD.listDocuments().values() if document.FileName]
        self._work(Progress(folders[0]), requests.Index(folders, unsaved, preferences.get("Workers") or None, first))

    def add_samples(self) -> None:
        folder = str((paths.data_dir() / "Samples").resolve())
        self._add([folder])
        self._work(Progress(folder, building=True), requests.BuildSamples(folder, preferences.get("Workers") or None))

    def remove(self, folder: str) -> None:
        if self.progress and self.progress.folder == folder:
            self.cancel()
        self.use([other for other in self.states if other != folder])
        self.connection.call(requests.Forget(folder), done=lambda _: self._finished([]), refused=self._failed)

    def cancel(self) -> None:
        self.connection.call(requests.Cancel())

    def check(self) -> None:
        """Find out whether the libraries' folders have changed."""
        self.connection.latest(requests.GetStates(), done=self._take)

    def edited(self, request: Request[list[LibraryState]]) -> None:
        """Ask for a change to a few parts."""

        def done(changed: list[LibraryState]) -> None:
            if changed:
                self._finished(changed)

        self.connection.call(request, done=done)

    def _add(self, folders: Sequence[str]) -> None:
        if not set(folders) <= set(self.states):
            self.use(list(dict.fromkeys([*self.states, *folders])))

    def _work(self, progress: Progress, request: Request[list[LibraryState]]) -> None:
        if self.connection.process:
            self.progress = self.progress or progress
            self.connection.call(request, done=self._finished, refused=self._failed)
            self.changed.emit()

    def _hear(self, progress: Progress) -> None:
        if not self.connection.running(requests.INDEXING):
            self.progress = progress if progress.preparing and progress.done < progress.total else None
            self.changed.emit()
        elif not progress.preparing:
            self.progress = progress
            self.changed.emit()
            if not progress.building and not self._arrivals.isActive():
                self._arrivals.start()

    def _failed(self, refusal: Refusal) -> None:
        self.say(refusal.message)
        self._finished([])
        self.check()

    def _finished(self, states: list[LibraryState]) -> None:
        if not self.connection.running(requests.INDEXING):
            self.progress = None
            self._arrivals.stop()
        self._take(states)
        self.parts_changed.emit()

    def _take(self, states: list[LibraryState]) -> None:
        for state in states:
            if state.folder in self.states:
                for notice in set(state.notices) - set(self.states[state.folder].notices):
                    self.say(notice)
                if state.packages and not self.states[state.folder].packages:
                    self._offer(state)
                self.states[state.folder] = state
        self.changed.emit()

    def _offer(self, state: LibraryState) -> None:
        reasons = [reason for _, reason in state.skipped if state.packages[0] in reason]
        text = tr("{count:,} skipped: {reason}.").format(count=len(reasons), reason=reasons[0])
        self.refuse(Refusal(MissingPackage.code, text, state.packages), lambda: self.index([state.folder]))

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
            self._session.edited(requests.DocumentSaved(document.Name, file))

    def slotDeletedDocument(self, document: Any) -> None:
        self._session.edited(requests.DocumentClosed(document.Name))
