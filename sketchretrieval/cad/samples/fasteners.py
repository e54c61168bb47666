"""Nuts, screws, washers and clips."""

from functools import partial

from sketchretrieval.cad.samples.model import Model
from sketchretrieval.cad.samples.profiles import circle, hexagon, outline, rectangle


def hexagon_nut(m: Model, thread: float, flats: float, height: float) -> None:
    m.pad("Hexagon", height, hexagon(flats))
    m.cut("Bore", circle(thread))
    inner, outer, drop = 0.47 * flats, 0.62 * flats, 0.09 * flats
    m.groove("Chamfer", outline((inner, 0), (outer, -drop), (outer, 0)), above="Pad.Length")


def wing_nut(m: Model) -> None:
    m.turn("Hub", outline((0, 0), ("Base", 0), ("Top", "Height"), (0, "Height"), Base=8, Top=6, Height=10))
    wing = m.across("Wing", 3, outline((4, 1), (12, 2), (21, 14, 6), (12, 20), (4, 9)))
    m.around(wing, 2)
    m.cut("Bore", circle(8))


def hexagon_bolt(m: Model) -> None:
    m.turn("Shank", outline((0, 0), (4, 0), ("Radius", 1), ("Radius", "Length"), (0, "Length"), Radius=5, Length=45))
    m.pad("Head", 6.4, hexagon(16), at="Sketch.Constraints.Length")


def socket_screw(m: Model, size: float = 8, length: float = 25, head: float = 13, key: float = 6) -> None:
    shank = (0, 0), (0.4 * size, 0), ("Radius", size / 10), ("Radius", "Length")
    cap = ("Head", "Length"), ("Head", "Top"), (0, "Top")
    m.turn("Screw", outline(*shank, *cap, Radius=size / 2, Length=length, Head=head / 2, Top=length + size))
    m.pocket("Socket", hexagon(key), at="Sketch.Constraints.Top", depth=0.625 * size)


def countersunk_screw(m: Model) -> None:
    corners = (0, 0), ("Radius", 6), ("Radius", 26), ("Head", "Length"), (0, "Length")
    m.turn("Screw", outline(*corners, Radius=2.5, Head=6, Length=30))
    m.pocket("Slot", rectangle(14, 1.4), at="Sketch.Constraints.Length", depth=1.6)


def eye_bolt(m: Model) -> None:
    m.turn("Shank", outline((0, -38), ("Radius", -38), ("Radius", -19), (11, -19), (9, -13), (0, -13), Radius=5))
    m.across("Eye", 9, circle(38))
    m.cut("Opening", circle(21), plane="XZ")


def washer(m: Model) -> None:
    m.pad("Washer", 2, circle(24, name="Outside"), circle(10.5, name="Inside"))


def retaining_ring(m: Model) -> None:
    m.pad("Ring", 1.2, circle(25, y=-0.7))
    m.pad("Lugs", 1.2, rectangle(11, 6, y=12.5))
    m.cut("Bore", circle(19))
    m.cut("Gap", rectangle(2.5, 12, y=12))
    m.cut("Plier holes", circle(2, -3.4, 13), circle(2, 3.4, 13))


def rivet(m: Model) -> None:
    corners = (0, 0), ("Radius", 0), ("Radius", "Length"), ("Head", "Length", 7.5), (0, 20)
    m.turn("Rivet", outline(*corners, Radius=3.5, Length=15, Head=7))


PARTS = {
    "Hexagon nut M6": partial(hexagon_nut, thread=6, flats=10, height=5.2),
    "Hexagon nut M8": partial(hexagon_nut, thread=8, flats=13, height=6.8),
    "Hexagon nut M10": partial(hexagon_nut, thread=10, flats=16, height=8.4),
    "Wing nut": wing_nut,
    "Hexagon bolt": hexagon_bolt,
    "Socket head screw": socket_screw,
    "Countersunk screw": countersunk_screw,
    "Eye bolt": eye_bolt,
    "Washer": washer,
    "Retaining ring": retaining_ring,
    "Rivet": rivet,
}
