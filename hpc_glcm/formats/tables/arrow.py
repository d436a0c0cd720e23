"""Cells between Python, Arrow and NumPy."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.names import counted, quoted
from ..cells import FORMULA_START
from .grid import Batch, Coded, Grid, Shape
from .headings import Row, used_width


def as_texts(column: Any) -> Any:
    """Any column as stripped text. A null is empty, and a list is a JSON array."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if getattr(column.type, "extension_name", "").startswith("pandas."):  # intervals and periods
        spelt = pa.array(list(map(str, column.drop_null().to_pandas())), pa.string())
        column = pc.replace_with_mask(pa.nulls(len(column), pa.string()), column.is_valid(), spelt)
    elif pa.types.is_nested(column.type):
        cells = [c if c is None else json.dumps(c, ensure_ascii=False, default=str) for c in column.to_pylist()]
        column = pa.array(cells, pa.string())
    elif pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    elif pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp(column.type.unit)).cast(pa.string())
        column = pc.replace_substring_regex(column, r"( 00:00:00)?(\.0+)?$", "")
    try:
        return pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
    except pa.ArrowInvalid:  # bytes that are no text
        return pa.array([cell.hex() if cell else "" for cell in column.to_pylist()], pa.string())


def unescaped(texts: Any) -> Any:
    """`cells.unescape_cell` for a column."""
    if not pc.any(pc.starts_with(texts, "'")).as_py():
        return texts
    return pc.replace_substring_regex(texts, f"^'({FORMULA_START[1:]})", r"\1")


def as_coded(texts: Any) -> Coded:
    encoded = texts.dictionary_encode()
    codes = encoded.indices.to_numpy().astype(np.min_scalar_type(len(encoded.dictionary)))
    return Coded(codes, encoded.dictionary.to_pylist())


def batch_of_rows(grid: Grid, order: int, rows: list[Row], shape: Shape, wanted: Sequence[int]) -> Batch:
    """The slow way to a batch, which names the row that does not fit."""
    width = max(shape.places, default=-1) + 1
    gaps = set(range(width)).difference(shape.places)
    for number, row in enumerate(rows):
        if used_width(row) > width or (len(row) < width and not shape.may_be_short):
            size, first = max(used_width(row), min(len(row), width)), "header" if shape.skipped else "first row"
            advice = "A cell that holds the separator needs quotes." if size > width else "Fill it up, or remove it."
            advice += " For a list of items on each row, pass --layout baskets." * grid.may_be_baskets
            raise grid.error(order, number, f"{counted(size, 'column')}, but the {first} has {width}. {advice}")
        row += [""] * (width - len(row))
        for gap in gaps:
            if row[gap]:
                raise grid.error(order, number, f"{quoted(row[gap])} is in column {gap + 1}, which has no name.")
    return Batch(order, len(rows), [pa.array([row[place] for row in rows], pa.string()) for place in wanted])
