"""The pooling operators. Each function serves the 2-D operator and the 3-D one, which `Pooling` names."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeAlias

import numpy as np

from ._errors import InvalidArgument
from ._tensors import Tensor

Extent: TypeAlias = int | Sequence[int]
OutputSize: TypeAlias = int | Sequence[int | None]

_Arguments = ParamSpec("_Arguments")


class _Operator(NamedTuple):
    device: Pooling
    name: str
    axes: int

    def __call__(self, /, *inputs: Tensor, **keys: Any) -> list[Tensor]:
        return self.device._apply(self.name, *inputs, **keys)


def _shape_of(value: Tensor, field: str = "input") -> list[int]:
    """`value` is a tensor in any form, or a shape."""
    if isinstance(value, Sequence) and all(isinstance(extent, Integral) for extent in value):
        return [int(extent) for extent in value]
    if not isinstance(value, Mapping):
        return list(np.shape(value))
    if "shape" not in value:
        raise InvalidArgument(f"{field} has no shape, which this operator needs; state it")
    return list(value["shape"])


def _output_size(op: _Operator, input: Tensor, given: OutputSize) -> OutputSize:
    """None keeps an axis of the input as it is."""
    if not isinstance(given, Sequence) or all(size is not None for size in given):
        return given
    extents = _shape_of(input)[-op.axes :]
    if len(given) != len(extents):
        raise InvalidArgument(f"output_size is {list(given)}; with None, it must have {len(extents)} values")
    return [extent if size is None else size for size, extent in zip(given, extents, strict=True)]


def _window(kernel_size: Extent, stride: Extent | None, padding: Extent, ceil_mode: bool) -> dict[str, Any]:
    return {"kernel_size": kernel_size, "stride": stride, "padding": padding, "ceil_mode": ceil_mode}


def _max_pool(
    op: _Operator,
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
    values, indices = op(input, **keys, **_window(kernel_size, stride, padding, ceil_mode), dilation=dilation)
    return (values, indices) if return_indices else values


def _avg_pool(
    op: _Operator,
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
    keys |= _window(kernel_size, stride, padding, ceil_mode)
    return op(input, **keys, count_include_pad=count_include_pad, divisor_override=divisor_override)[0]


def _adaptive_max_pool(
    op: _Operator, /, input: Tensor, output_size: OutputSize, return_indices: bool = True, **keys: Any
) -> Any:
    """Returns `(values, indices)`, or the values alone. None in `output_size` keeps that axis."""
    values, indices = op(input, output_size=_output_size(op, input, output_size), **keys)
    return (values, indices) if return_indices else values


def _adaptive_avg_pool(op: _Operator, /, input: Tensor, output_size: OutputSize, **keys: Any) -> Tensor:
    """The average of each window. None in `output_size` keeps that axis."""
    return op(input, output_size=_output_size(op, input, output_size), **keys)[0]


def _max_pool_backward(
    op: _Operator,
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
        raise InvalidArgument(
            f"indices is missing; {op.name} needs the forward's, by keyword or after ceil_mode"
        )
    keys |= _window(kernel_size, stride, padding, ceil_mode)
    return op(grad_output, indices, shape=_shape_of(input), **keys, dilation=dilation)[0]


def _avg_pool_backward(
    op: _Operator,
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
    return _avg_pool(op, grad_output, *window, shape=_shape_of(input), **keys)


def _adaptive_keys(op: _Operator, grad: Tensor, input: Tensor, given: OutputSize | None) -> dict[str, Any]:
    size = _shape_of(grad, "grad_output")[-op.axes :] if given is None else _output_size(op, input, given)
    return {"shape": _shape_of(input), "output_size": size}


def _adaptive_max_pool_backward(
    op: _Operator,
    /,
    grad_output: Tensor,
    input: Tensor,
    indices: Tensor,
    *,
    output_size: OutputSize | None = None,
    **keys: Any,
) -> Tensor:
    """The gradient of `input`, for which its shape is enough. `grad_output` tells the output's size."""
    return op(grad_output, indices, **keys | _adaptive_keys(op, grad_output, input, output_size))[0]


def _adaptive_avg_pool_backward(
    op: _Operator, /, grad_output: Tensor, input: Tensor, output_size: OutputSize | None = None, **keys: Any
) -> Tensor:
    """The gradient of `input`, for which its shape is enough. `grad_output` tells the output's size."""
    return op(grad_output, **keys | _adaptive_keys(op, grad_output, input, output_size))[0]


def _method(
    function: Callable[Concatenate[_Operator, _Arguments], Any], axes: int
) -> Callable[Concatenate[Pooling, _Arguments], Any]:
    """Unlike a partialmethod, it keeps a name, a docstring and typed parameters."""
    name = function.__name__.removeprefix("_").replace("pool", f"pool{axes}d")

    def method(self: Pooling, /, *arguments: _Arguments.args, **keys: _Arguments.kwargs) -> Any:
        return function(_Operator(self, name, axes), *arguments, **keys)

    signature = inspect.signature(function)
    op, *others = signature.parameters.values()
    parameters = [op.replace(name="self", annotation="Pooling"), *others]
    method.__name__, method.__qualname__, method.__doc__ = name, f"Pooling.{name}", function.__doc__
    vars(method)["__signature__"] = signature.replace(parameters=parameters)
    return method


class Pooling(ABC):
    """The forwards take the arguments of `torch.nn.functional`, and the backwards those of ATen."""

    @abstractmethod
    def _apply(self, op: str, /, *inputs: Tensor, keep: bool = False, **keys: Any) -> list[Tensor]: ...

    max_pool2d = _method(_max_pool, 2)
    max_pool3d = _method(_max_pool, 3)
    avg_pool2d = _method(_avg_pool, 2)
    avg_pool3d = _method(_avg_pool, 3)
    adaptive_max_pool2d = _method(_adaptive_max_pool, 2)
    adaptive_max_pool3d = _method(_adaptive_max_pool, 3)
    adaptive_avg_pool2d = _method(_adaptive_avg_pool, 2)
    adaptive_avg_pool3d = _method(_adaptive_avg_pool, 3)
    max_pool2d_backward = _method(_max_pool_backward, 2)
    max_pool3d_backward = _method(_max_pool_backward, 3)
    avg_pool2d_backward = _method(_avg_pool_backward, 2)
    avg_pool3d_backward = _method(_avg_pool_backward, 3)
    adaptive_max_pool2d_backward = _method(_adaptive_max_pool_backward, 2)
    adaptive_max_pool3d_backward = _method(_adaptive_max_pool_backward, 3)
    adaptive_avg_pool2d_backward = _method(_adaptive_avg_pool_backward, 2)
    adaptive_avg_pool3d_backward = _method(_adaptive_avg_pool_backward, 3)
