"""What FreeCAD would show for an object of an FCStd file: links followed, arrays laid out, placements multiplied."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sketchretrieval import limits
from sketchretrieval.cad.archive import Archive, Reference, Stored, is_remote
from sketchretrieval.cad.pieces import Geometry, Piece, matrix_of, placed
from sketchretrieval.cad.read import results, stored, workbenches
from sketchretrieval.errors import InputError

_CONTAINERS = {"App::GeoFeatureGroupExtension", "App::OriginGroupExtension"}


class Node(NamedTuple):
    """An object and the file that it is in."""

    archive: Archive
    stored: Stored


class Scene:
    """A file and the files that it links, each read once."""

    def __init__(self) -> None:
        self.unreadable: dict[Path, str] = {}  # Linked files that could not be followed, and why.
        self._archives: dict[Path, Archive] = {}
        self._geometries: dict[Node, Geometry | None] = {}
        self._pieces: dict[Node, list[Piece]] = {}
        self._spent: dict[Archive, set[str]] = {}
        self._depth = 0

    def open(self, path: Path) -> Archive:
        path = Path(os.path.abspath(path))
        if path not in self._archives:
            self._archives[path] = Archive.read(path)
        return self._archives[path]

    @property
    def files(self) -> list[Path]:
        """Every file that was looked for, the first one first."""
        return [*self._archives, *self.unreadable]

    def linked(self, archive: Archive, file: str) -> Archive | None:
        """A file that `archive` names, or None after noting why it is `unreadable`."""
        path = linked_path(archive, Reference("", file))
        if path in self.unreadable:
            return None
        try:
            if is_remote(str(path)) and path.anchor != archive.path.anchor:
                raise InputError("it is on another computer")
            if not path.is_file():
                raise InputError("it is missing")
            return self.open(path)
        except (InputError, OSError) as error:
            self.unreadable[path] = str(error)
            return None

    def follow(self, archive: Archive, reference: Reference) -> Node | None:
        """The object that a reference names, if it is there."""
        home = self.linked(archive, reference.file) if reference.file else archive
        return Node(home, home.objects[reference.name]) if home and reference.name in home.objects else None

    def spent(self, archive: Archive) -> set[str]:
        """The names of the objects that went into another."""
        if archive not in self._spent:
            self._spent[archive] = results.spent(
                archive, lambda step: stored.is_link(step) or self.geometry(Node(archive, step)) is not None
            )
        return self._spent[archive]

    def geometry(self, node: Node) -> Geometry | None:
        """The faces that an object stores itself, as it is placed."""
        if node not in self._geometries:
            self._geometries[node] = _load(node)
        return self._geometries[node]

    def pieces(self, node: Node) -> list[Piece]:
        """All that an object shows, with its own placement and without those of its containers."""
        if node not in self._pieces:
            self._depth += 1
            try:
                if self._depth > limits.NESTING:
                    raise InputError(f"its links run in a circle, or more than {limits.NESTING} deep")
                self._pieces[node] = self._gather(node)
            finally:
                self._depth -= 1
        return self._pieces[node]

    def components(self, node: Node) -> list[tuple[Node, np.ndarray]]:
        """What a link or a container shows, each with the transform that goes on top of its own placement."""
        if stored.is_link(node.stored):
            inner = self._linked(node)
        elif is_container(node.stored):
            inner = [(child, np.eye(4)) for child in self._children(node)]
        else:
            return []
        frame = stored.placement(node.stored) @ stored.scale(node.stored)
        return [(child, frame @ matrix) for child, matrix in inner]

    def unwrapped(self, node: Node) -> Node:
        """The object that a link, or a container of one thing, stands for. Scaled or mirrored, it is a new shape."""
        while True:
            shown = [(child, matrix[:3, :3]) for child, matrix in self.components(node) if self.pieces(child)]
            if len(shown) != 1:
                return node
            child, turn = shown[0]
            if np.linalg.det(turn) < 0 or not np.allclose(turn @ turn.T, np.eye(3)):
                return node
            node = child

    def _gather(self, node: Node) -> list[Piece]:
        if geometry := self.geometry(node):
            return [Piece(geometry, np.eye(4))]
        parts = [(self.pieces(child), matrix) for child, matrix in self.components(node)]
        limits.require(sum(len(pieces) for pieces, _ in parts), limits.COMPONENTS, "components")
        return [piece for pieces, matrix in parts for piece in placed(pieces, matrix)]

    def _children(self, node: Node) -> list[Node]:
        archive, container = node
        members = results.members(archive, container)
        if container.references("ElementList") or workbenches.assembly3_class(container):
            holder = workbenches.holder_of_parts(archive, container)
            shown = (member for index, member in enumerate(members) if _element_shown(holder, index))
            return [Node(archive, member) for member in shown if not results.is_drawing(member)]
        # A plain group only sorts the tree: its members show by their own visibility, and once.
        for member in members:
            if results.is_group(member):
                members += [inner for inner in results.members(archive, member) if inner not in members]
        spent = self.spent(archive)
        drawn = (member for member in members if not results.is_group(member) and not results.is_drawing(member))
        return [Node(archive, member) for member in drawn if member.name not in spent and archive.visible(member)]

    def _linked(self, node: Node) -> list[tuple[Node, np.ndarray]]:
        archive, link = node
        if link.references("ElementList"):
            return [(child, np.eye(4)) for child in self._children(node)]
        reference = target_of(link)
        target = self.follow(archive, reference) if reference else None
        if reference is None or target is None:
            return []
        # Unless it is told to keep it, a link replaces the placement of its target, though not the scale.
        matrix = np.eye(4) if link.flag("LinkTransform") else np.linalg.inv(self._placement(target))
        for step in _steps(reference.sub):
            if target.stored.type == results.BODY and not reference.sub.endswith("."):
                break  # The face of a feature is a face of its Body.
            for _ in range(limits.NESTING):
                if (
                    not stored.is_link(target.stored)
                    or _count(target.stored)
                    or len(inner := self.components(target)) != 1
                ):
                    break
                target, matrix = inner[0][0], matrix @ inner[0][1]
            if step.isdigit() and _count(target.stored) and not target.stored.references("ElementList"):
                if not (inner := self.components(target)[int(step) :]):
                    return []
                target, matrix = inner[0][0], matrix @ inner[0][1]
            elif child := _child(target, step):
                target, matrix = child, matrix @ self._placement(target)
            else:
                return []
        return [(target, element @ matrix) for element in _elements(node)]

    def _placement(self, node: Node) -> np.ndarray:
        """Where an object stores a shape, FreeCAD takes the placement from that."""
        geometry = self.geometry(node)
        if geometry and not geometry.is_mesh:
            return matrix_of(geometry.native.Placement)
        return stored.placement(node.stored)


def is_container(obj: Stored) -> bool:
    """A Part, an Assembly, a link group or a plain group."""
    holds = obj.type in ("App::Part", "App::LinkGroup") or bool(obj.extensions & _CONTAINERS) or results.is_group(obj)
    holds = holds or workbenches.assembly3_class(obj) in ("Assembly", "AsmPartGroup")
    return holds and not obj.type.startswith("PartDesign::")


def target_of(link: Stored) -> Reference | None:
    """Draft's link arrays call their target `Base`. An Assembly4 variant links to a passing copy of its source."""
    return next(
        iter(link.references("SourceObject") or link.references("LinkedObject") or link.references("Base")), None
    )


