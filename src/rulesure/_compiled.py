"""How hot loops are compiled.

Kernels are serial and release the GIL, and `_threads` runs them side by side: Numba's own `parallel=True` kills
forked children and aborts under two Python threads.
"""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function on its first call and keep the machine code on disk.

    A kernel may call only kernels of its own subpackage, because the cache is renewed a subpackage at a time.
    """
    return _cached(function)


def summing_kernel(function: Function) -> Function:
    """A kernel whose floating-point sums may be regrouped, so that they vectorise. NaN keeps its meaning."""
    return _cached(function, fastmath={"reassoc", "contract"})


def _cached(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    # Numba notices an edit to a kernel's own file only, so the cache folder is named after its neighbours too.
    folder = Path(inspect.getfile(function)).parent
    configured = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(configured or folder / "__pycache__", _digest_of_kernels(folder)))
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(**options)(function)
    finally:
        numba.config.CACHE_DIR = configured


@cache
def _digest_of_kernels(folder: Path) -> str:
    sources = (path.read_bytes() for path in [Path(__file__), *sorted(folder.glob("*.py"))])
    return hashlib.sha256(b"".join(source for source in sources if b"_compiled" in source)).hexdigest()[:12]
