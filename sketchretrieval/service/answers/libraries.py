"""The work of keeping the libraries current."""

import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from sketchretrieval.errors import InputError
from sketchretrieval.indexing import scan
from sketchretrieval.library.library import Library
from sketchretrieval.packages import OPTIONAL
from sketchretrieval.service.engine import Engine, answers
from sketchretrieval.service.requests import libraries as requests
from sketchretrieval.service.requests.libraries import LibraryState, Progress


@answers(requests.UseLibraries)
def use(engine: Engine, asked: requests.UseLibraries) -> None:
    engine.libraries = {name: engine.libraries.get(name) or Library(name, engine.home) for name in asked.folders}
    for name, library in engine.libraries.items():
        library.progress = partial(_progress, engine, name, preparing=True)


@answers(requests.Cancel)
def cancel(engine: Engine, _: requests.Cancel) -> None:
    engine.cancel()


@answers(requests.IsHuge)
def is_huge(_: Engine, asked: requests.IsHuge) -> bool:
    return scan.is_huge(Path(asked.folder))


@answers(requests.GetStates)
def states(engine: Engine, _: requests.GetStates) -> list[LibraryState]:
    return _states(engine, engine.libraries)


@answers(requests.Index)
def index(engine: Engine, asked: requests.Index) -> list[LibraryState]:
    cancelled = engine.cancelled
    try:
        for folder in asked.folders:
            if folder in engine.libraries and not cancelled.is_set():
                engine.report(Progress(folder))
                engine.libraries[folder].update(
                    asked.jobs, partial(_progress, engine, folder), cancelled, first=asked.first
                )
        for document, file, snapshot in asked.unsaved:
            if asked.folders[0] in engine.libraries and not cancelled.is_set():
                _hold(engine, document, file, snapshot, (_around(engine, file) or asked.folders)[0])
    finally:
        for _, _, snapshot in asked.unsaved:
            shutil.rmtree(Path(snapshot).parent, ignore_errors=True)
    return _states(engine, engine.libraries)


@answers(requests.BuildSamples)
def build_samples(engine: Engine, asked: requests.BuildSamples) -> list[LibraryState]:
    from sketchretrieval.cad import samples

    cancelled = engine.cancelled

    def progress(done: int, total: int) -> None:
        if cancelled.is_set():
            raise InputError("the sample library is incomplete, since you cancelled")
        engine.report(Progress(asked.folder, done, total, building=True))

    samples.build(Path(asked.folder), progress)
    return index(engine, requests.Index([asked.folder], (), asked.jobs))


@answers(requests.Forget)
def forget(engine: Engine, asked: requests.Forget) -> None:
    Library(asked.folder, engine.home).forget()


@answers(requests.DocumentSaved)
def saved(engine: Engine, asked: requests.DocumentSaved) -> list[LibraryState]:
    folders = _around(engine, asked.file)
    if not folders and (holder := engine.holders.get(asked.document)):
        _hold(engine, asked.document, asked.file, asked.file, holder)
        return _states(engine, [holder])
    for folder in folders:
        if not engine.libraries[folder].shared:
            engine.libraries[folder].update_file(asked.file)
    return _release(engine, asked.document) + _states(engine, folders)


@answers(requests.DocumentClosed)
def closed(engine: Engine, asked: requests.DocumentClosed) -> list[LibraryState]:
    return _release(engine, asked.document)


def _hold(engine: Engine, document: str, file: str, snapshot: str, folder: str) -> None:
    if engine.holders.get(document, folder) != folder:
        _release(engine, document)
    engine.holders[document] = folder
    engine.libraries[folder].set_unsaved(document, file or None, snapshot)


def _release(engine: Engine, document: str) -> list[LibraryState]:
    folder = engine.holders.pop(document, None)
    if folder not in engine.libraries:
        return []
    engine.libraries[folder].drop_unsaved(document)
    return _states(engine, [folder])


def _around(engine: Engine, file: str) -> list[str]:
    return [folder for folder in engine.libraries if file and Path(file).resolve().is_relative_to(folder)]


def _progress(engine: Engine, folder: str, done: int, total: int, left: float | None, preparing: bool = False) -> None:
    engine.report(Progress(folder, done, total, left, preparing=preparing))


def _states(engine: Engine, folders: Iterable[str]) -> list[LibraryState]:
    return [_state(folder, library) for folder, library in engine.libraries.items() if folder in folders]


def _state(folder: str, library: Library) -> LibraryState:
    try:
        summary = library.summary()
        skipped = tuple((file, reason) for file, reason in summary.skipped)
        wanted = (package for package, _ in OPTIONAL.values() if any(f"need {package}" in why for _, why in skipped))
        status, notices = library.status(), tuple(library.notices)
        return LibraryState(
            folder, summary.distinct, status, skipped, notices, library.shared, tuple(wanted), library.updatable
        )
    except InputError as error:
        return LibraryState(folder, status="unusable", notices=(str(error),))
