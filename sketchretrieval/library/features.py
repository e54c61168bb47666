"""A part's features, found in a worker, so that a solid which crashes or hangs the kernel costs only that answer."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from sketchretrieval.errors import InputError
from sketchretrieval.geometry.feature import Feature, Listed
from sketchretrieval.indexing.workers import Limits, Workers
from sketchretrieval.parts import Part

T = TypeVar("T")


def features(part: Part, limits: Limits) -> list[Feature]:
    """By kind, holes first. A mesh has none."""
    if part.kind == "mesh":
        return []
    if not part.document:
        return _guarded(limits, _features, part, None)
    from sketchretrieval.cad.measure.features import pack

    return _guarded(limits, _features, part, pack(part))


def listed(part: Part, unsaved: Any, limits: Limits) -> list[Listed]:
    """The rows of the panel's list; see `cad.reuse.listing`."""
    return _guarded(limits, _listing, part, unsaved)


def _guarded(limits: Limits, job: Callable[..., T], part: Part, *arguments: object) -> T:
    """The result of a job on a part, from the one worker that is kept for these."""
    try:
        return _worker().submit(limits, job, part, *arguments).result()
    except InputError as error:
        raise InputError(f"The features of “{part.name}” cannot be listed: {error}") from error


@cache
def _worker() -> Workers:
    return Workers(1)


def _features(part: Part, packed: Sequence[bytes] | None) -> list[Feature]:
    from sketchretrieval.cad.measure.features import features_in, shapes_of

    return features_in(shapes_of(part, packed))


def _listing(part: Part, unsaved: Any) -> list[Listed]:
    from sketchretrieval.cad.reuse.listing import listing

    return listing(part, unsaved)
