"""Rebuilding one feature of a part on the user's own Body."""

from collections.abc import Callable, Sequence

from FreeCAD import Vector

from sketchretrieval.cad import documents, source
from sketchretrieval.cad.aliases import DocumentObject
from sketchretrieval.cad.insert import placing
from sketchretrieval.cad.reuse import replay
from sketchretrieval.cad.reuse.recognised import Recognised
from sketchretrieval.cad.reuse.recorded import Recorded
from sketchretrieval.cad.reuse.seat import Seat
from sketchretrieval.errors import InputError
from sketchretrieval.geometry.feature import Feature
from sketchretrieval.parts import Part


def reuse(
    part: Part,
    feature: Feature | str,
    body: DocumentObject,
    face_name: str,
    *,
    at: Sequence[float] | None = None,
    turn: float = 0,
    notify: Callable[[str], None] | None = None,
) -> DocumentObject:
    """Rebuild one of `library.features(part)`, or the operation of that name in its history, on `body`, and return it.

    `face_name` is a face of the Body's tip, such as "Face6", or for a chamfer or round an edge. The feature and its
    repeats are centred on that face, or on the global point `at`, and turned there by `turn` degrees. `notify` hears
    of repeats that are left out. It is one undo step, and after an `InputError` nothing has changed.
    """
    point = None if at is None or body is None else placing.frame_of(body).inverse().multVec(Vector(*at))
    seat = Seat(body, face_name, point, turn)
    return build(part, Recorded(part, feature) if isinstance(feature, str) else Recognised(feature), seat, notify)


def build(part: Part, what: Recorded | Recognised, seat: Seat, notify: Callable[[str], None] | None) -> DocumentObject:
    """`reuse`, for a caller that has shown a preview."""
    body, base, notices = seat.body, seat.body.Tip, list[str]()
    with documents.transaction(body.Document, f"Reuse {what.label}") as added:
        new = what.build(seat, notices.append)
        source.record(new, part)
        _check(body, base, added(), new, what.label)
        if body.ViewObject:
            body.Tip.ViewObject.ShapeColor = body.ViewObject.ShapeColor
    for notice in notices:
        (notify or documents.warn)(notice)
    return new


def _check(
    body: DocumentObject, base: DocumentObject, added: list[DocumentObject], new: DocumentObject, label: str
) -> None:
    body.Document.recompute([body])
    for obj in (*added, body):
        if not obj.isValid():
            cause = " ".join(obj.getStatusString().split())
            raise InputError(f"“{label}” cannot be rebuilt there: {cause}")
    before, after = base.Shape, body.Tip.Shape
    if after.isNull() or not after.isValid() or not after.Solids:
        raise InputError(f"“{label}” would not leave a valid solid there")
    if len(after.Solids) > len(before.Solids):
        raise InputError(f"“{label}” would leave the Body in {len(after.Solids)} separate pieces")
    # A Body that allows only one solid keeps one of two pieces without a word, and it may be the new one.
    replaced = replay.adds(new) and not after.isInside(before.Vertexes[0].Point, 1e-5, True)
    if replaced or abs(after.Volume - before.Volume) <= 1e-12 * before.Volume:
        raise InputError(f"“{label}” would miss the Body there")
