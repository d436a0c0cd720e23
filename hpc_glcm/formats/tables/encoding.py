"""The fast way through a large CSV file: from a tidy block straight to codes and numbers."""

from collections.abc import Sequence

import numpy as np

from hpc_glcm_kernels.arrays import Bytes, Floats, Ints
from hpc_glcm_kernels.parsing import columns

from ..blocks import padded
from ..text_file import Block
from ..tokens import cell_text, grown, no_tokens, tokens_of
from .grid import Coded, Encoded, Shape
from .numbers import Notation, NumberError, read_numbers


class Encoder:
    """`width` is the length of a row, with any empty cells beside the table."""

    def __init__(
        self, separator: str, width: int, shape: Shape, texts: Sequence[int], numbers: Sequence[tuple[int, Notation]]
    ) -> None:
        self._separator, self._width, self._n_texts = ord(separator), width, len(texts)
        self._texts = np.array([*texts, *set(range(width)).difference(shape.places)], np.int64)
        self._numbers = np.array([place for place, _ in numbers], np.int64)
        self._notations = [notation for _, notation in numbers]
        self._marks = np.array([ord(notation.plain_mark or "\0") for notation in self._notations], np.uint8)
        self._known, self._ends = no_tokens(), np.empty(0, np.int32)

    def encode(self, block: Block) -> Encoded | None:
        """None for a block that is untidy or has a fault: the general reader takes that one."""
        text, size = padded(block.data), len(block.data) + (not block.data.endswith(b"\n"))
        if len(self._ends) < size + 65:
            self._ends = np.empty(size + size // 8 + 65, np.int32)
        n_rows = columns.find_cells(text, size, self._separator, self._width, self._ends)
        if n_rows == columns.UNTIDY:
            return None
        coded = self._coded(text, n_rows) if len(self._texts) else []
        if any(any(beside.values) for beside in coded[self._n_texts :]):
            return None
        try:
            numbers = self._decimals(text, n_rows, bool(len(self._numbers)) and b'"' in block.data)
        except NumberError:
            return None
        return Encoded(block.position, n_rows, coded[: self._n_texts], numbers)

    def _coded(self, text: Bytes, n_rows: int) -> list[Coded]:
        codes = np.empty((len(self._texts), n_rows), np.uint32)
        self._known.slots[:] = self._known.text[:] = self._known.state[:] = 0
        recent = np.zeros(columns.RECENT_WORDS, np.uint64)
        while not columns.number_tokens(text, self._ends, self._width, self._texts, self._known, recent, codes):
            self._known = grown(self._known)
        values = ["", *map(cell_text, tokens_of(self._known))]
        places, used, coded = np.zeros(len(values), np.uint32), np.empty(len(values), np.uint32), []
        for column in codes:
            n_used = columns.make_dense(column, places, used)
            coded.append(Coded(column.astype(np.min_scalar_type(n_used)), [values[c] for c in used[:n_used].tolist()]))
        return coded

    def _decimals(self, text: Bytes, n_rows: int, has_quotes: bool) -> Floats:
        numbers = np.empty((len(self._numbers), n_rows))
        layout = self._ends, self._width, self._numbers, self._marks, has_quotes
        if len(numbers) and columns.read_decimals(text, *layout, columns.empty_tile(), numbers):
            for column, place, notation in zip(numbers, self._numbers, self._notations, strict=True):
                if len(rows := np.flatnonzero(column == np.inf)):
                    column[rows] = self._others(text, rows * self._width + place, notation)
        return numbers

    def _others(self, text: Bytes, cells: Ints, notation: Notation) -> Floats:
        """The cells that are no plain decimals."""
        import pyarrow as pa
        import pyarrow.compute as pc

        offsets = np.empty(len(cells) + 1, np.int32)
        copied = np.empty((self._ends[cells + 1] - self._ends[cells]).sum(), np.uint8)
        columns.copy_cells(text, self._ends, cells, offsets, copied)
        texts = pa.StringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(copied))
        return read_numbers(pc.utf8_trim_whitespace(texts), notation)
