"""Each way in, with all that it costs: Python, the C library and the command line."""

import json
import time
from collections.abc import Mapping, Sequence
from functools import partial
from statistics import median

import numpy as np
import torch

import warpool

from . import jobs, peers
from .harness import BUILD, Bench, Job, check
from .programs import output_of, pool_from_c
from .report import Row, means

_WARPOOL = BUILD / "bin/warpool"
_SHAPES = {"tiny": (1, 1, 4, 8, 8), "usual": (1, 32, 16, 56, 56), "ten times": (10, 32, 16, 56, 56)}
_STEMS = [jobs.pool_job(name, shape, 3, 2, 1) for name, shape in _SHAPES.items()]
_LAYER = ("--shape=4,64,16,56,56", "--kernel-size=3", "--stride=2", "--padding=1")
_COMMANDS = {
    "plan": ("plan", *_LAYER),
    "profile": ("profile", *_LAYER),
    "tune": ("tune", *_LAYER),
    "sweep the example layers: auto, simt": ("sweep", jobs.LAYERS, "--compare=auto,simt"),
    "sweep them: auto, tuned, --no-run": ("sweep", jobs.LAYERS, "--compare=auto,tuned", "--no-run"),
}
_MOST_STARTS, _STARTS_S = 25, 1


def _commands_ms(bench: Bench, commands: Mapping[str, Sequence[object]]) -> dict[str, float]:
    """Each one's median from start to exit. They take turns, so that a disturbance hits them alike."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(1 if bench.quick else _MOST_STARTS):
        for name, command in commands.items():
            start = time.perf_counter()
            output_of(bench, *command)
            times[name].append(time.perf_counter() - start)
        if max(map(sum, times.values())) > _STARTS_S:
            break
    return {name: median(seconds) * 1e3 for name, seconds in times.items()}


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


def _from_files(bench: Bench, job: Job, address: str) -> dict[str, float]:
    """`cp` copies a file as large as the input and the outputs together."""
    x = jobs.random_input(job)
    wanted = jobs.right_outputs(job, x)
    np.save(bench.folder / "x.npy", x.numpy())
    (bench.folder / "job.json").write_text(json.dumps(job))
    (bench.folder / "all.bin").write_bytes(b"".join(tensor.numpy().tobytes() for tensor in (x, *wanted)))
    run = (_WARPOOL, "run", "x.npy", "--job=job.json")
    commands = {
        "CLI": (*run, "--out=a0.npy", "--out=a1.npy", f"--server={address}"),
        "CLI, private daemon": (*run, "--out=b0.npy", "--out=b1.npy"),
        "cp": ("cp", "all.bin", "copy.bin"),
    }
    times = _commands_ms(bench, commands)
    for way in "ab":
        check(job, [torch.from_numpy(np.load(bench.folder / f"{way}{i}.npy")) for i in range(2)], wanted)
    return times


def _every_way(bench: Bench, device: warpool.Device, address: str, job: Job) -> Row:
    python = _from_python(bench, device, job)
    return jobs.describe(job) | {
        "PyTorch": python["PyTorch"],
        "Python": python["warpool"],
        "C": pool_from_c(bench, address, "run", job)[0] / 1e3,
        **_from_files(bench, job, address),
    }


def section(bench: Bench) -> None:
    with bench.daemon() as daemon, warpool.connect(daemon.address) as device:
        rows = [_from_python(bench, device, job) for job in bench.some(jobs.layers())]
        mean = {"job": "mean", **means(rows, "xPyTorch", "shared xPyTorch")}
        bench.report.table("clients: device.max_pool3d(x), transfer included (ms)", [*rows, mean])
        rows = [_every_way(bench, device, daemon.address, job) for job in bench.some(_STEMS)]
        bench.report.table("clients: one job by each way in, the CLI on .npy files (ms)", rows)
    times = {}
    for name in bench.some(list(_COMMANDS)):
        times |= _commands_ms(bench, {name: (_WARPOOL, *_COMMANDS[name])})
    rows = [{"command": name, "ms": ms} for name, ms in times.items()]
    bench.report.table("clients: commands with a private daemon, start to exit (median)", rows)
    bench.report.at_most("clients: warpool plan, start to exit, ms", times["plan"], 20)
