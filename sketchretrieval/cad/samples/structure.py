"""Brackets, plates and profiles."""

from sketchretrieval.cad.samples.model import Model
from sketchretrieval.cad.samples.profiles import bolt_holes, circle, outline, rectangle, slot


def angle_bracket(m: Model) -> None:
    corners = (0, 0), ("Foot", 0), ("Foot", "Wall"), ("Wall", "Wall"), ("Wall", "Height"), (0, "Height")
    m.across("Angle", 36, outline(*corners, Foot=50, Height=60, Wall=7))
    m.cut("Foot hole", circle(9, 32))
    m.cut("Wall hole", circle(9, y=42), plane="YZ")


def ribbed_bracket(m: Model) -> None:
    corners = (0, 0), ("Leg", 0), ("Leg", "Wall"), ("Wall", "Wall"), ("Wall", "Leg"), (0, "Leg")
    m.across("Angle", 50, outline(*corners, Leg=60, Wall=5))
    m.across("Rib", 5, outline((2, 2), ("Reach", 2), (2, "Reach"), Reach=58))
    m.cut("Foot holes", bolt_holes(7, (44, -15), (44, 15)))
    m.cut("Wall holes", bolt_holes(7, (-15, 44), (15, 44)), plane="YZ")


def z_bracket(m: Model) -> None:
    lower = ("-Leg", 0), (4, 0), (4, 26)
    upper = ("Leg", 26), ("Leg", "Step"), (0, "Step"), (0, 4), ("-Leg", 4)
    m.across("Z", 28, outline(*lower, *upper, Leg=30, Step=30))
    m.cut("Holes", bolt_holes(7, (-18, 0), (20, 0)))


def u_channel(m: Model) -> None:
    outside = ("-Outer", "Height"), ("-Outer", 0), ("Outer", 0), ("Outer", "Height")
    inside = ("Inner", "Height"), ("Inner", "Floor"), ("-Inner", "Floor"), ("-Inner", "Height")
    m.across("Channel", 90, outline(*outside, *inside, Outer=20, Inner=16, Height=32, Floor=4))


def i_beam(m: Model) -> None:
    right = ("Flange", 0), ("Flange", 7), ("Web", 7), ("Web", 63), ("Flange", 63), ("Flange", "Height")
    left = ("-Flange", "Height"), ("-Flange", 63), ("-Web", 63), ("-Web", 7), ("-Flange", 7), ("-Flange", 0)
    m.across("Beam", 130, outline(*right, *left, Flange=25, Web=3, Height=70))


def tee_profile(m: Model) -> None:
    right = ("Web", 0), ("Web", 38), ("Flange", 38), ("Flange", "Height")
    left = ("-Flange", "Height"), ("-Flange", 38), ("-Web", 38), ("-Web", 0)
    m.across("Tee", 80, outline(*right, *left, Flange=24, Web=3.5, Height=45))


def square_tube(m: Model) -> None:
    m.pad("Bar", 90, rectangle(30, 30))
    m.cut("Hollow", rectangle(24, 24))


def t_slot_profile(m: Model) -> None:
    m.pad("Bar", 50, rectangle(20, 20))
    right = ("Floor", 4), ("Chamber", 7), ("Chamber", 8.2), ("Mouth", 8.2), ("Mouth", 11)
    left = ("-Mouth", 11), ("-Mouth", 8.2), ("-Chamber", 8.2), ("-Chamber", 7), ("-Floor", 4)
    m.around(m.cut("T-slot", outline(*right, *left, Floor=2.8, Chamber=5.6, Mouth=3)), 4)
    m.cut("Core", circle(4.2))


def mounting_plate(m: Model) -> None:
    m.pad("Plate", 5, rectangle(90, 60))
    m.cut("Opening", circle(28))
    m.cut("Corner holes", bolt_holes(7, (-35, -20), (35, -20), (35, 20), (-35, 20)))


def gusset(m: Model) -> None:
    m.pad("Plate", 4, outline((0, 0), ("Leg", 0), ("Leg", 10), (10, "Leg"), (0, "Leg"), Leg=70))
    m.cut("Holes", bolt_holes(6, (11, 11), (48, 11), (11, 48)))


def slotted_link(m: Model) -> None:
    m.pad("Link", 4, slot(80, 22))
    m.cut("Slot", slot(44, 9, x=18))
    m.cut("Pivot", circle(9, -40))


def v_block(m: Model) -> None:
    base = ("-Side", "Height"), ("-Side", 0), ("Side", 0), ("Side", "Height")
    notch = ("Mouth", "Height"), (0, "Root"), ("-Mouth", "Height")
    m.across("Block", 45, outline(*base, *notch, Side=25, Height=36, Mouth=18, Root=18))


PARTS = {
    "Angle bracket": angle_bracket,
    "Ribbed bracket": ribbed_bracket,
    "Z bracket": z_bracket,
    "U channel": u_channel,
    "I beam": i_beam,
    "Tee profile": tee_profile,
    "Square tube": square_tube,
    "T-slot profile": t_slot_profile,
    "Mounting plate": mounting_plate,
    "Gusset": gusset,
    "Slotted link": slotted_link,
    "V block": v_block,
}
