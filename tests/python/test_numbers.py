"""Numbers as operands give PyTorch's bits."""

import enum
import math

import numpy as np
import pytest

import warpool

torch = pytest.importorskip("torch")

FLOATS = [torch.float32, torch.float16, torch.bfloat16]
INTEGERS = [torch.int8, torch.uint8, torch.int32, torch.int64]
BITS = {2: torch.int16, 4: torch.int32}
NUMBERS = [
    *(0, 1, -3, 127, 255, 2049, 65536, 2**24 + 2**16 + 1, 2**60 + 2**36 + 1, -(2**63), True, False),
    *(0.1, -0.0, 1 / 3, 65519.9, 65520.0, -70001.3, 1e-9, 3e-8, 1e-42, 1e-60, 3.4e38, math.inf, math.nan),
    1 + 2**-11 + 2**-30,  # these two round differently by way of float32, which is PyTorch's way
    1 + 2**-8 + 2**-30,
    *(np.float64(0.1), np.float32(0.1), np.float16(0.1), np.int64(70001), np.uint8(3), np.uint16(7)),
    enum.IntEnum("Scale", {"LARGE": 100003}).LARGE,
    *np.ldexp(np.random.default_rng(0).standard_normal(20), np.arange(-30, 30, 3)).tolist(),
]


def sample(dtype):
    """Every 16-bit encoding, or as many of the others."""
    bits = torch.arange(-(2**15), 2**15)
    if dtype in (torch.float16, torch.bfloat16):
        return bits.to(torch.int16).view(dtype)
    bits = torch.randint(-(2**31), 2**31, bits.shape, generator=torch.Generator().manual_seed(0))
    return bits.to(torch.int32).view(dtype) if dtype == torch.float32 else bits.to(dtype)


def assert_same_bits(actual, expected, note=None):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), note
    if expected.dtype.is_floating_point:
        assert torch.equal(actual.isnan(), expected.isnan()), note
        actual, expected = (x[~x.isnan()].view(BITS[x.element_size()]) for x in (actual, expected))
    assert torch.equal(actual, expected), note


def pytorch(op, mask, first, second):
    if op == "div" and all(not torch.as_tensor(x).is_floating_point() for x in (first, second)):
        return torch.div(first, second, rounding_mode="floor")
    if op in ("div", "add"):
        return getattr(torch, op)(first, second)
    # maximum takes no number, and where refuses those that overflow in some versions.
    dtype = torch.result_type(first, second)
    first, second = (
        torch.as_tensor(x, dtype=torch.float64 if isinstance(x, float) else None).to(dtype)
        for x in (first, second)
    )
    if op == "where":
        return torch.where(mask, first, second)
    larger = torch.maximum(first, second)
    return torch.where((first == 0) & (second == 0), first + second, larger)  # PyTorch's sign of 0 varies


def is_served(op, dtype, number):
    if dtype.is_floating_point or (op == "div" and isinstance(number, float)):
        return True
    if (op, dtype) in (("div", torch.int64), ("add", torch.uint8), ("maximum", torch.uint8)):
        return False
    return isinstance(number, int) and torch.iinfo(dtype).min <= number <= torch.iinfo(dtype).max


@pytest.mark.parametrize("dtype", FLOATS + INTEGERS, ids=str)
@pytest.mark.parametrize("op", ["div", "add", "maximum", "where"])
@pytest.mark.parametrize("side", [1, -1], ids=["right", "left"])
def test_a_number_beside_a_tensor(device, op, dtype, side):
    x = sample(dtype)
    if dtype in INTEGERS:
        x[(x == 0) | (x == -1)] = 1
    mask = torch.arange(len(x)) % 3 == 0
    condition = [mask] if op == "where" else []
    for number in NUMBERS:
        value = number.item() if isinstance(number, np.generic) else number
        divides_by_zero = (
            op == "div" and side == 1 and dtype in INTEGERS and isinstance(value, int) and not value
        )
        if is_served(op, dtype, value) and not divides_by_zero:
            expected = pytorch(op, mask, *(x, value)[::side])
            assert_same_bits(getattr(device, op)(*condition, *(x, number)[::side]), expected, number)
        else:
            with pytest.raises(warpool.InvalidArgument, match=r"does not fit|takes|by zero"):
                getattr(device, op)(*condition, *(x, number)[::side])


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.int32], ids=str)
@pytest.mark.parametrize("shape", [(), (1,), (3, 5)], ids=str)
def test_every_kind_of_dividend(device, dtype, shape):
    x = torch.full(shape, 3000, dtype=dtype)
    expected = torch.atleast_1d(x) / 70001.3
    assert_same_bits(device.div(x, 70001.3, mode="checked"), expected)
    assert_same_bits(device.div(device.put(x), 70001.3, keep=True).get(), expected)


