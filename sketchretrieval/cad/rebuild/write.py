"""Writing the steps of a history into a Body, as native PartDesign features on fully constrained sketches."""

from typing import Any

import FreeCAD
import numpy as np
import Part
from FreeCAD import Vector
from Sketcher import Constraint

from sketchretrieval.cad.aliases import DocumentObject, Shape
from sketchretrieval.cad.pieces import matrix_of, transformed
from sketchretrieval.cad.rebuild import constraints
from sketchretrieval.cad.rebuild.sizes import Sizes
from sketchretrieval.cad.rebuild.steps import Blend, Holes, Prism, Ring, Row, Side, Sketched, Step, Turn

_UNSIZED = Sizes()


class Writer:
    """Sketches hang on the Body's origin planes, so that no edit can detach them.

    With `sizes`, whatever moves with them is an expression in the properties of `holder`.
    """

    def __init__(
        self, body: DocumentObject, sizes: Sizes = _UNSIZED, holder: DocumentObject = None, refined: bool = True
    ) -> None:
        self.body, self.sizes, self.holder, self.refined = body, sizes, holder, refined

    def add(self, step: Step) -> DocumentObject:
        """Append `step`, and return its last feature. Holes and blends need the Body's tip to be up to date."""
        feature = self._blend(step) if isinstance(step, Blend) else self._swept(step)
        for name, dimension in step.driven.items():
            if isinstance(step, Blend) or name != "Diameter":
                feature.setExpression(name, f"{self.holder.Name}.{dimension}")
        if isinstance(step, Sketched) and step.repeat:
            return self._pattern(feature, step, step.repeat)
        return feature

    def feature(self, kind: str, label: str, **settings: Any) -> DocumentObject:
        """Append a `PartDesign::kind` with these properties, and show it in place of the one before."""
        feature = self.body.Document.addObject(f"PartDesign::{kind}", kind)
        if "Originals" in settings:  # Without them, a Body takes a pattern for a piece of a MultiTransform.
            feature.Originals = settings["Originals"]
        if self.body.Tip:
            self.body.Tip.Visibility = False
        self.body.addObject(feature)
        for name, value in {"Label": label or feature.Label, "Refine": self.refined, **settings}.items():
            setattr(feature, name, value)
        self.body.Tip = feature
        return feature

    def sketch(self, step: Sketched) -> DocumentObject:
        """The hidden sketch of `step`."""
        sketch = self.body.newObject("Sketcher::SketchObject", "Sketch")
        sketch.Label, sketch.Visibility = f"{step.label} sketch" if step.label else sketch.Label, False
        origin = self._origin(step)
        self._attach(sketch, step.frame, origin)

        def place(point: np.ndarray) -> np.ndarray:
            if isinstance(step, Turn):
                height = step.frame[:3, 1] @ (self.sizes.point(step.placed(point * (0, 1))) - origin)
                return np.array([self.sizes.radius(point[0], step.frame[:3, 3], step.frame[:3, 1]), height])
            return step.frame[:3, :2].T @ (self.sizes.point(step.placed(point)) - origin)

        def radius(centre: np.ndarray, size: float) -> np.ndarray:
            if isinstance(step, Prism):
                return self.sizes.radius(size, step.placed(centre), step.frame[:3, 2])
            return self.sizes.fixed(size)

        guides, rules = constraints.constrain(step.loops, place, radius)
        sketch.addGeometry([_curve(side) for loop in step.loops for side in loop], False)
        if guides:
            sketch.addGeometry([_curve(side) for side in guides], True)
        values = [() if rule.quantity is None else (float(rule.quantity[0]),) for rule in rules]
        sketch.addConstraint([Constraint(rule.kind, *rule.on, *v) for rule, v in zip(rules, values, strict=True)])
        for index, rule in enumerate(rules):
            if rule.kind == "Diameter" and "Diameter" in step.driven:
                sketch.setExpression(f"Constraints[{index}]", f"{self.holder.Name}.{step.driven['Diameter']}")
            elif rule.quantity is not None:
                self._drive(sketch, f"Constraints[{index}]", rule.quantity)
        return sketch

    def _swept(self, step: Sketched) -> DocumentObject:
        sketch = self.sketch(step)
        if isinstance(step, Turn):
            kind = "Revolution" if step.adds else "Groove"
            return self.feature(kind, step.label, Profile=sketch, ReferenceAxis=(sketch, ["V_Axis"]), Angle=360)
        if isinstance(step, Holes):
            self.body.Document.recompute([sketch])  # A hole measures its sketch and its base as it is set up.
            feature, extent = self.feature("Hole", step.label, Profile=sketch, **_hole_settings(step)), "Depth"
            if "Diameter" in step.driven:
                feature.setExpression("Diameter", f"{self.holder.Name}.{step.driven['Diameter']}")
        else:
            assert isinstance(step, Prism)
            settings: dict[str, Any] = {"Length": abs(step.length), "Reversed": bool(step.length < 0) == step.adds}
            settings |= {"Type": "ThroughAll"} if step.through else {}
            kind = "Pad" if step.adds else "Pocket"
            feature, extent = self.feature(kind, step.label, Profile=sketch, **settings), "Length"
        if not step.through:
            near, far = (self.sizes.point(step.placed(step.loops[0][0].start, z)) for z in (0, step.span))
            self._drive(feature, extent, np.sign(step.span) * step.frame[:3, 2] @ (far - near))
        return feature

    def _blend(self, step: Blend) -> DocumentObject:
        base = self.body.Tip
        edges = [(number, edge) for number, edge in enumerate(base.Shape.Edges, 1) if not edge.Degenerated]
        boxes = np.array([[(b := edge.BoundBox).XMin, b.YMin, b.ZMin, b.XMax, b.YMax, b.ZMax] for _, edge in edges])
        chosen = set()
        for place in step.places:
            gaps = np.linalg.norm(place - place.clip(boxes[:, :3], boxes[:, 3:]), axis=1)
            near = [edges[index] for index in np.flatnonzero(gaps <= gaps.min() + 2 * step.size)]
            chosen.add(min(near, key=lambda pair: pair[1].distToShape(Part.Vertex(Vector(*place)))[0])[0])
        size = {"Radius" if step.kind == "Fillet" else "Size": step.size}
        return self.feature(step.kind, step.label, Base=(base, [f"Edge{n}" for n in sorted(chosen)]), **size)

    def _pattern(self, feature: DocumentObject, step: Sketched, repeat: Row | Ring) -> DocumentObject:
        label, axis = (
            f"{repeat.copies} \N{MULTIPLICATION SIGN} {feature.Label}",
            (self._datum(f"{'XYZ'[repeat.axis]}_Axis"), [""]),
        )
        settings = {"Originals": [feature], "Occurrences": repeat.copies}
        if isinstance(repeat, Ring):
            return self.feature("PolarPattern", label, Axis=axis, Angle=360, **settings)
        pattern = self.feature("LinearPattern", label, Direction=axis, Length=repeat.length, **settings)
        side = step.loops[0][0]
        first = step.placed(side.start if side.centre is None else side.centre)
        last = first + repeat.length * np.eye(3)[repeat.axis]
        self._drive(pattern, "Length", (self.sizes.point(last) - self.sizes.point(first))[repeat.axis])
        return pattern

    def _origin(self, step: Sketched) -> np.ndarray:
        """The quantities of a sketch's origin. It follows its plane, or its axis, and does not slide along it."""
        if isinstance(step, Turn):
            middle = np.mean([side.start for side in step.loops[0]], axis=0) * (0, 1)
            anchor, ways = step.placed(middle), step.frame[:3, [0, 2]]
        else:
            anchor, ways = step.placed(step.loops[0][0].start), step.frame[:3, [2]]
        return np.c_[step.frame[:3, 3], ways @ ways.T @ self.sizes.point(anchor)[:, 1:]]

    def _attach(self, sketch: DocumentObject, frame: np.ndarray, origin: np.ndarray) -> None:
        plane = self._datum(f"{('YZ', 'XZ', 'XY')[np.abs(frame[:3, 2]).argmax()]}_Plane")
        inwards = np.linalg.inv(matrix_of(plane.Placement)).round(12)
        sketch.AttachmentSupport, sketch.MapMode = [(plane, "")], "FlatFace"
        sketch.AttachmentOffset = FreeCAD.Placement(FreeCAD.Matrix(*(inwards @ frame).flat))
        for letter, quantity in zip("xyz", inwards[:3, :3] @ origin, strict=True):
            self._drive(sketch, f".AttachmentOffset.Base.{letter}", quantity)

    def _drive(self, obj: DocumentObject, path: str, quantity: np.ndarray) -> None:
        if self.holder and (formula := self.sizes.formula(quantity, self.holder.Name)):
            obj.setExpression(path, formula)

    def _datum(self, role: str) -> DocumentObject:
        return next(feature for feature in self.body.Origin.OriginFeatures if feature.Role == role)


