"""Cross tables: a column for each attribute, a mark in each cell, and perhaps a column of names."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from hpc_glcm_kernels.arrays import Bools, Ragged

from ...data.crosses import TICKS, X_MARKS, is_cross, rows_of_dense
from ...data.names import quoted
from ...data.share import ContextShare
from ...errors import InputError
from ...parallel.job import Job
from ..cells import csv_cell
from ..pieces import Pieces, Run, packed_names, share_of_runs, unpacked_names
from ..read_options import ReadOptions
from ..tables.arrow import as_coded, as_texts
from ..tables.grid import MAX_COLUMNS, Batch, Grid
from ..tables.headings import title_length
from ..tables.layouts import later_names
from ..tables.table import Table
from ..tables.totals import refuse_total
from .lines import CSV_FORBIDDEN
from .output import Output, dense_lines


def read(grid: Grid, job: Job, options: ReadOptions) -> ContextShare:
    table = Table(grid, job, options, _has_header(grid, options))
    naming = _naming_column(table)
    columns = [column for column in table.chosen() if column not in naming]
    columns = table.beside_index(columns) if options.columns is None else columns
    attributes = table.distinct_names(columns)
    _refuse_ticks_with_xs(table, columns)
    if any("" in table.sample[column] for column in columns):  # then a typed row may end at its last cross
        table.shape = table.shape._replace(may_be_short=True)
    pieces, supports = Pieces(job), np.zeros(len(columns), np.int64)
    for batch in table.batches([*columns, *naming]):
        crosses = _crosses(table, batch, columns)
        supports += crosses.sum(axis=1)
        names = as_texts(batch.columns[-1]).to_pylist() if naming else []
        pieces.add(batch.order, batch.n_rows, (*rows_of_dense(crosses.T, ()), packed_names(names)))
    refuse_total(table, pieces.sizes, naming)

    def runs() -> Iterator[Run]:
        for first, (offsets, values, names) in pieces:
            yield Run(first, Ragged(offsets, values), partial(unpacked_names, names))

    about = {**table.about, "layout": "cross"}
    about["notes"] += [f"column {quoted(table.names[c])} names the objects" for c in naming if c not in table.unnamed]
    return share_of_runs(attributes, job.team.allreduce(supports), pieces.number(), runs, bool(naming), about, job)


def write(output: Output) -> None:
    attributes = output.attributes(rf"{CSV_FORBIDDEN}|^\Z")
    if not 0 < len(attributes) < MAX_COLUMNS:
        raise InputError(f"{output.path}: a cross table can't hold {len(attributes):,} attributes. Write .parquet.")
    # An empty corner is what tells a header that could be a row of marks.
    is_named = output.has_names or not output.share.n_objects or None not in map(is_cross, attributes[1:])
    head = "," * is_named + ",".join(map(csv_cell, attributes)) + "\n"

    def blocks() -> Iterator[tuple[int, bytes]]:
        for first, rows, names in output.named_chunks(CSV_FORBIDDEN):
            output.check_last_name(first, names)
            for start, lines in dense_lines(rows, b",0" * len(attributes) + b"\n", 2, b"1"):
                if is_named:
                    named = zip(names[start : start + len(lines)], lines, strict=True)
                    yield first + start, b"".join(csv_cell(name).encode() + line.tobytes() for name, line in named)
                else:
                    yield first + start, lines[:, 1:].tobytes()

    output.write_text(head, blocks())


def _has_header(grid: Grid, options: ReadOptions) -> bool:
    """Only a first row that is all marks, or a name and marks, is an object."""
    rows = grid.rows[title_length(grid.rows) if options.skip_lines is None else 0 :]
    if not rows or any(is_cross(cell) is None for cell in rows[0][1:]):
        return True
    below = {row[0] for row in rows[1:]}
    if not rows[0][0]:
        return "" not in below or (all(rows[0][1:]) and len(set(rows[0])) == len(rows[0]))
    if is_cross(rows[0][0]) is None and None not in map(is_cross, below):
        return True
    marks = {cell.casefold() for row in rows[1:] for cell in row[1:]}
    return len(set(rows[0])) == len(rows[0]) and not marks & {cell.casefold() for cell in rows[0][1:]}


def _naming_column(table: Table) -> list[int]:
    if table.options.objects is not None:
        return [table.find(table.options.objects, "--objects")]
    if not table.names:
        return []
    if place := later_names(table.grid):
        return [table.shape.places.index(place)]
    has_empty_corner = table.has_header and 0 in table.unnamed
    return [0] if has_empty_corner or table.grid.n_index or None in map(is_cross, table.sample[0]) else []


def _refuse_ticks_with_xs(table: Table, columns: list[int]) -> None:
    marks = set[str]().union(*(table.sample[column] for column in columns))
    if (ticks := marks & TICKS) and (xs := marks & X_MARKS):
        raise InputError(
            f"{table.name} has both {quoted(min(ticks))} and {quoted(min(xs))}, which could be a cross or its "
            "opposite. Empty the cells that mean no, or pass --layout table."
        )


def _crosses(table: Table, batch: Batch, columns: list[int]) -> Bools:
    """(columns, rows)."""
    texts = [cells if cells.type == pa.string() else as_texts(cells) for cells in batch.columns[: len(columns)]]
    codes, values = as_coded(pa.concat_arrays(texts or [pa.array([], pa.string())]))
    codes, marks = codes.reshape(len(columns), batch.n_rows), list(map(is_cross, values))
    if None in marks:
        row, at = np.argwhere(np.array([mark is None for mark in marks])[codes.T])[0]
        problem = "which is neither a cross (X, 1, true) nor a blank. For many values, pass --layout table."
        raise table.cell_error(batch.order, row, columns[at], values[codes[at, row]], problem)
    crosses: Bools = np.array(marks, bool)[codes]
    return crosses
