"""What `compare` returns."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from ._tables import Table, Tabular
from ._verdict import format_comparison, format_range

Row: TypeAlias = dict[str, Any]


def _against_vendor(total: Mapping[str, Any], vendor: Mapping[str, Any]) -> str:
    if not total["verdict"]:
        return ""
    text = format_comparison(total)
    if total["sampled_jobs"]:
        text += f" (judged on a sample of {total['sampled_jobs']} jobs)"
    if total["jobs"] == vendor["jobs"] == total["shared_jobs"]:
        return text
    return f"on the {total['shared_jobs']} that both ran: {text}"


class Comparison(Tabular, list[Row]):
    """A row for each job and strategy, for pandas. It prints as its `totals`.

    `totals` has a row for each strategy, `winner` is the workload's, and `winners` has each job's or None.
    """

    def __init__(
        self, rows: Iterable[Row], totals: list[Row], winner: Row | None, winners: list[Row | None]
    ) -> None:
        super().__init__(rows)
        self.totals = totals
        self.winner = winner
        self.winners = winners

    def _tables(self) -> Iterable[Table]:
        lines = [
            (
                total["strategy"],
                ", ".join(total["revisions"]),
                f"{total['jobs']} of {len(self.winners)}",
                total["total_us"] if total["jobs"] else "",
                format_range(total),
                _against_vendor(total, self.totals[0]),
            )
            for total in self.totals
        ]
        first = self.totals[0]["strategy"] if self.totals else "the first"
        header = ("strategy", "revision", "jobs", "total_us", "range", f"against {first}")
        yield Table("Weighted total of device time (estimate), over the jobs that each ran", lines, header)
