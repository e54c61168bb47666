"""Names for FreeCAD's types, which its modules do not publish to a type checker."""

from typing import Any, TypeAlias

Document: TypeAlias = Any  # FreeCAD.Document
DocumentObject: TypeAlias = Any  # FreeCAD.DocumentObject
Shape: TypeAlias = Any  # Part.Shape, and so a solid, face, wire, edge or vertex.
Face: TypeAlias = Any  # Part.Face
Edge: TypeAlias = Any  # Part.Edge
Placement: TypeAlias = Any  # FreeCAD.Placement
Vector: TypeAlias = Any  # FreeCAD.Vector
Target: TypeAlias = tuple[DocumentObject, str]  # A selection: an object, and a subname such as "Body.Pad.Face6".
