"""Tensors that stay in the daemon."""

import contextlib
import weakref
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ._connection import encode
from ._errors import Disconnected, InvalidArgument, NotFound
from ._tensors import Tensor, from_host
from ._worker import Worker


def _free(worker: Worker, name: bytes) -> None:
    with contextlib.suppress(Disconnected):  # it went with the connection
        worker.submit(lambda connection: connection.call("free", name))


class Resident:
    """A tensor in the daemon, from `Device.put` or `keep=True`. It is freed when it is dropped."""

    def __init__(
        self,
        device: object,
        worker: Worker,
        described: Mapping[str, Any],
        from_torch: bool,
        innermost_channels: int | None = None,
    ) -> None:
        self.dtype: str = described["dtype"]
        self.shape: tuple[int, ...] = tuple(described["shape"])
        self.from_torch = from_torch
        self._innermost_channels = innermost_channels  # of the tensor that it is a copy of
        self._id: int = described["id"]
        self._device = device  # which would close if it were dropped
        self._worker = worker
        self._finalizer = weakref.finalize(self, _free, worker, encode({"id": self._id}))

    def get(self) -> Tensor:
        """A copy of the data: a PyTorch tensor if it came from one, and otherwise an array."""
        return self._fetch(self.from_torch)

    def free(self) -> None:
        """Frees it now. Jobs that are already submitted can still use it."""
        self._finalizer()

    def _fetch(self, as_torch: bool) -> Tensor:
        name = encode({"id": self._reference(self._worker, "the tensor")["id"]})
        return from_host(
            self._worker.call(lambda connection: connection.call("get", name).tensor("")), as_torch
        )

    def _reference(self, worker: Worker, field: str) -> dict[str, Any]:
        if worker is not self._worker:
            raise InvalidArgument(f"{field} is resident on another device; pass its get() instead")
        if not self._finalizer.alive:
            raise NotFound(f"{field} was freed")
        return {"id": self._id, "dtype": self.dtype, "shape": self.shape}

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a resident tensor cannot be read without a copy")
        return np.asarray(self._fetch(as_torch=False), dtype)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a resident tensor cannot be copied or pickled; use its get()")

    def __repr__(self) -> str:
        return (
            f"<warpool.Resident {self.dtype} {list(self.shape)}{'' if self._finalizer.alive else ', freed'}>"
        )
