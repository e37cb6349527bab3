"""Properties: the operators agree with PyTorch, on its own tensors."""

import math
import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import warpool

torch = pytest.importorskip("torch")

FLOATS = [torch.float32, torch.float16, torch.bfloat16]
SPECIALS = torch.tensor([math.nan, math.inf, -math.inf, 0.0, -0.0, 1.0, 1.0, -2.0])
DTYPES = {
    "div": [*FLOATS, torch.int8, torch.uint8, torch.int32],
    "add": [*FLOATS, torch.int8, torch.int32, torch.int64],
    "maximum": [*FLOATS, torch.int8, torch.int32, torch.int64],
    "where": [*FLOATS, torch.int8, torch.uint8, torch.int32, torch.int64],
}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@st.composite
def tensors(draw, shape, dtype):
    generator = torch.Generator().manual_seed(draw(st.integers(0, 2**31)))
    x = torch.randn(shape, generator=generator) * 40
    if dtype.is_floating_point:
        special = SPECIALS[torch.randint(len(SPECIALS), shape, generator=generator)]
        x = torch.where(
            torch.rand(shape, generator=generator) < draw(st.sampled_from([0, 0.1, 1])), special, x
        )
    x = x > 0 if dtype == torch.bool else x.to(dtype) if dtype.is_floating_point else x.long().to(dtype)
    return x.transpose(0, -1).contiguous().transpose(0, -1) if draw(st.booleans()) else x


