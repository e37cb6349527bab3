"""Console scripts that become the programs bundled in this package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from ._clang import bundled_clang


def _become(name: str) -> NoReturn:
    # Python ignores these signals, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = str(Path(__file__).parent / "bin" / name)
    os.execv(program, [program, *sys.argv[1:]])


def warpool() -> NoReturn:
    if clang := bundled_clang():
        # WARPOOL_CLANG is split at spaces, which the folder's name may have.
        folder, program = os.path.split(clang[0])
        os.environ["PATH"] = os.pathsep.join([folder, *os.get_exec_path()])
        os.environ["WARPOOL_CLANG"] = " ".join([program, *clang[1:]])
    _become("warpool")


def warpoold() -> NoReturn:
    _become("warpoold")
