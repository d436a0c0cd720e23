"""Which layout the rows of a table have, judged by a sample of them."""

from itertools import islice

from ...data.crosses import is_cross
from ...data.names import folded
from ..read_options import AmbiguousTable, ReadOptions
from .grid import Grid
from .headings import Row, is_header, is_number, orange_heading, title_length, units_length, used_width, usual_width

_CHOICES = {
    "baskets": "each row lists items",
    "pairs": "each row is an object and one item",
    "cross": "cells are marks such as X or 1",
    "table": "each column has many values",
}


def layout_of(grid: Grid, options: ReadOptions) -> str:
    grid.check_width(" If each row lists items, pass --layout baskets.")
    if grid.kinds is not None:
        return _typed_layout(grid, options)
    if options.columns is not None or options.objects is not None:
        if options.objects is None and len(options.columns or ()) == 2:
            raise _ambiguous(grid.name, "is read in two columns", "pairs", "cross", "table")
        return "cross" if _are_marks(grid, options) else "table"
    return "cross" if later_names(grid) else infer_layout(grid.name, grid.rows, options.header)


def are_itemsets(grid: Grid) -> bool:
    """Whether a table has the header of a miner's result."""
    return bool(grid.rows) and grid.rows[0][:3] == ["itemsets", "count", "support"]


def later_names(grid: Grid) -> int | None:
    """The place of the names in a cross table under a header, if they are not its first column."""
    rows = grid.rows[0 if grid.kinds else title_length(grid.rows) :]
    if len(rows) < 4 or len(rows[0]) < 3 or any(len(row) != len(rows[0]) for row in rows):
        return None
    columns = list(zip(*rows[1:], strict=True))
    first = int(not rows[0][0] and all(map(str.isdecimal, columns[0])))  # after the row numbers of pandas or R
    others = list(islice((at for at in range(first, len(columns)) if None in map(is_cross, set(columns[at]))), 2))
    if len(others) != 1 or not others[0] or any(is_cross(name) is not None for name in rows[0] if name):
        return None
    names, has_marks = columns[others[0]], sum(map(any, columns[first:])) > 2
    are_names = not all(map(is_number, names)) or (others[0] == first and all(map(str.isdecimal, names)))
    return others[0] if has_marks and len(set(names)) == len(names) and are_names else None


def table_header(grid: Grid, options: ReadOptions) -> bool | None:
    """What is known of the first row of a many-valued table: naming its columns says that it has a header."""
    rows = grid.rows[title_length(grid.rows) :] if options.skip_lines is None else grid.rows
    named = [*(options.columns or ()), *([options.objects] if options.objects else [])]
    first = set(map(folded, rows[0])) if rows else set()
    return True if any(folded(str(name)) in first and not str(name).isdigit() for name in named) else None


def _typed_layout(grid: Grid, options: ReadOptions) -> str:
    assert grid.kinds is not None
    width = len(grid.kinds) - (grid.n_index == 1 and not grid.rows[0][0])  # an index with no name is no data
    if grid.kinds.count("list") == 1 and width <= 2:
        return "baskets"
    if options.columns is None and options.objects is None and later_names(grid):
        return "cross"
    is_narrow = (
        2 in ([len(options.columns)] if options.columns else [width, len(grid.kinds)]) and options.objects is None
    )
    may_be_pairs = (
        is_narrow and len(options.columns or grid.kinds) == 2 and any(is_cross(row[0]) is None for row in grid.rows[1:])
    )
    if _are_marks(grid, options) and not may_be_pairs:
        return "cross"
    if is_narrow and grid.about["format"] != "arff":
        raise _ambiguous(grid.name, "has two columns", "pairs", "table")
    return "table"


def _are_marks(grid: Grid, options: ReadOptions) -> bool:
    """Whether the chosen columns under a header hold only marks, but for the one that names the objects."""
    rows = grid.rows[0 if grid.kinds else title_length(grid.rows) :]
    names = list(map(folded, rows[0])) if rows else []
    chosen = set(map(folded, map(str, options.columns))) if options.columns is not None else set(names[1:])
    chosen |= set(names[:1]) - {""} if options.columns is None and options.objects else set()
    places = [at for at, name in enumerate(names) if name in chosen and name != folded(options.objects or "\0")]
    marks = {row[at] for row in rows[1:] for at in places if at < len(row)}
    return bool(marks - {""}) and None not in map(is_cross, marks)


