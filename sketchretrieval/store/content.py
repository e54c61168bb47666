"""A file's parts on their way into the index."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sketchretrieval.geometry.fingerprint import Fingerprint
from sketchretrieval.parts import Facts, Mesh
from sketchretrieval.store.blobs import Blob


class NewPart(NamedTuple):
    """A part with its mesh to describe, or with the whole stored record of a copy."""

    facts: Facts
    key: str
    fingerprint: Fingerprint
    arrays: dict[str, Blob]  # With a mesh: those that were measured on its solid.
    mesh: Mesh | None = None


@dataclass
class Content:
    """A file's parts, or the reason why it has none. An empty `digest` means that it is worth trying again."""

    digest: str
    parts: list[NewPart] = field(default_factory=list)
    reason: str = ""
    linked: dict[str, str] = field(default_factory=dict)  # The stamps of the other files that it uses, or misses.
