"""NumPy's .npy files."""

from pathlib import Path

import numpy as np

from tarazu.common.table import InputTable
from tarazu.errors import InputError
from tarazu.read.memory import in_memory


def read_npy(path: Path, name: str) -> InputTable:
    """The columns are 1, 2, …, or the fields of a structured array."""
    try:
        array = np.load(path, allow_pickle=False)  # unpickling would run whatever code the file holds
    except (ValueError, EOFError) as error:
        raise InputError("files.unreadable_npy", name=name) from error
    if array.ndim not in (1, 2):
        raise InputError("files.not_one_dimension", column=name, shape=str(array.shape))
    if array.dtype.names:
        return in_memory(array, name)
    columns = array.T if array.ndim == 2 else [array]
    return in_memory({str(place): column for place, column in enumerate(columns, 1)}, name)
