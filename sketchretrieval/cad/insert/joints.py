"""The Assembly workbench's own joints, made so that nothing moves: each connector is put where the part already is."""

from collections.abc import Iterator
from contextlib import contextmanager

import FreeCAD
import Part

from sketchretrieval.cad.aliases import DocumentObject, Placement, Shape
from sketchretrieval.cad.insert import labels
from sketchretrieval.cad.insert.placing import Place
from sketchretrieval.cad.measure import layout
from sketchretrieval.cad.measure.layout import Placed
from sketchretrieval.cad.measure.sites import Surveyor

Anchor = tuple[Placed, str]  # A part, and the name of one of its edges or faces.
_FIXED = 0  # Among the workbench's types of joint.
_Z = FreeCAD.Vector(0, 0, 1)


def is_assembly(obj: DocumentObject) -> bool:
    return obj is not None and obj.isDerivedFrom("Assembly::AssemblyObject")


def is_joint(obj: DocumentObject) -> bool:
    return hasattr(obj, "Reference1") or hasattr(obj, "ObjectToGround")


def anchor(assembly: DocumentObject, place: Place, surveyor: Surveyor) -> Anchor | None:
    """The circle at which a part rests, on its host or else on a neighbour; failing that, the host's face.

    None unless the host is in the Assembly.
    """
    if not is_assembly(assembly) or place.contact is None or place.spot.target is None:
        return None
    host = layout.placed(*place.spot.target)
    if assembly not in host.chain[:-1]:
        return None
    contact, shape = place.contact, host.shape
    (level, aside), element = _nearest_circle(shape, contact)
    if level > 0.01:
        for part, other in surveyor.near(contact.Base, contact.Rotation.multVec(_Z), 0):
            (its_level, its_aside), its_element = _nearest_circle(other, contact)
            if assembly in part.chain[:-1] and its_level < 0.01 and its_aside < 0.01:
                return part, its_element
    if level < 0.01 or aside < 0.01:
        return host, element
    vertex = Part.Vertex(contact.Base)
    faces = (
        (round(face.distToShape(vertex)[0], 3), n) for n, face in enumerate(shape.Faces, 1) if _is_level(face, contact)
    )
    return host, f"Face{found[1]}" if (found := min(faces, default=None)) else ""


def join(assembly: DocumentObject, instance: DocumentObject, to: Anchor) -> None:
    """Fix an instance where it is. Unless something is grounded, the part that it is fixed to is."""
    import JointObject

    host, element = to
    if not any(getattr(joint, "ObjectToGround", None) for joint in _joints(assembly)):
        ground = _group(assembly).newObject("App::FeaturePython", "GroundedJoint")
        JointObject.GroundedJoint(ground, host.chain[_component(assembly, host)])
        if _can_draw():
            JointObject.ViewProviderGroundedJoint(ground.ViewObject)
    joint = _group(assembly).newObject("App::FeaturePython", "Joint")
    JointObject.Joint(joint, _FIXED)
    if _can_draw():
        JointObject.ViewProviderJoint(joint.ViewObject)
    joint.Visibility = False
    labels.give(joint, f"Fix {instance.Label}")
    reference = _reference(joint, assembly, host, element)
    frame = host.placement * _connector(reference)
    _connect(joint, {1: _aimed(joint, assembly, instance, frame), 2: (reference, FreeCAD.Placement())})


@contextmanager
def kept(old: DocumentObject) -> Iterator[list[DocumentObject]]:
    """Keep the joints of a part where they are while it changes. Put its successor, if any, in the yielded list."""
    held = []
    for joint in old.Document.Objects:
        assembly = hasattr(joint, "Reference1") and joint.Proxy and joint.Proxy.getAssembly(joint)
        for side in (1, 2) if assembly else ():
            reference = getattr(joint, f"Reference{side}")
            if reference and old in (part := layout.placed(reference[0], reference[1][0])).chain:
                held.append((joint, assembly, side, part.placement * getattr(joint, f"Placement{side}")))
    grounds = [joint for joint in old.InList if getattr(joint, "ObjectToGround", None) is old]
    successor = [old]
    yield successor
    for joint, assembly, side, frame in held:
        _connect(joint, {side: _aimed(joint, assembly, successor[-1], frame)})
    for ground in grounds:
        ground.ObjectToGround = successor[-1]
        if hasattr(ground, "Placement"):  # FreeCAD 1.0 puts the part back there.
            ground.Placement = successor[-1].Placement


