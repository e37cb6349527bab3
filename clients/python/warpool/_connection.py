"""A connection through libwarpool, for one thread at a time."""

import itertools
import json
import math
import os
from collections.abc import Mapping, Sequence
from ctypes import c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidArgument, NoMemory, error_for
from ._library import CCompileOptions, CError, COptions, CTensor, CTiling, Owner, checked, library
from ._tensors import STORAGE, HostTensor

_sockets: set[int] = set()  # of the open connections
_MAX_MS = 2**31 - 1


def _close_inherited_sockets() -> None:
    """A forked child cannot use them, and would keep a dead parent's tensors in the daemon."""
    while _sockets:
        os.close(_sockets.pop())


os.register_at_fork(after_in_child=_close_inherited_sockets)


class _View:
    def __init__(self, owner: Owner, address: int, dtype: str, shape: Sequence[int]) -> None:
        self._owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "typestr": STORAGE[dtype].str,
            "shape": tuple(shape),
        }


def _array_at(owner: Owner, address: int, dtype: str, shape: Sequence[int]) -> NDArray[Any]:
    if 0 in shape:
        return np.empty(shape, STORAGE[dtype])
    array = np.asarray(_View(owner, address, dtype, shape))
    return array if array.flags.aligned else array.copy()


def _described(tensor: HostTensor) -> CTensor:
    bits = tensor.bits
    return CTensor(tensor.dtype.encode(), bits.ndim, bits.shape, bits.ctypes.data, bits.nbytes)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"{value!r} is no number, text, list or mapping")


_ENCODER = json.JSONEncoder(default=_plain, allow_nan=False)


def encode(params: object) -> bytes:
    try:
        return _ENCODER.encode(params).encode()
    except (TypeError, ValueError) as problem:
        raise InvalidArgument(f"the request cannot be sent: {problem}") from None


class Reply:
    def __init__(self, pointer: int) -> None:
        self._owner = Owner(pointer, library().warpool_reply_free)

    def body(self) -> Any:
        """Reading it takes longer than a small job does."""
        text = library().warpool_reply_json(self._owner.pointer)
        if text is None:
            raise NoMemory("no memory for a reply")
        return json.loads(text.decode())

    def tensor(self, path: str) -> HostTensor:
        """Once for each path. The array holds its own memory, and none of the reply's other tensors."""
        found, error = CTensor(), CError()
        if library().warpool_reply_tensor(self._owner.pointer, path.encode(), found, error):
            raise error.exception()
        dtype = found.dtype.decode()
        buffer = library().warpool_reply_take(self._owner.pointer, found)
        owner = Owner(buffer, library().warpool_buffer_free) if buffer else self._owner
        bits = _array_at(owner, found.data, dtype, found.shape[: found.rank])
        return HostTensor(dtype, bits if buffer else bits.copy())

    def outputs(self) -> list[HostTensor]:
        paths = (f"outputs.{i}" for i in itertools.count())
        return [self.tensor(path) for path in itertools.takewhile(self._has_tensor, paths)]

    def _has_tensor(self, path: str) -> bool:
        return bool(library().warpool_reply_text(self._owner.pointer, f"{path}.dtype".encode(), c_size_t()))


class Connection:
    def __init__(self, options: COptions) -> None:
        self._library = library()
        self._client = checked(self._library.warpool_connect, options)
        self._socket = self._library.warpool_descriptor(self._client)
        _sockets.add(self._socket)

    def cancel_on(self, descriptor: int) -> None:
        self._library.warpool_cancel_on(self._client, descriptor)

    def close(self) -> None:
        _sockets.discard(self._socket)
        self._library.warpool_close(self._client)

    def call(
        self,
        method: str,
        params: bytes,
        tensors: Sequence[HostTensor] = (),
        kernel: Owner | None = None,
        compiling: CCompileOptions | None = None,
        tiling: CTiling | None = None,
    ) -> Reply:
        """`compiling` is for jobs whose `source` names a file, and `tiling` for `check`."""
        packed = [tensor if tensor.is_packed else self._pack(tensor) for tensor in tensors]
        described = (CTensor * len(packed))(*map(_described, packed))
        request = checked(
            self._library.warpool_kernel_request,
            kernel.pointer if kernel else None,
            method.encode(),
            params,
            described,
            len(packed),
        )
        pointer, error = c_void_p(), CError()
        failed = False
        if compiling:
            failed = self._library.warpool_request_compile(self._client, request, compiling, pointer, error)
        if not failed and tiling:
            failed = self._library.warpool_check(self._client, request, tiling, pointer, error)
        elif not failed:
            failed = self._library.warpool_call(self._client, request, pointer, error)
        self._library.warpool_request_free(request)
        if not pointer.value:
            raise error.exception()
        reply = Reply(pointer.value)
        if failed:
            raise error_for(**reply.body())
        return reply

    def check_workload(self, workload: Owner) -> None:
        error = CError()
        if self._library.warpool_workload_check(self._client, workload.pointer, error):
            raise error.exception()

    def allocate(self, dtype: str, shape: Sequence[int]) -> HostTensor:
        """In shared memory, where there is any to be had."""
        size = math.prod(shape) * STORAGE[dtype].itemsize
        buffer = checked(self._library.warpool_buffer_new, self._client, size)
        owner = Owner(buffer, self._library.warpool_buffer_free)
        return HostTensor(dtype, _array_at(owner, self._library.warpool_buffer_data(buffer), dtype, shape))

    def _pack(self, tensor: HostTensor) -> HostTensor:
        """Reorders straight into shared memory, so that this is the only copy."""
        packed = self.allocate(tensor.dtype, tensor.bits.shape)
        np.copyto(packed.bits, tensor.bits)
        return packed


def milliseconds(field: str, seconds: float | None) -> int:
    if seconds is not None and not seconds > 0:
        raise InvalidArgument(f"{field} is {seconds}; it must be a positive number of seconds")
    return math.ceil(min((seconds or 0) * 1000, _MAX_MS))
