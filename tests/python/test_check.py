import gzip
import json
import random
import struct

import numpy as np
import pytest
from vendor_logs import TYPES, log_of, messages_of, prefix

import warpool

STEM = {"kernel_size": 3, "stride": 2, "padding": 1}
LATER = {"revision": "2026-08"}
LAYERS = [
    ("max_pool3d", "gather", [1, 8, 5, 9, 9], STEM),
    ("max_pool3d", "big_kernel", [1, 2, 4, 4, 40], {"kernel_size": [2, 2, 32]}),
    ("max_pool3d", "big_kernel", [1, 64, 4, 4, 40], {"kernel_size": [2, 2, 32], **LATER}),
    ("max_pool3d", "simt", [1, 2, 4, 8, 8], {"kernel_size": 2, "dilation": 2}),
    ("max_pool3d", "nc_transpose", [1, 64, 4, 6, 6], {"kernel_size": 2, **LATER}),
    ("max_pool3d", "ksize_one", [1, 7, 3, 10, 10], {"kernel_size": 1, **LATER}),
    ("max_pool2d", "gather", [1, 8, 20, 20], STEM),
    ("max_pool2d", "big_kernel", [1, 64, 4, 80], {"kernel_size": [2, 64]}),
    ("max_pool2d", "multi_core", [1, 1, 16, 64], {"kernel_size": [16, 64], "cores": 64}),
    ("max_pool2d", "simt", [1, 2, 9, 9], {"kernel_size": 2, "dilation": 2}),
    ("max_pool2d", "nhwc", [1, 10, 10, 40], {**STEM, "data_format": "NHWC"}),
    ("max_pool3d_backward", "scatter", [1, 8, 5, 9, 9], STEM),
    ("max_pool2d_backward", "scatter", [1, 8, 20, 20], STEM),
    ("max_pool2d_backward", "nhwc", [1, 20, 20, 40], {**STEM, "data_format": "NHWC"}),
    ("max_pool2d_backward", "scalar", [1, 7, 16, 16], {"kernel_size": 16}),
    ("max_pool2d_backward", "ksize_one", [1, 7, 30, 10], {"kernel_size": 1}),
]
JOBS = [{"op": op, "strategy": name, "shape": shape, "cores": 4, **keys} for op, name, shape, keys in LAYERS]
each_job = pytest.mark.parametrize("job", JOBS, ids=lambda job: f"{job['op']}-{job['strategy']}")
GATHER, SCATTER = JOBS[0], JOBS[11]
NOISE = "[INFO] RUNTIME(41,python3):2026-08-03 [api.cc:7]41 Launch: usedCoreNum: 9, argmaxBufferSize: 9\n"


def other_shapes(job):
    """With a longer row, and with a larger batch, of which multi_core logs nothing."""
    batch, *axes, last = job["shape"]
    return [batch, *axes, last + 64], [batch + 1, *axes, last + (job["strategy"] == "multi_core")]


@pytest.fixture(scope="module")
def step(device):
    """The plans of a training step: each job's, between two others of its strategy."""
    plans = []
    for job in JOBS:
        before, after = other_shapes(job)
        plans += [device.plan(job, shape=shape) for shape in (before, job["shape"], after)]
    return plans


def assert_found(device, job, log):
    found = device.check(job, log)
    assert (found.tiling, found.differences, found.fits_job) == (device.plan(job).tiling, [], True)
    assert found.outputs_equal
    return found


@each_job
@pytest.mark.parametrize("names", ["types", "nodes", "none"])
def test_a_training_step_gives_the_jobs_own_launch(device, step, job, names):
    def head(number, plan):
        return {"types": prefix(TYPES[plan.op]), "nodes": prefix(f"net/layer_{number}"), "none": ""}[names]

    plans = list(enumerate(step))
    for order in (plans, plans[::-1]):
        log = "".join(
            log_of(plan, head(number, plan)) + (NOISE if names != "none" else "") for number, plan in order
        )
        assert assert_found(device, job, log * 2).launches >= 6


@each_job
@pytest.mark.parametrize("writer", ["process", "thread"])
def test_interleaved_writers_are_told_apart(device, step, job, writer):
    queues = [
        [
            f"{prefix(TYPES[plan.op], **{writer: 100 + i})}{line}\n"
            for text in messages_of(plan)
            for line in text.split("\n")
        ]
        for i, plan in enumerate(step)
    ]
    turns = [queue for queue in queues for _ in queue]
    random.Random(1).shuffle(turns)
    assert_found(device, job, "".join(queue.pop(0) for queue in turns))


