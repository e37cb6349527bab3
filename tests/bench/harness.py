"""What every section needs: daemons, a stopwatch and a check of outputs."""

import math
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

import torch

import warpool

from .report import Report

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build"
THREADS = 2
MIB = 1 << 20

Job: TypeAlias = dict[str, Any]
Runner: TypeAlias = Callable[[], object]
T = TypeVar("T")

_SETTLE_S = 0.02  # for the last runner's threads to stop spinning
_TURN_S = 0.05
_ROUNDS = 3
_PATIENCE_S = 0.3  # a runner that has had two calls and this long gets no further turn
_START_S = 10


class BenchError(Exception):
    """An output was wrong, or a program failed."""


class Daemon(NamedTuple):
    address: str
    pid: int


@dataclass
class Bench:
    seed: int
    quick: bool
    folder: Path
    report: Report = field(default_factory=Report)

    def some(self, cases: Sequence[T]) -> Sequence[T]:
        return cases[::3] if self.quick else cases

    def race(self, runners: Mapping[str, Runner | None]) -> dict[str, float]:
        """The best milliseconds of each runner. They take turns, so that a disturbance hits them alike."""
        times: dict[str, list[float]] = {name: [] for name, runner in runners.items() if runner}
        for _ in range(1 if self.quick else _ROUNDS):
            for name, runner in runners.items():
                if runner and (len(times[name]) < 2 or sum(times[name]) < _PATIENCE_S):
                    times[name] += _turn(runner, _TURN_S / 10 if self.quick else _TURN_S)
        return {name: min(seconds) * 1e3 for name, seconds in times.items()}

    @contextmanager
    def daemon(self, *flags: str, threads: int = THREADS) -> Iterator[Daemon]:
        address = f"unix:{self.folder}/{time.monotonic_ns()}.sock"
        command = [BUILD / "bin/warpoold", f"--listen={address}", f"--threads={threads}", "--log-level=error"]
        with subprocess.Popen([*command, *flags]) as process:
            try:
                _await_answer(process, address)
                yield Daemon(address, process.pid)
            except warpool.Error as problem:
                raise BenchError(problem) from problem
            finally:
                process.terminate()

    @contextmanager
    def device(self, *flags: str, threads: int = THREADS) -> Iterator[warpool.Device]:
        with self.daemon(*flags, threads=threads) as daemon, warpool.connect(daemon.address) as device:
            yield device


def _turn(runner: Runner, seconds: float) -> list[float]:
    time.sleep(_SETTLE_S)
    times, stop = [], time.perf_counter() + seconds
    while (start := time.perf_counter()) < stop or not times:
        runner()
        times.append(time.perf_counter() - start)
    return times


def _await_answer(process: subprocess.Popen[bytes], address: str) -> None:
    deadline = time.monotonic() + _START_S
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with warpool.connect(address) as device:
                device.info()
            return
        except warpool.Disconnected:
            time.sleep(0.005)
    raise BenchError("the daemon did not start")


def same(found: torch.Tensor, wanted: torch.Tensor, rounding: float) -> bool:
    if found.dtype != wanted.dtype or found.shape != wanted.shape:
        return False
    if rounding:
        return torch.allclose(found.float(), wanted.float(), rtol=rounding, atol=1e-4)
    return torch.equal(found, wanted) or bool(((found == wanted) | (found.isnan() & wanted.isnan())).all())


def check(
    what: object, found: Sequence[torch.Tensor], wanted: Sequence[torch.Tensor], rounding: float = 0
) -> None:
    if len(found) != len(wanted) or not all(
        same(*pair, rounding) for pair in zip(found, wanted, strict=True)
    ):
        raise BenchError(f"the outputs of {what} differ from PyTorch's")


class ResidentRun:
    """A job on resident inputs, checked once. Each call writes the outputs in the daemon and drops them."""

    def __init__(
        self,
        device: warpool.Device,
        job: Job,
        inputs: Sequence[torch.Tensor],
        wanted: Sequence[torch.Tensor],
        rounding: float = 0,
    ) -> None:
        self._device = device
        self._inputs = [device.put(tensor) for tensor in inputs]
        self._job = job | {"return": "none"}
        result = device.run(job, *self._inputs)
        check(job, result["outputs"], wanted, rounding)
        self.strategy: str = result["plan"]["strategy"]
        self.daemon_ms = math.inf  # the best call, without the client and the wire
        self()  # the first such call pays for fresh pages

    def __call__(self) -> None:
        result = self._device.run(self._job, *self._inputs)
        self.daemon_ms = min(self.daemon_ms, result["timing"]["run_ns"] / 1e6)
