"""Pooling on resident tensors, beside the peers."""

from collections.abc import Sequence

import warpool

from . import jobs, peers
from .harness import MIB, Bench, Job, ResidentRun
from .report import Row, means


def _measure(bench: Bench, device: warpool.Device, job: Job, nan_share: float) -> Row:
    x = jobs.random_input(job, nan_share)
    wanted = jobs.right_outputs(job, x)
    ours = ResidentRun(device, job, [x], wanted)
    times = bench.race({"warpool": ours, **peers.pool(job, x, wanted)})
    revision = {"revision": job["revision"]} if "revision" in job else {}
    facts = {"strategy": ours.strategy, "MiB": x.nbytes / MIB, "daemon": ours.daemon_ms}
    return {**jobs.describe(job), **revision, **facts, **peers.columns(times)}


def _section(bench: Bench, name: str, title: str, cases: Sequence[tuple[Job, float]]) -> None:
    with bench.device() as device:
        rows = [_measure(bench, device, *case) for case in bench.some(cases)]
    large = [row for row in rows if row["MiB"] >= 1]  # smaller jobs time the client
    mean = means(large, *peers.RATIOS)
    worst = {key: min(row[key] for row in large) for key in peers.RATIOS}
    summary = [{"job": "mean, from 1 MiB", **mean}, {"job": "worst, from 1 MiB", **worst}]
    bench.report.table(f"{name}: {title} (ms; `daemon` is warpool without client and wire)", rows + summary)
    bench.report.at_least(f"{name}: times PyTorch, worst", worst["xPyTorch"], 1.5)
    fastest = f"{name}: times the fastest peer, geometric mean"
    if "missing" in peers.versions().values():
        bench.report.unmeasured(fastest, "a peer is missing")
    else:
        bench.report.at_least(fastest, mean["xfastest"], 2)


def layers(bench: Bench) -> None:
    _section(bench, "pool", "the example layers", [(job, 0) for job in jobs.layers()])


def _measure_checked(bench: Bench, device: warpool.Device, job: Job) -> Row:
    x = jobs.random_input(job)
    ours = ResidentRun(device, job | {"mode": "checked"}, [x], jobs.right_outputs(job, x))
    times = bench.race({"checked": ours, "PyTorch": peers.pytorch_pool(job, x)})
    row = {"job": job["name"], "strategy": ours.strategy, "MiB": x.nbytes / MIB}
    return {**row, **times, "xPyTorch": times["PyTorch"] / times["checked"]}


def checked(bench: Bench) -> None:
    with bench.device() as device:
        rows = [_measure_checked(bench, device, job) for job in bench.some(jobs.layers())]
    mean = means([row for row in rows if row["MiB"] >= 1], "xPyTorch")
    summary = {"job": "mean, from 1 MiB", **mean}
    bench.report.table("checked: the example layers, beside PyTorch unchecked (ms)", [*rows, summary])
    bench.report.at_least("checked: times PyTorch, geometric mean", mean["xPyTorch"], 0.5)


def unseen(bench: Bench) -> None:
    _section(bench, "unseen", f"shapes from --seed {bench.seed}", jobs.unseen(bench.seed))
