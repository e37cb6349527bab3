"""Spreads a comparison of strategies over Dask workers: python examples/dask_compare.py [SCHEDULER]

Without a scheduler's address it starts two local workers. Each worker needs warpool installed.
"""

import sys
from pathlib import Path

import pandas
from distributed import Client

import warpool

LOCAL_CLUSTER = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
STRATEGIES = {
    "simt_512": lambda job: {"strategy": "simt", "threads": 512},
    "half_the_cores": lambda job: {"block_dim": job.plan.cores // 2},
}

if __name__ == "__main__":
    jobs = Path(__file__).with_name("layers.jsonl")
    with Client(sys.argv[1]) if sys.argv[1:] else Client(**LOCAL_CLUSTER) as client:
        table = pandas.DataFrame(warpool.compare(jobs, STRATEGIES, client.get_executor()))
    print(table.pivot(index="name", columns="strategy", values="estimate_us").round(1))
