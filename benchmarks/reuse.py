"""Insert every part of some real projects in every mode, and rebuild their features on a plate.

python -m benchmarks.reuse insert FOLDER...
python -m benchmarks.reuse features FOLDER...
"""

import argparse
import math
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import FreeCAD
import numpy as np

from benchmarks.reading import as_displayed
from sketchretrieval import parts
from sketchretrieval.cad import documents, live
from sketchretrieval.cad.insert import history
from sketchretrieval.cad.insert.insert import MODES, insert
from sketchretrieval.cad.measure.features import features_in, shapes_of
from sketchretrieval.cad.pieces import Geometry
from sketchretrieval.cad.read import formats
from sketchretrieval.cad.reuse.operations import operations
from sketchretrieval.cad.reuse.reuse import reuse
from sketchretrieval.digest import file_digest
from sketchretrieval.errors import InputError
from sketchretrieval.geometry.feature import Feature


def parts_of(folder: Path, every: int) -> Iterator[parts.Part]:
    for path in sorted(filter(formats.wanted, folder.rglob("*")))[::every]:
        try:
            readings = formats.read(path)
        except InputError:
            continue
        file, digest = path.relative_to(folder).as_posix(), file_digest(path)
        yield from (
            parts.Part(**asdict(facts), root=folder, file=file, digest=digest, shape=0) for facts, *_ in readings
        )


def volume(obj: Any) -> float:
    shape = live.shape_of(obj)
    return 0.0 if shape is None else Geometry(shape).volume


def try_insert(part: parts.Part, mode: str, path: Path) -> tuple[str, str, float]:
    """The outcome, its cause, and the seconds that `insert` took. An outcome in capitals is a fault."""
    document = FreeCAD.newDocument("Target")
    document.addObject("Part::Box", "Existing")
    document.recompute()
    document.saveAs(str(path))
    notices: list[str] = []
    start = time.perf_counter()
    try:
        obj = insert(part, document, mode, notify=notices.append)
    except InputError as error:
        return "refused" if len(document.Objects) == 1 else "LEFT OBJECTS", str(error), time.perf_counter() - start
    seconds = time.perf_counter() - start
    name = obj.Name
    document.recompute()
    if mode == "link":
        as_displayed(part.path)
    if not math.isclose(volume(obj), part.volume, rel_tol=1e-3):
        return "WRONG VOLUME", f"{volume(obj)} for {part.volume}", seconds
    document.save()
    steps = document.UndoCount
    document.undo()
    if steps != 1 or [obj.Name for obj in document.Objects] != ["Existing"]:
        return "BAD UNDO", "", seconds
    plain = any("without its history" in notice for notice in notices)
    if mode == "copy" and part.path.suffix.lower() == ".fcstd" and not plain:
        FreeCAD.closeDocument(document.Name)
        if fault := survives(FreeCAD.openDocument(str(path)).getObject(name), part):
            return "BROKEN COPY", fault, seconds
    noted = "frozen" if mode == "copy" else "with a warning"
    return "stored shape" if plain else noted if notices else "inserted", "".join(notices), seconds


def survives(obj: Any, part: parts.Part) -> str:
    """Lengthen a pad of a reopened copy, recompute everything, take the edit back; "" if it is whole again."""
    document = obj.Document
    if len(document.getDependentDocuments()) > 1:
        return "it depends on another file"
    pads = [pad for pad in document.findObjects("PartDesign::Pad") if not pad.ExpressionEngine][-1:]
    for factor in (1.01, 1 / 1.01):
        for pad in pads:
            pad.Length *= factor
        for step in document.Objects:
            step.touch()
        document.recompute()
    if failed := [step.Label for step in document.Objects if not step.isValid()]:
        return f"{failed[0]} fails"
    return "" if math.isclose(volume(obj), part.volume, rel_tol=1e-3) else f"{volume(obj)} for {part.volume}"


def inserting(folder: Path, every: int, modes: list[str]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    times: dict[str, list[float]] = {mode: [] for mode in modes}
    for part in parts_of(folder, every):
        for mode in modes:
            with TemporaryDirectory() as scratch, documents.tidy():
                outcome, cause, seconds = try_insert(part, mode, Path(scratch, "Target.FCStd"))
            counts[mode, outcome] += 1
            times[mode].append(seconds)
            if outcome != "inserted":
                print(f"> {part.file} {part.object} {mode}: {outcome}: {cause}", flush=True)
    for mode in modes:
        outcomes = ", ".join(f"{count} {outcome}" for (which, outcome), count in counts.items() if which == mode)
        median, slow = np.percentile(times[mode], [50, 95])
        print(f"= {folder.name} {mode}: {outcomes}; median {median:.2f} s, p95 {slow:.2f} s", flush=True)


def plate(document: Any, side: float) -> tuple[Any, str]:
    """A Body that is one square plate, and the name of its top face."""
    body = document.addObject("PartDesign::Body", "Plate")
    box = body.newObject("PartDesign::AdditiveBox", "Box")
    box.Length, box.Width, box.Height = side, side, side / 3
    document.recompute()
    return body, "Face6"


def try_feature(part: parts.Part, feature: Feature | str) -> tuple[str, str]:
    document = FreeCAD.newDocument("Target")
    body, face = plate(document, 6 * max(part.size))
    before, notices = len(document.Objects), list[str]()
    try:
        new = reuse(part, feature, body, face, notify=notices.append)
    except InputError as error:
        return "refused" if len(document.Objects) == before and body.Shape.isValid() else "LEFT OBJECTS", str(error)
    if not body.Shape.isValid() or len(body.Shape.Solids) != 1:
        return "INVALID", ""
    if isinstance(feature, str):
        with history.original(part) as top:
            old = top.Document.getObject(feature)
            old = getattr(old, "Originals", [old])[0]
            lengths = [sum(edge.Length for edge in one.Profile[0].Shape.Edges) for one in (old, new)]
        if not math.isclose(*lengths, rel_tol=1e-4):
            return "OTHER PROFILE", str(lengths)
    elif feature.kind in ("hole", "cutout", "pocket", "boss") and not notices:
        again = [one.name for one in features_in([body.Shape])]
        if again != [feature.name]:
            return "rebuilt under another name", ", ".join(again)
    document.undo()
    if len(document.Objects) != before:
        return "BAD UNDO", ""
    return "rebuilt without some repeats" if notices else "rebuilt", "".join(notices)


def reusing(folder: Path, every: int) -> None:
    """The operations of each part's history, or for a part that has none its recognised features."""
    counts: Counter[tuple[str, str]] = Counter()
    for part in parts_of(folder, every):
        for feature in operations(part) or features_in(shapes_of(part)):
            with documents.tidy():
                outcome, cause = try_feature(part, feature if isinstance(feature, Feature) else feature.name)
            counts[feature.kind, outcome] += 1
            if outcome != "rebuilt":
                print(f"> {part.file} {part.object} {feature.name}: {outcome}: {cause}", flush=True)
    for (kind, outcome), count in sorted(counts.items()):
        print(f"= {folder.name} {kind}: {count} {outcome}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("insert", "features"))
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth file")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        if arguments.what == "insert":
            inserting(folder.resolve(), arguments.every, arguments.modes)
        else:
            reusing(folder.resolve(), arguments.every)


if __name__ == "__main__":
    main()
