"""Users' kernels: compiling, each kind of argument, and what a fault or a profile says."""

import ctypes
import os
import pickle
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import ROOT

import warpool
from warpool import InOut, Out

AXPY = """
template <typename T>
__global__ void axpy(const T* x, T* y, T* total, T a, uint32_t count) {
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        y[i] = a * x[i];
        if (total) total[i] += x[i];
    }
}
"""
REVERSE = """__global__ void reverse(const float* x, float* y) {
\t__ubuf__ float staged[64];
\tstaged[threadIdx.x] = x[threadIdx.x];  // \x1b[31m
\ty[threadIdx.x] = staged[63 - threadIdx.x];
}
"""


@pytest.fixture
def build(tmp_path):
    def compiled(source, *arguments, **keys):
        path = tmp_path / "k.asc"
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        return warpool.compile(path, *arguments, **keys)

    return compiled


def example(name, entry=None):
    return warpool.compile(ROOT / "examples" / "kernels" / f"{name}.asc", entry)


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("sign", ["int", "uint"])
def test_every_integer_type_is_an_argument(device, build, sign, bits):
    x = np.array([np.iinfo(f"{sign}{bits}").max // 3, 0, 1], f"{sign}{bits}")
    total = np.ones_like(x)
    kernel = build(AXPY, f"axpy<{sign}{bits}_t>")
    assert kernel.parameters[0] == ("x", x.dtype.name, True)
    assert kernel.parameters[3] == ("a", x.dtype.name, False)
    y, after = device.launch(kernel, x, Out(3, x.dtype), InOut(total), np.int8(3), 3, block=32).outputs
    assert_array_equal(y, 3 * x, strict=True)
    assert_array_equal(after, x + 1, strict=True)
    assert_array_equal(total, 1)


@pytest.mark.parametrize("count", [0, 100, 1 << 19])
@pytest.mark.parametrize("mode", ["fast", "checked"])
def test_tensors_of_any_size_and_place_go_and_come(device, build, mode, count):
    kernel = build(AXPY, "axpy<float>")
    x = np.arange(2 * count, dtype=np.float32)[::2]
    shape = {"grid": 8, "block": 256, "mode": mode}
    for given in (x, device.put(x)):
        y, total = device.launch(
            kernel, given, Out(count, "float32"), InOut(given), -2, count, **shape
        ).outputs
        assert_array_equal(y, -2 * x, strict=True)
        assert_array_equal(total, 2 * x, strict=True)
    assert_array_equal(given, x)
    future = device.submit(kernel, x, Out([count], np.float32), None, 0.5, count, keep=True, **shape)
    (kept,) = future.result().outputs
    assert_array_equal(kept.get(), x / 2)


def test_pytorch_tensors_or_dtypes_give_pytorch_outputs(device, build):
    torch = pytest.importorskip("torch")
    x = torch.arange(8, dtype=torch.bfloat16)
    kernel = build(AXPY, "axpy<bfloat16_t>")
    assert torch.equal(
        device.launch(kernel, x, Out(x.shape, "bfloat16"), None, 2, 8, block=8).outputs[0], 2 * x
    )
    (y,) = device.launch(kernel, None, Out(2, torch.bfloat16), None, 2, 0, block=8).outputs
    assert torch.equal(y, torch.zeros(2, dtype=torch.bfloat16))


def test_numbers_that_json_lacks_arrive_whole(device, build):
    kernel = build(
        """__global__ void f(uint64_t* u, float* f, uint64_t big, float low, bool flag) {
            u[0] = big; u[1] = flag; u[2] = TILING_KEY_IS(10000000000000000001ul); f[0] = low;
        }"""
    )
    outputs = Out(3, np.uint64), Out((), np.float32)
    u, f = device.launch(
        kernel, *outputs, 2**64 - 1, -np.inf, np.True_, block=1, tiling_key=10**19 + 1
    ).outputs
    assert (u.tolist(), f.tolist()) == ([2**64 - 1, 1, 1], -np.inf)


class Pair(ctypes.Structure):
    _fields_ = (("a", ctypes.c_int32), ("b", ctypes.c_int32))


@pytest.mark.parametrize("pair", [b"\7\0\0\0\2\0\0\0", Pair(7, 2), np.array((7, 2), "i4,i4")])
def test_a_struct_is_given_as_bytes(device, build, pair):
    kernel = build(
        """struct Pair { int32_t a, b; };
        __global__ void f(const Pair* p, Pair q, int32_t* y) { *y = p->a * 10 + q.b; }"""
    )
    assert device.launch(kernel, pair, pair, Out((), np.int32), block=1).outputs[0] == 72


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({0: np.zeros(4)}, "argument x has dtype float64"),
        ({0: np.zeros(4, np.int64)}, "argument x is a tensor of int64"),
        ({0: "x.npy"}, "argument x is text"),
        ({0: [1, 2]}, r"argument x\[0\] is 1"),
        ({0: 3}, "argument x is 3"),
        ({3: 1.5}, "argument a is .*1.5"),
        ({3: 1j}, "complex"),
        ({4: -1}, "argument count is -1"),
        ({4: 10**5000}, "huge"),
        ({5: 0}, r"takes 5 arguments \(x, y, total, a, count\), not 6"),
    ],
)
def test_a_wrong_argument_is_named(device, build, change, says):
    arguments = dict(enumerate([np.zeros(4, np.int32), Out(4, np.int32), None, 1, 4])) | change
    with pytest.raises(warpool.InvalidArgument, match=says):
        device.launch(build(AXPY, "axpy<int32_t>"), *arguments.values(), block=4)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_race_quotes_both_lines_as_they_were_compiled(device, build, tmp_path, line_end):
    kernel = pickle.loads(pickle.dumps(build("\ufeff" + REVERSE.replace("\n", line_end))))
    assert kernel.files == (str(tmp_path / "k.asc"),)
    (tmp_path / "k.asc").write_text("edited")
    with pytest.raises(warpool.DeviceFault) as caught:
        device.launch(kernel, np.ones(64, np.float32), Out(64, np.float32), block=64, mode="checked")
    fault = pickle.loads(pickle.dumps(caught.value))
    assert [fault.facts[key] for key in ("check", "array", "line", "other_line")] == ["race", "staged", 4, 3]
    assert str(fault).split("\n")[1:] == [
        f"  {tmp_path}/k.asc:4: y[threadIdx.x] = staged[63 - threadIdx.x];",
        f"  {tmp_path}/k.asc:3: staged[threadIdx.x] = x[threadIdx.x];  // \\x1b[31m",
    ]


