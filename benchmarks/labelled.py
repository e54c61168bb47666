"""The labelled sets that accuracy is measured on."""

import argparse
from pathlib import Path

from benchmarks import variations
from sketchretrieval import Library
from sketchretrieval.evaluate import queries
from sketchretrieval.evaluate.queries import Labelled

SOURCES = {"parts": "parts/sketches.ndjson", "tuberlin": "shrec13/tuberlin", "quickdraw": "shrec13/quickdraw"}


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds parts/ and shrec13/")
    parser.add_argument("--home", type=Path, default=Path("build/accuracy"), help="keeps the indexes between runs")
    return parser


def load(options: argparse.Namespace, name: str) -> Labelled:
    """One of SOURCES, indexed; or `half` or `tilted`, which are made from `parts`."""
    source = options.data / SOURCES.get(name, SOURCES["parts"])
    library = Library(source.parent / "library", options.home)
    library.update()
    asked = queries.read(source, library.parts)
    if name == "half":
        asked = [query._replace(sketch=variations.first_half(query.sketch)) for query in asked]
    if name == "tilted":
        asked = [q._replace(sketch=variations.tilted(q.sketch, 20 * (-1) ** i)) for i, q in enumerate(asked)]
    return Labelled(library, asked)
