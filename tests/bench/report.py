"""The tables of a run, and its targets."""

from collections.abc import Sequence
from statistics import geometric_mean
from typing import Any, TypeAlias

Row: TypeAlias = dict[str, Any]


def means(rows: Sequence[Row], *keys: str) -> Row:
    return {key: geometric_mean(row[key] for row in rows) for key in keys}


def _cell(value: object) -> str:
    if isinstance(value, float):
        if value < 1:
            return f"{value:.3f}"
        return f"{value:.2f}" if value < 100 else f"{value:.0f}"
    return "-" if value is None else str(value)


class Report:
    def __init__(self) -> None:
        self.tables: dict[str, Sequence[Row]] = {}
        self._targets: list[Row] = []

    def table(self, title: str, rows: Sequence[Row]) -> None:
        self.tables[title] = rows
        print(f"\n{title}")
        columns = []
        for key in dict.fromkeys(key for row in rows for key in row):
            cells = [key, *(_cell(row.get(key)) for row in rows)]
            align = str.ljust if any(isinstance(row.get(key), str) for row in rows) else str.rjust
            width = max(map(len, cells))
            columns.append([align(cell, width) for cell in cells])
        for line in zip(*columns, strict=True):
            print("  ".join(line).rstrip(), flush=True)

    def at_least(self, name: str, figure: float, goal: float) -> None:
        self._add_target(name, figure, f">= {goal}", figure >= goal)

    def at_most(self, name: str, figure: float, goal: float) -> None:
        self._add_target(name, figure, f"<= {goal}", figure <= goal)

    def unmeasured(self, name: str, reason: str) -> None:
        self._targets.append({"target": name, "figure": None, "goal": None, "verdict": reason})

    def list_targets(self) -> None:
        if self._targets:
            self.table("Targets", self._targets)

    def _add_target(self, name: str, figure: float, goal: str, met: bool) -> None:
        verdict = "met" if met else "MISSED"
        self._targets.append({"target": name, "figure": figure, "goal": goal, "verdict": verdict})
