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
