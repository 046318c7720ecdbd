"""Matrix products: a linear layer with its bias and ReLU, its gradient, and Muon's iteration.

A BLAS would first repack both matrices, which at these sizes takes as long as the product. It would
also bring a pool of threads that competes with the learner's own.
"""

import numpy as np

from vgc_rl.kernels import Floats, inlined, kernel
from vgc_rl.kernels.lanes import LANES, load, store, zeros

NO_FLOOR = np.float32(-np.inf)
_BLOCK = 256
"""The number of rows processed at a time, so that they stay in the CPU cache."""


@kernel
def multiply(product: Floats, left: Floats, right: Floats, bias: Floats, floor: np.float32) -> None:
    """Sets `product` to `max(left @ right + bias, floor)`. `bias` may be empty."""
    _multiply(product, left, right, bias, floor)


@kernel
def add_weight_gradient(total: Floats, gradient: Floats, inputs: Floats, part: Floats) -> None:
    """Add `gradient.T @ inputs`. `part`, of the same shape as `total`, is scratch space."""
    for start in range(0, len(inputs), _BLOCK):
        end = start + _BLOCK
        _multiply(part, gradient[start:end].T, inputs[start:end], part[0, :0], NO_FLOOR)
        for row in range(len(total)):
            for column in range(total.shape[1]):
                total[row, column] += part[row, column]


@kernel
def newton_schulz(
    matrices: Floats, polynomial: tuple[float, float, float], rounds: int, scratch: Floats
) -> None:
    """Muon's iteration, in place. `scratch` has room for four of the matrices."""
    linear, cubic, quintic = polynomial
    height, width = matrices.shape[1:]
    transposed, result = scratch[0].reshape(width, height), scratch[1].reshape(height, width)
    gram = scratch[2, : height * height].reshape(height, height)
    factor, no_bias = scratch[3, : height * height].reshape(height, height), scratch[0, :0]
    for matrix in matrices:
        for _ in range(rounds):
            for column in range(width):
                for row in range(height):
                    transposed[column, row] = matrix[row, column]
            multiply(gram, matrix, transposed, no_bias, NO_FLOOR)
            multiply(factor, gram, gram, no_bias, NO_FLOOR)
            for row in range(height):
                for column in range(height):
                    factor[row, column] = cubic * gram[row, column] + quintic * factor[row, column]
            multiply(result, factor, matrix, no_bias, NO_FLOOR)
            for row in range(height):
                for column in range(width):
                    matrix[row, column] = linear * matrix[row, column] + result[row, column]


@inlined
def _multiply(
    product: Floats, left: Floats, right: Floats, bias: Floats, floor: np.float32
) -> None:
    """Works in tiles of six rows by `LANES` columns, which fit in any CPU's registers. Tiles
    overlap at the edges, so some entries are computed twice."""
    last, width = len(left) - 1, right.shape[1]
    if width < LANES:
        _multiply_narrow(product, left, right, bias, floor)
        return
    for a in range(0, len(left), 6):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        e, f = min(a + 4, last), min(a + 5, last)
        for start in range(0, width, LANES):
            column = min(start, width - LANES)
            first = load(bias, (column,)) if len(bias) else zeros()
            at_a = at_b = at_c = at_d = at_e = at_f = first
            for n in range(len(right)):
                lanes = load(right, (n, column))
                at_a += left[a, n] * lanes
                at_b += left[b, n] * lanes
                at_c += left[c, n] * lanes
                at_d += left[d, n] * lanes
                at_e += left[e, n] * lanes
                at_f += left[f, n] * lanes
            store(product, (a, column), max(floor, at_a))
            store(product, (b, column), max(floor, at_b))
            store(product, (c, column), max(floor, at_c))
            store(product, (d, column), max(floor, at_d))
            store(product, (e, column), max(floor, at_e))
            store(product, (f, column), max(floor, at_f))


@inlined
def _multiply_narrow(
    product: Floats, left: Floats, right: Floats, bias: Floats, floor: np.float32
) -> None:
    for row in range(len(left)):
        for column in range(right.shape[1]):
            total = bias[column] if len(bias) else np.float32(0)
            for n in range(len(right)):
                total += left[row, n] * right[n, column]
            product[row, column] = floor if total < floor else total
