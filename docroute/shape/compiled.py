"""Numba's compiler, with the options that every loop in docroute uses."""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba.extending import intrinsic

from docroute.shape.kernel_cache import KernelCache


def compiled[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use and keep the machine code on disk."""
    dispatcher: Any = numba.njit(fastmath=True, nogil=True, error_model="numpy")(function)
    dispatcher._cache = KernelCache(function)
    return cast(Callable[P, R], dispatcher)


def _count_ones(_: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _types, values: builder.ctpop(values[0])


ones_in = cast(Callable[[int], int], intrinsic(_count_ones))
"""For compiled loops: how many bits of a 64-bit word are set, in one instruction."""
