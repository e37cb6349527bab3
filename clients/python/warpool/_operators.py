"""The operators, under PyTorch's names for them and their arguments."""

from typing import Any

from ._division import BY_DTYPE, division_operands
from ._errors import InvalidArgument
from ._numbers import is_number, paired
from ._pooling import Pooling
from ._tensors import Tensor


class Operators(Pooling):
    """Each operator takes any further key of a job, such as `strategy`, `source` or `mode`, and `keep`."""

    def div(
        self, input: Tensor, other: Tensor, *, rounding_mode: str | None = BY_DTYPE, **keys: Any
    ) -> Tensor:
        """The quotient. That of integers is the floor, or with `rounding_mode=None` a float32."""
        return self._apply("div", *division_operands(input, other, rounding_mode), **keys)[0]

    def add(self, input: Tensor, other: Tensor, *, alpha: complex = 1, **keys: Any) -> Tensor:
        """The sum. Integers wrap."""
        if not is_number(alpha) or alpha != 1:
            raise InvalidArgument(
                f"alpha is {alpha!r}, but the device's add does not scale; pass other * alpha as other"
            )
        return self._apply("add", *paired(input, other), **keys)[0]

    def maximum(self, input: Tensor, other: Tensor, **keys: Any) -> Tensor:
        """The greater of each pair. A NaN wins."""
        return self._apply("maximum", *paired(input, other), **keys)[0]

    def select(self, condition: Tensor, input: Tensor, other: Tensor, **keys: Any) -> Tensor:
        """`input` where `condition` holds, and `other` elsewhere."""
        return self._apply("select", condition, *paired(input, other), **keys)[0]

    where = select
