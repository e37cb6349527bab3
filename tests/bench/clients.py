"""Each way in, with all that it costs: Python, the C library and the command line."""

import json
import time
from functools import partial
from statistics import geometric_mean, median

import numpy as np
import torch

import warpool

from . import jobs, peers
from .harness import BUILD, Bench, Job, check
from .programs import output_of, pool_from_c
from .report import Row

_STEMS = [
    jobs.pool_job(name, shape, 3, 2, 1)
    for name, shape in (
        ("tiny", (1, 1, 4, 8, 8)),
        ("usual", (1, 32, 16, 56, 56)),
        ("ten times", (10, 32, 16, 56, 56)),
    )
]
_LAYER = ("--shape=4,64,16,56,56", "--kernel-size=3", "--stride=2", "--padding=1")
_COMMANDS = {
    "plan": ("plan", *_LAYER),
    "profile": ("profile", *_LAYER),
    "tune": ("tune", *_LAYER),
    "sweep the example layers: auto, simt": ("sweep", jobs.LAYERS, "--compare=auto,simt"),
    "sweep them: auto, tuned, --no-run": ("sweep", jobs.LAYERS, "--compare=auto,tuned", "--no-run"),
}
_MOST_STARTS, _STARTS_S = 25, 1


def _command_ms(bench: Bench, *arguments: object) -> float:
    """The median from start to exit."""
    times: list[float] = []
    while len(times) < (1 if bench.quick else _MOST_STARTS) and sum(times) < _STARTS_S:
        start = time.perf_counter()
        output_of(bench, BUILD / "bin/warpool", *arguments)
        times.append(time.perf_counter() - start)
    return median(times) * 1e3


def _from_python(bench: Bench, device: warpool.Device, job: Job) -> Row:
    x = jobs.random_input(job)
    keys = {key: job[key] for key in (*jobs.WINDOW_KEYS, "data_format", "index_dtype")}
    inputs = {"warpool": x, "shared": device.empty(x.shape, x.dtype).copy_(x)}
    ours = {name: partial(device.max_pool3d, tensor, **keys) for name, tensor in inputs.items()}
    for call in ours.values():
        check(job, call(), jobs.right_outputs(job, x))
    times = bench.race({**ours, "PyTorch": peers.pytorch_pool(job, x)})
    ratios = {
        "xPyTorch": times["PyTorch"] / times["warpool"],
        "shared xPyTorch": times["PyTorch"] / times["shared"],
    }
    return {"job": job["name"], **times, **ratios}


def _from_files(bench: Bench, job: Job, *flags: str) -> float:
    x = jobs.random_input(job)
    np.save(bench.folder / "x.npy", x.numpy())
    (bench.folder / "job.json").write_text(json.dumps(job))
    outputs = ("values.npy", "indices.npy")
    ms = _command_ms(bench, "run", "x.npy", "--job=job.json", *(f"--out={name}" for name in outputs), *flags)
    check(
        job, [torch.from_numpy(np.load(bench.folder / name)) for name in outputs], jobs.right_outputs(job, x)
    )
    return ms


def _every_way(bench: Bench, device: warpool.Device, address: str, job: Job) -> Row:
    python = _from_python(bench, device, job)
    return jobs.describe(job) | {
        "PyTorch": python["PyTorch"],
        "Python": python["warpool"],
        "C": pool_from_c(bench, address, "run", job)[0] / 1e3,
        "CLI": _from_files(bench, job, f"--server={address}"),
        "CLI, private daemon": _from_files(bench, job),
    }


def section(bench: Bench) -> None:
    with bench.daemon() as daemon, warpool.connect(daemon.address) as device:
        rows = [_from_python(bench, device, job) for job in bench.some(jobs.layers())]
        mean = {
            "job": "mean",
            **{key: geometric_mean(row[key] for row in rows) for key in ("xPyTorch", "shared xPyTorch")},
        }
        bench.report.table("clients: device.max_pool3d(x), transfer included (ms)", [*rows, mean])
        rows = [_every_way(bench, device, daemon.address, job) for job in bench.some(_STEMS)]
        bench.report.table("clients: one job by each way in, the CLI on .npy files (ms)", rows)
    times = {name: _command_ms(bench, *_COMMANDS[name]) for name in bench.some(list(_COMMANDS))}
    rows = [{"command": name, "ms": ms} for name, ms in times.items()]
    bench.report.table("clients: commands with a private daemon, start to exit (median)", rows)
    bench.report.at_most("clients: warpool plan, start to exit, ms", times["plan"], 20)
