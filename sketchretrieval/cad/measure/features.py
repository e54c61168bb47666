"""The features of an indexed part."""

from collections.abc import Sequence
from dataclasses import replace

from sketchretrieval import limits
from sketchretrieval.cad import source
from sketchretrieval.cad.aliases import Shape
from sketchretrieval.cad.measure.solids import measure
from sketchretrieval.cad.pieces import transformed
from sketchretrieval.cad.read import stored
from sketchretrieval.geometry import recognise
from sketchretrieval.geometry.feature import Feature
from sketchretrieval.parts import Part

MOST_FACES = 20_000


def shapes_of(part: Part, packed: Sequence[bytes] | None = None) -> list[Shape]:
    """A part's shapes in their places: from its file, or as the process that holds its document has `packed` them."""
    if packed is not None:
        return [stored.brep(data) for data in packed]
    pieces = [piece for piece in source.shown(part) if not piece.geometry.is_mesh]
    limits.require(sum(piece.geometry.native.countElement("Face") for piece in pieces), MOST_FACES, "faces")
    return [transformed(piece.geometry.native, piece.matrix) for piece in pieces]


def pack(part: Part) -> list[bytes]:
    """The shapes of a part in an open document, for another process."""
    return [shape.exportBrepToString().encode() for shape in shapes_of(part)]


def features_in(shapes: Sequence[Shape]) -> list[Feature]:
    """Their faces are numbered on from one shape to the next."""
    found, first = [], 0
    for shape in shapes:
        for feature in recognise.features(measure(shape)):
            found.append(replace(feature, faces=tuple(first + face for face in feature.faces)))
        first += shape.countElement("Face")
    return found
