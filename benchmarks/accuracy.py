"""Top-1, 5 and 10 of every method through the Python API, with and without a profile, and of detail queries."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks import labelled, variations
from sketchretrieval import Library
from sketchretrieval.evaluate.queries import Labelled, Query
from sketchretrieval.render import preview

METHODS = ("fused", "encoder", "orientation", "words", "skeleton")
SETS = ("parts", "half", "tilted", "detail", "tuberlin", "quickdraw")
LESSONS = 20
SPLITS = 5
TOP = 10


def places(library: Library, asked: Sequence[Query], method: str, user: str | None = None) -> np.ndarray:
    """Where each query's first wanted part ranks, from 0; TOP if it is not among the first TOP."""
    found = []
    for query in asked:
        wanted = {part.shape for part in query.wanted}
        hits = [match.part.shape in wanted for match in library.search(query.sketch, TOP, method=method, user=user)]
        found.append(hits.index(True) if any(hits) else TOP)
    return np.array(found)


def report(title: str, found: np.ndarray, asked: Sequence[Query], by_group: bool = False) -> None:
    groups = np.array([query.group for query in asked])
    each = [f"{name} {100 * (found[groups == name] < 1).mean():.1f}" for name in sorted(set(groups)) if by_group]
    print(f"{title:36}", " / ".join(f"{100 * (found < top).mean():.1f}" for top in (1, 5, TOP)), *each, flush=True)


def splits(data: Labelled, by_drawer: bool) -> Iterator[tuple[list[Query], list[Query]]]:
    """Sketches to learn from and to ask with: halves of one drawer's or, with no drawers known, of the classes."""
    rng, groups = np.random.default_rng(0), sorted({query.group for query in data.queries})
    if by_drawer:
        owns = [[query for query in data.queries if query.group == group] for group in groups * SPLITS]
        mixed = [[own[i] for i in rng.permutation(len(own))] for own in owns]
        pairs = [(own[:LESSONS], own[LESSONS:]) for own in mixed]
    else:
        one, other = ([query for query in data.queries if query.group in groups[odd::2]] for odd in (0, 1))
        pairs = [(one, other)]
    for one, other in pairs:
        for taught, asked in ((one, other), (other, one)):
            yield [taught[i] for i in rng.permutation(len(taught))[:LESSONS]], asked


def with_profile(name: str, data: Labelled) -> None:
    library = data.library
    asked: list[Query] = []
    again: list[Query] = []
    found: dict[str, list[np.ndarray]] = {"fused": [], "words": [], "again": []}
    rng = np.random.default_rng(0)
    for taught, held_out in splits(data, name == "parts"):
        library.profiles.reset(name)
        for query in taught:
            library.learn(query.sketch, library.likeliest(query.sketch, query.wanted), name)
        redrawn = [query._replace(sketch=variations.distorted(query.sketch, rng)) for query in taught]
        asked, again = asked + held_out, again + redrawn
        for method in ("fused", "words"):
            found[method].append(places(library, held_out, method, name))
        found["again"].append(places(library, redrawn, "fused", name))
    for method in ("fused", "words"):
        report(f"{name}, {method}, profile", np.concatenate(found[method]), asked, name == "parts")
    report(f"{name}, drawn again", places(library, again, "fused"), again)
    report(f"{name}, drawn again, profile", np.concatenate(found["again"]), again)


def details(library: Library) -> list[Query]:
    rng = np.random.default_rng(0)
    cuts = [(part, variations.detail(preview.load(library.arrays(part)), rng)) for part in library.parts]
    return [Query(part.file, sketch, part.file, "", (part,)) for part, sketch in cuts if sketch]


def main() -> None:
    parser = labelled.parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    options = parser.parse_args()
    for name in options.sets:
        data = labelled.load(options, name)
        asked = details(data.library) if name == "detail" else data.queries
        print(f"{name}: {len(asked)} queries, {data.library.count} parts")
        for method in ("detail", "fused") if name == "detail" else METHODS:
            report(f"{name}, {method}", places(data.library, asked, method), asked, name == "parts")
        if name in labelled.SOURCES:
            with_profile(name, data)


if __name__ == "__main__":
    main()
