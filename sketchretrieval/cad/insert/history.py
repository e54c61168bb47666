"""Copying a part with its history, which counts only if recomputing it gives the shape that was shown."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import FreeCAD

from sketchretrieval.cad import documents, live, source
from sketchretrieval.cad.aliases import Document, DocumentObject, Placement
from sketchretrieval.cad.archive import Archive
from sketchretrieval.cad.insert import arranging, recomputing, repair
from sketchretrieval.cad.insert.recomputing import Progress, needed
from sketchretrieval.cad.insert.references import Numbering
from sketchretrieval.cad.pieces import Piece, matrix_of, placed
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part

Result = TypeVar("Result")


class _Mismatch(InputError):
    """A history fails, or gives another shape. It may yet do if it is prepared otherwise."""

    is_renumbered = False  # Whether some face or edge that it refers to could not be followed.


def _unwatched(share: float) -> None:
    pass


def copy(
    part: Part,
    shown: Sequence[Piece],
    move: Placement,
    document: Document,
    commit: Callable[[Callable[[], DocumentObject]], Result],
    progress: Progress = _unwatched,
) -> tuple[Result, bool]:
    """Copy a part into `document`, moved by `move`. Returns what `commit` does, and whether the copy is frozen.

    `commit` is given a function that adds the objects and returns the top one; it must undo all if that raises. It may
    be called again, since the quickest way is tried first. A part that other files drive may be out of step with them,
    and is then frozen: it keeps its history with the values that it was saved with. `progress` is told the share done.
    An `InputError` says why the history does not give the `shown` shape.
    """
    if move is not None:
        shown = placed(shown, matrix_of(move))

    def attempt(obj: DocumentObject, frozen: bool) -> tuple[Result, bool]:
        with documents.scratch() as before, documents.scratch() as after:
            prepared = _prepared(obj, move, frozen, before)
            return commit(partial(_add, prepared, shown, document, after, progress)), frozen

    with _opened(part) as (obj, ours):
        _require_workbenches(needed(obj))
        is_driven = any(step.ExpressionEngine for step in needed(obj)) and len(_homes(needed(obj))) > 1
        try:
            try:
                return attempt(obj, False)
            except _Mismatch as mismatch:
                if not (mismatch.is_renumbered and _old(ours)):
                    raise
            _renew(obj, ours, progress)
            return attempt(obj, False)
        except _Mismatch:
            if not is_driven:
                raise
    with _opened(part) as (obj, ours):
        repair.freeze(ours)
        _renew(obj, [step for step in needed(obj) if step in ours], progress)
        return attempt(obj, True)


@contextmanager
def original(part: Part) -> Iterator[DocumentObject]:
    """The part's own object, brought up to date with this FreeCAD, its document open for the time being."""
    with _opened(part) as (obj, ours):
        _renew(obj, ours, _unwatched)
        yield obj


@contextmanager
def staged(part: Part, shown: Sequence[Piece], move: Placement) -> Iterator[tuple[DocumentObject, bool]]:
    """As `copy` gives it, but alone in a scratch document, where it can be tried and changed before `transfer`."""

    def commit(add: Callable[[], DocumentObject]) -> DocumentObject:
        with documents.transaction(scratch, "Copy"):
            return add()

    with documents.scratch() as scratch:
        yield copy(part, shown, move, scratch, commit)


def transfer(top: DocumentObject, document: Document) -> DocumentObject:
    """Copy all of a staged part's document into `document`, and return its top object there."""
    top, copies = _duplicate(FreeCAD.getDependentObjects(top.Document.Objects, 1), top, document)
    recomputing.recompute(copies, _unwatched)
    recomputing.settle(copies, _unwatched)
    _require_valid(copies)
    return top


