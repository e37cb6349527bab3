"""Compares strategies, written as Python functions or named as in a sweep, with the vendor's."""

import copy
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ._command import sweep
from ._comparison import Comparison, Row
from ._device import connect
from ._errors import IllegalTiling, InvalidArgument, TooLarge
from ._reports import Report
from ._tensors import named_dtypes
from ._workload import JOB_FILE_KEYS, weighted_points

Strategy: TypeAlias = Callable[[Report], Mapping[str, Any] | None] | Mapping[str, Any] | str

_VENDOR = "vendor"
_DEFAULT = "default"  # its name where some job's plan is warpool's own
_MAX_BATCHES = 64  # each makes connections
_NOT_SENT = (*JOB_FILE_KEYS, "plan")
_REFUSED = {"strategy": "refused"}  # names none, so a row that failed stays out of the totals
_OWN_TILING = ("override", "source")
_INPUT_KEYS = ("shape", "shapes", "dtype", "index_dtype")
_COLUMNS = (
    *("job", "name", "strategy", "kernel", "override", "estimate_us", "speedup", "bound", "error", "source"),
    *("low_us", "high_us", "verdict", "decided_by", "weight", "revision", "keys"),
)


@dataclass
class _Batch:
    jobs: list[Row] = field(default_factory=list)  # those that the planner took
    numbers: list[int] = field(default_factory=list)  # of those
    refused: list[Row] = field(default_factory=list)  # what each of the others' rows has
    result: Row = field(default_factory=dict)  # of the sweep of `jobs`
    vendor_modelled: bool = True  # for all of them


def compare(
    jobs: Iterable[Mapping[str, Any]] | str | os.PathLike[str],
    strategies: Mapping[str, Strategy] | Iterable[Strategy] | Strategy,
    executor: Executor | None = None,
    *,
    constants: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    **connection: Any,
) -> Comparison:
    """Estimates each job, and the weighted total, under the vendor's tiling and under each strategy.

    `jobs` may be the path of a job file. A strategy is a sweep's variant such as "tuned", a mapping of keys,
    or a function. That gets the job with its defaults filled in and the vendor's plan as `job.plan`, and
    returns keys of the job or of its override, or None for the vendor's choice. What the daemon refuses
    becomes a row with an `error`. With an `executor`, its workers share the jobs. `constants`, a mapping or
    a file's path, take the place of each job's own. Further keywords are for `connect`.

    The first strategy is named "vendor", or "default" if the vendor's plan of any job is not modelled.
    """
    named = _named(strategies)
    if isinstance(jobs, str | os.PathLike):
        with connect(**connection) as device:
            jobs = device._read_jobs(jobs, labelled=True)
    if constants is not None:
        given = os.path.abspath(constants) if isinstance(constants, str | os.PathLike) else constants
        jobs = [{**job, "constants": given} for job in jobs]
    numbered = list(enumerate(weighted_points(jobs)))
    if executor is None:
        return _gather([_compare_batch(numbered, named, connection)], named, connection)
    size = max(1, math.ceil(len(numbered) / _MAX_BATCHES))
    futures = [
        executor.submit(_compare_batch, numbered[start : start + size], named, connection)
        for start in range(0, len(numbered), size)
    ]
    try:
        return _gather([future.result() for future in futures], named, connection)
    finally:
        for future in futures:
            future.cancel()


def _named(strategies: Mapping[str, Strategy] | Iterable[Strategy] | Strategy) -> dict[str, Strategy]:
    """With the vendor's first."""
    if isinstance(strategies, Mapping):
        pairs = list(strategies.items())
    else:
        listed = [strategies] if callable(strategies) or isinstance(strategies, str) else strategies
        pairs = [
            (own if isinstance(own, str) else getattr(own, "__name__", repr(own)), own) for own in listed
        ]
    names = [_VENDOR, *(name for name, _ in pairs)]
    if len(set(names)) < len(names):
        raise InvalidArgument(f"the strategies are named {names}; give a mapping in which each name differs")
    for name, strategy in pairs:
        if not (callable(strategy) or isinstance(strategy, str | Mapping)):
            raise InvalidArgument(f"the strategy {name} must be a function, a variant's name or a mapping")
    return {_VENDOR: {}, **dict(pairs)}


def _variants(strategies: Mapping[str, Strategy]) -> list[str]:
    """Their names in the sweep, where a function's might be taken for something else."""
    return [own if isinstance(own, str) else f"#{i}" for i, own in enumerate(strategies.values())]


def _without(job: Mapping[str, Any], keys: Iterable[str]) -> Row:
    return {key: value for key, value in job.items() if value is not None and key not in keys}


def _choice(name: str, strategy: Strategy, job: Row) -> Row:
    """It always names a strategy or a source, so that the job's own tiling is set aside."""
    choice = strategy(Report(copy.deepcopy(job))) if callable(strategy) else strategy
    if choice is not None and not isinstance(choice, Mapping):
        raise InvalidArgument(f"the strategy {name} returned {choice!r}; it must return a mapping or None")
    keys = named_dtypes(_without(choice or {}, _NOT_SENT))
    for key in ("source", "constants"):
        if isinstance(keys.get(key), str | os.PathLike):
            keys[key] = os.path.abspath(keys[key])
    return keys if "source" in keys else {"strategy": job["strategy"]} | keys


