"""Contrastive training: a simulated sketch must pick its own view, in the right orientation, from similar ones."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch.nn import functional

from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.network import DIMENSIONS, TURNED
from sketchretrieval.sketch.frame import TURNS, orient, unpack
from training import hand
from training.model import Encoder

BATCH = 160
_ALIKE = 16  # Pairs of a batch that are drawn from one neighbourhood.
_TEMPERATURE = 0.07
_RATE = 4e-3


class Pool:
    """The shards of `pairs.shard` as one set."""

    def __init__(self, shards: list[dict[str, np.ndarray]], bank: np.ndarray) -> None:
        self.strokes = [rows for shard in shards for rows in np.split(shard["points"], shard["ends"][:-1])]
        self.views, self.shape, self.manner = (
            np.concatenate([shard[name] for shard in shards]) for name in ("views", "shape", "manner")
        )
        self.bank = bank

    def sketches(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Line images, drawn anew at each call."""
        seeds = rng.integers(1 << 31, size=len(rows))
        return np.array(
            [
                hand.sketch(self.strokes[i], hand.Manner(*self.manner[i]), self.bank, seed)
                for i, seed in zip(rows, seeds, strict=True)
            ]
        )


def fit(model: Encoder, pool: Pool, steps: int, seed: int, report: Callable[[int, float], None]) -> None:
    """Train in place. `report` gets the step and the mean loss every 200 steps."""
    rng = np.random.default_rng(seed)
    filters, others = ([p for p in model.parameters() if (p.ndim > 1) == wide] for wide in (True, False))
    groups = [{"params": filters, "weight_decay": 0.08}, {"params": others, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, _RATE, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda i: min((i + 1) / 60, 1, 1.4 * (1 - i / steps)))
    # Where each pair's view last lay in code space, whichever way it is turned. Neighbours make hard negatives.
    places = rng.normal(size=(len(pool.shape), DIMENSIONS // TURNS)).astype(np.float32)
    turned, losses = torch.from_numpy(TURNED), []
    for step, rows in zip(range(steps), _batches(places, rng), strict=False):
        images = canvases(np.concatenate([pool.sketches(rows, rng), unpack(pool.views[rows])]))
        for turn in range(TURNS):
            images[turn::TURNS] = orient(images[turn::TURNS], turn)
        sketches, views = model(torch.from_numpy(images).bfloat16()).split(BATCH)
        loss = _loss(sketches, views[:, turned], torch.from_numpy(pool.shape[rows]))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        places[rows] = views.detach().view(BATCH, -1, TURNS).mean(2).numpy()
        losses.append(loss.item())
        if (step + 1) % 200 == 0:
            report(step + 1, float(np.mean(losses[-200:])))


def _loss(sketches: torch.Tensor, views: torch.Tensor, shapes: torch.Tensor) -> torch.Tensor:
    """InfoNCE both ways. Other views and turns of the same shape count neither for nor against."""
    logits = torch.einsum("sd,vtd->svt", sketches, views) / _TEMPERATURE
    own = torch.arange(BATCH)
    neutral = (shapes[:, None] == shapes)[..., None].repeat(1, 1, TURNS)
    neutral[own, own, 0] = False
    logits = logits.masked_fill(neutral, -1e4)
    forth = functional.cross_entropy(logits.flatten(1), own * TURNS)
    return (forth + functional.cross_entropy(logits.transpose(0, 1).flatten(1), own * TURNS)) / 2


def _batches(places: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    while True:
        order = _by_neighbourhood(places, rng.permutation(len(places)), rng)
        runs = rng.permutation(order[: len(order) // BATCH * BATCH].reshape(-1, _ALIKE))
        yield from runs.reshape(-1, BATCH)


def _by_neighbourhood(places: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Order rows by halving them again and again between two of their own, so that neighbours end up together."""
    if len(rows) <= 2 * _ALIKE:
        return rng.permutation(rows)
    one, other = places[rng.choice(rows, 2)]
    halves = np.array_split(rows[np.argsort(places[rows] @ (one - other))], 2)
    return np.concatenate([_by_neighbourhood(places, half, rng) for half in halves])
