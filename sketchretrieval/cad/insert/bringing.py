"""Bringing a part's geometry into a document in one undo step: as a copy, or as the original of instances."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

import FreeCAD

from sketchretrieval.cad import documents, source
from sketchretrieval.cad.aliases import Document, DocumentObject, Placement, Target
from sketchretrieval.cad.insert import history, instances, joints, labels, linking, plain
from sketchretrieval.cad.insert.placing import Place, Placer
from sketchretrieval.cad.measure import layout
from sketchretrieval.cad.pieces import Piece
from sketchretrieval.cad.rebuild.editable import Editable
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part

MODES = ("copy", "editable", "link", "shape")
VIEW = "Gui::View3DInventor"

Result = TypeVar("Result")


class Order:
    """A part that is wanted in a document. The arguments are those of `insert`."""

    def __init__(
        self,
        part: Part,
        document: Document = None,
        mode: str = "copy",
        *,
        target: Target | None = None,
        container: DocumentObject = None,
        as_body: bool = False,
        notify: Callable[[str], None] | None = None,
        dimensions: Mapping[str, float] | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> None:
        if mode not in MODES:
            raise InputError(f"the mode is one of {', '.join(MODES)}, not {mode!r}")
        self.part, self.mode, self.as_body, self.notify = part, mode, as_body, notify or documents.warn
        self.pieces, self._progress = source.shown(part), progress or (lambda share: None)
        self.editable = Editable(part, self.pieces, dimensions, progress) if dimensions or mode == "editable" else None
        if self.editable:
            self.mode, self.pieces = "editable", self.editable.pieces
        self.document = document or (target and target[0].Document) or FreeCAD.ActiveDocument or FreeCAD.newDocument()
        self.container = container or _active_container(self.document) or _assembly_around(target)

    def placer(self, without: Sequence[DocumentObject] = ()) -> Placer:
        placer = Placer(layout.exact_mesh(self.pieces), self.document, without)
        placer.progress = self._progress
        return placer

    def watch(self, progress: Callable[[float], None]) -> None:
        """Report the rest of the work to another function."""
        self._progress = progress
        if self.editable:
            self.editable.progress = progress

    def warn_of(self, places: Sequence[Place]) -> None:
        for misfit in dict.fromkeys(place.misfit for place in places if place.misfit):
            self.notify(f"“{self.part.name}” does not fit there: {misfit}.")

    def as_copy(self, place: Place) -> DocumentObject:
        """The part's own objects, in the container."""

        def finish(obj: DocumentObject) -> DocumentObject:
            instances.remember(obj, place.spot)
            if self.container is not None:
                self.container.addObject(obj)
            return obj

        move = place.move and layout.frame_of(self.container).inverse() * place.move
        return self._copy(f"Insert {self.part.name}", move, finish)

    def as_instances(self, title: str, places: Sequence[Place], placer: Placer) -> list[DocumentObject]:
        """A link at each place, in the container. In an Assembly each is fixed to what it rests on."""

        anchors = [joints.anchor(self.container, place, placer.surveyor) for place in places]

        def one(original: DocumentObject, place: Place, anchor: joints.Anchor | None) -> DocumentObject:
            link = instances.add(self.document, original, self.part)
            if place.move is not None:
                link.Placement = layout.frame_of(self.container).inverse() * place.move * link.Placement
            instances.remember(link, place.spot)
            if self.container is not None:
                self.container.addObject(link)
            if anchor:
                joints.join(self.container, link, anchor)
            return link

        return self.with_original(title, lambda original: list(map(partial(one, original), places, anchors)))

    def with_original(self, title: str, use: Callable[[DocumentObject], Result]) -> Result:
        """Call `use` within the undo step, with the object to link to: the source's own, or the document's one copy."""
        part = self.part
        if self.mode == "link":
            with documents.tidy(keep=True):
                linked, drifts = linking.linkable(part, self.pieces, self.document, self.container)
                result = self._commit(title, lambda: use(linked), linking.guard(part, linked))
            if drifts:
                self.notify(
                    f"{part.file} gives another shape when it is recomputed, and so will this link; a copy would not."
                )
            return result
        key = instances.key(self.pieces, part.name, self.mode, self.as_body)
        if (original := instances.original(self.document, key)) is not None:
            return self._commit(title, lambda: use(original))
        return self._copy(title, None, lambda obj: use(instances.shelve(obj, key)))

    def _copy(self, title: str, move: Placement, finish: Callable[[DocumentObject], Result]) -> Result:
        part = self.part

        def named(obj: DocumentObject) -> Result:
            labels.give(obj, part.name)
            source.record(obj, part)
            return finish(obj)

        def commit(add: Callable[[], DocumentObject]) -> Result:
            return self._commit(title, lambda: named(add()))

        def plainly() -> DocumentObject:
            obj = plain_adder(part, self.mode, self.as_body)(self.document, self.pieces)
            if move is not None:
                obj.Placement = move * obj.Placement
            return obj

        if self.editable:
            with self.editable.adder(self.document, move) as add:
                result = commit(add)
            if self.editable.note:
                self.notify(self.editable.note)
            return result
        if self.mode == "copy" and source.is_native(part):
            try:
                result, frozen = history.copy(part, self.pieces, move, self.document, commit, self._progress)
            except InputError as error:
                self._progress(1)  # It raises again if that was the user's Cancel.
                self.notify(f"“{part.name}” is inserted without its history: {error}.")
            else:
                if frozen:
                    self.notify(
                        f"“{part.name}” has its saved values in place of formulas, which now give another shape."
                    )
                return result
        return commit(plainly)

    def _commit(self, title: str, change: Callable[[], Result], check: Callable[[], None] = lambda: None) -> Result:
        with documents.transaction(self.document, title) as added:
            result = change()
            changed = [*added(), *(result if isinstance(result, list) else ()), self.container]
            changed.append(self.document.getObject(instances.SHELF))
            self.document.recompute([obj for obj in changed if obj is not None])
            check()
        return result


def plain_adder(part: Part, mode: str, as_body: bool) -> Callable[[Document, list[Piece]], DocumentObject]:
    if mode == "shape":
        return plain.add_body if as_body else plain.add_shape
    return plain.add_mesh if part.kind == "mesh" else plain.add_shape


def views_of(document: Document) -> list:
    """The document's 3D views, if there is a window."""
    return FreeCAD.Gui.getDocument(document.Name).mdiViewsOfType(VIEW) if FreeCAD.GuiUp else []


def _active_container(document: Document) -> DocumentObject:
    actives = (view.getActiveObject(key) for view in views_of(document) for key in ("assembly", "part"))
    return next((active for active in actives if active is not None and active.Document is document), None)


def _assembly_around(target: Target | None) -> DocumentObject:
    return next(filter(joints.is_assembly, layout.placed(*target).chain[:-1] if target else ()), None)
