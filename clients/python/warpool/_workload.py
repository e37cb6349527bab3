"""Job files, grids and generated inputs, all through libwarpool."""

import ctypes
import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ._connection import Connection, encode
from ._errors import Error, InvalidArgument, NoMemory, printable
from ._library import Owner, checked, library
from ._tensors import dtype_name, named_dtypes

GENERATOR_KEYS = ("fill", "seed", "range")
POINT_KEYS = (
    *GENERATOR_KEYS,
    "weight",
    "measured_us",
)  # that a grid's point has, and the daemon does not take
JOB_FILE_KEYS = (*POINT_KEYS, "grid")
_CHOICES = ("strategy", "override", "source")


class Workload:
    def __init__(self, make: Any, argument: bytes) -> None:
        self._owner = Owner(checked(make, argument), library().warpool_workload_free)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Workload":
        name = os.fsencode(path) if isinstance(path, str | os.PathLike) else b""
        if not name or b"\0" in name:
            raise InvalidArgument(f"the path is {path!r}; give a job file's name")
        return cls(library().warpool_workload_read, name)

    @classmethod
    def of(cls, job: Mapping[str, Any]) -> "Workload":
        return cls(library().warpool_workload_of, encode(named_dtypes(dict(job))))

    def check(self, connection: Connection) -> dict[str, Any]:
        """Has the daemon plan every job, and returns the contents that are left."""
        connection.check_workload(self._owner)
        return self.contents()

    def contents(self) -> dict[str, Any]:
        text = library().warpool_workload_json(self._owner.pointer)
        if not text:
            raise NoMemory("no memory for the jobs")
        try:
            return dict(json.loads(ctypes.string_at(text)))
        finally:
            library().free(text)


def warn_of_omissions(result: Mapping[str, Any], stacklevel: int) -> None:
    skipped = [
        f"{case['place']}: case {case['id']} is skipped: {case['reason']}" for case in result["skipped"]
    ]
    for message in (*skipped, *result["notes"]):
        warnings.warn(printable(message), stacklevel=stacklevel + 1)


def _listed(key: str, axis: Any) -> Any:
    """What is no list is left for the library to refuse."""
    if isinstance(axis, str | Mapping) or not isinstance(axis, Iterable):
        return axis
    return [dtype_name(value) if key.endswith("dtype") else value for value in axis]


def _expanded(job: Mapping[str, Any]) -> list[dict[str, Any]]:
    grid = job["grid"]
    if isinstance(grid, Mapping):
        grid = {key: _listed(key, axis) for key, axis in grid.items()}
    held = {key: job[key] for key in ("inputs", "source") if key in job}  # JSON may not hold these
    sent = {key: value for key, value in job.items() if key not in held}
    return [held | point for point in Workload.of(sent | {"grid": grid}).contents()["jobs"]]


def weighted_points(jobs: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    """Each job, or each point of its grid, with a `weight`."""
    for job in jobs:
        for point in _expanded(job) if job.get("grid") else [dict(job)]:
            yield {**point, "weight": 1 if point.get("weight") is None else point["weight"]}


def generated_inputs(connection: Connection, params: Mapping[str, Any]) -> Any:
    """Those that a sweep would give the job among a run's parameters."""
    job_keys = connection.call("info", encode({})).body()["job_keys"]
    keys = {*job_keys, *GENERATOR_KEYS} - {*_CHOICES, "constants", "tiling"}
    return Workload.of({key: params[key] for key in params if key in keys}).check(connection)["inputs"][0]


def name_refused_job(error: Error, jobs: Sequence[Mapping[str, Any]]) -> None:
    """The daemon gives only a position, which grids set apart from the caller's own list or file."""
    found = re.search(r"; in jobs\[(\d+)\]$", str(error))
    if found and (name := jobs[int(found[1])].get("name")):
        error.args = (f"{str(error)[: found.start()]}; in {printable(str(name))}",)


def workload_params(jobs: Iterable[Mapping[str, Any]], keys: Mapping[str, Any]) -> dict[str, Any]:
    """For a request about the whole workload. Each job is left to the planner, and gets `keys` too."""
    points = [named_dtypes({**point, **keys}) for point in weighted_points(jobs)]
    set_aside = (*JOB_FILE_KEYS, *_CHOICES)
    return {
        "jobs": [{key: value for key, value in job.items() if key not in set_aside} for job in points],
        "weights": [job["weight"] for job in points],
    }
