"""Jobs as a job file has them, with grids and weights."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

from ._errors import Error, InvalidArgument, printable
from ._request import named_dtypes

FILE_KEYS = ("fill", "seed", "range", "weight", "grid", "measured_us")
_SET_ASIDE = (*FILE_KEYS, "strategy", "override", "source")


def grid_points(job: Mapping[str, Any]) -> Iterable[Mapping[str, Any]]:
    grid = job.get("grid") or {}
    for key, axis in grid.items():
        if (
            isinstance(axis, str)
            or not isinstance(axis, Iterable)
            or (isinstance(axis, Sized) and not len(axis))
        ):
            raise InvalidArgument(f"grid.{key} must be a list of one value or more")
    weight = 1 if job.get("weight") is None else job["weight"]
    points = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    for point in points:
        label = [job.get("name"), *(f"{key}={value}" for key, value in point.items())]
        shared = {"name": " ".join(filter(None, label)), "weight": point.get("weight", weight) / len(points)}
        yield {**job, **point, **shared} if point else {**job, "weight": weight}


def name_refused_job(error: Error, jobs: Sequence[Mapping[str, Any]]) -> None:
    """The daemon gives only a position, which grids set apart from the caller's own list or file."""
    found = re.search(r"; in jobs\[(\d+)\]$", str(error))
    if found and (name := jobs[int(found[1])].get("name")):
        error.args = (f"{str(error)[: found.start()]}; in {printable(str(name))}",)


def workload_params(jobs: Iterable[Mapping[str, Any]], keys: Mapping[str, Any]) -> dict[str, Any]:
    """For a request about the whole workload. Each job is left to the planner, and gets `keys` too."""
    points = [named_dtypes({**point, **keys}) for job in jobs for point in grid_points(job)]
    return {
        "jobs": [{key: value for key, value in job.items() if key not in _SET_ASIDE} for job in points],
        "weights": [job["weight"] for job in points],
    }
