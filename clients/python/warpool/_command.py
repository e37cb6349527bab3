"""Runs the bundled `warpool` command, so that variants and verdicts mean the same in both."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._connection import encode, milliseconds
from ._errors import Error, error_for
from ._programs import clang_environment, program_path

_PLACE_FLAGS = {"address": "--server", "token_file": "--token-file", "ca_file": "--ca-file"}


def _connection_flags(connection: Mapping[str, Any]) -> list[str]:
    given = {key: value for key, value in connection.items() if value is not None}
    if "token" in given:  # it goes in the environment, where other users cannot see it
        given.pop("token_file", None)
    flags = [f"{flag}={os.fsdecode(given[key])}" for key, flag in _PLACE_FLAGS.items() if key in given]
    for key in given.keys() & {"connect_timeout", "reply_timeout"}:
        flags.append(f"--{key.replace('_', '-')}-ms={milliseconds(key, given[key])}")
    return flags


def _run(
    name: str, arguments: Sequence[str], connection: Mapping[str, Any], jobs: bytes = b""
) -> dict[str, Any]:
    environment = os.environ | clang_environment()
    if connection.get("token") is not None:
        environment["WARPOOL_TOKEN"] = os.fsdecode(connection["token"])
    command = [program_path("warpool"), name, "--json", *_connection_flags(connection)]
    done = subprocess.run([*command, *arguments], input=jobs, capture_output=True, env=environment)
    if not done.stdout.endswith(b"\n"):
        raise Error(f"warpool {name} ended with status {done.returncode}: {os.fsdecode(done.stderr)}")
    result: dict[str, Any] = json.loads(done.stdout)
    if "error" in result:
        raise error_for(**result["error"])
    return result


def calibration_of(
    path: str | os.PathLike[str], keys: Mapping[str, Any], connection: Mapping[str, Any]
) -> dict[str, Any]:
    """What `warpool calibrate --json` prints. Each key is a flag, whose value may be a file's name."""
    flags = []
    for key, value in keys.items():
        if value is not None:
            text = os.path.abspath(value) if isinstance(value, str | os.PathLike) else encode(value).decode()
            flags.append(f"--{key.replace('_', '-')}={text}")
    return _run("calibrate", [os.path.abspath(path), *flags], connection)


def sweep(
    jobs: Sequence[Mapping[str, Any]],
    variants: Sequence[str],
    choices: Mapping[str, Sequence[Mapping[str, Any]]],
    verdicts: str,
    connection: Mapping[str, Any],
) -> dict[str, Any]:
    """What `--json` prints. The arguments are those of `--compare`, `--choices` and `--verdicts`."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "choices.json")
        file.write_bytes(encode(choices))
        flags = [f"--choices={file}", f"--verdicts={verdicts}", *(f"--compare={name}" for name in variants)]
        return _run("sweep", ["--no-run", "-", *flags], connection, b"\n".join(map(encode, jobs)))
