"""A job with the keys that it left to their defaults."""

from collections.abc import Mapping
from typing import Any

import numpy as np

_PLAN_KEYS = ("op", "chip", "cores", "ub_bytes", "revision")
_FORMATS = {"2d": "NCHW", "3d": "NCDHW"}  # by how the operator's name gives its axes


def input_keys(plan: Mapping[str, Any], operator: Mapping[str, Any]) -> dict[str, Any]:
    """`dtype`, and `shape` or `shapes`. `operator` is its entry in `info`."""
    shapes = [tensor["shape"] for tensor in plan["inputs"]]
    key = operator["shape_key"]
    return {"dtype": plan["inputs"][-1]["dtype"], key: shapes if key == "shapes" else shapes[0]}


def _window_keys(job: Mapping[str, Any], plan: Mapping[str, Any]) -> dict[str, Any]:
    layout = next(layout for axes, layout in _FORMATS.items() if axes in plan["op"])

    def per_axis(key: str, default: Any) -> Any:
        given = job.get(key, ())
        return np.broadcast_to(given if np.size(given) else default, len(layout) - 2).tolist()

    defaults = {"kernel_size": 1, "stride": job["kernel_size"], "padding": 0, "dilation": 1}
    return {key: per_axis(key, default) for key, default in defaults.items()} | {
        "ceil_mode": bool(job.get("ceil_mode")),
        "data_format": job.get("data_format", layout).upper(),
        "index_dtype": plan["outputs"][-1]["dtype"],
    }


def with_defaults(
    job: Mapping[str, Any], plan: Mapping[str, Any], operator: Mapping[str, Any]
) -> dict[str, Any]:
    """A window's keys get a value for each axis."""
    filled = {"name": None, "weight": 1, "strategy": "auto", **job}
    filled |= {key: plan[key] for key in _PLAN_KEYS} | input_keys(plan, operator)
    return filled | _window_keys(job, plan) if "kernel_size" in operator["keys"] else filled
