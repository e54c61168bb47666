"""The parts of an FCStd file."""

import os
from pathlib import Path

import numpy as np
import Part

from sketchretrieval.cad import results, stored
from sketchretrieval.cad.archive import Archive
from sketchretrieval.cad.pieces import Geometry, Piece, measure
from sketchretrieval.cad.scene import Node, Scene, is_container, linked_path, target_of
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Facts, Kind, Reading


def read(path: Path) -> list[Reading]:
    """Every part, in the file's order. One that cannot be read does not cost the others."""
    scene = Scene()
    archive = scene.open(path)
    readings, refusals = [], []
    for choose in (_results, _outlines):
        for node in choose(scene, archive):
            try:
                if pieces := pieces_of(scene, node):
                    readings.append(_reading(scene, node, pieces))
            except InputError as error:
                refusals.append(error)
        if readings:
            return readings
        if refusals:
            raise refusals[0]
        if scene.unreadable:
            linked, why = next(iter(scene.unreadable.items()))
            raise InputError(f"it stores no shape of its own, and links to {linked.name}: {why}")
    raise InputError(_why_empty(archive))


def pieces_of(scene: Scene, node: Node) -> list[Piece]:
    """A part's geometry. A closed outline counts as the flat face inside it."""
    if pieces := scene.pieces(node):
        return pieces
    outline = stored.shape(*node)
    wires = [] if outline.isNull() else [wire for wire in outline.Wires if wire.isClosed()]
    try:
        return [Piece(Geometry(Part.makeFace(wires, "Part::FaceMakerBullseye")), np.eye(4))] if wires else []
    except (Part.OCCError, ValueError, RuntimeError):
        return []


def _results(scene: Scene, archive: Archive) -> list[Node]:
    """Finished solids, meshes and assemblies, hidden or not, and the surfaces that are on display."""
    spent = scene.spent(archive)
    held = {member.name for obj in archive.objects.values() if _holds(obj) for member in results.members(archive, obj)}
    chosen = []
    for obj in archive.objects.values():
        node = Node(archive, obj)
        if obj.name in spent or results.is_drawing(obj) or obj.type.startswith("App::DocumentObjectGroup"):
            continue
        if stored.is_link(obj) or is_container(obj):
            # What only repeats or wraps one part is no new part, unless the file has no other way to show it.
            inner = _unwrapped(scene, node)
            if inner == node or (obj.name not in held and (inner.archive != archive or inner.stored.name in spent)):
                chosen.append(node)
        elif archive.visible(obj) or obj.type == results.BODY or _encloses(scene, node):
            chosen.append(node) if not _only_edges(scene, node) else None
    return chosen


def _outlines(scene: Scene, archive: Archive) -> list[Node]:
    """For a file with nothing else: its flat drawings and hidden surfaces."""
    used = {
        reference.name
        for obj in archive.objects.values()
        if not is_container(obj) and obj.type != results.BODY
        for _, reference in obj.links()
    }
    return [Node(archive, obj) for obj in archive.objects.values() if obj.name not in used and not results.is_aid(obj)]


def _holds(obj) -> bool:
    return "Placement" in obj.properties and (is_container(obj) or stored.is_link(obj))


def _only_edges(scene: Scene, node: Node) -> bool:
    try:
        return scene.geometry(node) is None
    except InputError:
        return False


def _encloses(scene: Scene, node: Node) -> bool:
    try:
        geometry = scene.geometry(node)
    except InputError:
        return False
    return geometry is not None and (geometry.is_mesh or geometry.native.countElement("Solid") > 0)


def _shown(scene: Scene, node: Node) -> list[tuple[Node, np.ndarray]]:
    return [(child, matrix) for child, matrix in scene.components(node) if scene.pieces(child)]


def _unwrapped(scene: Scene, node: Node) -> Node:
    """The object that a plain link, or a container of one thing, stands for."""
    while (
        len(shown := _shown(scene, node)) == 1
        and np.allclose(shown[0][1][:3, :3] @ shown[0][1][:3, :3].T, np.eye(3))
        and np.linalg.det(shown[0][1]) > 0
    ):
        node = shown[0][0]
    return node


def _uses(scene: Scene, node: Node) -> tuple[tuple[str, str], ...]:
    """Every part inside `node`, at any depth, and the targets of its broken links."""
    found: dict[tuple[Path, str], None] = {}
    seen, waiting = {node}, [node]
    while waiting:
        current = waiting.pop()
        children = [child for child, _ in scene.components(current)]
        if not children and stored.is_link(current.stored) and (target := target_of(current.stored)):
            found[linked_path(current.archive, target), target.name] = None
        for child in children:
            if child not in seen:
                seen.add(child)
                waiting.append(child)
                if scene.pieces(child):
                    found[child.archive.path, child.stored.name] = None
    return tuple((_relative(path, node.archive.path), name) for path, name in found)


def _relative(path: Path, origin: Path) -> str:
    if path == origin:
        return ""
    return (Path(os.path.relpath(path, origin.parent)) if path.anchor == origin.anchor else path).as_posix()


def _reading(scene: Scene, node: Node, pieces: list[Piece]) -> Reading:
    mesh, size, volume = measure(pieces)
    document = node.archive.document
    facts = Facts(
        object=node.stored.name,
        label=node.stored.label,
        kind=_kind(node, pieces, volume),
        size=size,
        volume=volume,
        author=document.text("CreatedBy") or document.text("Company"),
        licence=document.text("License"),
        uses=_uses(scene, node),
    )
    return Reading(facts, mesh)


def _kind(node: Node, pieces: list[Piece], volume: float) -> Kind:
    if len(pieces) > 1:
        return "assembly"
    if pieces[0].geometry.is_mesh:
        return "mesh"
    if not volume:
        return "surface"
    return "body" if node.stored.type == results.BODY else "solid"


def _why_empty(archive: Archive) -> str:
    if not archive.objects:
        return "the document is empty"
    shaped = [obj for obj in archive.objects.values() if "Shape" in obj.properties and not results.is_aid(obj)]
    if any(not archive.holds(obj, "Shape") for obj in shaped):
        return "it stores no shape for its objects; open it in FreeCAD, recompute and save"
    return "it holds no solid, surface, mesh or closed outline"
