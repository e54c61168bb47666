"""Retake the pictures of the user guide in FreeCAD's real window: python -m scripts.screenshots [FOLDER] [--scale N]"""

import argparse
import tempfile
from pathlib import Path

from PIL import Image

from tests.gui import launch

PICTURES = {
    "first-steps": ["Light/welcome", "Light/indexing", "Light/libraries"],
    "results": ["Light/sizes", "Light/comparison", "Dark/fits"],
    "details": ["Dark/detail-mode", "Dark/reuse", "Light/details"],
    "options": ["Light/options", "Light/history", "Dark/narrow"],
}
GAP = 16
FRAME, LAST_FRAME = 1300, 3500  # Milliseconds.

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", nargs="?", type=Path, help="keep every state of both themes here, and leave docs/ alone")
parser.add_argument("--scale", type=int, default=1)
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    states = (arguments.folder or Path(scratch)).absolute()
    for theme in "Light", "Dark":
        (states / theme).mkdir(parents=True, exist_ok=True)
        for visit in "theme", "states":  # A theme takes its full effect at the next start.
            script = Path(__file__).with_name("screenshots_window.py").absolute()
            done = launch.run(script, visit, states / theme, home=Path(scratch, "home", theme), scale=arguments.scale)
            if "Traceback" in done.stdout:
                raise SystemExit(done.stdout)
    if not arguments.folder:
        frames = [
            Image.open(path).quantize(128, dither=Image.Dither.NONE) for path in sorted(states.glob("Light/tour*"))
        ]
        lengths = [FRAME] * (len(frames) - 1) + [LAST_FRAME]
        path = launch.ROOT / "docs" / "images" / "tour.gif"
        frames[0].save(path, save_all=True, append_images=frames[1:], duration=lengths, loop=0, optimize=True)
    for name, parts in {} if arguments.folder else PICTURES.items():
        images = [Image.open(states / f"{part}.png") for part in parts]
        width, height = images[0].size
        sheet = Image.new("RGB", (len(images) * (width + GAP) - GAP, height), "white")
        for number, image in enumerate(images):
            sheet.paste(image, (number * (width + GAP), 0))
        small = sheet.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
        small.save(launch.ROOT / "docs" / "images" / f"{name}.png", optimize=True)
