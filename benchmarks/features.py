"""Recognise the features of solids: against MFCAD++'s labels, or to read and time the lists of real parts.

python -m benchmarks.features labelled FOLDER
python -m benchmarks.features list FOLDER [--every N]
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.reuse import parts_of
from sketchretrieval.cad.measure.features import features_in, shapes_of

LABELS = {
    "chamfer": [0],
    "hole": [1, 12],
    "cutout": [2, 3, 4],
    "slot": [5, 6, 7, 17, 18, 19],
    "step": [8, 9, 10, 20, 21, 22],
    "groove": [11],
    "pocket": [13, 14, 15, 16],
    "round": [23],
    "none": [24],
}


def labelled(folder: Path, every: int) -> None:
    """Each face's label is its name in the STEP file."""
    kinds = {str(label): kind for kind, labels in LABELS.items() for label in labels}
    total, right = Counter[str](), Counter[str]()
    for part in parts_of(folder, every):
        found = {face: feature.kind for feature in features_in(shapes_of(part)) for face in feature.faces}
        for face, label in enumerate(re.findall(r"ADVANCED_FACE\('(\d+)'", part.path.read_text())):
            total.update([kinds[label], "all"])
            right.update([kinds[label], "all"] * (found.get(face, "none") == kinds[label]))
    for kind, count in total.most_common():
        print(f"= {kind}: {right[kind]} of {count} faces, {right[kind] / count:.1%}")


def listed(folder: Path, every: int) -> None:
    seconds = []
    for part in parts_of(folder, every):
        shapes = shapes_of(part)
        start = time.process_time()
        names = [feature.name for feature in features_in(shapes)]
        seconds.append(time.process_time() - start)
        print(f"> {part.file} {part.object}, {seconds[-1]:.2f} s: {' | '.join(names)}", flush=True)
    print(f"= {len(seconds)} parts: median {np.median(seconds):.3f} s, slowest {max(seconds):.2f} s of processor time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("labelled", "list"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth file")
    arguments = parser.parse_args()
    (labelled if arguments.what == "labelled" else listed)(arguments.folder.resolve(), arguments.every)


if __name__ == "__main__":
    main()
