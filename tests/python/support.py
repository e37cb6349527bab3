"""What several files of tests need."""

import contextlib
import multiprocessing
import time
from pathlib import Path

import numpy as np

import warpool

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(warpool.__file__).parent / "bin"
TOKEN = "a-token-for-these-tests"
MIB = 1 << 20


def ones(mib):
    return np.ones(mib * MIB // 4, np.float32)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def forked(function):
    """Forks now, and gives a call that runs the function in the child and returns its result."""
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: theirs.recv() or theirs.send(function())
    )
    child.start()
    theirs.close()
    try:
        yield lambda: ours.send(None) or ours.recv()
    finally:
        child.kill()
        child.join()


def values_in(array):
    return np.unique(array).tolist()
