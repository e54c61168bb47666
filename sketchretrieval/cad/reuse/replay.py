"""Making a PartDesign feature, its sketch and its patterns again in another Body, tied to nothing in the first."""

import re
from string import digits
from typing import NamedTuple, TypeAlias

import FreeCAD  # noqa: F401  # Importing Part before it crashes.
import Part
import Sketcher
from FreeCAD import Placement, Rotation, Vector

from sketchretrieval.cad.aliases import DocumentObject
from sketchretrieval.cad.reuse.seat import Seat
from sketchretrieval.errors import InputError

Steps: TypeAlias = list[DocumentObject]  # A pattern alone, or those of a MultiTransform.

_GUIDES = ("Direction", "Direction2", "Axis", "MirrorPlane")
_SETTINGS = re.compile(r"App::Property(Bool|Enumeration|Integer|Float|Length|Distance|Angle|Quantity|Vector)")
_UNCOPIED = {"Visibility", "Suppressed", "Refine", "AddSubType", "TransformMode"}
# Setting one of these resets others, so they go first.
_LEADING = ("ThreadType", "ThreadSize", "Threaded", "HoleCutType", "HoleCutCustomValues", "Mode", "Mode2")
_FIRST_EXTERNAL, _UNUSED = -3, -2000  # Sketcher numbers external geometry downward from -3.
_Z = Vector(0, 0, 1)


class Line(NamedTuple):
    """An axis, or a plane by its normal."""

    point: Vector
    direction: Vector


def replay(olds: list[DocumentObject], patterns: list[Steps], seat: Seat, move: Placement) -> list[DocumentObject]:
    """Features and their `patterns` as the new tip of the seat's Body, where `move` carries them from their own."""
    body, base = seat.body, seat.body.Tip
    news = [_feature(old, seat, base, move) for old in olds]
    tip = news[-1]
    for old_steps in patterns:
        steps = [_step(step, olds[0].Profile[0], news[0].Profile[0], body) for step in old_steps]
        tip = repeat(body, news, steps)
    for obj in (base, *news):
        obj.Visibility = obj is tip
    return news


def repeat(body: DocumentObject, originals: list[DocumentObject], steps: Steps) -> DocumentObject:
    """Make a pattern, or a MultiTransform of several, the tip of `body`."""
    pattern = steps[0]
    if len(steps) > 1:
        pattern = body.Document.addObject("PartDesign::MultiTransform", "MultiTransform")
        pattern.Transformations = steps
        body.Group = [*body.Group, *steps]
    pattern.Originals = originals
    for obj in (body.Tip, *steps):
        obj.Visibility = False
    body.addObject(pattern)
    body.Tip, pattern.Visibility = pattern, True
    return pattern


def _feature(old: DocumentObject, seat: Seat, base: DocumentObject, move: Placement) -> DocumentObject:
    old_sketch = old.Profile[0]
    sketch = seat.body.newObject("Sketcher::SketchObject", "Sketch")
    sketch.Visibility = False
    seat.attach(sketch, base, move * old_sketch.Placement)
    _redraw(old_sketch, sketch)
    sketch.recompute()  # Some settings of a Hole look at its profile.
    new = seat.body.newObject(old.TypeId, old.TypeId.split("::")[1])
    new.Profile = (sketch, [sub for sub in old.Profile[1] if sub]) if any(old.Profile[1]) else sketch
    _copy_settings(old, new)
    if old.TypeId in ("PartDesign::Revolution", "PartDesign::Groove"):
        new.ReferenceAxis = _reference(old.ReferenceAxis, Line(old.Base, old.Axis), old_sketch, sketch, False)
    elif old.TypeId != "PartDesign::Hole":
        _extrude_from_face(old, new)
    return new


def adds(obj: DocumentObject) -> bool:
    return obj.TypeId in ("PartDesign::Pad", "PartDesign::Revolution")


def patterns_of(obj: DocumentObject) -> list[Steps]:
    """The patterns that repeat a feature, in the order of the history."""
    users = (user for user in obj.Document.Objects if obj in getattr(user, "Originals", ()))
    return [getattr(user, "Transformations", [user]) for user in users if not getattr(user, "Suppressed", False)]


def guides(step: DocumentObject) -> dict[str, Line]:
    """The directions, axis or plane of a pattern, by property."""
    used = (prop for prop in _GUIDES if getattr(step, prop, None) and (prop != "Direction2" or step.Occurrences2 > 1))
    return {prop: _line(getattr(step, prop), prop == "MirrorPlane") for prop in used}


def _copy_label(old: DocumentObject, new: DocumentObject) -> None:
    """Unless FreeCAD made it up."""
    if old.Label.rstrip(digits) != new.Name.rstrip(digits):
        new.Label = old.Label


def _copy_settings(old: DocumentObject, new: DocumentObject) -> None:
    """Numbers and choices only. What an expression drove keeps its value, and can now be edited."""
    _copy_label(old, new)
    shared = [prop for prop in old.PropertiesList if prop in new.PropertiesList and prop not in _UNCOPIED]
    for prop in sorted(shared, key=lambda prop: _LEADING.index(prop) if prop in _LEADING else len(_LEADING)):
        value = getattr(old, prop)
        offered = not isinstance(value, str) or value in (new.getEnumerationsOfProperty(prop) or ())
        if _SETTINGS.match(old.getTypeIdOfProperty(prop)) and offered and getattr(new, prop) != value:
            setattr(new, prop, value)


