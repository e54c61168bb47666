"""How well copies are told from other parts, and how long inserting a copy takes, in processor time.

python -m benchmarks.copies fold FOLDER...     the distinct parts of each folder
python -m benchmarks.copies export FOLDER...   whether each STEP part is still itself when turned and written again
python -m benchmarks.copies insert FOLDER...   the largest part of each FCStd file, into an empty document
"""

import argparse
import math
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import FreeCAD
import MeshPart
import numpy as np
import Part

import sketchretrieval as sr
from sketchretrieval.cad import documents
from sketchretrieval.cad.read import formats
from sketchretrieval.digest import file_digest
from sketchretrieval.geometry.sameness import same
from sketchretrieval.geometry.surface import Surface

TURN = FreeCAD.Placement(FreeCAD.Vector(70, -200, 31), FreeCAD.Rotation(17, 41, -66)).toMatrix()


def files_in(folder: Path, suffixes: tuple[str, ...], every: int) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in suffixes][::every]


def surface_in(path: Path) -> Surface:
    reading = formats.read(path)[0]
    return Surface.of(reading.mesh, reading.patches, bool(reading.patches and reading.facts.volume))


def fold(folder: Path, every: int) -> str:
    with TemporaryDirectory() as home:
        library = sr.Library(folder, home)
        summary, found = library.update(), sr.duplicates(library)
    return f"{summary.parts} parts, {summary.distinct} distinct; near twins in groups of {list(map(len, found.twins))}"


def export(folder: Path, every: int) -> str:
    files, folded = files_in(folder, (".step", ".stp"), every), Counter[str]()
    with TemporaryDirectory() as scratch:
        step, stl = Path(scratch, "turned.step"), Path(scratch, "turned.stl")
        for path in files:
            turned = Part.read(str(path)).transformed(TURN, copy=True)
            turned.exportStep(str(step))
            MeshPart.meshFromShape(turned, 0.1, math.radians(30), False).write(str(stl))
            original = surface_in(path)
            folded.update(copy.suffix for copy in (step, stl) if same(original, surface_in(copy)))
    return f"of {len(files)} parts, {folded['.step']} fold as STEP and {folded['.stl']} as STL"


def insert(folder: Path, every: int) -> str:
    seconds, told = [], list[str]()
    for path in files_in(folder, (".fcstd",), every):
        try:
            facts = max((reading.facts for reading in formats.read(path)), key=lambda facts: facts.volume)
        except sr.InputError:
            continue
        part = sr.Part(**vars(facts), root=path.parent, file=path.name, digest=file_digest(path), shape=0)
        with documents.tidy():
            start = time.process_time()
            sr.insert(part, FreeCAD.newDocument(), notify=told.append)
            seconds.append(time.process_time() - start)
    plain = sum("without its history" in notice for notice in told)
    times = f"{sum(seconds):.1f} s in all, median {np.median(seconds):.2f} s, slowest {max(seconds):.1f} s"
    return f"{len(seconds)} copies, {plain} without history: {times}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    jobs = {job.__name__: job for job in (fold, export, insert)}
    parser.add_argument("what", choices=jobs)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="export or insert only every Nth file")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        print(f"= {folder.name}:", jobs[arguments.what](folder.resolve(), arguments.every), flush=True)


if __name__ == "__main__":
    main()
