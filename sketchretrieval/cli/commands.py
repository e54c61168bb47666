"""The commands, whose docstrings are their help. Each imports what it needs, so a search does not wait for the rest."""

import argparse
import json
import time
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sketchretrieval.cli import terminal
from sketchretrieval.errors import InputError

if TYPE_CHECKING:
    from sketchretrieval.library.library import Library
    from sketchretrieval.parts import Match
    from sketchretrieval.search.query import Query

T = TypeVar("T")

STALE = "Some of these files have changed or gone since they were indexed; run the index command."


def index(library: "Library", options: argparse.Namespace) -> None:
    """index what is new or changed"""
    from sketchretrieval.indexing.workers import Limits

    memory = options.memory_limit << 20 if options.memory_limit else Limits.memory
    library.limits = Limits(options.time_limit or Limits.seconds, memory)
    if options.retry:
        library.retry_skipped()
    terminal.summarise(library.update(options.jobs, terminal.progress, scheduler=options.scheduler), options.json)


def samples(library: "Library", options: argparse.Namespace) -> None:
    """build the sample library in FOLDER, and index it"""
    from sketchretrieval.indexing import jobs
    from sketchretrieval.indexing.workers import once

    once(library.limits, jobs.build_samples, library.folder)
    terminal.summarise(library.update(options.jobs, terminal.progress), options.json)


def status(library: "Library", options: argparse.Namespace) -> None:
    """say whether the index is current, and what was skipped"""
    terminal.summarise(library.summary(), options.json, status=library.status())


def search(library: "Library", options: argparse.Namespace) -> None:
    """find the parts that look like each query"""
    from sketchretrieval.search.filters import Filters
    from sketchretrieval.search.query import Query

    filters = Filters(options.words, options.min_size, options.max_size)
    if not (options.queries or filters):
        raise InputError("search needs a SKETCH, or --words")
    base = Query(None, None, filters, options.top, options.method, options.user, fold=options.fold)
    queries = [query for path in options.queries for query in _queries(library, base, path, options.page)]
    for name, query in queries or [(options.words, base)]:

        def timed(query: Query = query) -> tuple[list["Match"], float]:
            start = time.perf_counter()
            return library.find(query), 1000 * (time.perf_counter() - start)

        matches, ms = _on_index(library, timed)
        if not matches and (blocking := library.blocking(filters)):
            terminal.tell(f"No part passes the filter {blocking!r}.")
        if not all(library.is_current(match.part) for match in matches) and STALE not in library.notices:
            library.notices.append(STALE)
        if options.json:
            print(json.dumps({"query": name, "ms": round(ms, 2), "matches": list(map(_fields, matches))}), flush=True)
            continue
        print(
            terminal.plain(name)
            + ("" if any(match.close for match in matches) else ": nothing in the library is close")
        )
        for place, match in enumerate(matches, 1):
            also = f"  (also {', '.join(match.part.also)})" if match.part.also else ""
            print(terminal.plain(f"{place:4}  {match.score:.2f}  {match.part.name}  {match.part.file}{also}"))


def _queries(library: "Library", base: "Query", path: str, page: int | None) -> Iterator[tuple[str, "Query"]]:
    """The name of each query in a file, and the query."""
    from sketchretrieval.cad.read import formats
    from sketchretrieval.sketch import files
    from sketchretrieval.sketch.sketch import Sketch

    suffix = Path(path).suffix.lower()
    if suffix in formats.SUFFIXES:
        yield path, replace(base, model=library.arrays(path))
        return
    for number, sketch in enumerate(Sketch.load_all(path, page), 1):
        yield f"{path}:{number}" if suffix in files.NDJSON else path, replace(base, sketch=sketch)


def _fields(match: "Match") -> dict[str, object]:
    part = match.part
    return {
        "file": part.file,
        "object": part.object,
        "label": part.label,
        "score": round(match.score, 4),
        "also": part.also,
        "close": bool(match.close),
    }


def learn(library: "Library", options: argparse.Namespace) -> None:
    """teach a profile which part each sketch meant"""
    from sketchretrieval.sketch import ndjson

    labelled = ndjson.read(options.labelled)
    if library.profiles.paused(options.user):
        raise InputError(f"The profile {options.user} is paused.")

    def learn() -> None:
        by_file = defaultdict(list)
        for part in library.parts:
            by_file[_composed(part.file)].append(part)
        choices = []
        for number, (sketch, fields) in enumerate(labelled, 1):
            parts = by_file.get(_composed(fields.get("file")).replace("\\", "/").removeprefix("./"), [])
            parts = [part for part in parts if _composed(fields.get("object", part.object)) == _composed(part.object)]
            if not parts:
                cause = f"{fields['file']} is no part of the library" if "file" in fields else 'it has no "file"'
                raise InputError(f"{options.labelled}: drawing {number}: {cause}")
            choices.append(library.choice(sketch, library.likeliest(sketch, parts)))
        library.profiles.add(options.user, *choices)

    _on_index(library, learn)
    print(terminal.plain(f"{options.user} has learned from {len(labelled)} sketches."))


def _composed(name: object) -> str:
    """macOS stores an umlaut as two characters, and people type it as one."""
    return unicodedata.normalize("NFC", str(name))


def evaluate(library: "Library", options: argparse.Namespace) -> None:
    """measure methods on labelled queries"""
    from sketchretrieval.evaluate import report, run

    result = _on_index(
        library,
        lambda: run.evaluate(library, Path(options.queries), options.method or ["fused"], options.user, options.fold),
    )
    if options.report:
        report.write(result, library, options.report)
    print(json.dumps(result.to_json()) if options.json else result.table())


def duplicates(library: "Library", options: argparse.Namespace) -> None:
    """list the copies and near twins, with what differs and where each is used"""
    from sketchretrieval.cli.duplicates import run

    print(_on_index(library, lambda: run(library, options.json, options.report, terminal.plain)))


def export(library: "Library", options: argparse.Namespace) -> None:
    """copy the index for colleagues to use read-only"""
    print(_on_index(library, lambda: library.export(options.destination)))


def forget(library: "Library", _: argparse.Namespace) -> None:
    """delete the index; the library's files and the profiles stay"""
    library.forget()


def _on_index(library: "Library", work: Callable[[], T]) -> T:
    """Work that needs an index. One that turns out damaged is rebuilt first."""
    from sketchretrieval.store.database import Damaged

    with suppress(Damaged):
        if library.indexed:
            return work()
        if not library.notices:
            cause = "is not indexed yet; run the index command first" if library.folder.is_dir() else "is not a folder"
            raise InputError(f"{library.folder} {cause}.")
    library.update(progress=terminal.progress)
    return work()
