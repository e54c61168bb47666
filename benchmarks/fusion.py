"""What each cue is worth: fit the fusion to simulated searches without it or with it, and try that on the real sets."""

from pathlib import Path

import numpy as np

from benchmarks import labelled
from sketchretrieval.evaluate.queries import Labelled
from sketchretrieval.render.views import KIND_NAMES
from sketchretrieval.search import weights
from sketchretrieval.search.cues import ALIGNED, LOOPS
from sketchretrieval.search.weights import Weights
from training import trials
from training.fusion import UNUSED, Case, collect, drawn, fitted, outcome

COLUMNS = (("parts", 1), ("parts", 5), ("tilted", 5), ("half", 10), ("tuberlin", 1), ("quickdraw", 1))
LEFT_OUT = {
    "default": UNUSED,
    "without the encoder": (*UNUSED, "encoder"),
    "without the alignment": (*UNUSED, *ALIGNED),
    "without the view priors": (*UNUSED, "broad", "rich", "common", *KIND_NAMES),
    "without the upright prior": (*UNUSED, "upright"),
    "without the holes": (*UNUSED, *LOOPS),
    "without the share of inner lines": (*UNUSED, "inner lines"),
    "with orientation": (),
}


def row(title: str, real: dict[str, list[Case]], given: Weights) -> None:
    shares = [np.mean([outcome(case, given)[1] < top for case in real[name]]) for name, top in COLUMNS]
    print(f"| {title} |", *(f"{100 * share:.1f} |" for share in shares), flush=True)


def main() -> None:
    parser = labelled.parser(__doc__)
    parser.add_argument("--trials", type=Path, default=Path("build/trials"), help="as training.fusion's --work")
    options = parser.parse_args()
    sets = {name: labelled.load(options, name) for name in dict(COLUMNS)}
    real = {name: collect(data) for name, data in sets.items()}
    made = trials.load(options.trials, options.data / "training", options.data / "strokes")
    simulated = [case for data in made.values() for case in collect(drawn(data))]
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
