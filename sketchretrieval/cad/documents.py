"""Borrowing FreeCAD documents, and changing one in a single undo step."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import FreeCAD


@contextmanager
def scratch() -> Iterator[Any]:
    """An empty document that the user never sees."""
    with _tidy():
        yield FreeCAD.newDocument("Scratch", hidden=True, temp=True)


@contextmanager
def borrowed(path: Path) -> Iterator[Any]:
    """The document of a file. Whatever had to be opened for it is closed afterwards, and never saved."""
    with _tidy():
        yield opened(path)


def opened(path: Path) -> Any:
    """The document of a file, which is opened without a window if need be. The active document stays active."""
    with _same_active():
        return FreeCAD.openDocument(str(path), hidden=True)


@contextmanager
def transaction(document: Any, name: str) -> Iterator[None]:
    """One undo step; after an error, none, and the document is as it was."""
    document.UndoMode = 1
    document.openTransaction(name)
    try:
        yield
    except Exception:
        document.abortTransaction()
        raise
    document.commitTransaction()


@contextmanager
def _tidy() -> Iterator[None]:
    before = set(FreeCAD.listDocuments())
    with _same_active():
        try:
            yield
        finally:
            for name in FreeCAD.listDocuments().keys() - before:
                FreeCAD.closeDocument(name)


@contextmanager
def _same_active() -> Iterator[None]:
    active = FreeCAD.ActiveDocument
    try:
        yield
    finally:
        if active is not None:
            FreeCAD.setActiveDocument(active.Name)
