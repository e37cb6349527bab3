"""Reads the pooling calls of an ONNX model, with shapes from the `onnx` package's inference."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import onnx
import onnx.inliner
from google.protobuf.message import DecodeError

from ._calls import Calls, Inexpressible, global_job, is_spatial, pooling_job, refuse_channels_last_mean
from ._errors import InvalidArgument

_KINDS = {
    "MaxPool": "max",
    "AveragePool": "avg",
    "GlobalMaxPool": "max",
    "GlobalAveragePool": "avg",
    "ReduceMean": "avg",
}
_DTYPES = {"FLOAT": "float32", "DOUBLE": "float64"}  # the others' names differ only in case


def _graphs(graph: Any) -> Iterator[Any]:
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _graphs(attribute.g)


def _attributes(node: Any) -> dict[str, Any]:
    return {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}


def _shape_for(value: Any, example: Any, calls: Calls) -> list[int]:
    shape = getattr(example, "shape", example)
    if not isinstance(shape, Iterable) or not all(isinstance(n, Integral) and int(n) > 0 for n in shape):
        raise InvalidArgument(
            f"input {value.name} is given {shape!r}; give a tensor, or its positive extents"
        )
    shape, declared = list(map(int, shape)), value.type.tensor_type
    fixed = [each.dim_value for each in declared.shape.dim]
    if declared.HasField("shape") and len(shape) != len(fixed):
        raise InvalidArgument(f"input {value.name} has {len(fixed)} axes, but is given the shape {shape}")
    if any(0 < theirs != ours for theirs, ours in zip(fixed, shape, strict=False)):
        calls.warnings.append(
            f"input {value.name} is given the shape {shape}, but the model fixes other extents; "
            "jobs after a Reshape or Resize to a constant shape may be wrong"
        )
    return shape


def _fix_inputs(graph: Any, examples: Sequence[Any], calls: Calls) -> None:
    weights = {each.name for each in graph.initializer}
    inputs = [each for each in graph.input if each.name not in weights]
    if len(examples) > len(inputs):
        raise InvalidArgument(f"there are {len(examples)} example inputs, but the model takes {len(inputs)}")
    for value, example in zip(inputs, examples, strict=False):
        declared = value.type.tensor_type
        fixed = onnx.helper.make_tensor_type_proto(declared.elem_type, _shape_for(value, example, calls))
        declared.CopyFrom(fixed.tensor_type)
    for value in inputs[len(examples) :]:
        for batch in value.type.tensor_type.shape.dim[:1]:
            if batch.dim_value < 1:
                batch.dim_value = 1
                calls.warnings.append(f"input {value.name} leaves its batch size open, so it is taken as 1")
    # Stored shapes may be those of other inputs.
    if examples:
        del graph.value_info[:]
        for value in graph.output:
            value.type.tensor_type.ClearField("shape")


def _floor_windows(node: Any) -> None:
    """Before opset 22, inference with ceil_mode counts a last window that starts in the padding.

    Runtimes drop that window. More padding at the end, without ceil_mode, gives their extents.
    """
    given = _attributes(node)
    if not given.get("ceil_mode") or given.get("auto_pad", b"NOTSET") != b"NOTSET":
        return
    kernel = given.get("kernel_shape", [])
    ones, pads = [1] * len(kernel), given.get("pads", [0] * 2 * len(kernel))
    windows = (pads[len(kernel) :], kernel, given.get("strides", ones), given.get("dilations", ones))
    ends = [min(pad + s - 1, (k - 1) * d) for pad, k, s, d in zip(*windows, strict=False)]
    for attribute in [each for each in node.attribute if each.name in ("ceil_mode", "pads")]:
        node.attribute.remove(attribute)
    if ends:
        node.attribute.append(onnx.helper.make_attribute("pads", pads[: len(kernel)] + ends))


def _padding(given: Mapping[str, Any], extents: Sequence[int], keys: Mapping[str, Any]) -> list[int]:
    axes = len(extents)
    pads = given.get("pads", [0] * 2 * axes)
    if given.get("auto_pad", b"").startswith(b"SAME"):
        windows = zip(extents, keys["kernel_size"], keys["stride"], keys["dilation"], strict=True)
        totals = [max((n - 1) // s * s + (k - 1) * d + 1 - n, 0) for n, k, s, d in windows]
        pads = [total // 2 for total in totals] + [total - total // 2 for total in totals]
    if pads[:axes] != pads[axes:]:
        raise Inexpressible(
            f"its padding is uneven: {pads[:axes]} on one side and {pads[axes:]} on the other"
        )
    if any(pad > kernel // 2 for pad, kernel in zip(pads, keys["kernel_size"], strict=False)):
        raise Inexpressible(f"its padding {pads[:axes]} is more than half of its kernel")
    return list(pads[:axes])


def _window_keys(kind: str, given: Mapping[str, Any], extents: Sequence[int]) -> dict[str, Any]:
    ones = [1] * len(extents)
    keys = {
        "kernel_size": given.get("kernel_shape", []),
        "stride": given.get("strides", ones),
        "dilation": given.get("dilations", ones),
    }
    if any(len(values) != len(extents) or min(values) < 1 for values in keys.values()):
        raise Inexpressible("its window needs a positive value for each axis")
    keys["padding"] = _padding(given, extents, keys)
    if len(extents) == 1:
        keys = {key: [0 if key == "padding" else 1, *values] for key, values in keys.items()}
    keys["ceil_mode"] = bool(given.get("ceil_mode")) and given.get("auto_pad", b"NOTSET") == b"NOTSET"
    if kind == "max":
        return keys
    if max(keys.pop("dilation")) > 1:
        raise Inexpressible("it is a dilated average")
    if len(extents) == 3 and any(k > n for k, n in zip(keys["kernel_size"], extents, strict=True)):
        raise Inexpressible("it is a 3-D average whose kernel is larger than its input")
    return keys | {"count_include_pad": bool(given.get("count_include_pad"))}


class _Reader:
    def __init__(self, graphs: Sequence[Any]) -> None:
        self._types: dict[str, Any] = {}
        self._constants: dict[str, Any] = {}
        for graph in graphs:
            for each in graph.initializer:
                self._types[each.name] = onnx.helper.make_tensor_type_proto(
                    each.data_type, each.dims
                ).tensor_type
                self._constants[each.name] = each
            self._types |= {
                each.name: each.type.tensor_type for each in (*graph.input, *graph.value_info, *graph.output)
            }
            for node in graph.node:
                if node.op_type == "Constant":
                    self._constants[node.output[0]] = onnx.helper.get_attribute_value(node.attribute[0])

    def _mean_axes(self, node: Any, given: Mapping[str, Any]) -> list[int]:
        if len(node.input) < 2 or not node.input[1]:
            return list(given.get("axes", []))
        if node.input[1] not in self._constants:
            raise Inexpressible("its axes are not constant, so it may or may not be a pool")
        axes = self._constants[node.input[1]]
        return axes if isinstance(axes, list) else onnx.numpy_helper.to_array(axes).ravel().tolist()

    def job_of(self, node: Any) -> dict[str, Any] | None:
        if node.op_type not in _KINDS or node.domain not in ("", "ai.onnx"):
            raise Inexpressible("warpool has no such operator")
        kind = _KINDS[node.op_type]
        given = _attributes(node)
        x = self._types.get(node.input[0], onnx.TypeProto.Tensor())
        shape = [each.dim_value for each in x.shape.dim]
        if node.op_type == "ReduceMean":
            axes = self._mean_axes(node, given)
            refuse_channels_last_mean(axes, len(shape))
            if not is_spatial(axes, len(shape) or len(axes) + 2):
                return None
        if not shape or min(shape) < 1:
            raise Inexpressible("the shape of its input is unknown; give the shapes of the model's inputs")
        if len(shape) not in (3, 4, 5):
            raise Inexpressible(f"its input has rank {len(shape)}")
        if given.get("storage_order") and any(node.output[1:]):
            raise Inexpressible("its indices are column-major")
        dtype = onnx.TensorProto.DataType.Name(x.elem_type)
        dtype = _DTYPES.get(dtype, dtype.lower())
        lifted = [*shape[:2], 1, shape[2]] if len(shape) == 3 else shape
        if node.op_type not in ("MaxPool", "AveragePool"):
            return global_job(kind, lifted, dtype, len(lifted) - 2)
        return pooling_job(
            f"{kind}_pool{len(lifted) - 2}d", lifted, dtype, **_window_keys(kind, given, shape[2:])
        )


def _may_pool(node: Any) -> bool:
    return "pool" in node.op_type.lower() or node.op_type == "ReduceMean"


def file_calls(path: str | os.PathLike[str], examples: Sequence[Any]) -> Calls:
    calls = Calls()
    try:
        model = onnx.load(os.fspath(path), "protobuf", load_external_data=False)
        if not model.HasField("graph"):
            raise DecodeError("it has no graph")
        _fix_inputs(model.graph, examples, calls)
        if model.functions:
            model = onnx.inliner.inline_local_functions(model)
        candidates = [node for graph in _graphs(model.graph) for node in graph.node if _may_pool(node)]
        nodes = copy.deepcopy(candidates)
        for node in candidates:
            _floor_windows(node)
        graphs = list(_graphs(onnx.shape_inference.infer_shapes(model, data_prop=True).graph))
    except (OSError, DecodeError, onnx.shape_inference.InferenceError) as problem:
        raise InvalidArgument(f"cannot read {os.fspath(path)} as an ONNX model: {problem}") from problem
    reader = _Reader(graphs)
    for node in nodes:
        name = node.name or node.output[0]
        try:
            if job := reader.job_of(node):
                calls.add(name, job)
        except Inexpressible as reason:
            calls.leave_out(name, node.op_type, reason)
    return calls
