"""Results act as ordinary arrays across a fork, and memory stays near what is in use."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import MIB, eventually, forked, ones, values_in

import warpool

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

ONES = np.ones(MIB // 2, np.float32)


def shared_mib():
    """The pages of segments that this process has in memory."""
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if "RssShmem" in line)
    return int(line.split()[1]) >> 10


@pytest.fixture
def address(start_daemon):
    return start_daemon("--listen", "unix:socket", "--memory", "64M")


def test_writes_stay_on_their_side_of_a_fork(device):
    results = [device.add(ONES, 1) for _ in range(20)]  # more than the client keeps for reuse
    for result in results:
        result += 1

    def look_and_write():
        seen = values_in(results)
        for result in results:
            result[:] = -1
        return seen

    with forked(look_and_write) as child:
        for result in results[::2]:
            result += 1
        assert child() == [3]
    assert (values_in(results[::2]), values_in(results[1::2])) == ([4], [3])
    assert values_in(device.add(results[-2], results[-1])) == [7]


def test_a_childs_result_outlasts_the_parents_later_jobs(address):
    with warpool.connect(address) as device:
        results = [device.add(ONES, 1)]
        with forked(lambda: values_in(results)) as child:
            results.clear()
            for i in range(4):
                assert values_in(device.add(ONES, 10 + i)) == [11 + i]
            device.add(ones(20), 1)
            device.add(ones(8), 1)  # which needs the room of every idle segment
            assert child() == [2]


def test_forks_beside_running_jobs(device):
    def accumulate():
        total = ONES
        for _ in range(100):
            total = device.add(total[::-1], total[0] * 0 + 1)
            total += 1
            total = device.add(total, 1)
        return total

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(accumulate)
        for _ in range(40):
            with forked(list):
                pass
        assert values_in(future.result()) == [301]


def test_close_frees_everything_while_a_child_lives(address):
    with warpool.connect(address) as observer, warpool.connect(address) as device:
        kept = [device.put(ONES), device.add(ONES, 1)]
        with forked(lambda: (shared_mib(), values_in(kept[1]))) as child:
            device.close()
            eventually(lambda: observer.info().tensor_bytes == 0)
            assert child() == (0, [2])


def test_a_child_does_not_keep_a_dead_parents_tensors(address):
    script = (
        "import os, sys, warpool\n"
        "kept = warpool.connect(sys.argv[1]).put([1, 2])\n"
        "os.kill(os.getpid(), 9) if os.fork() else sys.stdin.read()"
    )
    command = [sys.executable, "-W", "ignore", "-c", script, address]
    with warpool.connect(address) as observer, subprocess.Popen(command, stdin=subprocess.PIPE) as parent:
        assert parent.wait() == -signal.SIGKILL
        eventually(lambda: observer.info().tensor_bytes == 0)


def test_small_results_keep_no_big_segments():
    before = shared_mib()
    big, small = ones(32), ones(1)
    with warpool.connect() as device:
        kept = []
        for _ in range(4):
            device.add(big, 1)
            kept.append(device.add(small, 1))
            jobs = [{"op": "add", "inputs": [x, x]} for x in (big, small)]
            kept.append(device.chain(jobs, outputs=[{"job": 0}, {"job": 1}]).outputs[1])
    assert values_in(kept) == [2]
    assert shared_mib() - before <= 2 * len(kept)


@pytest.mark.parametrize("kept_output", [0, 1])
def test_an_output_does_not_keep_its_sibling(kept_output):
    before = shared_mib()
    x = np.arange(2 * MIB, dtype=np.float32).reshape(1, 1, -1, 2)
    with warpool.connect() as device:
        kept = [device.max_pool2d(x, (1, 2), index_dtype="int64")[kept_output] for _ in range(20)]
        eventually(lambda: shared_mib() - before <= sum(output.nbytes for output in kept) // MIB + 1)
    assert all(np.array_equal(output.ravel(), x.ravel()[1::2]) for output in kept)


def test_a_chain_returns_more_outputs_than_there_are_segments(device):
    x = np.arange(MIB // 8, dtype=np.float32).reshape(1, 1, 1, -1)
    jobs = [{"op": "max_pool2d", "kernel_size": (1, 1 + i % 8), "inputs": [x]} for i in range(64)]
    outputs = device.chain(jobs, outputs=[{"job": i, "output": j} for i in range(64) for j in (0, 1)]).outputs
    assert len(outputs) == 128
    for i, output in enumerate(outputs):
        width = 1 + i // 2 % 8
        assert np.array_equal(output.ravel(), x.ravel()[width - 1 :: width])


def test_an_idle_devices_segments_go_back(address):
    before = shared_mib()
    with warpool.connect(address) as device:
        held = device.add(ones(4), 1)
        device.add(ones(12), 1)
        assert device.info().tensor_bytes > 24 * MIB
        eventually(lambda: device.info().tensor_bytes == 0 and shared_mib() - before <= 4)
        assert values_in(held) == [2]
        held += 1
        assert values_in(device.add(held, held)) == [6]
        assert values_in(device.add(ones(12), 2)) == [3]
        assert "not_found" not in device.stats().errors


def test_idle_segments_yield_to_another_client(address):
    with warpool.connect(address) as first, warpool.connect(address) as second:
        for device in (first, second, first):
            assert values_in(device.add(ones(20), 1)) == [2]
        assert not first.stats().errors


def test_small_jobs_do_not_keep_a_big_ones_segments(address):
    with warpool.connect(address) as device:
        device.add(ones(16), 1)
        eventually(lambda: values_in(device.add(ONES, 1)) == [2] and device.info().tensor_bytes < 8 * MIB)


def test_a_generator_may_refill_one_array_between_jobs(device):
    term = np.zeros(1, np.float32)

    def jobs():
        for i in range(6):
            term[0] = i + 1
            yield {"op": "add", "inputs": [{"job": i - 1} if i else np.zeros(1, np.float32), term]}

    assert device.chain(jobs()).outputs[0].item() == 21
