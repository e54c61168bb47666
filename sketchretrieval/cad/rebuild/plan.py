"""A whole history as a plain value, and the Body that it makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import FreeCAD
import numpy as np
import Part

from sketchretrieval.cad import documents, source
from sketchretrieval.cad.aliases import Document, DocumentObject, Shape
from sketchretrieval.cad.pieces import Geometry, Piece, corners_of
from sketchretrieval.cad.read import stored
from sketchretrieval.cad.rebuild import variables
from sketchretrieval.cad.rebuild.apart import Progress, unwatched
from sketchretrieval.cad.rebuild.sizes import Sizes
from sketchretrieval.cad.rebuild.steps import Blend, Step
from sketchretrieval.cad.rebuild.variables import Variable
from sketchretrieval.cad.rebuild.write import Writer
from sketchretrieval.errors import InputError

_SETTLING = 4  # Most recomputes of one feature.


@dataclass(frozen=True, eq=False)
class Plan:
    frame: np.ndarray  # From the Body to where the source has the solid.
    steps: Sequence[Step] = ()
    sizes: Sizes = field(default_factory=Sizes)
    dimensions: Mapping[str, float] = field(default_factory=dict)
    base: bytes = b""  # As BREP, what the steps do not explain.
    imported: float = 0.0  # The share of the faces that only `base` has.
    refined: bool = True  # Whether each feature merges the faces that it splits.

    @property
    def variables(self) -> dict[str, Variable]:
        return {name: Variable(value) for name, value in self.dimensions.items()}


def build(
    plan: Plan, document: Document, changes: Mapping[str, float], progress: Progress = unwatched, lasting: bool = True
) -> DocumentObject:
    """Add the Body of `plan`, computed, with `changes` to its dimensions. An `InputError` says what fails.

    A Body that is not `lasting` is made sooner, but may not survive an edit.
    """
    body = document.addObject("PartDesign::Body", "Body")
    body.AllowCompound = True  # Two pads may be joined only by a later one.
    slots = variables.add_holder(body, plan.variables)
    if plan.base:
        base = document.addObject("Part::Feature", "Shape")
        base.Label, base.Shape, base.Visibility = "Imported shape", stored.brep(plan.base), False
        body.BaseFeature = base
        document.recompute([body])
    writer = Writer(body, plan.sizes, next((slot.obj for slot in slots.values()), None), plan.refined)
    share = 0.5 if changes else 1
    for number, step in enumerate(plan.steps):
        progress(share * number / len(plan.steps))
        feature = writer.add(step)
        document.recompute([feature])
        if lasting and any(isinstance(later, Blend) for later in plan.steps[number + 1 :]):
            _settle(feature)
        if not feature.isValid() or feature.Shape.isNull():
            raise InputError(f"“{feature.Label}” fails ({feature.getStatusString()})")
    document.recompute([body])
    if changes:
        variables.change(body, slots, changes, lambda done: progress((1 + done) / 2))
        extents = np.ptp(corners_of(body.Shape.optimalBoundingBox(False, False)), axis=0)
        for stretch in plan.sizes.stretches:
            wanted = changes.get(stretch.name, stretch.value)
            if not stretch.radial and abs(extents[stretch.axis] - wanted) > 1e-3 * wanted:
                raise variables.refusal(changes, f"its features do not fit within that {stretch.name.lower()}")
    body.Placement = FreeCAD.Placement(FreeCAD.Matrix(*plan.frame.flat))
    document.recompute([body])
    return body


def _settle(feature: DocumentObject) -> None:
    """FreeCAD renames a new feature's edges at its first recomputes, and a blend would lose them at the first edit."""
    for _ in range(_SETTLING):
        names = feature.Shape.ElementMap
        feature.touch()
        feature.Document.recompute([feature])
        if feature.Shape.ElementMap == names:
            return


def made(plan: Plan, changes: Mapping[str, float]) -> bytes:
    """The shape that `build` gives, as BREP."""
    with documents.scratch() as document:
        return build(plan, document, changes).Shape.exportBrepToString().encode()


def is_same(shape: Shape, solid: Shape) -> bool:
    """Whether `shape` is one valid solid, and is `solid`."""
    if len(shape.Solids) != 1 or max(abs(shape.Volume / solid.Volume - 1), abs(shape.Area / solid.Area - 1)) > 5e-4:
        return False
    return shape.isValid() and source.same(pieces_of(shape), pieces_of(solid))


def pieces_of(shape: Shape) -> list[Piece]:
    return [Piece(Geometry(shape.copy()), np.eye(4))]


def baked(solid: Shape) -> bytes:
    """As BREP with no placement, which a Body would take off its first feature."""
    return Part.makeCompound([solid]).exportBrepToString().encode()
