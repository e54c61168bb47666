"""Choosing the libraries and keeping them current. A request that changes some is answered with their new states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sketchretrieval.service.protocol import NOW, Request

INDEXING = "index"


class LibraryState(NamedTuple):
    folder: str
    parts: int = 0
    status: str = ""  # As `Library.status`; empty until it is known.
    skipped: tuple[tuple[str, str], ...] = ()  # File and reason.
    notices: tuple[str, ...] = ()
    shared: bool = False
    packages: tuple[str, ...] = ()  # Those for want of which files were skipped.
    updatable: bool = True


class Progress(NamedTuple):
    folder: str
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    building: bool = False  # The sample parts are being made, not indexed.
    preparing: bool = False  # Parts are being described for the method of a search.


class Unsaved(NamedTuple):
    """An open document whose shapes are not in a library's files."""

    document: str
    file: str
    snapshot: str


@dataclass(frozen=True)
class UseLibraries(Request[None]):
    lane = NOW

    folders: Sequence[str]


@dataclass(frozen=True)
class Cancel(Request[None]):
    lane = NOW


@dataclass(frozen=True)
class IsHuge(Request[bool]):
    folder: str


@dataclass(frozen=True)
class GetStates(Request[list[LibraryState]]):
    lane = "states"


@dataclass(frozen=True)
class Index(Request[list[LibraryState]]):
    """The first folder also takes the unsaved shapes."""

    lane = INDEXING

    folders: Sequence[str]
    unsaved: Sequence[Unsaved]
    jobs: int | None
    first: Sequence[str] = ()  # The files of the open documents.


@dataclass(frozen=True)
class BuildSamples(Request[list[LibraryState]]):
    lane = INDEXING

    folder: str
    jobs: int | None


@dataclass(frozen=True)
class Forget(Request[None]):
    lane = INDEXING

    folder: str


@dataclass(frozen=True)
class DocumentSaved(Request[list[LibraryState]]):
    lane = "edits"

    document: str
    file: str


@dataclass(frozen=True)
class DocumentClosed(Request[list[LibraryState]]):
    lane = "edits"

    document: str
