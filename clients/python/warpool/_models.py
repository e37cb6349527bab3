"""From a model to the jobs of its pooling calls. PyTorch and `onnx` are imported only when needed."""

import os
import sys
import warnings
from typing import Any

from ._calls import Calls
from ._errors import InvalidArgument, printable


def _calls_of(model: Any, inputs: tuple[Any, ...], backward: bool) -> Calls:
    if "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module):
        from ._torch_calls import module_calls

        return module_calls(model, inputs, backward)
    if not isinstance(model, str | os.PathLike):
        raise InvalidArgument(
            f"model is a {type(model).__name__}; it must be a torch.nn.Module or an ONNX file's path"
        )
    if backward:
        raise InvalidArgument("backward is True, but an ONNX model has only a forward pass")
    try:
        from ._onnx_calls import file_calls
    except ModuleNotFoundError as problem:
        raise InvalidArgument("reading an ONNX model needs the onnx package: pip install onnx") from problem
    return file_calls(model, inputs)


def jobs_of(model: Any, *example_inputs: Any, backward: bool = False) -> list[dict[str, Any]]:
    """The pooling calls of a `torch.nn.Module` or an ONNX file, in the order first met.

    Equal calls are one job with a `weight`. A call that no job can express is left out with a warning.
    An ONNX model needs example inputs, or just their shapes, only where it leaves those open.
    """
    calls = _calls_of(model, example_inputs, backward)
    for warning in dict.fromkeys(calls.warnings):
        warnings.warn(printable(warning), stacklevel=2)
    return calls.jobs()
