"""What the panel lists of a part: its recognised features, each with the operation of its history that made it."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from sketchretrieval.cad.aliases import Face
from sketchretrieval.cad.measure.features import features_in, shapes_of
from sketchretrieval.cad.reuse.operations import Operation, operations
from sketchretrieval.geometry.feature import Feature, Listed
from sketchretrieval.parts import Part

FINENESS = 1 / 300  # Of the part's diagonal.


def listing(part: Part, unsaved: tuple[Sequence[bytes], list[Operation]] | None) -> list[Listed]:
    """Operations that made no recognised feature come last. `unsaved` is what only the window can tell of a part."""
    packed, history = unsaved or (None, operations(part))
    shapes = shapes_of(part, packed)
    faces, play = [face for shape in shapes for face in shape.Faces], FINENESS * float(np.linalg.norm(part.size))
    rows, left = [], [operation for operation in history if len(operation.originals) != 1]
    for feature in features_in(shapes):
        triangles, lines = _drawn([faces[index] for index in feature.faces], play)
        row = Listed(feature.name, feature.kind, feature, "", triangles, lines)
        if made := next((one for one in left if _made(one, feature, lines.reshape(-1, 3), play)), None):
            left.remove(made)
            own = made.label.rstrip("0123456789").lower() not in (made.kind, feature.name.split()[0].lower())
            row = row._replace(label=f"{made.label}: {feature.name}" if own else feature.name, operation=made.name)
        rows.append(row)
    for operation in left:
        corners = np.array(list(product(*zip(*operation.box, strict=True))))
        edges = [(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1]
        rows.append(Listed(operation.label, operation.kind, None, operation.name, np.zeros((0, 3, 3)), corners[edges]))
    return rows


def _drawn(faces: list[Face], play: float) -> tuple[np.ndarray, np.ndarray]:
    triangles, lines = [np.zeros((0, 3, 3))], [np.zeros((0, 2, 3))]
    for face in faces:
        points, corners = face.tessellate(play)
        if corners:
            # The sides that only one triangle has are the face's edges.
            sides = np.sort(np.array(corners)[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2), axis=1)
            sides, counts = np.unique(sides, axis=0, return_counts=True)
            triangles.append(np.array(points)[np.array(corners)])
            lines.append(np.array(points)[sides[counts == 1]])
    return np.concatenate(triangles).astype(np.float32), np.concatenate(lines).astype(np.float32)


def _made(operation: Operation, feature: Feature, points: np.ndarray, play: float) -> bool:
    """Whether an operation's tool, seen along the feature, just covers it or, with a pattern, some of its members."""
    adds = operation.kind in ("pad", "revolution")
    if operation.originals or adds != (feature.kind == "boss") or feature.kind in ("chamfer", "round"):
        return False
    if operation.kind == "pocket" and feature.dimensions.keys() & {"counterbore_diameter", "countersink_diameter"}:
        return False  # It made only the head.
    box = np.array(operation.box)
    inside = points[((points > box[0] - play) & (points < box[1] + play)).all(axis=1)]
    if not len(inside) or (len(inside) < len(points) and not operation.patterned):
        return False
    square = np.abs(feature.direction) < 0.999
    return bool(np.abs(np.array([inside.min(axis=0), inside.max(axis=0)]) - box)[:, square].max() < 2 * play)
