"""The features of a part that can be rebuilt elsewhere, read from its file without opening it."""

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
class Feature:
    """One sketch-based step of a part's history."""

    name: str
    label: str
    kind: str  # One of the values of `KINDS`.
    box: tuple[Point, Point]  # The lowest and highest corner of what it adds or removes, in the part's coordinates.


def features(part: Part) -> list[Feature]:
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
    found = []
    for step in _steps(archive, top):
        if step.type in KINDS and not step.flag("Suppressed") and (sketch := _sketch(archive, step)):
            low, high = np.clip(_box(archive, step, sketch, frame), *corners_of(shape.BoundBox)).tolist()
            found.append(Feature(step.name, step.label, KINDS[step.type], (tuple(low), tuple(high))))
    return found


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
