"""A tiling strategy of your own, compared with the vendor's: python examples/own_strategy.py"""

import json
from pathlib import Path

import pandas

import warpool


def whole_rows(job):
    """Tiles of up to 8 whole output rows, wherever the vendor chose the gather kernel."""
    if job.plan.strategy == "gather":
        *_, height, width = job.plan.out_shape
        return {"tile": [1, 1, min(height, 8), width]}


jobs = map(json.loads, Path(__file__).with_name("layers.jsonl").read_text().splitlines())
table = pandas.DataFrame(warpool.compare(jobs, [whole_rows]))
print(table.pivot(index="name", columns="strategy", values="estimate_us").round(1))
