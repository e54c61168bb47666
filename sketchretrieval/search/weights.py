"""How much each cue counts.

A drawing is faithful, so that every line of the view should be in it; or partial, with some of those lines and no
others; or loose. The cues count differently in each manner, and a pose scores as the sum of its likelihoods under them.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

Cues = Mapping[str, np.ndarray]
Weights = Mapping[str, Sequence[float]]  # For each cue, its weight in each manner.

FILE = Path(__file__).with_name("weights.json")  # Written by training/fusion.py.
_STORED = json.loads(FILE.read_text(encoding="utf-8"))
QUICK: Weights = _STORED["quick"]  # One manner, for the shortlist.
DEFAULT: Weights = _STORED["default"]
REDRAWN: Weights = _STORED["redrawn"]  # One manner, for screenshots.
_SLOPE, EVEN = _STORED["score"]["curve"]  # A part with the logit EVEN is as likely right as not.
_SUREST = 30  # Logits. Beyond them a score would round to 1, and the scores of several libraries would tie.
CLOSE = 0.15  # The least score of a part that resembles the sketch.


def weigh(cues: Cues, weights: Weights) -> np.ndarray:
    """The logit of each pose. For one manner, the cues' arrays need only broadcast against each other."""
    if len(next(iter(weights.values()))) > 1:
        return np.logaddexp.reduce(_by_manner(cues, weights))
    names = sorted(cues.keys() & weights.keys(), key=lambda name: (cues[name].size, name))
    return np.asarray(sum(np.float32(weights[name][0]) * cues[name] for name in names))


def unfinished(cues: Cues) -> float:
    """The chance that the sketch with these poses is not a faithful one."""
    logits = np.logaddexp.reduce(_by_manner(cues, DEFAULT), axis=1)
    return float(1 - np.exp(logits[0] - np.logaddexp.reduce(logits)))


def _by_manner(cues: Cues, weights: Weights) -> np.ndarray:
    return np.array(list(weights.values()), np.float32).T @ np.array([cues[name] for name in weights], np.float32)


def score(logits: np.ndarray) -> np.ndarray:
    """The chance that a first result with this logit is right, and not the nearest thing to what the library lacks."""
    return 1 / (1 + np.exp(-_SLOPE * _SUREST * np.tanh((logits - EVEN) / _SUREST)))
