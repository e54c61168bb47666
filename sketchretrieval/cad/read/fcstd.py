"""The parts of an FCStd file."""

import math
import os
from pathlib import Path

import FreeCAD  # noqa: F401  # Importing Part before it crashes.
import numpy as np
import Part

from sketchretrieval.cad.archive import Archive, Stored
from sketchretrieval.cad.pieces import Geometry, Piece, reading
from sketchretrieval.cad.read import results, stored
from sketchretrieval.cad.read.scene import Node, Scene, is_container, linked_path, target_of
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Kind, Reading


def read(path: Path) -> list[Reading]:
    """Every part, in the file's order. One that cannot be drawn does not cost the others."""
    scene = Scene()
    archive = scene.open(path)
    nodes = [Node(archive, obj) for obj in archive.objects.values()]
    chosen = _results(scene, nodes)
    if not chosen and scene.unreadable:
        linked, why = next(iter(scene.unreadable.items()))
        raise InputError(f"it stores no shape of its own, and links to {linked.name}: {why}")
    readings, refusal = [], InputError(_why_empty(archive))
    for node in chosen or _leftovers(scene, nodes):
        try:
            readings.append(_reading(scene, node))
        except InputError as error:
            refusal = error
    if not readings:
        raise refusal
    return readings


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


def _results(scene: Scene, nodes: list[Node]) -> list[Node]:
    """Finished solids, meshes and assemblies, hidden or not, and the surfaces that are on display."""
    held = {member.name for node in nodes if _is_assembly(node.stored) for member in results.members(*node)}
    chosen = []
    for node in nodes:
        archive, obj = node
        spent, visible = scene.spent(archive), archive.visible(obj)
        if obj.name in spent or results.is_drawing(obj) or results.is_group(obj) or not scene.pieces(node):
            continue
        if _is_assembly(obj):
            # What only repeats or wraps one thing is no new part, unless that thing is no part of this file.
            inner = _unwrapped(scene, node)
            foreign = inner.archive is not archive or inner.stored.name in spent
            wanted = inner == node or (foreign and visible and obj.name not in held)
        else:
            wanted = visible or obj.type == results.BODY or _is_put_away(scene, node)
        if wanted:
            chosen.append(node)
    return chosen


def _is_put_away(scene: Scene, node: Node) -> bool:
    """Whether a hidden object is a finished solid, and not one whose work went on in a plain copy of it."""
    archive, obj = node
    geometry = scene.pieces(node)[0].geometry
    if results.is_binder(obj) or not (geometry.is_mesh or geometry.volume):
        return False
    steps = (archive.objects[name] for name in scene.spent(archive))
    copies = (scene.geometry(Node(archive, step)) for step in steps if step.type == "Part::Feature")
    return not any(copy and math.isclose(copy.volume, geometry.volume) for copy in copies)


def _leftovers(scene: Scene, nodes: list[Node]) -> list[Node]:
    """For a file with no result: the drawings and hidden things that nothing is made from."""
    makers = (obj for _, obj in nodes if not is_container(obj) and obj.type != results.BODY)
    used = {reference.name for obj in makers for _, reference in obj.links() if not reference.file}
    unused = (node for node in nodes if node.stored.name not in used and not is_container(node.stored))
    return [node for node in unused if not results.is_aid(node.stored) and pieces_of(scene, node)]


def _is_assembly(obj: Stored) -> bool:
    return (is_container(obj) and not results.is_group(obj)) or stored.is_link(obj)


def _unwrapped(scene: Scene, node: Node) -> Node:
    """The object that a link, or a container of one thing, stands for. Scaled or mirrored, it is a new shape."""
    while True:
        shown = [(child, matrix[:3, :3]) for child, matrix in scene.components(node) if scene.pieces(child)]
        if len(shown) != 1:
            return node
        child, turn = shown[0]
        if np.linalg.det(turn) < 0 or not np.allclose(turn @ turn.T, np.eye(3)):
            return node
        node = child


def _reading(scene: Scene, node: Node) -> Reading:
    pieces, document = pieces_of(scene, node), node.archive.document
    return reading(
        pieces,
        _kind(node.stored, pieces),
        object=node.stored.name,
        label=node.stored.label,
        author=document.text("CreatedBy") or document.text("Company"),
        licence=document.text("License"),
        uses=_uses(scene, node),
    )


def _kind(obj: Stored, pieces: list[Piece]) -> Kind:
    if len(pieces) > 1:
        return "assembly"
    return "mesh" if pieces[0].geometry.is_mesh else "body" if obj.type == results.BODY else "solid"


def _uses(scene: Scene, node: Node) -> tuple[tuple[str, str], ...]:
    """Everything that shows inside `node`, at any depth, and the targets of its broken links."""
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
                if scene.pieces(child) and (child.archive is not node.archive or _unwrapped(scene, child) == child):
                    found[child.archive.path, child.stored.name] = None
    return tuple((_relative(path, node.archive.path), name) for path, name in found)


def _relative(path: Path, origin: Path) -> str:
    if path == origin:
        return ""
    return (Path(os.path.relpath(path, origin.parent)) if path.anchor == origin.anchor else path).as_posix()


def _why_empty(archive: Archive) -> str:
    if not archive.objects:
        return "the document is empty"
    shaped = [obj for obj in archive.objects.values() if obj.text("Shape", "file") and not results.is_aid(obj)]
    if any(not archive.holds(obj, "Shape") for obj in shaped):
        return "it stores no shape: its objects are empty, or were not recomputed before it was saved"
    return "it holds no solid, surface, mesh or closed outline"
