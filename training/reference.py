"""python -m training.reference: what PyTorch makes of a few pictures, which the product's encoder must match."""

from pathlib import Path

import numpy as np
import torch

from sketchretrieval.describe.canvas import canvases
from sketchretrieval.describe.encoder import WEIGHTS
from sketchretrieval.sketch.frame import frame, pack
from training.model import Encoder


def write(model: Encoder) -> None:
    rng = np.random.default_rng(0)
    images = np.array([frame([rng.random((corners, 2)) * (1, 0.6)]) for corners in (4, 9, 30)])
    with torch.no_grad():
        codes = model.eval()(torch.from_numpy(canvases(images))).numpy()
    np.savez_compressed(Path(__file__).with_suffix(".npz"), images=pack(images), codes=codes)


if __name__ == "__main__":
    write(Encoder.of(np.load(WEIGHTS)))
