"""What fits: generated sites on tilted bodies, against a hardware library.

    python -m benchmarks.fitting LIBRARY [--sites 100] [--seed 0] [--home DIR]

LIBRARY holds `hardware` and `standard-parts`. The search sees no names; they only say here which offer is right.
"""

import argparse
import math
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

import FreeCAD
import numpy as np
import Part
from FreeCAD import Placement, Rotation, Vector

import sketchretrieval as sr
from sketchretrieval.cad.aliases import Shape, Target

# Clearance holes, tap drill, counterbore and its depth, and the nut's width across flats.
SCREWS = {
    3: ((3.2, 3.4, 3.5), 2.5, 6.5, 3.4, 5.5),
    4: ((4.3, 4.4, 4.5), 3.3, 8, 4.4, 0),
    5: ((5.3, 5.5, 5.8), 4.2, 10, 5.4, 8),
    6: ((6.4, 6.6, 7), 5, 11, 6.4, 10),
    8: ((8.4, 8.8, 9), 6.8, 15, 8.6, 13),
    10: ((10.5, 11), 8.5, 18, 10.6, 16),
}
SEATS = {"608": (22, 7), "623": (10, 4), "624": (13, 5), "LM8s?uu": (15, 24), "LMK?10": (19, 29), "LM12": (21, 30)}
SHAFTS = {3: "623", 4: "624", 5: "GT2", 8: "608|LM8", 10: "LMK?10", 12: "LM12"}
PATTERNS = {"NEMA-17": (31, 3.4, 22.5), "NEMA-23": (47.14, 5.5, 38.5), "LMK10": (29 / math.sqrt(2), 4.5, 19.2)}
Result = TypeVar("Result")
DOWN = Vector(0, 0, -1)


class Case(NamedTuple):
    shape: Shape  # With its top face at a height of 0.
    picks: Callable[[Shape], bool]  # Which edges or faces a user might select.
    right: str  # A pattern for the file of a right offer.
    thread: float = 0.0  # The diameter within which a screw may overlap its tapped hole.


def block(depth: float, *cuts: Shape) -> Shape:
    return Part.makeBox(90, 80, depth, Vector(-40, -42, -depth)).cut(cuts).removeSplitter()


def drill(diameter: float, depth: float = 99, x: float = 0, y: float = 0) -> Shape:
    return Part.makeCylinder(diameter / 2, depth, Vector(x, y, 0), DOWN)


def rim(diameter: float, face: bool = True) -> Callable[[Shape], bool]:
    """Its topmost circle, or its cylinder."""

    def picks(one: Shape) -> bool:
        if isinstance(one, Part.Face):
            return face and isinstance(one.Surface, Part.Cylinder) and math.isclose(2 * one.Surface.Radius, diameter)
        circle = not one.Degenerated and isinstance(one.Curve, Part.Circle)
        return circle and math.isclose(2 * one.Curve.Radius, diameter) and abs(one.Curve.Center.z) < 1e-6

    return picks


def level(height: float) -> Callable[[Shape], bool]:
    return lambda one: isinstance(one, Part.Face) and all(abs(vertex.Z - height) < 1e-6 for vertex in one.Vertexes)


def screw(size: int) -> str:
    return rf"(?<!Countersunk_Head_)Screw[ _]M{size}x"


def clearance(chance: random.Random) -> Case:
    hole = chance.choice(SCREWS[size := chance.choice(list(SCREWS))][0])
    return Case(block(chance.uniform(2, 20), drill(hole)), rim(hole), screw(size))


def tapped(chance: random.Random) -> Case:
    hole = SCREWS[size := chance.choice(list(SCREWS))][1]
    depth = size * chance.uniform(2.2, 4)
    point = Part.makeCone(hole / 2, 0, 0.3 * hole, Vector(0, 0, -depth), DOWN)
    return Case(block(depth + 8, drill(hole, depth), *[point][: chance.randrange(2)]), rim(hole), screw(size), size)


def counterbored(chance: random.Random) -> Case:
    holes, _, bore, depth, _ = SCREWS[size := chance.choice(list(SCREWS))]
    shape = block(depth + chance.uniform(3, 12), drill(hole := chance.choice(holes)), drill(bore, depth))
    return Case(shape, rim(chance.choice([bore, bore, hole])), screw(size))


def countersunk(chance: random.Random) -> Case:
    size, hole, sink = chance.choice([(3, 3.4, 6.3), (3, 3.2, 6.72), (6, 6.6, 13.44), (6, 6.4, 12.6)])
    cone = Part.makeCone(sink / 2, 0, sink / 2, Vector(), DOWN)
    return Case(block(chance.uniform(4, 7), drill(hole), cone), rim(chance.choice([sink, hole])), rf"sunk.*M{size}x")


def seat(chance: random.Random) -> Case:
    outside, width = SEATS[name := chance.choice(list(SEATS))]
    if chance.random() < 0.3:
        return Case(block(width * chance.uniform(0.8, 1.5), drill(outside)), rim(outside), name)
    cuts = drill(outside, width + chance.choice([0, 0, 0.5])), drill(outside - chance.choice([2, 3, 4]))
    return Case(block(width + 4, *cuts), rim(outside), name)


