"""Fitting the estimate's constants to times that were measured on a chip."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._errors import InvalidArgument
from ._reports import Report
from ._tables import Table, records
from ._tensors import named_dtypes
from ._workload import POINT_KEYS


def measurements(jobs: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The `jobs` and `measured_us` of a request."""
    if isinstance(jobs, bytes | Mapping):
        raise InvalidArgument(f"jobs is a {type(jobs).__name__}; give a list of jobs or a job file's path")
    params: dict[str, Any] = {"jobs": [], "measured_us": []}
    for i, job in enumerate(jobs):
        if not isinstance(job, Mapping) or job.get("measured_us") is None:
            raise InvalidArgument(f"jobs[{i}] has no measured_us; give its time on the chip, or leave it out")
        params["jobs"].append(named_dtypes({key: job[key] for key in job if key not in POINT_KEYS}))
        params["measured_us"].append(job["measured_us"])
    return params


class Calibration(Report):
    """The `constants`, as a job takes them, with `held_out_error`, `fitted`, `jobs` and `warnings`."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the constants, for `--constants` or `constants=path`."""
        Path(path).write_text(json.dumps(self["constants"], indent=2) + "\n")

    def _tables(self) -> Iterable[Table]:
        errors = self["held_out_error"]
        shares = ("median", "p90", "worst")
        rows = [[when, *(f"{errors[when][share]:.1%}" for share in shares)] for when in ("before", "after")]
        yield Table("Error of the estimate, on jobs left out of the fit", rows, ["", *shares])
        columns = ["constant", "status", "before", "value", "low", "high", "moves_with"]
        yield records("Constants", self["fitted"], columns)
        warnings = [
            {**warning, "job": self["jobs"][warning["job"]].get("name", warning["job"])}
            if "job" in warning
            else warning
            for warning in self["warnings"]
        ]
        yield records("Warnings", warnings, ["code", "job", "message"])
