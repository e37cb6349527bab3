"""Prints a job file with the pooling calls of an ONNX model."""

import argparse
import json
import signal
import sys
import warnings

from . import Error, jobs_of


def shape(text: str) -> list[int]:
    extents = [int(extent) for extent in text.split(",")]
    if min(extents) < 1:
        raise ValueError(text)
    return extents


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m warpool")
    jobs = parser.add_subparsers(required=True, dest="command").add_parser(
        "jobs", help=__doc__, description=__doc__
    )
    jobs.add_argument("model", metavar="MODEL.onnx")
    jobs.add_argument(
        "--shape",
        type=shape,
        action="append",
        default=[],
        help="of the model's next input, such as 8,3,224,224",
    )
    arguments = parser.parse_args()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            found = jobs_of(arguments.model, *arguments.shape)
        except Error as problem:
            print(f"error: {problem}", file=sys.stderr)
            return 2
    for warning in caught:
        print(f"warning: {warning.message}", file=sys.stderr)
    if not found:
        print("warning: the model has no pooling call that a job can express", file=sys.stderr)
    for job in found:
        print(json.dumps(job))
    return 0


if __name__ == "__main__":
    sys.exit(main())
