"""What every kind of table file offers: rows of cells, before any of them is taken for a header."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hpc_glcm_kernels.arrays import Array, Floats

from ...errors import InputError
from ...parallel.job import Job
from .headings import Row
from .numbers import Notation

MAX_COLUMNS = 1_000_000


class Batch(NamedTuple):
    """Consecutive rows, none of them empty. `order` ascends through the table, and finds the rows again."""

    order: int
    n_rows: int
    columns: list[Any]  # Arrow arrays: text as it was written, or whatever type the format stores


class Coded(NamedTuple):
    """A column of text: row `r` holds `values[codes[r]]`. A value may be listed twice."""

    codes: Array
    values: list[str]


class Encoded(NamedTuple):
    """A batch as NumPy arrays. A missing number is NaN."""

    order: int
    n_rows: int
    texts: list[Coded]
    numbers: Floats  # (columns, rows)


class Shape(NamedTuple):
    """Where a table lies in its grid."""

    skipped: int  # rows above the data
    places: Sequence[int]  # of its columns; any other cell must be empty
    may_be_short: bool = False  # whether a row may leave out the empty cells at its end


class Grid(ABC):
    name: str  # for messages
    rows: list[Row]  # the first that are not empty
    about: dict[str, Any]
    kinds: list[str] | None = None  # of the columns, if the format declares them; their names are then `rows[0]`
    decimal: str | None = None  # if the format fixes the mark
    n_index = 0  # how many of the first columns the format declares to be the index of a frame
    may_be_baskets = False  # whether --layout baskets is advice that the user can take

    @abstractmethod
    def batches(self, shape: Shape, wanted: Sequence[int], job: Job) -> Iterator[Batch]:
        """This rank's rows, with the cells at the `wanted` places. Collective."""

    @abstractmethod
    def locate(self, order: int, row: int) -> str:
        """Where a row of a batch is, as `line 12`."""

    def encoded(
        self, shape: Shape, texts: Sequence[int], numbers: Sequence[tuple[int, Notation]], job: Job
    ) -> Iterator[Batch | Encoded]:
        """Like `batches`, for the texts and then the numbers, but encoded already where that is faster."""
        return self.batches(shape, [*texts, *(place for place, _ in numbers)], job)

    def last_row(self) -> Row:
        """The last that this rank has read, in a format that can have sums or notes under its data."""
        return []

    def check_width(self, advice: str = "") -> None:
        if (width := max(map(len, self.rows), default=0)) > MAX_COLUMNS:
            raise InputError(f"{self.name}: {width:,} columns are past the limit of {MAX_COLUMNS:,}.{advice}")

    def error(self, order: int, row: int, message: str) -> InputError:
        return InputError(f"{self.name}, {self.locate(order, row)}: {message}")


def batch_bytes(job: Job) -> int:
    return min(job.memory // 64, 1 << 22)
