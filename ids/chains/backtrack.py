"""From the choices that a dynamic programme recorded, back to the plan."""

import numpy as np
from numpy.typing import NDArray

from companion.arrays import Bools
from companion.compiling import light_kernel

Priors = NDArray[np.int32]  # half the memory of int64, and ample for the longest chain


@light_kernel
def walk_back(last_stored: Priors) -> Bools:
    """Mark the plan; ``last_stored[j]`` is the last stored dataset of a best plan for d_0..d_j."""
    stored, j = np.zeros(len(last_stored), np.bool_), len(last_stored) - 1
    while j >= 0:
        j = last_stored[j]
        stored[j] = True
        j -= 1
    return stored
