"""The words for a comparison and for an estimate's range, as the command line has them."""

from collections.abc import Mapping
from typing import Any

_CLOSE = {"same": "same, within 3%", "keep": "keep, nothing tried gains 3%"}


def format_range(estimate: Mapping[str, Any]) -> str:
    """Of `low_us` and `high_us`; empty if it has none."""
    if estimate.get("high_us") is None:
        return ""
    return f"{estimate['low_us']:.2f} us to {estimate['high_us']:.2f} us"


def format_verdict(comparison: Mapping[str, Any]) -> str:
    verdict, speedup = str(comparison["verdict"]), comparison.get("speedup")
    if verdict in _CLOSE or not speedup:
        return _CLOSE.get(verdict, verdict)
    if speedup < 1:
        return f"{verdict}, {1 / speedup:.2f} times as slow"
    return f"{verdict}, {speedup:.2f} times as fast"


def format_reversal(comparison: Mapping[str, Any]) -> str:
    """Of `decided_by`; empty if it has none."""
    cause = comparison.get("decided_by")
    if not cause:
        return ""
    others = "" if cause["alone"] else " and other constants move too"
    values = f"{cause['reversing']:.4g} rather than {cause['usual']:.4g}"
    where = f" on {cause['chip']}" if "chip" in cause else ""
    return f"reversed if {cause['constant']}{where} is {values}{others}"


def format_comparison(comparison: Mapping[str, Any]) -> str:
    return ", but ".join(filter(None, [format_verdict(comparison), format_reversal(comparison)]))
