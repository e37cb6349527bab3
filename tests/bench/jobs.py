"""Pooling jobs: the example layers, shapes drawn from a seed, and their data and right answers."""

import itertools
import json
import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import torch

from .harness import MIB, ROOT, Job

LAYERS = ROOT / "examples/layers.jsonl"
DTYPES = ("float32", "float16", "bfloat16")
REVISIONS = ("2026-02", "2026-08")
WINDOW_KEYS = ("kernel_size", "stride", "padding", "dilation", "ceil_mode")

Extent: TypeAlias = int | Sequence[int]


def pool_job(
    name: str, ncdhw: Sequence[int], kernel: Extent, stride: Extent, padding: Extent = 0, **keys: Any
) -> Job:
    """A job with every key spelled out, as in the example layers."""
    job = {"name": name, "shape": list(ncdhw), "dtype": "float32", "data_format": "NCDHW"}
    job |= {"index_dtype": "int32", "ceil_mode": False}
    for key, extent in zip(WINDOW_KEYS, (kernel, stride, padding, 1), strict=False):
        job[key] = [extent] * 3 if isinstance(extent, int) else list(extent)
    job |= keys
    if channels_last(job):
        job["shape"] = [ncdhw[0], *ncdhw[2:], ncdhw[1]]
    return job


def layers(path: Path = LAYERS) -> list[Job]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def channels_last(job: Job) -> bool:
    return bool(job["data_format"].endswith("C"))


def window(job: Job) -> list[Any]:
    return [job[key] for key in WINDOW_KEYS]


def planes_first(job: Job, tensor: torch.Tensor) -> torch.Tensor:
    return tensor.movedim(-1, 1) if channels_last(job) else tensor


def as_stored(job: Job, tensor: torch.Tensor) -> torch.Tensor:
    return (tensor.movedim(1, -1) if channels_last(job) else tensor).contiguous()


def random_input(job: Job, nan_share: float = 0) -> torch.Tensor:
    x = torch.randn(job["shape"])
    if nan_share:
        x[torch.rand(x.shape) < nan_share] = math.nan
    return x.to(getattr(torch, job["dtype"]))


def right_outputs(job: Job, x: torch.Tensor) -> list[torch.Tensor]:
    values, indices = torch.ops.aten.max_pool3d_with_indices(planes_first(job, x).contiguous(), *window(job))
    return [as_stored(job, values), as_stored(job, indices.to(getattr(torch, job["index_dtype"])))]


def describe(job: Job) -> dict[str, str]:
    def extent(values: Sequence[int]) -> str:
        return ",".join(map(str, values[:1] if len(set(values)) == 1 else values))

    parts = [key[0] + extent(job[key]) for key in ("kernel_size", "stride")]
    if max(job["padding"]) > 0:
        parts.append("p" + extent(job["padding"]))
    if max(job["dilation"]) > 1:
        parts.append("d" + extent(job["dilation"]))
    if job["ceil_mode"]:
        parts.append("ceil")
    types = f"{job['dtype']} {job['data_format']} {job['index_dtype']}"
    return {
        "job": job["name"],
        "shape": ",".join(map(str, job["shape"])),
        "window": " ".join(parts),
        "types": types.replace("float", "f").replace("int", "i"),
    }


class Draft(NamedTuple):
    plane: Sequence[int]
    kernel: Extent
    stride: Extent
    padding: Extent = 0
    channels: int | None = None  # by default, as many as reach the input's size
    input_mib: tuple[int, int] = (4, 24)
    nan_share: float = 0


def _plane(rng: random.Random, depth: tuple[int, int], side: tuple[int, int]) -> list[int]:
    return [rng.randint(*depth), rng.randint(*side), rng.randint(*side)]


def _everyday(rng: random.Random, plane: Sequence[int]) -> Draft:
    windows = [(2, 2, 0), (3, 2, 1), (3, 1, 1), ((1, 3, 3), (1, 2, 2), (0, 1, 1)), ((1, 2, 2), (1, 2, 2), 0)]
    return Draft(plane, *rng.choice(windows))


def _overlapping(rng: random.Random) -> Draft:
    kernel = _plane(rng, (3, 5), (5, 9))
    padding = [extent // 2 for extent in kernel]
    return Draft(_plane(rng, (8, 16), (24, 48)), kernel, rng.randint(1, 2), padding, input_mib=(1, 2))


def _one_window(rng: random.Random) -> Draft:
    plane = _plane(rng, (64, 128), (128, 224))
    return Draft(plane, plane, plane, channels=1, input_mib=(1, 1))


_FAMILIES: dict[str, Callable[[random.Random], Draft]] = {
    "odd widths": lambda rng: _everyday(rng, [extent | 1 for extent in _plane(rng, (5, 20), (17, 90))]),
    "few channels": lambda rng: _everyday(rng, _plane(rng, (8, 32), (64, 160)))._replace(
        channels=rng.randint(1, 5)
    ),
    "tiny planes": lambda rng: _everyday(rng, _plane(rng, (2, 4), (3, 8))),
    "long rows": lambda rng: _everyday(rng, [rng.randint(2, 4), rng.randint(2, 6), rng.randint(2000, 20000)]),
    "large strides": lambda rng: Draft(
        _plane(rng, (12, 32), (48, 128)), rng.randint(1, 3), _plane(rng, (3, 5), (4, 9))
    ),
    "overlapping": _overlapping,
    "one window": _one_window,
    "NaN": lambda rng: _everyday(rng, _plane(rng, (8, 16), (28, 64)))._replace(nan_share=rng.uniform(0.3, 1)),
}


def unseen(seed: int) -> list[tuple[Job, float]]:
    """Each family in both layouts, with the share of its input that is NaN."""
    rng = random.Random(seed)
    variants = list(itertools.product(DTYPES, ("int32", "int64"), REVISIONS))
    rng.shuffle(variants)
    kinds = itertools.product(_FAMILIES, ("NCDHW", "NDHWC"))
    drawn = []
    for (family, layout), (dtype, index_dtype, revision) in zip(kinds, itertools.cycle(variants)):
        draft = _FAMILIES[family](rng)
        plane_bytes = math.prod(draft.plane) * getattr(torch, dtype).itemsize
        planes = math.ceil(rng.uniform(*draft.input_mib) * MIB / plane_bytes)
        channels = draft.channels or min(planes, rng.randint(16, 512))
        shape = [math.ceil(planes / channels), channels, *draft.plane]
        keys = {"dtype": dtype, "data_format": layout, "index_dtype": index_dtype, "revision": revision}
        drawn.append(
            (pool_job(family, shape, draft.kernel, draft.stride, draft.padding, **keys), draft.nan_share)
        )
    return drawn
