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


def test_a_job_file_is_calibrated_as_its_list_is(device, tmp_path):
    timed = [{"op": "add", "shapes": [[8 * i], [1]], "measured_us": 3} for i in range(1, 7)]
    path = tmp_path / "jobs.jsonl"
    path.write_text("\n".join(map(json.dumps, [JOB, *timed])))
    known = tmp_path / "known.json"
    known.write_text('{"launch_us": 2.5}')
    for constants in (None, {"launch_us": 2.5}, known):
        fit = device.calibrate(path, constants=constants)
        assert fit.constants == device.calibrate(timed, constants=constants).constants
        assert (fit.constants.launch_us == 2.5) == (constants is not None)
    assert "1 of 7 jobs, starting with line 1" in repr(fit)


def test_a_rules_search_names_the_line_that_it_refuses(device, tmp_path):
    path = tmp_path / "jobs.jsonl"
    path.write_text("\n\n".join(map(json.dumps, [JOB, JOB | {"revision": "2026-08"}])))
    with pytest.raises(warpool.InvalidArgument, match=r"same revision; in line 3$"):
        device.tune_rules(path)


def test_a_comparison_holds_every_strategy_to_the_constants(tmp_path):
    path = tmp_path / "chip.json"
    path.write_text(json.dumps(SLOW))
    for constants in (SLOW, path):
        rows = warpool.compare([JOB], ["gather+tuned", lambda job: {"cores": 32}], constants=constants)
        assert [row["estimate_us"] for row in rows] == pytest.approx([7000] * 3, abs=20)
