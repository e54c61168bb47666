"""The hole under the pointer. A ray through a hole meets nothing, so the picked face or edge will not do."""

from collections.abc import Iterator

import FreeCAD
import Part

from sketchretrieval.cad.aliases import Shape
from sketchretrieval.cad.insert.placing import Place, Placer
from sketchretrieval.cad.insert.spot import Spot
from sketchretrieval.cad.measure import layout
from sketchretrieval.cad.measure.sites import circle_of, plane_normal


class Snapper:
    """Places one part along one ray after another, while the document stays as it is."""

    def __init__(self, placer: Placer) -> None:
        self._placer = placer
        self._circles: dict[layout.Placed, list[tuple[str, Part.Circle]]] = {}
        self._places: dict[Spot, Place] = {}

    def place(self, picked: Spot, point: FreeCAD.Vector, way: FreeCAD.Vector, slack: float) -> Place:
        """In the first hole that the ray through `point` passes within `slack` of, or else at what was `picked`."""
        behind = (FreeCAD.Vector(*picked.at) - point) * way if picked.target and picked.at is not None else float("inf")
        for depth, _, part, name in sorted(self._mouths(point, way, slack), key=lambda mouth: mouth[:2]):
            spot = picked._replace(target=layout.target_of(part, name), at=None)
            if depth < behind + 2 * slack and (place := self._at_mouth(spot, part)):
                return place
        return self._placer.place(picked)

    def _mouths(
        self, point: FreeCAD.Vector, way: FreeCAD.Vector, slack: float
    ) -> Iterator[tuple[float, float, layout.Placed, str]]:
        for part, shape in self._placer.surveyor.near(point, way, slack):
            if part not in self._circles:
                edges = enumerate(shape.Edges, 1)
                self._circles[part] = [(f"Edge{n}", circle) for n, edge in edges if (circle := circle_of(edge))]
            for name, circle in self._circles[part]:
                if abs(slant := circle.Axis * way) > 0.05:
                    depth = (circle.Center - point) * circle.Axis / slant
                    if (point + way * depth).distanceToPoint(circle.Center) < circle.Radius + slack:
                        yield round(depth, 2), circle.Radius, part, name

    def _at_mouth(self, spot: Spot, part: layout.Placed) -> Place | None:
        """A motor over any of its holes takes the whole pattern. A shaft's end holds only what fits it."""
        if spot not in self._places:
            self._places[spot] = self._on_pattern(spot, part) or self._placer.place(spot)
        place = self._places[spot]
        found = place.spot.target and self._placer.surveyor.survey(place.spot.target, place.spot.at)
        return place if found and (place.fits or (place.misfit and found.site.kind != "shaft")) else None

    def _on_pattern(self, spot: Spot, part: layout.Placed) -> Place | None:
        if not spot.target or self._placer.mates.row["count"].max() < 2:
            return None
        rim = layout.selected(*spot.target)
        for number, face in enumerate(part.shape.Faces, 1):
            if len(face.Wires) > 2 and plane_normal(face) and _has(face, rim):
                target = layout.target_of(part, f"Face{number}")
                place = self._placer.place(spot._replace(target=target, at=tuple(rim.CenterOfMass)))
                return place if place.fits else None
        return None


def _has(face: Shape, edge: Shape) -> bool:
    return any(vertex.Point.isEqual(edge.Vertexes[0].Point, 1e-4) for vertex in face.Vertexes)
