"""View data for documents that no window has saved. Without any, FreeCAD's window shows every object as hidden."""

from xml.etree.ElementTree import Element, SubElement, tostring

import FreeCAD

from sketchretrieval.cad.aliases import Document
from sketchretrieval.cad.archive import Archive


def view_data(document: Document) -> bytes:
    """A GuiDocument.xml with each object's visibility and colour."""
    root = Element("Document", SchemaVersion="1")
    providers = SubElement(root, "ViewProviderData", Count=str(len(document.Objects)))
    for obj in document.Objects:
        values = [("Visibility", "App::PropertyBool", "Bool", str(obj.Visibility).lower())]
        if colour := getattr(obj.ViewObject, "ShapeColor", None):
            rgb = int.from_bytes(round(255 * channel) for channel in colour[:3])
            values.append(("ShapeColor", "App::PropertyColor", "PropertyColor", str(rgb << 8)))
        provider = SubElement(providers, "ViewProvider", name=obj.Name)
        properties = SubElement(provider, "Properties", Count=str(len(values)))
        for name, type_, tag, value in values:
            SubElement(SubElement(properties, "Property", name=name, type=type_), tag, value=value)
    SubElement(root, "Camera", settings="")
    return tostring(root)


def reveal(document: Document, archive: Archive) -> None:
    """Show what `archive` says is visible, and of a Body only its tip, where FreeCAD has not.

    With a window it hides all of a file that has no view data; without one it shows all of a file from before 0.19.
    """
    if bool(FreeCAD.GuiUp) == bool(archive.views):
        return
    # Folders first, since showing one shows all in it.
    for obj in sorted(document.Objects, key=lambda obj: not obj.isDerivedFrom("App::DocumentObjectGroup")):
        if obj.Name in archive.objects and not obj.isDerivedFrom("App::Origin"):
            owner = obj.getParentGeoFeatureGroup()
            obj.Visibility = archive.visible(archive.objects[obj.Name]) and getattr(owner, "Tip", obj) is obj
    if FreeCAD.GuiUp:
        FreeCAD.Gui.getDocument(document.Name).Modified = False
