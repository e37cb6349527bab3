"""NumPy arrays and PyTorch tensors, to and from plain arrays of their bits, without a copy."""

import importlib
import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidArgument
from ._library import MAX_RANK

Tensor: TypeAlias = Any  # an array, a Resident, or a torch.Tensor, whose package need not be installed

_STAND_INS = {"bfloat16": "uint16", "complex32": "uint32"}  # for the types that NumPy lacks
_NATIVE = ("float32", "float16", "int8", "uint8", "int32", "int64", "bool", "complex64")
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


def dtype_name(dtype: Any) -> str:
    """The daemon's name for a NumPy or PyTorch dtype."""
    if isinstance(dtype, type | np.dtype):
        return str(np.dtype(dtype).type.__name__.rstrip("_").replace("longlong", "int64"))
    return str(dtype).removeprefix("torch.")


def to_host(value: Tensor, field: str) -> HostTensor:
    from_torch = is_torch(value)
    if not from_torch:
        value = np.asarray(value)
    name = dtype_name(value.dtype)
    if name not in STORAGE:
        raise InvalidArgument(f"{field} has dtype {name}; convert it to one of {', '.join(STORAGE)}")
    if value.ndim > MAX_RANK:
        raise InvalidArgument(f"{field} has rank {value.ndim}; it must be at most {MAX_RANK}")
    if not from_torch:
        return HostTensor(name, value.view(STORAGE[name].newbyteorder(value.dtype.byteorder)))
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


def scalar_like(number: complex, tensor: Tensor) -> Tensor:
    """A Python number in the dtype of the tensor that it meets."""
    name = dtype_name(tensor.dtype)
    kind = STORAGE[name].kind if name in _NATIVE else "f"
    if kind in "iu":
        limits = np.iinfo(STORAGE[name])
        fits = isinstance(number, int) and limits.min <= number <= limits.max
    else:
        fits = not isinstance(number, complex) or name.startswith("complex")
    if not fits:
        raise InvalidArgument(f"the number {number} does not fit {name}, the other operand's dtype")
    if is_torch(tensor) or getattr(tensor, "from_torch", False):
        torch = sys.modules["torch"]
        return torch.tensor(number, dtype=getattr(torch, name))
    return np.array(number, tensor.dtype)
