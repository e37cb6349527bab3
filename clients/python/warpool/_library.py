"""The declarations of warpool.h, for ctypes."""

import ctypes
import functools
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._errors import Error, error_for

LIBRARY = Path(__file__).parent / "lib" / "libwarpool.so"
MAX_RANK = 8
MAX_TILING_BYTES = 256 << 20


class CError(ctypes.Structure):
    _fields_ = (("status", c_int), ("code", c_char * 32), ("message", c_char * 640))

    def exception(self) -> Error:
        return error_for(self.code.decode(errors="replace"), self.message.decode(errors="replace"))


class CTensor(ctypes.Structure):
    _fields_ = (
        ("dtype", c_char_p),
        ("rank", c_int),
        ("shape", c_int64 * MAX_RANK),
        ("data", c_void_p),
        ("bytes", c_size_t),
    )


class COptions(ctypes.Structure):
    _fields_ = (
        ("address", c_char_p),
        ("daemon_path", c_char_p),
        ("daemon_listen", c_char_p),
        ("token", c_char_p),
        ("token_file", c_char_p),
        ("ca_file", c_char_p),
        ("connect_timeout_ms", c_int),
        ("reply_timeout_ms", c_int),
        ("inline_bytes", c_int64),
        ("shared_bytes", c_int64),
    )


class CCompileOptions(ctypes.Structure):
    _fields_ = (
        ("entry", c_char_p),
        ("include_dirs", POINTER(c_char_p)),
        ("defines", POINTER(c_char_p)),
        ("clang", POINTER(c_char_p)),
    )


class CTiling(ctypes.Structure):
    _fields_ = (("data", c_char_p), ("bytes", c_size_t), ("name", c_char_p), ("line", c_int))


class CParameter(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("dtype", c_char_p), ("is_pointer", c_bool))


class CBytes(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("bytes", c_size_t))

    def copy(self) -> bytes:
        return ctypes.string_at(self.data, self.bytes)


class CKernelInfo(ctypes.Structure):
    _fields_ = (
        ("entry", c_char_p),
        ("is_mixed", c_bool),
        ("parameter_count", c_size_t),
        ("parameters", POINTER(CParameter)),
        ("files", POINTER(c_char_p)),
        ("fast", CBytes),
        ("checked", CBytes),
        ("image", CBytes),
    )


class Owner:
    """Frees a pointer when the last object that needs it goes."""

    def __init__(self, pointer: int, free: Callable[[int], None]) -> None:
        self.pointer = pointer
        self._free = free

    def __del__(self) -> None:
        self._free(self.pointer)


_ERROR, _REPLY = POINTER(CError), POINTER(c_void_p)
_SIGNATURES: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "warpool_connect": (c_void_p, POINTER(COptions), _ERROR),
    "warpool_close": (None, c_void_p),
    "warpool_descriptor": (c_int, c_void_p),
    "warpool_cancel_on": (None, c_void_p, c_int),
    "warpool_compile": (c_void_p, c_char_p, POINTER(CCompileOptions), POINTER(c_char_p), _ERROR),
    "warpool_kernel_describe": (POINTER(CKernelInfo), c_void_p),
    "warpool_kernel_load": (c_void_p, c_char_p, c_size_t, _ERROR),
    "warpool_kernel_free": (None, c_void_p),
    "warpool_kernel_request": (c_void_p, c_void_p, c_char_p, c_char_p, POINTER(CTensor), c_size_t, _ERROR),
    "warpool_request_compile": (c_int, c_void_p, c_void_p, POINTER(CCompileOptions), _REPLY, _ERROR),
    "warpool_request_free": (None, c_void_p),
    "warpool_call": (c_int, c_void_p, c_void_p, _REPLY, _ERROR),
    "warpool_check": (c_int, c_void_p, c_void_p, POINTER(CTiling), _REPLY, _ERROR),
    "warpool_buffer_new": (c_void_p, c_void_p, c_size_t, _ERROR),
    "warpool_buffer_data": (c_void_p, c_void_p),
    "warpool_buffer_free": (None, c_void_p),
    "warpool_reply_text": (c_void_p, c_void_p, c_char_p, POINTER(c_size_t)),
    "warpool_reply_tensor": (c_int, c_void_p, c_char_p, POINTER(CTensor), _ERROR),
    "warpool_reply_take": (c_void_p, c_void_p, POINTER(CTensor)),
    "warpool_reply_json": (c_char_p, c_void_p),
    "warpool_reply_free": (None, c_void_p),
    "warpool_workload_read": (c_void_p, c_char_p, _ERROR),
    "warpool_workload_of": (c_void_p, c_char_p, _ERROR),
    "warpool_workload_check": (c_int, c_void_p, c_void_p, _ERROR),
    "warpool_workload_json": (c_void_p, c_void_p),
    "warpool_workload_free": (None, c_void_p),
    "free": (None, c_void_p),
}


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(LIBRARY))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def checked(function: Any, *arguments: object) -> int:
    """Calls a function that returns NULL on failure."""
    error = CError()
    pointer: int | None = function(*arguments, error)
    if not pointer:
        raise error.exception()
    return pointer
