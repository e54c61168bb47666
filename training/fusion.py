"""python -m training.fusion MESHES STROKES: fit the weights of the default ranking to simulated searches."""

import argparse
import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from sketchretrieval.evaluate.queries import Labelled, Query
from sketchretrieval.search import viewpoint, weights
from sketchretrieval.search.cues import ALIGNED, LOOPS, Views
from sketchretrieval.search.readings import read
from sketchretrieval.search.shortlist import CANDIDATES, by_shape, nearest, shortlist
from sketchretrieval.search.weights import Weights
from training import likelihood, trials
from training.likelihood import Example

FOLDS = 5
MANNERS = 3
UNUSED = ("orientation",)  # Beside the alignment, it adds nothing.
# Says which manner is which: faithful, partial and loose.
_START = {
    "constant": [-6.0, 0.0, -1.0],
    "encoder": [14.0, 14.0, 10.0],
    "inner lines": [9.0, 0.0, -9.0],
    ALIGNED[0]: [15.0, 30.0, 5.0],
    ALIGNED[1]: [50.0, 0.0, 0.0],
}
_FREEDOM = dict.fromkeys(("encoder", "orientation", "inner lines", *ALIGNED), 12.0) | {"constant": 3.0}
_OTHERS = 0.6


class Case(NamedTuple):
    query: Query
    shapes: np.ndarray  # Of each pose.
    example: Example


def collect(data: Labelled, quick: Weights = weights.QUICK) -> list[Case]:
    index, cases, nothing = data.library.index, [], np.zeros(1)
    for query in data.queries:
        readings = read(query.sketch).readings
        count = viewpoint.CANDIDATES if query.sketch.shaded else CANDIDATES
        found = np.sort(nearest(index, readings, count, None).shape)
        views = Views.of(index, found)
        if query.sketch.shaded:
            poses = viewpoint.redrawn(index, views, readings, query.sketch, nothing, found[:0])
        else:
            poses = shortlist(index, views, readings, nothing, found[:0], quick)
        wanted = np.isin(poses.shapes, [part.shape for part in query.wanted])
        cases.append(Case(query, poses.shapes, Example(poses.cues, wanted)))
    return cases


def fitted(cases: Sequence[Case], without: Collection[str] = UNUSED, manners: int = MANNERS) -> dict[str, list[float]]:
    """The encoder was trained on the known hand, which flatters it, so its weight comes from the second hand alone."""
    names = [name for name in cases[0].example.cues if name not in without]
    start = {name: _START.get(name, [0.0] * MANNERS)[:manners] for name in names}
    freedom = {name: _FREEDOM.get(name, _OTHERS) for name in names}
    held_out = likelihood.fit([case.example for case in cases if case.query.group == trials.STRANGER], start, freedom)
    start |= {name: held_out[name] for name in {"encoder"} & start.keys()}
    return likelihood.fit([case.example for case in cases], start, freedom | {"encoder": 0.0})


def outcome(case: Case, given: Weights) -> tuple[float, float]:
    """The first shape's logit, and the place of the first wanted one, from 0."""
    best, logits = by_shape(case.shapes, weights.weigh(case.example.cues, given))
    wanted = case.example.wanted[best]
    return logits.max(), (logits > logits[wanted].max()).sum() if wanted.any() else np.inf


def _cross_validated(cases: list[Case]) -> float:
    """Top-1 with folds by wanted file, so that a held-out sketch's part was not fitted to."""
    folds = np.unique([case.query.label for case in cases], return_inverse=True)[1] % FOLDS
    fits = [fitted([case for case, own in zip(cases, folds, strict=True) if own != fold]) for fold in range(FOLDS)]
    return float(np.mean([outcome(case, fits[fold])[1] == 0 for case, fold in zip(cases, folds, strict=True)]))


def _curve(cases: list[Case], lacking: list[Case], given: Weights) -> list[float]:
    """The curve that tells a right first result from the first result for something that the library lacks."""
    right = [logit for logit, place in (outcome(case, given) for case in cases) if place == 0]
    logits = np.array([*right, *(outcome(case, given)[0] for case in lacking)])
    curve = LogisticRegression(class_weight="balanced").fit(logits[:, None], np.arange(len(logits)) < len(right))
    return [curve.coef_.item(), -curve.intercept_.item() / curve.coef_.item()]


def _redrawn(cases: list[Case], lacking: list[Case], even: float) -> Weights:
    """The weights for screenshots, with the constant that makes their scores even where those of sketches are."""
    names = cases[0].example.cues.keys()
    # No screenshot is a mirror image, but the simulated libraries hold no left and right hands to show that.
    start, freedom = {name: [0.0] for name in names} | {"handed": [-1.0]}, dict.fromkeys(names - {"handed"}, 3.0)
    found = likelihood.fit([case.example for case in cases], start, freedom)
    return found | {"constant": [found["constant"][0] + even - _curve(cases, lacking, found)[1]]}


def _write(blocks: dict[str, Weights]) -> None:
    """JSON with a line a cue."""
    texts = [
        f'"{title}": {{\n' + ",\n".join(f'  "{cue}": {json.dumps(np.round(w, 2).tolist())}' for cue, w in block.items())
        for title, block in blocks.items()
    ]
    weights.FILE.write_text("{" + "\n},\n".join(texts) + "\n}}\n", encoding="utf-8")


def drawn(data: Labelled, shaded: bool = False) -> Labelled:
    """Only the sketches, or only the screenshots."""
    return data._replace(queries=[query for query in data.queries if query.sketch.shaded == shaded])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, help="a folder of .ply meshes")
    parser.add_argument("strokes", type=Path, help="a folder with Quick, Draw!'s line.ndjson")
    parser.add_argument("--work", type=Path, default=Path("build/trials"), help="keeps the simulated libraries")
    options = parser.parse_args()
    made = trials.load(options.work, options.meshes, options.strokes)
    machined, free, _ = sets = [drawn(data) for data in made.values()]

    # The shortlist's own weights come first, from shortlists that owe nothing to an earlier fit.
    first = [case for data in sets for case in collect(data._replace(queries=data.queries[::4]), {"encoder": [1.0]})]
    quick = fitted(first, (*ALIGNED, *LOOPS, "constant", "inner lines"), manners=1)
    cases = [case for data in sets for case in collect(data, quick)]
    print(f"top-1 of {len(cases):,} simulated sketches, cross-validated: {_cross_validated(cases):.1%}")
    default = fitted(cases)
    curve = _curve(cases, collect(Labelled(machined.library, free.queries[::4]), quick), default)
    shots = drawn(made["machined"], shaded=True)
    redrawn = _redrawn(collect(shots), collect(Labelled(free.library, shots.queries[::4])), curve[1])
    _write({"quick": quick, "default": default, "redrawn": redrawn, "score": {"curve": curve}})


if __name__ == "__main__":
    main()