def assert_same(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("rank", [2, 3])
@seeded
@given(data=st.data())
def test_pooling(device, rank, data):
    def per_axis(low, high):
        return data.draw(st.tuples(*[st.integers(low, high)] * rank))

    kernel = per_axis(1, 4)
    window = {
        "kernel_size": kernel,
        "stride": data.draw(st.sampled_from([None, per_axis(1, 3)])),
        "padding": [data.draw(st.integers(0, extent // 2)) for extent in kernel],
        "dilation": per_axis(1, 2),
        "ceil_mode": data.draw(st.booleans()),
    }
    planes = data.draw(st.lists(st.integers(1, 3), min_size=1, max_size=2))
    x = data.draw(tensors((*planes, *per_axis(3, 12)), data.draw(st.sampled_from(FLOATS))))
    name = f"max_pool{rank}d"
    try:
        pool = getattr(torch.nn.functional, name)
        values, indices = pool(x.float().contiguous(), **window, return_indices=True)  # 2.1 pools no float16
    except RuntimeError:
        with pytest.raises(warpool.InvalidArgument):
            getattr(device, name)(x, **window)
    else:
        assert_same(
            getattr(device, name)(x, **window, index_dtype=torch.int64), (values.to(x.dtype), indices)
        )


@pytest.mark.parametrize("op", DTYPES)
@seeded
@given(data=st.data())
def test_elementwise(device, op, data):
    dtype = data.draw(st.sampled_from(DTYPES[op]))
    dtypes = [torch.bool, dtype, dtype] if op == "where" else [dtype, dtype]
    shapes = data.draw(mutually_broadcastable_shapes(num_shapes=len(dtypes), max_dims=4, max_side=9))
    assume(shapes.result_shape)
    inputs = [data.draw(tensors(*each)) for each in zip(shapes.input_shapes, dtypes, strict=True)]
    rounding = {}
    if op == "div" and not dtype.is_floating_point:
        inputs[1][inputs[1] == 0] = 1
        rounding = {"rounding_mode": "floor"}
    assert_same(getattr(device, op)(*inputs), getattr(torch, op)(*inputs, **rounding))


def test_tensors_with_gradients_or_lazy_conjugates(device):
    x = torch.ones(3, dtype=torch.bfloat16, requires_grad=True)
    assert_same(device.add(device.put(x), 1, keep=True).get(), x.detach() + 1)
    z = torch.tensor([2 + 4j]).conj()
    assert_same(device.div(z, 2), z / 2)


def test_bfloat16_needs_no_unsigned_dtypes(device, monkeypatch):
    """PyTorch 2.1 and 2.2 have none, and take no such arrays."""
    from_numpy = torch.from_numpy
    monkeypatch.delattr(torch, "uint16", raising=False)
    monkeypatch.setattr(torch, "from_numpy", lambda x: from_numpy(x) if x.dtype.kind != "u" else None)
    x = torch.tensor([-1.5, 3], dtype=torch.bfloat16)
    assert_same(device.add(x, x), x + x)


@pytest.mark.parametrize("channels", [1, 4])
@pytest.mark.parametrize(("rank", "data_format"), [(2, "nhwc"), (3, "NDHWC")])
def test_channels_last_is_not_taken_for_a_data_format(device, rank, data_format, channels):
    x = torch.randn(2, channels, *[4] * rank, generator=torch.Generator().manual_seed(0))
    last = x.to(memory_format=torch.channels_last if rank == 2 else torch.channels_last_3d)
    job = {"op": f"max_pool{rank}d", "kernel_size": 2, "data_format": data_format}
    order = (0, *range(2, rank + 2), 1)
    for call in (
        lambda: device.run(job, last),
        lambda: device.run(job, last[:, :, 1:]),
        lambda: device.run(job, device.put(last)),
        lambda: device.plan(job, last),
        lambda: device.chain([job | {"inputs": [last]}]),
        lambda: device.chain([job | {"inputs": [{"input": 0}]}], inputs=[last]),
    ):
        with pytest.raises(warpool.InvalidArgument, match=re.escape(f"x.permute{order}")):
            call()
    expected = getattr(torch.nn.functional, job["op"])(x, 2)
    assert_same(device.run(job, last, data_format=None).outputs[0], expected)
    for source in (x, last):
        assert_same(device.run(job, source.permute(order)).outputs[0], expected.permute(order))


@pytest.mark.parametrize(("rank", "data_format"), [(2, "NHWC"), (3, "NDHWC")])
def test_nor_is_one_sample_of_a_channels_last_batch(device, rank, data_format):
    x = torch.randn(2, *[4] * (rank + 1), generator=torch.Generator().manual_seed(0))
    sample = x.to(memory_format=torch.channels_last if rank == 2 else torch.channels_last_3d)[0]
    job = {"op": f"max_pool{rank}d", "kernel_size": 2, "data_format": data_format}
    order = (*range(1, rank + 1), 0)
    for tensor in (sample, device.put(sample)):
        with pytest.raises(warpool.InvalidArgument, match=re.escape(f"x.permute{order}")):
            device.run(job, tensor)
    expected = getattr(torch.nn.functional, job["op"])(x[0], 2).permute(order)
    for source in (x[0], sample):
        assert_same(device.run(job, source.permute(order)).outputs[0], expected)


def test_a_fake_tensor_is_planned_but_not_run(device):
    with pytest.importorskip("torch._subclasses.fake_tensor").FakeTensorMode():
        x = torch.empty(1, 2, 4, 4)
    assert device.plan("max_pool2d", x, kernel_size=2).out_shape == [1, 2, 2, 2]
    with pytest.raises(warpool.InvalidArgument, match="no data"):
        device.max_pool2d(x, 2)


def test_a_meta_tensor_is_enough_for_a_plan(device):
    x = torch.empty(64, 64, 64, 64, 64, dtype=torch.bfloat16, device="meta")
    assert device.plan(None, x, kernel_size=2) == device.plan(shape=x.shape, dtype=x.dtype, kernel_size=2)
    assert device.profile("add", x[0, 0], x[0, 0]).estimate.time_us > 0
    for call in (lambda: device.max_pool3d(x, 2), lambda: device.put(x)):
        with pytest.raises(warpool.InvalidArgument, match="meta tensor, which has no data"):
            call()
    with pytest.raises(warpool.InvalidArgument, match="to_dense"):
        device.add(torch.eye(2).to_sparse(), 1)
