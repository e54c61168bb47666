"""Narrowing a search by words and by size."""

import re
import unicodedata
from dataclasses import dataclass
from math import inf

from sketchretrieval.store.schema import to_text


@dataclass(frozen=True)
class Filters:
    """Every word must occur in the part's label, file name or folders. Sizes are its longest side in millimetres."""

    words: str = ""
    min_size: float | None = None
    max_size: float | None = None

    def __bool__(self) -> bool:
        return bool(self.words.strip()) or self.min_size is not None or self.max_size is not None

    def sql(self) -> tuple[str, list[object]]:
        """A condition on the columns `words` and `longest`, with its parameters."""
        if not self:
            return "1", []
        low = (self.min_size or 0) * (1 - 1e-6)
        high = inf if self.max_size is None else self.max_size * (1 + 1e-6)
        # A number is taken whole, so that "M3" does not find M30.
        patterns = [
            "*" + re.sub(r"[*?[]", r"[\g<0>]", word) + ("[^0-9]*" if word[-1].isdigit() else "*")
            for word in searchable(self.words).split()
        ]
        return "longest BETWEEN ? AND ?" + " AND words GLOB ?" * len(patterns), [low, high, *patterns]


def searchable(*names: str) -> str:
    """Names without case, accents or width, so that they are found however they are typed."""
    plain = unicodedata.normalize("NFKD", to_text(" ".join(names))).casefold()
    return re.sub(r"[\u0300-\u036f]", "", plain).replace("_", " ").replace("\0", " ") + " "
