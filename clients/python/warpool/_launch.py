"""A launch's arguments, and what stands for each on the wire."""

import ctypes
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._errors import InvalidArgument
from ._kernel import Kernel
from ._numbers import is_number, plain
from ._resident import Resident
from ._tensors import Tensor, is_torch_dtype, stated_type, type_of

_MOST_NUMBER_BITS = 128  # no float32 is greater


class Out:
    """A tensor for the kernel to write. It starts as zeros, which a checked launch may not read."""

    def __init__(self, shape: Any, dtype: Any) -> None:
        self.dtype, self.shape = stated_type(shape, dtype)
        self._from_torch = is_torch_dtype(dtype)

    def __repr__(self) -> str:
        return f"warpool.Out({self.shape}, {self.dtype!r})"


@dataclass(frozen=True, eq=False)
class InOut:
    """A copy of a tensor, for the kernel to read and write. The tensor itself stays as it is."""

    tensor: Tensor


def _number(value: Any, field: str) -> Any:
    """The daemon reads as text what JSON cannot carry."""
    number = plain(value)
    if isinstance(number, int):
        if number.bit_length() > _MOST_NUMBER_BITS:
            raise InvalidArgument(f"{field} is a huge integer, which fits no parameter")
        return number if -(2**63) <= number < 2**63 else str(number)
    if isinstance(number, float):
        return number if math.isfinite(number) else str(number)
    raise InvalidArgument(f"{field} is the complex number {number}, which fits no parameter")


def _is_raw(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.void):
        return value.dtype.names is not None and not value.dtype.hasobject
    return isinstance(value, bytes | bytearray | memoryview | ctypes.Structure)


class Arguments:
    """`params` holds the request's `arguments`, which refer to `inputs` by position."""

    def __init__(self, kernel: Kernel, values: Sequence[Any], keys: Mapping[str, Any]) -> None:
        self.inputs: list[Tensor] = []
        self.has_torch = False
        names = [parameter.name for parameter in kernel.parameters]
        if len(values) != len(names):
            raise InvalidArgument(
                f"{kernel.entry} takes {len(names)} arguments ({', '.join(names)}), not {len(values)}"
            )
        described = [
            self._argument(value, f"argument {name or i}")
            for i, (name, value) in enumerate(zip(names, values, strict=True))
        ]
        self.params = {"grid": 1, **keys, "arguments": described}
        if is_number(keys.get("tiling_key")):
            self.params["tiling_key"] = _number(keys["tiling_key"], "tiling_key")

    def _argument(self, value: Any, field: str) -> Any:
        if value is None:
            return None
        if is_number(value):
            return _number(value, field)
        if isinstance(value, list | tuple):
            return [self._tensor(item, f"{field}[{i}]") for i, item in enumerate(value)]
        return self._tensor(value, field)

    def _tensor(self, value: Any, field: str) -> dict[str, Any]:
        if isinstance(value, Out):
            self.has_torch |= value._from_torch
            return {"out": {"dtype": value.dtype, "shape": value.shape}}
        form, value = ("inout", value.tensor) if isinstance(value, InOut) else ("input", value)
        if _is_raw(value):
            value = np.frombuffer(value.tobytes() if hasattr(value, "tobytes") else bytes(value), np.uint8)
        elif is_number(value) or value is None:
            raise InvalidArgument(f"{field} is {value!r}; it must be a tensor, such as a NumPy array")
        elif not isinstance(value, Resident | Mapping):
            type_of(value, field)  # so that a refusal names the argument
        self.inputs.append(value)
        return {form: len(self.inputs) - 1}
