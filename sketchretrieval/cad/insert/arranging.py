"""Making a copied history show its result, once and in the right place."""

from sketchretrieval.cad.aliases import DocumentObject, Placement
from sketchretrieval.cad.insert.recomputing import needed


def arranged(top: DocumentObject, move: Placement) -> DocumentObject:
    """`top` moved by `move`, or a container that holds it if it cannot move itself."""
    _dissolve_folders(top)
    steps = needed(top)
    loose = _loose(steps)
    _show_only(top, steps, loose)
    if move is not None:
        if not _moves_freely(top):
            top = top.Document.addObject("App::Part", "Part")
            top.Group = loose
        top.Placement = move * top.Placement
    return top


def _dissolve_folders(top: DocumentObject) -> None:
    """A container lists what lies in its folders itself as well, so FreeCAD would measure, export and cut it twice."""
    for folder in [step for step in needed(top) if step.TypeId == "App::DocumentObjectGroup"]:
        container, members = folder.getParentGeoFeatureGroup(), folder.Group
        if container and set(folder.InList) == {container, folder.getParentGroup()} - {None} and _holds_shapes(folder):
            container.Group = list(dict.fromkeys([*container.Group, *members]))
            folder.Group = []
            folder.Document.removeObject(folder.Name)


def _holds_shapes(folder: DocumentObject) -> bool:
    return any(hasattr(member, "Placement") or _holds_shapes(member) for member in getattr(folder, "Group", ()))


def _loose(steps: list[DocumentObject]) -> list[DocumentObject]:
    """The objects that no Body, container or link array holds."""
    lists = ("Group", "ElementList", "OriginFeatures")
    held = {member for step in steps for name in lists for member in getattr(step, name, ())}
    return [step for step in steps if step not in held and not step.isDerivedFrom("App::Origin")]


def _show_only(top: DocumentObject, steps: list[DocumentObject], loose: list[DocumentObject]) -> None:
    """Show the result, whichever step or helper the author was looking at. Showing a folder would show all in it."""
    for helper in loose:
        if hasattr(helper, "Placement"):
            helper.Visibility = helper is top
    for body in (step for step in steps if step.isDerivedFrom("PartDesign::Body")):
        for step in body.Group:
            if step.isDerivedFrom("PartDesign::Feature"):
                step.Visibility = step is body.Tip


def _moves_freely(top: DocumentObject) -> bool:
    """Whether an object stays where it is put, and keeps its shape there."""
    driven = any("Placement" in path for path, _ in top.ExpressionEngine)
    attached = getattr(top, "MapMode", "Deactivated") != "Deactivated" or top.isDerivedFrom("PartDesign::Feature")
    inside = {top, *getattr(top, "Group", ())}
    binders = (obj for obj in inside if obj.TypeId.endswith("ShapeBinder"))
    bound = any(support not in inside for binder in binders for support, _ in binder.Support)
    return not (driven or attached or bound)
