"""The ONNX project's node tests, from Debian's libonnx-testdata."""

from pathlib import Path

import numpy as np
import pytest

import warpool

onnx = pytest.importorskip("onnx")
NODES = Path("/usr/share/libonnx-testdata/data/node")
if not NODES.is_dir():
    pytest.skip("libonnx-testdata is not installed", allow_module_level=True)

CASES = sorted(case.name for op in ("maxpool", "div", "where") for case in NODES.glob(f"test_{op}*"))
KEYS = {"kernel_shape": "kernel_size", "strides": "stride", "dilations": "dilation"}
REFUSED = {  # and what the error must name
    "test_maxpool_2d_pads": "at most half of kernel_size",  # as in PyTorch
    "test_maxpool_2d_same_lower": "padding",  # more on one side than on the other
    "test_maxpool_2d_same_upper": "padding",
    "test_maxpool_2d_uint8": "uint8",
    "test_maxpool_with_argmax_2d_precomputed_strides": "storage_order",
}


def same_pads(mode, extents, kernel, stride):
    totals = [max((-(-n // s) - 1) * s + k - n, 0) for n, k, s in zip(extents, kernel, stride, strict=True)]
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return less + more if mode == b"SAME_UPPER" else more + less


def max_pool(device, x, **attributes):
    """Attributes that have no counterpart go to the daemon as they are, for it to refuse."""
    rank = x.ndim - 2
    keys = {"stride": [1] * rank} | {KEYS.get(name, name): value for name, value in attributes.items()}
    pads = keys.pop("pads", [0] * 2 * rank)
    if "auto_pad" in keys:
        pads = same_pads(keys.pop("auto_pad"), x.shape[2:], keys["kernel_size"], keys["stride"])
    keys["padding"] = pads[:rank] if pads[:rank] == pads[rank:] else pads
    keys["ceil_mode"] = bool(keys.get("ceil_mode"))
    if rank == 1:
        keys |= {key: [unit, *keys[key]] for key, unit in (("kernel_size", 1), ("stride", 1), ("padding", 0))}
        return [output[:, :, 0] for output in device.max_pool2d(x[:, :, None], **keys)]
    return (device.max_pool2d if rank == 2 else device.max_pool3d)(x, index_dtype="int64", **keys)


def tensors(case, kind):
    paths = sorted((NODES / case / "test_data_set_0").glob(f"{kind}_*.pb"))
    return [onnx.numpy_helper.to_array(onnx.load_tensor(str(path))) for path in paths]


def run(device, case):
    (node,) = onnx.load(str(NODES / case / "model.onnx")).graph.node
    attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    if node.op_type == "MaxPool":
        return max_pool(device, *tensors(case, "input"), **attributes)[: len(node.output)]
    return [getattr(device, node.op_type.lower())(*tensors(case, "input"), **attributes)]


@pytest.mark.parametrize("case", [case for case in CASES if case not in REFUSED])
def test_node(device, case):
    for actual, expected in zip(run(device, case), tensors(case, "output"), strict=True):
        np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("case", REFUSED)
def test_node_is_refused(device, case):
    with pytest.raises(warpool.InvalidArgument, match=REFUSED[case]):
        run(device, case)
