"""python -m training MESHES STROKES: make the encoder's weights."""

import argparse
from pathlib import Path

import numpy as np
import torch

from sketchretrieval.describe.encoder import WEIGHTS
from training import hand, pairs, reference
from training.fit import Pool, fit
from training.model import Encoder

SHAPES_OF_A_SHARD = 1500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, help="a folder of .ply meshes")
    parser.add_argument("strokes", type=Path, help="a folder with Quick, Draw!'s line.ndjson")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="keeps the rendered pairs")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--shards", type=int, default=20)
    parser.add_argument("--steps", type=int, default=12_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    options.work.mkdir(parents=True, exist_ok=True)
    shards = [_shard(options.work, 1000 * options.seed + i, options.meshes) for i in range(options.shards)]
    pool = Pool(shards, hand.wobbles(options.strokes))
    torch.manual_seed(options.seed)
    model = Encoder()

    def report(step: int, loss: float) -> None:
        print(f"step {step}: loss {loss:.3f}", flush=True)
        np.savez(options.work / "latest.npz", allow_pickle=False, **model.arrays())

    fit(model, pool, options.steps, options.seed, report)
    np.savez(options.out, allow_pickle=False, **model.arrays())
    if options.out == WEIGHTS:
        reference.write(model)


def _shard(work: Path, seed: int, meshes: Path) -> dict[str, np.ndarray]:
    path = work / f"pairs-{seed}.npz"
    if not path.exists():
        np.savez(path, allow_pickle=False, **pairs.shard(seed, SHAPES_OF_A_SHARD, meshes))
    return dict(np.load(path))


if __name__ == "__main__":
    main()
