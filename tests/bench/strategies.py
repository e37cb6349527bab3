"""Each revision's strategies, forced on a job that suits them, in fast and in checked mode."""

import warpool

from . import jobs, peers
from .harness import Bench, Job, ResidentRun
from .report import Row

_STEM = ((1, 64, 16, 56, 56), 3, 2, 1)
_WIDE = ((1, 24, 16, 32, 256), (4, 8, 64), (4, 8, 64))
_GLOBAL = ((1, 4, 48, 128, 128), (48, 128, 128), (48, 128, 128))
_IN_EVERY_REVISION = [
    jobs.pool_job("simt", *_STEM, strategy="simt"),
    jobs.pool_job("simt", *_STEM, strategy="simt", data_format="NDHWC"),
    jobs.pool_job("gather", *_STEM, strategy="gather"),
    jobs.pool_job("big_kernel", *_WIDE, strategy="big_kernel"),
]
_FROM_2026_08 = [
    jobs.pool_job("big_kernel, whole", *_GLOBAL, strategy="big_kernel", override={"cores_per_window": 1}),
    jobs.pool_job("big_kernel, split", *_GLOBAL, strategy="big_kernel", override={"cores_per_window": 16}),
    jobs.pool_job("ksize_one", (1, 64, 16, 56, 56), 1, 1, strategy="ksize_one"),
    jobs.pool_job("nc_transpose", (8, 512, 4, 14, 14), 2, 2, strategy="nc_transpose"),
]
_JOBS = [job | {"revision": revision} for job in _IN_EVERY_REVISION for revision in jobs.REVISIONS]
_JOBS += [job | {"revision": "2026-08"} for job in _FROM_2026_08]


def _measure(bench: Bench, device: warpool.Device, job: Job) -> Row:
    x = jobs.random_input(job)
    wanted = jobs.right_outputs(job, x)
    modes = {mode: ResidentRun(device, job | {"mode": mode}, [x], wanted) for mode in ("fast", "checked")}
    times = bench.race({**modes, "PyTorch": peers.pytorch_pool(job, x)})
    ratios = {"xPyTorch": times["PyTorch"] / times["fast"], "checked/fast": times["checked"] / times["fast"]}
    return {**jobs.describe(job), "revision": job["revision"], **times, **ratios}


def section(bench: Bench) -> None:
    with bench.device() as device:
        rows = [_measure(bench, device, job) for job in bench.some(_JOBS)]
    bench.report.table("strategies: forced, on resident tensors (ms)", rows)
