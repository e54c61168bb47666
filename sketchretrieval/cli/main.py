"""The command line's arguments, and its exit codes."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from sketchretrieval.cli import commands, terminal
from sketchretrieval.errors import InputError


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
        library.progress = partial(terminal.progress, unit="parts")
        try:
            options.run(library, options)
        finally:
            for notice in library.notices:
                terminal.tell(notice)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        terminal.tell(f"sketchretrieval: {error}")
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
    choices = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[..., None], *shared: str) -> argparse.ArgumentParser:
        sub = choices.add_parser(name, help=run.__doc__, description=run.__doc__)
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

    sub = command("index", commands.index, "json", "jobs")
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

    sub = command("search", commands.search, "json", "user", "fold")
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

    sub = command("learn", commands.learn, "user")
    sub.add_argument("labelled", metavar="LABELLED.ndjson", help='drawings, each with the "file" that it shows')

    sub = command("evaluate", commands.evaluate, "json", "user", "fold")
    sub.add_argument(
        "queries", metavar="QUERIES", help="labelled .ndjson, a .csv of query,file pairs, or folders by class"
    )
    sub.add_argument("--method", metavar="NAME", action="append", help="may be repeated (default: fused)")
    sub.add_argument(
        "--report", metavar="FILE.html", type=Path, help="also write a page with curves and the worst queries"
    )

    sub = command("duplicates", commands.duplicates, "json")
    sub.add_argument("--report", metavar="FILE.html", type=Path, help="also write a page with pictures")

    sub = command("export", commands.export)
    sub.add_argument("destination", metavar="DIR", nargs="?", help="default: FOLDER/.sketchretrieval, found by itself")
    command("status", commands.status, "json")
    command("forget", commands.forget)
    command("samples", commands.samples, "json", "jobs")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)
