import numpy as np

from sketchretrieval.geometry.mates import MATES
from sketchretrieval.geometry.size_table import SizeTable, size_table


def test_two_dimensions_that_vary_make_rows_and_columns():
    sides = np.array([(20, 2, 40), (60, 20, 2), (20, 3, 40), (20, 3, 60), (20, 3, 60)])
    cells = [(0, 0), (1, 0), (0, 1), (1, 1), (2, 1)]
    assert size_table(sides, np.zeros(5, MATES)) == SizeTable("Length", "Thickness", [40, 60, 60], [2, 3], cells)


def test_sizes_that_grow_together_make_one_column():
    rings = np.zeros(3, MATES)
    rings["bore"], rings["outer"], rings["length"] = (8, 4, 6), (16, 8, 12), (2, 1, 1.5)
    assert size_table(np.ones((3, 3)), rings) == SizeTable("Bore", "", [4, 6, 8], [0], [(2, 0), (0, 0), (1, 0)])
