"""How much each cue counts, and how that is learned from examples.

A drawing is either faithful, so that every line of the view should be in it, or loose: rough or unfinished. The cues
count differently in each manner, and a pose scores as the sum of its likelihoods under the two.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

Cues = Mapping[str, np.ndarray]
Weights = Mapping[str, Sequence[float]]  # For each cue, its weight in each manner.

FILE = Path(__file__).with_name("weights.json")  # Written by benchmarks/fusion.py.
_STORED = json.loads(FILE.read_text(encoding="utf-8"))
QUICK: Weights = _STORED["quick"]  # One manner, for the shortlist.
DEFAULT: Weights = _STORED["default"]
SLOPE, MIDDLE = _STORED["score"]["curve"]  # Of the logistic curve from a shape's logit to its score.
CLOSE = 0.25  # The least score of a part that resembles the sketch.


class Example(NamedTuple):
    """The cues of the poses that one sketch could have meant, and which of those poses show the part that it did."""

    cues: Cues
    wanted: np.ndarray


def weigh(cues: Cues, weights: Weights) -> np.ndarray:
    """The logit of each pose. The cues' arrays broadcast against each other."""
    names = sorted(cues.keys() & weights.keys(), key=lambda name: (cues[name].size, name))
    manners = np.array([weights[name] for name in names], np.float32).T
    logits = [sum(weight * cues[name] for name, weight in zip(names, manner, strict=True)) for manner in manners]
    return np.logaddexp.reduce(logits) if len(logits) > 1 else np.asarray(logits[0])


def fit(
    examples: Sequence[Example], prior: Weights, freedom: Mapping[str, float], shares: np.ndarray | None = None
) -> dict[str, list[float]]:
    """The weights under which a softmax over each example's poses most likely picks a wanted one.

    Each cue named in `freedom` has a Gaussian prior of that deviation about its `prior` weights; the others stay as
    they are. `shares` says how much each example counts.
    """
    start = np.array(list(prior.values())).T
    longest = max(len(example.wanted) for example in examples)
    table = np.zeros((len(examples), len(start), longest, *start.shape))
    present, wanted = np.zeros((2, *table.shape[:3]), bool)
    for row, (cues, right) in enumerate(examples):
        present[row, :, : len(right)], wanted[row, :, : len(right)] = True, right
        columns = np.array([cues.get(name, np.zeros(len(right))) for name in prior]).T
        for manner in range(len(start)):
            table[row, manner, : len(right), manner] = columns
    table = table.reshape(len(examples), -1, start.size)
    spread = np.tile([freedom.get(name, 0.0) for name in prior], len(start))
    fixed, scaled, moved = table @ start.ravel(), table * spread, np.zeros(start.size)
    counts = (np.ones(len(examples)) if shares is None else shares)[:, None]
    for _ in range(12):
        logits = fixed + scaled @ moved
        chances, right = (_softmax(np.where(mask.reshape(logits.shape), logits, -np.inf)) for mask in (present, wanted))
        centred = (scaled - chances[:, None] @ scaled).reshape(-1, start.size)
        curvature = (centred.T * (counts * chances).ravel()) @ centred + np.eye(start.size)
        moved += 0.6 * np.linalg.solve(curvature, (counts * right).ravel() @ centred - moved)
    return dict(zip(prior, (start + (moved * spread).reshape(start.shape)).T.tolist(), strict=True))


def _softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