def _can_draw() -> bool:
    """Joints are drawn through pivy, which some builds of FreeCAD cannot talk to. They work undrawn."""
    if not FreeCAD.GuiUp:
        return False
    try:
        return FreeCAD.Gui.ActiveDocument.ActiveView.getSceneGraph() is not None
    except RuntimeError:
        return False
    except AttributeError:  # The active view is no 3D view, and cannot tell.
        return True


def _group(assembly: DocumentObject) -> DocumentObject:
    import UtilsAssembly

    return UtilsAssembly.getJointGroup(assembly)


def _joints(assembly: DocumentObject) -> list[DocumentObject]:
    return _group(assembly).Group


def _component(assembly: DocumentObject, part: Placed) -> int:
    """The place in its chain of what the Assembly moves as one: not a folder, an array or a flexible sub-assembly."""
    for index in range(part.chain.index(assembly) + 1, len(part.chain)):
        obj = part.chain[index]
        passed = obj.isDerivedFrom("App::DocumentObjectGroup") or getattr(obj, "ElementCount", 0)
        if not passed and getattr(obj, "Rigid", True):
            break
    return index


def _is_level(face: Shape, frame: Placement) -> bool:
    local = (frame.inverse().multVec(vertex.Point) for vertex in face.Vertexes)
    return isinstance(face.Surface, Part.Plane) and all(abs(point.z) < 0.01 for point in local)


def _nearest_circle(shape: Shape, frame: Placement) -> tuple[tuple[float, float], str]:
    """Of the circles square to a frame's Z: how far the best is along Z and aside, and its name. Coaxial ones lead."""
    inverse, axis, found = frame.inverse(), frame.Rotation.multVec(_Z), [(9e9, (9e9, 9e9), "")]
    for number, edge in enumerate(shape.Edges, 1):
        if not edge.Degenerated and isinstance(curve := edge.Curve, Part.Circle) and abs(curve.Axis * axis) > 0.9999:
            x, y, z = inverse.multVec(curve.Center)
            level, aside = abs(z), abs(complex(x, y))
            found.append(
                (round(level + 1e-3 * aside + 1e3 * (min(level, aside) > 0.01), 5), (level, aside), f"Edge{number}")
            )
    return min(found, key=lambda one: one[0])[1:]


def _reference(joint: DocumentObject, assembly: DocumentObject, part: Placed, element: str) -> tuple:
    """FreeCAD 1.0 starts a reference at the Assembly, and 1.1 at the component."""
    hidden = joint.getTypeIdOfProperty("Reference1").endswith("Hidden")
    start = part.chain.index(assembly) if hidden else _component(assembly, part)
    return part.chain[start], [part.path(start) + element] * 2


def _connector(reference: tuple) -> Placement:
    import UtilsAssembly

    return UtilsAssembly.findPlacement(reference)


def _aimed(
    joint: DocumentObject, assembly: DocumentObject, obj: DocumentObject, frame: Placement
) -> tuple[tuple, Placement]:
    """A reference to the circle of `obj` that is nearest to a global frame, and the offset from there to the frame."""
    part, element = layout.placed(obj), ""
    if obj.getLinkedObject().isDerivedFrom("Part::Feature"):
        element = _nearest_circle(part.shape, frame)[1]
    reference = _reference(joint, assembly, part, element)
    return reference, (part.placement * _connector(reference)).inverse() * frame


def _connect(joint: DocumentObject, sides: dict[int, tuple[tuple, Placement]]) -> None:
    """A new offset makes the workbench move parts, unless a reference is missing at that moment."""
    for side, (_, offset) in sides.items():
        setattr(joint, f"Reference{side}", None)
        setattr(joint, f"Offset{side}", offset)
    for side, (reference, offset) in sides.items():
        setattr(joint, f"Reference{side}", reference)
        setattr(joint, f"Placement{side}", _connector(reference) * offset)
