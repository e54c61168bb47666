"""A motor mount, and the parts that fit it."""

from functools import partial

from sketchretrieval.cad.samples.fasteners import socket_screw
from sketchretrieval.cad.samples.model import Model
from sketchretrieval.cad.samples.profiles import bolt_holes, circle, hexagon, outline, rectangle

_MOTOR_HOLES = [(x, y) for x in (-15.5, 15.5) for y in (-15.5, 15.5)]


def motor_mount(m: Model) -> None:
    m.pad("Plate", 5, rectangle(130, 60, x=30))
    m.cut("Motor opening", circle(23))
    m.cut("Motor holes", bolt_holes(3.4, *_MOTOR_HOLES))
    m.cut("Bearing seat", circle(22, 52))
    m.cut("Frame holes", bolt_holes(5.5, (82, -19), (82, 19)))
    m.pocket("Nut trap", hexagon(10.2, 82), at="Pad.Length", depth=3)
    m.cut("Nut hole", circle(6.6, 82))


def stepper_motor(m: Model) -> None:
    m.pad("Case", 38, rectangle(42, 42))
    m.around(m.cut("Corner", outline((17, 22), (22, 17), (22, 22))), 4)
    m.pocket("Screw holes", bolt_holes(2.5, *_MOTOR_HOLES), at="Pad.Length", depth=4.5)
    m.pad("Boss", 2, circle(22), at="Pad.Length")
    m.pad("Shaft", 24, circle(5), at="Pad.Length")


def ball_bearing(m: Model) -> None:
    below = ("Bore", 0), (6, 0), (6, 0.4), (9.5, 0.4), (9.5, 0), ("Outside", 0)
    above = ("Outside", 7), (9.5, 7), (9.5, 6.6), (6, 6.6), (6, 7), ("Bore", 7)
    m.turn("Bearing", outline(*below, *above, Bore=4, Outside=11))


def belt_pulley(m: Model) -> None:
    belt = ("Hub", 0), ("Hub", 7), ("Belt", 7), ("Belt", 14.5), ("Hub", 14.5), ("Hub", "Length")
    m.turn("Pulley", outline(("Bore", 0), *belt, ("Bore", "Length"), Bore=2.5, Hub=8, Belt=6.1, Length=16))


def shaft_support(m: Model) -> None:
    m.pad("Foot", 6, rectangle(46, 14))
    m.across("Post", 14, rectangle(18, 32, y=16))
    m.cut("Shaft hole", circle(8, y=22), plane="XZ")
    m.cut("Foot holes", bolt_holes(5.5, (-16, 0), (16, 0)))


PARTS = {
    "Motor mount": motor_mount,
    "Stepper motor NEMA 17": stepper_motor,
    "Ball bearing 608": ball_bearing,
    "Belt pulley": belt_pulley,
    **{
        f"Cap screw M{size}x{length}": partial(socket_screw, size=size, length=length, head=head, key=key)
        for size, head, key, lengths in [(3, 5.5, 2.5, (8, 12, 16)), (5, 8.5, 4, (12, 20)), (6, 10, 5, (16,))]
        for length in lengths
    },
}
EXPORTED = {"Shaft support": shaft_support}  # As STEP, with no history: for trying an editable insertion.
