"""Putting an indexed part into a document, as native objects and in one undo step."""

from collections.abc import Callable, Sequence
from typing import Any

import FreeCAD

from sketchretrieval.cad import documents, source
from sketchretrieval.cad.insert import history, labels, linking, placing, plain
from sketchretrieval.cad.pieces import Piece
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part

MODES = ("copy", "link", "shape")
_VIEW = "Gui::View3DInventor"


def insert(
    part: Part,
    document: Any = None,
    mode: str = "copy",
    *,
    target: tuple[Any, str] | None = None,
    at: Sequence[float] | None = None,
    container: Any = None,
    as_body: bool = False,
    notify: Callable[[str], None] | None = None,
) -> Any:
    """Insert `part` into `document` (the active one, or a new one) and return its top object.

    "copy" brings the whole history, "link" makes an `App::Link` to the source, and "shape" one plain solid, which
    `as_body` makes the base of a new Body. `target` is a selection, as an object and a subname: the part is put on
    that planar face or into that circular edge. Otherwise it goes to the point `at`, or beside what exists. It joins
    `container`, by default the active Part or Assembly. When a history cannot be used, the stored shape is inserted
    and `notify` (by default the report view) is told why. After an `InputError` the document is as it was.
    """
    if mode not in MODES:
        raise InputError(f"the mode is one of {', '.join(MODES)}, not {mode!r}")
    pieces, notify = source.shown(part), notify or documents.warn
    document = document or FreeCAD.ActiveDocument or FreeCAD.newDocument()
    container = container or _active_container(document)
    move = placing.move(pieces, document, target, at)
    if move is not None:
        move = placing.frame_of(container).inverse() * move

    def commit(add: Callable[[], Any], move: Any, check: Callable[[], None] = lambda: None) -> Any:
        with documents.transaction(document, f"Insert {part.name}") as added:
            obj = add()
            if move is not None:
                obj.Placement = move * obj.Placement
            labels.give(obj, part.name)
            source.record(obj, part)
            new = added()
            if container is not None:
                container.addObject(obj)
            document.recompute([*new, container] if container else new)
            check()
        return obj

    if mode == "link":
        with documents.tidy(keep=True):
            linked, drifts = linking.linkable(part, pieces, document, container)
            obj = commit(lambda: linking.add_link(document, linked), move, linking.guard(part, linked))
        if drifts:
            notify(f"{part.file} gives another shape when it is recomputed, and so will this link; a copy would not.")
        return obj
    if mode == "copy" and source.is_native(part):
        try:
            with history.staged(part, pieces, move) as (root, frozen):
                obj = commit(lambda: history.transfer(root, document), None)
        except InputError as error:
            notify(f"“{part.name}” is inserted without its history: {error}.")
        else:
            if frozen:
                notify(f"“{part.name}” has its saved values in place of formulas, which now give another shape.")
            return obj
    add = _plain_adder(part, mode, as_body)
    return commit(lambda: add(document, pieces), move)


def open_source(part: Part) -> Any:
    """Show the document that a part comes from, and return it. Other formats are imported into a new one."""
    if not source.is_native(part):
        pieces = source.shown(part)
        document = FreeCAD.newDocument(part.path.stem)
        _plain_adder(part, "copy", False)(document, pieces).Label = part.label
        document.recompute()
        return document
    document = source.open_document(part) if part.document else documents.opened(part.path)
    FreeCAD.setActiveDocument(document.Name)
    window = _window(document)
    if window and not window.mdiViewsOfType(_VIEW):
        FreeCAD.Gui.runCommand("Std_ViewCreate")  # FreeCAD 1.0 has no call that gives a hidden document a view.
        for view in window.mdiViewsOfType(_VIEW):
            view.fitAll()
    return document


def _plain_adder(part: Part, mode: str, as_body: bool) -> Callable[[Any, list[Piece]], Any]:
    if mode == "shape":
        return plain.add_body if as_body else plain.add_shape
    return plain.add_mesh if part.kind == "mesh" else plain.add_shape


def _active_container(document: Any) -> Any:
    window = _window(document)
    for view in window.mdiViewsOfType(_VIEW) if window else ():
        for key in ("assembly", "part"):
            active = view.getActiveObject(key)
            if active is not None and active.Document is document:
                return active
    return None


def _window(document: Any) -> Any:
    """The document's counterpart in FreeCAD's window, if there is a window."""
    return FreeCAD.Gui.getDocument(document.Name) if FreeCAD.GuiUp else None
