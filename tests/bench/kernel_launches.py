"""A launch of each kernel of kernels.asc, with the outputs that PyTorch gives."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch.nn import functional


class Launch(NamedTuple):
    """The kernel's parameters are its inputs, its outputs and its numbers, in that order."""

    entry: str
    inputs: list[torch.Tensor]
    wanted: list[torch.Tensor]
    numbers: list[int]
    grid: tuple[int, ...]
    block: tuple[int, ...] = (256,)


def _whole(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Small whole numbers, whose sums are the same in any order."""
    return torch.randint(-8, 9, shape, dtype=dtype)


def _grid_for(y: torch.Tensor) -> tuple[int]:
    return (-(-y.numel() // 256),)


def pooling() -> Iterator[Launch]:
    x = torch.randn(128, 36, 36, 36)
    y, winners = functional.max_pool3d(x, 3, 2, 1, return_indices=True)
    yield Launch("pool_3d", [x], [y, winners.int()], [y.numel(), 36, 18, 3], _grid_for(y))

    x = torch.randn(32, 56, 56, 48)
    pooled = functional.max_pool2d(x.permute(0, 3, 1, 2), 3, 2, 1, return_indices=True)
    y, winners = (each.permute(0, 2, 3, 1).contiguous() for each in pooled)
    yield Launch("pool_nhwc", [x], [y, winners], [y.numel(), 48, 56, 28, 3], _grid_for(y))

    x = torch.randn(2048, 20, 20)
    yield Launch("pool_same", [x], [functional.max_pool2d(x, 5, 1, 2)], [x.numel(), 20, 2], _grid_for(x))

    x = _whole(512, 112, 112)
    y = functional.avg_pool2d(x, 2)
    yield Launch("pool_mean", [x], [y], [y.numel(), 56, 2], (64,), (512,))

    x = _whole(65536, 49)
    yield Launch("pool_global", [x], [x.sum(1)], [*x.shape], (256,))


def others() -> Iterator[Launch]:
    a, b = _whole(1 << 22), _whole(1 << 22)
    yield Launch("saxpy", [a, b], [2 * a + b], [len(a)], _grid_for(a))

    x = _whole(2048, 2000)
    cross = torch.tensor([[[[0.0, 1, 0], [1, 1, 1], [0, 1, 0]]]])
    y = functional.conv2d(x[None], cross, padding=1)[0]
    yield Launch("stencil", [x], [y], [*x.shape], (63, 256), (32, 8))

    a, b = _whole(384, 384), _whole(384, 384)
    yield Launch("matmul", [a, b], [a @ b], [384], (24, 24), (16, 16))

    table, rows = _whole(20000, 96), torch.randint(20000, (32000,))
    yield Launch("embedding", [table, rows], [table[rows]], [len(rows) * 96, 96], (64,), (1024,))

    x = _whole(4096, 512, dtype=torch.int32)
    yield Launch("scan", [x], [x.cumsum(1).int()], [], (4096,), (512,))

    x = _whole(16384, 256, dtype=torch.int32)
    yield Launch("tree_sum", [x], [x.sum(1).int()], [], (16384,))

    x = torch.randint(1000, ((1 << 18) + 8,), dtype=torch.int32)
    y = x.unfold(0, 9, 1).median(1).values
    yield Launch("median", [x], [y], [9], _grid_for(y))

    keys, x = (torch.randint(1 << 20, (count,), dtype=torch.int32) for count in (5000, 1 << 18))
    keys = keys.sort().values
    yield Launch("binary_search", [keys, x], [torch.searchsorted(keys, x).int()], [len(keys)], _grid_for(x))
