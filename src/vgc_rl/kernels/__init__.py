"""Compiled loops for a CPU, where torch would take hundreds of small steps.

Numba compiles a loop when it is first called, and keeps the result on disk. It compiles again only
when the loop's own file changes, so whatever may change elsewhere must come as an argument. Arrays
should be contiguous, so that each loop is compiled only once.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    # Sums may be reordered, which lets them use vector instructions. NaN and inf still propagate.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compiles a function to be called from Python. It releases the GIL while it runs."""
    return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compiles a function to be inlined into kernels. Python cannot call it."""
    compiled = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    return cast(Function, compiled)
