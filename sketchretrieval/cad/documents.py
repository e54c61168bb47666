"""Borrowing FreeCAD documents, and changing one in a single undo step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import FreeCAD

from sketchretrieval.cad import views
from sketchretrieval.cad.aliases import Document, DocumentObject
from sketchretrieval.cad.archive import Archive
from sketchretrieval.errors import InputError


@contextmanager
def tidy(keep: bool = False) -> Iterator[None]:
    """Close, unsaved, every document that is opened inside; with `keep`, only after an error."""
    before = set(FreeCAD.listDocuments())
    with _same_active():
        try:
            yield
            if keep:
                before = set(FreeCAD.listDocuments())
        finally:
            for name in FreeCAD.listDocuments().keys() - before:
                FreeCAD.closeDocument(name)


@contextmanager
def scratch() -> Iterator[Document]:
    """An empty document that the user never sees."""
    with tidy():
        with _same_active():
            # Asked for a temporary document's name again, FreeCAD would give that document.
            document = FreeCAD.newDocument(f"Scratch_{uuid4().hex}", hidden=True, temp=True)
        document.UndoMode = 0  # Or it would join the undo step of another document.
        yield document


def find(path: Path) -> Document:
    """The open document of a file, perhaps only partly loaded, or None."""
    documents = (document for document in FreeCAD.listDocuments().values() if document.FileName)
    return next((document for document in documents if Path(document.FileName).resolve() == path.resolve()), None)


def opened(path: Path) -> Document:
    """The document of a file, which is opened without a window if need be. The active document stays active."""
    # Opening it again would make FreeCAD forget which of the user's edits are still to be recomputed.
    if (document := find(path)) and not document.Partial:
        return document
    before = set(FreeCAD.listDocuments())
    with _same_active():
        try:
            document = FreeCAD.openDocument(str(path), hidden=True)
        except OSError as error:
            raise InputError(f"FreeCAD cannot open {path.name} ({error})") from error
    for name, other in FreeCAD.listDocuments().items():
        if name not in before and other.FileName:
            views.reveal(other, Archive.read(Path(other.FileName)))
    return document


@contextmanager
def transaction(document: Document, name: str) -> Iterator[Callable[[], list[DocumentObject]]]:
    """One undo step; after an error none, and the document is as it was. Yields a way to list the added objects."""
    before = {obj.Name for obj in document.Objects}
    document.UndoMode = 1
    document.openTransaction(name)
    try:
        yield lambda: [obj for obj in document.Objects if obj.Name not in before]
    except Exception:
        document.abortTransaction()
        raise
    document.commitTransaction()


def warn(message: str) -> None:
    """Tell the user through FreeCAD's report view."""
    FreeCAD.Console.PrintWarning(f"{message}\n")


@contextmanager
def _same_active() -> Iterator[None]:
    """By name, because a partly loaded document is replaced when it is opened in full."""
    name = FreeCAD.ActiveDocument and FreeCAD.ActiveDocument.Name
    try:
        yield
    finally:
        if name in FreeCAD.listDocuments():
            FreeCAD.setActiveDocument(name)
