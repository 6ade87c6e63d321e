"""How kernels are compiled.

Numba's cache notices a change to a kernel's own file only: after editing this file or
`hashing.py`, delete `__pycache__`.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba

# Inside a kernel, Python's and NumPy's integers are all machine words. Hot loops index with
# unsigned ones, which spares the check for a negative index.
Word = Any
unsigned: Callable[[Any], Word] = numba.uint64


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile once and cache. Serial, because Numba's threads do not survive a worker's fork."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # With no writable folder for the cache, each process compiles for itself.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A step of a hot loop that allocates nothing, and so needs no reference counting."""
    options: dict[str, Any] = {"error_model": "numpy", "forceinline": True, "_nrt": False}
    return cast(Function, numba.njit(**options)(function))
