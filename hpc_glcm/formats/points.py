"""Any file of points: which of its columns are coordinates, and this rank's rows of them."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from hpc_glcm_kernels.arrays import Floats

from ..data.names import folded, listed, quoted
from ..data.points import Points
from ..errors import InputError
from ..parallel.job import Job
from .cells import csv_cell
from .detecting import stated_format
from .point_arrays import StoredArray, is_npy, open_hdf5, open_npy
from .read_options import ReadOptions
from .tables.matrix import read_matrix
from .tables.opening import TABLE_FORMATS, open_grid
from .tables.table import Table

POINT_FORMATS = ("txt", *TABLE_FORMATS, "npy", "h5")

Source = Table | StoredArray

_ADVICE = "Fill it in, drop the row, or choose other --columns."
_RARELY_AXES = frozenset({"id", "index", "label", "class", "target", "cluster", "core"})


def open_points(
    path: Path, job: Job, options: ReadOptions, format: str | None = None, dataset: str | None = None
) -> Source:
    """Look at the top of a file. `format` is one of POINT_FORMATS."""
    wants_npy = format.lower().lstrip(".") == "npy" if format else is_npy(path)
    name = "npy" if wants_npy else stated_format(path, replace(options, format=format))
    if name == "h5":
        return open_hdf5(path, dataset)
    if dataset is not None:
        raise InputError(f"--dataset is for HDF5, which {path} is not. To choose columns, pass --columns.")
    if name == "npy":
        return open_npy(path)
    if name not in (*TABLE_FORMATS, "dat", None):
        raise InputError(f"{path} is in the format {name}, and points come as {', '.join(POINT_FORMATS)}.")
    return Table(open_grid(path, name, options), job, options)


def read_points(source: Source, job: Job, options: ReadOptions, weights: str | None = None) -> Points:
    """This rank's rows, of which the column `weights` is no coordinate. Collective."""
    if not source.names:
        raise InputError(f"{source.name} has no points.")
    weighing = [] if weights is None else [source.find(weights, "--weights")]
    notes = list(source.about.get("notes", ()))
    if options.columns is not None:
        axes = list(dict.fromkeys(source.find(name, "--columns") for name in options.columns))
    elif isinstance(source, Table):
        axes = _numeric_columns(source, weighing, notes)
    else:
        axes = [column for column in range(len(source.names)) if column not in weighing]
    if not axes:
        raise InputError(f"{source.name} has no column of coordinates. Name them with --columns.")
    names = [source.names[column] for column in axes]
    if options.columns is None and (doubtful := [name for name in names if folded(name) in _RARELY_AXES]):
        notes.append(f"measuring distances on {listed(doubtful)} too: to leave a column out, pass --columns")
    if isinstance(source, StoredArray):
        rows = job.team.share(source.n_rows)
        coordinates, extra = source.read(rows, axes), source.read(rows, weighing) if weighing else None
    elif len(axes) == 1 and source.declared[axes[0]] == "list":
        coordinates, extra = _vectors(source, axes[0]), read_matrix(source, weighing, _ADVICE) if weighing else None
        names = [f"{names[0]}{axis + 1}" for axis in range(coordinates.shape[1])]
    else:
        matrix = read_matrix(source, axes + weighing, _ADVICE)
        coordinates, extra = np.ascontiguousarray(matrix[:, : len(axes)]), matrix[:, -1:] if weighing else None
    if not job.team.total(len(coordinates)):
        raise InputError(f"{source.name} has no points.")
    about = {**source.about, "notes": notes}
    return Points(coordinates, None if extra is None else extra[:, 0].copy(), names, _locator(source), about, axes)


def _numeric_columns(table: Table, weighing: list[int], notes: list[str]) -> list[int]:
    """All columns but the index or row numbers that pandas and R write. Any that is not numeric is refused."""
    columns = [column for column in table.chosen() if column not in weighing]
    if not any(table.sample):
        return columns
    if index := [column for column in columns if column < table.grid.n_index]:
        columns = columns[len(index) :]
        notes.append("left out the index of the frame: to measure distances on it, pass --columns")
    for column in sorted(table.unnamed.intersection(columns)) if table.has_header else ():
        if all(re.fullmatch(r"\d+", cell) for cell in table.sample[column]):
            columns.remove(column)
            notes.append(f"left out column {column + 1}: it has whole numbers and no name, as row numbers do")
    others = [column for column in columns if not _is_numeric(table, column)]
    if not others or [table.declared[column] for column in columns] == ["list"]:
        return columns
    numeric = [column for column in columns if column not in others]
    choice = ",".join(csv_cell(table.names[c]) if table.has_header else str(c + 1) for c in numeric)
    example = next(filter(None, table.sample[others[0]]), "")
    raise InputError(
        f"{table.name}: not numeric: {'column' if len(others) == 1 else 'columns'} "
        f"{listed(table.names[column] for column in others)}{f', with cells like {quoted(example)}' * bool(example)}. "
        f"Name the coordinates with --columns{f', as in --columns {choice!r}' * (0 < len(choice) < 100)}."
    )


def _is_numeric(table: Table, column: int) -> bool:
    """Or mostly so: reading then names the line of the odd cell."""
    if table.declared[column]:
        return table.declared[column] == "number"
    cells = list(filter(None, table.sample[column][:50]))
    return 2 * sum(map(table.notation(column).fits, cells)) >= max(len(cells), 1)


def _vectors(table: Table, column: int) -> Floats:
    """A Parquet column that has a whole point in each cell, as embeddings are stored."""
    import pyarrow as pa
    import pyarrow.compute as pc

    name, parts, axes = quoted(table.names[column]), [], 0
    for order, n_rows, (cells,) in table.batches([column]):
        if not (pa.types.is_floating(cells.type.value_type) or pa.types.is_integer(cells.type.value_type)):
            raise InputError(f"{table.name}: the lists in column {name} are not numeric.")
        lengths = np.asarray(pc.list_value_length(cells).fill_null(0))
        axes = axes or int(lengths.max())
        if (is_odd := lengths != max(axes, 1)).any():
            raise table.grid.error(order, int(is_odd.argmax()), f"the lists in column {name} differ in length.")
        parts.append(np.asarray(cells.flatten()).reshape(n_rows, axes))
    widths = set(table.job.team.allgather(axes)) - {0}
    if len(widths) > 1:
        raise InputError(f"{table.name}: the lists in column {name} differ in length.")
    return np.concatenate([np.empty((0, max(widths, default=1))), *parts])


def _locator(source: Source) -> Callable[[int], str]:
    return lambda row: f"{source.name}, row {row + 1} of the data"
