"""One operator in ONNX Runtime. The model's few protobuf fields are written here, which saves a package."""

from collections.abc import Sequence

import torch

from . import jobs
from .harness import THREADS, Job, Runner

try:
    import onnxruntime
except ImportError:
    onnxruntime = None

_ELEMENT_TYPES = {torch.float32: 1, torch.int32: 6, torch.int64: 7, torch.bool: 9, torch.float16: 10}
_IR_VERSION, _OPSET = 8, 17
_INT, _INTS = 2, 7


def version() -> str | None:
    return onnxruntime.__version__ if onnxruntime else None


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, *values: int | str | bytes) -> bytes:
    encoded = b""
    for value in values:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            body = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(body)) + body
    return encoded


def _attribute(name: str, value: int | list[int]) -> bytes:
    if isinstance(value, int):
        return _field(1, name) + _field(3, value) + _field(20, _INT)
    return _field(1, name) + _field(8, *value) + _field(20, _INTS)


def _value_info(name: str, tensor: torch.Tensor) -> bytes:
    shape = _field(1, *(_field(1, extent) for extent in tensor.shape))
    return _field(1, name) + _field(2, _field(1, _field(1, _ELEMENT_TYPES[tensor.dtype]) + _field(2, shape)))


def operator(
    name: str, inputs: Sequence[torch.Tensor], outputs: Sequence[torch.Tensor], **attributes: int | list[int]
) -> Runner | None:
    if not onnxruntime or any(tensor.dtype not in _ELEMENT_TYPES for tensor in inputs):
        return None
    sources = {f"x{i}": tensor for i, tensor in enumerate(inputs)}
    targets = {f"y{i}": tensor for i, tensor in enumerate(outputs)}
    node = _field(1, *sources) + _field(2, *targets) + _field(4, name)
    node += _field(5, *map(_attribute, attributes, attributes.values()))
    graph = _field(1, node) + _field(2, name)
    graph += _field(11, *map(_value_info, sources, inputs)) + _field(12, *map(_value_info, targets, outputs))

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.add_session_config_entry("session.force_spinning_stop", "1")
    model = _field(1, _IR_VERSION) + _field(7, graph) + _field(8, _field(2, _OPSET))
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    binding = session.io_binding()
    for bind, tensors in ((binding.bind_input, sources), (binding.bind_output, targets)):
        for key, tensor in tensors.items():
            bind(key, "cpu", 0, tensor.numpy().dtype, list(tensor.shape), tensor.data_ptr())
    return lambda: (session.run_with_iobinding(binding), sources, targets)  # the tensors must stay alive


def pool(job: Job, x: torch.Tensor, values: torch.Tensor) -> Runner | None:
    if jobs.channels_last(job):
        return None
    kernel, stride, padding, dilation, ceil_mode = jobs.window(job)
    outputs = [values, torch.zeros(values.shape, dtype=torch.int64)]
    window = {"kernel_shape": kernel, "strides": stride, "pads": padding * 2, "dilations": dilation}
    return operator("MaxPool", [x], outputs, **window, ceil_mode=int(ceil_mode))
