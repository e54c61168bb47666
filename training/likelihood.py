"""The weights under which a softmax over each search's poses most likely picks a wanted one."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from sketchretrieval.search.weights import Cues, Weights


class Example(NamedTuple):
    """The cues of the poses that one sketch could have meant, and which of those poses show the part that it did."""

    cues: Cues
    wanted: np.ndarray


def fit(examples: Sequence[Example], prior: Weights, freedom: Mapping[str, float]) -> dict[str, list[float]]:
    """Each cue named in `freedom` has a Gaussian prior of that deviation about its `prior` weights; the others stay."""
    examples = [example for example in examples if example.wanted.any()]
    table = np.array([np.concatenate([example.cues[name] for example in examples]) for name in prior], float)
    wanted, counts = np.concatenate([one.wanted for one in examples]), [len(one.wanted) for one in examples]
    starts, start = np.cumsum(counts) - counts, np.array(list(prior.values())).T
    spread = np.array([freedom.get(name, 0.0) for name in prior])
    step = np.minimum(spread, 0.3 / (table.std(axis=1) + 0.05))  # Puts the cues on one scale for the optimiser.
    stiffness = np.square(step / spread.clip(1e-9))

    def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
        moves = moves.reshape(start.shape)
        logits = (start + moves * step) @ table
        powers = np.exp(logits - np.maximum.reduceat(logits.max(axis=0), starts).repeat(counts))
        every, right = (np.add.reduceat(powers.sum(axis=0) * mask, starts) for mask in (True, wanted))
        slope = powers * (1 / every.repeat(counts) - wanted / right.repeat(counts)) @ table.T
        return np.log(every / right).sum() + (stiffness * moves**2).sum() / 2, (
            slope * step + stiffness * moves
        ).ravel()

    moves = minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    return dict(zip(prior, (start + moves.reshape(start.shape) * step).T.tolist(), strict=True))
