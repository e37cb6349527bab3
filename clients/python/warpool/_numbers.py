"""Numbers as operands, converted as PyTorch converts them on a CPU."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._errors import InvalidArgument
from ._tensors import INTEGERS, STORAGE, HostTensor, Tensor, dtype_name

HALF_FLOATS = ("float16", "bfloat16")

_SCALAR_DTYPES = STORAGE.keys() - {"int16", "uint16", "uint32", "uint64"}  # no operator takes those
_DEFAULT_DTYPES = {complex: "complex64", float: "float32", int: "int64", bool: "bool"}  # the widest first


def is_number(value: Tensor) -> bool:
    if isinstance(value, np.generic):
        return isinstance(value, np.number) or isinstance(value.item(), int | float)  # bool and ml_dtypes
    return isinstance(value, int | float | complex)


def plain(number: Any) -> complex:
    """The bool, int, float or complex that a number stands for."""
    if isinstance(number, np.generic):
        number = number.item()  # which leaves long doubles as they are
    if isinstance(number, int):
        return number if isinstance(number, bool) else int(number)
    return complex(number) if np.iscomplexobj(number) else float(number)


def dtype_of(tensor: Tensor) -> str:
    if isinstance(tensor, Mapping):
        return dtype_name(tensor.get("dtype")).lower()
    return dtype_name(tensor.dtype if hasattr(tensor, "dtype") else np.asarray(tensor).dtype)


def common_dtype(first: Tensor, second: Tensor) -> str:
    """A tensor's dtype counts before a NumPy scalar's, and that before the kind of a Python number."""
    for operand in (first, second):
        if not is_number(operand):
            return dtype_of(operand)
    for operand in (first, second):
        if isinstance(operand, np.generic) and dtype_of(operand) in _SCALAR_DTYPES:
            return dtype_of(operand)
    kinds = {type(plain(first)), type(plain(second))}
    return next(dtype for kind, dtype in _DEFAULT_DTYPES.items() if kind in kinds)


def _fits(number: complex, dtype: str) -> bool:
    if dtype == "bool":
        return isinstance(number, bool)
    if dtype in INTEGERS:
        limits = np.iinfo(STORAGE[dtype])
        return isinstance(number, int) and limits.min <= number <= limits.max
    return not isinstance(number, complex) or dtype.startswith("complex")


def _single(number: complex, field: str) -> Any:
    """The number in float32 parts. An integer is rounded once, not by way of a double."""
    exact = np.array(number)
    if exact.dtype == object:
        try:
            exact = np.array(float(number.real))
        except OverflowError:
            raise InvalidArgument(f"{field} is an integer too large for any float") from None
    return exact.astype(np.complex64 if isinstance(number, complex) else np.float32)


def _to_bfloat16(single: Any) -> Any:
    bits = int(single.view(np.uint32))
    nearest_even = 0x7FC0 if np.isnan(single) else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return np.array(nearest_even, np.uint16).view(np.int16)


def scalar(number: Any, dtype: str, field: str) -> HostTensor:
    """The number as a tensor of that dtype. Past a float's range it is infinite."""
    number = plain(number)
    if not _fits(number, dtype):
        is_long = isinstance(number, int) and number.bit_length() > 128
        shown = "a huge integer" if is_long else f"the number {number}"
        raise InvalidArgument(f"{field} is {shown}, which does not fit {dtype}, the operands' dtype")
    if dtype in (*INTEGERS, "bool"):
        return HostTensor(dtype, np.array(number, STORAGE[dtype]))
    with np.errstate(over="ignore", under="ignore"):
        single = _single(number, field)
        if dtype == "bfloat16":
            return HostTensor(dtype, _to_bfloat16(single))
        if dtype == "complex32":
            parts = np.array([single.real, single.imag], np.float16)
            return HostTensor(dtype, parts.view(STORAGE[dtype]).reshape(()))
        return HostTensor(dtype, single.astype(STORAGE[dtype]))


def paired(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """An operator's `input` and `other`, with any number made a tensor of their common dtype."""
    if not is_number(first) and not is_number(second):
        return first, second
    dtype = common_dtype(first, second)
    if dtype not in STORAGE:  # the tensor will be refused, and the message should be about that
        dtype = "complex64"
    return (
        scalar(first, dtype, "input") if is_number(first) else first,
        scalar(second, dtype, "other") if is_number(second) else second,
    )
