"""Itemsets as `.txt`: `item item item (count)` on each line, and then any extent."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from hpc_glcm_kernels.arrays import Ragged, offsets_of
from hpc_glcm_kernels.itemsets.lines import ROOM, STRIDE, Spellings, spell_lines, spell_rows

from ..data.batch import Batch, Coverage, Naming
from ..parallel.team import Team
from .parts import TextParts
from .spelling import NUMBER, spell

_BUFFER_BYTES = 1 << 19  # stays in the processor's cache until it is written


class TextFile:
    def __init__(self, path: Path, naming: Naming, team: Team) -> None:
        self._attributes = _spellings(spell(naming.attributes))
        self._objects = _spellings(spell(naming.objects or [], NUMBER))
        self._buffer = np.empty(_BUFFER_BYTES, np.uint8)
        self._parts = TextParts(path, team)

    def write(self, batch: Batch) -> None:
        extents, row = batch.extents or Ragged.from_lists([]), 0
        while row < batch.n_itemsets:
            row, size = spell_lines(
                batch.counts, batch.intents, self._attributes, extents, self._objects, row, self._buffer
            )
            if size:
                self._parts.write(self._buffer[:size])
            else:  # one line is longer than the buffer
                self._buffer = np.empty(2 * len(self._buffer), np.uint8)

    def commit(self, path: Path, coverage: Coverage) -> None:
        self._parts.commit(path)

    def close(self) -> None:
        self._parts.close()


def number_lines(rows: Ragged) -> bytes:
    """A line of ids for each row, of which none is empty."""
    n_ids = int(rows.values.max(initial=0)) + 1
    # Copying a spelling is faster than dividing by ten, if there are few to make.
    spellings = _number_spellings(1 << n_ids.bit_length() if n_ids < 1 << 16 else 0)
    out = np.empty(len(rows.values) * len(f"{n_ids} ") + ROOM, np.uint8)
    return out[: spell_rows(rows, spellings, out)].tobytes()


@cache
def _number_spellings(n_ids: int) -> Spellings:
    return _spellings(list(map(str, range(n_ids))))


def _spellings(words: Sequence[str]) -> Spellings:
    encoded = [f"{word} ".encode() for word in words]
    text = np.frombuffer(b"".join([*encoded, bytes(STRIDE)]), np.uint8)
    return Spellings(offsets_of([len(word) for word in encoded]), text)
