"""Putting an indexed part into a document, as native objects and in one undo step."""

from collections.abc import Callable, Mapping, Sequence

import FreeCAD

from sketchretrieval.cad import documents, source
from sketchretrieval.cad.aliases import Document, DocumentObject, Target
from sketchretrieval.cad.insert import joints
from sketchretrieval.cad.insert.bringing import MODES, Order, plain_adder, views_of
from sketchretrieval.cad.insert.placing import Place, Placer
from sketchretrieval.cad.insert.spot import Spot
from sketchretrieval.parts import Part

__all__ = ["MODES", "insert", "open_source", "put"]


def insert(
    part: Part,
    document: Document = None,
    mode: str = "copy",
    *,
    target: Target | None = None,
    at: Sequence[float] | None = None,
    flip: bool = False,
    turn: int = 0,
    container: DocumentObject = None,
    as_body: bool = False,
    notify: Callable[[str], None] | None = None,
    dimensions: Mapping[str, float] | None = None,
    progress: Callable[[float], None] | None = None,
) -> DocumentObject:
    """Insert `part` into `document` (the active one, or a new one) and return its top object.

    "copy" brings the whole history, "link" makes an `App::Link` to the source, and "shape" one plain solid, which
    `as_body` makes the base of a new Body. "editable" makes a Body of native features from a solid that has no
    history, and is taken by itself when `dimensions` (see `sr.dimensions`) are given. `progress` is called often with
    the share done, and cancels by raising.

    `target` is a selection, as an object and a subname: the part goes into that hole or pocket, onto that shaft, or
    onto that face with its holes lined up. `flip` turns it end for end, and `turn` by so many steps about the axis.
    Otherwise it goes to the point `at`, or beside what exists.

    It joins `container`, by default the active Part or Assembly. In an Assembly it is a link to the document's one
    copy of the part, with a joint to what it rests on. `notify` (by default the report view) is told when the part
    does not fit, and why a history could not be used. After an `InputError` the document is as it was.
    """
    order = Order(
        part,
        document,
        mode,
        target=target,
        container=container,
        as_body=as_body,
        notify=notify,
        dimensions=dimensions,
        progress=progress,
    )
    placer = order.placer()
    place = placer.place(Spot(target, at, flip, turn))
    order.warn_of([place])
    return put(order, place, placer)


def put(order: Order, place: Place, placer: Placer) -> DocumentObject:
    """The second half of `insert`, for a caller that looks at the place first."""
    if order.mode == "link" or joints.is_assembly(order.container):
        return order.as_instances(f"Insert {order.part.name}", [place], placer)[0]
    return order.as_copy(place)


def open_source(part: Part) -> Document:
    """Show the document that a part comes from, and return it. Other formats are imported into a new one."""
    if not source.is_native(part):
        pieces = source.shown(part)
        document = FreeCAD.newDocument(part.path.stem)
        plain_adder(part, "copy", False)(document, pieces).Label = part.label
        document.recompute()
        return document
    document = source.open_document(part) if part.document else documents.opened(part.path)
    FreeCAD.setActiveDocument(document.Name)
    if FreeCAD.GuiUp and not views_of(document):
        FreeCAD.Gui.runCommand("Std_ViewCreate")  # FreeCAD 1.0 has no call that gives a hidden document a view.
        for view in views_of(document):
            view.fitAll()
    return document
