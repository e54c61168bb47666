"""Fit the weights of the default ranking, and cross-validate them with each cue left out or added."""

import json
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import labelled
from benchmarks.labelled import Labelled
from sketchretrieval.library import derived
from sketchretrieval.render.views import KIND_NAMES
from sketchretrieval.search import skeleton, weights, words
from sketchretrieval.search.cues import ALIGNED
from sketchretrieval.search.readings import read
from sketchretrieval.search.shortlist import CANDIDATES, by_shape, nearest, shortlist
from sketchretrieval.search.weights import Example, Weights
from sketchretrieval.sketch.frame import frame

FOLDS = 5
SHARES = {"parts": 500, "tilted": 100, "half": 150, "tuberlin": 250, "quickdraw": 400}  # Each set counts as so many.
PAPERS = ("words", "skeleton")
COSINES = ("encoder", "orientation", *ALIGNED, *PAPERS)
# Only says which manner is which. The fit starts here, and never from weights that have seen the held-out sketches.
START = {"constant": [-5.0, 0.0], "encoder": [15.0, 10.0], ALIGNED[0]: [20.0, 20.0], ALIGNED[1]: [35.0, 0.0]}
LEFT_OUT = {
    "default": PAPERS,
    "without the encoder": (*PAPERS, "encoder"),
    "without the orientation map": (*PAPERS, "orientation"),
    "without the alignment": (*PAPERS, *ALIGNED),
    "without the view priors": (*PAPERS, "broad", "rich", "common", *KIND_NAMES),
    "without the upright prior": (*PAPERS, "upright"),
    "without proportions and ink": (*PAPERS, "squatter", "slimmer", "plainer", "busier"),
    "with words": ("skeleton",),
    "with skeletons": ("words",),
}


class Case(NamedTuple):
    source: str
    fold: int
    group: str
    shapes: np.ndarray
    example: Example


def collect(name: str, data: Labelled, papers: bool = True) -> list[Case]:
    """Folds go by wanted file or class, so a held-out sketch shares neither with one that was fitted to."""
    labels = sorted({query.label for query in data.queries})
    index, cases = data.library.index, []
    store = data.library.home.store_of(data.library.folder)
    for query in data.queries:
        readings = read(query.sketch.strokes)
        found = nearest(index, readings, CANDIDATES, None).shape
        poses = shortlist(index, found, readings, found[:0])
        cues = dict(poses.cues)
        if papers:
            image, (shapes, places) = frame(query.sketch.strokes), np.unique(poses.shapes, return_inverse=True)
            cues["words"] = words.scores(derived.words(index, data.library.home, store), image, shapes)[places] - 0.7
            cues["skeleton"] = skeleton.scores(index, image, shapes)[places] - 0.9
        example = Example(cues, np.isin(poses.shapes, [part.shape for part in query.wanted]))
        cases.append(Case(name, labels.index(query.label) % FOLDS, query.group, poses.shapes, example))
    return cases


def fitted(cases: list[Case], without: Collection[str], manners: slice = slice(None)) -> dict[str, list[float]]:
    names = [name for name in cases[0].example.cues if name not in without]
    sizes = {name: sum(case.source == name for case in cases) for name in SHARES}
    usable = [case for case in cases if case.example.wanted.any()]
    return weights.fit(
        [case.example for case in usable],
        {name: START.get(name, [0.0, 0.0])[manners] for name in names},
        {name: 12.0 if name in COSINES else 3.0 if name == "constant" else 0.6 for name in names},
        np.array([SHARES[case.source] / sizes[case.source] for case in usable]),
    )


def logits(case: Case, given: Weights) -> tuple[np.ndarray, np.ndarray]:
    """Each shape's logit, best first, and whether it is wanted."""
    best, found = by_shape(case.shapes, weights.weigh(case.example.cues, given))
    order = np.argsort(-found)
    return found[order], case.example.wanted[best[order]]


def cross_validated(cases: list[Case], without: Collection[str], manners: slice = slice(None)) -> str:
    folds = [fitted([case for case in cases if case.fold != fold], without, manners) for fold in range(FOLDS)]
    places = np.array([np.append(logits(case, folds[case.fold])[1], True).argmax() for case in cases])
    sources, groups = np.array([(case.source, case.group) for case in cases]).T
    parts = sources == "parts"
    cells = [(parts, 1), (parts, 5), (sources == "tilted", 5), (sources == "half", 10)]
    cells += [(sources == "tuberlin", 1), (sources == "quickdraw", 1)]
    worst = min((places[parts & (groups == group)] < 1).mean() for group in set(groups[parts]))
    return " | ".join(f"{100 * value:.1f}" for value in [*((places[rows] < top).mean() for rows, top in cells), worst])


def calibrated(cases: list[Case], strangers: list[Case], given: Weights) -> list[float]:
    """The curve that tells a right first result from the first result for something that the library lacks."""
    firsts = {name: [logits(case, given) for case in cases if case.source == name] for name in SHARES}
    right = [[found[0] for found, wanted in firsts[name] if wanted[0]] for name in ("parts", "tuberlin")]
    wrong = [logits(case, given)[0][0] for case in strangers]
    groups = [(right[0], 1, 0.5), (right[1], 1, 0.5), (wrong, 0, 1.0)]
    rows = np.array([(logit, label, 500 * share / len(group)) for group, label, share in groups for logit in group])
    curve = LogisticRegression().fit(rows[:, :1], rows[:, 1], rows[:, 2])
    slope, middle = curve.coef_.item(), -curve.intercept_.item() / curve.coef_.item()
    for name, found in {**{name: [f[0] for f, _ in firsts[name]] for name in SHARES}, "strangers": wrong}.items():
        scores = 1 / (1 + np.exp(-slope * (np.array(found) - middle)))
        print(
            f"{name}: median first score {np.median(scores):.2f}, nothing close {np.mean(scores < weights.CLOSE):.0%}"
        )
    return [slope, middle]


def main() -> None:
    parser = labelled.parser(__doc__)
    parser.add_argument("--write", action="store_true", help="store the fitted weights, and skip the ablation")
    options = parser.parse_args()
    sets = {name: labelled.load(options, name) for name in SHARES}
    cases = [case for name, data in sets.items() for case in collect(name, data, not options.write)]
    if options.write:
        default, quick = fitted(cases, PAPERS), fitted(cases, (*PAPERS, *ALIGNED, "constant"), slice(1))
        strangers = collect("strangers", Labelled(sets["parts"].library, sets["tuberlin"].queries), papers=False)
        stored = {"quick": quick, "default": default, "score": {"curve": calibrated(cases, strangers, default)}}
        blocks = [
            f'"{title}": {{\n'
            + ",\n".join(f'  "{n}": {json.dumps([round(v, 2) for v in w])}' for n, w in block.items())
            for title, block in stored.items()
        ]
        weights.FILE.write_text("{" + "\n},\n".join(blocks) + "\n}}\n", encoding="utf-8")
        return
    print("| | parts top-1 | parts top-5 | tilted top-5 | half top-10 | tuberlin NN | quickdraw NN | worst drawer |")
    for title, without in LEFT_OUT.items():
        print(f"| {title} | {cross_validated(cases, without)} |", flush=True)
    print(f"| with one manner | {cross_validated(cases, PAPERS, slice(1))} |")


if __name__ == "__main__":
    main()
