"""Where an inserted part goes: into a site, onto a face, at a point, or beside what exists."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

import FreeCAD
import numpy as np
import Part
from FreeCAD import Rotation, Vector

from sketchretrieval.cad import live
from sketchretrieval.cad.aliases import Document, DocumentObject, Placement, Target
from sketchretrieval.cad.insert.spot import Spot
from sketchretrieval.cad.measure import layout
from sketchretrieval.cad.measure.layout import frame_of
from sketchretrieval.cad.measure.sites import Surveyor, plane_normal
from sketchretrieval.cad.pieces import corners_of
from sketchretrieval.geometry import mates, seating, triangles
from sketchretrieval.geometry.site import Site
from sketchretrieval.parts import Mesh

_GAP = 0.2  # Beside what exists, as a share of the part's largest side.


class Place(NamedTuple):
    """Where a part goes."""

    move: Placement = None  # From where its source has it to global coordinates; None if it stays there.
    spot: Spot = Spot()
    contact: Placement = None  # If it rests on something, the global frame at which it does.
    misfit: str = ""  # Why it does not fit there, if it does not.
    fits: bool = False  # Whether it was made for such a site.
    site: Site | None = None


class Placer:
    """Finds places for one part, given by its triangles, as though the objects `without` were not there."""

    def __init__(self, mesh: Mesh, document: Document, without: Collection[DocumentObject] = ()) -> None:
        self.mesh, self.document, self.surveyor = mesh, document, Surveyor(document, without)
        self.progress: Callable[[float], None] = lambda share: None  # Told how far a long list of places has come.

    def for_mesh(self, mesh: Mesh) -> "Placer":
        """One for another part, which shares what this one has measured of the document."""
        other = Placer(mesh, self.document)
        other.surveyor = self.surveyor
        return other

    @cached_property
    def mates(self) -> mates.Mates:
        return mates.measure(self.mesh)

    def place(self, spot: Spot) -> Place:
        element = layout.selected(*spot.target) if spot.target else None
        normal = plane_normal(element) if isinstance(element, Part.Face) else None
        if spot.target and (seat := self._seat(spot.target, spot, flat=bool(normal))):
            return Place(placement_of(seat.move), spot, placement_of(seat.contact), seat.misfit, seat.fits, seat.site)
        if element and normal:
            middle = element.Placement.Base if element.isInfinite() else element.CenterOfMass  # A datum has none.
            point = middle if spot.at is None else Vector(*spot.at).projectToPlane(middle, normal)
            contact = FreeCAD.Placement(point, Rotation(Vector(0, 0, 1), normal))
            return Place(self._standing(point, normal, spot), spot, contact)
        low, high = triangles.corners(self.mesh)
        if spot.at is not None:
            up = np.array([0.0, 0, 1])
            return Place(
                self._standing(Vector(*spot.at), Vector(*up), spot, (np.append((low + high)[:2] / 2, low[2]), up))
            )
        taken = _occupied(self.document)
        if taken is None:
            return Place()
        corner = np.array([taken[1, 0] + _GAP * (high - low).max(), *taken[0, 1:]])
        return Place(FreeCAD.Placement(Vector(*corner - low), Rotation()))

    def _seat(self, target: Target, spot: Spot, flat: bool) -> seating.Seat | None:
        """A flat face stands for its one hole only if the part fits that, and no point on the face is asked for."""
        found = self.surveyor.survey(target, spot.at)
        seat = found and seating.seat(found, self.mates, spot.flip, spot.turn)
        if found and seat and flat and found.site.kind in ("hole", "shaft"):
            return seat if spot.at is None and (seat.fits or (seat.misfit and found.site.kind == "hole")) else None
        return seat

    def _standing(
        self, point: Vector, normal: Vector, spot: Spot, foot: tuple[np.ndarray, np.ndarray] | None = None
    ) -> Placement:
        origin, up = foot or seating.foot(self.mesh)
        if spot.flip:
            origin, up = origin + up * np.ptp(self.mesh.vertices @ up), -up
        turn = Rotation(normal, 90 * spot.turn) * Rotation(Vector(*up), normal)
        return FreeCAD.Placement(point - turn.multVec(Vector(*origin)), turn)


def placement_of(matrix: np.ndarray) -> Placement:
    return FreeCAD.Placement(FreeCAD.Matrix(*matrix.flat))


def _occupied(document: Document) -> np.ndarray | None:
    """The corners of the box around everything that is visible."""
    box = FreeCAD.BoundBox()
    for part in layout.on_display(document):
        obj = part.chain[-1]
        if (shape := live.shape_of(obj)) is not None:
            box.add(shape.BoundBox.transformed((part.placement * obj.Placement.inverse()).toMatrix()))
    return corners_of(box) if box.isValid() else None


__all__ = ["Place", "Placer", "frame_of", "placement_of", "plane_normal"]
