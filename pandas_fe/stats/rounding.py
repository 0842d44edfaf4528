"""Removing the rounding error that an inverse leaves around zero."""

import numpy as np
from numpy.typing import NDArray

_RESIDUE = 1e-12


def clear_residue(numbers: NDArray[np.float64], size: NDArray[np.float64]) -> None:
    """Set to 0, in place, what is only the residue of cancelling numbers of this `size`."""
    np.copyto(numbers, 0.0, where=np.abs(numbers) < _RESIDUE * size)
