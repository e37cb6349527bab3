"""Titled tables, as text for a terminal and as HTML for a notebook."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ._errors import printable
from ._tensors import dtype_name


class Table(NamedTuple):
    title: str
    rows: Sequence[Sequence[Any]]
    header: Sequence[str] = ()


def fields(title: str, source: Mapping[str, Any], keys: Iterable[str] | None = None) -> Table:
    return Table(title, [(key, source[key]) for key in keys or source if key in source])


def records(title: str, source: Iterable[Mapping[str, Any]], keys: Sequence[str]) -> Table:
    return Table(title, [[record.get(key, "") for key in keys] for record in source], keys)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 1 else f"{value:.3g}"
    if isinstance(value, Mapping):
        if value.keys() == {"dtype", "shape"}:
            return f"{_cell(value['dtype'])} {_cell(value['shape'])}"
        return "{" + ", ".join(f"{_cell(key)}: {_cell(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_cell, value)) + "]"
    if hasattr(value, "shape"):
        return f"{dtype_name(value.dtype)} {list(value.shape)}"
    return printable(str(value))


def _text_table(table: Table) -> str:
    rows = [[_cell(value) for value in row] for row in (table.header, *table.rows) if row]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n  ".join([printable(table.title), *lines])


def _html_row(tag: str, row: Sequence[Any]) -> str:
    cells = (f'<{tag} style="text-align:left">{html.escape(_cell(value))}</{tag}>' for value in row)
    return f"<tr>{''.join(cells)}</tr>" if row else ""


def _html_table(table: Table) -> str:
    rows = _html_row("th", table.header) + "".join(_html_row("td", row) for row in table.rows)
    return f"<p><b>{html.escape(printable(table.title))}</b></p><table>{rows}</table>"


class Tabular:
    """Prints as its `_tables`, less those that have no rows."""

    def _tables(self) -> Iterable[Table]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(_text_table(table) for table in self._tables() if table.rows) or super().__repr__()

    def _repr_html_(self) -> str:
        # The classes keep notebooks from reading a pair of dollar signs as mathematics.
        body = "".join(_html_table(table) for table in self._tables() if table.rows)
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))
