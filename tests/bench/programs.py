"""Runs the command line and the C halves of the benchmark, in its temporary folder."""

import json
import subprocess

import numpy as np
import torch

from . import jobs
from .harness import BUILD, Bench, BenchError, Job, check


def output_of(bench: Bench, *command: object) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, cwd=bench.folder, capture_output=True, text=True)
    if done.returncode:
        raise BenchError(f"{' '.join(words)} ended with status {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def medians_us(bench: Bench, program: str, *arguments: object) -> list[float]:
    milliseconds = 10 if bench.quick else 400
    lines = output_of(bench, BUILD / "tests/bin" / program, milliseconds, *arguments).split()
    return list(map(float, lines))


def pool_from_c(bench: Bench, address: str, mode: str, job: Job) -> list[float]:
    """Microseconds of a float32 job through libwarpool, transfer included."""
    x = jobs.random_input(job)
    x.numpy().tofile(bench.folder / "input.bin")
    params = json.dumps({key: job[key] for key in ("kernel_size", "stride", "padding")})
    times = medians_us(bench, "bench_client", address, mode, params, *job["shape"])
    wanted = [y.flatten() for y in jobs.right_outputs(job, x)]
    found = [np.fromfile(bench.folder / f"output{i}.bin", y.numpy().dtype) for i, y in enumerate(wanted)]
    check(job, list(map(torch.from_numpy, found)), wanted)
    return times