@contextmanager
def _opened(part: Part) -> Iterator[tuple[DocumentObject, list[DocumentObject]]]:
    """The part's own object, and those of the objects that it needs which the user does not have open."""
    theirs = set(FreeCAD.listDocuments())
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, documents.tidy():
        if part.document:
            document = source.open_document(part)
        else:
            # A private copy does not collide with the same file open and edited, but would lose its relative links.
            alone = not Archive.read(part.path).links_out
            document = documents.opened(
                shutil.copyfile(part.path, Path(folder, part.path.name)) if alone else part.path
            )
        obj = source.object_in(document, part)
        yield obj, [step for step in needed(obj) if step.Document.Name not in theirs]


def _renew(obj: DocumentObject, ours: list[DocumentObject], progress: Progress) -> None:
    """In the document that they were saved in, FreeCAD itself renews references to old face and edge numbers."""
    if old := _old(ours):
        repair.modernise(old)
        if len(ours) == len(needed(obj)):
            recomputing.recompute(ours, progress)


def _old(steps: list[DocumentObject]) -> list[DocumentObject]:
    current = ".".join(FreeCAD.Version()[:2])
    return [step for step in steps if not step.Document.getProgramVersion().startswith(current)]


def _homes(steps: list[DocumentObject]) -> set[Document]:
    return {step.Document for step in steps}


def _prepared(obj: DocumentObject, move: Placement, frozen: bool, scratch: Document) -> DocumentObject:
    """A copy in `scratch` as it is to arrive. FreeCAD crashes on undoing a step that made an object and removed it."""
    steps = needed(obj)
    top, copies = _duplicate(steps, obj, scratch)
    source.credit(steps, copies, obj)
    if frozen:
        repair.freeze(copies)
    if top.getParentGeoFeatureGroup() in needed(top):
        raise InputError("its history depends on the assembly around it")
    repair.modernise(needed(top))
    return arranging.arranged(repair.embody(top), move)


def _add(
    prepared: DocumentObject, shown: Sequence[Piece], document: Document, scratch: Document, progress: Progress
) -> DocumentObject:
    top, copies = _duplicate(needed(prepared), prepared, document)
    numbering = Numbering(copies)
    recomputing.recompute(copies, lambda share: progress(share / 2), numbering)
    try:
        _require_shape(top, shown, scratch)
    except _Mismatch as mismatch:
        mismatch.is_renumbered = not numbering.is_complete
        raise
    if recomputing.settle(copies, lambda share: progress((1 + share) / 2)):
        _require_valid(copies)
    return top


def _duplicate(
    steps: list[DocumentObject], top: DocumentObject, document: Document
) -> tuple[DocumentObject, list[DocumentObject]]:
    """Copy `steps` together, so that their links and expressions lead to each other; and give the copy of `top`."""
    try:
        copies = list(document.copyObject(steps, False))
    except RuntimeError as error:
        raise InputError(f"FreeCAD cannot copy its history ({error})") from error
    return copies[steps.index(top)], copies


def _require_shape(top: DocumentObject, shown: Sequence[Piece], scratch: Document) -> None:
    """Read as a file would be, from a document that holds nothing else."""
    _require_valid(needed(top))
    alone = _duplicate(needed(top), top, scratch)[0]
    if not source.same(shown, source.pieces_in(live.archive_of(scratch), alone.Name)):
        raise _Mismatch("its history now gives another shape than the one that was indexed")


def _require_valid(steps: list[DocumentObject]) -> None:
    if failed := next((step for step in steps if not step.isValid()), None):
        raise _Mismatch(f"“{failed.Label}” does not recompute ({' '.join(failed.getStatusString().split())})")


def _require_workbenches(steps: list[DocumentObject]) -> None:
    """An object whose module could not be imported keeps its shape, but has lost the code that would recompute it."""
    orphans = [step for step in steps if getattr(step, "Proxy", True) is None and step.Document.FileName]
    archives = {home: Archive.read(Path(home.FileName)) for home in _homes(orphans)}
    for step in orphans:
        saved = archives[step.Document].objects.get(step.Name)
        if saved and (module := saved.text("Proxy", "module")):
            raise InputError(f"“{step.Label}” needs a workbench that is not installed (its module is {module})")
