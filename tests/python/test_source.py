"""A user's kernel as a job's strategy."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import ROOT

import warpool

BUILT_IN = ROOT / "emulator/ops/pool/simt/max_pool3d.asc"
UNIT_WINDOW = (ROOT / "tests/data/unit_window.asc").read_text()

X = np.random.default_rng(0).standard_normal((2, 3, 6, 7, 8), np.float32)


@pytest.fixture
def edited(tmp_path):
    def write(old, new, name="mine.asc"):
        assert old in UNIT_WINDOW
        (tmp_path / name).write_text(UNIT_WINDOW.replace(old, new))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("dtype", "keys"),
    [(np.float32, {}), (np.float16, {"index_dtype": "int64", "data_format": "NDHWC", "mode": "checked"})],
)
def test_a_copy_of_the_built_in_kernel_gives_the_same_outputs(device, tmp_path, dtype, keys):
    copy = shutil.copy(BUILT_IN, tmp_path)
    x = X.astype(dtype)
    for own, wanted in zip(
        device.max_pool3d(x, 3, 2, 1, source=copy, **keys), device.max_pool3d(x, 3, 2, 1, **keys), strict=True
    ):
        assert_array_equal(own, wanted, strict=True)


def test_each_call_follows_the_file(device, edited):
    resident = device.put(X)
    for factor in (2, 3):
        path = edited("= x[i]", f"= {factor} * x[i]")
        assert_array_equal(device.max_pool3d(resident, 1, source=path)[0], factor * X)
        assert_array_equal(
            device.submit("max_pool3d", X, kernel_size=1, source=path).result().outputs[0], factor * X
        )


def test_plans_and_profiles_say_whose_kernel_it_is(device, edited):
    job = {"shape": X.shape, "kernel_size": 1, "source": edited("= x[i]", "= -x[i]")}
    plan = device.plan(job)
    assert (plan.strategy, plan.source.entry) == ("simt", "unit_window")
    assert "the user's kernel unit_window" in repr(plan)
    assert "the user's kernel unit_window" in repr(device.profile(job))
    profile = device.run(job, X, mode="checked").profile
    assert "y[i] = -x[i];" in [line.source for line in profile.lines]
    with pytest.raises(warpool.InvalidArgument, match="tune does not take source"):
        device.tune(job)


def test_a_chain_has_a_kernel_for_each_job(device, edited):
    doubles = {"kernel_size": 1, "source": edited("= x[i]", "= 2 * x[i]", "doubles.asc")}
    skips = {"kernel_size": 1, "source": edited("y[i] = x[i]", "if (i % 2) y[i] = x[i]", "skips.asc")}
    jobs = [
        doubles | {"inputs": [X]},
        {"op": "add", "inputs": [{"job": 0}, X]},
        skips | {"inputs": [{"job": 1}]},  # into memory that the first job has used
        doubles | {"inputs": [{"job": 2}]},
    ]
    result = device.chain(jobs)
    assert_array_equal(result.outputs[0].ravel(), np.where(np.arange(X.size) % 2, 2 * (2 * X + X).ravel(), 0))
    assert ["source" in plan for plan in result.plans] == [True, False, True, True]
    with pytest.raises(warpool.DeviceFault, match=r"chain\[2\]") as fault:
        device.chain(jobs, mode="checked")
    assert fault.value.facts["check"] == "output_unwritten"


def test_a_compiled_kernel_brings_its_own_options(device, edited):
    macros = {"DTYPE_X": "float", "DTYPE_Y": "float", "DTYPE_ARGMAX": "int32_t", "FACTOR": 5}
    kernel = warpool.compile(edited("= x[i]", "= FACTOR * x[i]"), defines=macros)
    assert_array_equal(device.max_pool3d(X, 1, source=kernel)[0], 5 * X)


def test_errors_name_the_line(device, edited):
    with pytest.raises(warpool.DeviceFault, match=r"mine.asc:9: y\[i\] = x\[i \+ 1\];"):
        device.max_pool3d(X, 1, source=edited("= x[i]", "= x[i + 1]"))
    with pytest.raises(warpool.CompileError, match=r"mine.asc:9:.*\n.*nothing"):
        device.max_pool3d(X, 1, source=edited("= x[i]", "= nothing"))
    with pytest.raises(warpool.InvalidArgument, match=r"chain\[0\].*has no SIMT kernel") as refusal:
        device.chain([{"op": "add", "inputs": [X, X], "source": BUILT_IN}])
    assert refusal.value.facts["job"] == 0


def test_compare_sets_a_kernel_beside_the_vendors(edited):
    job = {"shape": X.shape, "kernel_size": 1, "source": edited("= x[i]", "= -x[i]")}
    vendor, own = warpool.compare([job], {"own": lambda job: {"source": job.source}})
    assert (vendor["source"], own["source"], own["kernel"]) == (None, str(job["source"]), "simt")
    assert own["speedup"] > 0


def test_compare_takes_a_kernel_as_a_sweep_names_it():
    _, simt, own = warpool.compare([{"shape": X.shape, "kernel_size": 2}], ["simt", f"source={BUILT_IN}"])
    assert own["source"] == str(BUILT_IN)
    assert own["verdict"] == simt["verdict"]


@pytest.mark.parametrize(
    ("op", "file", "keys"),
    [
        ("avg_pool3d", "avg_pool.asc", {"kernel_size": 3, "padding": 1}),
        ("adaptive_avg_pool3d", "avg_pool.asc", {"output_size": 4}),
        ("adaptive_max_pool3d", "adaptive_max_pool.asc", {"output_size": 4}),
        ("avg_pool3d_backward", "avg_pool_backward.asc", {"kernel_size": 3, "stride": 2}),
        ("adaptive_max_pool3d_backward", "max_pool_backward.asc", {"output_size": 4}),
        ("max_pool3d_backward", "max_pool_backward.asc", {"kernel_size": 3, "stride": 2}),
    ],
)
def test_each_operator_takes_its_own_kernel_as_a_source(device, op, file, keys):
    keys = {**keys, "shape": X.shape, "dtype": "float16", "strategy": "simt"}
    inputs = [X.astype(np.float16)]
    if op.endswith("_backward"):
        inputs = device.submit(op.removesuffix("_backward"), *inputs, **keys).result().outputs
    own = device.submit(op, *inputs, source=BUILT_IN.with_name(file), mode="checked", **keys).result()
    assert ("DTYPE_GRAD" in own.plan.source.defines) == op.endswith("_backward")
    for got, wanted in zip(own.outputs, device.submit(op, *inputs, **keys).result().outputs, strict=True):
        assert_array_equal(got, wanted, strict=True)
