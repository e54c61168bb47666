"""What a history from an older FreeCAD needs before it recomputes in this one. Never applied to a user's document."""

import FreeCAD

from sketchretrieval.cad.aliases import DocumentObject


def modernise(objects: list[DocumentObject]) -> None:
    """Drop the redundant constraints that old solvers allowed, and give features from before Bodies their base."""
    for obj in objects:
        if obj.isDerivedFrom("Sketcher::SketchObject"):
            obj.solve()
            if obj.RedundantConstraints:
                obj.autoRemoveRedundants(True)
        elif _is_bodiless(obj) and obj.BaseFeature is None:
            obj.BaseFeature = _base(obj)


def freeze(objects: list[DocumentObject]) -> None:
    """Replace every expression by the value that it last had."""
    for obj in objects:
        for path, _ in obj.ExpressionEngine:
            obj.setExpression(path, None)


def embody(root: DocumentObject) -> DocumentObject:
    """Put a chain of features from before Bodies into one, where PartDesign can edit them. Returns the top object."""
    chain = FreeCAD.getDependentObjects([root], 1)
    if not _is_bodiless(root) or not all(_is_bodiless(obj) or obj.TypeId == "Sketcher::SketchObject" for obj in chain):
        return root
    body = root.Document.addObject("PartDesign::Body", "Body")
    body.Group = chain
    body.Tip = root
    if body.ViewObject:
        body.ViewObject.ShapeColor = root.ViewObject.ShapeColor
    return body


def _is_bodiless(obj: DocumentObject) -> bool:
    owner = obj.getParentGeoFeatureGroup()
    return obj.isDerivedFrom("PartDesign::Feature") and not (owner and owner.isDerivedFrom("PartDesign::Body"))


def _base(feature: DocumentObject) -> DocumentObject:
    """The solid that a feature changes: the one it dresses or repeats, or the one its sketch lies on."""
    if feature.isDerivedFrom("PartDesign::DressUp"):
        return feature.Base and feature.Base[0]
    if feature.isDerivedFrom("PartDesign::Transformed"):
        return feature.Originals[0] if feature.Originals else None
    sketch = getattr(feature, "Profile", None)
    support = getattr(sketch[0], "AttachmentSupport", None) if sketch else None
    return support[0][0] if support and support[0][0].isDerivedFrom("Part::Feature") else None
