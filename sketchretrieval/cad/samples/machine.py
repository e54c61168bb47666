"""Parts that turn, and what holds them."""

from sketchretrieval.cad.samples.model import Model
from sketchretrieval.cad.samples.profiles import bolt_holes, circle, outline, rectangle, slot


def _keyed_bore(m: Model, diameter: float) -> None:
    m.cut("Bore", circle(diameter))
    m.cut("Keyway", rectangle(diameter / 3, diameter / 3, y=diameter / 2))


def spur_gear(m: Model) -> None:
    m.pad("Blank", 10, circle(54))
    gap = outline((21, "-Root", -12), (29, "-Tip"), (29, "Tip", -12), (21, "Root"), Root=1.5, Tip=5)
    m.around(m.cut("Tooth gap", gap), 16)
    _keyed_bore(m, 14)


def ratchet_wheel(m: Model) -> None:
    m.pad("Blank", 5, circle(60))
    m.around(m.cut("Notch", outline(("Root", 0), (33, 0), (26.5, 16.5), Root=22)), 10)
    m.cut("Square drive", rectangle(11, 11))


def pulley(m: Model) -> None:
    rim = ("Rim", 0), ("Rim", 2), ("Root", 7), ("Root", 11), ("Rim", 16), ("Rim", 18)
    m.turn("Pulley", outline((0, 0), *rim, ("Hub", 18), ("Hub", 30), (0, 30), Rim=35, Root=24, Hub=13))
    _keyed_bore(m, 12)


def stepped_shaft(m: Model) -> None:
    lower = (0, 0), ("End", 0), ("End", 25), ("Seat", 25), ("Seat", 55), ("Collar", 55)
    upper = ("Collar", 70), ("Seat", 70), ("Seat", 90), ("End", 90), ("End", "Length"), (0, "Length")
    m.turn("Shaft", outline(*lower, *upper, End=6, Seat=10, Collar=15, Length=115))


def flanged_bush(m: Model) -> None:
    corners = ("Bore", 0), ("Flange", 0), ("Flange", 4), ("Sleeve", 4), ("Sleeve", "Length"), ("Bore", "Length")
    m.turn("Bush", outline(*corners, Bore=7, Sleeve=10, Flange=16, Length=26))


def pillow_block(m: Model) -> None:
    m.pad("Foot", 10, rectangle(100, 26))
    m.across("Housing", 26, outline(("-Side", 5), ("Side", 5), ("Side", 32), ("-Side", 32), Side=25))
    m.across("Crown", 26, circle(50, y=32))
    m.cut("Bearing seat", circle(28, y=32), plane="XZ")
    m.cut("Bolt holes", bolt_holes(9, (-39, 0), (39, 0)))


def connecting_rod(m: Model) -> None:
    m.pad("Shank", 6, outline((10, "-Wide"), (90, "-Narrow"), (90, "Narrow"), (10, "Wide"), Wide=9, Narrow=5), at=3)
    m.pad("Ends", 12, circle(42, name="BigEnd"), circle(22, 95, name="SmallEnd"))
    m.cut("Bores", circle(28, name="BigBore"), circle(12, 95, name="SmallBore"))


def handwheel(m: Model) -> None:
    m.pad("Hub", 16, circle(26), at=-8)
    m.around(m.pad("Spoke", 6, rectangle(42, 8, x=30), at=-3), 5)
    m.pad("Rim", 12, circle(116, name="Outside"), circle(96, name="Inside"), at=-6)
    m.cut("Square drive", rectangle(10, 10))


def fan(m: Model) -> None:
    m.pad("Hub", 12, circle(26))
    m.around(m.pad("Blade", 2.5, outline((10, -4), (46, -17, 40), (46, 17), (10, 4)), at=5), 3)
    m.cut("Bore", circle(6))


def cam(m: Model) -> None:
    m.pad("Base circle", 10, circle(40))
    m.pad("Lobe", 10, outline((17.2, 10, 80), (6.5, 31, 8), (-6.5, 31, 80), (-17.2, 10)))
    _keyed_bore(m, 14)


def crank(m: Model) -> None:
    m.pad("Arm", 8, slot(70, 22, x=35))
    m.pad("Grip", 45, circle(14, 70), at="Pad.Length")
    m.cut("Square drive", rectangle(10, 10))


PARTS = {
    "Spur gear": spur_gear,
    "Ratchet wheel": ratchet_wheel,
    "Pulley": pulley,
    "Stepped shaft": stepped_shaft,
    "Flanged bush": flanged_bush,
    "Pillow block": pillow_block,
    "Connecting rod": connecting_rod,
    "Handwheel": handwheel,
    "Fan": fan,
    "Cam": cam,
    "Crank": crank,
}
