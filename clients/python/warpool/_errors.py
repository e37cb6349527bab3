"""One exception for each error code, which is its name in snake case."""

import re
from collections.abc import Iterator, Mapping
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


class IllegalTiling(Error, ValueError):
    """The forced strategy or an override cannot run the job."""


class DeviceFault(Error):
    """A check failed. For a user's kernel, the text ends with the source line of each access."""

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self._access(""), *self._access("other_")])

    def _access(self, prefix: str) -> Iterator[str]:
        file, line, source = (self.facts.get(prefix + key) for key in ("file", "line", "source"))
        if source:
            yield printable(f"  {file}:{line}: {source}")


class CompileError(Error):
    """A kernel does not compile. The text is clang's, whole."""

    def __init__(self, message: str, facts: Mapping[str, Any] | None = None) -> None:
        super().__init__(message, facts)
        self.args = ("\n".join(map(printable, message.rstrip().split("\n"))),)


class UnknownMethod(Error):
    """The daemon is older than this client."""


class NotFound(Error, LookupError):
    """The resident tensor was freed."""


class TooLarge(Error):
    """The request is past a limit."""


class Overloaded(Error):
    """The daemon has no room at the moment."""


class Unauthenticated(Error):
    """The token is wrong or missing."""


class Cancelled(Error):
    """The daemon stopped the job."""


class DeadlineExceeded(Error, TimeoutError):
    """The job outlasted `deadline_ms`."""


class ShuttingDown(Error):
    """The daemon is stopping."""


class NoMemory(Error, MemoryError):
    """This process has no memory for a request or its outputs."""


class Disconnected(Error, ConnectionError):
    """No connection was made, or it is lost or closed."""


for _kind in Error.__subclasses__():
    _kind.code = "_".join(re.findall("[A-Z][a-z]+", _kind.__name__)).lower()
_BY_CODE = {kind.code: kind for kind in Error.__subclasses__()}


def error_for(code: str, message: str, **facts: Any) -> Error:
    error = _BY_CODE.get(code, Error)(message, facts)
    error.code = code  # a newer daemon may have more codes
    return error
