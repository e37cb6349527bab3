"""One exception for each error code."""

from collections.abc import Mapping
from typing import Any


def printable(text: str) -> str:
    """Spells out control characters, so that a user's text cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


class Error(Exception):
    """Any failure. `code` names its kind, and `facts` holds the daemon's details, such as `rule`."""

    code = "error"

    def __init__(self, message: str, facts: Mapping[str, Any] | None = None) -> None:
        super().__init__(printable(message))
        self.facts = dict(facts or {})


class InvalidArgument(Error, ValueError):
    """A value breaks a rule."""

    code = "invalid_argument"


class IllegalTiling(Error, ValueError):
    """The forced strategy or an override cannot run the job."""

    code = "illegal_tiling"


class DeviceFault(Error):
    """A check failed in a checked run or a profile."""

    code = "device_fault"


class UnknownMethod(Error):
    """The daemon is older than this client."""

    code = "unknown_method"


class NotFound(Error, LookupError):
    """The resident tensor was freed."""

    code = "not_found"


class TooLarge(Error):
    """The request is past a limit."""

    code = "too_large"


class Overloaded(Error):
    """The daemon has no room at the moment."""

    code = "overloaded"


class Unauthenticated(Error):
    """The token is wrong or missing."""

    code = "unauthenticated"


class Cancelled(Error):
    """The daemon stopped the job."""

    code = "cancelled"


class DeadlineExceeded(Error, TimeoutError):
    """The job outlasted `deadline_ms`."""

    code = "deadline_exceeded"


class ShuttingDown(Error):
    """The daemon is stopping."""

    code = "shutting_down"


class NoMemory(Error, MemoryError):
    """This process has no memory for a request or its outputs."""

    code = "no_memory"


class Disconnected(Error, ConnectionError):
    """No connection was made, or it is lost or closed."""

    code = "disconnected"


_BY_CODE = {kind.code: kind for kind in Error.__subclasses__()}


def error_for(code: str, message: str, **facts: Any) -> Error:
    error = _BY_CODE.get(code, Error)(message, facts)
    error.code = code  # a newer daemon may have more codes
    return error
