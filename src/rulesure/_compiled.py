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

_COMMON = {"error_model": "numpy", "no_cfunc_wrapper": True}
_STEP = _COMMON | {"no_cpython_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function on its first call and keep the machine code on disk.

    A kernel may call only kernels and steps of its own subpackage and of those around it, because the cache is renewed
    a subpackage at a time.
    """
    options = _COMMON | {"nogil": True}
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


def step(function: Function) -> Function:
    """A part of a kernel, which Python cannot call. It allocates nothing, so it need not count references to arrays."""
    return numba.njit(**_STEP)(function)


def small_step(function: Function) -> Function:
    """A step that is copied into its callers' loops."""
    return numba.njit(**_STEP, forceinline=True)(function)


def reducing_step(function: Function) -> Function:
    """A step whose sums and maxima may be regrouped, so that they vectorise. It must never meet NaN."""
    return numba.njit(**_STEP, fastmath={"reassoc", "contract", "nnan", "nsz"})(function)


@cache
def _digest_of_kernels(folder: Path) -> str:
    folders = [outer for outer in (folder, *folder.parents) if outer.is_relative_to(Path(__file__).parent)] or [folder]
    sources = (path.read_bytes() for outer in folders for path in sorted(outer.glob("*.py")))
    return hashlib.sha256(b"".join(source for source in sources if b"_compiled" in source)).hexdigest()[:12]
