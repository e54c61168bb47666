"""Run labelled queries through methods, and sum up how well and how fast each does."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sketchretrieval.evaluate import metrics, queries
from sketchretrieval.evaluate.queries import Query
from sketchretrieval.library.library import Library
from sketchretrieval.parts import Match

DEPTH = 2000  # A relevant part that ranks below this counts as not found.
FOLDED_DEPTH = 100  # The same for families, each few of which take a search of their own.
SHOWN = 5
TIMED = 50
HEADINGS = {"top1": "top-1", "top5": "top-5", "top10": "top-10"}


class Outcome(NamedTuple):
    """What one method made of one query."""

    query: Query
    ranks: np.ndarray  # Of its relevant parts, from 1.
    leaders: list[Match]
    measures: dict[str, float]


@dataclass(frozen=True)
class Run:
    """One method's outcomes, and the milliseconds of searches for the top ten."""

    outcomes: list[Outcome]
    times: list[float]

    def curve(self) -> np.ndarray:
        return np.mean([metrics.precision_curve(o.ranks, len(o.query.wanted)) for o in self.outcomes], axis=0)

    def to_json(self) -> dict[str, Any]:
        values = {name: np.array([outcome.measures[name] for outcome in self.outcomes]) for name in metrics.NAMES}
        groups = np.array([outcome.query.group for outcome in self.outcomes])

        def means(chosen: np.ndarray | slice) -> dict[str, float]:
            return {name: round(float(column[chosen].mean()), 4) for name, column in values.items()}

        return {
            **means(slice(None)),
            "intervals": {
                name: np.round(metrics.interval(name, column), 4).tolist() for name, column in values.items()
            },
            "ms": round(float(np.median(self.times)), 2),
            "ms_p95": round(float(np.percentile(self.times, 95)), 2),
            "groups": {group: means(groups == group) for group in sorted(set(groups.tolist()) - {""})},
            "ranks": [int(outcome.ranks[0]) if len(outcome.ranks) else None for outcome in self.outcomes],
        }


@dataclass(frozen=True)
class Result:
    queries: list[Query]
    parts: int  # Copies of one part count once.
    runs: dict[str, Run]

    def to_json(self) -> dict[str, Any]:
        """Measures run from 0 to 1. `missing` lists the wanted files or classes that the library lacks."""
        return {
            "queries": len(self.queries),
            "parts": self.parts,
            "missing": sorted({query.label for query in self.queries if not query.wanted}),
            "methods": {method: run.to_json() for method, run in self.runs.items()},
        }

    def caption(self) -> str:
        text = f"{len(self.queries):,} queries, {self.parts:,} parts; 95% confidence intervals in brackets."
        lacking = sum(not query.wanted for query in self.queries)
        return text + (f" Counted as misses: {lacking:,} that ask for what the library lacks." if lacking else "")

    def rows(self) -> list[list[str]]:
        """The table as text: a row for each measure and a column for each method."""
        columns = [run.to_json() for run in self.runs.values()]
        rows = [["", *self.runs]]
        for name in metrics.NAMES:
            form = "{:.1%} [{:.1%}, {:.1%}]" if name in HEADINGS else "{:.3f} [{:.3f}, {:.3f}]"
            rows.append([HEADINGS.get(name, name), *(form.format(c[name], *c["intervals"][name]) for c in columns)])
        return [*rows, ["ms a query", *(f"{c['ms']:.1f} (p95 {c['ms_p95']:.1f})" for c in columns)]]

    def table(self) -> str:
        rows = self.rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([self.caption(), *("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)])


def evaluate(
    library: Library,
    queries_path: str | PathLike[str],
    methods: Sequence[str] = ("fused",),
    user: str | None = None,
    fold: bool = False,
) -> Result:
    """Measure methods on an indexed library. The user's profile is used, and learns nothing.

    With `fold`, each family of sizes takes one place, and any of its sizes is right.
    """
    asked = queries.read(Path(queries_path), library.parts)
    for method in methods:  # Refuses an unknown name early, and keeps loading out of the times.
        library.search(asked[0].sketch, 1, method=method, user=user)
    runs = {method: _run(library, asked, method, user, fold) for method in dict.fromkeys(methods)}
    return Result(asked, library.count, runs)


def _run(library: Library, asked: Sequence[Query], method: str, user: str | None, fold: bool) -> Run:
    search = partial(library.search, method=method, user=user, fold=fold)
    times = []
    for query in asked[:: (len(asked) - 1) // TIMED + 1]:
        start = time.perf_counter()
        search(query.sketch, 10)
        times.append(1000 * (time.perf_counter() - start))
    outcomes = []
    for query in asked:
        matches = search(query.sketch, min(library.count, FOLDED_DEPTH if fold else DEPTH))
        shapes = {part.shape for part in query.wanted}  # Copies in other files have the same shape.
        if fold:
            query, shapes = queries.folded(library, query)
        ranks = 1 + np.flatnonzero([match.part.shape in shapes for match in matches])
        outcomes.append(Outcome(query, ranks, matches[:SHOWN], metrics.measure(ranks, len(query.wanted))))
    return Run(outcomes, times)
