"""Teaching, listing and changing profiles."""

from sketchretrieval.errors import InputError
from sketchretrieval.service.answers.drawings import to_drawing, to_sketch
from sketchretrieval.service.drawing import Drawing
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests import profiles as requests


@answers(requests.Learn)
def learn(engine: Engine, asked: requests.Learn) -> None:
    engine.library_of(asked.part).learn(to_sketch(asked.drawing) if asked.drawing else None, asked.part, asked.user)


@answers(requests.ListProfiles)
def list_profiles(engine: Engine, _: requests.ListProfiles) -> list[requests.Profile]:
    known = engine.profiles
    found = [requests.Profile(name, len(known.history(name)), known.paused(name)) for name in known.names()]
    if known.notices:
        raise InputError(known.notices.pop())
    return found


@answers(requests.RecentDrawings)
def recent(engine: Engine, asked: requests.RecentDrawings) -> list[Drawing]:
    drawn = [choice.sketch for choice in engine.profiles.history(asked.user) if choice.sketch]
    return [to_drawing(sketch) for sketch in drawn[::-1][: asked.count]]


@answers(requests.CreateProfile)
def create(engine: Engine, asked: requests.CreateProfile) -> str:
    engine.profiles.create(asked.name)
    return asked.name


@answers(requests.PauseProfile)
def pause(engine: Engine, asked: requests.PauseProfile) -> str:
    engine.profiles.set_paused(asked.name, asked.paused)
    return asked.name


@answers(requests.ResetProfile)
def reset(engine: Engine, asked: requests.ResetProfile) -> str:
    engine.profiles.reset(asked.name)
    return asked.name


@answers(requests.ExportProfile)
def export(engine: Engine, asked: requests.ExportProfile) -> str:
    engine.profiles.export(asked.name, asked.path)
    return asked.name


@answers(requests.ImportProfile)
def import_(engine: Engine, asked: requests.ImportProfile) -> str:
    return engine.profiles.import_(asked.path)
