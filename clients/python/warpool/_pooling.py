"""The pooling operators. Each function serves the 2-D operator and the 3-D one, which `Pooling` names."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, Concatenate, ParamSpec, TypeAlias

import numpy as np

from ._errors import InvalidArgument
from ._reports import Result
from ._request import Job
from ._tensors import Tensor

Extent: TypeAlias = int | Sequence[int]
OutputSize: TypeAlias = int | Sequence[int | None]

_Arguments = ParamSpec("_Arguments")


def _shape_of(value: Tensor, field: str) -> list[int]:
    """`value` is a tensor in any form, or a shape."""
    if isinstance(value, Sequence) and all(isinstance(extent, Integral) for extent in value):
        return [int(extent) for extent in value]
    if not isinstance(value, Mapping):
        return list(np.shape(value))
    if "shape" not in value:
        raise InvalidArgument(f"{field} has no shape, which this operator needs; state it")
    return list(value["shape"])


def _last_extents(op: str, value: Tensor, field: str) -> list[int]:
    return _shape_of(value, field)[-2 if "2d" in op else -3 :]


def _output_size(op: str, input: Tensor, given: OutputSize) -> OutputSize:
    """None keeps an axis of the input as it is."""
    if not isinstance(given, Sequence) or all(size is not None for size in given):
        return given
    extents = _last_extents(op, input, "input")
    if len(given) != len(extents):
        raise InvalidArgument(f"output_size is {list(given)}; with None, it must have {len(extents)} values")
    return [extent if size is None else size for size, extent in zip(given, extents, strict=True)]


def _maxima(result: Result, return_indices: bool) -> Any:
    values, indices = result.outputs
    return (values, indices) if return_indices else values


def _max_pool(
    self: Pooling,
    op: str,
    /,
    input: Tensor,
    kernel_size: Extent,
    stride: Extent | None = None,
    padding: Extent = 0,
    dilation: Extent = 1,
    ceil_mode: bool = False,
    return_indices: bool = True,
    **keys: Any,
) -> Any:
    """Returns `(values, indices)`, or the values alone without `return_indices`."""
    keys.update(
        kernel_size=kernel_size, stride=stride, padding=padding, dilation=dilation, ceil_mode=ceil_mode
    )
    return _maxima(self.run(op, input, **keys), return_indices)


def _avg_pool(
    self: Pooling,
    op: str,
    /,
    input: Tensor,
    kernel_size: Extent,
    stride: Extent | None = None,
    padding: Extent = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
    **keys: Any,
) -> Tensor:
    """The average of each window."""
    keys.update(kernel_size=kernel_size, stride=stride, padding=padding, ceil_mode=ceil_mode)
    keys.update(count_include_pad=count_include_pad, divisor_override=divisor_override)
    return self.run(op, input, **keys).outputs[0]


def _adaptive_max_pool(
    self: Pooling,
    op: str,
    /,
    input: Tensor,
    output_size: OutputSize,
    return_indices: bool = True,
    **keys: Any,
) -> Any:
    """Returns `(values, indices)`, or the values alone. None in `output_size` keeps that axis."""
    result = self.run(op, input, output_size=_output_size(op, input, output_size), **keys)
    return _maxima(result, return_indices)


def _adaptive_avg_pool(
    self: Pooling, op: str, /, input: Tensor, output_size: OutputSize, **keys: Any
) -> Tensor:
    """The average of each window. None in `output_size` keeps that axis."""
    return self.run(op, input, output_size=_output_size(op, input, output_size), **keys).outputs[0]


def _max_pool_backward(
    self: Pooling,
    op: str,
    /,
    grad_output: Tensor,
    input: Tensor,
    kernel_size: Extent,
    stride: Extent | None = None,
    padding: Extent = 0,
    dilation: Extent = 1,
    ceil_mode: bool = False,
    indices: Tensor | None = None,
    **keys: Any,
) -> Tensor:
    """The gradient of `input`, for which its shape is enough. `indices` are the forward's."""
    if indices is None:
        raise InvalidArgument(f"indices is missing; {op} needs the forward's, by keyword or after ceil_mode")
    keys.update(
        kernel_size=kernel_size, stride=stride, padding=padding, dilation=dilation, ceil_mode=ceil_mode
    )
    return self.run(op, grad_output, indices, shape=_shape_of(input, "input"), **keys).outputs[0]


