"""A part with a history that can be edited and resized: its own if it has one, and otherwise one that is rebuilt."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import Part as Kernel

from sketchretrieval.cad import documents, source
from sketchretrieval.cad.aliases import Document, DocumentObject, Placement, Shape
from sketchretrieval.cad.insert import history
from sketchretrieval.cad.pieces import Piece, transformed
from sketchretrieval.cad.read import stored
from sketchretrieval.cad.rebuild import apart, plan, variables
from sketchretrieval.cad.rebuild.apart import Progress, unwatched
from sketchretrieval.cad.rebuild.plan import Plan
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Part

log = logging.getLogger(__name__)

SECONDS = 15.0  # For which the kernel may look for a history, or try a new size.
_KEPT = 16
_plans: dict[Part, Plan] = {}


def dimensions(part: Part) -> dict[str, float]:
    """What `insert` can change, the most useful first, in millimetres or degrees. A mesh has none."""
    pieces = source.shown(part)
    try:
        return {name: variable.value for name, variable in Editable(part, pieces).variables.items()}
    except NotOneSolid:
        return {}


class NotOneSolid(InputError):
    """Only one solid can be given a history."""


class Editable:
    """`pieces` is the part's geometry with the wanted `dimensions`. Values that give no valid solid are refused here.

    `plan` is None for a part that keeps its own history.
    """

    def __init__(
        self,
        part: Part,
        shown: Sequence[Piece],
        dimensions: Mapping[str, float] | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.part, self.shown, self.pieces, self.progress = part, shown, list(shown), progress or unwatched
        self.plan = _plans.get(part)
        if self.plan or not self._has_history(dimensions or {}):
            self.plan = self.plan or planned(solid_in(shown), self._stage(0, 0.6))
            remember(part, self.plan)
            self.variables = self.plan.variables
            self.changes = variables.checked(self.variables, dimensions or {})
            if self.changes:
                self.pieces = plan.pieces_of(_resized(self.plan, self.changes, self._stage(0.6, 0.7)))

    @property
    def note(self) -> str:
        """What the user should know of the result."""
        if not self.plan:
            return ""
        loose = sum(piece.geometry.native.countElement("Face") for piece in self.shown) - len(
            solid_in(self.shown).Faces
        )
        left_out = " The loose faces beside its solid are left out." * bool(loose)
        return (note(self.plan, self.part.name) + left_out).strip()

    @contextmanager
    def adder(self, document: Document, move: Placement) -> Iterator[Callable[[], DocumentObject]]:
        """A function that adds the part to `document`, moved by `move`, and returns its top object."""
        if self.plan:
            rebuilt, solid = self.plan, solid_in(self.pieces)
            yield lambda: add(
                rebuilt, solid, document, move, self.changes, self._stage(0.7, 1), self.shown[0].geometry.colours
            )
        else:
            with history.staged(self.part, self.shown, move) as (root, _):
                variables.change(root, variables.gathered(root), self.changes, self._stage(0.7, 1))
                yield lambda: history.transfer(root, document)

    def _has_history(self, wanted: Mapping[str, float]) -> bool:
        if not source.is_native(self.part):
            return False
        usable = False
        try:
            with history.staged(self.part, self.shown, None) as (root, _):
                self.variables = {name: slot.variable for name, slot in variables.found(root).items()}
                usable = bool(self.variables or root.Document.findObjects("Sketcher::SketchObject"))
                if usable and (changes := variables.checked(self.variables, wanted)):
                    variables.change(root, variables.gathered(root), changes, self._stage(0, 0.7))
                    self.pieces = plan.pieces_of(Kernel.getShape(root))
                self.changes = changes if usable else {}
        except InputError as error:
            if usable:
                raise
            log.info("the history of %s is rebuilt, since %s", self.part.name, error)
        return usable

    def _stage(self, start: float, end: float) -> Progress:
        return lambda share: self.progress(start + share * (end - start))


def remember(part: Part, found: Plan) -> None:
    """Keep a plan, from this process or another, so that it is not looked for again."""
    _plans[part] = found
    for old in list(_plans)[:-_KEPT]:
        del _plans[old]


def solid_in(pieces: Sequence[Piece]) -> Shape:
    if any(piece.geometry.is_mesh for piece in pieces):
        raise NotOneSolid("a mesh has no exact faces from which to rebuild a history; insert it as a copy")
    return only_solid(Kernel.makeCompound([transformed(piece.geometry.native, piece.matrix) for piece in pieces]))


def only_solid(shape: Shape) -> Shape:
    if len(shape.Solids) != 1:
        raise NotOneSolid(f"a Body is one solid, and this has {len(shape.Solids)} solids")
    return shape.Solids[0]


def planned(solid: Shape, progress: Progress = unwatched) -> Plan:
    """The best history that is found in time. At worst it is the solid itself, as a base feature."""
    brep = solid.exportBrepToString().encode()
    try:
        found = apart.run(_plan_of, brep, seconds=SECONDS, progress=progress)
    except apart.Stopped as error:
        log.info("no history was found: %s", error)
        found = None
    return found or Plan(np.eye(4), base=plan.baked(solid), imported=1.0)


def add(
    rebuilt: Plan,
    solid: Shape,
    document: Document,
    move: Placement,
    changes: Mapping[str, float],
    progress: Progress,
    colours: Sequence[tuple[float, float, float]] = (),
) -> DocumentObject:
    """The Body of a plan, checked to be `solid`."""
    body = plan.build(rebuilt, document, changes, progress)
    if rebuilt.steps and not plan.is_same(body.Shape, solid):
        raise InputError("its history gave another shape here than when it was tried; insert it as a copy")
    if move is not None:
        body.Placement = move * body.Placement
    if body.ViewObject and colours:
        body.ViewObject.ShapeColor = max(colours, key=list(colours).count)
    return body


def make_editable(
    obj: DocumentObject, progress: Progress = unwatched, notify: Callable[[str], None] = documents.warn
) -> DocumentObject:
    """Put a rebuilt Body in the place of an object's solid, in one undo step. The object stays, hidden."""
    shape = Kernel.getShape(obj)
    if shape.isNull():
        raise NotOneSolid(f"“{obj.Label}” has no solid")
    solid = only_solid(shape)
    found = planned(solid, lambda share: progress(0.7 * share))
    with documents.transaction(obj.Document, f"Make {obj.Label} editable"):
        colour = getattr(obj.ViewObject, "ShapeColor", None)
        body = add(
            found,
            solid,
            obj.Document,
            None,
            {},
            lambda share: progress(0.7 + 0.3 * share),
            [colour[:3]] if colour else (),
        )
        body.Label, obj.Visibility = f"{obj.Label} (editable)", False
        if (container := obj.getParentGeoFeatureGroup() or obj.getParentGroup()) is not None:
            container.addObject(body)
        obj.Document.recompute([body])
    if found.base:
        notify(note(found, obj.Label))
    return body


def note(found: Plan, name: str) -> str:
    """How much of a part stays an imported shape; nothing if none does."""
    if not found.base:
        return ""
    if not found.steps:
        return f"No history was found for “{name}”: all of it is an imported base feature, on which you can build."
    return f"{found.imported:.0%} of the faces of “{name}” stay in an imported base feature, under its native features."


def _plan_of(brep: bytes) -> Plan | None:
    from sketchretrieval.cad.rebuild.planning import plan_of  # Only the process apart needs all this.

    return plan_of(stored.brep(brep).Solids[0])


def _resized(found: Plan, changes: Mapping[str, float], progress: Progress) -> Shape:
    try:
        return stored.brep(apart.run(plan.made, found, changes, seconds=SECONDS, progress=progress))
    except apart.Stopped as error:
        raise variables.refusal(changes, str(error)) from error
