"""The size that fits."""

from sketchretrieval.parts import Match
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests.fitting import GetFittingSize

_AMONG = 500  # Of the parts that fit, the best so many are looked through.


@answers(GetFittingSize)
def fitting_size(engine: Engine, asked: GetFittingSize) -> Match | None:
    library = engine.library_of(asked.part)
    family = {part.shape for part in library.family(asked.part)} - {asked.part.shape}
    return next((match for match in library.fits(asked.site, _AMONG) if match.part.shape in family), None)
