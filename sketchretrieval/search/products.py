"""The inner loop of every search: products of int8 rows with a few queries, keeping each shape's best."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8  # Queries in one vector.
TILE = 8  # Rows in one pass over the queries.


class Queries(NamedTuple):
    """Queries in units of `scale`, as (blocks, pairs of dimensions, LANES, 2) int16."""

    values: np.ndarray
    scale: float
    order: np.ndarray  # The query in each lane; spare lanes repeat the last one.

    @classmethod
    def of(cls, queries: np.ndarray) -> "Queries":
        queries = np.atleast_2d(queries).astype(np.float32)
        count, dims = queries.shape
        # A power of two keeps whole numbers exact, and the bound keeps any sum of products within 30 bits.
        bound = max(float(abs(queries).max()) / 2**14, float(abs(queries).sum(axis=1).max()) / 2**22, 1e-30)
        scale = 2.0 ** float(np.ceil(np.log2(bound)))
        order = np.minimum(np.arange(-(-count // LANES) * LANES), count - 1)
        values = np.zeros((len(order), dims + dims % 2), np.int16)
        values[:, :dims] = np.rint(queries[order] / scale)
        return cls(values.reshape(len(order) // LANES, LANES, -1, 2).transpose(0, 2, 1, 3).copy(), scale, order)


class Best:
    """For each of `count` shapes: the best `score` so far, and `where` it was found, as a row and a query."""

    def __init__(self, count: int) -> None:
        self.score = np.full(count, -np.inf, np.float32)
        self.where = np.zeros((count, 2), np.int32)

    def scan(
        self,
        rows: np.ndarray,
        owners: np.ndarray,
        queries: Queries,
        allowed: np.ndarray,
        bias: np.ndarray | None = None,
    ) -> None:
        """Try the `rows` whose shape, `owners[row]`, is `allowed`. `bias` is added to each query's products."""
        if (rows.shape[1] + 1) // 2 != queries.values.shape[1] or len(rows) != len(owners):
            raise ValueError("the rows do not fit the queries or their owners")
        base, start = 0.0, np.zeros(len(queries.order), np.int32)
        if bias is not None:
            base = float(bias.max())
            start = np.maximum((bias[queries.order] - base) / queries.scale, -(2**30)).astype(np.int32)
        _scan(
            _frozen(rows), _frozen(owners), allowed, queries.values, start, queries.scale, base, self.score, self.where
        )


def _frozen(array: np.ndarray) -> np.ndarray:
    """Stored arrays are read-only; making all so compiles the kernel once."""
    view = array.view()
    view.flags.writeable = False
    return view


@intrinsic
def _tile(_: Any, rows: Any, queries: Any, start: Any, out: Any) -> Any:
    """out[row, lane] = start[lane] + the product of rows[row] with the query in that lane.

    Written as portable vector IR, in the form that compiles to a multiply-and-add of 16-bit pairs. Numba's own
    loops sum across each vector instead, which takes three to ten times as long.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, queries, start, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        word, index = ir.IntType(32), ir.IntType(64)
        sums, halves, wide = ir.VectorType(word, LANES), *(ir.VectorType(ir.IntType(n), 2 * LANES) for n in (16, 32))

        def at(array: Any, kind: Any, position: Any) -> Any:
            return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [position])

        def pick(vector: Any, lanes: Any) -> Any:
            return builder.shuffle_vector(vector, vector, sums(list(lanes)))

        pairs = builder.extract_value(queries.shape, 0)
        first = builder.load(at(start, sums, index(0)), align=4)
        totals = [cgutils.alloca_once_value(builder, first) for _ in range(TILE)]
        with cgutils.for_range(builder, pairs) as loop:
            column = builder.sext(builder.load(at(queries, halves, loop.index), align=2), wide)
            for row, total in enumerate(totals):
                pair = builder.load(at(rows, word, builder.add(builder.mul(pairs, index(row)), loop.index)), align=2)
                spread = pick(builder.insert_element(sums(ir.Undefined), pair, word(0)), [0] * LANES)
                products = builder.mul(builder.sext(builder.bitcast(spread, halves), wide), column)
                added = builder.add(*(pick(products, range(odd, 2 * LANES, 2)) for odd in (0, 1)))
                builder.store(builder.add(builder.load(total), added), total)
        for row, total in enumerate(totals):
            builder.store(builder.load(total), at(out, sums, index(row)), align=4)

    return types.void(rows, queries, start, out), generate


@njit(cache=True, nogil=True)
def _scan(
    rows: np.ndarray,
    owners: np.ndarray,
    allowed: np.ndarray,
    queries: np.ndarray,
    start: np.ndarray,
    scale: float,
    base: float,
    score: np.ndarray,
    where: np.ndarray,
) -> None:
    tile = np.zeros((TILE, 2 * queries.shape[1]), np.int16)
    out = np.zeros((TILE, LANES), np.int32)
    taken = np.zeros(TILE, np.int64)
    row = 0
    while row < len(rows):
        filled = 0
        while filled < TILE and row < len(rows):
            if 0 <= owners[row] < len(allowed) and allowed[owners[row]]:
                for i in range(rows.shape[1]):
                    tile[filled, i] = rows[row, i]
                taken[filled] = row
                filled += 1
            row += 1
        for block in range(len(queries)):
            _tile(tile, queries[block], start[block * LANES :], out)  # type: ignore[call-arg]
            for slot in range(filled):
                top = out[slot, 0]
                for lane in range(1, LANES):
                    top = max(top, out[slot, lane])
                owner = owners[taken[slot]]
                if np.float32(top * scale + base) > score[owner]:
                    lane = 0
                    while out[slot, lane] != top:
                        lane += 1
                    score[owner] = top * scale + base
                    where[owner, 0], where[owner, 1] = taken[slot], block * LANES + lane
