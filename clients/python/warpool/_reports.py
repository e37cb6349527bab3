"""The daemon's answers: dicts whose keys are also attributes, and which print as tables."""

from collections.abc import Iterable, Mapping
from typing import Any

from ._tables import Table, Tabular, fields, records
from ._verdict import format_comparison, format_range

_PLAN_SUMMARY = (
    *("name", "inputs", "outputs", "strategy", "planned_as", "note", "notes"),
    *("override", "tiling_key", "block_dim", "threads"),
)
_WARP_COUNTERS = ("warp_instructions", "warp_divergent_instructions", "warp_sectors", "warp_bank_conflicts")
_HOT_LINES = 10


def _summary(plan: Mapping[str, Any]) -> Table:
    whose = f", with the user's kernel {plan['source'].get('entry', '')}".rstrip() if "source" in plan else ""
    return fields(f"{plan['op']} on {plan['chip']}{whose}", plan, _PLAN_SUMMARY)


def _estimate(estimate: Mapping[str, Any]) -> Table:
    plausibly = format_range(estimate)
    return fields("Estimated device time" + (f", plausibly {plausibly}" if plausibly else ""), estimate)


class Report(Tabular, dict[str, Any]):
    """An answer, under the protocol's field names. `report.a.b` is `report["a"]["b"]`."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(f"{type(self).__name__} has no field {key!r}; it has {', '.join(self)}")
        value = self[key]
        kind = _KINDS.get(key, Report)
        if type(value) is dict:
            value = self[key] = kind(value)
        elif isinstance(value, list):
            value[:] = [kind(item) if type(item) is dict else item for item in value]
        return value

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self]

    def _tables(self) -> Iterable[Table]:
        nested = [key for key, value in self.items() if isinstance(value, dict)]
        yield Table(type(self).__name__, [item for item in self.items() if item[0] not in nested])
        for key in nested:
            yield fields(key, self[key])


class Plan(Report):
    """A job's `strategy` and `tiling`, with `considered` and `hazards`; or a chain's `plans` and `memory`."""

    def _tables(self) -> Iterable[Table]:
        if "plans" in self:
            yield from map(_summary, self["plans"])
            yield fields("Memory", self["memory"], ["peak_bytes", "arena"])
            return
        yield _summary(self)
        yield fields("Tiling", self.get("tiling", {}))
        yield records("Considered", self.get("considered", ()), ["strategy", "taken", "reason"])
        yield records("Hazards", self.get("hazards", ()), ["code", "spoils", "message"])
        yield records("Unread fields", self.get("unread_fields", ()), ["field", "reason"])


class Profile(Report):
    """`counters`, `per_core`, `ub_map` and an `estimate` of device time; for a launch, hot `lines`.

    The estimate has `time_us`, and the ends of its range in `low_us` and `high_us`.
    """

    def _tables(self) -> Iterable[Table]:
        if "plan" in self:
            yield _summary(self["plan"])
        yield _estimate(self.get("estimate", {}))
        counters = {name: count for name, count in self["counters"].items() if count}
        yield fields("Counters" if self.get("exact", True) else "Counters, sampled", counters)
        hottest = [
            {**row, "line": f"{row['file']}:{row['line']}"} for row in self.get("lines", ())[:_HOT_LINES]
        ]
        yield records("Hottest lines", hottest, ["line", *_WARP_COUNTERS, "source"])
        yield records("Unified buffer", self.get("ub_map", ()), ["name", "offset", "bytes"])


def _caveats(plan: Mapping[str, Any]) -> Iterable[tuple[str, str]]:
    yield from (("the kernel must change", change["message"]) for change in plan["kernel_changes"])
    spoils = (
        "the unchanged kernel spoils it" if plan["vendor_modelled"] else "the vendor's kernel spoils this job"
    )
    yield from ((spoils, hazard["message"]) for hazard in plan["hazards"] if hazard["spoils"])
    if "passed_over" in plan:
        yield "the planner passes over this strategy", plan["passed_over"]


class Tuning(Report):
    """The `verdict` on the `best` tiling against the `vendor`'s. `best.job` can be run as it is.

    Where `vendor.vendor_modelled` is false, that plan is warpool's own default.
    """

    def _tables(self) -> Iterable[Table]:
        yield _summary(self["plan"])
        is_vendors = self["vendor"]["vendor_modelled"]
        baseline = "vendor" if is_vendors else "default"
        leaders = {baseline: self["vendor"]} | {who: self[who] for who in ("best", "fastest") if who in self}
        ranked = [{**plan, "tiling": who} for who, plan in leaders.items()]
        ranked[1] |= {"verdict": self["verdict"], "decided_by": self.get("decided_by")}
        ranked += [{**other, "tiling": "runner-up"} for other in self["runners_up"]]
        for plan in ranked:
            if plan.get("decided_by"):
                plan["verdict"] += f" by {plan['decided_by']['constant']}"
        yield records(
            f"Estimated device time in revision {self['revision']}: {format_comparison(self)}",
            ranked,
            ["tiling", "strategy", "time_us", "low_us", "high_us", "verdict", "bound", "override"],
        )
        notes = [(who, *caveat) for who, plan in leaders.items() for caveat in _caveats(plan)]
        if "fastest" in self:
            against = "against the vendor's" if is_vendors else "against the default"
            notes.append(("fastest", against, format_comparison(self["fastest"])))
        yield Table("Notes", notes)
        differences = [{**row, baseline: row["vendor"]} for row in self["differences"]]
        yield records("Differences", differences, ["counter", baseline, "best"])


def _rule_tables(whose: str, advice: Mapping[str, Any]) -> Iterable[Table]:
    if not advice["changes"]:
        return
    yield records(
        f"The {whose} rules", advice["changes"], ["rule", "vendor", "best", "changes_kernel", "meaning"]
    )
    tests = {"on all jobs": advice["best"], "on jobs left out": advice["held_out"]}
    rows = [(name, total["time_us"], format_comparison(total)) for name, total in tests.items()]
    yield Table("Their estimated total", rows, ["", "time_us", "verdict"])


class RuleTuning(Report):
    """The `verdict` on the `rules` that suit a workload, which a job takes under the same key."""

    def _tables(self) -> Iterable[Table]:
        vendor, own = self["vendor"], self["own_plan_jobs"]
        baseline = "the default plans" if own else "the vendor's rules"
        rows = [
            ("verdict", format_comparison(self)),
            (f"estimated total, with {baseline}", f"{vendor['time_us']:.2f} us ({format_range(vendor)})"),
        ]
        if own:
            rows.append(("jobs with warpool's own plan", f"{own}, since the vendor's is not modelled"))
        yield Table(
            f"Rules of revision {self['revision']} of {self['op']}, for {self['job_count']} jobs", rows
        )
        yield from _rule_tables("advised", self)
        if "fastest" in self:
            yield from _rule_tables("fastest", self["fastest"])


class Result(Report):
    """A run's `outputs`, `timing` and `plan` or `launch`, and its `profile` if it was checked."""

    def _tables(self) -> Iterable[Table]:
        yield fields("Result", self, ["name", "outputs"])
        if "launch" in self:
            yield fields("Launch", self["launch"])
        else:
            yield from map(_summary, self.get("plans") or [self["plan"]])
        yield fields("Host time", self["timing"])
        if "profile" in self:
            yield _estimate(self["profile"]["estimate"])


_KINDS: dict[str, type[Report]] = {"plan": Plan, "plans": Plan, "profile": Profile}
