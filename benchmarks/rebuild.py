"""How many STEP parts of a folder get a native history, how long that takes, and whether they can then be resized.

python -m benchmarks.rebuild FOLDER [--sample N] [--seed S] [--skip N] [--resize N] [--keep FOLDER]
"""

import argparse
import logging
import math
import os
import random
import statistics
import time
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import FreeCAD
import numpy as np

import sketchretrieval as sr
from sketchretrieval.cad import documents, source
from sketchretrieval.cad.aliases import Shape
from sketchretrieval.cad.read import formats
from sketchretrieval.cad.rebuild import apart, editable
from sketchretrieval.digest import file_digest

GROWTH = 1.05


class Outcome(NamedTuple):
    equal: bool  # After a full recompute, within 0.1%.
    native: bool
    seconds: float
    processor: float  # Seconds, with those of the process apart.
    features: int
    constrained: bool
    resized: tuple[str, ...] | None  # For each of the first two dimensions: changed, refused, unchanged or invalid.


def measure(path: Path, keep: Path | None, resize: bool) -> Outcome:
    facts = formats.read(path)[0].facts
    part = sr.Part(**asdict(facts), root=path.parent, file=path.name, digest=file_digest(path), shape=0)
    with documents.tidy():
        document, spent, start = FreeCAD.newDocument(), _processor_time(), time.monotonic()
        body = sr.insert(part, document, mode="editable", notify=lambda _: None)
        seconds, processor = time.monotonic() - start, _processor_time() - spent
        for obj in document.Objects:
            obj.touch()
        document.recompute()
        before = _measures(editable.solid_in(source.shown(part)))
        equal = np.allclose(_measures(body.Shape), before, rtol=1e-3) and all(obj.isValid() for obj in document.Objects)
        native, features = body.BaseFeature is None, len(document.findObjects("PartDesign::Feature"))
        constrained = all(sketch.FullyConstrained for sketch in document.findObjects("Sketcher::SketchObject"))
        if keep:
            document.saveAs(str(keep / f"{path.stem}.FCStd"))
    first_two = list(sr.dimensions(part).items())[: 2 * (native and resize)]
    resized = tuple(_resize(part, {name: value * GROWTH}, before) for name, value in first_two)
    return Outcome(equal, native, seconds, processor, features, constrained, resized if native and resize else None)


def _processor_time() -> float:
    """This also starts the process apart, so that the times are those of a session's second part and later."""
    return apart.run(time.process_time, seconds=30) + sum(os.times()[:4])


def _resize(part: sr.Part, dimensions: dict[str, float], before: np.ndarray) -> str:
    with documents.tidy():
        try:
            shape = sr.insert(part, FreeCAD.newDocument(), dimensions=dimensions).Shape
        except sr.InputError:
            return "refused"
        if not shape.isValid() or len(shape.Solids) != 1:
            return "invalid"
        return "unchanged" if np.allclose(_measures(shape), before, rtol=1e-7) else "changed"


def _measures(shape: Shape) -> np.ndarray:
    solid = shape.Solids[0]
    return np.array([shape.Volume, shape.Area, *sorted(solid.PrincipalProperties["Moments"])])


def report(outcomes: list[Outcome]) -> None:
    native = [outcome for outcome in outcomes if outcome.native]
    resized = [outcome.resized for outcome in native if outcome.resized is not None]
    tries = [result for results in resized for result in results]
    print(f"{len(outcomes)} parts: {sum(outcome.equal for outcome in outcomes)} equal their source")
    print(f"{len(native)} ({len(native) / len(outcomes):.0%}) are wholly native")
    for clock in ("seconds", "processor"):
        times = [getattr(outcome, clock) for outcome in outcomes]
        print(f"{clock}: median {statistics.median(times):.1f} s, longest {max(times):.1f} s")
    if native:
        print(f"median {statistics.median(outcome.features for outcome in native)} features")
        print(f"{sum(outcome.constrained for outcome in native)} have only fully constrained sketches")
        either, both = sum("changed" in results for results in resized), resized.count(("changed",) * 2)
        print(f"of {len(resized)}, {either} resize by one of their first two dimensions and {both} by each")
        print({result: tries.count(result) for result in ("changed", "refused", "unchanged", "invalid")})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, help="this many parts, at random")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--skip", type=int, default=0, help="leave out the first of the shuffled parts")
    parser.add_argument("--resize", type=float, default=math.inf, help="resize only among the first so many")
    parser.add_argument("--keep", type=Path, help="a folder in which to save the documents")
    given = parser.parse_args()
    logging.basicConfig(level=logging.INFO)
    paths = sorted(path for path in given.folder.rglob("*") if path.suffix.lower() in (".step", ".stp"))
    random.Random(given.seed).shuffle(paths)
    outcomes: list[Outcome] = []
    for path in paths[given.skip :][: given.sample]:
        outcomes.append(outcome := measure(path, given.keep, len(outcomes) < given.resize))
        print(
            path.name,
            *(f"{k}={v:.3g}" if isinstance(v, float) else f"{k}={v}" for k, v in outcome._asdict().items()),
            flush=True,
        )
    report(outcomes)


if __name__ == "__main__":
    main()
