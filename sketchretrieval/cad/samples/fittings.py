"""Pipework, handles, housings and tools."""

from sketchretrieval.cad.samples.model import Model
from sketchretrieval.cad.samples.profiles import bolt_holes, circle, hexagon, outline, rectangle


def pipe_flange(m: Model) -> None:
    corners = ("Bore", 0), ("Rim", 0), ("Rim", 10), ("Hub", 10), ("Hub", "Height"), ("Bore", "Height")
    m.turn("Flange", outline(*corners, Bore=17, Hub=24, Rim=50, Height=26))
    m.around(m.cut("Bolt hole", circle(10, 38)), 6)


def pipe_tee(m: Model) -> None:
    m.across("Run", 80, circle(28), plane="YZ")
    m.pad("Branch", 40, circle(27))
    m.cut("Run bore", circle(21), plane="YZ")
    m.pocket("Branch bore", circle(20), at=40, depth=40)


def saddle_clamp(m: Model) -> None:
    m.across("Arch", 18, circle(42))
    m.pad("Feet", 3, rectangle(80, 18))
    m.pocket("Underside", rectangle(90, 30), at=0, depth=30)
    m.cut("Pipe", circle(36), plane="XZ")
    m.cut("Screw holes", bolt_holes(6, (-31, 0), (31, 0)))


def funnel(m: Model) -> None:
    outside = ("Spout", 0), ("Spout", 35), ("Rim", "Height")
    m.turn("Funnel", outline((4.5, 0), *outside, (38, "Height"), (4.5, 35.6), Spout=6, Rim=40, Height=80))


def star_knob(m: Model) -> None:
    m.pad("Boss", 14, circle(18))
    m.pad("Grip", 12, circle(50), at="Pad.Length")
    m.around(m.cut("Scallop", circle(20, 27)), 5)
    m.cut("Bore", circle(8))


def pull_handle(m: Model) -> None:
    outside = ("Outer", 0), ("Outer", 22, 16), (39, "Height"), (-39, "Height", 16), ("-Outer", 22), ("-Outer", 0)
    inside = ("-Inner", 0), ("-Inner", 22, -7), (-39, 29), (39, 29, -7), ("Inner", 22), ("Inner", 0)
    m.across("Handle", 12, outline(*outside, *inside, Outer=55, Inner=46, Height=38))


def enclosure(m: Model) -> None:
    m.pad("Block", 35, rectangle(80, 55))
    m.pocket("Inside", rectangle(74, 49), at="Pad.Length", depth=32)
    m.pocket("Cable entry", circle(12, y=17), plane="YZ", at="Sketch.Constraints.Width / 2", depth=3)


def heat_sink(m: Model) -> None:
    m.pad("Block", 28, rectangle(59, 45))
    m.along(m.pocket("Air gap", rectangle(5, 47, x=-24), at="Pad.Length", depth=23), 7, 48)


def spanner(m: Model) -> None:
    m.pad("Handle", 5, rectangle(110, 13))
    m.pad("Heads", 5, circle(34, -60, name="OpenEnd"), circle(27, 60, name="RingEnd"))
    m.cut("Jaw", rectangle(24, 16, x=-69))
    m.cut("Ring", hexagon(16, 60))


def key(m: Model) -> None:
    bits = (48, -4), (48, -14), (54, -14), (54, -9), (59, -9), (59, -14), ("Length", -14), ("Length", 4)
    m.pad("Blade", 3, outline((10, -4), *bits, (10, 4), Length=65))
    m.pad("Bow", 3, circle(30))
    m.cut("Eye", circle(14))


PARTS = {
    "Pipe flange": pipe_flange,
    "Pipe tee": pipe_tee,
    "Saddle clamp": saddle_clamp,
    "Funnel": funnel,
    "Star knob": star_knob,
    "Pull handle": pull_handle,
    "Enclosure": enclosure,
    "Heat sink": heat_sink,
    "Spanner": spanner,
    "Key": key,
}
