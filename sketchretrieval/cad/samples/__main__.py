"""Build the sample library: python -m sketchretrieval.cad.samples FOLDER"""

import argparse
from pathlib import Path

from sketchretrieval.cad.samples import build

parser = argparse.ArgumentParser(prog="python -m sketchretrieval.cad.samples", description="Build the sample library.")
parser.add_argument("folder", type=Path)
build(parser.parse_args().folder, lambda done, total: print(f"{done}/{total}", flush=True))