def test_hot_lines_have_their_text_in_any_encoding(device, build):
    kernel = build(b"__global__ void f(int* y) {\n  y[threadIdx.x * 32] = 1;  // <b>\xd6\xd0\n}")
    result = device.launch(kernel, InOut(np.zeros(1024, np.int32)), block=32, mode="checked")
    hottest = result.profile.lines[0]
    assert (hottest.line, hottest.warp_sectors, hottest.source) == (
        2,
        32,
        "y[threadIdx.x * 32] = 1;  // <b>??",
    )
    assert result.profile.counters.warp_sectors == 32
    assert result.profile.estimate.time_us > 0
    assert "int32 [1024]" in repr(result)
    assert "// &lt;b&gt;" in result.profile._repr_html_()


def test_includes_and_defines_reach_the_compiler(device, build, tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "own.h").write_text("constexpr int OWN = 100;")
    source = '#include "own.h"\n__global__ void f(int* y) { *y = OWN + N * 10 + A + T; }'
    kernel = build(source, include_dirs=[tmp_path / "inc"], defines={"N": 4, "A": None, "T": True})
    assert device.launch(kernel, Out(1, np.int32), block=1).outputs[0] == 142
    assert str(tmp_path / "inc" / "own.h") in kernel.files


def test_a_compile_error_has_all_of_clangs_words(build):
    source = "__global__ void f() {\n" + "".join(f"missing_{i} = 1;\n" for i in range(15)) + "}"
    with pytest.raises(warpool.CompileError, match=r"k\.asc:16:1: error: .*missing_14.*\n"):
        build(source)


