import pytest

from sketchretrieval import Library


@pytest.fixture(scope="module")
def library(request, tmp_path_factory):
    """The meshes in the test module's SHAPES, indexed."""
    folder = tmp_path_factory.mktemp("parts")
    for name, mesh in request.module.SHAPES.items():
        mesh.export(folder / f"{name}.stl")
    library = Library(folder, tmp_path_factory.mktemp("home"))
    library.update(jobs=1)
    return library
