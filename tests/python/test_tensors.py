"""What goes in and comes out, and how long it lives."""

import gc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import warpool

SMALL = (1, 2, 4, 6, 8)  # within a message
SHARED = (1, 5, 16, 128, 130)  # in shared memory, on several threads
LAYOUTS = {
    "plain": lambda x: x,
    "fortran": np.asfortranarray,
    "reversed": lambda x: x[:, ::-1, :, ::-1],
    "big_endian": lambda x: x.astype(">f4"),
    "big_endian_strided": lambda x: x.astype(">f2")[:, :, ::2],
    "broadcast": lambda x: np.broadcast_to(x[:, :1], x.shape),
    "unaligned": lambda x: np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape),
}


def random(shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def pooled(x):
    n, c, d, h, w = x.shape
    return x.reshape(n, c, d // 2, 2, h // 2, 2, w // 2, 2).max(axis=(3, 5, 7))


@pytest.mark.parametrize("shape", [SMALL, SHARED])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_pools_alike(device, layout, shape):
    x = LAYOUTS[layout](random(shape))
    values, indices = device.max_pool3d(x, 2)
    assert_array_equal(values, pooled(x))
    planes = x.reshape(*x.shape[:2], -1)
    assert_array_equal(
        np.take_along_axis(planes, indices.reshape(*x.shape[:2], -1), 2).ravel(), values.ravel()
    )
    assert values.flags.writeable and values.flags.aligned


def test_bfloat16_arrays(device):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = random(SMALL).astype(bfloat16)
    swapped = x.view(np.uint16).byteswap().view(x.dtype.newbyteorder(">"))
    for array in (x, swapped):
        values = device.max_pool3d(array, 2, return_indices=False)
        assert values.dtype == bfloat16
        assert_array_equal(values.astype(np.float32), pooled(x.astype(np.float32)))


def test_an_empty_batch(device):
    values, indices = device.max_pool2d(random((0, 2, 4, 4)), np.int64(2), index_dtype=np.int64)
    assert (values.shape, indices.dtype) == ((0, 2, 2, 2), np.int64)


def test_numbers_take_the_other_operands_dtype(device):
    x = np.array([-3, 5], np.int8)
    assert_array_equal(device.div(x, 2), x // 2, strict=True)
    assert_array_equal(device.where(x > 0, 1, device.put(x)), np.array([-3, 1], np.int8), strict=True)
    for misfit in (0.5, 128):
        with pytest.raises(warpool.InvalidArgument, match="does not fit int8"):
            device.add(x, misfit)


def test_an_archive_or_its_name_is_no_tensor(device, tmp_path):
    path = tmp_path / "layer.npz"
    np.savez(path, x=random(SMALL))
    with np.load(path) as archive, pytest.raises(warpool.InvalidArgument, match=r"\.npz.*\['x'\]"):
        device.max_pool3d(archive, 2)
    for name in (path, str(path)):
        with pytest.raises(warpool.InvalidArgument, match="file's name"):
            device.max_pool3d(name, 2)


@pytest.mark.parametrize("dtype", ["int16", "uint16", "uint32", "uint64", np.ulonglong])
def test_every_integer_type_travels_though_operators_refuse_some(device, dtype):
    limits = np.iinfo(dtype)
    x = np.array([limits.min, 1, limits.max], dtype)
    assert_array_equal(device.put(x.astype(x.dtype.newbyteorder(">"))).get(), x, strict=True)
    for call in (lambda: device.add(x, 1), lambda: device.max_pool2d(x.reshape(1, 1, 3), 1)):
        with pytest.raises(warpool.InvalidArgument, match=f"dtype is {x.dtype}; .* takes float32"):
            call()


@pytest.mark.parametrize("dtype", ["float64", "object"])
def test_other_dtypes_are_refused(device, dtype):
    with pytest.raises(warpool.InvalidArgument, match=rf"inputs\[0\] has dtype {dtype}"):
        device.max_pool3d(np.zeros(SMALL, dtype), 2)


@pytest.mark.parametrize("memory", ["16M", "1G"])
def test_held_results_outlast_the_daemons_limits_and_the_device(start_daemon, memory):
    x = random(1 << 18)
    with warpool.connect(start_daemon("--listen", "unix:socket", "--memory", memory)) as device:
        results = [device.add(x, i) for i in range(2 * device.info().limits.segments)]
        assert_array_equal(device.add(results[0], results[-1]), x + results[-1])
    for i, result in enumerate(results):
        assert_array_equal(result, x + np.float32(i))


def test_a_view_keeps_its_result_alive(device):
    x = random(1 << 19)
    view = device.add(x, 1)[::2]
    device.add(x, 2)
    assert_array_equal(view, x[::2] + 1)


@pytest.mark.parametrize("shape", [SMALL, SHARED])
def test_resident_tensors_mix_with_arrays(device, shape):
    x = random(shape)
    total = device.add(x[0, 0], device.put(x), keep=True)
    assert (total.dtype, total.shape) == ("float32", shape)
    assert_array_equal(device.maximum(total, x), np.maximum(x[0, 0] + x, x))
    assert_array_equal(total, x[0, 0] + x)


def test_a_dropped_resident_is_freed():
    with warpool.connect() as device:
        resident = device.put(random(1000))
        assert device.info().tensor_bytes >= 4000
        del resident
        assert device.info().tensor_bytes == 0


def test_a_resident_serves_only_its_device_until_freed(device):
    foreign = warpool.connect().put(random(4))
    gc.collect()
    assert_array_equal(foreign.get(), random(4))
    with pytest.raises(warpool.InvalidArgument, match="another device"):
        device.add(foreign, 1)
    foreign.free()
    with pytest.raises(warpool.NotFound):
        foreign.get()


def test_a_chain(device):
    x, scale = random(SHARED), random((5, 1, 1, 1))
    jobs = [
        {"name": "pool", "kernel_size": 2, "inputs": [x]},
        {"op": "div", "inputs": [{"job": "pool"}, scale]},
        {"op": "add", "inputs": [{"job": 1}, scale]},
        {"op": "maximum", "inputs": [{"job": 2}, device.put(scale)]},
    ]
    result = device.chain(jobs)
    assert_array_equal(result.outputs[0], np.maximum(pooled(x) / scale + scale, scale))
    assert [plan.op for plan in device.plan(chain=jobs).plans] == ["max_pool3d", "div", "add", "maximum"]
    assert "peak_bytes" in repr(device.plan(chain=jobs)) and "div on" in repr(result)


def running_sum(addends):
    for i, addend in enumerate(addends):
        yield {"op": "add", "inputs": [{"job": i - 1} if i else addend, addend]}


def test_a_chain_from_a_generator_of_temporaries(device):
    jobs = running_sum(np.full(2, i, ">i4") for i in range(1, 7))
    assert device.chain(jobs).outputs[0].tolist() == [22, 22]


# In the envelope, filling it, as payloads, and in shared memory where that may be had.
@pytest.mark.parametrize("length", [1, 4095, 4096, 1 << 15])
@pytest.mark.parametrize("listen", ["unix:socket", "tcp:127.0.0.1:0"])
def test_a_chain_takes_and_gives_as_many_arrays_as_the_daemon(start_daemon, listen, length):
    address = start_daemon("--listen", listen, "--token-file=token")
    with warpool.connect(address, token_file="token") as device:
        arrays = [np.full((1, 1, length), i, np.float32) for i in range(device.info().limits.chain_inputs)]
        jobs = [{"op": "max_pool2d", "kernel_size": 1, "inputs": [array]} for array in arrays]
        wanted = [{"job": i, "output": output} for i in range(len(jobs)) for output in (0, 1)]
        assert_array_equal(device.chain(jobs, outputs=wanted).outputs[::2], arrays)
        with pytest.raises(warpool.InvalidArgument, match=f"a chain carries {len(arrays)}"):
            device.chain(running_sum(arrays), inputs=[arrays[0].copy()])