def test_big_bytecode_travels(device, build):
    steps = "".join(f"v = v * {2 * i + 3}u ^ v >> 7;\n" for i in range(600))
    kernel = build(f"__global__ void f(uint32_t* y, uint32_t v) {{\n{steps}*y = v; }}")
    assert len(kernel.bytecode()) > 16 << 10
    v = 1
    for i in range(600):
        v = (v * (2 * i + 3) ^ v >> 7) % 2**32
    assert device.launch(kernel, Out(1, np.uint32), 1, block=1).outputs[0] == v


def test_a_launch_can_be_stopped(device, build):
    kernel = build("__global__ void f(volatile int* flag) { while (!*flag) {} }")
    with pytest.raises(warpool.DeadlineExceeded):
        device.launch(kernel, np.zeros(1, np.int32), block=1, deadline_ms=20)
    assert device.submit(kernel, np.zeros(1, np.int32), block=1, deadline_ms=60000).cancel()
    assert device.launch(kernel, np.ones(1, np.int32), block=1).outputs == []


def test_ziglang_serves_where_path_has_no_clang(build, tmp_path, monkeypatch):
    package = tmp_path / "ziglang"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "zig").write_text(
        f'#!/bin/sh\nshift\nPATH="{os.environ["PATH"]}" exec {shutil.which("clang")} "$@"\n'
    )
    (package / "zig").chmod(0o755)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("WARPOOL_CLANG", raising=False)
    assert build(REVERSE).entry == "reverse"
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    command = [sys.executable, "-c", "from warpool._programs import warpool; warpool()", "launch", "k.asc"]
    assert b"reverse takes 2 arguments" in subprocess.run(command, cwd=tmp_path, capture_output=True).stderr


def test_the_examples_give_numpys_results(device):
    def output(kernel, *arguments, **keys):
        return device.launch(kernel, *arguments, mode="checked", **keys).outputs[0]

    x = np.random.default_rng(0).integers(0, 9, (40, 70)).astype(np.float32)
    assert_array_equal(output(example("row_sum"), x, Out(40, x.dtype), 70, grid=40, block=64), x.sum(1))
    transposed = output(example("transpose"), x, Out((70, 40), x.dtype), 40, 70, grid=(3, 2), block=(32, 32))
    assert_array_equal(transposed, x.T)
    codes, counts = x.astype(np.uint8).ravel(), InOut(np.zeros(256, np.uint32))
    counted = output(example("histogram"), codes, counts, x.size, grid=3, block=128, dynamic_ub_bytes=1024)
    assert_array_equal(counted, np.bincount(codes, minlength=256))
    scale, bias, tiling = x[:, :1], x[:, 1:2], np.array([x.size, 40, 70], np.uint32)
    affine = output(example("channel_affine"), x, scale, bias, Out(x.shape, x.dtype), None, tiling, grid=2)
    assert_array_equal(affine, x * scale + bias)
    extents = 700, 1, 40, 70, 20, 35, 2, 2, 0
    pooled = output(
        example("avg_pool2d", "avg_pool2d<float>"), x, Out((20, 35), x.dtype), *extents, grid=3, block=256
    )
    assert_array_equal(pooled, x.reshape(20, 2, 35, 2).mean((1, 3)))


def test_the_guides_python_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    (block,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "kernels.md").read_text(), re.DOTALL)
    names = {}
    exec(block, names)
    assert_array_equal(names["result"].outputs[0], names["x"].sum(1))
