"""The operands with which the daemon's `div` gives PyTorch's quotient."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._errors import InvalidArgument
from ._numbers import HALF_FLOATS, common_dtype, dtype_of, is_number, paired, plain, scalar
from ._resident import Resident
from ._tensors import INTEGERS, Tensor, is_torch

BY_DTYPE: Any = object()  # the default rounding_mode: "floor" for integers, and otherwise None

_WHOLE = (*INTEGERS, "bool")  # whose true quotient is a float32


def _fetched(tensor: Tensor) -> Tensor:
    return tensor.get() if isinstance(tensor, Resident) else tensor


def _as_float32(operand: Tensor, field: str) -> Tensor:
    if is_number(operand):
        return scalar(operand, "float32", field)
    if isinstance(operand, Mapping):
        raise InvalidArgument(f"{field} is generated as integers; a true quotient needs it in float32")
    operand = _fetched(operand)
    return operand.to(sys.modules["torch"].float32) if is_torch(operand) else np.asarray(operand, np.float32)


def _with_an_axis(tensor: Tensor) -> Tensor:
    """The daemon takes a float32 divisor only for a dividend that is no scalar itself."""
    if isinstance(tensor, Mapping):
        return {**tensor, "shape": [1]} if tensor.get("shape") in ([], ()) else tensor
    return tensor if np.shape(tensor) else _fetched(tensor).reshape(1)


def _is_integral(operand: Tensor) -> bool:
    return isinstance(plain(operand), int) if is_number(operand) else dtype_of(operand) in INTEGERS


def _widens(operand: Tensor) -> bool:
    return is_number(operand) or dtype_of(operand) in _WHOLE


def _check_rounding(mode: Any, dtype: str, integral: bool) -> None:
    if mode not in (None, "floor", "trunc"):
        raise InvalidArgument(f'rounding_mode is {mode!r}; it must be None, "floor" or "trunc"')
    if mode and not integral:
        raise InvalidArgument(
            f'rounding_mode is "{mode}", but the device rounds only quotients of integers; '
            f"leave it out, and apply {mode} to the result"
        )
    if mode == "trunc" and dtype != "uint8":
        raise InvalidArgument(
            f'rounding_mode is "trunc", but the device rounds {dtype} quotients down; '
            'it takes "floor", or None for a float32 quotient'
        )


def division_operands(input: Tensor, other: Tensor, rounding_mode: Any) -> tuple[Tensor, Tensor]:
    dtype = common_dtype(input, other)
    integral = _is_integral(input) and _is_integral(other)
    if rounding_mode is BY_DTYPE:
        has_dtype = not isinstance(input, int) or not isinstance(other, int)
        rounding_mode = "floor" if integral and has_dtype else None
    _check_rounding(rounding_mode, dtype, integral)
    if rounding_mode is None and dtype in _WHOLE and _widens(input) and _widens(other):
        return _as_float32(input, "input"), _as_float32(other, "other")
    # PyTorch rounds a number to a tensor's 16 bits everywhere but here.
    if dtype in HALF_FLOATS and is_number(other) and dtype_of(input) == dtype:
        return _with_an_axis(input), scalar(other, "float32", "other")
    return paired(input, other)
