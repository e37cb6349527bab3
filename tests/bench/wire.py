"""The wire against bare sockets, on loopback, with C at both ends."""

import secrets
import socket

from . import jobs
from .harness import MIB, Bench
from .programs import medians_us, output_of, pool_from_c

_TINY_JOB = jobs.pool_job("tiny", (1, 1, 4, 4, 4), 2, 2)
_TINY_REQUEST_BYTES = 360  # about: 256 of data, and the keys
_PATTERNS = ("one at a time", "pipelined: 64 writes, then the replies", "bursts: 64 in one write")
_TENSOR_MIB = (4, 40)
_MAKE_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench "
    "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
)


def _tiny_jobs(bench: Bench) -> None:
    with bench.daemon() as daemon:
        ours = pool_from_c(bench, daemon.address, "pipeline", _TINY_JOB)
    echo = medians_us(bench, "bench_bare", _TINY_REQUEST_BYTES, "echo")
    rows = []
    for pattern, job, bare in zip(_PATTERNS, ours, echo, strict=True):
        rates = {"jobs/s": round(1e6 / job), "of echo's rate": bare / job}
        rows.append({"pattern": pattern, "warpool": job, "echo": bare, **rates})
    bench.report.table("wire: tiny jobs against a libuv echo (median microseconds per message)", rows)
    bench.report.at_most("wire: tiny round trip over the echo's", ours[0] / echo[0], 2)
    bench.report.at_least("wire: pipelined rate over the echo's", echo[1] / ours[1], 0.33)


def _listener(bench: Bench, transport: str) -> tuple[str | None, list[str]]:
    """An address to serve besides the daemon's Unix socket, and the flags for it."""
    if transport == "unix":
        return None, []
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"{transport}:127.0.0.1:{probe.getsockname()[1]}"
    flags = [f"--listen={address}", f"--token-file={bench.folder}/token"]
    if transport == "tls":
        flags += [f"--tls-cert={bench.folder}/cert.pem", f"--tls-key={bench.folder}/key.pem"]
    return address, flags


def _tensors(bench: Bench) -> None:
    (bench.folder / "token").touch(0o600)
    (bench.folder / "token").write_text(secrets.token_hex())
    output_of(bench, *_MAKE_CERTIFICATE.split())
    rows = []
    for transport, way in (("unix", "inline"), ("tcp", "inline"), ("tls", "inline"), ("unix", "shared")):
        address, flags = _listener(bench, transport)
        with bench.daemon(*flags) as daemon:
            for mib in bench.some(_TENSOR_MIB):
                size = mib * MIB
                put, get = medians_us(bench, "bench_client", address or daemon.address, way, size)
                (bare,) = medians_us(bench, "bench_bare", size, transport)
                rates = {name: size / us / 1e3 for name, us in (("put", put), ("get", get), ("bare", bare))}
                shares = {"put/bare": bare / put, "get/bare": bare / get}
                rows.append({"transport": transport, "way": way, "MiB": mib, **rates, **shares})
    bench.report.table("wire: tensors against a bare socket copy (median GB/s)", rows)
    for transport in ("unix", "tcp", "tls"):
        inline = [row for row in rows if (row["transport"], row["way"]) == (transport, "inline")]
        worst = min(row[key] for row in inline for key in ("put/bare", "get/bare"))
        bench.report.at_least(f"wire: inline over a bare copy, {transport}, worst", worst, 0.7)


def section(bench: Bench) -> None:
    _tiny_jobs(bench)
    _tensors(bench)
