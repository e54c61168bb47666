import json
import shutil

import lxml.html
import numpy as np
import pytest
import trimesh

from sketchretrieval import InputError, Library
from sketchretrieval.evaluate import report
from sketchretrieval.evaluate.run import evaluate

ROUND = np.array([np.cos(np.linspace(0, 2 * np.pi, 60)), np.sin(np.linspace(0, 2 * np.pi, 60))])
WASHER = [(5 * ROUND).tolist(), (2.5 * ROUND).tolist()]
CONE = [[[-3, 3, 0, -3], [7, 7, 0, 7]]]
ODD = "cones/a &amp; b.stl"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    for file, mesh in {
        "washers/flat.stl": trimesh.creation.annulus(2.5, 5, 1),
        "washers/thick.stl": trimesh.creation.annulus(3, 5, 3),
        ODD: trimesh.creation.cone(3, 7),
        "bar.stl": trimesh.creation.box((1, 2, 12)),
    }.items():
        (folder / file).parent.mkdir(exist_ok=True)
        mesh.export(folder / file)
    shutil.copy(folder / ODD, folder / "copy.stl")
    library = Library(folder, tmp_path_factory.mktemp("home"))
    library.update(jobs=1)
    return library


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_labelled_drawings_count_copies_as_found_and_absent_files_as_missed(library, tmp_path):
    labels = [ODD, "./copy.stl", "bar.stl", "gone.stl"]
    path = write(tmp_path / "q.ndjson", *({"file": file, "drawing": CONE, "drawer": file[0]} for file in labels))
    result = evaluate(library, path, ["orientation", "words", "skeleton"])
    summary = json.loads(json.dumps(result.to_json()))
    assert (summary["queries"], summary["parts"], summary["missing"]) == (4, 4, ["gone.stl"])
    for method in summary["methods"].values():
        assert (method["top1"], method["top5"]) == (0.5, 0.75)
        assert method["ranks"][:2] == [1, 1] and method["ranks"][3] is None
        assert method["intervals"]["top1"] == pytest.approx([0.15, 0.85], abs=0.001)
        assert method["groups"]["c"]["mAP"] == 1
    assert "top-1        50.0% [15.0%, 85.0%]" in result.table()
    assert "Counted as misses: 1" in result.table()


def test_a_folder_of_queries_by_class(library, tmp_path):
    write(tmp_path / "washers.ndjson", {"drawing": WASHER}, {"drawing": WASHER[::-1]})
    (tmp_path / "cones").mkdir()
    (tmp_path / "cones" / "1.svg").write_text('<svg><polygon points="-3,7 3,7 0,0"/></svg>')
    for litter in ("cones/._1.svg", "cones/notes.txt", "README.md"):
        (tmp_path / litter).write_text("not a sketch")
    result = evaluate(library, tmp_path, ["orientation"])
    named = [(query.name, len(query.wanted)) for query in result.queries]
    assert named == [("cones/1.svg", 1), ("washers.ndjson:1", 2), ("washers.ndjson:2", 2)]
    assert result.to_json()["methods"]["orientation"]["FT"] == 1


def test_the_report_is_one_page_in_which_names_stay_text(library, tmp_path):
    hit, miss = {"file": ODD, "drawing": CONE}, {"file": ODD, "drawing": WASHER, "drawer": "<b>me</b>"}
    result = evaluate(library, write(tmp_path / "q.ndjson", hit, miss), ["orientation", "skeleton"])
    report.write(result, library, tmp_path / "report.html")
    page = lxml.html.parse(str(tmp_path / "report.html")).getroot()
    assert len(page.xpath("//polyline")) == len(page.find_class("query")) == 2
    assert len(page.xpath("//img")) == 2 * (2 + 4)
    assert all(source.startswith("data:image/png") for source in page.xpath("//@src | //@href"))
    assert all(text in page.text_content() for text in (ODD, "<b>me</b>", "q.ndjson:2"))
    assert "q.ndjson:1" not in page.text_content()


@pytest.mark.parametrize(
    ("line", "method", "cause"),
    [({}, "fused", 'no "file"'), ({"file": "gone.stl"}, "fused", "none of the wanted"), ({"file": ODD}, "x", "method")],
)
def test_refusals(library, tmp_path, line, method, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(library, write(tmp_path / "q.ndjson", line | {"drawing": CONE}), [method])


@pytest.mark.parametrize("table", ["query,file\ncone.ndjson,{}\n", "\ufeffFile;Query\r\n{};cone.ndjson\r\n;\r\n"])
def test_a_table_pairs_sketch_files_with_parts(library, tmp_path, table):
    write(tmp_path / "cone.ndjson", {"drawing": CONE})
    (tmp_path / "q.csv").write_text(table.format("copy.stl"), encoding="utf-8", newline="")
    assert evaluate(library, tmp_path / "q.csv").to_json()["methods"]["fused"]["groups"]["ndjson"]["top1"] == 1


@pytest.mark.parametrize(
    "table", [b"query,file", b"a,b\n1,2\n", b"query,file\ncone.ndjson\n", "query,file".encode("utf-16")]
)
def test_a_table_that_pairs_nothing_is_refused(library, tmp_path, table):
    (tmp_path / "q.csv").write_bytes(table)
    with pytest.raises(InputError, match=r"q\.csv.*(headings|UTF-8)"):
        evaluate(library, tmp_path / "q.csv")


def test_folded_any_size_of_the_family_is_right(tmp_path, inline):
    (tmp_path / "parts").mkdir()
    sizes = (3, 4, 5)
    for size in sizes:
        trimesh.creation.cone(size, size * 7 / 3).export(tmp_path / "parts" / f"cone {size}.stl")
    library = Library(tmp_path / "parts", tmp_path / "home")
    library.update()
    path = write(tmp_path / "q.ndjson", *({"file": f"cone {size}.stl", "drawing": CONE} for size in sizes))
    flat, folded = (evaluate(library, path, fold=fold).to_json()["methods"]["fused"] for fold in (False, True))
    assert (sorted(flat["ranks"]), folded["ranks"], folded["mAP"]) == ([1, 2, 3], [1, 1, 1], 1)
