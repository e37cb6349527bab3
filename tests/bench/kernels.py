"""Users' SIMT kernels on resident tensors, beside PoCL's native build of the same text."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import torch

import warpool

from . import kernel_launches
from .harness import THREADS, Bench, Runner, check
from .kernel_launches import Launch
from .report import Row

_SOURCE = Path(__file__).with_suffix(".asc")
_AS_OPENCL = """
#define __global__ kernel
#define __gm__ global
#define __ubuf__ local
#define threadIdx ((int2)(get_local_id(0), get_local_id(1)))
#define blockIdx ((int2)(get_group_id(0), get_group_id(1)))
#define blockDim ((int2)(get_local_size(0), get_local_size(1)))
#define gridDim ((int2)(get_num_groups(0), get_num_groups(1)))
#define asc_syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define fmaxf fmax
"""


def _pocl(cl: Any, program: Any, launch: Launch) -> Runner:
    queue = cl.CommandQueue(program.context)
    outputs = [torch.zeros_like(tensor) for tensor in launch.wanted]
    upload = partial(cl.Buffer, program.context, cl.mem_flags.COPY_HOST_PTR)
    buffers = [upload(hostbuf=tensor.numpy()) for tensor in launch.inputs + outputs]
    kernel = cl.Kernel(program, launch.entry)
    threads = np.multiply(launch.grid, launch.block).tolist()

    def run() -> None:
        kernel(queue, threads, launch.block, *buffers, *map(np.int32, launch.numbers)).wait()

    run()
    for output, buffer in zip(outputs, buffers[len(launch.inputs) :], strict=True):
        cl.enqueue_copy(queue, output.numpy(), buffer)
    check(f"PoCL's {launch.entry}", outputs, launch.wanted)
    return run


def _warpool(device: warpool.Device, launch: Launch, mode: str) -> Runner:
    kernel = warpool.compile(_SOURCE, entry=launch.entry)
    outputs = [warpool.Out(tensor.shape, tensor.numpy().dtype) for tensor in launch.wanted]
    arguments = [*map(device.put, launch.inputs), *outputs, *launch.numbers]
    run = partial(device.launch, kernel, *arguments, grid=launch.grid, block=launch.block, mode=mode)
    check(launch.entry, [torch.as_tensor(output) for output in run().outputs], launch.wanted)
    return partial(run, keep=True)


def _measure(bench: Bench, device: warpool.Device, peer: Callable[[Launch], Runner], launch: Launch) -> Row:
    ours = {mode: _warpool(device, launch, mode) for mode in ("fast", "checked")}
    times = bench.race({"PoCL": peer(launch), **ours})
    ratios = {f"{mode} x PoCL": times["PoCL"] / times[mode] for mode in ours}
    return {"kernel": launch.entry, **times, **ratios}


def section(bench: Bench) -> None:
    os.environ["POCL_MAX_PTHREAD_COUNT"] = str(THREADS)
    try:
        import pyopencl as cl
    except ImportError:
        bench.report.unmeasured("kernels: times PoCL", "pyopencl is not installed")
        return
    platform = next(each for each in cl.get_platforms() if each.name == "Portable Computing Language")
    program = cl.Program(cl.Context(platform.get_devices()), _AS_OPENCL + _SOURCE.read_text()).build()
    with bench.device() as device:
        measure = partial(_measure, bench, device, partial(_pocl, cl, program))
        pooling = [measure(launch) for launch in bench.some(list(kernel_launches.pooling()))]
        rows = pooling + [measure(launch) for launch in bench.some(list(kernel_launches.others()))]
    bench.report.table(f"kernels: resident tensors (ms), {platform.version.split('  ')[0]}", rows)
    for name, chosen, mode, goal in [
        ("pooling", pooling, "fast", 2),
        ("all", rows, "fast", 1.5),
        ("all, checked", rows, "checked", 0.33),
    ]:
        mean = geometric_mean(row[f"{mode} x PoCL"] for row in chosen)
        bench.report.at_least(f"kernels, {name}: times PoCL, mean", mean, goal)