def _avg_pool_backward(
    self: Pooling,
    op: str,
    /,
    grad_output: Tensor,
    input: Tensor,
    kernel_size: Extent,
    stride: Extent | None = None,
    padding: Extent = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
    **keys: Any,
) -> Tensor:
    """The gradient of `input`, for which its shape is enough."""
    window = (kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
    return _avg_pool(self, op, grad_output, *window, shape=_shape_of(input, "input"), **keys)


def _adaptive_keys(op: str, grad_output: Tensor, input: Tensor, given: OutputSize | None) -> dict[str, Any]:
    size = _last_extents(op, grad_output, "grad_output") if given is None else _output_size(op, input, given)
    return {"shape": _shape_of(input, "input"), "output_size": size}


def _adaptive_max_pool_backward(
    self: Pooling,
    op: str,
    /,
    grad_output: Tensor,
    input: Tensor,
    indices: Tensor,
    *,
    output_size: OutputSize | None = None,
    **keys: Any,
) -> Tensor:
    """The gradient of `input`, for which its shape is enough. `grad_output` tells the output's size."""
    keys.update(_adaptive_keys(op, grad_output, input, output_size))
    return self.run(op, grad_output, indices, **keys).outputs[0]


def _adaptive_avg_pool_backward(
    self: Pooling,
    op: str,
    /,
    grad_output: Tensor,
    input: Tensor,
    output_size: OutputSize | None = None,
    **keys: Any,
) -> Tensor:
    """The gradient of `input`, for which its shape is enough. `grad_output` tells the output's size."""
    keys.update(_adaptive_keys(op, grad_output, input, output_size))
    return self.run(op, grad_output, **keys).outputs[0]


def _method(
    op: str, function: Callable[Concatenate[Pooling, str, _Arguments], Any]
) -> Callable[Concatenate[Pooling, _Arguments], Any]:
    """Unlike a partialmethod, it keeps a name, a docstring and typed parameters."""

    def method(self: Pooling, /, *arguments: _Arguments.args, **keys: _Arguments.kwargs) -> Any:
        return function(self, op, *arguments, **keys)

    signature = inspect.signature(function)
    parameters = [parameter for name, parameter in signature.parameters.items() if name != "op"]
    method.__name__, method.__qualname__, method.__doc__ = op, f"Pooling.{op}", function.__doc__
    vars(method)["__signature__"] = signature.replace(parameters=parameters)
    return method


class Pooling(ABC):
    """The forwards take the arguments of `torch.nn.functional`, and the backwards those of ATen."""

    @abstractmethod
    def run(self, job: Job = None, /, *inputs: Tensor, keep: bool = False, **keys: Any) -> Result: ...

    max_pool2d = _method("max_pool2d", _max_pool)
    max_pool3d = _method("max_pool3d", _max_pool)
    avg_pool2d = _method("avg_pool2d", _avg_pool)
    avg_pool3d = _method("avg_pool3d", _avg_pool)
    adaptive_max_pool2d = _method("adaptive_max_pool2d", _adaptive_max_pool)
    adaptive_max_pool3d = _method("adaptive_max_pool3d", _adaptive_max_pool)
    adaptive_avg_pool2d = _method("adaptive_avg_pool2d", _adaptive_avg_pool)
    adaptive_avg_pool3d = _method("adaptive_avg_pool3d", _adaptive_avg_pool)
    max_pool2d_backward = _method("max_pool2d_backward", _max_pool_backward)
    max_pool3d_backward = _method("max_pool3d_backward", _max_pool_backward)
    avg_pool2d_backward = _method("avg_pool2d_backward", _avg_pool_backward)
    avg_pool3d_backward = _method("avg_pool3d_backward", _avg_pool_backward)
    adaptive_max_pool2d_backward = _method("adaptive_max_pool2d_backward", _adaptive_max_pool_backward)
    adaptive_max_pool3d_backward = _method("adaptive_max_pool3d_backward", _adaptive_max_pool_backward)
    adaptive_avg_pool2d_backward = _method("adaptive_avg_pool2d_backward", _adaptive_avg_pool_backward)
    adaptive_avg_pool3d_backward = _method("adaptive_avg_pool3d_backward", _adaptive_avg_pool_backward)
