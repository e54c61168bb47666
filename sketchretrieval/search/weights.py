"""How much each cue counts, and how that is learned from examples.

A drawing is faithful, so that every line of the view should be in it; or partial, with some of those lines and no
others; or loose. The cues count differently in each manner, and a pose scores as the sum of its likelihoods under them.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

Cues = Mapping[str, np.ndarray]
Weights = Mapping[str, Sequence[float]]  # For each cue, its weight in each manner.

FILE = Path(__file__).with_name("weights.json")  # Written by training/fusion.py.
_STORED = json.loads(FILE.read_text(encoding="utf-8"))
QUICK: Weights = _STORED["quick"]  # One manner, for the shortlist.
DEFAULT: Weights = _STORED["default"]
_SLOPE, _MIDDLE = _STORED["score"]["curve"]
_ROUNDS = 80
CLOSE = 0.15  # The least score of a part that resembles the sketch.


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


def score(logits: np.ndarray) -> np.ndarray:
    """The chance that a first result with this logit is right, and not the nearest thing to what the library lacks."""
    return 1 / (1 + np.exp(-_SLOPE * (logits - _MIDDLE)))


def fit(examples: Sequence[Example], prior: Weights, freedom: Mapping[str, float]) -> dict[str, list[float]]:
    """The weights under which a softmax over each example's poses most likely picks a wanted one.

    Each cue named in `freedom` has a Gaussian prior of that deviation about its `prior` weights; the others stay as
    they are.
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
    fixed, scaled = table @ start.ravel(), table * spread
    moved, step = np.zeros((2, start.size))
    # Newton's steps, with momentum: the curvature of the softmax alone overstates a mixture's, and would crawl.
    for number in range(_ROUNDS):
        logits = fixed + scaled @ moved
        chances, right = (_softmax(np.where(mask.reshape(logits.shape), logits, -np.inf)) for mask in (present, wanted))
        if number < 4 or number % 8 == 0:
            centred = (scaled - chances[:, None] @ scaled).reshape(-1, start.size)
            curvature = (centred.T * chances.ravel()) @ centred + np.eye(start.size)
        slope = (right - chances).ravel() @ scaled.reshape(-1, start.size) - moved
        step = 0.5 * np.linalg.solve(curvature, slope) + 0.8 * step * (step @ slope > 0)
        moved += step
        if abs(step).max() < 1e-3:
            break
    return dict(zip(prior, (start + (moved * spread).reshape(start.shape)).T.tolist(), strict=True))


def _softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
