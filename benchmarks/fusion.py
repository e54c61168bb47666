"""What each cue is worth: fit the fusion to simulated searches without it or with it, and try that on the real sets."""

from pathlib import Path

import numpy as np

from benchmarks import labelled
from sketchretrieval.evaluate.queries import Labelled
from sketchretrieval.indexing import derived
from sketchretrieval.methods.liu import words
from sketchretrieval.methods.zhang import ranking
from sketchretrieval.render.views import KIND_NAMES
from sketchretrieval.search import weights
from sketchretrieval.search.cues import ALIGNED
from sketchretrieval.search.weights import Weights
from sketchretrieval.sketch.frame import frame
from training import trials
from training.fusion import UNUSED, Case, collect, fitted, outcome

COLUMNS = (("parts", 1), ("parts", 5), ("tilted", 5), ("half", 10), ("tuberlin", 1), ("quickdraw", 1))
LEFT_OUT = {
    "default": UNUSED,
    "without the encoder": (*UNUSED, "encoder"),
    "without the alignment": (*UNUSED, *ALIGNED),
    "without the view priors": (*UNUSED, "broad", "rich", "common", *KIND_NAMES),
    "without the upright prior": (*UNUSED, "upright"),
    "without proportions and ink": (*UNUSED, "squatter", "slimmer", "plainer", "busier"),
    "without the share of inner lines": (*UNUSED, "inner lines"),
    **{f"with {added}": tuple(name for name in UNUSED if name != added) for added in UNUSED},
}


def with_papers(data: Labelled) -> list[Case]:
    """The cases, with the two papers' similarities as further cues."""
    library, cases = data.library, []
    vocabulary = derived.words(library.index, library.home, library.home.store_of(library.folder))
    for case in collect(data):
        image, (shapes, places) = frame(case.query.sketch.strokes), np.unique(case.shapes, return_inverse=True)
        papers = {
            "words": words.scores(vocabulary, image, shapes)[places] - 0.7,
            "skeleton": ranking.scores(library.index, image, shapes)[places] - 0.9,
        }
        cases.append(case._replace(example=case.example._replace(cues={**case.example.cues, **papers})))
    return cases


def row(title: str, real: dict[str, list[Case]], given: Weights) -> None:
    shares = [np.mean([outcome(case, given)[1] < top for case in real[name]]) for name, top in COLUMNS]
    print(f"| {title} |", *(f"{100 * share:.1f} |" for share in shares), flush=True)


def main() -> None:
    parser = labelled.parser(__doc__)
    parser.add_argument("--trials", type=Path, default=Path("build/trials"), help="as training.fusion's --work")
    options = parser.parse_args()
    sets = {name: labelled.load(options, name) for name in dict(COLUMNS)}
    real = {name: with_papers(data) for name, data in sets.items()}
    made = trials.load(options.trials, options.data / "training", options.data / "strokes")
    simulated = [case for data in made.values() for case in with_papers(data)]
    print("| |", *(f"{name} top-{top} |" for name, top in COLUMNS))
    for title, without in LEFT_OUT.items():
        row(title, real, fitted(simulated, without))
    row("with one manner", real, fitted(simulated, UNUSED, manners=1))

    strangers = collect(Labelled(sets["parts"].library, sets["tuberlin"].queries))
    for name, cases in (real | {"tuberlin in the library of parts": strangers}).items():
        scores = weights.score(np.array([outcome(case, weights.DEFAULT)[0] for case in cases]))
        print(f"{name}: median first score {np.median(scores):.2f}, none close {np.mean(scores < weights.CLOSE):.0%}")


if __name__ == "__main__":
    main()
