"""Accuracy against time for the density of Liu's sphere of views.

python -m benchmarks.view_density LIBRARY LABELLED.ndjson [--steps 0 30 15]

Only the parts that the sketches ask for are searched, since 5 degrees takes seconds a part. Step 0 is the default.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import cast

import numpy as np

from sketchretrieval.cad.read import formats
from sketchretrieval.describe.descriptor import Descriptor, Record, Subject
from sketchretrieval.methods.liu import words
from sketchretrieval.methods.liu.descriptor import representatives
from sketchretrieval.methods.record import describe
from sketchretrieval.search.index import Index
from sketchretrieval.search.query import Query, Scope
from sketchretrieval.sketch import ndjson


class Records:
    """As much of an `Index` as the words method needs."""

    def __init__(self, records: list[dict[str, np.ndarray]], settings: Path) -> None:
        self.records, self.settings, self.shapes = records, settings, np.arange(len(records))
        self._words: object = None

    def array(self, shape: int, name: str, descriptor: Descriptor | None = None) -> np.ndarray:
        record = self.records[shape]
        if descriptor and name not in record:
            record.update(descriptor.of(Subject(record.__getitem__)))
        return record[name]

    def once(self, _key: object, make: Callable[[], object]) -> object:
        self._words = self._words or make()
        return self._words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--steps", type=int, nargs="+", default=[0, 30, 15])
    options = parser.parse_args()
    labelled = ndjson.read(options.labelled)
    files = sorted({fields["file"] for _, fields in labelled})
    parts: list[Record] = [dict(describe(formats.read(options.library / file)[0].mesh)) for file in files]
    print("| Views | Representatives | CPU ms a part | Top-1 | Top-5 |\n|---|--:|--:|--:|--:|")
    for step in options.steps:
        start = time.process_time()
        records = [{**part, **representatives(Subject(part.__getitem__), step)} for part in parts]
        cost = 1000 * (time.process_time() - start) / len(parts)
        with tempfile.TemporaryDirectory() as scratch:
            index = cast(Index, Records(records, Path(scratch)))
            hits = [
                [files[ranked.shape] == fields["file"] for ranked in words.rank_sketch(index, Query(sketch), Scope(5))]
                for sketch, fields in labelled
            ]
        top1, top5 = 100 * np.cumsum(hits, axis=1).mean(axis=0)[[0, -1]]
        name = f"every {step} degrees ({360 * 180 // step**2:,})" if step else "the index's own"
        kept = np.mean([len(r["key_views"]) for r in records])
        print(f"| {name} | {kept:.0f} | {cost:,.0f} | {top1:.0f} | {top5:.0f} |", flush=True)


if __name__ == "__main__":
    main()
