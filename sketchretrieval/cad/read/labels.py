"""Whose a part of an FCStd file is, and what they called it."""

import re

from sketchretrieval.cad.archive import A2PLUS, Stored
from sketchretrieval.cad.read import results
from sketchretrieval.cad.read.scene import Node, Scene

# The names that FreeCAD's commands give where the type does not spell them, and that plain copies inherit.
_MADE_UP = re.compile(
    r"(Array|Assembly|Body|Box|Chamfer|Clone|Common|Compound|Connect|Cut|Cylinder|Extrude|Face|Fillet|Fusion|Groove"
    r"|Loft|Mesh|Mirrored|Model|Pad|Part|Pocket|Revolution|Revolve|Shape|Shell|Slice|Solid|Sweep|\w*Pattern|Unnamed)"
    r"\d*(_.*)?"
)


def is_named(obj: Stored) -> bool:
    """Whether someone chose an object's internal name, as a macro or a dialog lets them. Add-ons choose their own."""
    is_type = obj.name.rstrip("0123456789") in obj.type or obj.name == A2PLUS
    return not (is_type or "Proxy" in obj.properties or _MADE_UP.fullmatch(obj.name))


def label_of(node: Node) -> str:
    """A variant goes by the name of the link that it was made for, since its own is only a number."""
    for link in node.archive.objects.values():
        if link.references("LinkCopyOnChangeGroup") and link.references("LinkedObject")[:1] == [
            (node.stored.name, "", "")
        ]:
            return node.stored.label if link.label == link.name else link.label
    return node.stored.label


def credit(scene: Scene, node: Node) -> tuple[str, str]:
    """The author and the licence: those noted when it, or what holds it, was inserted; else those of its document."""
    inner = scene.unwrapped(node)
    around, holders = [node.stored], results.holders(node.archive)
    while (holder := holders.get(around[-1].name)) and holder not in around:
        around.append(holder)
    for obj in (inner.stored, *around):
        if "SourceLicence" in obj.properties:
            return obj.text("SourceAuthor"), obj.text("SourceLicence")
    document = inner.archive.document
    return document.text("CreatedBy") or document.text("Company"), document.text("License")
