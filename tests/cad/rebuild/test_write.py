import math

import numpy as np
import pytest

from sketchretrieval.cad.rebuild.steps import Holes, Prism, Ring, Side, circle, frame_at
from sketchretrieval.cad.rebuild.write import Writer


def polygon(corners):
    corners = np.array(corners, float)
    return tuple(map(Side, corners, np.roll(corners, -1, axis=0)))


def slot(length, radius):
    a, b, c, d = np.array([(0, -radius), (length, -radius), (length, radius), (0, radius)], float)
    return Side(a, b), Side(b, c, (b + c) / 2), Side(c, d), Side(d, a, (a + d) / 2)


@pytest.mark.parametrize(
    ("loop", "area", "relation", "dimensions"),
    [
        (polygon([(-4, -3), (4, -3), (4, 3), (-4, 3)]), 48, "Symmetric", 2),
        (
            polygon([(2 * math.cos(n * math.pi / 3), 2 * math.sin(n * math.pi / 3)) for n in range(6)]),
            6 * 3**0.5,
            "Equal",
            1,
        ),
        (slot(10, 2), 40 + 4 * math.pi, "Tangent", 2),
    ],
)
def test_a_sketch_is_fully_constrained_by_relations_and_few_dimensions(doc, loop, area, relation, dimensions):
    pad = Writer(doc.addObject("PartDesign::Body")).add(Prism(frame=np.eye(4), loops=(loop,), adds=True, length=-2))
    doc.recompute()
    sketch = pad.Profile[0]
    kinds = [constraint.Type for constraint in sketch.Constraints]
    assert sketch.FullyConstrained and sketch.solve() == 0 and not sketch.PartiallyRedundantConstraints
    assert relation in kinds
    assert sum(kind.startswith(("Distance", "Radius", "Diameter")) for kind in kinds) == dimensions
    assert (pad.Shape.Volume, pad.Shape.BoundBox.ZMin) == pytest.approx((2 * area, -2))


def test_counterbored_holes_on_a_circle(doc):
    writer = Writer(doc.addObject("PartDesign::Body"))
    writer.add(Prism(frame=np.eye(4), loops=(circle(np.zeros(2), 20),), adds=True, length=5))
    doc.recompute()
    top, loops = frame_at(np.array([0, 0, 5]), np.eye(3)), (circle(np.array([12.0, 0]), 1),)
    writer.add(Holes(frame=top, loops=loops, depth=5, through=True, head_diameter=4, head_depth=2, repeat=Ring(5, 2)))
    doc.recompute()
    assert writer.body.Shape.Volume == pytest.approx(math.pi * (2000 - 5 * (3 + 8)))
