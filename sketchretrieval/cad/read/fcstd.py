"""The parts of an FCStd file."""

from dataclasses import replace
from pathlib import Path

import FreeCAD  # noqa: F401  # Importing Part before it crashes.
import numpy as np
import Part

from sketchretrieval.cad.archive import Archive, Stored
from sketchretrieval.cad.pieces import Geometry, Piece, reading
from sketchretrieval.cad.read import finished, labels, results, stored
from sketchretrieval.cad.read.formats import MissingLink
from sketchretrieval.cad.read.scene import Node, Scene, is_container
from sketchretrieval.cad.read.uses import relative, uses_of
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Kind, Reading


def read(path: Path) -> list[Reading]:
    """Every part, in the file's order. One that cannot be drawn does not cost the others."""
    scene = Scene()
    archive = scene.open(path)
    try:
        readings = _readings(scene, archive)
    except InputError as error:
        if linked := tuple(relative(file, archive.path) for file in scene.files[1:]):
            raise MissingLink(str(error), linked) from error
        raise
    used = {use for found in readings for use in found.facts.uses}
    # A broken link outside any part may give another part once its file is back.
    missing = {relative(file, archive.path) for file in scene.unreadable} - {file for file, _ in used}
    tops = [facts.object for facts, *_ in readings if ("", facts.object) not in used]
    shown = [name for name in tops if archive.visible(archive.objects[name])] or tops
    for index, found in enumerate(readings):
        uses = found.facts.uses + tuple((file, "") for file in sorted(missing) if not index)
        readings[index] = found._replace(facts=replace(found.facts, uses=uses, main=shown == [found.facts.object]))
    return readings


def _readings(scene: Scene, archive: Archive) -> list[Reading]:
    chosen = finished.parts_of(scene, archive)
    if not chosen and scene.unreadable:
        linked, why = next(iter(scene.unreadable.items()))
        raise InputError(f"it stores no shape of its own, and links to {linked.name}: {why}")
    readings, refusal = [], InputError(_why_empty(archive))
    for node in chosen or _leftovers(scene, [Node(archive, obj) for obj in archive.objects.values()]):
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


def _leftovers(scene: Scene, nodes: list[Node]) -> list[Node]:
    """For a file with no result: the drawings and hidden things that nothing is made from."""
    makers = (obj for _, obj in nodes if not is_container(obj) and obj.type != results.BODY)
    used = {reference.name for obj in makers for _, reference in obj.links() if not reference.file}
    unused = (node for node in nodes if node.stored.name not in used and not is_container(node.stored))
    return [node for node in unused if not results.is_aid(node.stored) and pieces_of(scene, node)]


def _reading(scene: Scene, node: Node) -> Reading:
    pieces, (author, licence) = pieces_of(scene, node), labels.credit(scene, node)
    return reading(
        pieces,
        _kind(node.stored, pieces),
        object=node.stored.name,
        label=labels.label_of(node),
        named=labels.is_named(node.stored),
        author=author,
        licence=licence,
        uses=uses_of(scene, node),
    )


def _kind(obj: Stored, pieces: list[Piece]) -> Kind:
    if len(pieces) > 1:
        return "assembly"
    return "mesh" if pieces[0].geometry.is_mesh else "body" if obj.type == results.BODY else "solid"


def _why_empty(archive: Archive) -> str:
    if not archive.objects:
        return "the document is empty"
    shaped = [obj for obj in archive.objects.values() if obj.text("Shape", "file") and not results.is_aid(obj)]
    if any(not archive.holds(obj, "Shape") for obj in shaped):
        return "it stores no shape: its objects are empty, or were not recomputed before it was saved"
    return "it holds no solid, surface, mesh or closed outline"
