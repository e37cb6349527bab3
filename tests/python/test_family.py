"""All sixteen pooling operators: against PyTorch where it is installed, and on generated inputs."""

import inspect

import numpy as np
import pytest

import warpool

WINDOWS = {
    "max_pool": {"kernel_size": 3, "stride": 2, "padding": 1, "dilation": 2, "ceil_mode": True},
    "avg_pool": {"kernel_size": 3, "stride": 2, "padding": 1, "ceil_mode": True, "count_include_pad": False},
    "adaptive_max_pool": {"output_size": 4},
    "adaptive_avg_pool": {"output_size": 4},
}
every_pair = pytest.mark.parametrize(("kind", "rank"), [(kind, rank) for kind in WINDOWS for rank in (2, 3)])


def shape_of(rank):
    return (2, 3, *(6, 9, 10)[-rank:])


def generated(tensor, **keys):
    return {**tensor, "fill": "random", **keys}


def input_of(device, job, number, **keys):
    """What the daemon generates as that input of the job."""
    tensor = generated(device.plan(job).inputs[number], **keys)
    reader = {"op": "maximum", "inputs": [{"input": 0}, {"input": 0}]}
    others = [generated(other) for other in device.plan(job).inputs]
    others[number] = {"input": 0}
    return device.chain([{**job, "inputs": others}, reader], inputs=[tensor]).outputs[0]


@every_pair
@pytest.mark.parametrize("batched", [True, False])
def test_both_ways_agree_with_autograd(device, kind, rank, batched):
    torch = pytest.importorskip("torch")
    name, arguments = f"{kind}{rank}d", list(WINDOWS[kind].values())
    if "adaptive" in kind:
        arguments = [(4, None, 11)[-rank:]]
    torch.manual_seed(rank)
    x = torch.randn(shape_of(rank)[not batched :], requires_grad=True)
    with_indices = {"return_indices": True} if "max" in kind else {}
    expected = getattr(torch.nn.functional, name)(x, *arguments, **with_indices)
    got = getattr(device, name)(x, *arguments, **({"index_dtype": torch.int64} if with_indices else {}))
    torch.testing.assert_close(got, expected)

    values, *indices = expected if with_indices else [expected]
    grad = torch.randn(values.shape)
    values.backward(grad)
    arguments = [] if "adaptive" in kind else arguments
    for stated in (x, x.shape):
        got = getattr(device, name + "_backward")(grad, stated, *arguments, *indices)
        torch.testing.assert_close(got, x.grad)


@every_pair
def test_arrays_resident_tensors_and_chains_agree(device, kind, rank):
    name, window = f"{kind}{rank}d", WINDOWS[kind]
    backward = getattr(device, name + "_backward")
    x = np.random.default_rng(rank).standard_normal(shape_of(rank)).astype(np.float16)

    def there_and_back(x, **keys):
        outputs = getattr(device, name)(x, **window, **keys)
        if "max" not in kind:
            return backward(outputs, x, **window, **keys)
        return backward(outputs[0], x, **window, indices=outputs[1], **keys)

    expected = there_and_back(x)
    assert (expected.shape, expected.dtype) == (x.shape, x.dtype)
    assert expected.any()
    np.testing.assert_array_equal(there_and_back(device.put(x), keep=True).get(), expected)
    links = [{"job": 0, "output": output} for output in range(2 if "max" in kind else 1)]
    jobs = [{"op": name, "inputs": [x]}, {"op": name + "_backward", "shape": x.shape, "inputs": links}]
    np.testing.assert_array_equal(device.chain([job | window for job in jobs]).outputs[0], expected)


