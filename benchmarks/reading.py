"""Compare the readers with FreeCAD opening the same files: in what they find, or in the time they take.

python -m benchmarks.reading agree FOLDER...
python -m benchmarks.reading time FOLDER...

Both open the files as documents, so use them only on files that you trust.
"""

import argparse
import math
import time
from collections import Counter
from pathlib import Path
from typing import Any

import FreeCAD
import Mesh
import MeshPart
import numpy as np
import Part

from sketchretrieval.cad import documents, live
from sketchretrieval.cad.read import formats
from sketchretrieval.cad.read.exchange import WHOLE
from sketchretrieval.errors import InputError
from sketchretrieval.parts import Facts

SIZE_TOLERANCE = 2e-3  # Of the diagonal.
VOLUME_TOLERANCE = 1e-3


def as_displayed(path: Path) -> Any:
    """The open document, with its folders emptied: `Part.getShape` counts what lies in one twice."""
    document = documents.opened(path)
    for other in FreeCAD.listDocuments().values():
        for folder in other.findObjects("App::DocumentObjectGroup"):
            folder.Group = []
    return document


def seen_by_freecad(path: Path, facts: Facts) -> Any:
    """The shape or mesh that FreeCAD has for a part; None for a component of a STEP assembly, which has no name."""
    if path.suffix.lower() == ".fcstd":
        return live.shape_of(as_displayed(path).getObject(facts.object)) or Part.Shape()
    if facts.kind == "mesh":
        return Mesh.Mesh(str(path))
    return Part.read(str(path)) if facts.object == WHOLE else None


def disagreement(facts: Facts, seen: Any) -> str:
    if isinstance(seen, Part.Shape):
        if seen.isNull():
            return "FreeCAD shows nothing"
        # Both of the kernel's boxes can overshoot a spline, so measure a fine mesh.
        box = MeshPart.meshFromShape(seen, math.hypot(*facts.size) / 4000, 0.5, False).BoundBox
        volume = sum(abs(solid.Volume) for solid in seen.Solids)
    else:
        box, volume = seen.BoundBox, seen.Volume if facts.volume or seen.isSolid() else 0
    size = box.XLength, box.YLength, box.ZLength
    if np.abs(np.subtract(size, facts.size)).max() > SIZE_TOLERANCE * box.DiagonalLength:
        return f"size {np.round(facts.size, 3)}, FreeCAD {np.round(size, 3)}"
    if not math.isclose(volume, facts.volume, rel_tol=VOLUME_TOLERANCE):
        return f"volume {facts.volume:.6g}, FreeCAD {volume:.6g}"
    return ""


def left_out(path: Path) -> list[str]:
    """The objects with faces that FreeCAD shows in a document that was refused."""
    objects = as_displayed(path).Objects if path.suffix.lower() == ".fcstd" else []
    return [obj.Name for obj in objects if obj.Visibility and live.shape_of(obj) is not None]


def agree(files: list[Path]) -> str:
    counts: Counter[str] = Counter()
    for path in files:
        with documents.tidy():
            try:
                readings = formats.read(path)
            except InputError as error:
                shown = left_out(path)
                counts["files wrongly refused" if shown else "files refused"] += 1
                print(f"> {path.name}: {error}", *shown, flush=True)
                continue
            counts["files read"] += 1
            for facts, *_ in readings:
                seen = seen_by_freecad(path, facts)
                fault = "" if seen is None else disagreement(facts, seen)
                counts["components" if seen is None else "parts differ" if fault else "parts agree"] += 1
                if fault:
                    print(f"> {path.name} {facts.object}: {fault}", flush=True)
    return ", ".join(f"{count} {what}" for what, count in sorted(counts.items()))


def tessellate_alone(path: Path, names: list[str]) -> None:
    """The baseline: open a file, and mesh its parts at 1/400 of the diagonal and 0.35 rad."""
    with documents.tidy():
        if path.suffix.lower() == ".fcstd":
            document = FreeCAD.openDocument(str(path))
            shapes = [Part.getShape(document.getObject(name)) for name in names]
        else:
            shapes = [Part.read(str(path))]
        for shape in shapes:
            MeshPart.meshFromShape(shape, shape.BoundBox.DiagonalLength / 400, 0.35, False)


def timing(files: list[Path]) -> str:
    """File by file in turn, in processor time, so that other work on the machine weighs on both alike."""
    ours = theirs = 0.0
    for path in files:
        start = time.process_time()
        names = [facts.object for facts, *_ in formats.read(path)]
        middle = time.process_time()
        tessellate_alone(path, names)
        ours, theirs = ours + middle - start, theirs + time.process_time() - middle
    return f"{len(files)} files: readers {ours:.1f} s, FreeCAD {theirs:.1f} s ({ours / theirs:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("agree", "time"))
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()
    print("FreeCAD", ".".join(FreeCAD.Version()[:3]))
    for folder in arguments.folders:
        files = sorted(filter(formats.wanted, folder.resolve().rglob("*")))
        print(f"= {folder.name}: {(agree if arguments.what == 'agree' else timing)(files)}", flush=True)


if __name__ == "__main__":
    main()
