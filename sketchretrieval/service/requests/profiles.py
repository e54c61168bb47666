"""Teaching, listing and changing profiles."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sketchretrieval.service.drawing import Drawing
from sketchretrieval.service.protocol import Request

if TYPE_CHECKING:
    from sketchretrieval.parts import Part


class Profile(NamedTuple):
    name: str
    sketches: int
    paused: bool


@dataclass(frozen=True)
class Learn(Request[None]):
    drawing: Drawing
    part: Part
    user: str


@dataclass(frozen=True)
class ListProfiles(Request[list[Profile]]):
    pass


@dataclass(frozen=True)
class RecentDrawings(Request[list[Drawing]]):
    """The sketches that a profile learned last, newest first."""

    user: str
    count: int


class EditProfile(Request[str]):
    """The answer is the name of the profile concerned."""


@dataclass(frozen=True)
class CreateProfile(EditProfile):
    name: str


@dataclass(frozen=True)
class PauseProfile(EditProfile):
    name: str
    paused: bool


@dataclass(frozen=True)
class ResetProfile(EditProfile):
    name: str


@dataclass(frozen=True)
class ExportProfile(EditProfile):
    name: str
    path: str


@dataclass(frozen=True)
class ImportProfile(EditProfile):
    path: str
