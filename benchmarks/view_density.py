"""Accuracy against time for the density of Liu's sphere of views.

python -m benchmarks.view_density LIBRARY LABELLED.ndjson [--steps 0 30 15 10 5]

Only the parts that the sketches ask for are searched, since 5 degrees takes seconds a part. Step 0 is the default.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import cast

import numpy as np

from sketchretrieval.cad.read import formats
from sketchretrieval.methods import papers, record
from sketchretrieval.methods.liu import words
from sketchretrieval.render.model import prepare
from sketchretrieval.search.index import Index, Record
from sketchretrieval.sketch import ndjson
from sketchretrieval.sketch.frame import frame
from sketchretrieval.sketch.stack import taken


class Records:
    """As much of an `Index` as the words method needs."""

    def __init__(self, records: list[Record]) -> None:
        self.records = records
        self.shapes = np.arange(len(records))

    def array(self, shape: int, name: str) -> np.ndarray:
        return self.records[shape][name]


def images(stored: Record) -> np.ndarray:
    return taken((stored["lines"], row) for row in range(len(stored["cameras"])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--steps", type=int, nargs="+", default=[0, 30, 15, 10, 5])
    options = parser.parse_args()
    labelled = ndjson.read(options.labelled)
    files = sorted({fields["file"] for _, fields in labelled})
    meshes = [formats.read(options.library / file)[0].mesh for file in files]
    parts = [(prepare(mesh), record.describe(mesh)) for mesh in meshes]
    print("| Views | Representatives | CPU ms a part | Top-1 | Top-5 |\n|---|--:|--:|--:|--:|")
    for step in options.steps:
        os.environ[papers.STEP_VARIABLE] = str(step or "")
        start = time.process_time()
        records: list[Record] = [r | papers.describe(model, r["cameras"], images(r)) for model, r in parts]
        cost = 1000 * (time.process_time() - start) / len(parts)
        with tempfile.TemporaryDirectory() as scratch:
            index = words.open_words(cast(Index, Records(records)), Path(scratch), Path(scratch))
            hits = [
                [files[ranked.shape] == fields["file"] for ranked in words.rank(index, frame(sketch.strokes), 5)]
                for sketch, fields in labelled
            ]
        top1, top5 = 100 * np.cumsum(hits, axis=1).mean(axis=0)[[0, -1]]
        name = f"every {step} degrees ({360 * 180 // step**2:,})" if step else "the index's own"
        kept = np.mean([len(r["key_views"]) for r in records])
        print(f"| {name} | {kept:.0f} | {cost:,.0f} | {top1:.0f} | {top5:.0f} |", flush=True)


if __name__ == "__main__":
    main()
