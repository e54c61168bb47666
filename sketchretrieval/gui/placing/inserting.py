"""Inserting, filling and replacing from the window: what to ask first, and showing the result."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import FreeCAD
import FreeCADGui

from sketchretrieval.cad.aliases import Document, DocumentObject
from sketchretrieval.cad.insert.spot import Spot
from sketchretrieval.errors import InputError
from sketchretrieval.gui.placing import keyboard, misfit
from sketchretrieval.gui.placing.pointing import (
    select,
    selected_parts,
    selected_site,
    selected_spot,
    selected_target,
    spot_at,
)
from sketchretrieval.gui.resizing.progress import watched
from sketchretrieval.gui.widgets import ask, tr

if TYPE_CHECKING:
    from sketchretrieval.cad.insert.bringing import Order
    from sketchretrieval.cad.insert.placing import Place, Placer
    from sketchretrieval.parts import Part

__all__ = ["Spot", "select", "selected_site", "selected_spot", "selected_target", "spot_at"]

Say = Callable[[str], None]
Sizes = Mapping[str, float] | None


def insert(
    part: Part, mode: str, say: Say, spot: Spot | None = None, call: misfit.Call | None = None, dimensions: Sizes = None
) -> Part | None:
    """Insert in one of `preferences.insert_modes`, at the selection unless a spot is given, or say why not.

    Returns the part that went in. If it does not fit, the user may take another size, which `call` finds.
    """
    from sketchretrieval.cad.insert.insert import put

    spot = spot or Spot(selected_spot().target)
    first = not (FreeCAD.ActiveDocument and FreeCAD.ActiveDocument.Objects)
    job = _Job(lambda placer: [placer.place(spot)], lambda order, placer, places: [put(order, places[0], placer)], spot)
    inserted = job.run(part, mode, say, call, dimensions)
    view = FreeCADGui.ActiveDocument and FreeCADGui.ActiveDocument.ActiveView
    if inserted and hasattr(view, "fitAll") and (first or spot == Spot()):  # What was pointed at is in view already.
        if first:
            view.viewIsometric()
        view.fitAll()
    return inserted


def fill(
    part: Part, mode: str, say: Say, spot: Spot | None = None, call: misfit.Call | None = None, dimensions: Sizes = None
) -> Part | None:
    """As `insert`, into every hole like the selected one, or like the one that the selected part is in."""
    from sketchretrieval.cad.insert.fill import places

    def put(order: Order, placer: Placer, found: list[Place]) -> list[DocumentObject]:
        return order.as_instances(tr("Fill with {name}").format(name=order.part.name), found, placer)

    spot = spot or selected_target()
    return _Job(lambda placer: places(placer, spot), put, spot).run(part, mode, say, call, dimensions)


def replace(part: Part, say: Say, call: misfit.Call | None = None, dimensions: Sizes = None) -> Part | None:
    """As `insert`, in place of the selected parts."""
    from sketchretrieval.cad.insert.replace import places, swap

    if not (olds := selected_parts()):
        say(tr("First select the inserted parts to replace."))
        return None
    job = _Job(lambda placer: places(placer, olds), lambda order, _, found: swap(order, olds, found), without=olds)
    return job.run(part, "copy", say, call, dimensions)


def replaceable() -> int:
    """How many inserted parts are selected."""
    return len(selected_parts())


def open_source(part: Part, say: Say) -> None:
    from sketchretrieval.cad.insert import insert

    try:
        insert.open_source(part)
    except InputError as error:
        say(str(error))


def require_no_task() -> None:
    """An open task has an undo step of its own under way, which ours must not join."""
    edited = _edited()
    if edited is not None and edited.isDerivedFrom("Sketcher::SketchObject"):
        raise InputError(tr("Close the sketch “{name}” first: it is open for editing.").format(name=edited.Label))
    if FreeCADGui.Control.activeDialog() or (edited is not None and not edited.isDerivedFrom("App::Part")):
        raise InputError(tr("Close the open task first."))


class _Job:
    """Finds a part's places, asks if it does not fit them, and puts it there."""

    def __init__(
        self,
        find: Callable[[Placer], list[Place]],
        put: Callable[[Order, Placer, list[Place]], list[DocumentObject]],
        spot: Spot | None = None,
        without: Sequence[DocumentObject] = (),
    ) -> None:
        self._find, self._put, self._target, self._without = find, put, spot and spot.target, without

    @keyboard.kept()
    def run(self, part: Part, mode: str, say: Say, call: misfit.Call | None, dimensions: Sizes) -> Part | None:
        try:
            require_no_task()
            document = FreeCAD.ActiveDocument or FreeCAD.newDocument()
            if mode == "link" and not dimensions and not document.FileName and not _offer_to_save(document):
                return None
            return self._attempt(part, document, mode, say, call, dimensions)
        except InputError as error:
            say(str(error))
            return None

    def _attempt(
        self, part: Part, document: Document, mode: str, say: Say, call: misfit.Call | None, dimensions: Sizes
    ) -> Part | None:
        from sketchretrieval.cad.insert.bringing import Order

        text, as_body = tr("Inserting “{name}”…").format(name=part.name), mode == "body"
        with watched(text) as progress:
            order = Order(
                part,
                document,
                "shape" if as_body else mode,
                target=self._target,
                as_body=as_body,
                notify=say,
                dimensions=dimensions,
                progress=progress,
            )
            placer = order.placer(self._without)
            places = self._find(placer)
        if wrong := next((place for place in places if place.misfit), None):
            chosen = misfit.choose(part, wrong.misfit, wrong.site, call)
            if chosen is not part:
                return chosen and self._attempt(chosen, document, mode, say, call, None)
        with watched(text) as progress:
            order.watch(progress)
            select(*self._put(order, placer, places))
        return part


def _edited() -> DocumentObject:
    """The object that is open for editing, as an active Assembly is. Its view provider has no `Object` to ask."""
    window = FreeCADGui.ActiveDocument
    provider = window and window.getInEdit()
    return provider and next((obj for obj in window.Document.Objects if obj.ViewObject is provider), None)


def _offer_to_save(document: Document) -> bool:
    if ask(tr("A link can only go into a saved document. Save “{name}” now?").format(name=document.Label), tr("Save")):
        FreeCADGui.runCommand("Std_Save")
    return bool(document.FileName)
