"""Baskets in a table that is not text: a Parquet column of lists, as we write it, or the cells of each row."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hpc_glcm_kernels.arrays import Array, Ragged

from ...data.crosses import rows_of_pairs
from ...data.share import ContextShare
from ...errors import InputError
from ...parallel.job import Job
from ..parts import ParquetParts
from ..pieces import Pieces, Run, packed_names, share_of_runs, unpacked_names
from ..read_options import ReadOptions
from ..tables.arrow import as_coded, as_texts
from ..tables.grid import Grid
from ..tables.table import Table
from .numbering import number_attributes
from .output import NAME, VERSION, Output

_Cells = tuple[int, int, Array, Any, list[str]]  # order, rows, the row of each item, the items, the object names
_ROWS_AT_ONCE = 1 << 12


def read(grid: Grid, job: Job, options: ReadOptions) -> ContextShare:
    declared = _declared_attributes(grid)
    if grid.kinds is None:
        batches, has_names = _sheet_cells(grid, job, options), False
    else:
        table = Table(grid, job, options)
        naming = _naming_column(table)
        batches, has_names = _table_cells(table, naming, declared is not None), bool(naming)
    items: dict[str, int] = defaultdict(count().__next__)
    unnumbered = Pieces(job)
    for order, n_rows, owners, cells, names in batches:
        codes, values = as_coded(cells)
        numbers = np.array([items[value] for value in values], np.uint32)[codes]
        unnumbered.add(order, n_rows, (np.array([n_rows]), owners.astype(np.uint32), numbers, packed_names(names)))
    attributes, numbers = number_attributes(list(items), job.team, grid.name, declared or ())
    pieces, supports = Pieces(job), np.zeros(len(attributes), np.int64)
    for order, ((n_rows,), owners, tokens, packed) in unnumbered.drain():
        kept = numbers[tokens] < len(attributes)
        rows = rows_of_pairs(owners[kept], numbers[tokens[kept]], n_rows)
        supports += np.bincount(rows.values, minlength=len(attributes))
        pieces.add(order, rows.n_rows, (*rows, packed))

    def runs() -> Iterator[Run]:
        for first, (offsets, values, names) in pieces:
            yield Run(first, Ragged(offsets, values), partial(unpacked_names, names))

    about = grid.about | {"layout": "baskets"}
    return share_of_runs(attributes, job.team.allreduce(supports), pieces.number(), runs, has_names, about, job)


def write(output: Output) -> None:
    attributes = pa.array(output.attributes(), pa.string())
    schema = pa.schema([("object", pa.string())] * output.has_names + [("attributes", pa.list_(pa.string()))])
    metadata = {"format": NAME, "version": str(VERSION), "attributes": json.dumps(list(output.share.attributes))}
    chunks = output.named_chunks() if output.has_names else ((*chunk, ()) for chunk in output.chunks())
    with ParquetParts(output.path, output.job.team, schema, metadata) as file:
        for first, rows, names in chunks:
            lists = pa.ListArray.from_arrays(rows.offsets, attributes.take(rows.values))
            file.write(pa.table([names, lists] if output.has_names else [lists], schema=schema), first)
        file.commit()


def _declared_attributes(grid: Grid) -> list[str] | None:
    """Those in the footer of a file of ours."""
    metadata = getattr(grid, "metadata", {})
    if metadata.get(b"format") != NAME.encode():
        return None
    if metadata.get(b"version") != str(VERSION).encode():
        raise InputError(f"{grid.name} has a newer version of {NAME!r}. Upgrade hpc-glcm to read it.")
    try:
        return [str(name) for name in json.loads(metadata[b"attributes"])]
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{grid.name}: the list of attributes in its footer is damaged.") from None


def _naming_column(table: Table) -> list[int]:
    if table.options.objects is not None:
        return [table.find(table.options.objects, "--objects")]
    others = [column for column in table.chosen() if table.declared[column] != "list"]
    others = table.beside_index(others) if len(others) == 2 else others
    return others if len(others) == 1 and len(table.chosen()) > 1 else []


def _table_cells(table: Table, naming: list[int], is_ours: bool) -> Iterator[_Cells]:
    columns = table.beside_index([column for column in table.chosen() if column not in naming])
    places = [table.shape.places[column] for column in (*columns, *naming)]

    def texts(cells: Any) -> Any:
        return cells.cast(pa.string()).fill_null("") if is_ours else as_texts(cells)  # ours keep their spaces

    for order, n_rows, arrays in table.grid.batches(table.shape, places, table.job):
        owners, items = [np.empty(0, np.int64)], [pa.array([], pa.string())]
        for column, cells in zip(columns, arrays, strict=False):
            is_list = table.declared[column] == "list"
            lengths = pc.list_value_length(cells).fill_null(0).to_numpy() if is_list else 1
            owners.append(np.repeat(np.arange(n_rows), lengths))
            items.append(texts(cells.flatten() if is_list else cells))
        names = texts(arrays[-1]).to_pylist() if naming else []
        yield order, n_rows, np.concatenate(owners), pa.concat_arrays(items), names


def _sheet_cells(sheet: Any, job: Job, options: ReadOptions) -> Iterator[_Cells]:
    rows = islice(sheet.numbered_rows(), bool(options.header), None)
    batches = iter(lambda: [row for _, row in islice(rows, _ROWS_AT_ONCE)], [])
    for turn, some in islice(enumerate(batches), job.team.rank, None, job.team.size):
        owners = np.repeat(np.arange(len(some)), list(map(len, some)))
        yield turn, len(some), owners, pa.array([cell for row in some for cell in row], pa.string()), []
