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


def test_a_calibration_serves_as_constants(device, tmp_path):
    jobs = device.suggest(count=12)
    slower = {"mhz": 1200}
    timed = [job | {"measured_us": device.profile(job, constants=slower).estimate.time_us} for job in jobs]
    fit = device.calibrate(timed)
    assert fit.held_out_error.after.median < fit.held_out_error.before.median
    assert "left out of the fit" in repr(fit)
    fit.save(tmp_path / "chip.json")
    for constants in (fit.constants, tmp_path / "chip.json"):
        assert device.profile(jobs[0], constants=constants).estimate.time_us == fit.jobs[0].fitted_us
    with pytest.raises(warpool.InvalidArgument, match=r"jobs\[0\] has no measured_us"):
        device.calibrate(jobs)
