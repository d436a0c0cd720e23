"""A table: named columns over rows that the ranks read between them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hpc_glcm_kernels.arrays import Floats

from ...data.missing import is_missing
from ...data.names import folded, listed, quoted
from ...errors import InputError
from ...parallel.job import Job
from ..cells import unescape_cell
from ..read_options import ReadOptions
from .dates import looks_like_date
from .grid import Batch, Encoded, Grid, Shape
from .headings import find_heading
from .numbers import Notation, NumberError, marks_in, read_numbers, unit_of

_LEADING_ZERO = re.compile(r"0\d+|\d{16,}")  # and digits that a float can't hold: both are ids
PHONE, _NEGATIVE = re.compile(r"\+\d( ?\d){7,}"), re.compile(r"[-−]\d")


class Table:
    """Columns are numbered from 0. All ranks see the same fields, and each reads its own batches.

    `names` are those of the header, and `column3` or the like for those in `unnamed`. `sample` has
    the first cells of each column. `declared` has each one's kind, where the file states it.
    """

    def __init__(self, grid: Grid, job: Job, options: ReadOptions, header: bool | None = None) -> None:
        self.grid, self.job, self.options, self.name = grid, job, options, grid.name
        header = header if options.header is None else options.header
        grid.check_width()
        lists_items = options.layout in ("pairs", "baskets")
        heading = find_heading(grid.rows, header, options.skip_lines is None, not lists_items, grid.kinds)
        self.shape, self.has_header = Shape(heading.skipped, heading.places), heading.has_header
        self._is_escaped = grid.kinds is None
        names = [unescape_cell(name) if self._is_escaped else name for name in heading.names]
        self.unnamed = {column for column, name in enumerate(names) if not name}
        self.names = [name or f"column{column + 1}" for column, name in enumerate(names)]
        self.declared = heading.kinds
        self._kinds: dict[int, str] = {}
        self._notations: dict[int, Notation] = {}
        body = grid.rows[heading.skipped :]
        self.sample = [[row[place] if place < len(row) else "" for row in body] for place in heading.places]
        self.about: dict[str, Any] = {**grid.about, "notes": [*grid.about.get("notes", ()), *heading.notes]}

    def find(self, name: str, option: str = "--columns") -> int:
        """The column of this name, in any letter case, or else of this number from 1."""
        for key in (str, str.casefold, folded):
            matches = [column for column, known in enumerate(self.names) if key(known) == key(name)]
            if len(matches) > 1:
                numbers = " and ".join(str(column + 1) for column in matches[:2])
                raise InputError(f"{self.name}: columns {numbers} are both named {quoted(name)}. Rename one.")
            if matches:
                return matches[0]
        if name.isdecimal() and 0 < int(name[:9]) <= len(self.names):
            return int(name) - 1
        raise InputError(f"{option}: {self.name} has no column {quoted(name)}. It has {listed(self.names, 30)}.")

    def chosen(self) -> list[int]:
        """The columns of --columns, or all that the file does not mark to be ignored."""
        if self.options.columns is not None:
            return list(dict.fromkeys(self.find(str(name)) for name in self.options.columns))
        return [column for column, kind in enumerate(self.declared) if kind != "ignore"]

    def beside_index(self, columns: Sequence[int]) -> list[int]:
        """These columns without a first one that has no name, as pandas and R write the names of rows."""
        return [column for column in columns if not (self.has_header and column == 0 in self.unnamed)]

    def distinct_names(self, columns: Sequence[int]) -> list[str]:
        """The names of columns, of which no two may have the same."""
        first: dict[str, int] = {}
        for column in columns:
            if first.setdefault(self.names[column], column) != column:
                self.find(self.names[column])
        return list(first)

    def kind(self, column: int) -> str:
        """`number` or `date` if nine in ten cells of the sample are, `empty`, or `text`. `007` is text."""
        if column not in self._kinds:
            self._kinds[column] = self._find_kind(column)
        return self._kinds[column]

    def _find_kind(self, column: int) -> str:
        if self.declared[column] in ("number", "date"):
            return self.declared[column]
        cells = self._filled(column)
        if not cells or self.declared[column] in ("nominal", "list"):
            return "text" if cells or self.declared[column] else "empty"
        if 10 * sum(map(looks_like_date, cells)) >= 9 * len(cells):
            return "date"
        if has_codes(cells):
            return "text"
        return "number" if 10 * sum(map(Notation(unit=unit_of(cells)).fits, cells)) >= 9 * len(cells) else "text"

    def notation(self, column: int) -> Notation:
        """By --decimal, else by the column's own cells, else by those of the other columns."""
        if column not in self._notations:
            self._notations[column] = self._find_notation(column)
        return self._notations[column]

    def _find_notation(self, column: int) -> Notation:
        unit = unit_of(cells := self._filled(column))
        if mark := self.options.decimal or self.grid.decimal or _commonest(marks_in(cells, unit)) or self._mark:
            return Notation(mark, True, unit)
        return Notation("," if self.about.get("separator") == ";" else ".", False, unit)

    def batches(self, columns: Sequence[int]) -> Iterator[Batch]:
        """This rank's rows, in ascending order. A column is stripped text, unless its format has types. Collective."""
        import pyarrow as pa

        for batch in self.grid.batches(self.shape, [self.shape.places[column] for column in columns], self.job):
            yield batch._replace(columns=[self._texts(c) if c.type == pa.string() else c for c in batch.columns])

    def encoded(self, texts: Sequence[int], numbers: Sequence[int], advice: str = "") -> Iterator[Encoded]:
        """Like `batches`, as NumPy arrays. `advice` ends the message about a cell that is no number. Collective."""
        places, notations = self.shape.places, [self.notation(column) for column in numbers]
        spelt = [(places[column], notation) for column, notation in zip(numbers, notations, strict=True)]
        for batch in self.grid.encoded(self.shape, [places[column] for column in texts], spelt, self.job):
            if isinstance(batch, Batch):
                from .arrow import as_coded

                values = np.empty((len(numbers), batch.n_rows))
                for at, cells in enumerate(batch.columns[len(texts) :]):
                    values[at] = self.numbers(batch.order, numbers[at], cells, notations[at], advice)
                coded = [as_coded(self._texts(cells)) for cells in batch.columns[: len(texts)]]
                batch = Encoded(batch.order, batch.n_rows, coded, values)
            yield batch

    def numbers(self, order: int, column: int, cells: Any, notation: Notation, advice: str = "") -> Floats:
        """A column of a batch as numbers. A missing one is NaN."""
        import pyarrow as pa

        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            return np.asarray(cells.cast(pa.float64(), safe=False))
        try:
            return read_numbers(texts := self._texts(cells), notation)
        except NumberError as error:
            raise self.cell_error(order, error.row, column, texts[error.row].as_py(), f"{error} {advice}") from None

    def cell_error(self, order: int, row: int, column: int, cell: str, problem: str) -> InputError:
        """`problem` goes on from "column 'age' holds 'abc', "."""
        message = f"column {quoted(self.names[column])} holds {quoted(cell)}, {problem}"
        return self.grid.error(order, row, message.rstrip())

    def _texts(self, cells: Any) -> Any:
        from .arrow import as_texts, unescaped

        return unescaped(as_texts(cells)) if self._is_escaped else as_texts(cells)

    def _filled(self, column: int) -> list[str]:
        cells = (cell if cell.isascii() else unicodedata.normalize("NFKC", cell) for cell in self.sample[column])
        return [cell for cell in cells if not is_missing(cell)]

    @cached_property
    def _mark(self) -> str | None:
        columns = [self._filled(column) for column in range(len(self.names)) if self.kind(column) == "number"]
        marks = {_commonest(marks_in(cells, unit_of(cells))) for cells in columns} - {None}
        return marks.pop() if len(marks) == 1 else None


def has_codes(cells: Collection[str]) -> bool:
    """Whether any are digits that would not come back from a number. Beside negative numbers, a plus is a sign."""
    if any(map(_LEADING_ZERO.fullmatch, cells)):
        return True
    return any(map(PHONE.fullmatch, cells)) and not any(map(_NEGATIVE.match, cells))


def _commonest(marks: list[str]) -> str | None:
    return Counter(marks).most_common(1)[0][0] if marks else None
