"""Plans, profiles, tunings and comparisons."""

import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest
from support import PROGRAMS, ROOT

import warpool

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


def test_tuning_says_what_the_kernel_must_change(device):
    tuning = device.tune(JOB, strategy="simt", override={"threads": 64}, kernel_changes=True)
    assert [change.code for change in tuning.best.kernel_changes] == ["threads"]
    assert "start 64 threads" in repr(tuning)
    assert f"revision 2026-02: {tuning.verdict}" in repr(tuning)


def test_tuned_rules_give_the_promised_total(device, tmp_path):
    stem = {"kernel_size": 3, "stride": 2, "padding": 1, "dtype": np.float32}
    jobs = [{**stem, "shape": [1, 64, 8, height, 28]} for height in (28, 32, 36)]
    tuning = device.tune_rules(({**job, "weight": 2, "seed": 1} for job in jobs), cores=56)
    total = sum(2 * device.profile(job, cores=56, rules=tuning.rules).estimate.time_us for job in jobs)
    assert (tuning.verdict, tuning.best.time_us) == ("better", pytest.approx(total))
    assert "gather_tile_target" in repr(tuning)
    grid = {**stem, "dtype": "float32", "weight": 6, "grid": {"shape": [job["shape"] for job in jobs]}}
    (tmp_path / "jobs.jsonl").write_text(json.dumps(grid))
    assert (
        device.tune_rules([grid], cores=56) == device.tune_rules(tmp_path / "jobs.jsonl", cores=56) == tuning
    )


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
        shared = warpool.compare(WORKLOAD, [one_core, too_many_threads, "simt"], executor)
    alone = warpool.compare(WORKLOAD, [one_core, too_many_threads, "simt"])
    assert shared == alone
    assert (shared.totals, shared.winner, shared.winners) == (alone.totals, alone.winner, alone.winners)


def test_compare_agrees_with_a_sweep_of_the_same_file(tmp_path):
    path = tmp_path / "jobs.jsonl"
    jobs = [JOB | {"weight": 3, "seed": 2, "grid": {"shape.1": [8, 64]}}, JOB | {"dilation": 2}]
    path.write_text("\n".join(map(json.dumps, jobs)))
    variants = "auto,gather,revision=2026-08,simt+threads=64,tuned"
    command = [PROGRAMS / "warpool", "sweep", path, "--no-run", "--json"]
    swept = json.loads(subprocess.check_output([*command, "--compare", f"given,{variants}"]))
    result = warpool.compare(path, variants)
    for key in ("name", "revision", "high_us"):
        assert [row[key] for row in result] == [row.get(key) for row in swept["rows"]]
    assert [row["weight"] for row in result[::6]] == [1.5, 1.5, 1]
    assert [total["strategy"] for total in result.totals] == ["vendor", *variants.split(",")]
    for ours, theirs in zip(result.totals[1:], swept["totals"][1:], strict=True):
        assert (ours["total_us"], ours["verdict"]) == (theirs["time_us"], theirs["against_first"]["verdict"])
    assert [winner["verdict"] for winner in result.winners] == [
        job["winner"]["verdict"] for job in swept["jobs"]
    ]
    assert "on the 2 that both ran" in repr(result) and "2026-08" in result._repr_html_()


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        (JOB, {"op": "max_pool3d", "stride": [2, 2, 2], "padding": [0, 0, 0], "data_format": "NCDHW"}),
        (
            {"op": "max_pool2d", "inputs": [np.zeros((3, 9, 9), np.float16)], "kernel_size": [3, 2]},
            {"shape": [3, 9, 9], "dtype": "float16", "stride": [3, 2], "dilation": [1, 1], "cores": 64},
        ),
        ({"op": "select", "shapes": [[8], [8], [1]]}, {"dtype": "float32", "revision": "2026-02"}),
    ],
)
def test_a_function_gets_the_defaults_and_may_return_them(job, expected):
    def echo(filled):
        assert {key: filled[key] for key in expected} == expected
        return filled

    vendor, echoed = warpool.compare([job], echo)
    assert echoed["estimate_us"] == vendor["estimate_us"] > 0
    assert echoed["verdict"] == "same"


def test_a_function_may_return_any_job_keys(device):
    keys = {"cores": 8, "dtype": np.float16, "revision": "2026-08", "strategy": "simt"}
    strategies = {"flat": lambda job: keys | {"threads": 64}, "nested": keys | {"override": {"threads": 64}}}
    _, flat, nested, typo = warpool.compare([JOB], strategies | {"simt": lambda job: {"threds": 64}})
    expected = device.profile(JOB, **keys, override={"threads": 64}).estimate
    for row in flat, nested:
        assert (row["low_us"], row["estimate_us"], row["high_us"]) == (
            expected.low_us,
            expected.time_us,
            expected.high_us,
        )
        assert device.profile(row["keys"]).estimate == expected
    assert "threds" in typo["error"]


def test_compare_names_what_is_wrong_with_its_input(tmp_path):
    with pytest.raises(warpool.InvalidArgument, match='"gahter" is no variant'):
        warpool.compare([JOB], ["gahter"])
    with pytest.raises(warpool.InvalidArgument, match=r"none\.jsonl: cannot be read"):
        warpool.compare(tmp_path / "none.jsonl", ["auto"])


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
        [sys.executable, ROOT / "examples" / example], check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    assert column in table and "c3d-pool1" in table and "NaN" not in table
