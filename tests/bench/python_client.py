"""Times `device.max_pool3d(x)` from an ordinary array, transfer included, against PyTorch on the same cores.

Usage: python tests/bench/python_client.py [JOBS.jsonl]
"""

import json
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import ml_dtypes
import numpy as np
import torch

import warpool

LAYERS = Path(__file__).parents[2] / "examples" / "layers.jsonl"
WINDOW = ("kernel_size", "stride", "padding", "dilation", "ceil_mode")
WARM_UPS, RUNS = 2, 7
TARGET = 3


def median_ms(function):
    time.sleep(0.03)  # for the other side's threads to stop spinning
    times = []
    for _ in range(WARM_UPS + RUNS):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median(times[WARM_UPS:]) * 1e3


def measure(device, job):
    source = np.random.default_rng(0).standard_normal(job["shape"], np.float32)
    array = source.astype(getattr(ml_dtypes, job["dtype"], job["dtype"]))
    axes = (0, 4, 1, 2, 3) if job["data_format"] == "NDHWC" else (0, 1, 2, 3, 4)
    tensor = torch.from_numpy(source).to(getattr(torch, job["dtype"])).permute(axes)
    ours = partial(
        device.max_pool3d, array, **{key: job[key] for key in (*WINDOW, "data_format", "index_dtype")}
    )
    # PyTorch gets its outputs ready-made, so that it pays for no fresh pages.
    pool, window = torch.ops.aten.max_pool3d_with_indices, [job[key] for key in WINDOW]
    values, indices = pool(tensor, *window)
    np.testing.assert_array_equal(ours()[0].astype(np.float32).transpose(axes), values.float().numpy())
    return median_ms(ours), median_ms(partial(pool.out, tensor, *window, out=values, indices=indices))


def main():
    lines = Path(sys.argv[1] if len(sys.argv) > 1 else LAYERS).read_text().splitlines()
    speedups = []
    print(f"{'job':24}{'warpool ms':>12}{'PyTorch ms':>12}{'speedup':>9}")
    with warpool.connect() as device:
        for job in map(json.loads, lines):
            ours, theirs = measure(device, job)
            speedups.append(theirs / ours)
            print(f"{job['name']:24}{ours:12.2f}{theirs:12.2f}{speedups[-1]:8.1f}x")
    mean = statistics.geometric_mean(speedups)
    print(f"geometric mean {mean:.2f}x PyTorch {torch.__version__} on {torch.get_num_threads()} threads")
    return 0 if mean >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
