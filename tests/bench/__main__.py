"""Runs the chosen sections, then lists the targets. Only a wrong output or a failure is an error."""

import argparse
import json
import secrets
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch

from . import clients, elementwise, family, kernels, peers, pooling, scaling, strategies, wire
from .harness import THREADS, Bench, BenchError

SECTIONS: dict[str, Callable[[Bench], None]] = {
    "pool": pooling.layers,
    "unseen": pooling.unseen,
    "family": family.section,
    "checked": pooling.checked,
    "strategies": strategies.section,
    "elementwise": elementwise.section,
    "kernels": kernels.section,
    "scaling": scaling.section,
    "wire": wire.section,
    "clients": clients.section,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)"
    )
    parser.add_argument("--seed", type=int, help="of the unseen shapes and all data (default: a fresh one)")
    parser.add_argument("--quick", action="store_true", help="few jobs and runs: a check, not a measurement")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save every table")
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section {name!r}; choose from {', '.join(SECTIONS)}")
    if arguments.json and not arguments.json.parent.is_dir():
        parser.error(f"--json is {str(arguments.json)!r}; its folder must exist")
    return arguments


def run_section(bench: Bench, name: str) -> bool:
    began = time.monotonic()
    try:
        SECTIONS[name](bench)
    except BenchError as problem:
        print(f"error: {name}: {problem}", file=sys.stderr)
        return False
    print(f"({name} took {time.monotonic() - began:.0f} s)", flush=True)
    return True


def main() -> int:
    arguments = parse_arguments()
    seed = secrets.randbelow(10**6) if arguments.seed is None else arguments.seed
    torch.set_num_threads(THREADS)
    torch.manual_seed(seed)
    with tempfile.TemporaryDirectory(prefix="warpool-bench-") as folder:
        bench = Bench(seed, arguments.quick, Path(folder))
        with bench.device() as device:
            info = device.info()
        setup = {"seed": seed, "quick": bench.quick, "threads": THREADS, "isa": info.isa}
        setup |= {"warpool": info.version, **peers.versions()}
        print(", ".join(f"{key} {value}" for key, value in setup.items()), flush=True)
        failed = [name for name in arguments.sections or SECTIONS if not run_section(bench, name)]
    bench.report.list_targets()
    if arguments.json:
        saved = {**setup, "failed": failed, "tables": bench.report.tables}
        arguments.json.write_text(json.dumps(saved, indent=1) + "\n")
    if failed:
        print(f"error: these sections failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
