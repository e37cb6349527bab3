"""The element-wise operators on resident tensors, beside the peers."""

from functools import partial

import torch

import warpool

from . import jobs, onednn, onnx_runtime, peers
from .harness import Bench, ResidentRun
from .report import Row

_OPERATORS = {  # in PyTorch and in ONNX
    "div": (torch.div, "Div"),
    "select": (torch.where, "Where"),
    "add": (torch.add, "Add"),
    "maximum": (torch.maximum, "Max"),
}
_USUAL = (8, 512, 512)
_SIZES = {"tiny": (1, 16, 16), "usual": _USUAL, "ten times": (80, 512, 512)}
_Case = tuple[str, jobs.Extent, jobs.Extent, str]  # a size's name, the shape, the last operand's, the dtype
_CASES: list[_Case] = [
    *((name, shape, shape, "float32") for name, shape in _SIZES.items()),
    *(("usual", _USUAL, _USUAL, dtype) for dtype in jobs.DTYPES[1:]),
    ("broadcast", _USUAL, (*_USUAL[:2], 1), "float32"),
]


def _measure(bench: Bench, device: warpool.Device, op: str, case: _Case) -> Row:
    size, shape, last, dtype = case
    function, onnx_name = _OPERATORS[op]
    inputs = [torch.randn(extents).to(getattr(torch, dtype)) for extents in (shape, last)]
    if op == "select":
        inputs.insert(0, torch.rand(shape) < 0.5)
    wanted = function(*inputs)
    ours = ResidentRun(device, {"op": op}, inputs, [wanted])
    runners = {
        "warpool": ours,
        "PyTorch": partial(function, *inputs, out=torch.zeros_like(wanted)),
        **peers.checked("ORT", lambda y: onnx_runtime.operator(onnx_name, inputs, [y]), wanted),
        **peers.checked("oneDNN", partial(onednn.binary, op, inputs), wanted),
        "stream": peers.stream(inputs, [wanted]),
    }
    times = bench.race(runners)
    job = {"op": op, "size": size, "dtype": dtype, "elements": wanted.numel()}
    return {**job, "daemon": ours.daemon_ms, **peers.columns(times)}


def section(bench: Bench) -> None:
    cases = [(op, case) for op in _OPERATORS for case in _CASES]
    with bench.device() as device:
        rows = [_measure(bench, device, *case) for case in bench.some(cases)]
    bench.report.table("elementwise: resident tensors (ms)", rows)