@pytest.mark.parametrize("data_format", ["NCHW", "NHWC"])
def test_generated_indices_reach_every_tap_and_no_other(device, data_format):
    shape = [3, 700, 9, 10] if data_format == "NCHW" else [3, 9, 10, 700]
    job = {"op": "max_pool2d_backward", "shape": shape, "data_format": data_format, **WINDOWS["max_pool"]}
    indices = input_of(device, job, 1)
    np.testing.assert_array_equal(input_of(device, job | {"index_dtype": "int64", "cores": 3}, 1), indices)
    assert (input_of(device, job, 1, seed=1) != indices).any()
    planes = indices if data_format == "NCHW" else np.moveaxis(indices, -1, 1)

    def taps(output, extent):
        return [at for at in range(2 * output - 1, 2 * output + 4, 2) if 0 <= at < extent]

    for row, column in np.ndindex(planes.shape[2:]):
        window = {h * 10 + w for h in taps(row, 9) for w in taps(column, 10)}
        assert set(planes[:, :, row, column].flat) == window


def test_a_window_without_taps_gets_the_forwards_index(device):
    window = {"kernel_size": [2, 2], "stride": 1, "padding": [0, 1], "dilation": [1, 2]}
    _, expected = device.max_pool2d(np.zeros((2, 50, 4, 1), np.float32), **window)
    job = {"op": "max_pool2d_backward", "shape": [2, 50, 4, 1], **window}
    np.testing.assert_array_equal(input_of(device, job, 1), expected)


@pytest.mark.parametrize(
    ("keys", "values"),
    [({}, range(-4, 5)), ({"range": [-1, 1.2]}, np.arange(-4, 5) / 4), ({"range": [0.5, 0.5]}, [0.5])],
)
def test_generated_gradients_are_multiples_of_a_power_of_two(device, keys, values):
    job = {"op": "avg_pool2d_backward", "shape": [4, 8, 16, 16], "kernel_size": 2, "dtype": "float16"}
    assert set(input_of(device, job, 0, **keys).flat) == set(values)


def test_a_strategy_function_sees_its_operators_defaults():
    seen = []
    jobs = [
        {"op": "avg_pool2d_backward", "shape": [1, 2, 8, 8], "kernel_size": 2},
        {"op": "adaptive_max_pool2d", "shape": [1, 2, 8, 8], "output_size": 3},
    ]
    result = warpool.compare(jobs, {"watch": seen.append})
    assert not any(row["error"] for row in result)
    average, adaptive = seen
    assert (average.shape, average.stride, average.count_include_pad) == ([1, 2, 8, 8], [2, 2], True)
    assert (adaptive.output_size, adaptive.index_dtype, adaptive.data_format) == ([3, 3], "int32", "NCHW")
    assert not {"dilation", "index_dtype", "output_size"} & set(average)
    assert "kernel_size" not in adaptive


X = np.zeros((1, 2, 4, 4), np.float32)
GRAD = np.zeros((1, 2, 2, 2), np.float32)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("avg_pool3d", (X, (2, 2)), "must have 1 or 3 values.* looks like one of avg_pool2d$"),
        ("adaptive_max_pool2d", (X[None], 2), "rank 5.* looks like one of adaptive_max_pool3d$"),
        ("avg_pool2d", (X, 9), "at least 1$"),
        ("adaptive_avg_pool3d", (X, (None, 2)), "with None, it must have 3 values"),
        ("max_pool2d_backward", (GRAD, X, 2), "indices is missing"),
        ("avg_pool2d_backward", (X, GRAD, 2), r"shape of grad .* the forward's output, \[1, 2, 1, 1\]"),
        ("adaptive_max_pool2d_backward", (GRAD, X, GRAD), "indices is float32"),
    ],
)
def test_a_mistake_is_named(device, name, arguments, message):
    with pytest.raises(warpool.InvalidArgument, match=message):
        getattr(device, name)(*arguments)


def test_each_method_describes_itself(device):
    names = [operator["name"] for operator in device.info().operators if "pool" in operator["name"]]
    assert len(names) == 16
    for name in names:
        method = getattr(device, name)
        assert method.__name__ == name
        assert method.__doc__
        first = next(iter(inspect.signature(method).parameters))
        assert first == ("grad_output" if name.endswith("_backward") else "input")
