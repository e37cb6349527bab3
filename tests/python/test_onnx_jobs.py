import itertools
import json
import subprocess
import sys

import numpy as np
import pytest

import warpool

onnx = pytest.importorskip("onnx")
reference = pytest.importorskip("onnx.reference")
make_node = onnx.helper.make_node


@pytest.fixture
def save(tmp_path):
    """A model whose nodes each feed the next. Each is its type and attributes."""

    def save(shape, *steps, dtype=onnx.TensorProto.FLOAT):
        nodes = []
        for i, (op, attributes) in enumerate(steps):
            inputs = [f"t{i}"]
            if op == "ReduceMean":
                inputs.append(f"axes{i}")
                nodes.append(
                    make_node("Constant", [], inputs[1:], value_ints=attributes.get("axes", [-1, -2]))
                )
                attributes = {key: attributes[key] for key in attributes.keys() - {"axes"}}
            nodes.append(make_node(op, inputs, [f"t{i + 1}"], name=f"node{i}", **attributes))
        ends = [
            [onnx.helper.make_tensor_value_info(f"t{i}", dtype, dims)]
            for i, dims in ((0, shape), (len(steps), None))
        ]
        model = onnx.helper.make_model(
            onnx.helper.make_graph(nodes, "test", *ends), opset_imports=[onnx.helper.make_opsetid("", 19)]
        )
        onnx.save(model, tmp_path / "model.onnx")
        return tmp_path / "model.onnx"

    return save


@pytest.mark.parametrize(
    ("shape", "op", "attributes"),
    [
        ([1, 2, 7, 8], "MaxPool", {"kernel_shape": [3, 2]}),
        ([1, 2, 9], "MaxPool", {"kernel_shape": [3], "strides": [2], "pads": [1, 1]}),
        ([1, 2, 7, 9], "MaxPool", {"kernel_shape": [3, 3], "strides": [2, 2], "auto_pad": "SAME_UPPER"}),
        (
            [1, 2, 8, 8],
            "MaxPool",
            {"kernel_shape": [2, 2], "strides": [2, 2], "dilations": [2, 2], "ceil_mode": 1},
        ),
        ([1, 2, 7, 8], "AveragePool", {"kernel_shape": [3, 3], "pads": [1, 1, 1, 1]}),
        (
            [1, 2, 4, 5, 6],
            "AveragePool",
            {"kernel_shape": [3, 3, 3], "pads": [1] * 6, "count_include_pad": 1},
        ),
        ([2, 3, 4, 5], "GlobalAveragePool", {}),
        ([2, 3, 4, 5], "GlobalMaxPool", {}),
        ([2, 3, 4, 5], "ReduceMean", {"keepdims": 0}),
    ],
    ids=str,
)
def test_the_job_computes_what_the_node_does(device, save, shape, op, attributes):
    path = save(shape, (op, attributes))
    (job,) = warpool.jobs_of(path)
    assert job.pop("weight") == 1
    x = np.random.default_rng(0).random(shape, np.float32)
    (expected,) = reference.ReferenceEvaluator(str(path)).run(None, {"t0": x})
    np.testing.assert_allclose(
        device.run(job, x.reshape(job["shape"])).outputs[0].ravel(), expected.ravel(), rtol=1e-5
    )


@pytest.mark.parametrize(
    ("op", "attributes", "words"),
    [
        ("MaxPool", {"kernel_shape": [2, 2], "pads": [0, 0, 1, 1]}, "uneven"),
        ("MaxPool", {"kernel_shape": [2, 2], "auto_pad": "SAME_LOWER"}, "uneven"),
        ("MaxPool", {"kernel_shape": [3, 3], "pads": [2] * 4}, "half"),
        ("AveragePool", {"kernel_shape": [2, 2], "dilations": [2, 2]}, "dilated"),
        ("LpPool", {"kernel_shape": [2, 2]}, "no such operator"),
        ("ReduceMean", {"axes": [1, 2]}, "channels last"),
    ],
)
def test_a_node_that_no_job_expresses_is_named(save, op, attributes, words):
    with pytest.warns(UserWarning, match=f"node0 .*{words}"):
        jobs = warpool.jobs_of(save([1, 2, 8, 8], (op, attributes), ("GlobalMaxPool", {})))
    assert [job["name"] for job in jobs] == ["node1"]


def test_open_shapes_are_filled_in(save):
    path = save(["batch", 3, "side", "side"], ("Relu", {}), ("GlobalAveragePool", {}))
    assert warpool.jobs_of(path, (8, 3, 5, 5))[0]["shape"] == [8, 3, 5, 5]
    assert warpool.jobs_of(path, np.zeros((2, 3, 7, 7)))[0]["shape"] == [2, 3, 7, 7]
    with pytest.warns(UserWarning) as caught:
        assert warpool.jobs_of(path) == []
    assert "batch size" in str(caught[0].message)
    assert "unknown" in str(caught[1].message)


@pytest.mark.parametrize("example", [5, [2, 3, -1, 8], [2, 3, "h", 8], [2, 3, 8]], ids=str)
def test_a_shape_that_the_input_cannot_have_is_refused(save, example):
    with pytest.raises(warpool.InvalidArgument, match="input t0"):
        warpool.jobs_of(save([2, 3, 8, 8], ("GlobalMaxPool", {})), example)


def test_another_shape_than_the_model_fixes_gets_a_warning(save):
    with pytest.warns(UserWarning, match="fixes other extents"):
        (job,) = warpool.jobs_of(save([2, 3, 8, 8], ("GlobalMaxPool", {})), [4, 3, 8, 8])
    assert job["shape"] == [4, 3, 8, 8]


def test_a_pool_with_ceil_mode_hands_on_its_jobs_output(device, save):
    for kernel, stride, pad, dilation in itertools.product((2, 3), (1, 2, 3, 4), (0, 1), (1, 2)):
        window = {"kernel_shape": [kernel] * 2, "strides": [stride] * 2, "dilations": [dilation] * 2}
        pool = ("MaxPool", window | {"pads": [pad] * 4, "ceil_mode": 1})
        first, second = warpool.jobs_of(save([1, 1, 5, 8], pool, ("GlobalMaxPool", {})))
        assert (first["ceil_mode"], first["padding"]) == (True, [pad, pad])
        assert second["shape"] == list(device.plan(first).outputs[0].shape)


def run_module(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "warpool", "jobs", *arguments], capture_output=True, text=True
    )


def test_the_module_prints_a_job_file(save):
    same = ("MaxPool", {"kernel_shape": [5, 5], "pads": [2] * 4})
    done = run_module(save(["batch", 4, 20, 20], same, same, dtype=onnx.TensorProto.FLOAT16))
    (job,) = map(json.loads, done.stdout.splitlines())
    assert (job["shape"], job["dtype"], job["weight"]) == ([1, 4, 20, 20], "float16", 2)
    assert done.stderr.startswith("warning: input t0")


@pytest.mark.parametrize("contents", [b"", b"not a model", None])
def test_another_file_is_refused(tmp_path, contents):
    if contents is not None:
        (tmp_path / "odd.onnx").write_bytes(contents)
    done = run_module(tmp_path / "odd.onnx")
    assert (done.returncode, done.stdout) == (2, "")
    assert "odd.onnx as an ONNX model" in done.stderr
