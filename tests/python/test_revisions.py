"""Revisions, rules and tilings pass through as job keys."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import warpool

X = np.random.default_rng(0).standard_normal((1, 4, 8, 8, 8), np.float32)


def test_a_revision_brings_its_strategies(device):
    result = device.run("max_pool3d", X, kernel_size=1, revision="2026-08")
    assert result.plan.strategy == "ksize_one"
    assert_array_equal(result.outputs[0], X)


def test_a_rule_moves_a_job(device):
    assert device.plan("max_pool3d", X, kernel_size=2).strategy == "gather"
    assert device.plan("max_pool3d", X, kernel_size=2, rules={"gather_row_bytes": 8}).strategy == "simt"


def test_a_tiling_is_run_as_given(device):
    tiling = device.plan("max_pool3d", X, kernel_size=2).tiling
    values, _ = device.max_pool3d(X, 2, tiling=tiling, mode="checked")
    assert_array_equal(values, X.reshape(1, 4, 4, 2, 4, 2, 4, 2).max(axis=(3, 5, 7)))
    with pytest.raises(warpool.DeviceFault):
        device.max_pool3d(X, 2, tiling={**tiling, "usedCoreNum": 1}, mode="checked")
    with pytest.raises(warpool.IllegalTiling, match="checked run"):
        device.max_pool3d(X, 2, tiling=tiling)


def test_a_given_tiling_keeps_its_hazards(device):
    job = {"shape": [1, 64, 1, 4096, 16], "kernel_size": [1, 4096, 16], "revision": "2026-08"}
    job |= {"strategy": "big_kernel", "ub_bytes": 245760, "index_dtype": "int64"}
    planned = device.plan("max_pool3d", **job)
    assert [(hazard["code"], hazard["spoils"]) for hazard in planned.hazards] == [("ub_overrun", True)]
    assert device.plan("max_pool3d", **job, tiling=planned.tiling).hazards == planned.hazards
    assert not device.plan("max_pool3d", **job, tiling={"maxCount": 4096}).hazards


def test_an_operator_describes_the_order_in_which_it_is_planned(device):
    for planner in device.describe("max_pool3d").planners:
        plan = device.plan("max_pool3d", X, kernel_size=2, revision=planner["revision"])
        assert [each["name"] for each in planner["strategies"]] == [
            each["strategy"] for each in plan.considered
        ]
