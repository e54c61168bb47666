"""The dimensions of a match, and how it looks with others."""

import numpy as np

from sketchretrieval.cad.rebuild import apart, offers
from sketchretrieval.render import model, preview, shade
from sketchretrieval.service.answers.part import projection_of
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests.part import View
from sketchretrieval.service.requests.resizing import GetDimensions, GetResizedView, Resize
from sketchretrieval.service.requests.searching import Picture

SECONDS = 60.0


@answers(GetDimensions)
def dimensions(engine: Engine, asked: GetDimensions) -> offers.Offer | None:
    return apart.run(offers.offer, asked.part, asked.asked, seconds=SECONDS)


@answers(Resize)
def resize(engine: Engine, asked: Resize) -> dict[str, np.ndarray]:
    mesh = apart.run(offers.resized, asked.part, asked.plan, asked.dimensions, seconds=SECONDS)
    arrays, stored = preview.arrays(model.prepare(mesh)), engine.library_of(asked.part).arrays(asked.part)
    # At another size the part may lie otherwise in its model, and the cameras must follow.
    turn = stored("placement")[:, :3] @ arrays["placement"][:, :3].T
    return arrays | {"cameras": stored("cameras") @ turn / np.linalg.norm(turn[0]), "symmetric": stored("symmetric")}


@answers(GetResizedView)
def view(engine: Engine, asked: GetResizedView) -> View:
    of = asked.picture
    array = asked.arrays.__getitem__
    picture = Picture(of.size, shade.thumbnail(array, of.pose, of.size, of.spin).tobytes())
    return View(picture, projection_of(array, of.pose, of.spin))