@each_job
def test_a_log_may_start_and_end_within_a_launch(device, job):
    whole = log_of(device.plan(job))
    other = log_of(device.plan(job, shape=other_shapes(job)[1]))
    for cut in range(0, len(other) - 30, 37):
        start = other[other.find(" ", (len(other) + cut) // 2) :]
        assert_found(device, job, start + whole + other[: other.rfind(" ", 0, cut + 30)])


@each_job
def test_different_tilings_that_fit_are_listed_and_can_be_picked(device, job):
    plan = device.plan(job)
    field = next(
        name for name in plan.tiling if name in ("normalCoreProcessNum", "coreLoop", "coreNums", "blockNums")
    )
    wrong = plan.tiling[field] + 1
    log = log_of(plan) + log_of(plan, **{field: wrong}) + log_of(plan)
    with pytest.raises(
        warpool.InvalidArgument, match=r"2 different .*as planned.*1 field differs.*line="
    ) as refusal:
        device.check(job, log)
    first, second = refusal.value.facts["candidates"]
    assert (first["launches"], second["launches"]) == (2, 1)
    assert device.check(job, log, line=first["line"]).differences == []
    picked = device.check(job, log, line=second["line"])
    assert picked.differences == [{"field": field, "given": wrong, "planned": plan.tiling[field]}]
    assert (picked.clean, picked.line) == (False, second["line"])
    with pytest.raises(warpool.InvalidArgument, match="line 9999 starts no tiling"):
        device.check(job, log, line=9999)


@pytest.mark.parametrize("job", [GATHER, SCATTER])
def test_another_operator_with_the_same_fields_is_passed_over(device, job):
    plan = device.plan(job)
    average, unknown = (log_of(plan, prefix(name), usedCoreNum=1) for name in ("AvgPool3DGrad", "LpPool"))
    for own in (TYPES[plan.op] + "NCDHW", "Gradients/pool_1"):
        assert_found(device, job, average + log_of(plan, prefix(own)) + unknown)
    with pytest.raises(warpool.InvalidArgument, match=r"only other operators .* of AvgPool3DGrad"):
        device.check(job, average)


def test_types_decide_between_launches_of_one_geometry(device):
    halves = log_of(device.plan(GATHER, dtype="float16"))
    assert_found(device, GATHER, halves + log_of(device.plan(GATHER)))
    assert device.check(GATHER, halves).differences


def test_a_log_of_other_jobs_is_never_clean(device):
    one, two = (log_of(device.plan(SCATTER, shape=[1, 8, 5, 9, width])) for width in (11, 13))
    lone = device.check(SCATTER, one)
    assert (lone.clean, lone.fits_job) == (False, False)
    with pytest.raises(warpool.InvalidArgument, match="none of these tilings has the job's geometry"):
        device.check(SCATTER, one + two)
    with pytest.raises(warpool.InvalidArgument, match="kernel_size"):
        device.check(SCATTER, one + two, kernel_size=0)


@pytest.mark.parametrize("job", [GATHER, SCATTER])
def test_a_log_as_people_save_it(device, job):
    log = (
        log_of(device.plan(job))
        .encode()
        .replace(b"Inner", b"\x1b[01;31m\x1b[KInner\x1b[m")
        .replace(b"\n", b"\x1b[0m\r\n")
    )
    log = b"\xef\xbb\xbf 10%\r 90%\r\xff\xc0 caf\xe9\0\0\r\n" + b"x" * 70000 + b"\r\n" + log
    found = assert_found(device, job, log)
    assert any(mark in log.split(b"\n")[found.line - 1] for mark in (b"BaseInfo", b"highAxis"))


def test_every_form_of_a_tiling(device, tmp_path):
    plan = device.plan(GATHER)
    words = list(plan.tiling.values())
    (tmp_path / "step.log").write_text(log_of(plan))
    report = f"tiling data in int32: [1, 0]\ntiling data in int64: tiling data: {words}\n"
    forms = [tmp_path / "step.log", str(tmp_path / "step.log"), struct.pack(f"<{len(words)}q", *words)]
    forms += [plan, dict(plan.tiling), json.dumps(plan), words, np.array(words), report]
    for form in forms:
        assert device.check(GATHER, form).clean


def test_a_saved_plan_brings_its_revision(device):
    assert device.check(GATHER, device.plan(GATHER, **LATER)).revision == "2026-08"


def test_inputs_may_be_given(device):
    x = np.arange(8 * 5 * 9 * 9, dtype=np.float32).reshape(GATHER["shape"])
    job = {**GATHER, "shape": None}
    for given in (x, device.put(x)):
        assert device.check(job, log_of(device.plan(GATHER)), given).clean


def test_the_report_shows_the_difference_and_the_fault(device):
    text = repr(device.check(GATHER, {"usedCoreNum": 1}))
    for part in ("NOT clean", "usedCoreNum  1", "device_fault"):
        assert part in text


@pytest.mark.parametrize(
    ("tiling", "message"),
    [
        ("missing.log", "cannot be read.*missing.log"),
        ("loss: 3\n", "no line logs a tiling of max_pool3d"),
        (b"\0" * 99, "99 bytes.*gather 296"),
        ([1, 2, 3], "3 numbers.*gather 37"),
        ("tiling data in int64: [1, 2]", "2 numbers"),
        ({"usedCoreNun": 1}, "did you mean usedCoreNum"),
        ({"usedCoreNum": 1.5}, "names to integers"),
        ({}, "missing or empty"),
        (None, "NoneType"),
    ],
)
def test_what_is_no_tiling_is_refused(device, tiling, message):
    with pytest.raises(warpool.InvalidArgument, match=message):
        device.check(GATHER, tiling)


def test_a_long_list_of_candidates_is_cut(device):
    plan = device.plan(GATHER)
    log = "".join(log_of(plan, usedCoreNum=cores) for cores in range(100))
    with pytest.raises(warpool.InvalidArgument, match=r"over 32 different .* and more"):
        device.check(GATHER, log)
    assert device.check(GATHER, log, line=199).tiling.usedCoreNum == 99


def test_a_compressed_log_is_named(device):
    job = {"shape": [1, 2, 4, 8, 8], "kernel_size": 2}
    with pytest.raises(warpool.InvalidArgument, match="compressed"):
        device.check(job, gzip.compress(b"a line of a log\n"))
