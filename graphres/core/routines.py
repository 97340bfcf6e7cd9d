"""Routines: the parts of a kernel, which only compiled code calls."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def routine(function: Function) -> Function:
    """It may allocate no array, and so counts no references to those that it is given. That doubles its speed."""
    options = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options)(function))  # type: ignore[call-overload]
