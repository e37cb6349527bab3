"""Turns a job with tensors in it into parameters, and the tensors that travel beside them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from ._connection import Connection, Reply, encode
from ._errors import InvalidArgument
from ._resident import Resident
from ._tensors import HostTensor, Tensor, dtype_name, is_channels_last, is_torch, to_host, type_of
from ._worker import Worker

Job: TypeAlias = Mapping[str, Any] | str | None  # its keys, or only its `op`

_MAX_CHAIN_ARRAYS = 64
_TO_CHANNELS_LAST = {"NHWC": (0, 2, 3, 1), "NDHWC": (0, 2, 3, 4, 1)}


def _keys_of(job: Job) -> dict[str, Any]:
    if isinstance(job, str):
        return {"op": job}
    if job is None or isinstance(job, Mapping):
        return dict(job or {})
    raise InvalidArgument(
        f"the job is a {type(job).__name__}; give a mapping or an operator's name, then inputs"
    )


def _check_axes(value: Tensor, data_format: object, field: str) -> None:
    """PyTorch's channels_last changes strides, where `data_format` changes what the axes mean."""
    order = _TO_CHANNELS_LAST.get(str(data_format).upper())
    if not order or not (value._channels_last if isinstance(value, Resident) else is_channels_last(value)):
        return
    if len(value.shape) == len(order):
        raise InvalidArgument(
            f"{field} is a channels_last tensor, whose shape {list(value.shape)} has the channels second, "
            f"but data_format {data_format} takes its last axis for them; pass x.permute{order}, or leave "
            "data_format out. If the last axis does hold the channels, pass "
            "x.clone(memory_format=torch.contiguous_format)"
        )


class Request:
    def __init__(
        self, worker: Worker, method: str, job: Job, inputs: Sequence[Tensor], keys: Mapping[str, Any]
    ) -> None:
        self.has_torch = False
        self._worker = worker
        self._method = method
        self._tensors: list[HostTensor] = []
        self._residents: list[Resident] = []  # alive until the job is done
        params = _keys_of(job) | dict(keys)
        if inputs and params.get("inputs"):
            raise InvalidArgument("inputs are given twice: as arguments, and under the key inputs")
        self._given = list(inputs or params.pop("inputs", None) or ())  # alive, so that no id is used twice
        self._numbers = {id(value): i for i, value in enumerate(self._given)}
        self._inputs = []
        for i, value in enumerate(self._given):
            _check_axes(value, params.get("data_format"), f"inputs[{i}]")
            self._inputs.append(self._place(value, f"inputs[{i}]"))
        if params.get("chain"):
            params["chain"] = [self._link(link, f"chain[{i}]") for i, link in enumerate(params["chain"])]
        if self._inputs:
            params["inputs"] = self._inputs
        self.returns_data = str(params.get("return") or "tensors").lower() == "tensors"
        self._params = encode(self._named_dtypes(params))

    def send(self, connection: Connection) -> Reply:
        return connection.call(self._method, self._params, self._tensors)

    @staticmethod
    def _named_dtypes(keys: dict[str, Any]) -> dict[str, Any]:
        for key in ("dtype", "index_dtype"):
            if keys.get(key) is not None:
                keys[key] = dtype_name(keys[key])
        return keys

    def _place(self, value: Tensor, field: str) -> Mapping[str, Any] | None:
        """What stands for a tensor among the inputs. The library puts those that travel in place of None."""
        if isinstance(value, Resident):
            self.has_torch |= value.from_torch
            self._residents.append(value)
            return value._reference(self._worker, field)
        if isinstance(value, Mapping):
            return self._named_dtypes(dict(value))
        self.has_torch |= is_torch(value)
        if self._method != "run":
            dtype, shape = type_of(value, field)
            return {"dtype": dtype, "shape": shape}
        self._tensors.append(to_host(value, field))
        return None

    def _link(self, job: Job, field: str) -> dict[str, Any]:
        keys = self._named_dtypes(_keys_of(job))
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
        if id(value) not in self._numbers:
            if len(self._given) >= _MAX_CHAIN_ARRAYS:
                raise InvalidArgument(
                    f"{field} is one array too many; a chain carries {_MAX_CHAIN_ARRAYS}, "
                    "so put() the others first"
                )
            self._numbers[id(value)] = len(self._given)
            self._given.append(value)
            self._inputs.append(self._place(value, field))
        return {"input": self._numbers[id(value)]}
