"""What the process holds between requests, and the table of the functions that answer them."""

import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

from sketchretrieval.errors import InputError
from sketchretrieval.library.library import Library
from sketchretrieval.parts import Part
from sketchretrieval.profiles.profiles import Profiles
from sketchretrieval.service.protocol import Answer, Request
from sketchretrieval.service.requests.libraries import Progress
from sketchretrieval.store.home import Home

T = TypeVar("T")

_ANSWERS: dict[type, Callable[["Engine", Any], Any]] = {}


class Engine:
    def __init__(self, home: Home, report: Callable[[Progress], None]) -> None:
        self.home = home
        self.report = report
        self.profiles = Profiles(home)
        self.libraries: dict[str, Library] = {}
        self.holders: dict[str, str] = {}  # For each open document with unsaved shapes, the library that shows them.
        self.cancelled = threading.Event()  # Of the work that has been asked for so far.
        self.warm = False

    def answer(self, request: Request[Answer]) -> Answer:
        import_module(type(request).__module__.replace(".requests.", ".answers."))
        return _ANSWERS[type(request)](self, request)

    def cancel(self) -> None:
        self.cancelled.set()
        self.cancelled = threading.Event()

    def library_of(self, part: Part) -> Library:
        for library in self.libraries.values():
            if library.folder == part.root:
                return library
        raise InputError(f"the library {part.root} has been removed")


def answers(kind: type[Request[T]]) -> Callable[[Callable[[Engine, Any], T]], Callable[[Engine, Any], T]]:
    """Make a function the one that answers a kind of request. Its result must have the type that the kind names."""
    return lambda function: _ANSWERS.setdefault(kind, function)
