from concurrent.futures import Future

import pytest

from sketchretrieval import InputError, Library
from sketchretrieval.indexing.workers import Refused
from sketchretrieval.library import folder as engine
from tests.library.shapes import OUTLINES, part, save


class Inline:
    """Runs the real jobs in this process, which spares each update the start of a Python."""

    def __init__(self, size):
        self.size = size

    def submit(self, limits, job, *arguments):
        future = Future()
        try:
            future.set_result(job(*arguments))
        except InputError as error:
            future.set_exception(Refused(str(error)))
        return future

    def close(self):
        pass


@pytest.fixture
def inline(monkeypatch):
    monkeypatch.setattr(engine, "Workers", Inline)


@pytest.fixture
def folder(tmp_path):
    for name in OUTLINES:
        save(part(name), tmp_path / "parts" / f"{name}.stl")
    return tmp_path / "parts"


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def library(folder, home, inline):
    library = Library(folder, home)
    library.update()
    return library
