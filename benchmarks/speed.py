"""Every figure of speed and size that needs no window, each beside its baseline.

python -m benchmarks.speed PARTS SKETCHES.ndjson [--rows ROW ...] [--work DIR]

PARTS is a folder of real CAD files. What is built in --work is used again by a later run, except for the cold index.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from benchmarks import generated, speed_large
from sketchretrieval.indexing.workers import Limits, once
from sketchretrieval.library.library import Library
from sketchretrieval.methods import rankers
from sketchretrieval.sketch.sketch import Sketch

T = TypeVar("T")

FREECAD_ALONE = """
import json, sys, FreeCAD, MeshPart, Part
for path, names in json.load(sys.stdin).items():
    document = FreeCAD.openDocument(path, True) if path.lower().endswith(".fcstd") else None
    for shape in [Part.getShape(document.getObject(name)) for name in names] if document else [Part.read(path)]:
        if shape.Faces:
            deflection = shape.BoundBox.DiagonalLength / 400
            MeshPart.meshFromShape(Shape=shape, LinearDeflection=deflection, AngularDeflection=0.35)
    if document:
        FreeCAD.closeDocument(document.Name)
"""

# In a process of its own, so that the caches start empty and the memory is that of searching alone.
SEARCHES = """
import json, sys, time
start = time.perf_counter()
from sketchretrieval import Filters, Library, Sketch
from sketchretrieval.indexing.memory import resident
import os
folder, home, sketches, *narrowed = sys.argv[1:]
options = {"fold": True, "filters": Filters(min_size=20)} if narrowed else {}
library, times, memory = Library(folder, home), [], 0
for sketch in Sketch.load_all(sketches):
    library.search(sketch, **options)
    times.append(time.perf_counter() - start)
    memory = max(memory, resident(os.getpid()))
    start = time.perf_counter()
