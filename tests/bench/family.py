"""The other pooling operators on resident tensors, beside PyTorch, and beside oneDNN for plain forwards."""

import math
import random
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

import warpool

from . import jobs, onednn, peers
from .harness import MIB, ROOT, Bench, Job, ResidentRun, Runner
from .report import Row, means

LAYERS = ROOT / "examples/family.jsonl"
_KINDS = ("max_pool", "avg_pool", "adaptive_max_pool", "adaptive_avg_pool")
_OPERATORS = [f"{kind}{rank}d{way}" for kind in _KINDS for rank in (2, 3) for way in ("", "_backward")]
_AVERAGE_KEYS = ("ceil_mode", "count_include_pad", "divisor_override")
_ROUNDING = {"float32": 1e-5, "float16": 2e-3, "bfloat16": 2e-2}  # by which averages may differ


def _arguments(job: Job) -> list[Any]:
    if "output_size" in job:
        return [job["output_size"]]
    rest = ("dilation", "ceil_mode") if "max" in job["op"] else _AVERAGE_KEYS
    return [job.get(key) for key in ("kernel_size", "stride", "padding", *rest)]


def _aten(op: str) -> Any:
    if op.startswith("max"):
        op = op.replace("2d", "2d_with_indices").replace("3d", "3d_with_indices")
    return getattr(torch.ops.aten, f"_{op}" if op.startswith("adaptive_avg") and "backward" in op else op)


def _as_list(outputs: Any) -> list[torch.Tensor]:
    return list(outputs) if isinstance(outputs, tuple) else [outputs]


def _pytorch_arguments(job: Job, x: torch.Tensor, inputs: Sequence[torch.Tensor]) -> list[Any]:
    if not job["op"].endswith("backward"):
        return [x, *_arguments(job)]
    return [inputs[0], x, *([] if "output_size" in job else _arguments(job)), *inputs[1:]]


def _pytorch(job: Job, x: torch.Tensor, inputs: Sequence[torch.Tensor]) -> Runner:
    """With outputs made beforehand, unless that form is missing or slower."""
    operator, arguments = _aten(job["op"]), _pytorch_arguments(job, x, inputs)
    if job["op"].startswith("adaptive_avg"):
        return partial(operator, *arguments)
    outputs = _as_list(operator(*arguments))
    if job["op"].endswith("backward"):
        return partial(operator.grad_input, *arguments, grad_input=outputs[0])
    return partial(operator.out, *arguments, **dict(zip(("out", "indices"), outputs, strict=False)))


def _onednn(job: Job, x: torch.Tensor, values: torch.Tensor) -> dict[str, Runner | None]:
    """As a 3-D job. Its outputs are not compared here."""
    if "kernel_size" not in job or job["op"].endswith("backward"):
        return {}
    lifted = job | {"data_format": "NCDHW"}
    for key, unit in (("kernel_size", 1), ("stride", 1), ("padding", 0), ("dilation", 1)):
        lifted[key] = [unit, unit, unit, *job.get(key, ())][-3:]
    x, values = (tensor if tensor.ndim == 5 else tensor.unsqueeze(2) for tensor in (x, values.clone()))
    blocked = onednn.pool_blocked(lifted, x, onednn.in_blocks(lifted, values))
    return {"oneDNN": onednn.pool(lifted, x, values), "blocked": blocked}


def _measure(bench: Bench, device: warpool.Device, job: Job) -> Row:
    dtype = getattr(torch, job["dtype"])
    x = jobs.planes_first(job, jobs.random_input(job)).float()
    inputs = [x]
    if job["op"].endswith("backward"):
        pooled, *indices = _as_list(_aten(job["op"].removesuffix("_backward"))(x, *_arguments(job)))
        inputs = [torch.randint_like(pooled, -4, 5), *indices]  # whole, so that any order gives the same sums
    wanted = _as_list(_aten(job["op"])(*_pytorch_arguments(job, x, inputs)))

    def typed(tensor: torch.Tensor) -> torch.Tensor:
        return tensor.to(dtype) if tensor.is_floating_point() else tensor

    given = [jobs.as_stored(job, typed(tensor)) for tensor in inputs]
    expected = [jobs.as_stored(job, typed(tensor)) for tensor in wanted]
    ours = ResidentRun(device, job, given, expected, _ROUNDING[job["dtype"]] if "avg" in job["op"] else 0)
    runners = {"warpool": ours, "PyTorch": _pytorch(job, typed(x), list(map(typed, inputs)))}
    runners |= {"stream": peers.stream(given, expected)}
    times = bench.race(runners | _onednn(job, typed(x), typed(wanted[0])))
    row = {key: job[key] for key in ("name", "op", "dtype", "data_format")}
    return row | {"shape": ",".join(map(str, job["shape"])), "strategy": ours.strategy} | peers.columns(times)


def _draw(rng: random.Random, op: str) -> Job:
    """A layer of 4 to 24 MiB."""
    side = rng.choice((rng.randint(6, 20), rng.randint(21, 120)))
    depth, width = rng.randint(3, 16), side + rng.randint(0, 9)
    plane = [depth, side, width] if "3d" in op else [side, width]
    dtype = "float32" if op.startswith("avg_pool3d") else rng.choice(jobs.DTYPES)  # PyTorch has no other
    planes = math.ceil(rng.uniform(4, 24) * MIB / math.prod(plane) / getattr(torch, dtype).itemsize)
    channels = min(planes, rng.randint(16, 512))
    batch, layout = math.ceil(planes / channels), "DHW"[-len(plane) :]
    job = {"op": op, "dtype": dtype, "shape": [batch, channels, *plane], "data_format": f"NC{layout}"}
    if "max" in op:
        job["index_dtype"] = "int64"
    if op.startswith("max") and rng.random() < 0.4:
        job |= {"shape": [batch, *plane, channels], "data_format": f"N{layout}C"}
    if op.startswith("adaptive"):
        size = rng.choice((1, 2, 3, 6, 7))
        return job | {"name": f"to {size}", "output_size": [min(size, extent) for extent in plane]}
    kernel, stride, padding = rng.choice(((2, 2, 0), (3, 2, 1), (3, 1, 1), (3, 2, 0)))
    for key, extent in (("kernel_size", kernel), ("stride", stride), ("padding", padding)):
        job[key] = [extent] * len(plane)
    job |= {"dilation": [1] * len(plane)} if "max" in op else {"count_include_pad": rng.random() < 0.5}
    return job | {"name": f"k{kernel} s{stride} p{padding}", "ceil_mode": False}


def _section(bench: Bench, title: str, cases: Sequence[Job]) -> None:
    with bench.device() as device:
        rows = [_measure(bench, device, job) for job in bench.some(cases)]
    mean = means(rows, *peers.RATIOS)
    bench.report.table(f"family: {title} (ms)", [*rows, {"name": "mean", **mean}])
    bench.report.at_least(f"family, {title}: times PyTorch, geometric mean", mean["xPyTorch"], 3)
    bench.report.at_least(f"family, {title}: times PyTorch, worst", min(row["xPyTorch"] for row in rows), 0.7)


def section(bench: Bench) -> None:
    _section(bench, "the example layers", jobs.layers(LAYERS))
    rng = random.Random(bench.seed)
    drawn = [_draw(rng, op) for op in _OPERATORS if op != "max_pool3d"]
    _section(bench, f"shapes from --seed {bench.seed}", drawn)
