"""The operations in a part's history that can be replayed elsewhere, read from its file without opening it."""

from dataclasses import dataclass

import numpy as np

from sketchretrieval.cad import live, source
from sketchretrieval.cad.archive import Archive, Stored
from sketchretrieval.cad.pieces import corners_of, transformed
from sketchretrieval.cad.read import results, stored
from sketchretrieval.parts import Part

KINDS = {f"PartDesign::{kind.title()}": kind for kind in ("pad", "pocket", "hole", "revolution", "groove")}
Point = tuple[float, float, float]


@dataclass(frozen=True)
class Operation:
    """One sketch-based step of a part's history, or a MultiTransform of such steps."""

    name: str
    label: str
    kind: str  # One of the values of `KINDS`, or "multitransform".
    box: tuple[Point, Point]  # The lowest and highest corner of what it adds or removes, in the part's coordinates.
    patterned: bool = False
    originals: tuple[str, ...] = ()  # The names of those that a MultiTransform repeats.


def operations(part: Part) -> list[Operation]:
    """In the order of the history; empty for a part that has none. Only an unsaved part needs the interface thread."""
    if not source.is_native(part):
        return []
    if part.document:
        archive = live.archive_of(source.open_document(part))
    else:
        source.require_unchanged(part)
        archive = Archive.read(part.path)
    top = archive.objects.get(part.object)
    if top is None or (shape := stored.shape(archive, top)).isNull():
        return []
    frame = stored.placement(top) if top.type == results.BODY else np.eye(4)
    found: dict[str, Operation] = {}
    steps = [step for step in _steps(archive, top) if not step.flag("Suppressed")]
    repeats = {step.name: tuple(link.name for link in step.references("Originals")) for step in steps}
    for step in steps:
        if step.type in KINDS and (sketch := _sketch(archive, step)):
            low, high = np.clip(_box(archive, step, sketch, frame), *corners_of(shape.BoundBox)).tolist()
            patterned = any(step.name in names for names in repeats.values())
            found[step.name] = Operation(step.name, step.label, KINDS[step.type], (tuple(low), tuple(high)), patterned)
        elif step.type == "PartDesign::MultiTransform" and (names := repeats[step.name]) and found.keys() >= {*names}:
            low, high = np.sort([corner for name in names for corner in found[name].box], axis=0)[[0, -1]].tolist()
            found[step.name] = Operation(
                step.name, step.label, "multitransform", (tuple(low), tuple(high)), True, names
            )
    return list(found.values())


def _steps(archive: Archive, top: Stored) -> list[Stored]:
    """A Body's features up to its tip. For anything else, the features from before Bodies that it is made from."""
    if top.type == results.BODY:
        members, tip = results.members(archive, top), top.text("Tip")
        names = [member.name for member in members]
        return members[: names.index(tip) + 1] if tip in names else members
    reached, waiting = {top.name}, [top]
    while waiting:
        for _, reference in waiting.pop().links():
            step = archive.objects.get(reference.name)
            if step and not reference.file and step.name not in reached:
                reached.add(step.name)
                waiting.append(step)
    return [step for step in archive.objects.values() if step.name in reached]


def _sketch(archive: Archive, feature: Stored) -> Stored | None:
    references = feature.references("Profile") or feature.references("Sketch")
    profile = archive.objects.get(references[0].name) if references else None
    return profile if profile and profile.type.startswith("Sketcher::") else None


def _box(archive: Archive, feature: Stored, sketch: Stored, frame: np.ndarray) -> np.ndarray:
    """Of the feature's tool, which is stored in the feature's own frame; of its sketch if the file has no tool."""
    for prop in ("AddSubShape", "AddShape", "SubShape"):
        if not (tool := stored.shape(archive, feature, prop)).isNull():
            return corners_of(transformed(tool, frame @ stored.placement(feature)).BoundBox)
    outline = stored.shape(archive, sketch)
    return np.zeros((2, 3)) if outline.isNull() else corners_of(transformed(outline, frame).BoundBox)
