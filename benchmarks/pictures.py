"""How well each form of a saved sketch finds its part, beside the strokes that it was made from.

python -m benchmarks.pictures LIBRARY LABELLED.ndjson [--home DIR] [--forms WORD...] [--every N]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.picture_forms import FORMS
from sketchretrieval.errors import InputError
from sketchretrieval.evaluate import queries
from sketchretrieval.library.library import Library
from sketchretrieval.sketch.sketch import Sketch


def found(library: Library, query: queries.Query, sketch: Sketch | None) -> tuple[bool, bool]:
    """Whether the wanted part comes first, and whether it is among the first five."""
    wanted = {part.shape for part in query.wanted}
    hits = [match.part.shape in wanted for match in library.search(sketch, 5)] if sketch else []
    return any(hits[:1]), any(hits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--home", type=Path, help="keep the index here; by default it is made anew and thrown away")
    parser.add_argument("--forms", nargs="+", default=[""], help="only the forms with one of these in their name")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth sketch")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(options.library, options.home or scratch)
        library.update()
        asked = queries.read(options.labelled, library.parts)[:: options.every]
        first, five = 100 * np.mean([found(library, query, query.sketch) for query in asked], axis=0)
        print("| Form | Top-1 | Top-5 | Against strokes | Refused | CPU ms to read |\n|---|--:|--:|--:|--:|--:|")
        print(f"| strokes | {first:.1f} | {five:.1f} | | | |")
        for kind, (name, form) in enumerate(FORMS.items()):
            if not any(word in name for word in options.forms):
                continue
            hits, times, refused = [], [], 0
            for number, query in enumerate(asked):
                suffix, data = form(query.sketch.strokes, np.random.default_rng([1, kind, number]))
                path = Path(scratch, f"sketch{suffix}")
                path.write_bytes(data)
                start, sketch = time.process_time(), None
                try:
                    sketch = Sketch.load(path)
                except InputError:
                    refused += 1
                times.append(1000 * (time.process_time() - start))
                hits.append(found(library, query, sketch))
            top1, top5 = 100 * np.mean(hits, axis=0)
            cells = f"{top1:.1f} | {top5:.1f} | {top5 - five:+.1f} | {refused} | {np.median(times):.0f}"
            print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
