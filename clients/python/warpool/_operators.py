"""The operators, under PyTorch's names for them and their arguments."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeAlias

from ._reports import Result
from ._request import Job
from ._tensors import Tensor, scalar_like

Extent: TypeAlias = int | Sequence[int]


def _paired(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    numbers = (bool, int, float, complex)
    if type(second) in numbers and hasattr(first, "dtype"):
        return first, scalar_like(second, first)
    if type(first) in numbers and hasattr(second, "dtype"):
        return scalar_like(first, second), second
    return first, second


class Operators(ABC):
    """Each operator takes any further key of a job, such as `strategy`, `override` or `mode`, and `keep`."""

    @abstractmethod
    def run(self, job: Job = None, /, *inputs: Tensor, keep: bool = False, **keys: Any) -> Result: ...

    def max_pool3d(
        self,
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
        values, indices = self.run("max_pool3d", input, **keys).outputs
        return (values, indices) if return_indices else values

    def max_pool2d(
        self,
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
        values, indices = self.run("max_pool2d", input, **keys).outputs
        return (values, indices) if return_indices else values

    def div(self, input: Tensor, other: Tensor, **keys: Any) -> Tensor:
        """The quotient, which for integers is the floor."""
        return self.run("div", *_paired(input, other), **keys).outputs[0]

    def add(self, input: Tensor, other: Tensor, **keys: Any) -> Tensor:
        """The sum. Integers wrap."""
        return self.run("add", *_paired(input, other), **keys).outputs[0]

    def maximum(self, input: Tensor, other: Tensor, **keys: Any) -> Tensor:
        """The greater of each pair. A NaN wins."""
        return self.run("maximum", *_paired(input, other), **keys).outputs[0]

    def select(self, condition: Tensor, input: Tensor, other: Tensor, **keys: Any) -> Tensor:
        """`input` where `condition` holds, and `other` elsewhere."""
        return self.run("select", condition, *_paired(input, other), **keys).outputs[0]

    where = select
