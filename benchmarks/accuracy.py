"""Top-1, 5 and 10 through the Python API on each set, the processor time of a search, and what a profile changes."""

import time
from collections.abc import Sequence

import numpy as np

from benchmarks import labelled
from sketchretrieval import Library
from sketchretrieval.evaluate.queries import Labelled, Query
from training.stranger import distorted

USED = 60
SPLITS = 8
TOP = 10


def places(library: Library, asked: Sequence[Query], method: str = "fused", user: str | None = None) -> np.ndarray:
    """Rows of where a query's first wanted part ranks, from 0 (TOP if not among the first TOP), and of its seconds."""
    found = []
    for query in asked:
        wanted, start = {part.shape for part in query.wanted}, time.process_time()
        hits = [match.part.shape in wanted for match in library.search(query.sketch, TOP, method=method, user=user)]
        found.append((hits.index(True) if any(hits) else TOP, time.process_time() - start))
    return np.array(found)


def report(title: str, found: np.ndarray) -> None:
    shares = " / ".join(f"{100 * (found[:, 0] < top).mean():.1f}" for top in (1, 5, TOP))
    print(f"{title:44} {len(found):5} queries {shares} p95 {1000 * np.percentile(found[:, 1], 95):.0f} ms", flush=True)


def with_profile(data: Labelled, splits: int) -> None:
    """Each split's user has inserted USED of the parts once. Every sketch is then asked."""
    library, rng = data.library, np.random.default_rng(0)
    plain, rows = places(library, data.queries), []
    for split in range(splits):
        used = rng.permutation(len(data.queries)) < USED
        library.profiles.reset(user := "benchmark")
        for query, taken in zip(data.queries, used, strict=True):
            if taken:
                library.learn(distorted(query.sketch, rng) if split % 2 else None, query.wanted[0], user)
        rows.append((np.full(len(used), split % 2), used, plain, places(library, data.queries, user=user)))
    drawn, used, before, after = map(np.concatenate, zip(*rows, strict=True))
    for way, taught in enumerate(("no sketch", "a like sketch")):
        for group, chosen in (("used", used & (drawn == way)), ("others", ~used & (drawn == way))):
            report(f"{group}, no profile", before[chosen])
            report(f"{group}, profile that learned with {taught}", after[chosen])


def main() -> None:
    parser = labelled.parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=(*labelled.SETS, "profile"), default=(*labelled.SETS, "profile"))
    parser.add_argument("--methods", nargs="+", help="in place of the default one")
    parser.add_argument("--every", type=int, default=1, help="ask only one query in so many")
    parser.add_argument("--splits", type=int, default=SPLITS, help="of the parts into used ones and others")
    options = parser.parse_args()
    for name in options.sets:
        data = labelled.load(options, name)
        if name == "profile":
            with_profile(data, options.splits)
            continue
        asked = data.queries[:: options.every]
        groups = np.array([query.group for query in asked])
        for method in options.methods or ["detail" if name == "detail" else "fused"]:
            report(f"{name}, {method}", found := places(data.library, asked, method))
            for group in sorted(set(groups)) if name in ("parts", "drawings") else ():
                report(f"  {group}", found[groups == group])


if __name__ == "__main__":
    main()
