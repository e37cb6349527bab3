"""Timing constants, given and fitted."""

import json

import pytest

import warpool

JOB = {"shape": [1, 8, 8, 28, 28], "kernel_size": 2}
SLOW = {"launch_us": 7000, "ranges": {"launch_us": [6000, 9000]}}


def test_constants_are_a_map_or_a_file(device, tmp_path):
    path = tmp_path / "chip.json"
    path.write_text(json.dumps(SLOW))
    estimate = device.profile(JOB, constants=path).estimate
    assert estimate == device.profile(JOB, constants=SLOW).estimate
    assert [estimate.low_us, estimate.time_us, estimate.high_us] == pytest.approx([6000, 7000, 9000], abs=20)
    assert "plausibly 600" in repr(
        device.run(
            JOB,
            {"fill": "random", "dtype": "float32", "shape": JOB["shape"]},
            mode="checked",
            constants=str(path),
        )
    )
    with pytest.raises(warpool.InvalidArgument, match="absent"):
        device.profile(JOB, constants=tmp_path / "absent")
