"""Plans, profiles, tunings and comparisons."""

import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest

import warpool

EXAMPLES = Path(__file__).parents[2] / "examples"
JOB = {"shape": [1, 8, 8, 28, 28], "kernel_size": 2}
WORKLOAD = [JOB | {"name": "first", "fill": "ties"}, JOB | {"kernel_size": 3}, JOB | {"kernel_size": 0}]


def one_core(job):
    return {"block_dim": job.plan.cores // 64}


def too_many_threads(job):
    return {"strategy": "simt", "threads": 4096}


def test_an_array_stands_for_its_type(device):
    assert device.plan(JOB, dtype=np.float16) == device.plan(JOB, np.zeros(JOB["shape"], np.float16))


def test_the_tuned_job_has_the_promised_estimate(device):
    tuning = device.tune(JOB)
    assert device.profile(tuning.best.job).estimate.time_us == tuning.best.time_us <= tuning.vendor.time_us


def test_check_operands(device):
    verdict = device.check_operands(
        "add", count=128, dst={"offset": 0, "bytes": 32}, src0={"offset": 64, "bytes": 512}
    )
    assert (verdict.legal, verdict.operand) == (False, "dst")
    assert "dst" in repr(verdict)


@pytest.mark.parametrize(
    ("method", "title"), [("plan", "Tiling"), ("profile", "Estimated"), ("tune", "Estimated")]
)
def test_reports_print_with_names_as_text(device, method, title):
    report = getattr(device, method)(JOB, name="<script>\x1b[2J")
    text, page = repr(report), report._repr_html_()
    assert title in text and "<script>\\x1b[2J" in text
    assert title in page and "&lt;script&gt;\\x1b[2J" in page and "<script>" not in page


def test_compare(device):
    rows = warpool.compare(WORKLOAD, [one_core, too_many_threads])
    assert [(row["job"], row["strategy"]) for row in rows] == [
        (job, name) for job in range(3) for name in ("vendor", "one_core", "too_many_threads")
    ]
    vendor, slow, illegal = rows[:3]
    assert vendor["estimate_us"] == device.profile(JOB).estimate.time_us
    assert slow["estimate_us"] == device.profile(JOB, override={"block_dim": 1}).estimate.time_us
    assert slow["speedup"] == vendor["estimate_us"] / slow["estimate_us"]
    assert illegal["error"].startswith("illegal_tiling") and illegal["speedup"] is None
    assert all("kernel_size" in row["error"] for row in rows[6:])


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=get_context("spawn"))]
)
def test_executors_give_the_same_rows(pool):
    with pool(2) as executor:
        assert warpool.compare(WORKLOAD, one_core, executor) == warpool.compare(WORKLOAD, one_core)


def test_a_grid_gives_a_job_for_each_point():
    rows = warpool.compare([JOB | {"name": "pool", "weight": 2, "grid": {"stride": [1, 2]}}], [])
    assert [row["name"] for row in rows] == ["pool stride=1", "pool stride=2"]
    assert rows[0]["estimate_us"] > rows[1]["estimate_us"]


@pytest.mark.parametrize("axis", [[], "float16", 2])
def test_a_grid_needs_lists_of_values(axis):
    with pytest.raises(warpool.InvalidArgument, match="must be a list of one value or more"):
        warpool.compare([JOB | {"grid": {"dtype": axis}}], [])


def test_strategies_need_names_of_their_own():
    with pytest.raises(warpool.InvalidArgument, match="each name differs"):
        warpool.compare(WORKLOAD, [lambda job: None, lambda job: {}])


@pytest.mark.parametrize(
    ("example", "extra", "column"),
    [("own_strategy.py", "pandas", "whole_rows"), ("dask_compare.py", "distributed", "simt_512")],
)
def test_examples(example, extra, column):
    pytest.importorskip("pandas")
    pytest.importorskip(extra)
    table = subprocess.run(
        [sys.executable, EXAMPLES / example], check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    assert column in table and "c3d-pool1" in table and "NaN" not in table
