"""One instance of a part in every hole, pocket or shaft that is like a chosen one."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import Part as Kernel

from sketchretrieval.cad.aliases import Document, DocumentObject, Shape, Target
from sketchretrieval.cad.insert.bringing import Order
from sketchretrieval.cad.insert.placing import Place, Placer
from sketchretrieval.cad.insert.spot import Spot
from sketchretrieval.cad.measure import layout
from sketchretrieval.cad.measure.sites import circle_of, rim_at
from sketchretrieval.cad.pieces import corners_of, matrix_of
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import fits, triangles
from sketchretrieval.geometry.site import Site
from sketchretrieval.geometry.survey import Survey
from sketchretrieval.parts import Part


def fill(
    part: Part,
    document: Document = None,
    mode: str = "copy",
    *,
    target: Target,
    flip: bool = False,
    container: DocumentObject = None,
    notify: Callable[[str], None] | None = None,
    dimensions: Mapping[str, float] | None = None,
) -> list[DocumentObject]:
    """Put a link to `part` in the hole at `target` and in every free one like it on that body, in one undo step.

    A face stands for those of its holes that the part fits best. The other arguments are those of `insert`.
    """
    order = Order(part, document, mode, target=target, container=container, notify=notify, dimensions=dimensions)
    placer = order.placer()
    found = places(placer, Spot(target, flip=flip))
    order.warn_of(found)
    return order.as_instances(f"Fill with {part.name}", found, placer)


def places(placer: Placer, spot: Spot) -> list[Place]:
    """The chosen one comes first. Another is left out if the part fits it worse, as it may a shallower one."""
    first, *others = (
        (found, placer.place(spot._replace(target=target, at=None))) for target, found in _alike(placer, spot.target)
    )
    wanted = [first, *(other for other in others if first[1].misfit or not other[1].misfit)]
    free = [place for found, place in wanted if not _occupied(placer, found, place)]
    if not free:
        raise InputError("every place like that one has a part in it already")
    return free


def _alike(placer: Placer, target: Target | None) -> list[tuple[Target, Survey]]:
    """A through hole is entered from the side that the chosen one is, or else from outside."""
    survey = placer.surveyor.survey
    if target and (chosen := survey(target)) and chosen.site.kind == "face":
        target = _best_hole(placer, target)
    if not target or not (chosen := survey(target)):
        raise InputError("select a hole, a shaft or a nut's pocket to fill")
    host, element = layout.placed(*target), layout.selected(*target)
    shape, axis = host.shape, np.array(chosen.site.axis)
    middle = corners_of(shape.BoundBox).mean(axis=0)
    twins, found = [layout.target_of(host, name) for name in _twins(shape, element)], []
    for done, twin in enumerate(twins):
        placer.progress(done / len(twins))
        if (one := survey(twin)) and _is_like(one.site, chosen.site):
            found.append((twin, one))
    found.sort(
        key=lambda pair: (-round(axis @ pair[1].site.axis, 2), (middle - pair[1].site.origin) @ pair[1].site.axis)
    )
    distinct = [(target, chosen)]
    for twin, one in found:
        if all(np.linalg.norm(_middle(one.site) - _middle(other.site)) > 0.2 for _, other in distinct):
            distinct.append((twin, one))
    return distinct


def _best_hole(placer: Placer, target: Target) -> Target | None:
    host, face = layout.placed(*target), layout.selected(*target)
    rims = [circle for edge in face.Edges if (circle := circle_of(edge))]
    best: dict[float, tuple[float, Target]] = {}
    for number, edge in enumerate(host.shape.Edges, 1):
        circle = circle_of(edge)
        if (
            circle
            and round(circle.Radius, 2) not in best
            and any(rim.Center.isEqual(circle.Center, 1e-3) for rim in rims)
        ):
            rim = layout.target_of(host, f"Edge{number}")
            if (found := placer.surveyor.survey(rim)) and found.site.kind != "shaft":
                best[round(circle.Radius, 2)] = float(fits.scores(found.site, placer.mates.row[None])[0]), rim
    return max(best.values(), key=lambda one: one[0])[1] if best else None


def _twins(shape: Shape, element: Shape) -> Iterator[str]:
    """The names of the edges or faces that are of the kind and size of `element`."""

    def size(one: Shape) -> tuple[str, float]:
        if isinstance(one, Kernel.Face):
            return one.Surface.TypeId, getattr(one.Surface, "Radius", one.Area)
        return ("circle", circle.Radius) if (circle := circle_of(one)) else ("line", one.Length)

    element = rim_at(shape, element) if isinstance(element, Kernel.Vertex) else element
    kind, wanted = size(element)
    for number, other in enumerate(shape.Faces if isinstance(element, Kernel.Face) else shape.Edges, 1):
        if (its := size(other))[0] == kind and abs(its[1] - wanted) < 0.005:
            yield f"{element.ShapeType}{number}"


def _is_like(site: Site, chosen: Site) -> bool:
    """From behind, a counterbored hole looks plain."""
    mine, its = _sizes(site), _sizes(chosen)
    from_behind = (
        np.dot(site.axis, chosen.axis) < -0.5 and site.kind == "hole" and len(mine) == 4 and not mine[1:].any()
    )
    return site.kind == chosen.kind and len(mine) == len(its) and np.allclose(mine, its, atol=0.02) and not from_behind


def _sizes(site: Site) -> np.ndarray:
    own = [step for step in site.steps if step.own]
    blind = bool(own) and site.blind and site.steps[-1].own
    sizes = [size for step in own for size in (step.diameter, step.sink * (step.sink > 1.4 * step.diameter))]
    return np.array([*sizes, site.flats, blind])


def _middle(site: Site) -> np.ndarray:
    depth = -site.depth if site.kind == "pocket" else max(step.bottom for step in site.steps if step.own)
    return np.array(site.origin) - np.array(site.axis) * depth / 2


def _occupied(placer: Placer, found: Survey, place: Place) -> bool:
    """A nut or a washer may go where a screw is, but not where its like is."""
    fit = fits.best_fits(found.site, placer.mates.row[None])[0]
    if found.taken and not (fit and fit.role == "rim"):
        return True
    box = triangles.corners(triangles.moved(placer.mesh, matrix_of(place.move)))
    slack = 0.1 * np.linalg.norm(box[1] - box[0])
    return any(
        np.abs(corners_of(shape.BoundBox) - box).max() < 2 * slack
        and np.linalg.norm((corners_of(shape.BoundBox) - box).mean(axis=0)) < slack / 2
        for _, shape in placer.surveyor.parts
    )
