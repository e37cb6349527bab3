"""How speed follows the instruction set and the threads, and how time and memory follow the input."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean

import torch

import warpool

from . import jobs
from .harness import MIB, Bench, Job, ResidentRun
from .report import Row

_COMPUTE_BOUND = ("i3d-mixed", "i3d-late", "i3d-mixed-ndhwc-bf16", "dilated")
_GROWING = [  # 64 MiB each, to be out of cache from the start
    jobs.pool_job("gather", (1, 256, 16, 64, 64), 3, 2, 1),
    jobs.pool_job("simt", (1, 256, 16, 64, 64), 2, 2, data_format="NDHWC"),
    jobs.pool_job("big_kernel", (1, 256, 16, 64, 64), (16, 64, 64), (16, 64, 64)),
]


def _compare(bench: Bench, cases: Sequence[Job], devices: Mapping[str, warpool.Device]) -> list[float]:
    """Tabulates and returns the second device's speed over the first's."""
    first, second = devices
    rows = []
    for job in bench.some(cases):
        x = jobs.random_input(job)
        wanted = jobs.right_outputs(job, x)
        times = bench.race({name: ResidentRun(device, job, [x], wanted) for name, device in devices.items()})
        rows.append({"job": job["name"], **times, "speed": times[first] / times[second]})
    bench.report.table(f"scaling: {second} against {first} (ms)", rows)
    return [row["speed"] for row in rows]


def _instruction_sets(bench: Bench) -> None:
    target = "scaling: AVX2 over AVX-512"
    with bench.device() as wide:
        if wide.info().isa != "avx512":
            bench.report.unmeasured(target, "this host has no AVX-512")
            return
        with bench.device("--isa=avx2") as narrow:
            speeds = _compare(bench, jobs.layers(), {"AVX-512": wide, "AVX2": narrow})
    bench.report.at_least(f"{target}, geometric mean", geometric_mean(speeds), 0.6)
    bench.report.at_least(f"{target}, worst", min(speeds), 0.6)


def _threads(bench: Bench) -> None:
    cases = [job for job in jobs.layers() if job["name"] in _COMPUTE_BOUND]
    with bench.device(threads=1) as one, bench.device(threads=2) as two:
        speeds = _compare(bench, cases, {"1 thread": one, "2 threads": two})
    bench.report.at_least("scaling: two threads over one, worst", min(speeds), 1.7)


def _peak_mib(pid: int) -> float:
    (kib,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kib) * 1024 / MIB


def _grow(bench: Bench, job: Job) -> Row:
    sample = jobs.random_input(job)
    outputs = jobs.right_outputs(job, sample)
    costs = []
    for batch in (1, 10):
        x, *wanted = (torch.cat([tensor] * batch) for tensor in (sample, *outputs))
        with bench.daemon() as daemon, warpool.connect(daemon.address) as device:
            idle = _peak_mib(daemon.pid)
            times = bench.race({"ms": ResidentRun(device, job | {"shape": list(x.shape)}, [x], wanted)})
            costs.append((times["ms"], _peak_mib(daemon.pid) - idle))
    (ms, mib), (large_ms, large_mib) = costs
    row = {"job": job["name"], "ms": ms, "ms at 10x": large_ms, "xtime": large_ms / ms}
    return row | {"MiB": mib, "MiB at 10x": large_mib, "xmemory": large_mib / mib}


def section(bench: Bench) -> None:
    _instruction_sets(bench)
    _threads(bench)
    rows = [_grow(bench, job) for job in bench.some(_GROWING)]
    title = "scaling: 64 MiB of input and ten times that; MiB is the daemon's peak above idle"
    bench.report.table(title, rows)
    for cost in ("time", "memory"):
        worst = max(row[f"x{cost}"] for row in rows)
        bench.report.at_most(f"scaling: {cost} of ten times the input, worst", worst, 12)
