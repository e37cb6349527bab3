"""The same job in other libraries, with outputs made beforehand. None stands for a job that a peer lacks."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import torch

from . import jobs, onednn, onnx_runtime
from .harness import Job, Runner, check

LIBRARIES = ("PyTorch", "ORT", "oneDNN")
NAMES = (*LIBRARIES, "blocked")
RATIOS = ("xPyTorch", "xfastest", "xstream")


def versions() -> dict[str, str]:
    found = (torch.__version__, onnx_runtime.version(), onednn.version())
    return {name: version or "missing" for name, version in zip(LIBRARIES, found, strict=True)}


def stream(inputs: Sequence[torch.Tensor], outputs: Sequence[torch.Tensor]) -> Runner:
    """Reads as many bytes as the inputs have, and writes as many as the outputs have."""
    read, written = (torch.ones(sum(tensor.nbytes for tensor in side) // 4) for side in (inputs, outputs))
    return lambda: (torch.sum(read), written.fill_(3))


def pytorch_pool(job: Job, x: torch.Tensor) -> Runner:
    pool, source = torch.ops.aten.max_pool3d_with_indices, jobs.planes_first(job, x)
    values, indices = pool(source, *jobs.window(job))
    return partial(pool.out, source, *jobs.window(job), out=values, indices=indices)


def checked(
    name: str, make: Callable[[torch.Tensor], Runner | None], wanted: torch.Tensor
) -> dict[str, Runner | None]:
    """A peer that writes to the tensor that `make` is given. Peers may treat NaN as they like."""
    found = torch.zeros_like(wanted)
    runner = make(found)
    if runner:
        runner()
        numbers = ~wanted.isnan()
        check(name, [found.where(numbers, 0)], [wanted.where(numbers, 0)])
    return {name: runner}


def pool(job: Job, x: torch.Tensor, wanted: Sequence[torch.Tensor]) -> dict[str, Runner | None]:
    return {
        "PyTorch": pytorch_pool(job, x),
        **checked("ORT", partial(onnx_runtime.pool, job, x), wanted[0]),
        **checked("oneDNN", partial(onednn.pool, job, x), wanted[0]),
        **checked("blocked", partial(onednn.pool_blocked, job, x), onednn.in_blocks(job, wanted[0])),
        "stream": stream([x], wanted),
    }


def columns(times: Mapping[str, float]) -> dict[str, float | None]:
    """Each one's time, and how many times as fast as the peers warpool is."""
    fastest = min(times[name] for name in NAMES if name in times)
    rivals = {"xPyTorch": times["PyTorch"], "xfastest": fastest, "xstream": times["stream"]}
    row = {name: times.get(name) for name in ("warpool", *NAMES, "stream")}
    return row | {name: time / times["warpool"] for name, time in rivals.items()}