def shaft(chance: random.Random) -> Case:
    diameter, length = chance.choice(list(SHAFTS)), chance.uniform(32, 60)
    collar = Part.makeCylinder(diameter * chance.uniform(0.7, 2), 10, Vector(0, 0, -length), DOWN)
    return Case(drill(diameter, length).fuse(collar).removeSplitter(), rim(diameter), SHAFTS[diameter])


def pocket(chance: random.Random) -> Case:
    holes, _, _, _, flats = SCREWS[size := chance.choice([3, 5, 6, 8, 10])]
    reach, turn, depth = (flats + chance.choice([0, 0.2, 0.4])) / math.sqrt(3), chance.random(), 0.9 * size
    corners = [Vector(math.cos(turn + k * math.pi / 3), math.sin(turn + k * math.pi / 3), 0) * reach for k in range(7)]
    shape = block(depth + 4, Part.Face(Part.makePolygon(corners)).extrude(DOWN * depth), drill(holes[1]))

    def picks(one: Shape) -> bool:
        return all(math.isclose(math.hypot(vertex.X, vertex.Y), reach) for vertex in one.Vertexes) or level(-depth)(one)

    return Case(shape, picks, rf"Nut.M{size}\b")


def pattern(chance: random.Random) -> Case:
    pitch, hole, opening = PATTERNS[name := chance.choice(list(PATTERNS))]
    turn = chance.uniform(0, math.tau)
    places = [pitch / math.sqrt(2) * np.exp(1j * (turn + k * math.pi / 2)) for k in range(4)]
    cuts = [drill(opening), drill(6.6, x=44, y=30), *(drill(hole, x=place.real, y=place.imag) for place in places)]
    return Case(block(chance.uniform(3, 8), *cuts), level(0), name)


KINDS = clearance, tapped, counterbored, countersunk, seat, shaft, pocket, pattern


def posed(case: Case, chance: random.Random) -> Target:
    """The case's body, tilted in a new document, and one of the elements that stand for its site."""
    named = [
        (f"{one.ShapeType}{n}", one) for kind in (case.shape.Edges, case.shape.Faces) for n, one in enumerate(kind, 1)
    ]
    host = FreeCAD.newDocument().addObject("Part::Feature", "Host")
    host.Shape = case.shape
    host.Placement = Placement(
        Vector(*(chance.uniform(-200, 200) for _ in "xyz")), Rotation(*(chance.uniform(0, 360) for _ in "xyz"))
    )
    return host, chance.choice([name for name, one in named if case.picks(one)])


def fault(case: Case, host: Shape, inserted: Shape) -> str:
    """What is wrong with how a part lies, if anything."""
    if case.thread:
        host = host.cut(drill(case.thread + 0.01).transformed(host.Placement.toMatrix()))
    overlap, gap = sum(host.common(solid).Volume for solid in inserted.Solids), host.distToShape(inserted)[0]
    return f"overlaps by {overlap:.3f} mm³" if overlap > 0.01 else f"is {gap:.3f} mm off" if gap > 0.005 else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--sites", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    library, chance = sr.Library(arguments.library, home=arguments.home), random.Random(arguments.seed)
    library.update()
    counts: Counter[str] = Counter()
    times: dict[str, list[float]] = {"Site.of": [], "fits": [], "search": [], "insert": []}

    def timed(name: str, call: Callable[..., Result], *given: object, **named: object) -> Result:
        start = time.process_time()
        result = call(*given, **named)
        times[name].append(time.process_time() - start)
        return result

    for number in range(arguments.sites):
        kind = KINDS[number % len(KINDS)]
        host, element = posed(case := kind(chance), chance)
        site = timed("Site.of", sr.Site.of, host, element)
        matches = timed("fits", library.fits, site)
        turns = np.linspace(0, math.tau, 4 + number % 9)
        timed("search", library.search, sr.Sketch([np.column_stack([np.cos(turns), np.sin(turns)])]))
        if not matches or not re.search(case.right, matches[0].part.file, re.IGNORECASE):
            print(f"{number} {kind.__name__}, {site.name}: offered {[match.part.name for match in matches[:1]]}")
        else:
            counts["right"] += 1
            inserted = timed("insert", sr.insert, matches[0].part, host.Document, "shape", target=(host, element))
            if problem := fault(case, host.Shape, inserted.Shape):
                print(f"{number} {kind.__name__}, {site.name}: {matches[0].part.name} {problem}")
            counts["seated"] += not problem
        FreeCAD.closeDocument(host.Document.Name)
    print(f"{arguments.sites} sites: {counts['right']} right first offers, {counts['seated']} of them seated")
    for name, seconds in times.items():
        print(f"{name}: median {1000 * np.median(seconds):.1f} ms, p95 {1000 * np.percentile(seconds, 95):.1f} ms")


if __name__ == "__main__":
    main()
