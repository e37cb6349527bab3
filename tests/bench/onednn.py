"""oneDNN 3 through its C interface, from the Python environment's own `lib` folder."""

import ctypes
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from pathlib import Path

import torch

from . import jobs
from .harness import BenchError, Job, Runner

_PATH = Path(sys.prefix) / "lib/libdnnl.so.3"
_library = ctypes.CDLL(str(_PATH)) if _PATH.exists() else None

# From dnnl_types.h.
_UNIMPLEMENTED, _CPU, _IN_ORDER, _FORWARD_TRAINING, _POOLING_MAX, _QUERY_WORKSPACE = 3, 1, 1, 64, 0x1FF, 135
_FORWARD_INFERENCE, _AVERAGE_WITH_PADDING, _AVERAGE = 96, 0x2FF, 0x3FF
_SOURCE, _SECOND_SOURCE, _DESTINATION, _WORKSPACE = 1, 2, 17, 64
_BLOCK, _BLOCKED_TAG = (16, 121) if torch.backends.cpu.get_cpu_capability() == "AVX512" else (8, 142)
_DATA_TYPES = {torch.float16: 1, torch.bfloat16: 2, torch.float32: 3}
_BINARY_ALGORITHMS = {"add": 0x1FFF0, "maximum": 0x1FFF2, "div": 0x1FFF4}


class _Argument(ctypes.Structure):
    _fields_ = (("role", c_int), ("memory", c_void_p))


def _call(name: str, *arguments: object) -> None:
    status = getattr(_library, f"dnnl_{name}")(*arguments)
    if status:
        raise (NotImplementedError if status == _UNIMPLEMENTED else BenchError)(f"dnnl_{name} gave {status}")


def _new(name: str, *arguments: object) -> c_void_p:
    handle = c_void_p()
    _call(name, byref(handle), *arguments)
    return handle


def _dims(extents: Iterable[int]) -> ctypes.Array[c_int64]:
    return (c_int64 * 12)(*extents)


def _layout(tensor: torch.Tensor) -> c_void_p:
    extents, strides = _dims(tensor.shape), _dims(tensor.stride())
    return _new("memory_desc_create_with_strides", tensor.ndim, extents, _DATA_TYPES[tensor.dtype], strides)


def _blocked_layout(tensor: torch.Tensor, channels: int) -> c_void_p:
    extents = _dims((tensor.shape[0], channels, *tensor.shape[2:5]))
    return _new("memory_desc_create_with_tag", 5, extents, _DATA_TYPES[tensor.dtype], _BLOCKED_TAG)


def _runner(
    describe: Callable[[c_void_p], c_void_p],
    tensors: Mapping[int, torch.Tensor],
    layout_of: Callable[[torch.Tensor], c_void_p] = _layout,
) -> Runner | None:
    if not _library:
        return None
    engine = _new("engine_create", _CPU, c_size_t(0))
    try:
        description = describe(engine)
    except NotImplementedError:
        return None
    buffers = {role: (layout_of(tensor), tensor) for role, tensor in tensors.items()}
    _library.dnnl_primitive_desc_query_md.restype = c_void_p
    _library.dnnl_memory_desc_get_size.restype = c_size_t
    workspace = c_void_p(_library.dnnl_primitive_desc_query_md(description, _QUERY_WORKSPACE, 0))
    if size := _library.dnnl_memory_desc_get_size(workspace):
        buffers[_WORKSPACE] = (workspace, torch.zeros(size, dtype=torch.uint8))
    arguments = (_Argument * len(buffers))()
    for i, (role, (layout, tensor)) in enumerate(buffers.items()):
        arguments[i] = _Argument(role, _new("memory_create", layout, engine, c_void_p(tensor.data_ptr())))
    primitive, stream = _new("primitive_create", description), _new("stream_create", engine, _IN_ORDER)

    def run() -> None:
        _call("primitive_execute", primitive, stream, len(buffers), arguments)
        _call("stream_wait", stream)

    return run


def version() -> str | None:
    if not _library:
        return None
    _library.dnnl_version.restype = POINTER(c_int)
    return ".".join(map(str, _library.dnnl_version()[:3]))


def _pool(
    job: Job, source: torch.Tensor, target: torch.Tensor, layout_of: Callable[[torch.Tensor], c_void_p]
) -> Runner | None:
    """A max pool also records each maximum's offset in its window: less than a real index."""
    kernel, stride, before, dilation, _ = jobs.window(job)
    reach = [(target.shape[2 + i] - 1) * stride[i] + (kernel[i] - 1) * dilation[i] + 1 for i in range(3)]
    after = [max(before[i], reach[i] - before[i] - source.shape[2 + i]) for i in range(3)]
    window = [_dims(extents) for extents in (stride, kernel, [step - 1 for step in dilation], before, after)]

    algorithm = (_FORWARD_TRAINING, _POOLING_MAX)
    if "count_include_pad" in job:
        algorithm = (_FORWARD_INFERENCE, _AVERAGE_WITH_PADDING if job["count_include_pad"] else _AVERAGE)

    def describe(engine: c_void_p) -> c_void_p:
        arguments = (*algorithm, layout_of(source), layout_of(target), *window)
        return _new("pooling_forward_primitive_desc_create", engine, *arguments, None)

    return _runner(describe, {_SOURCE: source, _DESTINATION: target}, layout_of)


def pool(job: Job, x: torch.Tensor, values: torch.Tensor) -> Runner | None:
    return _pool(job, jobs.planes_first(job, x), jobs.planes_first(job, values), _layout)


def in_blocks(job: Job, tensor: torch.Tensor) -> torch.Tensor:
    """In oneDNN's own layout: [N, blocks of channels, D, H, W, channels of a block]."""
    planes = jobs.planes_first(job, tensor)
    padded = torch.nn.functional.pad(planes, (0, 0, 0, 0, 0, 0, 0, -planes.shape[1] % _BLOCK))
    return padded.unflatten(1, (-1, _BLOCK)).movedim(2, -1).contiguous()


def pool_blocked(job: Job, x: torch.Tensor, blocked_values: torch.Tensor) -> Runner | None:
    """Its best case. Reordering the input is not timed."""
    layout_of = partial(_blocked_layout, channels=jobs.planes_first(job, x).shape[1])
    return _pool(job, in_blocks(job, x), blocked_values, layout_of)


def binary(name: str, inputs: Sequence[torch.Tensor], output: torch.Tensor) -> Runner | None:
    if name not in _BINARY_ALGORITHMS or output.dtype not in _DATA_TYPES:
        return None
    tensors = dict(zip((_SOURCE, _SECOND_SOURCE, _DESTINATION), (*inputs, output), strict=True))

    def describe(engine: c_void_p) -> c_void_p:
        layouts = map(_layout, tensors.values())
        return _new("binary_primitive_desc_create", engine, _BINARY_ALGORITHMS[name], *layouts, None)

    return _runner(describe, tensors)
