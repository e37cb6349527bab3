import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import PROGRAMS

import warpool

JOB = {"op": "max_pool2d", "shape": [1, 4, 8, 8], "kernel_size": 2}
HEADER = "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes\n"


def division(name, shapes, output):
    return f'''{name},div,"{shapes}","('float32', 'float32')","({output},)","('float32',)",{{}}\n'''


SOUND = division("sound", "((4, 8), (8,))", "(4, 8)")
FAULTY = division("clash", "((4, 8), (7,))", "(4, 8)") + division("misstated", "((4, 8), (8,))", "(4, 9)")


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("table.csv").write_text(HEADER + FAULTY + SOUND + SOUND.replace("sound", "second"))
    Path("faulty.csv").write_text(HEADER + FAULTY)


def command(*words, status=0):
    done = subprocess.run([PROGRAMS / "warpool", *words], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def test_jobs_come_back_as_they_were_written():
    jobs = [JOB, JOB | {"name": "stem", "weight": 3, "seed": 5, "range": [0, 1], "measured_us": 2.5}]
    Path("jobs.json").write_text(json.dumps(jobs))
    assert warpool.read_jobs("jobs.json") == jobs


def test_a_grid_is_the_same_in_a_file_and_in_a_mapping():
    job = JOB | {"name": "a", "weight": 4, "grid": {"shape.1": [2, 6], "block_dim": [1]}}
    Path("jobs.json").write_text(json.dumps(job))
    jobs = warpool.read_jobs("jobs.json")
    assert jobs[1] == JOB | {
        "name": "a shape.1=6 block_dim=1",
        "shape": [1, 6, 8, 8],
        "override": {"block_dim": 1},
        "weight": 2,
    }
    assert (
        warpool.compare([job], "simt")
        == warpool.compare(jobs, "simt")
        == warpool.compare("jobs.json", "simt")
    )


def test_a_grid_may_hold_ranges_and_numpy_values():
    rows = warpool.compare([JOB | {"grid": {"stride": range(1, 3), "dtype": [np.float16]}}], [])
    assert [row["name"] for row in rows] == ["stride=1 dtype=float16", "stride=2 dtype=float16"]


def test_every_method_takes_a_file_s_job(device):
    Path("jobs.csv").write_text(
        "op,shape,kernel_size,weight,range,seed,measured_us\nmax_pool2d,1x4x8x8,2,3,5;6,7,9"
    )
    (job,) = warpool.read_jobs("jobs.csv")
    for method in device.plan, device.profile, device.tune:
        assert method(job) == method(JOB)
    x = {"dtype": "float32", "shape": JOB["shape"], "fill": "random", "range": [5, 6], "seed": 7}
    np.testing.assert_array_equal(device.run(job).outputs[0], device.run(JOB, x).outputs[0])
    assert not np.array_equal(device.run(job, seed=8).outputs[0], device.run(job).outputs[0])
    assert (device.run(job, np.ones(JOB["shape"], np.float32)).outputs[0] == 1).all()
    backward = job | {"op": "max_pool2d_backward"}
    assert device.submit(backward, mode="checked").result().outputs[0].shape == (1, 4, 8, 8)


def test_a_fault_in_an_ordinary_job_stops_everything():
    Path("jobs.csv").write_text("op,shapes\nadd,4:4\nadd,4:5\n")
    with pytest.raises(warpool.InvalidArgument, match=r"^jobs\.csv:3: "):
        warpool.read_jobs("jobs.csv")
    assert "jobs.csv:3: " in command("sweep", "jobs.csv", status=2)


def test_skipped_cases_are_warnings():
    for read in warpool.read_jobs, lambda path: warpool.compare(path, []):
        with pytest.warns(UserWarning, match="is skipped") as caught:
            assert len(read("table.csv")) == 2
        clash, misstated = caught
        assert str(clash.message).startswith("table.csv:2: case clash is skipped")
        assert "[4, 9], but the job gives [4, 8]" in str(misstated.message)
        assert clash.filename == __file__


@pytest.mark.parametrize(("grid", "rows"), [([], 2), (["--grid=shapes=[[2],[2]],[[3],[1]]"], 4)])
def test_a_sweep_runs_the_rest_and_holds_shapes_to_the_table_s_own_job(grid, rows):
    result = json.loads(command("sweep", "table.csv", "--json", *grid))
    assert {"id": "misstated", "place": "table.csv:3"}.items() <= result["skipped"][-1].items()
    assert len([row for row in result["rows"] if "clash" not in row["name"]]) == rows
    assert len(result["skipped"]) == (1 if grid else 2)  # the grid mends the clash


@pytest.mark.parametrize("name", ["sweep", "load"])
def test_text_json_and_page_list_the_skipped(name):
    words = (name, "table.csv", "--no-run")
    assert "table.csv:3: case misstated: " in command(*words, "--report=page.html")
    assert "but the job gives" in Path("page.html").read_text()
    result = json.loads(command(*words, "--json"))
    assert (len(result["skipped"]), result["notes"]) == (2, [])


def test_a_table_with_every_case_skipped_opens():
    with pytest.warns(UserWarning, match="skipped") as caught:
        assert warpool.read_jobs("faulty.csv") == []
    assert str(caught[-1].message) == "faulty.csv: every case is skipped"
    for name, status in [("sweep", 0), ("load", 2), ("tune", 2), ("calibrate", 2)]:
        text = command(name, "faulty.csv", status=status)
        assert "faulty.csv: every case is skipped" in text and "case clash: " in text


@pytest.mark.parametrize("name", ["sweep", "load", "calibrate", "tune", "plan", "run"])
def test_a_model_gets_the_way_to_its_jobs(name):
    Path("model.onnx").write_bytes(b"\x08\x08")
    Path("model.pth").write_bytes(b"PK\x03\x04model/data.pkl")
    assert "python -m warpool jobs" in command(name, "model.onnx", status=2)
    assert "warpool.jobs_of" in command(name, "model.pth", status=2)


def test_a_sweep_s_results_are_not_taken_for_jobs():
    Path("jobs.json").write_text(json.dumps(JOB))
    for name in ("rows.jsonl", "rows.csv"):
        command("sweep", "jobs.json", "--no-run", "--out", name)
    Path("summary.json").write_text(command("sweep", "jobs.json", "--no-run", "--json"))
    for name in ("rows.jsonl", "rows.csv", "summary.json"):
        assert f"{name}:1: this is a sweep's result file, not a job file" in command("sweep", name, status=2)
