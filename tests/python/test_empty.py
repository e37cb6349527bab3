"""Arrays from `empty` reach a local daemon without a copy, and are otherwise like any other."""

import numpy as np
import pytest
from support import MIB, eventually, forked, ones, values_in

import warpool

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

ROW = (1, 1, 1, 4 * MIB)


@pytest.fixture
def local(start_daemon):
    with warpool.connect(start_daemon("--listen", "unix:socket", "--memory", "64M")) as device:
        yield device


def filled(device, mib, value):
    array = device.empty(mib * MIB // 4)
    array[:] = value
    return array


def greatest(device, row):
    """The result is tiny, so only a copy of the input can add a segment."""
    return device.max_pool2d(row, (1, row.shape[-1]), return_indices=False).item()


def held_mib(device):
    return device.info().tensor_bytes // MIB


def test_the_daemon_reads_it_where_it_lies(local):
    x = local.empty(ROW, np.float32)
    assert (type(x), x.shape, x.dtype) == (np.ndarray, ROW, np.float32)
    for value in (1, 2):
        x[:] = value
        x[..., 0] = 7
        assert (greatest(local, x), greatest(local, x[..., 32:])) == (7, value)
    assert held_mib(local) == 16
    assert greatest(local, x[..., 1:]) == 2
    assert held_mib(local) == 32


@pytest.mark.parametrize("name", ["float32", "float16", "bfloat16"])
def test_a_pytorch_tensor_and_its_result_need_no_copy(local, name):
    torch = pytest.importorskip("torch")
    x = local.empty(torch.Size((1, 1, 1, 2 * MIB)), getattr(torch, name)).fill_(3)
    assert x.dtype == getattr(torch, name)
    assert greatest(local, x) == 3
    assert greatest(local, local.add(x, x)) == 6
    assert held_mib(local) == 2 * x.nbytes // MIB


def test_numpy_gets_bfloat16(local):
    dtype = pytest.importorskip("ml_dtypes").bfloat16
    x = local.empty(ROW, dtype)
    x[:] = 3
    assert (x.dtype, greatest(local, x), held_mib(local)) == (dtype, 3, 8)


def test_it_stays_shared_while_idle_segments_go_back(local):
    x = filled(local, 4, 1)
    local.add(ones(8), 1)
    eventually(lambda: held_mib(local) == 4)
    assert (greatest(local, x.reshape(1, 1, 1, -1)), held_mib(local)) == (1, 4)
    del x
    eventually(lambda: held_mib(local) == 0)


def test_it_gives_its_room_to_a_job(local):
    arrays = [filled(local, 7, i) for i in range(10)]
    assert values_in(local.add(ones(12), 1)) == [2]
    for i, array in enumerate(arrays):
        array += 1
        assert values_in(local.add(array, 1)) == [i + 2]


def test_each_side_of_a_fork_has_its_own(local):
    x = filled(local, 2, 1)

    def look_and_write():
        seen = values_in(x)
        x[:] = -1
        return seen

    with forked(look_and_write) as child:
        x[: MIB // 4] = 2
        assert child() == [1]
    assert values_in(local.add(x, 1)) == [2, 3]


def test_it_outlives_its_device(device):
    with warpool.connect() as first:
        x = filled(first, 2, 1)
        assert values_in(device.add(x, 1)) == [2]
    x += 1
    assert values_in(device.add(x, 1)) == [3]
    with pytest.raises(warpool.Disconnected):
        first.empty(1)


def test_it_works_over_tcp(start_daemon):
    address = start_daemon("--listen=tcp:127.0.0.1:0", "--token-file=token")
    with warpool.connect(address, token_file="token") as device:
        assert values_in(device.add(filled(device, 2, 1), 1)) == [2]


@pytest.mark.parametrize("shape", [(), (3,), (0, 5)])
def test_small_shapes(device, shape):
    x = device.empty(shape, "int32")
    x[...] = 4
    assert np.array_equal(x, np.full(shape, 4))


@pytest.mark.parametrize(
    ("shape", "dtype", "words"),
    [
        ((-2, -2), "float32", "none negative"),
        ((1,) * 9, "float32", "at most 8 axes"),
        ((2**62,), "float32", "too big"),
        ((0, 2**64), "float32", "too big"),
        (1.5, "float32", "must be an integer"),
        (1, np.float64, "dtype is float64"),
    ],
)
def test_bad_arguments_are_named(device, shape, dtype, words):
    with pytest.raises(warpool.InvalidArgument, match=words):
        device.empty(shape, dtype)


def test_more_than_any_tensor_is_refused(device):
    with pytest.raises(warpool.NoMemory):
        device.empty(2**60)
