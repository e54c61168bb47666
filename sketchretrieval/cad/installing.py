"""Installing packages into FreeCAD's folder for additional ones, beside the numpy that it was built with.

The Addon Manager's own installer cannot serve: it pins another numpy, and on an AppImage or a Snap it installs that
over FreeCAD's. Its folder and its proxy setting are used.
"""

import importlib
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from sketchretrieval.cad import paths
from sketchretrieval.errors import InputError

_SHIPPED = ("numpy", "scipy", "pillow", "lxml")  # FreeCAD's own come first on the path, so the rest must suit them.
_UNREACHABLE = re.compile(r"NewConnectionError|NameResolutionError|ConnectTimeout|ProxyError|Failed to connect", re.I)
_REASON = re.compile(r"^ERROR: (?!ResolutionImpossible)| depends on |^The user requested")
_PIP_SETTINGS = {
    "PIP_USER": "0",  # The Snap turns this on, which rules out a target folder.
    "PIP_BREAK_SYSTEM_PACKAGES": "1",  # A system's Python asks for it even to work out what is missing.
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIP_ROOT_USER_ACTION": "ignore",
    "PYTHONIOENCODING": "utf-8",
}


class Offline(InputError):
    """The package index cannot be reached."""

    code = "offline"


def install(packages: Sequence[str], progress: Callable[[str], object] = lambda line: None) -> None:
    """Install packages by their names on PyPI, with those that they need and FreeCAD lacks.

    This waits until it is done, so call it on a thread. `progress` gets each of pip's lines, and may raise to stop.
    A failure is an `InputError` that gives the reason. Running processes find the packages through `packages.require`.
    """
    with TemporaryDirectory() as scratch:
        pins, report = Path(scratch, "pins.txt"), Path(scratch, "report.json")
        pins.write_text("\n".join(_pins()), encoding="utf-8")
        # With a target pip forgets what is installed and would fetch a second numpy, so it is first asked without.
        _pip(["--dry-run", "--report", str(report), "--constraint", str(pins), *packages], progress)
        planned = [entry["metadata"] for entry in json.loads(report.read_bytes())["install"]]
    folder = str(paths.packages_dir())
    _pip(["--no-deps", "--target", folder, *packages, *(f"{p['name']}=={p['version']}" for p in planned)], progress)
    if folder not in sys.path:
        sys.path.append(folder)  # As FreeCAD does at its next start.
    importlib.invalidate_caches()


def _pins() -> Iterator[str]:
    for package in _SHIPPED:
        with suppress(metadata.PackageNotFoundError):
            yield f"{package}=={metadata.version(package)}"


def _proxy() -> list[str]:
    """pip's option for the proxy that the Addon Manager would use. That of FreeCAD 1.0 has none."""
    try:
        from addonmanager_utilities import create_pip_call

        words = create_pip_call([])
        return ["--proxy", words[words.index("--proxy") + 1]]
    except (ImportError, RuntimeError, ValueError):
        return []


def _pip(arguments: list[str], progress: Callable[[str], object]) -> None:
    python, environment = paths.python_command()
    options = ["--upgrade", "--only-binary=:all:", "--no-input", "--progress-bar=off", "--retries=1", "--timeout=20"]
    lines = []
    with subprocess.Popen(
        [python, "-P", "-u", "-m", "pip", "install", *options, *_proxy(), *arguments],
        env=environment | _PIP_SETTINGS,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        try:
            for line in filter(None, map(str.strip, process.stdout or ())):
                lines.append(line)
                progress(line)
        except BaseException:
            process.kill()
            raise
    if not process.returncode:
        return
    if any(map(_UNREACHABLE.search, lines)):
        raise Offline("There is no network connection to the package index. Connect, or set a proxy, and try again.")
    errors = [line.removeprefix("ERROR: ") for line in lines if _REASON.search(line)][:3] or lines[-1:]
    raise InputError(f"Installing failed: {'; '.join(errors) or f'pip ended with code {process.returncode}'}")