def infer_layout(name: object, rows: list[Row], header: bool | None) -> str:
    """`header` is what the user or the format says of the first row. An ambiguous sample is refused."""
    if not rows:
        return "baskets"
    table = rows[title_length(rows) :]
    table = [table[0], *table[1 + units_length(table) :]]
    body = table[1 + orange_heading(table)[0] :]
    has_names = _has_names(table) if header is None else header
    if _is_cross(table, has_names) or (has_names and _is_cross_with_a_slip(body)):
        return "cross"
    width, used = max(map(used_width, table)), set(map(used_width, rows))
    if _is_ragged(table, has_names) or (not has_names and _is_ragged(rows, has_names)):
        return "baskets"
    if _are_padded_lists(body):
        if not has_names and len(used) > 1:
            return "baskets"
        if _columns_share_values(body):
            raise _ambiguous(name, "has lists of items under what may be a header", "table", "baskets")
    if width <= 2:
        raise _ambiguous(name, "has two columns" if width == 2 else "has one column", *_CHOICES)
    if not body and header is None:
        raise _ambiguous(name, "has one row", "baskets", "table")
    if not has_names:
        raise _ambiguous(name, "has rows of one length, and no header that is sure to be one", "baskets", "table")
    return "table"


def _object_column_in_cross(body: list[Row]) -> bool:
    """Whether the first column of a cross table holds names."""
    return any(is_cross(row[0]) is None for row in body)


def _has_names(table: list[Row]) -> bool:
    """Stricter than `is_header`: the items of a first basket come again in any column."""
    names = [cell for cell in table[0] if cell]
    below = {cell for row in table[1:] for cell in row}
    covers = used_width(table[0]) >= sorted(map(used_width, table))[(len(table) - 1) * 9 // 10]
    return covers and is_header(table) and 4 * sum(name in below and not is_number(name) for name in names) < len(names)


def _is_cross(table: list[Row], has_names: bool) -> bool:
    first, body = table[0], table[1:]
    marks = {cell for row in body for cell in row[1:]}
    if not body:
        return not first[0]  # a header with an empty corner, over no objects
    if not marks or not all(is_cross(mark) is not None for mark in marks):
        return False
    if not has_names and not all(len(row) == len(first) for row in body):
        return False  # baskets of the items x and y, say
    if marks == {""}:
        return not first[0]
    # Under two names, a column of marks beside any other may as well be pairs or a table.
    is_narrow = used_width(first) <= 2 and first[0] and _object_column_in_cross(body)
    is_binary = marks <= {"0", "1"} and all(is_cross(cell) is not None for cell in first[1:])
    is_named = has_names or not first[0] or any(is_cross(cell) is None for cell in first[1:])
    return not is_narrow and (is_named or is_binary)


def _is_cross_with_a_slip(body: list[Row]) -> bool:
    """One or two stray cells among marks must be refused by their line, and not turn all blanks into attributes."""
    if len(body) < 4 or usual_width(body) < 4:
        return False
    others = ((at, cell) for row in body for at, cell in enumerate(row[1:], 1) if is_cross(cell) is None)
    strays = list(islice(others, 3))
    if not 0 < len(strays) <= 1 + (len(body) >= 20):
        return False
    return all(any(is_cross(row[at]) is not None for row in body if at < len(row) and row[at]) for at, _ in strays)


def _is_ragged(table: list[Row], has_names: bool) -> bool:
    """A few odd rows under a header are faults in a table, and so are not enough."""
    width = used_width(table[0]) if has_names else usual_width(table)
    odd = sum(len(row) < width or used_width(row) > width for row in table)
    if not has_names or not odd:
        return odd > 0
    regular = [row for row in table[1:] if len(row) >= width]
    has_figures = any(
        not is_number(name) and all(is_number(row[place]) for row in regular)
        for place, name in enumerate(table[0][:width])
    )
    return not (10 * odd <= len(table) or (has_figures and odd <= len(regular)))


def _are_padded_lists(body: list[Row]) -> bool:
    """Whether empty cells come only at the ends of rows, as when a spreadsheet has saved baskets."""
    return all(all(row[: used_width(row)]) for row in body) and any(used_width(row) < len(row) for row in body)


def _columns_share_values(body: list[Row]) -> bool:
    words = [{cell for row in body for cell in row[at : at + 1] if cell and not is_number(cell)} for at in (0, 1)]
    return len(set(map(used_width, body))) > 2 and 2 * len(words[0] & words[1]) > min(map(len, words))


def _ambiguous(name: object, reason: str, *layouts: str) -> AmbiguousTable:
    choices = "; ".join(f"--layout {layout} if {_CHOICES[layout]}" for layout in layouts)
    return AmbiguousTable(f"{name} {reason}, so its layout is ambiguous. Pass {choices}.")
