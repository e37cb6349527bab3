"""Records a PyTorch module's pooling calls, while a copy of it runs on meta tensors."""

import copy
import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten, tree_map

from ._calls import Calls, Inexpressible, global_job, is_spatial, pooling_job, refuse_channels_last_mean
from ._errors import InvalidArgument
from ._tensors import dtype_name

_POOL = re.compile(
    r"_?(?P<op>(adaptive_)?(max|avg)_pool(?P<axes>[23])d)(_with_indices)?(?P<backward>_backward)?"
)
_PER_AXIS = ("kernel_size", "stride", "padding", "dilation", "output_size")
_FLAGS = ("ceil_mode", "count_include_pad")


def _tensors_in(tree: Any) -> list[Any]:
    return [leaf for leaf in tree_flatten(tree)[0] if isinstance(leaf, torch.Tensor)]


def _outputs_in(tree: Any) -> list[Any]:
    """Models also return dataclasses, which PyTorch's trees do not open."""
    records = [leaf for leaf in tree_flatten(tree)[0] if dataclasses.is_dataclass(leaf)]
    fields = [getattr(record, field.name) for record in records for field in dataclasses.fields(record)]
    return _tensors_in(tree) + (_outputs_in(fields) if fields else [])


def _on_meta(value: Any) -> Any:
    return value.to("meta") if isinstance(value, torch.Tensor) else value


def _blank(value: Any) -> Any:
    """Scalars keep their values, since modules count and branch with them."""
    if not isinstance(value, torch.Tensor):
        return value
    blank = value.detach().clone() if value.ndim == 0 else value.detach().to("meta")
    if isinstance(value, torch.nn.Parameter):
        return torch.nn.Parameter(blank.to("meta"), value.requires_grad)
    return blank.to("meta").requires_grad_() if value.requires_grad else blank


@torch.no_grad()  # type: ignore[misc]
def _blank_copy(model: Any) -> Any:
    """A module may change itself as it runs, so the caller's own never does."""
    held = _tensors_in([vars(module) for module in model.modules()])
    if any(map(torch.nn.parameter.is_lazy, held)):
        raise InvalidArgument("the model has lazy parameters that have no shape yet; run it once first")
    try:
        twin = copy.deepcopy(model, {id(each): _blank(each) for each in held})
    except (TypeError, RuntimeError) as problem:
        raise InvalidArgument(
            f"a copy of the model must run, but it cannot be copied: {problem}"
        ) from problem
    for module in twin.modules():
        if isinstance(module, torch.jit.ScriptModule):  # it has copied its parameters by itself
            for name, each in list(module.named_parameters(recurse=False)):
                setattr(module, name, torch.nn.Parameter(each.to("meta"), each.is_floating_point()))
    return twin


