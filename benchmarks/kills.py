"""Kill the indexer and a profile's writer at random moments, and check that nothing is lost.

python -m benchmarks.kills [--kills 100]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import generated
from sketchretrieval.library.library import Library
from sketchretrieval.sketch.sketch import Sketch

SQUARE = Sketch([[(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]])
ADDED = 4  # Parts before each run of the indexer.

# Each prints a line when its work begins, and another for each thing that it has promised to keep.
INDEXER = """
import sys
from sketchretrieval import Library
Library(*sys.argv[1:]).update(1, lambda done, total, left: print(done, flush=True))
"""
WRITER = """
import sys
from sketchretrieval import Library, Sketch
from sketchretrieval.search.index import Choice
profiles, sketch = Library(*sys.argv[1:]).profiles, Sketch([[(0, 0), (1, 2)] * 500])
for number in range(len(profiles.history("user")), 10**9):
    print(number, flush=True)
    profiles.add("user", Choice(sketch, str(number)))
"""


def run(work: Path, kills: int, random: np.random.Generator) -> list[str]:
    """What went wrong; half of the kills hit each writer."""
    folder, home, faults = work / "parts", work / "home", []
    generated.write(folder, range(ADDED))
    start = time.monotonic()
    Library(folder, home).update(1)
    span = time.monotonic() - start
    for kill in range(kills):
        before = {part.file for part in Library(folder, home).parts}
        if kill % 2:
            promised = _killed(WRITER, folder, home, 0, random.uniform(0, 0.05))
            keys = [choice.key for choice in Library(folder, home).profiles.history("user")]
            if keys != list(map(str, range(len(keys)))) or len(keys) < promised:
                faults.append(f"kill {kill}: the profile holds {len(keys)} of {promised} choices")
        else:
            generated.write(folder, range(ADDED * (kill // 2 + 1), ADDED * (kill // 2 + 2)))
            # Most kills come among the writes, and the others at any time from the start to the tidying up.
            files, delay = (
                (random.integers(1, ADDED + 1), random.uniform(0, 0.08)) if kill % 6 else (0, random.uniform(0, span))
            )
            promised = _killed(INDEXER, folder, home, int(files), delay)
        library = Library(folder, home)
        after = {part.file for part in library.parts}
        if not after >= before or (kill % 2 == 0 and len(after) < len(before) + promised):
            faults.append(f"kill {kill}: parts were lost")
        if len(library.search(SQUARE, 3)) != 3 or library.notices:
            faults.append(f"kill {kill}: the index cannot be searched {library.notices}")
    resumed, fresh = Library(folder, home), Library(folder, work / "fresh")
    resumed.update(1)
    fresh.update(1)
    if _contents(resumed) != _contents(fresh) or resumed.notices:
        faults.append("the resumed index differs from one made without a kill")
    return faults


def _killed(script: str, folder: Path, home: Path, lines: int, delay: float) -> int:
    """Kill a script some time after so many lines past its first, and return the last number that it printed."""
    with subprocess.Popen([sys.executable, "-c", script, folder, home], stdout=subprocess.PIPE) as process:
        assert process.stdout
        printed = [process.stdout.readline() for _ in range(lines + 1)]
        time.sleep(delay)
        process.kill()
        return int(b"".join([*printed, process.stdout.read()]).split()[-1])


def _contents(library: Library) -> list[tuple[str, str, bytes]]:
    return [(part.file, part.digest, library.arrays(part)("views").tobytes()) for part in library.parts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    kills = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as work:
        faults = run(Path(work), kills, np.random.default_rng(0))
    print(*faults, f"{kills} kills, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