def test_a_generated_dividend(device):
    generated = {"dtype": "float16", "shape": [100], "fill": "random"}
    x = torch.from_numpy(device.add(generated, 0))
    assert_same_bits(torch.from_numpy(device.div(generated, 0.1)), x / 0.1)


@pytest.mark.parametrize("side", [1, -1], ids=["right", "left"])
def test_a_number_beside_a_complex_tensor(device, side):
    """PyTorch's own quotient varies with its version and build, so only the conversion is held to it."""
    z = torch.randn(1000, dtype=torch.complex64, generator=torch.Generator().manual_seed(0))
    for number in (3, 0.1, -1e30, 0.3 - 0.1j, np.complex128(1e-9j)):
        pair = (device.div(*(z, n)[::side]) for n in (number, torch.tensor(number, dtype=z.dtype)))
        assert_same_bits(*map(torch.view_as_real, pair), number)


@pytest.mark.parametrize(
    "pair", [(1.0, 0.0), (1, 3), (2, -0.1), (True, 2), (np.float64(0.1), -math.inf)], ids=str
)
def test_two_numbers(device, pair):
    mask = torch.tensor([True, False])
    assert_same_bits(device.where(mask, *pair), torch.where(mask, *pair))
    assert_same_bits(torch.from_numpy(device.add(*pair)), torch.add(*pair).reshape(1))
    assert_same_bits(torch.from_numpy(device.div(*pair)), torch.div(*pair).reshape(1))


def test_any_byte_but_zero_is_true(device):
    mask = torch.arange(256).to(torch.uint8).view(torch.bool)
    assert device.where(device.put(mask), 1, 0).tolist() == [0] + [1] * 255


def test_rounding_mode_and_alpha(device):
    x, y = torch.tensor([-7, 7, 2**24 + 1], dtype=torch.int32), torch.tensor([2, -2, 3], dtype=torch.int32)
    for mode in ("floor", None):
        for other in (y, 2):
            assert_same_bits(
                device.div(x, other, rounding_mode=mode), torch.div(x, other, rounding_mode=mode)
            )
    assert device.div(torch.tensor([255], dtype=torch.uint8), 2, rounding_mode="trunc").tolist() == [127]
    assert_same_bits(device.add(x, y, alpha=1), x + y)
    for operands, mode, cause in (
        ((x, y), "trunc", "rounds int32 quotients down"),
        ((x.float(), 2), "floor", "only quotients of integers"),
        ((x, 0.5), "floor", "only quotients of integers"),
        ((x, y), "ceil", "must be None"),
    ):
        with pytest.raises(warpool.InvalidArgument, match=cause):
            device.div(*operands, rounding_mode=mode)
    with pytest.raises(warpool.InvalidArgument, match=r"other \* alpha"):
        device.add(x, y, alpha=2)


def test_numbers_that_cannot_be_served_say_why(device):
    x = torch.ones(2)
    for call, cause in (
        (lambda: device.add(x, 10**5000), "too large for any float"),
        (lambda: device.add(x.int(), 10**5000), "does not fit int32"),
        (lambda: device.add(x, 1j), "does not fit float32"),
        (lambda: device.add(1, x.double()), r"inputs\[1\] has dtype float64"),
        (lambda: device.run("div", x, 0.1), "the number 0.1, which has no dtype"),
    ):
        with pytest.raises(warpool.InvalidArgument, match=cause):
            call()