def linked_path(archive: Archive, reference: Reference) -> Path:
    return Path(os.path.normpath(archive.path.parent / reference.file)) if reference.file else archive.path


def _load(node: Node) -> Geometry | None:
    archive, obj = node
    if obj.type.startswith("Mesh::") and archive.holds(obj, "Mesh"):
        mesh = stored.mesh(archive, obj)
        return Geometry(mesh, stored.colours(archive, obj)) if mesh.CountFacets else None
    if results.is_aid(obj) or is_container(obj) or workbenches.assembly3_class(obj) or not archive.holds(obj, "Shape"):
        return None
    shape = stored.shape(archive, obj)
    return Geometry(shape, stored.colours(archive, obj)) if not shape.isNull() and shape.countElement("Face") else None


def _steps(sub: str) -> list[str]:
    """The objects on a path such as "Part.Body.Pad.Face1", where a face's lasting name begins with a semicolon."""
    return sub.partition(";")[0].split(".")[:-1]


def _child(node: Node, step: str) -> Node | None:
    """A step of a path is an object's name, its label after a dollar sign, or its place in a list."""
    archive, parent = node
    if step.isdigit():
        listed = parent.references("ElementList") or parent.references("Group")
        step = listed[int(step)].name if int(step) < len(listed) else ""
    elif step.startswith("$"):
        candidates = (*results.members(archive, parent), *archive.objects.values())
        step = next((obj.name for obj in candidates if obj.label == step[1:]), "")
    return Node(archive, archive.objects[step]) if step in archive.objects else None


def _count(link: Stored) -> int:
    return int(link.text("ElementCount") or link.text("Count") or 0)


def _elements(node: Node) -> list[np.ndarray]:
    """The transform of each shown element of a link array that has no objects for them; a plain link has one."""
    archive, link = node
    if not (count := _count(link)):
        return [np.eye(4)]
    limits.require(count, limits.COMPONENTS, "components")
    placements = archive.rows(link, "PlacementList", "<f8", 7)[:count]
    scales = archive.rows(link, "ScaleList", "<f8", 3)
    return [
        stored.rigid(numbers) @ np.diag([*(scales[index] if index < len(scales) else [1, 1, 1]), 1])
        for index, numbers in enumerate(placements)
        if _element_shown(link, index)
    ]


def _element_shown(link: Stored, index: int) -> bool:
    """The list is a string of bits, the first element's last."""
    bits = link.text("VisibilityList")
    return index >= len(bits) or bits[-1 - index] == "1"
