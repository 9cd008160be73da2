"""Writing a mesh's attribute in every frame."""

import ctypes
import math
from typing import Any

import numpy as np


def write_attribute(mesh: Any, name: str, rows: Any) -> None:
    """Write its first rows, in place if it is one array: in 5.2, `foreach_set` tags as well."""
    data, size = mesh.attributes[name].data, rows.itemsize * math.prod(rows.shape[1:])
    count = len(data)
    first, last = data[0].as_pointer(), data[count - 1].as_pointer()
    if last - first == size * (count - 1) and len(rows) <= count:
        contiguous = np.ascontiguousarray(rows)
        ctypes.memmove(first, contiguous.ctypes.data, rows.nbytes)
    else:
        field = "vector" if name == "position" else "value"
        data.foreach_set(field, np.resize(rows, (count, *rows.shape[1:])).ravel())
