"""The one value that the panel, the command line and the API ask a library with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from sketchretrieval.geometry.site import Site
from sketchretrieval.parts import Part
from sketchretrieval.search.filters import Filters
from sketchretrieval.search.index import Choice
from sketchretrieval.sketch.sketch import Sketch

Kind = Literal["site", "sketch", "model", "words"]


@dataclass(frozen=True, eq=False)
class Query:
    """What is looked for. With no sketch, model or site, the filters work alone."""

    sketch: Sketch | None = None
    model: Callable[[str], np.ndarray] | None = None  # A 3D model's arrays by name; see `Library.arrays`.
    filters: Filters = field(default_factory=Filters)
    top: int = 10
    method: str = "fused"
    user: str | None = None  # The profile.
    like: Sequence[Part] = ()
    unlike: Sequence[Part] = ()
    project: Sequence[Part] = ()  # What the open documents use already.
    fold: bool = False  # Keep one size of each family.
    site: Site | None = None  # Where the part has to fit. A sketch then chooses among those that do.

    @property
    def kind(self) -> Kind:
        """With `method`, this names its row in the table of rankers."""
        return "site" if self.site else "model" if self.model else "sketch" if self.sketch else "words"


class Scope(NamedTuple):
    """A query as one library sees it: how many shapes to rank, among which, and the shapes of the parts it names."""

    top: int
    among: np.ndarray | None = None  # None for all. What is `unlike` or fails the filters has been left out.
    history: Sequence[Choice] = ()
    like: Sequence[int] = ()
    unlike: Sequence[int] = ()
    project: Sequence[int] = ()
