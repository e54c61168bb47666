"""Swapping inserted parts for another size or another part, in their places and with their joints."""

from collections.abc import Callable, Mapping, Sequence

import FreeCAD

from sketchretrieval.cad.aliases import DocumentObject, Placement
from sketchretrieval.cad.insert import instances, joints
from sketchretrieval.cad.insert.bringing import Order
from sketchretrieval.cad.insert.placing import Place, Placer, placement_of
from sketchretrieval.cad.measure import layout
from sketchretrieval.cad.pieces import matrix_of
from sketchretrieval.errors import InputError
from sketchretrieval.geometry import seating, triangles
from sketchretrieval.geometry.mates import is_screw, screw_length
from sketchretrieval.geometry.turned import frame_at, shift
from sketchretrieval.parts import Part


def replace(
    objects: Sequence[DocumentObject],
    part: Part,
    mode: str = "copy",
    *,
    notify: Callable[[str], None] | None = None,
    dimensions: Mapping[str, float] | None = None,
) -> list[DocumentObject]:
    """Make each of `objects` an instance of `part`, in one undo step, and return them in the same order.

    Each rests where its forerunner did, and keeps its joints. A link stays the same object; a copy gives way to a link.
    """
    if not objects:
        return []
    order = Order(part, objects[0].Document, mode, notify=notify, dimensions=dimensions)
    found = places(order.placer(objects), objects)
    order.warn_of(found)
    return swap(order, objects, found)


def places(placer: Placer, objects: Sequence[DocumentObject]) -> list[Place]:
    """Where the placer's part goes in place of each object."""
    olds: dict[DocumentObject, Placer] = {}
    found: list[Place] = []
    for obj in objects:
        placer.progress(len(found) / len(objects))
        _require_free(obj, placer)
        if (linked := obj.getLinkedObject()) not in olds:
            olds[linked] = placer.for_mesh(triangles.moved(layout.local_mesh(obj), matrix_of(linked.Placement)))
        found.append(_place(placer, olds[linked], obj))
    return found


def swap(order: Order, objects: Sequence[DocumentObject], found: Sequence[Place]) -> list[DocumentObject]:
    """The second half of `replace`, for a caller that looks at the places first."""

    def one(original: DocumentObject, old: DocumentObject, place: Place) -> DocumentObject:
        container, forerunner = old.getParentGeoFeatureGroup(), old.getLinkedObject(False)
        with joints.kept(old) as successor:
            if old.isDerivedFrom("App::Link"):
                instances.point_at(old, original, order.part)
            else:
                successor.append(instances.add(order.document, original, order.part))
                if (holder := old.getParentGroup() or container) is not None:
                    holder.addObject(successor[-1])
            new = successor[-1]
            new.Placement = layout.frame_of(container).inverse() * place.move * original.Placement
            instances.remember(new, place.spot)
        if new is old:
            instances.discard_if_unused(forerunner)
        else:
            instances.discard(old)
        return new

    def use(original: DocumentObject) -> list[DocumentObject]:
        swapped = {old: one(original, old, place) for old, place in dict(zip(objects, found, strict=True)).items()}
        return [swapped[old] for old in objects]

    order.container = objects[0].getParentGeoFeatureGroup()
    return order.with_original(f"Replace with {order.part.name}", use)


def _require_free(obj: DocumentObject, placer: Placer) -> None:
    if obj.Document is not placer.document:
        raise InputError("the parts to replace must be in one document")
    if not hasattr(obj, "Placement") or layout.placed(obj).chain[-1] is not obj:
        raise InputError(f"“{obj.Label}” is not a whole part")
    users = [] if obj.isDerivedFrom("App::Link") else instances.users(obj)
    if built := [user for user in users if not joints.is_joint(user)]:
        raise InputError(f"“{built[0].Label}” is built on “{obj.Label}”, which therefore cannot be replaced")


def _place(new: Placer, old: Placer, obj: DocumentObject) -> Place:
    """Both parts are seated on the site, and the new one is then moved as the old one has been since."""
    actual = layout.placed(obj).placement * obj.getLinkedObject().Placement.inverse()
    if (spot := instances.spot_of(obj)) and (wanted := new.place(spot)).contact is not None:
        for flip in (spot.flip, not spot.flip):
            seated = old.place(spot._replace(flip=flip))
            if seated.contact is not None and _keeps_axis(since := actual * seated.move.inverse(), seated.contact):
                return wanted._replace(move=since * wanted.move)
    screws = bool(is_screw(old.mates.row) and is_screw(new.mates.row))
    return Place(actual * _rest(old, screws) * _rest(new, screws).inverse())


def _keeps_axis(move: Placement, frame: Placement) -> bool:
    local = frame.inverse() * move * frame
    return (
        abs(complex(local.Base.x, local.Base.y)) < 0.01 and local.Rotation.multVec(FreeCAD.Vector(0, 0, 1)).z > 0.9999
    )


def _rest(placer: Placer, screw: bool) -> Placement:
    """The frame that a part keeps when it is on no site: under its head, or else on its foot."""
    if screw:
        row, turned, _ = placer.mates
        return placement_of(turned.frame @ shift(float(screw_length(row))))
    return placement_of(frame_at(*seating.foot(placer.mesh)))
