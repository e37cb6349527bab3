"""Compares tiling strategies, written as Python functions, with the vendor's over a workload."""

import copy
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from concurrent.futures import Executor
from typing import Any, TypeAlias

from ._device import Device, connect
from ._errors import DeviceFault, IllegalTiling, InvalidArgument, TooLarge
from ._reports import Report

Strategy: TypeAlias = Callable[[Report], Mapping[str, Any] | None]
Row: TypeAlias = dict[str, Any]

_VENDOR = "vendor"
_MAX_BATCHES = 64  # each makes a connection
_SET_ASIDE = ("fill", "seed", "range", "weight", "grid", "override")  # a job file's own keys, and its tiling
_COLUMNS = (
    "job",
    "name",
    "strategy",
    "kernel",
    "override",
    "estimate_us",
    "speedup",
    "bound",
    "error",
    "source",
)


def compare(
    jobs: Iterable[Mapping[str, Any]],
    strategies: Mapping[str, Strategy] | Iterable[Strategy] | Strategy,
    executor: Executor | None = None,
    **connection: Any,
) -> list[Row]:
    """Profiles each job under the vendor's tiling and each strategy's, giving rows for pandas.

    A strategy gets the job, with the vendor's plan as `job.plan`. It returns an override, which may also
    name a `strategy` to force or a kernel's `source`, or None for the vendor's choice. What the daemon
    refuses becomes a row with an `error`. With an `executor`, its workers share the jobs. Further keywords
    are for `connect`.
    """
    named = _named(strategies)
    numbered = list(enumerate(point for job in jobs for point in _grid_points(job)))
    if executor is None:
        return _compare_batch(numbered, named, connection)
    size = max(1, math.ceil(len(numbered) / _MAX_BATCHES))
    futures = [
        executor.submit(_compare_batch, numbered[start : start + size], named, connection)
        for start in range(0, len(numbered), size)
    ]
    try:
        return [row for future in futures for row in future.result()]
    finally:
        for future in futures:
            future.cancel()


def _grid_points(job: Mapping[str, Any]) -> Iterable[Mapping[str, Any]]:
    grid = job.get("grid") or {}
    for key, axis in grid.items():
        if (
            isinstance(axis, str)
            or not isinstance(axis, Iterable)
            or (isinstance(axis, Sized) and not len(axis))
        ):
            raise InvalidArgument(f"grid.{key} must be a list of one value or more")
    for values in itertools.product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        label = [job.get("name"), *(f"{key}={value}" for key, value in point.items())]
        yield {**job, **point, "name": " ".join(filter(None, label))} if point else job


def _named(strategies: Mapping[str, Strategy] | Iterable[Strategy] | Strategy) -> dict[str, Strategy]:
    if isinstance(strategies, Mapping):
        pairs = list(strategies.items())
    else:
        functions = [strategies] if callable(strategies) else strategies
        pairs = [(getattr(function, "__name__", repr(function)), function) for function in functions]
    names = [_VENDOR, *(name for name, _ in pairs)]
    if len(set(names)) < len(names):
        raise InvalidArgument(f"the strategies are named {names}; give a mapping in which each name differs")
    return dict(pairs)


def _compare_batch(
    jobs: Sequence[tuple[int, Mapping[str, Any]]],
    strategies: Mapping[str, Strategy],
    connection: Mapping[str, Any],
) -> list[Row]:
    with connect(**connection) as device:
        return [
            dict.fromkeys(_COLUMNS) | {"job": number, "name": job.get("name")} | row
            for number, job in jobs
            for row in _compare_job(device, job, strategies)
        ]


def _compare_job(device: Device, job: Mapping[str, Any], strategies: Mapping[str, Strategy]) -> Iterable[Row]:
    job = {key: value for key, value in job.items() if key not in _SET_ASIDE}
    vendor, plan = _measure(device, job, None)
    yield {"strategy": _VENDOR, **vendor, "speedup": 1.0 if plan else None}
    for name, strategy in strategies.items():
        choice = strategy(Report(copy.deepcopy({**job, "plan": plan}))) if plan else None
        if choice is not None and not isinstance(choice, Mapping):
            raise InvalidArgument(
                f"the strategy {name} returned {choice!r}; it must return a mapping or None"
            )
        row = _measure(device, job, choice)[0] if choice else vendor
        time = row.get("estimate_us")
        yield {"strategy": name, **row, "speedup": vendor["estimate_us"] / time if time else None}


def _measure(
    device: Device, job: Mapping[str, Any], choice: Mapping[str, Any] | None
) -> tuple[Row, dict[str, Any] | None]:
    override = dict(choice or {})
    source = override.pop("source", None)
    kernel = override.pop("strategy", None if source else job.get("strategy"))
    row = {"kernel": kernel, "override": override, "source": source and str(source)}
    try:
        profile = device.profile(
            job, strategy=kernel, source=source, override=override or None, per_core=False
        )
    except (InvalidArgument, IllegalTiling, DeviceFault, TooLarge) as refusal:
        return row | {"error": f"{refusal.code}: {refusal}"}, None
    plan, estimate = profile["plan"], profile["estimate"]
    row["kernel"] = plan["strategy"]
    return row | {"estimate_us": estimate["time_us"], "bound": estimate["bound"]}, plan
