"""Time the panel in FreeCAD's real window, on a virtual screen. Needs Xvfb and xdotool.

    python -m benchmarks.panel LIBRARY SKETCHES.ndjson [--sketches N]

FreeCAD starts twice on a new profile: to index the library while sketches are drawn, and to open on that index.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

from sketchretrieval.sketch.sketch import Sketch
from tests.gui import launch

STROKE_POINTS = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--sketches", type=int, default=20, help="how many of the queries to draw")
    arguments = parser.parse_args()
    sketches = Sketch.load_all(arguments.queries)
    drawn = [_on_canvas(sketch) for sketch in sketches[:: max(1, len(sketches) // arguments.sketches)]]
    print(f"{'milliseconds':58}{'median':>8}{'p95':>8}{'longest':>8}{'count':>7}")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "sketches.json").write_text(json.dumps(drawn))
        for visit in "indexing", "indexed":
            script = Path(__file__).with_name("panel_window.py").absolute()
            finished = launch.run(script, visit, arguments.library.absolute(), home=home, timeout=7200)
            if not (home / f"{visit}.json").exists():
                raise SystemExit(finished.stdout)
            for name, seconds in json.loads((home / f"{visit}.json").read_text()).items():
                median, p95, longest = 1000 * np.percentile(seconds or [np.nan], (50, 95, 100))
                print(f"{name:58}{median:8.1f}{p95:8.1f}{longest:8.1f}{len(seconds):7}", flush=True)


def _on_canvas(sketch: Sketch) -> list[list[list[float]]]:
    points = np.concatenate(sketch.strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    strokes = [(2 * stroke - low - high) / (high - low).max() for stroke in sketch.strokes]
    return [[*stroke[:: 1 + len(stroke) // STROKE_POINTS].tolist(), stroke[-1].tolist()] for stroke in strokes]


if __name__ == "__main__":
    main()
