"""The labelled sets that accuracy is measured on."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import variations
from sketchretrieval import Library
from sketchretrieval.evaluate import queries
from sketchretrieval.evaluate.queries import Labelled, Query
from sketchretrieval.render import preview
from sketchretrieval.sketch.frame import TURNS, orient, unpack
from training.stranger import first_half

SOURCES = {
    "parts": "parts/sketches.ndjson",
    "tuberlin": "shrec13/tuberlin",
    "quickdraw": "shrec13/quickdraw",
    "drawings": "drawings/queries.csv",
}
SETS = (*SOURCES, "half", "tilted", "detail", "screenshots")


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds parts/, drawings/ and shrec13/")
    parser.add_argument("--home", type=Path, default=Path("build/accuracy"), help="keeps the indexes between runs")
    parser.add_argument(
        "--screenshots", type=Path, default=Path("build/screenshots"), help="from benchmarks.screenshots"
    )
    return parser


def load(options: argparse.Namespace, name: str) -> Labelled:
    """One of SETS, indexed. Those that are not among the SOURCES are asked of the library of `parts`."""
    source = options.data / SOURCES.get(name, SOURCES["parts"])
    library = Library(source.parent / "library", options.home)
    library.update()
    asked = queries.read(options.screenshots / "queries.csv" if name == "screenshots" else source, library.parts)
    if name == "half":
        asked = [query._replace(sketch=first_half(query.sketch)) for query in asked]
    if name == "tilted":
        asked = [q._replace(sketch=variations.tilted(q.sketch, 20 * (-1) ** i)) for i, q in enumerate(asked)]
    if name == "detail":
        rng = np.random.default_rng(0)
        cuts = [(part, variations.detail(preview.load(library.arrays(part)), rng)) for part in library.parts]
        asked = [Query(part.file, sketch, part.file, "", (part,)) for part, sketch in cuts if sketch]
    if name == "drawings":
        asked = [_of_any_thickness(library, query) if query.group == "dxf" else query for query in asked]
    return Labelled(library, asked)


def _of_any_thickness(library: Library, query: Query) -> Query:
    """A cutting file gives no thickness, so a plate of the same size whose face has the same pixels is right too."""
    (wanted,) = query.wanted
    face = max(unpack(library.arrays(wanted)("faces_on")), key=np.count_nonzero)
    faces = np.array([orient(face, turn) for turn in range(TURNS)])[:, None]
    twins = [
        part
        for part in library.parts
        if np.allclose(sorted(part.size)[1:], sorted(wanted.size)[1:], rtol=1e-3)
        and (faces ^ unpack(library.arrays(part)("faces_on"))).sum(axis=(2, 3)).min() < 0.05 * face.sum()
    ]
    return query._replace(wanted=tuple(twins))