def solid_of(step: Prism | Turn) -> Shape:
    """What a step of one profile adds or removes, as far as its length says."""
    face = Part.Face(Part.Wire(Part.__sortEdges__([_curve(side).toShape() for side in step.loops[0]])))
    solid = face.revolve(Vector(), Vector(0, 1, 0)) if isinstance(step, Turn) else face.extrude(Vector(0, 0, step.span))
    return transformed(solid, step.frame)


def _curve(side: Side) -> Any:
    if side.centre is None:
        return Part.LineSegment(Vector(*side.start), Vector(*side.end))
    circle = Part.Circle(Vector(*side.centre), Vector(0, 0, 1), side.radius)
    if np.array_equal(side.start, side.end):
        return circle
    first = np.arctan2(*((side.end if side.clockwise else side.start) - side.centre)[::-1])
    return Part.ArcOfCircle(circle, first, first + abs(side.sweep))


def _hole_settings(holes: Holes) -> dict[str, Any]:
    settings: dict[str, Any] = {"Diameter": holes.diameter, "Depth": holes.depth}
    settings |= {"DepthType": "ThroughAll" if holes.through else "Dimension"}
    settings |= (
        {"DrillPoint": "Angled", "DrillPointAngle": holes.tip_angle} if holes.tip_angle else {"DrillPoint": "Flat"}
    )
    if holes.head_diameter:
        head = "Counterbore" if not holes.head_angle else "Counterdrill" if holes.head_depth else "Countersink"
        settings |= {"HoleCutType": head, "HoleCutDiameter": holes.head_diameter, "HoleCutDepth": holes.head_depth}
        settings |= {"HoleCutCountersinkAngle": holes.head_angle} if holes.head_angle else {}
    return settings
