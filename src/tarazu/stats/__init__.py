"""Pure functions of numbers. They take arrays, so that one call serves every pair, slice or group."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
