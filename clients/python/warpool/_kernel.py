"""Users' kernels, compiled in this process."""

import itertools
import os
from collections.abc import Iterable, Mapping
from ctypes import byref, c_char_p
from typing import Any, NamedTuple, TypeAlias

from ._errors import CompileError, InvalidArgument
from ._library import CCompileOptions, CError, Owner, checked, library
from ._programs import bundled_clang

FilePath: TypeAlias = str | os.PathLike[str]


class Parameter(NamedTuple):
    """One of an entry's parameters."""

    name: str
    dtype: str | None  # of the number, or of what it points to; None for void or a class
    is_pointer: bool


class Kernel:
    """A compiled kernel, from `compile`. It runs on any device, and can be pickled."""

    def __init__(self, compiled: Owner, files: tuple[str, ...] | None = None) -> None:
        self._compiled = compiled
        self._info = info = library().warpool_kernel_describe(compiled.pointer).contents
        self.entry: str = os.fsdecode(info.entry)
        self.form = "mixed" if info.is_mixed else "pure"
        self.parameters = tuple(
            Parameter(os.fsdecode(own.name), own.dtype and own.dtype.decode(), own.is_pointer)
            for own in info.parameters[: info.parameter_count]
        )
        self.files = files or tuple(map(os.fsdecode, itertools.takewhile(bool, info.files)))

    def bytecode(self, mode: str = "fast") -> bytes:
        """What a `launch` request carries in that mode."""
        if mode not in ("fast", "checked"):
            raise InvalidArgument(f'mode is {mode!r}; it must be "fast" or "checked"')
        code: bytes = getattr(self._info, mode).copy()
        return code

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self._info.image.copy(), self.files)

    def __repr__(self) -> str:
        names = ", ".join(parameter.name for parameter in self.parameters)
        return f"<warpool.Kernel {self.entry}({names})>"


def _load(image: bytes, files: tuple[str, ...]) -> Kernel:
    pointer = checked(library().warpool_kernel_load, image, len(image))
    return Kernel(Owner(pointer, library().warpool_kernel_free), files)


def _word(text: FilePath, field: str) -> bytes:
    if not isinstance(text, str | bytes | os.PathLike):
        raise InvalidArgument(f"{field} is a {type(text).__name__}; it must be text or a path")
    word = os.fsencode(text)
    if b"\0" in word:
        raise InvalidArgument(f"{field} holds a NUL character")
    return word


def _words(texts: FilePath | Iterable[FilePath], field: str) -> Any:
    words = [_word(text, field) for text in ([texts] if isinstance(texts, str | os.PathLike) else texts)]
    return (c_char_p * (len(words) + 1))(*words) if words else None


def _definition(name: str, value: object) -> str:
    if value is None:
        return name
    return f"{name}={int(value) if isinstance(value, bool) else value}"


def source_options() -> CCompileOptions:
    """How the file that a job names in `source` is compiled."""
    return CCompileOptions(clang=_words(bundled_clang(), "clang"))


def compile(
    path: FilePath,
    entry: str | None = None,
    include_dirs: FilePath | Iterable[FilePath] | None = None,
    defines: Mapping[str, object] | Iterable[str] | None = None,
) -> Kernel:
    """Compiles a SIMT kernel's source file. It needs clang, but no device.

    `entry` has any template arguments, and may be left out where the file has only one. `defines` maps macros
    to their values; None defines one with no value, as `-DNAME` does.
    """
    if isinstance(defines, Mapping):
        defines = [_definition(name, value) for name, value in defines.items()]
    options = CCompileOptions(
        None if entry is None else _word(entry, "entry"),
        _words(include_dirs or (), "include_dirs"),
        _words(defines or (), "defines"),
        _words(bundled_clang(), "clang"),
    )
    diagnostics, error = c_char_p(), CError()
    pointer = library().warpool_compile(_word(path, "path"), options, byref(diagnostics), error)
    if pointer:
        return Kernel(Owner(pointer, library().warpool_kernel_free))
    words = diagnostics.value
    library().free(diagnostics)
    if words:
        raise CompileError(words.decode(errors="replace"))
    raise error.exception()
