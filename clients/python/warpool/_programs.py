"""The programs that this package bundles or finds, and the console scripts that become them."""

import importlib.util
import os
import shutil
import signal
import sys
from pathlib import Path
from typing import NoReturn


def program_path(name: str) -> str:
    return str(Path(__file__).parent / "bin" / name)


def bundled_clang() -> list[str]:
    """The command of the clang that the package ziglang brings; empty if there is another, or no ziglang."""
    if os.environ.get("WARPOOL_CLANG") or shutil.which("clang"):
        return []
    package = importlib.util.find_spec("ziglang")
    return [str(Path(package.origin).with_name("zig")), "clang"] if package and package.origin else []


def clang_environment() -> dict[str, str]:
    """The variables with which the command line finds the bundled clang, if it needs that."""
    if not (clang := bundled_clang()):
        return {}
    # WARPOOL_CLANG is split at spaces, which the folder's name may have.
    folder, program = os.path.split(clang[0])
    return {
        "PATH": os.pathsep.join([folder, *os.get_exec_path()]),
        "WARPOOL_CLANG": " ".join([program, *clang[1:]]),
    }


def _become(name: str) -> NoReturn:
    # Python ignores these signals, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = program_path(name)
    os.execv(program, [program, *sys.argv[1:]])


def warpool() -> NoReturn:
    os.environ.update(clang_environment())
    _become("warpool")


def warpoold() -> NoReturn:
    _become("warpoold")
