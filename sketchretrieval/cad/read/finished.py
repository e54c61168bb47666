"""Which objects of an FCStd file are parts."""

import math

from sketchretrieval.cad.archive import Archive, Stored
from sketchretrieval.cad.read import results, stored, workbenches
from sketchretrieval.cad.read.scene import Node, Scene, is_container


def parts_of(scene: Scene, archive: Archive) -> list[Node]:
    """Finished solids, meshes and assemblies, hidden or not, and the surfaces that are on display."""
    nodes = [Node(archive, obj) for obj in archive.objects.values()]
    held = {member.name for node in nodes if _is_assembly(node.stored) for member in results.members(*node)}
    chosen = []
    for node in nodes:
        obj = node.stored
        spent, visible = scene.spent(archive), archive.visible(obj)
        if obj.name in spent or results.is_drawing(obj) or results.is_group(obj) or workbenches.is_inserted(obj):
            continue
        if not scene.pieces(node):
            continue
        if _is_assembly(obj):
            # What only repeats or wraps one thing is no new part, unless that thing is no part of this file.
            inner = scene.unwrapped(node)
            foreign = (
                inner.archive is not archive or inner.stored.name in spent or workbenches.is_inserted(inner.stored)
            )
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


def _is_assembly(obj: Stored) -> bool:
    return (is_container(obj) and not results.is_group(obj)) or stored.is_link(obj)
