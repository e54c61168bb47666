"""Take screenshots of a library's STEP parts in FreeCAD's real window, for `benchmarks.accuracy`. Needs Xvfb.

    python -m benchmarks.screenshots LIBRARY FOLDER [--count N] [--seed N]

Angles, colours, backgrounds, perspective and the draw style are random. Most pictures show the 3D view with its
navigation cube and axis cross, and some the whole window. FOLDER/queries.csv names the part of each.
"""

import argparse
import csv
import random
import tempfile
from pathlib import Path

from tests.gui import launch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=48)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    library, folder = options.library.resolve(), options.folder.resolve()
    parts = sorted(path for path in library.rglob("*") if path.suffix.lower() in (".step", ".stp"))
    chosen = random.Random(options.seed).sample(parts, options.count)
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "queries.csv", "w", newline="", encoding="utf-8") as table:
        rows = [(f"{number:03}.png", part.relative_to(library).as_posix()) for number, part in enumerate(chosen)]
        csv.writer(table).writerows([("query", "file"), *rows])
    with tempfile.TemporaryDirectory() as home:
        script = Path(__file__).with_name("screenshots_window.py")
        finished = launch.run(script, library, folder, options.seed, home=Path(home))
    if not (folder / rows[-1][0]).exists():
        raise SystemExit(finished.stdout)


if __name__ == "__main__":
    main()
