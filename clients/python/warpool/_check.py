"""A real build's tiling, in any form, and what `check` finds of it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ._connection import encode
from ._errors import InvalidArgument
from ._library import MAX_TILING_BYTES, CTiling
from ._reports import Report
from ._tables import Table, fields, records

Tiling: TypeAlias = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | Mapping[str, Any] | Sequence[int]
)

_LAST_LINE = 2**31 - 1
_SUMMARY = (
    "line",
    "launches",
    "fits_job",
    "revision",
    "strategy",
    "planned_strategy",
    "note",
    "outputs_equal",
)


def _is_text(tiling: str) -> bool:
    """A log of one line has a number after a name, where a mistyped path has none."""
    return not os.path.exists(tiling) and re.search(r"\n|[:=\[,]\s*-?\d", tiling) is not None


def _contents(tiling: Tiling) -> tuple[bytes, bytes | None]:
    if isinstance(tiling, str) and _is_text(tiling):
        return tiling.encode(errors="replace"), None
    if isinstance(tiling, str | os.PathLike):
        try:
            with Path(tiling).open("rb") as file:
                return file.read(MAX_TILING_BYTES + 1), os.fsencode(tiling)
        except (OSError, ValueError) as problem:
            raise InvalidArgument(f"the tiling cannot be read: {problem}") from None
    if isinstance(tiling, bytes | bytearray | memoryview):
        return bytes(tiling), None
    if isinstance(tiling, Mapping | Sequence) or hasattr(tiling, "tolist"):
        return encode(tiling), None
    raise InvalidArgument(
        f"the tiling is a {type(tiling).__name__}; give a path, a log's text, a struct's bytes or a dict"
    )


def described_tiling(tiling: Tiling, line: int | None) -> CTiling:
    if line is not None and line not in range(1, _LAST_LINE + 1):
        raise InvalidArgument(f"line is {line!r}; it must be the number of a line, from 1")
    data, name = _contents(tiling)
    return CTiling(data, len(data), name, int(line or 0))


class Check(Report):
    """Whether a tiling is `clean`: its `differences` and `hazards`, and a `fault` or `outputs_equal`."""

    def _tables(self) -> Iterable[Table]:
        yield fields(f"The tiling is {'clean' if self['clean'] else 'NOT clean'}", self, _SUMMARY)
        yield records("Fields that differ", self["differences"], ["field", "given", "planned"])
        yield Table("Hints", [[hint] for hint in self["hints"]])
        yield records("Hazards", self["hazards"], ["code", "spoils", "message"])
        yield records("Unread fields", self["unread_fields"], ["field", "reason"])
        yield fields("Run as given, it fails", self.get("fault", {}))
        yield fields("It was not run", self.get("not_run", {}))
