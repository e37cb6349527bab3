"""Connections, errors, futures and cancellation."""

import os
import pickle
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import TOKEN

import warpool

ONES = np.ones(3, np.float32)
ENDLESS = {  # minutes of work
    "kernel_size": 63,
    "stride": 1,
    "padding": 31,
    "mode": "checked",
    "inputs": [{"dtype": "float32", "shape": [1, 1, 128, 128, 128], "fill": "random"}],
}


@pytest.fixture
def watched(start_daemon):
    """A device, and a function that waits until its daemon has begun a job."""
    address = start_daemon("--listen", "unix:socket")
    with warpool.connect(address, reply_timeout=20) as device, warpool.connect(address) as observer:

        def await_job():
            while observer.info().tensor_bytes == 0:
                time.sleep(0.002)

        yield device, await_job


def test_a_running_job_and_a_waiting_one_are_cancelled(watched):
    device, await_job = watched
    running, waiting, wanted = (
        device.submit(ENDLESS),
        device.submit(ENDLESS),
        device.submit("add", ONES, ONES),
    )
    await_job()
    assert waiting.cancel() and running.cancel()
    assert_array_equal(wanted.result().outputs[0], 2 * ONES)
    assert not wait([running, waiting]).not_done
    assert device.stats().errors.cancelled.count == 1


def test_ctrl_c_cancels_the_job_and_leaves_the_device_usable(watched):
    device, await_job = watched

    def interrupt():
        await_job()
        os.kill(os.getpid(), signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt).start()
        device.run(ENDLESS)
    signal.signal(signal.SIGINT, usual)
    assert_array_equal(device.add(ONES, 1), 2 * ONES)
    assert device.stats().errors.cancelled.count == 1


def test_closing_waits_for_jobs_unless_the_block_failed():
    with warpool.connect() as device:
        future = device.submit("add", ONES, ONES)
    assert_array_equal(future.result(0).outputs[0], 2 * ONES)
    with pytest.raises(warpool.Disconnected, match="closed"):
        device.info()
    with pytest.raises(ZeroDivisionError), warpool.connect() as device:
        futures = [device.submit(ENDLESS), device.submit(ENDLESS)]
        raise ZeroDivisionError
    assert all(future.cancelled() for future in futures)


def test_threads_share_a_device(device):
    x = np.arange(1 << 18, dtype=np.int32)
    with ThreadPoolExecutor(4) as pool:
        for i, result in enumerate(pool.map(lambda i: device.add(x, i), range(40))):
            assert_array_equal(result, x + i)


def test_a_callback_may_use_the_device(device):
    seen = []
    blocker = device.submit(ENDLESS)
    device.submit("add", ONES, ONES).add_done_callback(lambda _: seen.append(device.add(ONES, 2)))
    blocker.cancel()
    device.info()
    assert_array_equal(seen, [3 * ONES])


def test_errors_are_exceptions_by_code(device):
    with pytest.raises(warpool.InvalidArgument, match="kernel_size"):
        device.plan(shape=[1, 1, 4, 4, 4], kernel_sise=2)
    with pytest.raises(warpool.DeadlineExceeded):
        device.submit(ENDLESS, deadline_ms=1).result()
    with pytest.raises(warpool.IllegalTiling) as caught:
        device.plan(shape=[1, 64, 64, 64, 64], kernel_size=2, override={"tile": [64, 32, 32, 32]})
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.code, copy.facts["rule"], str(copy)) == ("illegal_tiling", "ub_capacity", str(caught.value))


def test_each_exception_has_the_daemons_code():
    kinds = (warpool.Error, warpool.Cancelled, warpool.NoMemory, warpool.DeadlineExceeded)
    assert [kind.code for kind in kinds] == ["error", "cancelled", "no_memory", "deadline_exceeded"]


def test_the_server_comes_from_the_environment(start_daemon, monkeypatch):
    monkeypatch.setenv("WARPOOL_SERVER", "unix:socket")
    with pytest.raises(warpool.Disconnected, match="cannot connect"):
        warpool.connect()
    start_daemon("--listen", "unix:socket", "--threads", "3")
    with warpool.connect() as device:
        assert device.info().threads == 3


def test_token_and_tls(start_daemon):
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key -out cert"
    )
    subprocess.run(certify.split(), check=True, capture_output=True)
    address = start_daemon(
        "--listen=tls:127.0.0.1:0", "--token-file=token", "--tls-cert=cert", "--tls-key=key"
    )
    x = np.arange(1 << 20, dtype=np.int32)[::2]
    with warpool.connect(address, token_file=Path("token"), ca_file="cert") as device:
        assert_array_equal(device.add(x, x), 2 * x)
    with pytest.raises(warpool.Unauthenticated):
        warpool.connect(address, token=TOKEN[::-1], ca_file="cert")
    with pytest.raises(warpool.Disconnected, match="certificate"):
        warpool.connect(address, token=TOKEN)
