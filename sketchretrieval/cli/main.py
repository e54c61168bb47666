"""The command line. Each command imports what it needs, so that a search does not wait for the rest."""

import argparse
import io
import json
import logging
import os
import re
import sys
import time
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeVar

from sketchretrieval.errors import InputError

if TYPE_CHECKING:
    from sketchretrieval.library.folder import Summary
    from sketchretrieval.library.library import Library
    from sketchretrieval.parts import Match
    from sketchretrieval.search.query import Query

T = TypeVar("T")

BAR = 30  # Characters.
STALE = "Some of these files have changed or gone since they were indexed; run the index command."


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = _parser().parse_args(argv)
        logging.basicConfig(format="%(name)s: %(message)s")
        logging.getLogger("sketchretrieval").setLevel(logging.DEBUG if options.verbose else logging.WARNING)
        from sketchretrieval.library.library import Library

        library = Library(options.folder, options.home, shared=options.shared)
        library.progress = partial(_progress, unit="parts")
        try:
            options.run(library, options)
        finally:
            for notice in library.notices:
                _tell(notice)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        _tell(f"sketchretrieval: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="sketchretrieval", description="Find the parts of a CAD library from a rough sketch.")
    parser.add_argument("--home", metavar="DIR", help="keep indexes and profiles here instead of in FreeCAD's folders")
    parser.add_argument("--shared", metavar="DIR", default=True, help="use the index exported to DIR, read-only")
    parser.add_argument("--verbose", action="store_true", help="say on standard error what is being done")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[..., None], *shared: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        sub.add_argument("folder", metavar="FOLDER", help="the library")
        if "json" in shared:
            sub.add_argument("--json", action="store_true", help="print JSON and nothing else")
        if "user" in shared:
            sub.add_argument("--user", metavar="NAME", required=name == "learn", help="the profile to use")
        if "fold" in shared:
            sub.add_argument("--fold", action="store_true", help="count the sizes of one family as one result")
        sub.add_argument("--verbose", action="store_true", default=argparse.SUPPRESS, help=argparse.SUPPRESS)
        if "jobs" in shared:
            sub.add_argument("--jobs", metavar="N", type=_positive, help="worker processes (default: one a core)")
        return sub

    sub = command("index", _index, "json", "jobs")
    sub.add_argument("--scheduler", metavar="ADDRESS", help="run the work on this Dask cluster")
    sub.add_argument(
        "--own",
        dest="shared",
        action="store_false",
        default=argparse.SUPPRESS,
        help="make an index of your own although the library has a shared one",
    )
    sub.add_argument("--retry", action="store_true", help="read the skipped files again")
    sub.add_argument("--time-limit", metavar="SECONDS", type=_positive, help="for one file")
    sub.add_argument("--memory-limit", metavar="MB", type=_positive, help="for one file")

    sub = command("search", _search, "json", "user", "fold")
    sub.add_argument(
        "queries",
        metavar="SKETCH",
        nargs="*",
        help="a picture, an SVG, DXF or PDF, .ndjson strokes, or a CAD or mesh file",
    )
    sub.add_argument("--page", metavar="N", type=_positive, help="the page of a PDF that has several")
    sub.add_argument("--top", metavar="K", type=_positive, default=10, help="matches for each query (default: 10)")
    sub.add_argument(
        "--method", metavar="NAME", default="fused", help="fused (default), words, skeleton or another cue"
    )
    sub.add_argument("--words", metavar="TEXT", default="", help="only parts that fit these words and sizes")
    sub.add_argument("--min-size", metavar="MM", type=float, help="only parts whose longest side is at least this")
    sub.add_argument("--max-size", metavar="MM", type=float, help="only parts whose longest side is at most this")

    sub = command("learn", _learn, "user")
    sub.add_argument("labelled", metavar="LABELLED.ndjson", help='drawings, each with the "file" that it shows')

    sub = command("evaluate", _evaluate, "json", "user", "fold")
    sub.add_argument(
        "queries", metavar="QUERIES", help="labelled .ndjson, a .csv of query,file pairs, or folders by class"
    )
    sub.add_argument("--method", metavar="NAME", action="append", help="may be repeated (default: fused)")
    sub.add_argument(
        "--report", metavar="FILE.html", type=Path, help="also write a page with curves and the worst queries"
    )

    sub = command("duplicates", _duplicates, "json")
    sub.add_argument("--report", metavar="FILE.html", type=Path, help="also write a page with pictures")

    sub = command("export", _export)
    sub.add_argument("destination", metavar="DIR", nargs="?", help="default: FOLDER/.sketchretrieval, found by itself")
    command("status", _status, "json")
    command("forget", _forget)
    command("samples", _samples, "json", "jobs")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _index(library: "Library", options: argparse.Namespace) -> None:
    """index what is new or changed"""
    from sketchretrieval.indexing.workers import Limits

    memory = options.memory_limit << 20 if options.memory_limit else Limits.memory
    library.limits = Limits(options.time_limit or Limits.seconds, memory)
    if options.retry:
        library.retry_skipped()
    _summarise(library.update(options.jobs, _progress, scheduler=options.scheduler), options.json)


def _samples(library: "Library", options: argparse.Namespace) -> None:
    """build the sample library in FOLDER, and index it"""
    from sketchretrieval.indexing import jobs
    from sketchretrieval.indexing.workers import once

    once(library.limits, jobs.build_samples, library.folder)
    _summarise(library.update(options.jobs, _progress), options.json)


def _status(library: "Library", options: argparse.Namespace) -> None:
    """say whether the index is current, and what was skipped"""
    _summarise(library.summary(), options.json, status=library.status())


def _search(library: "Library", options: argparse.Namespace) -> None:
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
            _tell(f"No part passes the filter {blocking!r}.")
        if not all(library.is_current(match.part) for match in matches) and STALE not in library.notices:
            library.notices.append(STALE)
        if options.json:
            print(json.dumps({"query": name, "ms": round(ms, 2), "matches": list(map(_fields, matches))}), flush=True)
            continue
        print(_plain(name) + ("" if any(match.close for match in matches) else ": nothing in the library is close"))
        for place, match in enumerate(matches, 1):
            also = f"  (also {', '.join(match.part.also)})" if match.part.also else ""
            print(_plain(f"{place:4}  {match.score:.2f}  {match.part.name}  {match.part.file}{also}"))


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


def _learn(library: "Library", options: argparse.Namespace) -> None:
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
    print(_plain(f"{options.user} has learned from {len(labelled)} sketches."))


def _composed(name: object) -> str:
    """macOS stores an umlaut as two characters, and people type it as one."""
    return unicodedata.normalize("NFC", str(name))


def _evaluate(library: "Library", options: argparse.Namespace) -> None:
    """measure methods on labelled queries"""
    from sketchretrieval.evaluate import report, run

    result = _on_index(
        library,
        lambda: run.evaluate(library, Path(options.queries), options.method or ["fused"], options.user, options.fold),
    )
    if options.report:
        report.write(result, library, options.report)
    print(json.dumps(result.to_json()) if options.json else result.table())


def _duplicates(library: "Library", options: argparse.Namespace) -> None:
    """list the copies and near twins, with what differs and where each is used"""
    from sketchretrieval.cli import duplicates

    print(_on_index(library, lambda: duplicates.run(library, options.json, options.report, _plain)))


def _export(library: "Library", options: argparse.Namespace) -> None:
    """copy the index for colleagues to use read-only"""
    print(_on_index(library, lambda: library.export(options.destination)))


def _forget(library: "Library", _: argparse.Namespace) -> None:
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
    library.update(progress=_progress)
    return work()


def _summarise(summary: "Summary", as_json: bool, **more: str) -> None:
    if as_json:
        print(json.dumps(more | vars(summary) | {"skipped": [entry._asdict() for entry in summary.skipped]}))
        return
    for file, reason in summary.skipped:
        print(_plain(f"Skipped {file}: {reason}"))
    distinct = f" ({summary.distinct} distinct)" if summary.distinct != summary.parts else ""
    status = "".join(f"; {value}" for value in more.values())
    print(f"{summary.parts} parts{distinct} in {summary.files} files, {len(summary.skipped)} skipped{status}.")


def _progress(done: int, total: int, seconds_left: float | None, unit: str = "files") -> None:
    """A bar on a terminal, and a line for each tenth elsewhere."""
    terminal = sys.stderr.isatty()
    if total and (terminal or 10 * done // total > 10 * max(done - 1, 0) // total):
        left = "" if seconds_left is None or done == total else f", {timedelta(seconds=round(seconds_left))} left"
        line = f"[{'#' * (BAR * done // total):{BAR}}] {done}/{total} {unit}{left}"
        print(
            f"\r{line:70}" if terminal else line,
            end="" if terminal and done < total else "\n",
            file=sys.stderr,
            flush=True,
        )


def _tell(message: str) -> None:
    print(_plain(message), file=sys.stderr)


def _plain(text: str) -> str:
    """One line without control characters, which a name could use to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
