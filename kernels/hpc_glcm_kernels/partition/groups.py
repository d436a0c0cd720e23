"""A group's shard has every row with one of the group's attributes. Shard 0 is the vertical one."""

import numpy as np

from ..arrays import Ids, Ints
from ..bits import signed
from ..jit import hot_kernel
from ..lanes import copy_cells
from ..pointers import at, pointer


@hot_kernel
def measure(lengths: Ids, values: Ids, shard_of: Ids, n_rows: Ints, n_entries: Ints) -> None:
    """Add what these rows bring to each group."""
    row, shards, rows, entries = pointer(values), pointer(shard_of), pointer(n_rows), pointer(n_entries)
    for r in range(len(lengths)):
        length, last = signed(lengths[r]), np.uint32(0)
        for k in range(length):
            shard = shards[row[k]]
            rows[shard] += shard != last
            entries[shard] += length * (shard != last)
            last = shard
        row = at(row, length)


@hot_kernel
def route(
    lengths: Ids, values: Ids, shard_of: Ids, row_ends: Ints, entry_ends: Ints, sources: Ids, copies: Ids
) -> None:
    """Copy each row to the ends of its groups' runs in `copies`, and its number to those in `sources`.

    `values` and each run in `copies` are padded.
    """
    row, shards, row_end, entry_end = pointer(values), pointer(shard_of), pointer(row_ends), pointer(entry_ends)
    for r in range(len(lengths)):
        length, last = signed(lengths[r]), np.uint32(0)
        for k in range(length):
            shard = shards[row[k]]
            if shard != last:
                copy_cells(at(pointer(copies), entry_end[shard]), row, length)
                pointer(sources)[row_end[shard]] = r
                row_end[shard] += 1
                entry_end[shard] += length
            last = shard
        row = at(row, length)
