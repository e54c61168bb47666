"""A model that is not in the index, as a query."""

from pathlib import Path

from sketchretrieval.describe.descriptor import Record
from sketchretrieval.errors import InputError
from sketchretrieval.indexing import jobs
from sketchretrieval.indexing.workers import Limits, once
from sketchretrieval.methods.record import describe
from sketchretrieval.parts import Mesh
from sketchretrieval.store.home import StrPath


def record_of(model: StrPath | Mesh, limits: Limits) -> Record:
    """Describe a mesh, or the largest part of a file. A file is read in a worker, as it would be for the index."""
    if isinstance(model, Mesh):
        return describe(model)
    if not Path(model).is_file():
        raise InputError(f"{model}: there is no such file")
    try:
        return describe(once(limits, jobs.main_mesh, Path(model).absolute()))
    except InputError as error:
        raise InputError(f"{model}: {error}") from error
