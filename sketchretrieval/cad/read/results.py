"""Which objects of an FCStd file are results, and which are only steps on the way to one."""

from collections.abc import Callable, Iterator

from sketchretrieval.cad.archive import Archive, Stored
from sketchretrieval.cad.read import workbenches

BODY = "PartDesign::Body"
_MODELLING = ("Part", "Mesh", "Surface")
_AIDS = {
    *("App::Line", "App::Plane", "App::Point", "App::Origin", "App::LocalCoordinateSystem"),
    *("App::FeaturePython", "App::GeometryPython"),  # Such as a working plane; their shape is never displayed.
    *("Part::DatumLine", "Part::DatumPlane", "Part::DatumPoint", "Part::LocalCoordinateSystem"),
    *("PartDesign::Line", "PartDesign::Plane", "PartDesign::Point", "PartDesign::CoordinateSystem"),
}
# The properties through which FreeCAD's own operations take what they work on.
_OPERANDS = {
    *("Additions", "Base", "BaseFeature", "Bodies", "Components", "Faces", "Links", "Objects", "Originals", "Profile"),
    *("Sections", "Shapes", "Sketch", "Source", "Spine", "Subtractions", "Tool", "baseObject"),
}
# The properties that only say where an object lies, or what it holds.
_POSITIONS = {"AttachmentSupport", "BaseObject", "ExternalGeometry", "Group", "Support", "UpToFace"}


def is_aid(stored: Stored) -> bool:
    """Origins and datums: they have faces, but nobody would call them parts."""
    return stored.type in _AIDS


def is_binder(stored: Stored) -> bool:
    return stored.type.endswith("ShapeBinder")


def is_group(stored: Stored) -> bool:
    """A folder of the tree, which has no placement."""
    return stored.type.startswith("App::DocumentObjectGroup")


def is_drawing(stored: Stored) -> bool:
    return stored.type.startswith(("Sketcher::", "Part::Part2DObject"))


def members(archive: Archive, body: Stored) -> list[Stored]:
    """What a Body or a container holds. FreeCAD 0.17 in development called the list `Model`."""
    body = workbenches.holder_of_parts(archive, body)
    references = body.references("Group") or body.references("Model") or body.references("ElementList")
    names = dict.fromkeys(reference.name for reference in references)
    return [archive.objects[name] for name in names if name in archive.objects]


def holders(archive: Archive) -> dict[str, Stored]:
    """The Body, container or folder that each object lies in."""
    return {member.name: holder for holder in archive.objects.values() for member in members(archive, holder)}


def spent(archive: Archive, has_faces: Callable[[Stored], bool]) -> set[str]:
    """The names of the objects that went into another: features of a Body, operands, earlier steps, helpers.

    An operation that failed, or gave only edges, spends nothing. The history is walked from its ends, so that
    `has_faces` is not asked about the steps of a result and their shapes are never loaded.
    """
    objects = archive.objects
    inputs = {name: dict(_inputs(archive, stored)) for name, stored in objects.items()}
    users = dict.fromkeys(objects, 0)
    for name in (name for taken in inputs.values() for name in taken):
        users[name] += 1
    gone = {member.name for body in objects.values() if body.type == BODY for member in members(archive, body)}
    working: set[str] = set()
    ready = [name for name, count in users.items() if not count]
    while ready:
        name = ready.pop()
        counts = name in working or (bool(inputs[name]) and has_faces(objects[name]))
        for source, copied in inputs[name].items():
            if counts and not (copied and _stands_alone(archive, objects[source], name in gone)):
                gone.add(source)
                working.add(source)
            users[source] -= 1
            if not users[source]:
                ready.append(source)
    return gone | set(workbenches.helpers(archive))


def _inputs(archive: Archive, stored: Stored) -> Iterator[tuple[str, bool]]:
    """The objects that `stored` is made from, each with whether it is merely copied."""
    if is_aid(stored) or is_binder(stored) or is_drawing(stored) or not stored.type.startswith(_MODELLING):
        return
    if workbenches.only_refers(stored):
        return
    if stored.type == BODY:
        yield from ((member.name, False) for member in members(archive, stored))
    copies = stored.type in ("Part::Mirroring", "PartDesign::FeatureBase") or any(
        word in stored.text("Proxy", "class") for word in ("Array", "Clone")
    )
    for prop, reference in stored.links():
        source = archive.objects.get(reference.name)
        if source is None or reference.file or source is stored or prop.startswith("_"):
            continue
        if prop in _OPERANDS or (prop == "Group" and stored.type == "PartDesign::Boolean"):
            yield source.name, copies or (prop == "Links" and source.type == BODY)
        elif prop not in _POSITIONS and source.type != BODY and not archive.visible(source):
            yield source.name, False  # An unknown workbench hides what it has used, as FreeCAD's own do.
        if prop == "Sketch":  # Before there were Bodies, a feature changed the solid that its sketch lay on.
            yield from ((below.name, False) for below in source.references("Support") if below.name in archive.objects)


def _stands_alone(archive: Archive, original: Stored, copy_is_spent: bool) -> bool:
    """Whether something that was mirrored, cloned or arrayed is still a part in its own right."""
    shown = archive.visible(original) and bool(archive.views)
    return shown or (not copy_is_spent and (original.type == BODY or archive.visible(original)))
