"""A connection to a daemon, and all that can be asked of it."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any

from ._calibration import Calibration, measurements
from ._check import Check, Tiling, described_tiling
from ._command import calibration_of
from ._connection import Connection, Reply, encode, milliseconds
from ._errors import Error, InvalidArgument
from ._kernel import FilePath, Kernel
from ._launch import Arguments
from ._library import COptions
from ._operators import Operators
from ._pooling import Extent
from ._programs import program_path
from ._reports import Plan, Profile, Report, Result, RuleTuning, Tuning
from ._request import Job, Request
from ._resident import Resident
from ._tensors import (
    Tensor,
    check_addressable,
    from_host,
    innermost_channels,
    is_torch,
    is_torch_dtype,
    stated_type,
    to_host,
)
from ._worker import Task, Worker
from ._workload import Workload, name_refused_job, warn_of_omissions, workload_params


def connect(
    address: str | None = None,
    *,
    token: str | None = None,
    token_file: FilePath | None = None,
    ca_file: FilePath | None = None,
    connect_timeout: float | None = None,
    reply_timeout: float | None = None,
) -> Device:
    """Connects to `address`, or else to $WARPOOL_SERVER, or else to a private daemon of the device's own.

    An address is "unix:PATH", "tcp:HOST:PORT" or "tls:HOST:PORT". `token`, `token_file` and `ca_file` default
    to $WARPOOL_TOKEN, $WARPOOL_TOKEN_FILE and $WARPOOL_CA_FILE. Connecting may take `connect_timeout` seconds
    (10), and a daemon that is silent for `reply_timeout` seconds (no limit) is given up.
    """
    texts = {
        "address": address,
        "token": token,
        "token_file": token_file,
        "ca_file": ca_file,
        "daemon_path": program_path("warpoold"),
    }
    options = COptions(
        connect_timeout_ms=milliseconds("connect_timeout", connect_timeout),
        reply_timeout_ms=milliseconds("reply_timeout", reply_timeout),
        **{field: os.fsencode(text) for field, text in texts.items() if text is not None},
    )
    place = address or os.environ.get("WARPOOL_SERVER") or "a private daemon"
    return Device(Worker(Connection(options)), place, texts)


def read_jobs(path: FilePath, **connection: Any) -> list[dict[str, Any]]:
    """The jobs of any file that `warpool sweep` reads, with one for each point of a grid.

    A daemon plans each first. A test table's case that cannot run is left out with a warning. Keywords are
    for `connect`.
    """
    with connect(**connection) as device:
        return device._read_jobs(path, labelled=False)


class Device(Operators):
    """An emulated device, from `connect`. Threads may share it; its requests are served in order.

    A job is a mapping of job keys or an operator's name, and keywords add to it. An input is an array, a
    PyTorch tensor, a `Resident`, or a mapping such as `{"dtype": "float32", "shape": [4], "fill": "random"}`.
    """

    def __init__(self, worker: Worker, place: str, connection: Mapping[str, Any]) -> None:
        self._worker = worker
        self._place = place
        self._connection = connection  # the keywords of `connect`, for the command that calibrates
        weakref.finalize(self, worker.stop)

    def run(self, job: Job = None, /, *inputs: Tensor, keep: bool = False, **keys: Any) -> Result:
        """Runs a job or a chain. With `keep`, its outputs stay in the daemon.

        A job with a shape and no inputs runs on generated ones, as in a sweep.
        """
        return self._worker.call(self._run_task(job, inputs, keep, keys))

    def launch(
        self,
        kernel: Kernel,
        /,
        *arguments: Any,
        grid: Extent = 1,
        block: Extent | None = None,
        keep: bool = False,
        **keys: Any,
    ) -> Result:
        """Runs a kernel from `compile`. Its `outputs` are the `Out` and `InOut` arguments, in order.

        A kernel in the mixed form has no `block`. Other keys are `mode="checked"`, `dynamic_ub_bytes`,
        `tiling_key`, `chip`, `cores`, `constants` and `deadline_ms`.
        """
        if not isinstance(kernel, Kernel):
            raise InvalidArgument(
                f"the kernel is a {type(kernel).__name__}; give what warpool.compile returns"
            )
        return self._worker.call(
            self._run_task(kernel, arguments, keep, keys | {"grid": grid, "block": block})
        )

    def submit(
        self, job: Job | Kernel = None, /, *inputs: Tensor, keep: bool = False, **keys: Any
    ) -> Future[Result]:
        """As `run`, or for a kernel as `launch`, without waiting. Leave the inputs unchanged meanwhile."""
        return self._worker.submit(self._run_task(job, inputs, keep, keys))

    def chain(self, jobs: Iterable[Mapping[str, Any]], **keys: Any) -> Result:
        """Runs jobs whose `inputs` may name earlier ones, as `{"job": 0}`. Only the final outputs travel."""
        return self.run(chain=jobs, **keys)

    def plan(self, job: Job = None, /, *inputs: Tensor, **keys: Any) -> Plan:
        """How the job would be tiled, and why. Only the inputs' types count; `shape` can stand for them."""
        return Plan(self._ask("plan", job, inputs, keys))

    def profile(self, job: Job = None, /, *inputs: Tensor, **keys: Any) -> Profile:
        """The device's counters for the job, and an estimate of its time."""
        return Profile(self._ask("profile", job, inputs, keys))

    def tune(self, job: Job = None, /, *inputs: Tensor, **keys: Any) -> Tuning:
        """Searches for a faster tiling that the vendor's kernel can run, or any with `kernel_changes`."""
        return Tuning(self._ask("tune", job, inputs, keys))

    def check(
        self, job: Job, /, tiling: Tiling, *inputs: Tensor, line: int | None = None, **keys: Any
    ) -> Check:
        """Compares a real build's tiling with the plan, finds its hazards, and runs it checked.

        `tiling` is a path, a log's text, the struct's bytes, a dict of fields or a `Plan`. Where several of a
        log's launches fit the job, the error lists them, and `line` picks one. Inputs are optional.
        """
        described = described_tiling(tiling, line)
        request = Request(self._worker, "check", job, inputs, keys)
        try:
            return Check(self._worker.call(lambda connection: request.send(connection, described)).body())
        except InvalidArgument as error:
            if "candidates" in error.facts:
                error.args = (f"{error}; pick one with line=",)
            raise

    def tune_rules(
        self,
        jobs: Iterable[Mapping[str, Any]] | FilePath,
        /,
        *,
        kernel_changes: bool = False,
        deadline_ms: int | None = None,
        **keys: Any,
    ) -> RuleTuning:
        """Searches the planner's `rules` for the least total of the jobs' estimates, each times its `weight`.

        `jobs` may be the path of a job file. Keywords, such as `revision`, add to each job.
        """
        if isinstance(jobs, str | os.PathLike):
            jobs = self._read_jobs(jobs, labelled=True)
        params = workload_params(jobs, keys) | {"kernel_changes": kernel_changes, "deadline_ms": deadline_ms}
        try:
            return RuleTuning(self._ask("tune_rules", params, (), {}))
        except Error as error:
            name_refused_job(error, params["jobs"])
            raise

    def calibrate(
        self,
        jobs: Iterable[Mapping[str, Any]] | FilePath,
        /,
        *,
        constants: Mapping[str, Any] | FilePath | None = None,
        deadline_ms: int | None = None,
    ) -> Calibration:
        """Fits the timing constants to jobs that each have `measured_us`, starting from any `constants`.

        `jobs` may be the path of a job file, whose jobs without a time are left out with a warning.
        """
        keys = {"constants": constants, "deadline_ms": deadline_ms}
        if isinstance(jobs, str | os.PathLike):
            fit = calibration_of(jobs, keys, self._connection)
            warn_of_omissions(fit, stacklevel=2)
            return Calibration(fit)
        return Calibration(self._ask("calibrate", None, (), measurements(jobs) | keys))

    def suggest(self, **keys: Any) -> list[dict[str, Any]]:
        """Jobs to time for `calibrate`. Keys are `count`, `chip`, `cores`, `revision` and `constants`."""
        return list(self._ask("suggest", None, (), keys)["jobs"])

    def check_operands(self, instruction: Job = None, /, **keys: Any) -> Report:
        """Whether a vector instruction obeys the operand rules."""
        return Report(self._ask("check_operands", instruction, (), keys))

    def info(self) -> Report:
        """The daemon's version, operators and limits."""
        return Report(self._ask("info", None, (), {}))

    def describe(self, op: str, /, **keys: Any) -> Report:
        """An operator's tensors and keys, and its planners on a `chip`."""
        return Report(self._ask("describe", op, (), keys))

    def stats(self) -> Report:
        """The daemon's load, memory and latencies."""
        return Report(self._ask("stats", None, (), {}))

    def empty(self, shape: Any, dtype: Any = "float32") -> Tensor:
        """An array with any contents, which a local daemon reads without a copy.

        For a PyTorch dtype it is a PyTorch tensor. Where memory cannot be shared, it is copied as any other.
        """
        name, extents = stated_type(shape, dtype)
        check_addressable(name, extents)
        host = self._worker.call(lambda connection: connection.allocate(name, extents))
        return from_host(host, is_torch_dtype(dtype))

    def put(self, tensor: Tensor) -> Resident:
        """Copies a tensor to the daemon, for use in many jobs."""
        host = to_host(tensor, "the tensor")

        def upload(connection: Connection) -> Resident:
            described = connection.call("put", encode({}), [host]).body()
            described.update(dtype=host.dtype, shape=host.bits.shape)
            return Resident(self, self._worker, described, is_torch(tensor), innermost_channels(tensor))

        return self._worker.call(upload)

    def close(self, *, cancel_futures: bool = False) -> None:
        """Waits for submitted jobs, or cancels them, and disconnects. Results stay valid."""
        self._worker.close(cancel_futures)

    def __enter__(self) -> Device:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self.close(cancel_futures=failure is not None)

    def __repr__(self) -> str:
        return f"<warpool.Device on {self._place!r}{', closed' if self._worker.closed else ''}>"

    def _read_jobs(self, path: FilePath, labelled: bool) -> list[dict[str, Any]]:
        """`labelled` names every job as a sweep does."""
        contents = self._worker.call(Workload.read(path).check)
        warn_of_omissions(contents, stacklevel=3)
        pairs = zip(contents["jobs"], contents["labels"], strict=True)
        return [job | {"name": label} if labelled else job for job, label in pairs]

    def _ask(self, method: str, job: Job, inputs: Sequence[Tensor], keys: Mapping[str, Any]) -> Any:
        return self._worker.call(Request(self._worker, method, job, inputs, keys).send).body()

    def _request(self, job: Job | Kernel, inputs: Sequence[Any], keep: bool, keys: dict[str, Any]) -> Request:
        if keep:
            keys = keys | {"return": "ids"}
        if not isinstance(job, Kernel):
            return Request(self._worker, "run", job, inputs, keys)
        arguments = Arguments(job, inputs, keys)
        request = Request(self._worker, "launch", arguments.params, arguments.inputs, {}, job)
        request.has_torch |= arguments.has_torch
        return request

    def _outputs(self, request: Request, reply: Reply) -> list[Tensor]:
        if request.returns_data:
            return [from_host(tensor, request.has_torch) for tensor in reply.outputs()]
        return [
            Resident(self, self._worker, output, request.has_torch) if "id" in output else output
            for output in reply.body()["outputs"]
        ]

    def _apply(self, op: str, /, *inputs: Tensor, keep: bool = False, **keys: Any) -> list[Tensor]:
        """The `outputs` of `run`, without the time that the rest of its result takes to read."""
        request = self._request(op, inputs, keep, keys)
        return self._worker.call(lambda connection: self._outputs(request, request.send(connection)))

    def _run_task(
        self, job: Job | Kernel, inputs: Sequence[Any], keep: bool, keys: dict[str, Any]
    ) -> Task[Result]:
        request = self._request(job, inputs, keep, keys)

        def run(connection: Connection) -> Result:
            reply = request.send(connection)
            return Result(reply.body(), outputs=self._outputs(request, reply))

        return run