def _extrude_from_face(old: DocumentObject, new: DocumentObject) -> None:
    """One side of the sketch only, and by a length where the source went up to one of its own faces."""
    normal = old.Profile[0].Placement.Rotation.multVec(_Z)
    new.UseCustomVector = False
    if abs(old.Direction * normal) < (1 - 1e-6) * old.Direction.Length:
        raise InputError(f"“{old.Label}” runs askew to its sketch, so it cannot stand on a face")
    sides = "SideType" in old.PropertiesList  # Before FreeCAD 1.1, `Midplane` and `Type` said this.
    two_sided = old.SideType != "One side" if sides else old.Midplane
    if two_sided:
        setattr(new, *(("SideType", "One side") if sides else ("Midplane", False)))
    if old.Type != "ThroughAll" and (two_sided or old.Type != "Length"):
        tool = old.AddSubShape.copy()
        if tool.isNull():
            raise InputError(f"“{old.Label}” does not recompute in its own file, so its length is unknown")
        tool.transformShape((old.Profile[0].Placement.inverse() * old.Placement).toMatrix())
        new.Type, new.Length = "Length", tool.optimalBoundingBox(False, False).ZLength


def _redraw(old: DocumentObject, new: DocumentObject) -> None:
    """The edges that `old` borrowed from its part become fixed lines of its own, so that every constraint survives."""
    _copy_label(old, new)
    for index, curve in enumerate(old.Geometry):
        new.addGeometry(curve, old.getConstruction(index))
    count = old.GeometryCount
    constraints = old.Constraints
    for constraint in constraints:
        for slot in ("First", "Second", "Third"):
            if _UNUSED < (index := getattr(constraint, slot)) <= _FIRST_EXTERNAL:
                setattr(constraint, slot, count + _FIRST_EXTERNAL - index)
    for curve in old.ExternalGeo[2:]:
        defining = Sketcher.ExternalGeometryFacade(curve).testFlag("Defining")
        curve.deleteExtensionOfType("Sketcher::ExternalGeometryExtension")
        index = new.addGeometry(curve, not defining)
        if isinstance(curve, Part.Point):
            constraints += [Sketcher.Constraint(f"Distance{axis}", index, 1, getattr(curve, axis)) for axis in "XY"]
        else:
            constraints.append(Sketcher.Constraint("Block", index))
    new.addConstraint(constraints)
    for path, expression in old.ExpressionEngine:
        own = re.sub(rf"(?<![\w.])({re.escape(old.Name)}|<<{re.escape(old.Label)}>>)\.(?=Constraints)", ".", expression)
        if "Constraints" in path and not re.search(r"#|<<|[A-Za-z_]\w*\.", re.sub(r"(?<!\w)\.?Constraints\.", "", own)):
            new.setExpression(path, own)
    new.solve()
    if new.RedundantConstraints:
        new.autoRemoveRedundants(True)


def _step(
    old: DocumentObject, old_sketch: DocumentObject, sketch: DocumentObject, body: DocumentObject
) -> DocumentObject:
    """One pattern, not yet in the Body."""
    new = body.Document.addObject(old.TypeId, old.TypeId.split("::")[1])
    _copy_settings(old, new)
    for prop, line in guides(old).items():
        setattr(new, prop, _reference(getattr(old, prop), line, old_sketch, sketch, prop == "MirrorPlane"))
    return new


def _reference(
    old: tuple[DocumentObject, list[str]], line: Line, old_sketch: DocumentObject, sketch: DocumentObject, plane: bool
) -> DocumentObject:
    """An axis of the new sketch where the old one used its own; otherwise a datum that moves with the sketch."""
    if old and old[0] is old_sketch and all("Axis" in sub for sub in old[1]):
        return sketch, old[1]
    inwards = old_sketch.Placement.inverse()
    return datum(sketch, Line(inwards.multVec(line.point), inwards.Rotation.multVec(line.direction)), plane)


def datum(sketch: DocumentObject, line: Line, plane: bool = False) -> tuple[DocumentObject, list[str]]:
    """A reference to a new datum that moves with a sketch, in whose coordinates `line` is."""
    kind = "Plane" if plane else "Line"
    new = sketch.getParentGeoFeatureGroup().newObject(f"PartDesign::{kind}", f"Datum{kind}")
    new.AttachmentSupport, new.MapMode = [(sketch, "")], "ObjectXY" if plane else "ObjectZ"
    new.AttachmentOffset, new.Visibility = Placement(line.point, Rotation(_Z, line.direction)), False
    return new, [""]


def _line(reference: tuple[DocumentObject, list[str]], plane: bool) -> Line:
    """What a pattern's reference stands for, in its Body's coordinates."""
    obj, sub = reference[0], next(iter(reference[1]), "")
    if sub and "Axis" not in sub:
        element = Part.getShape(obj, sub, needSubElement=True)
        if isinstance(element, Part.Face):
            return Line(element.CenterOfMass, element.normalAt(0, 0))
        if isinstance(element, Part.Edge) and isinstance(element.Curve, Part.Circle):
            return Line(element.Curve.Center, element.Curve.Axis)
        if isinstance(element, Part.Edge) and isinstance(element.Curve, Part.Line):
            return Line(element.Curve.Location, element.Curve.Direction)
        raise InputError(f"a pattern follows {sub} of “{obj.Label}”, which is no line, circle or plane")
    point, direction = Vector(), Vector(1, 0, 0) if obj.isDerivedFrom("App::Line") else _Z
    if sub in ("H_Axis", "V_Axis"):
        direction = Vector(1, 0, 0) if (sub == "H_Axis") != plane else Vector(0, 1, 0)
    elif sub.startswith("Axis"):
        axis = obj.getAxis(int(sub.removeprefix("Axis")))
        point, direction = axis.Base, (axis.Direction.cross(_Z) if plane else axis.Direction).normalize()
    return Line(obj.Placement.multVec(point), obj.Placement.Rotation.multVec(direction))
