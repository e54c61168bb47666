"""A family's sizes as a small table, by the two measured dimensions that tell them apart."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from sketchretrieval.geometry import mates


class SizeTable(NamedTuple):
    """Lengths in millimetres. Where one dimension tells the sizes apart, `across` is "" and there is one column."""

    down: str  # The dimension that the rows are: Diameter, Bore, Outside, Length, Width or Thickness.
    across: str
    rows: list[float]  # Sizes that the two dimensions do not tell apart repeat a row.
    columns: list[float]
    cells: list[tuple[int, int]]  # The row and column of each size.


def size_table(sides: np.ndarray, measured: np.ndarray) -> SizeTable:
    """For sizes with these (n, 3) boxes and rows of `mates.MATES`."""
    if mates.is_screw(measured).mean() > 0.8:
        named = {"Diameter": measured["shank"], "Length": mates.screw_length(measured)}
    elif measured["bore"].all():
        named = {"Bore": measured["bore"], "Outside": measured["outer"], "Length": measured["length"]}
    else:
        named = dict(zip(("Thickness", "Width", "Length"), np.sort(sides, axis=1).T, strict=True))
    values = {name: np.round(column.astype(float), 2).tolist() for name, column in named.items()}
    first = next((name for name in values if len(set(values[name])) > 1), "Length")
    second = max(values, key=lambda name: (len(set(zip(values[first], values[name], strict=True))), name == first))
    down, across = (first, "") if second == first else (second, first)
    if not across or len(set(values[down])) * len(set(values[across])) > 5 * len(sides):  # It would be mostly empty.
        down, across = first, ""
    seen: Counter[tuple[float, float]] = Counter()
    places = []
    for place in zip(values[down], values[across] if across else [0.0] * len(sides), strict=True):
        places.append(((place[0], seen[place]), place[1]))
        seen[place] += 1
    rows, columns = sorted({row for row, _ in places}), sorted({column for _, column in places})
    cells = [(rows.index(row), columns.index(column)) for row, column in places]
    return SizeTable(down, across, [value for value, _ in rows], columns, cells)