print(json.dumps([times, memory]))
"""


def show(what: str, figure: str, baseline: str = "") -> None:
    print(f"| {what} | {figure} | {baseline} |", flush=True)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def p95(work: Callable[[T], object], inputs: Iterable[T]) -> str:
    """After one call that loads what is needed."""
    times = [timed(partial(work, given)) for given in inputs]
    return f"{1000 * np.percentile(times[1:], 95):.1f} ms"


def python(*arguments: object, text: str = "", **environment: str) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, input=text, env=os.environ | environment, capture_output=True, text=True, check=True
    ).stdout


@dataclass
class Bench:
    """Each public method measures one row of the table."""

    options: argparse.Namespace
    work: Path

    def cold(self) -> None:
        library = Library(self.options.parts, self.work / "home")
        shutil.rmtree(self.work / "home", ignore_errors=True)
        seconds = timed(library.update)
        solids = defaultdict(list)
        for part in library.parts:
            if part.kind != "mesh":
                solids[str(part.path)].append(part.object)
        alone = timed(lambda: python("-c", FREECAD_ALONE, text=json.dumps(solids)))
        show(
            f"Cold index of {library.summary().files} files",
            f"{seconds:.1f} s",
            f"FreeCAD alone: {alone:.1f} s; ratio {seconds / alone:.2f}",
        )

    def first_run(self) -> None:
        folder = self._fresh("first")
        generated.write(folder, range(4))
        seconds = timed(lambda: python("-m", "sketchretrieval", "--home", self._fresh("h"), "index", folder))
        show("The first index, of 4 parts, as a command", f"{seconds:.1f} s")

    def unchanged(self) -> None:
        folder, count = self.work / f"files {self.options.files}", self.options.files
        if not folder.exists():
            generated.write(folder / "0", range(100))
            Library(folder, self.work / "home of files").update()
            for copy in range(1, count // 100):
                shutil.copytree(folder / "0", folder / str(copy))
        library = Library(folder, self.work / "home of files")
        library.update()
        seconds = timed(Library(folder, library.home).update)
        command = timed(lambda: python("-m", "sketchretrieval", "--home", self.work / "home of files", "index", folder))
        walk = timed(lambda: [os.stat(Path(top, name)) for top, _, names in os.walk(folder) for name in names])
        show(
            f"Update with nothing changed, {count:,} files",
            f"{seconds:.2f} s; as a command {command:.2f} s",
            f"listing them: {walk:.2f} s",
        )

    def edit(self) -> None:
        import FreeCAD

        library = Library(
            shutil.copytree(
                self._real.folder, self._fresh("edited"), dirs_exist_ok=True, copy_function=shutil.copyfile
            ),
            self._real.home,
        )
        moved = timed(library.update)
        library.search(self._sketches[0])
        library.folder.chmod(0o755)
        document = FreeCAD.newDocument()
        torus, found, whole = document.addObject("Part::Torus"), [], []
        for radius in (10, 11, 12):
            torus.Radius1 = radius
            document.recompute()
            document.saveAs(str(library.folder / "edited.FCStd"))
            start = time.perf_counter()

            def searchable(done: int, total: int, _: float | None, start: float = start) -> None:
                if done == total:
                    library.search(self._sketches[0])
                    found.append(time.perf_counter() - start)

            whole.append(timed(lambda: library.update(progress=searchable)))
        FreeCAD.closeDocument(document.Name)
        library.forget()
        show(
            "One edited part searchable again",
            f"{np.median(found):.2f} s",
            f"the whole update: {np.median(whole):.2f} s",
        )
        show("A copied library indexed", f"{moved:.1f} s")

    def search(self) -> None:
        self._searches(self._real, "real")

    def command(self) -> None:
        one = self.work / "one.ndjson"
        one.write_text(json.dumps({"drawing": self._sketches[0].to_json()}))
        search = "-m", "sketchretrieval", "--home", self.work / "home", "search", self._real.folder, one
        seconds = np.median([timed(lambda: python(*search)) for _ in range(3)])
        imports = timed(lambda: python("-c", "import numpy"))
        show("One command-line search", f"{seconds:.2f} s", f"starting Python and numpy: {imports:.2f} s")

    def middle(self) -> None:
        for count in (self.options.generated // 10, self.options.generated):
            folder = self.work / f"generated {count}"
            if not folder.exists():
                generated.write(folder, range(count))
            library = Library(folder, self.work / f"home of {count}")
            if not library.indexed:
                seconds = timed(library.update)
                show(
                    f"Cold index of {count:,} generated parts",
                    f"{seconds:.0f} s, {1000 * seconds / count:.0f} ms a part",
                )
            self._searches(library, "generated")

    def large(self) -> None:
        for count in self.options.perturbed:
            library = Library(self.work / f"perturbed {count}", self._real.home)
            if library.count != count:
                speed_large.perturb(self._real, library.folder, count)
            self._searches(library, "perturbed")

    def others(self) -> None:
        library, some = self._real, self._sketches[:40]
        plain = f"a sketch: {p95(library.search, some)}"
        show("Find similar, an indexed part, p95", p95(library.similar, library.parts[::12]), plain)
        for method in rankers.METHODS[1:]:
            search = partial(library.search, method=method)
            first = timed(partial(search, some[0]))
            show(f"Search by `{method}`", f"first {first:.1f} s, then p95 {p95(search, some)}", plain)
        show(
            "Search with size families folded, p95", p95(lambda sketch: library.search(sketch, fold=True), some), plain
        )
        matches = library.search(some[0], 40)
        show("One thumbnail of 128 px, p95", p95(lambda match: library.thumbnail(match.part, match.pose, 128), matches))

        library.profiles.reset("busy")
        choices = [library.choice(sketch, library.search(sketch, 1)[0].part) for sketch in self._sketches]
        library.profiles.add("busy", *(choices[number % len(choices)] for number in range(5000)))
        first = timed(lambda: library.search(some[0], user="busy"))
        later = p95(lambda sketch: library.search(sketch, user="busy"), some)
        show("Search with a profile of 5,000 sketches", f"first {first:.2f} s, then p95 {later}", plain)
        seconds = timed(lambda: (library.learn(some[0], matches[0].part, "busy"), library.search(some[1], user="busy")))  # type: ignore[func-returns-value]
        show("Learning one more, and the next search", f"{1000 * seconds:.0f} ms")

    def features(self) -> None:
        parts = self._real.parts[::10]
        times = [1000 * timed(partial(self._real.features, part)) for part in parts][1:]
        show(f"Listing features, {len(times)} parts", f"median {np.median(times):.0f} ms, slowest {max(times):.0f} ms")

    def insert(self) -> None:
        import FreeCAD

        from sketchretrieval.cad.insert.insert import insert

        parts = self._real.parts[::20]
        for mode in ("copy", "link", "shape"):
            document = FreeCAD.newDocument()
            document.saveAs(str(self.work / "target.FCStd"))
            times = [
                1000 * timed(partial(insert, part, document, mode=mode))
                for part in parts
                if mode != "link" or part.file.lower().endswith(".fcstd")
            ]
            for name in list(FreeCAD.listDocuments()):
                FreeCAD.closeDocument(name)
            show(
                f"Inserting as a {mode}, {len(times)} parts",
                f"median {np.median(times):.0f} ms, slowest {max(times):.0f} ms",
            )

    def mesh(self) -> None:
        import trimesh

        path = self._fresh("mesh") / "torus.stl"
        trimesh.creation.torus(30, 10, 1000, 1000).export(path)
        library = Library(path.parent, self._fresh("h"))
        seconds = timed(library.update)
        alone = timed(lambda: once(Limits(), exec, f"import trimesh; trimesh.load({str(path)!r})"))
        figure = f"{seconds:.1f} s" if library.count else library.skipped[0].reason
        show("Index of a mesh of 2 million triangles", figure, f"trimesh loading it: {alone:.1f} s")

    @cached_property
    def _real(self) -> Library:
        library = Library(self.options.parts, self.work / "home")
        library.update()
        return library

    @cached_property
    def _sketches(self) -> list[Sketch]:
        return Sketch.load_all(self.options.sketches)

    def _fresh(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).mkdir()
        return self.work / name

    def _searches(self, library: Library, kind: str) -> None:
        what = f"{library.count:,} {kind} parts"
        searches = "-c", SEARCHES, library.folder, library.home.data.parent, self.options.sketches
        (from_disk, _), (times, memory) = (json.loads(python(*searches)) for _ in range(2))
        show(
            f"Search before the system has cached the file, {what}",
            f"p95 {1000 * np.percentile(from_disk[1:], 95):.1f} ms",
        )
        figure = f"p95 {1000 * np.percentile(times[1:], 95):.1f} ms, median {1000 * np.median(times[1:]):.1f} ms"
        streamed, held = speed_large.Exhaustive(library, held=False), speed_large.Exhaustive(library, held=True)
        slow = min(timed(lambda: streamed.top_ten(self._sketches[0])) for _ in range(2))
        shares, scans = [], []
        for sketch in self._sketches[:: -(-len(self._sketches) // self.options.compared)]:
            start = time.perf_counter()
            exact = held.top_ten(sketch)
            scans.append(time.perf_counter() - start)
            shares.append(len(exact & {match.part.shape for match in library.search(sketch)}) / len(exact))
        scan = f"exhaustive: {1000 * slow:,.0f} ms from the store, {1000 * np.median(scans):,.0f} ms all in memory"
        show(f"Search, {what}", figure, scan)
        narrowed, _ = json.loads(python(*searches, "narrowed"))
        show(f"The same, folded and from 20 mm up, {what}", f"p95 {1000 * np.percentile(narrowed[1:], 95):.1f} ms")
        show(f"Share of the exhaustive top ten, {what}", f"{np.mean(shares):.1%} over {len(shares)} sketches")
        disk = sum(path.stat().st_size for path in library.home.store_of(library.folder).rglob("*") if path.is_file())
        figure = f"{times[0]:.2f} s; {memory / 1e6:.0f} MB; {disk / library.count / 1000:.0f} kB a part"
        show(f"First result; memory; disk, {what}", figure)


def main() -> None:
    rows = [name for name in vars(Bench) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", type=Path)
    parser.add_argument("sketches", type=Path)
    parser.add_argument("--rows", nargs="+", choices=rows, default=rows)
    parser.add_argument("--work", type=Path, help="default: a temporary folder; 100,000 parts take up to 10 GB")
    parser.add_argument("--files", type=int, default=10_000, help="in the row 'unchanged'")
    parser.add_argument(
        "--generated", type=int, default=5000, help="parts in the row 'middle', which also tries a tenth"
    )
    parser.add_argument("--perturbed", type=int, nargs="+", default=[5000, 100_000], help="parts in the row 'large'")
    parser.add_argument("--compared", type=int, default=80, help="sketches that are also searched exhaustively")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(options, (options.work or Path(temporary)).resolve())
        bench.work.mkdir(parents=True, exist_ok=True)
        print("| What | Measured | Baseline |\n|---|---|---|")
        for row in options.rows:
            getattr(bench, row)()


if __name__ == "__main__":
    main()