def _named_arguments(operator: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    parameters = operator._schema.arguments
    defaults = {each.name: each.default_value for each in parameters}
    return defaults | dict(zip(defaults, args, strict=False)) | dict(kwargs)


def _is_channels_last(tensor: Any) -> bool:
    return bool(tensor.is_contiguous(memory_format=torch.channels_last) and not tensor.is_contiguous())


def _pool_job(op: str, axes: int, given: dict[str, Any]) -> dict[str, Any]:
    x = given["self"]
    if op.startswith("adaptive") and "grad_output" in given:
        given["output_size"] = given["grad_output"].shape[-axes:]
    if "stride" in given and not given["stride"]:
        given["stride"] = given["kernel_size"]
    keys: dict[str, Any] = {}
    for key in filter(given.__contains__, _PER_AXIS):
        values = [given[key]] if isinstance(given[key], int) else list(given[key])
        keys[key] = values * (axes // len(values))
    keys |= {key: bool(given[key]) for key in _FLAGS if key in given}
    if given.get("divisor_override"):
        keys["divisor_override"] = given["divisor_override"]
    # The chip's API passes channels last on to these operators only.
    if op.startswith("max_pool2d") and _is_channels_last(x):
        return pooling_job(
            op, [x.shape[axis] for axis in (0, 2, 3, 1)], dtype_name(x.dtype), data_format="NHWC", **keys
        )
    return pooling_job(op, x.shape, dtype_name(x.dtype), **keys)


class _Recorder(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.calls = Calls()
        self._modules = [type(model).__name__]  # that are running
        self.failed_in = ""  # the module of the last call that raised
        self._planes: dict[int, tuple[Any, Any]] = {}  # id -> a tensor, and the batch of planes behind it
        self._forwards: list[tuple[Any, str, dict[str, Any]]] = []  # result, name and job
        for name, module in model.named_modules():
            if name and not isinstance(module, torch.jit.ScriptModule):
                module.register_forward_pre_hook(partial(self._enter, name))
                module.register_forward_hook(self._leave, always_call=True)

    def _enter(self, name: str, *_: Any) -> None:
        self._modules.append(name)

    def _leave(self, *_: Any) -> None:
        self._modules.pop()

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if any(tensor.is_meta for tensor in _tensors_in((args, kwargs))):
            args, kwargs = tree_map(_on_meta, (args, kwargs))
        if operator is torch.ops.aten._convolution.default:  # a traced model's, which has no meta kernel
            operator, args = torch.ops.aten.convolution.default, args[:9]
        try:
            result = operator(*args, **kwargs)
        except RuntimeError:
            self.failed_in = self._modules[-1]
            raise
        call = operator.overloadpacket.__name__
        if call in ("view", "_unsafe_view"):
            self._follow_planes(args[0], result)
        if call == "convolution" and any(map(_is_channels_last, args[:2])):  # meta tensors forget this
            return result.contiguous(memory_format=torch.channels_last)
        if "pool" in call or call == "mean":
            try:
                self._record(call, _named_arguments(operator, args, kwargs), _tensors_in(result)[0])
            except Inexpressible as reason:
                self.calls.leave_out(self._modules[-1], call, reason)
        return result

    def _follow_planes(self, x: Any, result: Any) -> Any:
        """The batch of planes that has become `result`, by views and means that keep its first two axes."""
        _, planes = self._planes.get(id(x), (x, x))
        if planes.ndim not in (4, 5) or result.shape[:2] != planes.shape[:2]:
            return None
        self._planes[id(result)] = result, planes
        return planes

    def _mean_job(self, given: Mapping[str, Any], result: Any) -> dict[str, Any] | None:
        x, axes = given["self"], given.get("dim") or []
        # This is how an adaptive average to one output arrives, even without a batch.
        from_pool = given.get("keepdim") and axes in ([-1, -2], [-1, -2, -3]) and x.ndim == len(axes) + 1
        if from_pool or is_spatial(axes, x.ndim):
            return global_job("avg", x.shape, dtype_name(x.dtype), len(axes))
        refuse_channels_last_mean(axes, x.ndim)
        if x.ndim < 3 or not axes or min(axis % x.ndim for axis in axes) < 2:
            return None
        planes = self._follow_planes(x, result)
        if planes is None or result.shape[2:].numel() > 1:
            return None
        del self._planes[id(result)]
        return global_job("avg", planes.shape, dtype_name(x.dtype), planes.ndim - 2)

    def _record(self, call: str, given: dict[str, Any], result: Any) -> None:
        match = _POOL.fullmatch(call)
        job: dict[str, Any] | None
        if match:
            job = _pool_job(match["op"] + (match["backward"] or ""), int(match["axes"]), given)
        elif call == "mean":
            job = self._mean_job(given, result)
        else:
            raise Inexpressible("warpool has no such operator")
        if job and "backward" in call:
            self._add_backward(job | {"op": job["op"].removesuffix("_backward")})
        elif job:
            self.calls.add(self._modules[-1], job)
            self._forwards.append((None if match else result, self._modules[-1], job))

    def _add_backward(self, forward: dict[str, Any], *_: Any) -> None:
        name = next((name for _, name, job in self._forwards if job == forward), self._modules[-1])
        self.calls.add(f"{name} backward", forward | {"op": forward["op"] + "_backward"})

    def watch_means(self) -> None:
        """A mean's backward is no call of its own."""
        for mean, _, job in self._forwards:
            if mean is not None and mean.requires_grad:
                mean.register_hook(partial(self._add_backward, job))


def _step(run: Callable[[], Any], recorder: _Recorder, backward: bool) -> None:
    with torch.random.fork_rng([]), torch.set_grad_enabled(backward), recorder:
        outputs = [each for each in _outputs_in(run()) if each.requires_grad]
        if backward and not outputs:
            raise InvalidArgument("backward is True, but none of the model's outputs has a gradient")
        if backward:
            recorder.watch_means()
            torch.autograd.backward(outputs, list(map(torch.ones_like, outputs)))


def module_calls(model: Any, inputs: Sequence[Any], backward: bool) -> Calls:
    with torch.inference_mode(False):
        twin, blanks = _blank_copy(model), tree_map(_blank, list(inputs))
        if backward and not any(each.requires_grad for each in twin.parameters()):
            for each in _tensors_in(blanks):
                each.requires_grad_(each.is_floating_point())
        recorder = _Recorder(twin)
        try:
            _step(partial(twin, *blanks), recorder, backward)
        except (RuntimeError, TypeError) as problem:
            kinds = ", ".join(type(each).__name__ for each in inputs) or "none"
            raise InvalidArgument(
                f"{recorder.failed_in or 'the model'} fails: {str(problem).strip()}; either the example "
                f"inputs ({kinds}) do not suit the model, or it needs values, which meta tensors lack"
            ) from problem
    return recorder.calls
