"""A plan of warpool's own is never called the vendor's."""

import re

import warpool

JOB = {"op": "avg_pool3d", "shape": [64, 512, 3, 3, 3], "kernel_size": 3, "padding": 1}


def test_a_tuning_calls_it_the_default_and_searches_despite_the_vendors_defect(device):
    tuning = device.tune(JOB)
    assert [hazard.code for hazard in tuning.vendor.hazards] == ["dropped_padding"]
    assert tuning.evaluated > 0
    assert "warpool's own plan" in repr(tuning)
    assert re.search(r"^  default +simt", repr(tuning), re.MULTILINE)
    assert not re.search(r"vendor(?!'s (planner|kernel))", repr(tuning))


def test_a_comparison_calls_it_the_default():
    comparison = warpool.compare([JOB, {"shape": [1, 4, 8, 8, 8], "kernel_size": 2}], ["simt"])
    assert [row["strategy"] for row in comparison] == ["default", "simt"] * 2
    assert "vendor" not in repr(comparison)


def test_a_total_that_holds_it_is_not_called_the_vendors(device):
    tuning = device.tune_rules([JOB, {"shape": [1, 4, 8, 8, 8], "kernel_size": 2}])
    assert tuning.own_plan_jobs == 1
    assert "warpool's own plan" in repr(tuning)
    assert "the vendor's rules" not in repr(tuning)
