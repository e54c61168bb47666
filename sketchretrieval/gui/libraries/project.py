"""What "Index library" and "Add a folder" take in, and what they ask first."""

import tempfile
from pathlib import Path
from typing import Any

import FreeCAD
import FreeCADGui
from PySide import QtWidgets

from sketchretrieval.errors import InputError
from sketchretrieval.gui.session import Session
from sketchretrieval.gui.widgets import ask, tr
from sketchretrieval.service.requests.libraries import IsHuge, Unsaved


def index_project(session: Session) -> None:
    """Index the folder of the active document (or else of another saved one), and the open documents."""
    documents = [FreeCAD.ActiveDocument, *FreeCAD.listDocuments().values()]
    file = next((document.FileName for document in documents if document and document.FileName), None)
    folder = Path(file).parent if file else _choose_folder(session)
    if folder:
        _index(session, folder, with_documents=True)


def add_folder(session: Session) -> None:
    if folder := _choose_folder(session):
        _index(session, folder, with_documents=False)


def _choose_folder(session: Session) -> Path | None:
    window, last = FreeCADGui.getMainWindow(), next(reversed(session.states), "")
    folder = QtWidgets.QFileDialog.getExistingDirectory(window, tr("Choose a folder of parts"), last)
    return Path(folder) if folder else None


def _index(session: Session, folder: Path, *, with_documents: bool) -> None:
    known = session.holder(folder)
    library = known or str(folder.resolve())

    def begin(huge: bool) -> None:
        question = tr("{folder} holds far more than a library of parts, and may take long to index. Index it all?")
        if not huge or ask(question.format(folder=library), tr("Index")):
            session.index([library], _snapshots(session, library) if with_documents else ())

    if known:
        begin(False)
    else:
        session.connection.call(IsHuge(library), done=begin)


def _snapshots(session: Session, library: str) -> list[Unsaved]:
    """Copies of the open documents that differ from every library's files. The backend deletes each after reading."""
    from sketchretrieval.cad import live

    found = []
    for document in FreeCAD.listDocuments().values():
        file = Path(document.FileName)
        stored = document.FileName and (session.holder(file) or file.resolve().is_relative_to(library))
        if document.Objects and not (document.Temporary or document.Partial) and (not stored or _modified(document)):
            try:
                snapshot = live.snapshot(document, Path(tempfile.mkdtemp(dir=FreeCAD.getTempPath())))
            except (InputError, OSError) as error:
                session.say(f"{document.Label}: {error}")
            else:
                found.append(Unsaved(document.Name, document.FileName, str(snapshot)))
    return found


def _modified(document: Any) -> bool:
    return FreeCADGui.getDocument(document.Name).Modified
