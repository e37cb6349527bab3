"""A tiling strategy of your own, compared with the vendor's: python examples/own_strategy.py"""

from pathlib import Path

import pandas

import warpool


def whole_rows(job):
    """Tiles of up to 8 whole output rows, wherever the vendor chose the gather kernel."""
    if job.plan.strategy == "gather":
        *_, height, width = job.plan.out_shape
        return {"tile": [1, 1, min(height, 8), width]}


result = warpool.compare(Path(__file__).with_name("layers.jsonl"), [whole_rows, "simt"])
print(result)
table = pandas.DataFrame(result)
print(table.pivot(index="name", columns="strategy", values="estimate_us").round(1))
