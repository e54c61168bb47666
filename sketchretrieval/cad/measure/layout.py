"""The parts of a document where they stand, whatever containers and links lead to them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import FreeCAD
import numpy as np
import Part

from sketchretrieval.cad import live
from sketchretrieval.cad.aliases import Document, DocumentObject, Placement, Shape, Target
from sketchretrieval.cad.pieces import Geometry, Piece, matrix_of
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import triangles
from sketchretrieval.parts import Mesh


class Placed(NamedTuple):
    """One occurrence of a part: the objects from the top of the document down to it, each with its step of the path."""

    chain: tuple[DocumentObject, ...]
    steps: tuple[str, ...]

    def path(self, start: int = 0) -> str:
        """The subname that leads to it from `chain[start]`."""
        return "".join(self.steps[start + 1 :])

    def is_(self, other: "Placed") -> bool:
        """Whether both are one occurrence, though one path may pass through folders."""
        return self.chain[-1] is other.chain[-1] and self.placement.isSame(other.placement, 1e-7)

    @property
    def shape(self) -> Shape:
        return Part.getShape(self.chain[0], self.path())

    @property
    def placement(self) -> Placement:
        return self.chain[0].getSubObject(self.path(), retType=3)


def placed(obj: DocumentObject, subname: str = "") -> Placed:
    """The part that a selection is on. A Body stands for its features."""
    owners = [obj]
    while (owner := owners[0].getParentGeoFeatureGroup()) is not None:
        owners.insert(0, owner)
    steps = [f"{name}." for name in (*(owner.Name for owner in owners), *plain(subname).split(".")[:-1])]
    chain = owners[:1]
    while len(chain) < len(steps) and is_container(chain[-1]):
        if (inner := chain[-1].getSubObject(steps[len(chain)], retType=1)) is None:
            raise InputError(f"“{obj.Label}” has no {subname}")
        chain.append(inner)
    return Placed(tuple(chain), tuple(steps[: len(chain)]))


def on_display(document: Document) -> Iterator[Placed]:
    """Every visible part."""

    def within(outer: Placed) -> Iterator[Placed]:
        obj = outer.chain[-1]
        if not is_container(obj):
            yield outer
            return
        for step in obj.getSubObjects():
            inner = obj.getSubObject(step, retType=1)
            shown = obj.isElementVisible(step[:-1])
            if inner is not None and (inner.Visibility if shown < 0 else shown) and not _in_folder(inner, obj):
                yield from within(Placed((*outer.chain, inner), (*outer.steps, step)))

    for obj in document.Objects:
        if obj.Visibility and obj.getParentGeoFeatureGroup() is None and not _in_folder(obj, None):
            yield from within(Placed((obj,), (f"{obj.Name}.",)))


def selected(obj: DocumentObject, subname: str) -> Shape:
    """The face or edge that a selection names, in global coordinates; None if there is none."""
    shape = Part.getShape(obj, subname, needSubElement=True)
    if shape.isNull():
        return None
    shape.Placement = frame_of(obj.getParentGeoFeatureGroup()) * shape.Placement
    return shape


def plain(subname: str) -> str:
    """Without the mapped name of its element, which a selection carries and which changes with every edit."""
    return ".".join(step for step in subname.split(".") if not step.startswith(";"))


def target_of(part: Placed, element: str) -> Target:
    return part.chain[0], part.path() + element


def frame_of(container: DocumentObject) -> Placement:
    """The global placement of a container's contents; None stands for the document itself."""
    if container is None:
        return FreeCAD.Placement()
    return frame_of(container.getParentGeoFeatureGroup()) * container.Placement


def is_container(obj: DocumentObject) -> bool:
    """A Part, an Assembly, a folder or an array, or a link to one."""
    kinds = ("App::Part", "App::DocumentObjectGroup", "App::LinkGroup")
    return bool(getattr(obj, "ElementCount", 0)) or any(map(obj.getLinkedObject().isDerivedFrom, kinds))


def mesh_of(shape: Shape) -> Mesh | None:
    """Its triangles where it stands. Each solid is meshed once, however often it is placed or asked for."""
    pieces = []
    for piece in shape.Solids or [face for face in shape.Faces if not face.isInfinite()]:
        matrix, piece.Placement = matrix_of(piece.Placement), FreeCAD.Placement()
        pieces.append((_meshed(_Same(piece)), matrix))
    return triangles.joined(pieces) if pieces else None


def exact_mesh(pieces: Sequence[Piece]) -> Mesh:
    """The triangles of a part from the library."""
    meshes = {geometry: _exact(geometry) for geometry in {piece.geometry for piece in pieces}}
    return triangles.joined([(meshes[geometry], matrix) for geometry, matrix in pieces])


def local_mesh(obj: DocumentObject) -> Mesh:
    """The triangles of any object, in its own coordinates."""
    return triangles.moved(mesh_of(Part.getShape(obj)) or live.mesh_of(obj), matrix_of(obj.Placement.inverse()))


class _Same(NamedTuple):
    """A shape as a key."""

    shape: Shape

    def __hash__(self) -> int:
        return self.shape.countElement("Edge")  # Its own hash differs with each new placement.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self.shape.isPartner(other.shape)


@lru_cache(32)
def _meshed(key: _Same) -> Mesh:
    return _exact(Geometry(key.shape.cleaned()))


def _exact(geometry: Geometry) -> Mesh:
    """The same triangles in double precision. The kernel's booleans fail on faces that are a millionth apart."""
    rough = geometry.mesh
    if geometry.is_mesh or not len(rough.faces):
        return rough
    points, faces = geometry.native.tessellate(float(np.ptp(rough.vertices, axis=0).max()))
    return Mesh(np.array([(point.x, point.y, point.z) for point in points]), np.array(faces, np.int32))


def _in_folder(obj: DocumentObject, reached_from: DocumentObject) -> bool:
    """A Part lists the members of its folders too."""
    folder = obj.getParentGroup()
    return folder is not None and folder is not reached_from and folder.isDerivedFrom("App::DocumentObjectGroup")