def _compare_batch(
    jobs: Sequence[tuple[int, Mapping[str, Any]]],
    strategies: Mapping[str, Strategy],
    connection: Mapping[str, Any],
) -> _Batch:
    batch = _Batch()
    variants = _variants(strategies)
    choices: dict[str, list[Row]] = {}
    with connect(**connection) as device:
        job_keys = device.info()["job_keys"]
        for number, given in jobs:
            job = named_dtypes(_without(given, JOB_FILE_KEYS))
            try:
                plan = dict(device.plan(_without(job, _OWN_TILING), defaults=True))
            except (InvalidArgument, IllegalTiling, TooLarge) as refusal:
                error = f"{refusal.code}: {refusal}"
                batch.refused.append({"job": number, "name": job.get("name"), "error": error})
                continue
            stated = plan.pop("job")
            if "inputs" in job:
                job |= {key: stated[key] for key in _INPUT_KEYS if key in stated}
            job = {key: job[key] for key in job if key in job_keys} | {"weight": given["weight"]}
            filled = {"name": None, **job, **stated, "plan": plan}
            for variant, (name, strategy) in zip(variants, strategies.items(), strict=True):
                if not isinstance(strategy, str):
                    choices.setdefault(variant, []).append(_choice(name, strategy, filled))
            batch.jobs.append(job)
            batch.numbers.append(number)
            batch.vendor_modelled &= plan["vendor_modelled"]
    if batch.jobs:
        batch.result = sweep(batch.jobs, variants, choices, "all", connection)
    return batch


def _whole(batches: Sequence[_Batch], connection: Mapping[str, Any]) -> Row:
    """A sweep whose totals cover every batch. Each row's job has its tuning, so nothing is searched again."""
    if len(batches) == 1:
        return batches[0].result
    names = batches[0].result["variants"]
    rows = [row for batch in batches for row in batch.result["rows"]]
    choices = {
        f"#{i}": [_REFUSED if "error" in row else row["job"] for row in rows[i :: len(names)]]
        for i in range(len(names))
    }
    jobs = [_without(job, ("strategy", *_OWN_TILING)) for batch in batches for job in batch.jobs]
    return sweep(jobs, list(choices), choices, "totals", connection)


def _row(row: Row, standing: Row | None) -> Row:
    job, error = row["job"], row.get("error")
    return {key: (standing or {}).get(key) for key in ("speedup", "verdict", "decided_by")} | {
        **{key: row.get(key) for key in ("estimate_us", "low_us", "high_us", "bound", "source", "revision")},
        "name": job.get("name"),
        "kernel": row.get("strategy", job.get("strategy")),
        "override": job.get("override", {}),
        "error": f"{error['code']}: {error['message']}" if error else None,
        "keys": job,
    }


def _total(name: str, total: Row) -> Row:
    against = total.get("against_first", {})
    return {
        "strategy": name,
        "revisions": total["revisions"],
        "jobs": total["jobs"],
        "total_us": total.get("time_us"),
        **{key: total.get(key) for key in ("low_us", "high_us")},
        "shared_jobs": against.get("jobs"),
        **{key: against.get(key) for key in ("speedup", "verdict", "decided_by", "sampled_jobs")},
    }


def _winner(result: Row, holder: Row, names: Sequence[str]) -> Row | None:
    winner = holder.get("winner")
    if not winner:
        return None
    name_of = dict(zip(result["variants"], names, strict=True))
    strategies = [name_of[variant] for variant in winner["variants"]]
    return {
        "strategies": strategies,
        **_without(winner, ["variants"]),
        "against": name_of.get(winner.get("against")),
    }


def _gather(
    batches: Sequence[_Batch], strategies: Mapping[str, Strategy], connection: Mapping[str, Any]
) -> Comparison:
    swept = [batch for batch in batches if batch.jobs]
    names = list(strategies)
    if swept:  # a text with commas is several variants
        name_of = dict(zip(_variants(strategies), names, strict=True))
        names = [name_of.get(variant, variant) for variant in swept[0].result["variants"]]
    if not all(batch.vendor_modelled for batch in batches):
        names[0] = _DEFAULT if _DEFAULT not in names else f"warpool's {_DEFAULT}"
    rows = [row | {"strategy": name} for batch in batches for row in batch.refused for name in names]
    winners: list[Row | None] = [None] * sum(len(batch.numbers) + len(batch.refused) for batch in batches)
    for batch in swept:
        stored = iter(batch.result["rows"])
        for number, job in zip(batch.numbers, batch.result["jobs"], strict=True):
            winners[number] = _winner(batch.result, job, names)
            vendor, *others = job["variants"]
            for name, standing in zip(names, [vendor and {"speedup": 1.0}, *others], strict=True):
                rows.append(
                    _row(next(stored), standing) | {"job": number, "strategy": name, "weight": job["weight"]}
                )
    rows = [dict.fromkeys(_COLUMNS) | row for row in sorted(rows, key=lambda row: row["job"])]
    if not swept:
        return Comparison(rows, [], None, winners)
    whole = _whole(swept, connection)
    totals = [_total(name, total) for name, total in zip(names, whole["totals"], strict=True)]
    return Comparison(rows, totals, _winner(whole, whole, names), winners)
