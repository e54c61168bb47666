"""A model as a query."""

from collections.abc import Mapping
from pathlib import Path

from sketchretrieval.errors import InputError
from sketchretrieval.indexing import jobs
from sketchretrieval.indexing.workers import Limits, once
from sketchretrieval.methods.record import describe
from sketchretrieval.parts import Mesh
from sketchretrieval.search.index import Record
from sketchretrieval.store import blobs, records
from sketchretrieval.store.database import Store
from sketchretrieval.store.home import StrPath


def record_of(model: StrPath | Mesh | Record, limits: Limits) -> Record:
    """Describe a mesh, or the largest part of a file. A file is read in a worker, as it would be for the index."""
    if isinstance(model, Mapping):
        return model
    if isinstance(model, Mesh):
        return describe(model)
    if not Path(model).is_file():
        raise InputError(f"{model}: there is no such file")
    try:
        return describe(once(limits, jobs.main_mesh, Path(model).absolute()))
    except InputError as error:
        raise InputError(f"{model}: {error}") from error


def stored(store: Store, shape: int) -> Record:
    with store.reading() as db:
        record = {name: blobs.decode(*blob) for name, blob in records.load(db, shape).items()}
    if not record:
        raise records.NotInIndex("That part is no longer in the index.")
    return record
