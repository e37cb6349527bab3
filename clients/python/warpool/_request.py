"""Turns a job with tensors in it into parameters, and the tensors that travel beside them."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._connection import Connection, Reply, encode
from ._errors import InvalidArgument
from ._kernel import Kernel, source_options
from ._library import CTiling
from ._resident import Resident
from ._tensors import HostTensor, Tensor, innermost_channels, is_torch, named_dtypes, to_host, type_of
from ._worker import Worker
from ._workload import GENERATOR_KEYS, POINT_KEYS, generated_inputs

Job: TypeAlias = Mapping[str, Any] | str | None  # its keys, or only its `op`

_MAX_CHAIN_ARRAYS = 64
_SPATIAL_AXES = {"NHWC": 2, "NDHWC": 3}


def _keys_of(job: Job) -> dict[str, Any]:
    """Without those that only a job file has."""
    if isinstance(job, str):
        return {"op": job}
    if job is None or isinstance(job, Mapping):
        return {key: value for key, value in (job or {}).items() if key not in POINT_KEYS}
    raise InvalidArgument(
        f"the job is a {type(job).__name__}; give a mapping or an operator's name, then inputs"
    )


def _check_axes(value: Tensor, data_format: object, field: str) -> None:
    """PyTorch's channels_last changes strides, where `data_format` changes what the axes mean."""
    spatial = _SPATIAL_AXES.get(str(data_format).upper())
    if not spatial:
        return
    axis = value._innermost_channels if isinstance(value, Resident) else innermost_channels(value)
    if axis is not None and len(value.shape) == axis + 1 + spatial:
        order = (*range(axis), *range(axis + 1, len(value.shape)), axis)
        raise InvalidArgument(
            f"{field} is a channels_last tensor, whose shape {list(value.shape)} has the channels "
            f"{('first', 'second')[axis]}, but data_format {data_format} takes its last axis for them; "
            f"pass x.permute{order}, or leave data_format out. If the last axis does hold the channels, pass "
            "x.clone(memory_format=torch.contiguous_format)"
        )


def _check_not_archive(described: Mapping[str, Any], field: str) -> None:
    """np.load of an .npz file, safetensors and torch.load all give mappings of names to tensors."""
    for name, value in described.items():
        is_tensor = (is_torch(value) or isinstance(value, np.ndarray)) and value.ndim > 0
        if is_tensor and name not in ("shape", "range"):
            raise InvalidArgument(
                f"{field} is a mapping of tensors, as from an .npz or .safetensors file; "
                f"give one of them, such as its [{name!r}]"
            )


class Request:
    """A job, or with `kernel` a launch, whose tensors are all among the inputs."""

    def __init__(
        self,
        worker: Worker,
        method: str,
        job: Job,
        inputs: Sequence[Tensor],
        keys: Mapping[str, Any],
        kernel: Kernel | None = None,
    ) -> None:
        self.has_torch = False
        self._worker = worker
        self._method = method
        self._tensors: list[HostTensor] = []
        self._residents: list[Resident] = []  # alive until the job is done
        params = _keys_of(job) | dict(keys)
        if not kernel and isinstance(params.get("source"), Kernel):
            kernel = params.pop("source")
        self._kernel = kernel._compiled if kernel else None
        if inputs and params.get("inputs"):
            raise InvalidArgument("inputs are given twice: as arguments, and under the key inputs")
        self._given = list(inputs or params.pop("inputs", None) or ())  # alive, so that no id is used twice
        self._positions = {id(value): i for i, value in enumerate(self._given)}
        self._inputs = []
        for i, value in enumerate(self._given):
            _check_axes(value, params.get("data_format"), f"inputs[{i}]")
            self._inputs.append(self._place(value, f"inputs[{i}]"))
        # A generator may refill an array between jobs, so each job gets what the array held at its turn.
        self._takes_copies = method == "run" and not isinstance(params.get("chain", ()), Sequence)
        self._copies: dict[int, HostTensor] = {}
        if params.get("chain"):
            params["chain"] = [self._link(link, f"chain[{i}]") for i, link in enumerate(params["chain"])]
        has_source = any(link.get("source") for link in params.get("chain") or [params])
        self._compiling = source_options() if has_source else None
        if self._inputs:
            params["inputs"] = self._inputs
        self.returns_data = str(params.get("return") or "tensors").lower() == "tensors"
        given = {**job, **keys} if isinstance(job, Mapping) else keys
        self._generator = {key: given[key] for key in GENERATOR_KEYS if key in given}
        wants_inputs = method == "run" or (method == "check" and self._generator)
        self._generates = wants_inputs and not self._inputs and params.keys() & {"shape", "shapes"}
        self._params = encode(named_dtypes(_keys_of(params) if self._generates else params))

    def send(self, connection: Connection, tiling: CTiling | None = None) -> Reply:
        params = self._params
        if self._generates:
            job = json.loads(params)
            params = encode(job | {"inputs": generated_inputs(connection, job | self._generator)})
        return connection.call(self._method, params, self._tensors, self._kernel, self._compiling, tiling)

    def _place(self, value: Tensor, field: str) -> Mapping[str, Any] | None:
        """What stands for a tensor among the inputs. The library puts those that travel in place of None."""
        if isinstance(value, Resident):
            self.has_torch |= value.from_torch
            self._residents.append(value)
            return value._reference(self._worker, field)
        if isinstance(value, Mapping):
            _check_not_archive(value, field)
            return named_dtypes(dict(value))
        self.has_torch |= is_torch(value)
        if self._method not in ("run", "launch", "check"):
            dtype, shape = type_of(value, field)
            return {"dtype": dtype, "shape": shape}
        self._tensors.append(to_host(value, field))
        return None

    def _link(self, job: Job, field: str) -> dict[str, Any]:
        keys = named_dtypes(_keys_of(job))
        if isinstance(keys.get("source"), Kernel):
            raise InvalidArgument(f"{field}.source is a Kernel; in a chain, give the name of its file")
        keys["inputs"] = [
            self._lift(value, keys.get("data_format"), f"{field}.inputs[{i}]")
            for i, value in enumerate(keys.get("inputs", ()))
        ]
        return keys

    def _lift(self, value: Tensor, data_format: object, field: str) -> Mapping[str, Any] | None:
        """Moves an array from a chain's job to the request's inputs, once however often it is used."""
        if isinstance(value, Mapping):
            if value.get("input") in range(len(self._given)):
                _check_axes(self._given[int(value["input"])], data_format, field)
            return self._place(value, field)
        _check_axes(value, data_format, field)
        if isinstance(value, Resident):
            return self._place(value, field)
        if id(value) not in self._positions or self._was_refilled(value, field):
            if len(self._given) >= _MAX_CHAIN_ARRAYS:
                raise InvalidArgument(
                    f"{field} is one array too many; a chain carries {_MAX_CHAIN_ARRAYS}, "
                    "so put() the others first"
                )
            self._positions[id(value)] = len(self._given)
            self._given.append(value)
            self._inputs.append(self._place(value, field))
            if self._takes_copies:
                host = self._tensors[-1]
                self._tensors[-1] = self._copies[id(value)] = HostTensor(host.dtype, host.bits.copy())
        return {"input": self._positions[id(value)]}

    def _was_refilled(self, value: Tensor, field: str) -> bool:
        copy = self._copies.get(id(value))
        return copy is not None and copy.bits.tobytes() != to_host(value, field).bits.tobytes()
