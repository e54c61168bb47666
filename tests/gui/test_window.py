"""The flows of window/ all run in one FreeCAD process, and each is reported here as a test of its own."""

import re
import time
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.gui import launch

pytestmark = pytest.mark.skipif(not launch.AVAILABLE, reason="needs FreeCAD's window, Xvfb and xdotool")

FOLDER = Path(__file__).parent / "window"
FLOWS = [
    f"{file.name}::{name}"
    for file in sorted(FOLDER.glob("test_*.py"))
    for name in re.findall(r"^def (test_\w+)", file.read_text(encoding="utf-8"), re.MULTILINE)
]


def run_flows(flows, home, scale=1):
    """FreeCAD's finished process, and for each flow its failures and skips."""
    paths = [FOLDER / flow for flow in flows]
    finished = launch.run(FOLDER / "run.py", f"--junitxml={home / 'report.xml'}", *paths, home=home, scale=scale)
    assert (home / "report.xml").exists(), finished.stdout
    reports = {}
    for case in ElementTree.parse(home / "report.xml").iter("testcase"):
        reports.setdefault(f"{case.get('classname').rpartition('.')[2]}.py::{case.get('name')}", []).extend(case)
    return finished, reports


@pytest.fixture(scope="module")
def visit(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("freecad")
    items = [item for item in request.session.items if getattr(item, "function", None) is test_flow]
    finished, reports = run_flows([item.callspec.params["flow"] for item in items] or FLOWS[:1], home)
    return finished, home, reports


@pytest.mark.parametrize("flow", FLOWS)
def test_flow(visit, flow):
    for outcome in visit[2][flow]:
        if outcome.tag == "skipped":
            pytest.skip(outcome.get("message"))
        pytest.fail(outcome.text, pytrace=False)


def test_at_200_percent(tmp_path):
    flows = [flow for flow in FLOWS if re.search("own_pixels|drag_into|eraser_cuts", flow)]
    _, reports = run_flows(flows, tmp_path, scale=2)
    assert {flow: [outcome.text for outcome in outcomes] for flow, outcomes in reports.items()} == {
        flow: [] for flow in flows
    }


def test_freecad_exits_cleanly(visit):
    finished = visit[0]
    assert finished.returncode == 0, finished.stdout
    output = finished.stdout.replace("GetPicture failed.\nTraceback", "")  # One flow provokes that.
    assert re.findall(r"^Traceback.*?^\w.*?$", output, re.MULTILINE | re.DOTALL) == []


def test_no_process_outlives_freecad(visit):
    """The last thing that run.py does is to start indexing."""
    mark = f"FREECAD_USER_HOME={visit[1]}\0".encode()

    def survivors():
        found = []
        for file in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if mark in file.read_bytes() and b"sketchretrieval" in (file.parent / "cmdline").read_bytes():
                    found.append(file.parent.name)
        return found

    assert (visit[1] / "closed while indexing").exists()
    deadline = time.monotonic() + 30
    while survivors() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert survivors() == []
