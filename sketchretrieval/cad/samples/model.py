"""One PartDesign Body, built a feature at a time."""

import zipfile
from pathlib import Path

import FreeCAD
import Import

from sketchretrieval.cad.aliases import Document, DocumentObject
from sketchretrieval.cad.samples.profiles import Profile
from sketchretrieval.cad.views import view_data


class Model:
    """Sketches lie on the Body's origin planes, so that no edit can detach them.

    `at` shifts a sketch along its normal, by a number or by an expression that follows another dimension.
    """

    def __init__(self, document: Document, label: str) -> None:
        self.document = document
        self.body = document.addObject("PartDesign::Body", "Body")
        self.body.Label = label

    def pad(
        self, label: str, length: float, *profiles: Profile, plane: str = "XY", at: float | str = 0
    ) -> DocumentObject:
        return self._feature("Pad", label, profiles, plane, at, Length=length)

    def across(self, label: str, length: float, *profiles: Profile, plane: str = "XZ") -> DocumentObject:
        """A pad that reaches equally far to both sides of an origin plane."""
        return self.pad(label, length, *profiles, plane=plane, at=-length / 2)

    def pocket(
        self, label: str, *profiles: Profile, plane: str = "XY", at: float | str, depth: float
    ) -> DocumentObject:
        """Cuts from `at` against the plane's normal."""
        return self._feature("Pocket", label, profiles, plane, at, Length=depth)

    def cut(self, label: str, *profiles: Profile, plane: str = "XY") -> DocumentObject:
        """A pocket through everything on both sides of an origin plane."""
        feature = self._feature("Pocket", label, profiles, plane, 0, Type="ThroughAll")
        setattr(feature, *(("SideType", "Symmetric") if hasattr(feature, "SideType") else ("Midplane", True)))
        return feature

    def turn(self, label: str, profile: Profile, kind: str = "Revolution") -> DocumentObject:
        """Revolve a profile of radius against height about Z."""
        feature = self._feature(kind, label, (profile,), "XZ", 0)
        feature.ReferenceAxis = (feature.Profile[0], ["V_Axis"])
        return feature

    def groove(self, label: str, profile: Profile, above: str) -> None:
        """The profile's heights count from the expression `above`."""
        self.turn(label, profile, "Groove").Profile[0].setExpression(".AttachmentOffset.Base.y", above)

    def around(self, feature: DocumentObject, count: int) -> None:
        self._pattern("PolarPattern", feature, Axis=(self._origin("Z_Axis"), [""]), Angle=360, Occurrences=count)

    def along(self, feature: DocumentObject, count: int, length: float) -> None:
        self._pattern(
            "LinearPattern", feature, Direction=(self._origin("X_Axis"), [""]), Length=length, Occurrences=count
        )

    def save(self, path: Path) -> None:
        if path.suffix == ".step":
            self.document.recompute()
            Import.export([self.body], str(path))
            return
        for obj in (*self.body.Group, self.body.Origin):
            obj.Visibility = obj is self.body.Tip
        self.document.CreatedBy, self.document.License = "Sketch Retrieval samples", "LGPL-2.1-or-later"
        self.document.LicenseURL = ""
        self.document.recompute()
        self.document.saveAs(str(path))
        if not FreeCAD.GuiUp:
            with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("GuiDocument.xml", view_data(self.document))

    def _feature(
        self, kind: str, label: str, profiles: tuple[Profile, ...], plane: str, at: float | str, **settings: object
    ) -> DocumentObject:
        sketch = self.body.newObject("Sketcher::SketchObject", "Sketch")
        sketch.Label = f"{label} sketch"
        sketch.AttachmentSupport, sketch.MapMode = [(self._origin(f"{plane}_Plane"), "")], "FlatFace"
        if isinstance(at, str):
            sketch.setExpression(".AttachmentOffset.Base.z", at)
        else:
            sketch.AttachmentOffset = FreeCAD.Placement(FreeCAD.Vector(0, 0, at), FreeCAD.Rotation())
        for draw in profiles:
            draw(sketch)
        return self._add(kind, Label=label, Profile=sketch, **settings)

    def _pattern(self, kind: str, feature: DocumentObject, **settings: object) -> None:
        self._add(kind, Label=f"{feature.Label} pattern", Originals=[feature], **settings)

    def _add(self, kind: str, **settings: object) -> DocumentObject:
        feature = self.document.addObject(f"PartDesign::{kind}", kind)
        for name, value in settings.items():
            setattr(feature, name, value)
        feature.Refine = True
        self.body.addObject(feature)
        return feature

    def _origin(self, role: str) -> DocumentObject:
        return next(feature for feature in self.body.Origin.OriginFeatures if feature.Role == role)
