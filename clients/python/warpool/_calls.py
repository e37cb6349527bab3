"""The pooling calls of a model, as jobs."""

from collections.abc import Sequence
from typing import Any

_DTYPES = ("float32", "float16", "bfloat16")


class Inexpressible(Exception):
    """Says why no job can stand for a call."""


class Calls:
    """Equal calls are one job, which has the name of the first."""

    def __init__(self) -> None:
        self._jobs: dict[str, dict[str, Any]] = {}
        self.warnings: list[str] = []

    def add(self, name: str, job: dict[str, Any]) -> None:
        short_name = name.encode()[-200:].decode(errors="ignore")
        self._jobs.setdefault(repr(job), {"name": short_name, **job, "weight": 0})["weight"] += 1

    def leave_out(self, name: str, call: str, reason: object) -> None:
        self.warnings.append(f"{name} ({call}) is left out: {reason}")

    def jobs(self) -> list[dict[str, Any]]:
        return list(self._jobs.values())


def pooling_job(op: str, shape: Sequence[int], dtype: str, **keys: Any) -> dict[str, Any]:
    if dtype not in _DTYPES:
        raise Inexpressible(f"its type is {dtype}, and pooling takes {', '.join(_DTYPES)}")
    if 0 in shape[1:] or 0 in keys.get("output_size", ()):
        raise Inexpressible("it has an empty axis besides the batch")
    indices = {"index_dtype": "int64"} if "max" in op else {}
    return {"op": op, "shape": list(shape), "dtype": dtype, **keys, **indices}


def global_job(kind: str, shape: Sequence[int], dtype: str, axes: int) -> dict[str, Any]:
    return pooling_job(f"adaptive_{kind}_pool{axes}d", shape, dtype, output_size=[1] * axes)


def is_spatial(axes: Sequence[int], rank: int) -> bool:
    """Whether these are all the axes of a batch of planes or volumes, but the first two."""
    return rank in (4, 5) and sorted(axis % rank for axis in axes) == list(range(2, rank))


def refuse_channels_last_mean(axes: Sequence[int], rank: int) -> None:
    if rank in (4, 5) and sorted(axis % rank for axis in axes) == list(range(1, rank - 1)):
        raise Inexpressible("it may be an average with channels last, and averages take them first")
