"""The one way this package compiles a function."""

from __future__ import annotations

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numpy as np
from numba import njit

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Compiled code allocates nothing, so it needs no reference counts, which are slow to compile and to run.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# Numba compiles a kernel anew for each integer width and each literal that another kernel passes to it.
# Passing them through these keeps one signature each.
as_int = cast("Callable[[int], int]", np.int64)
as_bool = cast("Callable[[bool], bool]", np.bool_)


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` on its first call, to run without the GIL, and keep the machine code on disk.

    It cannot create arrays, so callers pass them in. It may call only kernels of its own file, because
    Numba's cache notices edits to no other.
    """
    try:
        compiled = njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the package's directory nor the user's cache can be written
        compiled = njit(**_OPTIONS)(function)
    return cast("Callable[Arguments, Result]", compiled)
