"""NumPy arrays and PyTorch tensors, to and from plain arrays of their bits, without a copy."""

import importlib
import math
import operator
import os
import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidArgument
from ._library import MAX_RANK

Tensor: TypeAlias = Any  # an array, a Resident, or a torch.Tensor, whose package need not be installed

# For the types that NumPy lacks. They are signed, since PyTorch has had unsigned ones only since 2.3.
_STAND_INS = {"bfloat16": "int16", "complex32": "int32"}
INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
_NATIVE = ("float32", "float16", *INTEGERS, "bool", "complex64")
STORAGE: dict[str, np.dtype[Any]] = {
    name: np.dtype(_STAND_INS.get(name, name)).newbyteorder("<") for name in (*_NATIVE, *_STAND_INS)
}


class HostTensor(NamedTuple):
    dtype: str
    bits: NDArray[Any]  # with any strides and byte order

    @property
    def is_packed(self) -> bool:
        return self.bits.flags.c_contiguous and self.bits.dtype == STORAGE[self.dtype]


def is_torch(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_torch_dtype(dtype: object) -> bool:
    return type(dtype).__module__ == "torch"


def dtype_name(dtype: Any) -> str:
    """The daemon's name for a NumPy or PyTorch dtype."""
    if isinstance(dtype, type | np.dtype):
        return str(np.dtype(dtype).type.__name__.rstrip("_").replace("longlong", "int64"))
    return str(dtype).removeprefix("torch.")


def stated_type(shape: Any, dtype: Any) -> tuple[str, tuple[int, ...]]:
    """The dtype and shape of a tensor that is yet to be made."""
    try:
        extents = tuple(map(operator.index, shape if np.iterable(shape) else [shape]))
    except TypeError:
        raise InvalidArgument(f"shape is {shape!r}; it must be an integer or a list of them") from None
    name = dtype_name(dtype)
    if name not in STORAGE:
        raise InvalidArgument(f"dtype is {name}; it must be one of {', '.join(STORAGE)}")
    return name, extents


def check_addressable(dtype: str, shape: tuple[int, ...]) -> None:
    if len(shape) > MAX_RANK or min(shape, default=0) < 0:
        raise InvalidArgument(f"shape is {list(shape)}; it must have at most {MAX_RANK} axes, none negative")
    if math.prod(filter(None, shape)) * STORAGE[dtype].itemsize > sys.maxsize:
        raise InvalidArgument(f"shape is {list(shape)}, which is too big for any array")


def innermost_channels(value: Tensor) -> int | None:
    """The axis that `torch.channels_last` made the innermost in memory: 1, or 0 in a batch's sample."""
    if not is_torch(value) or value.is_nested or not _is_strided(value):
        return None
    for axis in (1, 0):
        if value.ndim - axis not in (3, 4):
            continue
        channel, *spatial = value.stride()[axis:]
        if 0 < channel < spatial[0] and [*spatial, channel] == sorted([*spatial, channel], reverse=True):
            return axis
    return None


def _is_strided(tensor: Tensor) -> bool:
    return bool(tensor.layout == sys.modules["torch"].strided)


def type_of(value: Tensor, field: str) -> tuple[str, tuple[int, ...]]:
    """The dtype and shape of a tensor that the daemon can take. Its data is not touched."""
    if type(value) in (float, complex):
        raise InvalidArgument(
            f"{field} is the number {value}, which has no dtype; give a tensor, or call an operator "
            "such as device.div, which takes numbers"
        )
    if isinstance(value, str | os.PathLike):
        raise InvalidArgument(f"{field} is text or a file's name; give a tensor, such as np.load returns")
    if not is_torch(value):
        value = np.asarray(value)
    elif value.is_nested:
        raise InvalidArgument(f"{field} is a nested tensor; give its parts one at a time")
    name = dtype_name(value.dtype)
    if name not in STORAGE:
        raise InvalidArgument(f"{field} has dtype {name}; convert it to one of {', '.join(STORAGE)}")
    if value.ndim > MAX_RANK:
        raise InvalidArgument(f"{field} has rank {value.ndim}; it must be at most {MAX_RANK}")
    return name, tuple(value.shape)


def to_host(value: Tensor, field: str) -> HostTensor:
    if isinstance(value, HostTensor):
        return value
    name, _ = type_of(value, field)
    if not is_torch(value):
        value = np.asarray(value)
        return HostTensor(name, value.view(STORAGE[name].newbyteorder(value.dtype.byteorder)))
    if not _is_strided(value):
        raise InvalidArgument(f"{field} has layout {value.layout}; pass its to_dense()")
    if value.untyped_storage().device.type == "meta":  # as is a fake tensor's, whatever its own device
        raise InvalidArgument(f"{field} is a meta tensor, which has no data; plan, profile and tune take one")
    if name in _STAND_INS:
        value = value.detach().resolve_conj().resolve_neg()
        value = value.view(getattr(sys.modules["torch"], _STAND_INS[name]))
    return HostTensor(name, value.numpy(force=True))


def from_host(tensor: HostTensor, as_torch: bool) -> Tensor:
    if as_torch:
        torch = sys.modules["torch"]
        return torch.from_numpy(tensor.bits).view(getattr(torch, tensor.dtype))
    if tensor.dtype not in _STAND_INS:
        return tensor.bits
    try:
        return tensor.bits.view(getattr(importlib.import_module("ml_dtypes"), tensor.dtype))
    except (ImportError, AttributeError) as missing:
        raise InvalidArgument(
            f"NumPy has no {tensor.dtype}; install an ml_dtypes that has it, or pass PyTorch tensors"
        ) from missing


def named_dtypes(keys: dict[str, Any]) -> dict[str, Any]:
    for key in ("dtype", "index_dtype"):
        if keys.get(key) is not None:
            keys[key] = dtype_name(keys[key])
    return keys
