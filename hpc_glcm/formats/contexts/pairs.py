"""Tables with a row for each cross: an object and one of its attributes. Objects are numbered as they first appear."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
import pyarrow as pa

from hpc_glcm_kernels.arrays import Ids, Ragged

from ...data.crosses import rows_of_pairs
from ...data.names import listed, quoted
from ...data.share import ContextShare, chunk_entries
from ...errors import InputError
from ...parallel.job import Job
from ...parallel.spool import Spool
from ..cells import csv_cell
from ..pieces import Pieces, Run, share_of_runs
from ..read_options import ReadOptions
from ..tables.grid import Grid
from ..tables.headings import is_number, title_length
from ..tables.table import Table
from ..tables.totals import refuse_total
from .lines import CSV_FORBIDDEN, joined
from .numbering import number_attributes
from .output import Output

_OF_OBJECTS = "object|obj|transaction|tid|order|basket|invoice|receipt|customer|user|member|session|document|doc"
_OF_ITEMS = "attribute|attr|item|product|article|sku|term|tag|feature|property"
_OBJECT_WORD, _ITEM_WORD, _HEADER_WORD = (
    re.compile(rf"(?i)(\w*[ _-])?({words})s?([ _-]?(id|no|name))?")
    for words in (_OF_OBJECTS, _OF_ITEMS, f"{_OF_OBJECTS}|{_OF_ITEMS}|name|id|key|value")
)


def read(grid: Grid, job: Job, options: ReadOptions) -> ContextShare:
    table = Table(grid, job, options, options.header if options.header is not None else _has_header(grid))
    objects: dict[str, int] = defaultdict(count().__next__)
    items: dict[str, int] = defaultdict(count().__next__)
    pieces, new_objects, columns = Pieces(job), [], _two_columns(table)
    for order, n_rows, (owners, cells), _ in table.encoded(columns, []) if columns else ():
        if "" in owners.values:
            row = int(np.argmax(np.array([not name for name in owners.values])[owners.codes]))
            raise grid.error(order, row, f"this row names no object in column {quoted(table.names[columns[0]])}.")
        new_objects.append((order, [name for name in owners.values if name not in objects]))
        numbered = (_numbers(objects, owners.values)[owners.codes], _numbers(items, cells.values)[cells.codes])
        pieces.add(order, n_rows, numbered)
    refuse_total(table, pieces.sizes, columns[:1])
    everyones = sorted(batch for theirs in job.team.allgather(new_objects) for batch in theirs)
    place = dict(zip(dict.fromkeys(name for _, names in everyones for name in names), count()))
    attributes, item_numbers = number_attributes(list(items), job.team, table.name)
    span = max(min(len(place) * chunk_entries(job.memory) // (pieces.number() + 1), len(place) // job.team.size), 1)
    spool = _by_span(pieces, _numbers(place, list(objects)), item_numbers, len(attributes), span, job)

    names, rows_by_span, supports = list(place), Pieces(job), np.zeros(len(attributes), np.int64)
    firsts = range(0, len(names), span)[job.team.rank :: job.team.size]
    for first in firsts:
        pairs = np.concatenate([np.empty((0, 2), np.uint32), *(part for (part,) in spool.drain(first // span))])
        rows = rows_of_pairs(pairs[:, 0] - first, pairs[:, 1], min(span, len(names) - first))
        supports += np.bincount(rows.values, minlength=len(attributes))
        rows_by_span.add(first, rows.n_rows, rows)

    def runs() -> Iterator[Run]:
        for first, arrays in rows_by_span:
            yield Run(first, Ragged(*arrays), partial(names.__getitem__, slice(first, first + span)))

    about = {**table.about, "layout": "pairs"}
    if table.has_header and columns:
        about["notes"].append("objects from {}, items from {}".format(*(quoted(table.names[c]) for c in columns)))
    return share_of_runs(attributes, job.team.allreduce(supports), rows_by_span.number(), runs, True, about, job)


def write(output: Output) -> None:
    """An object with no attribute gets a row with an empty cell."""
    names = output.share.object_names() or ()
    if len(set(names)) < len(names):
        twice = quoted(Counter(names).most_common(1)[0][0])
        raise InputError(f"{output.path}: pairs can't tell apart the objects named {twice}. Write a cross table.")
    cells = [*map(csv_cell, output.items(CSV_FORBIDDEN)), ""]
    spelt = pa.array(cells, pa.large_string())

    def blocks() -> Iterator[tuple[int, bytes]]:
        for first, rows, names in output.named_chunks(rf"{CSV_FORBIDDEN}|^\Z"):
            output.check_last_name(first, names)
            items = np.insert(rows.values, rows.offsets[:-1][rows.lengths == 0], len(cells) - 1)
            owners = len(cells) + np.repeat(np.arange(rows.n_rows), np.maximum(rows.lengths, 1))
            pairs = Ragged(2 * np.arange(len(items) + 1), np.column_stack([owners, items]).ravel())
            yield first, joined(pairs, pa.concat_arrays([spelt, pa.array(map(csv_cell, names), spelt.type)]), ",")

    output.write_text("object,attribute\n", blocks())
    output.note_what_lists_lose(0, has_names=True)


def _numbers(numbers: dict[str, int], names: list[str]) -> Ids:
    return np.fromiter(map(numbers.__getitem__, names), np.uint32, len(names))


def _by_span(pieces: Pieces, objects: Ids, items: Ids, blank: int, span: int, job: Job) -> Spool:
    """Send each pair to the rank that has its object's span of numbers, which files it under that span."""
    team, spool, mine = job.team, Spool(job.memory // 4), pieces.drain()
    while team.total((piece := next(mine, None)) is not None):
        pairs = np.column_stack([objects[piece[1][0]], items[piece[1][1]]]) if piece else np.empty((0, 2), np.uint32)
        pairs = pairs[pairs[:, 1] != blank]
        homes = pairs[:, 0] // span % team.size
        pairs, _ = team.exchange(pairs[np.argsort(homes, kind="stable")], np.bincount(homes, minlength=team.size))
        pairs = pairs[np.argsort(pairs[:, 0] // span, kind="stable")]
        spans, starts = np.unique(pairs[:, 0] // span, return_index=True)
        for key, part in zip(spans.tolist(), np.split(pairs, starts[1:]), strict=False):
            spool.append([part], key)
    return spool


def _two_columns(table: Table) -> list[int]:
    columns = table.chosen()
    if table.options.objects is not None:
        objects = table.find(table.options.objects, "--objects")
        columns = [objects, *(column for column in columns if column != objects)]
    if len(columns) == 3 and table.options.columns is None:
        columns = table.beside_index(columns)
    if len(columns) != 2 and table.names:
        raise InputError(
            f"{table.name}: pairs take two columns, and it has {listed(table.names[column] for column in columns)}. "
            "Pass --columns OBJECT,ITEM."
        )
    is_chosen = table.options.columns is not None or table.options.objects is not None
    names = [table.names[column] for column in columns]
    if names and not is_chosen and _ITEM_WORD.fullmatch(names[0]) and _OBJECT_WORD.fullmatch(names[1]):
        return columns[::-1]
    return columns


def _has_header(grid: Grid) -> bool | None:
    """A first pair is easily taken for a header, so one that shows neither is refused."""
    rows = grid.rows[title_length(grid.rows) :]
    if grid.kinds is not None or not rows or sum(map(bool, rows[0])) > 2:
        return None
    places = [place for place, cell in enumerate(rows[0]) if cell]
    columns = [(rows[0][at], [row[at] for row in rows[1:] if at < len(row)]) for at in places]
    if len(columns) < 2 or any(first in below or is_number(first) for first, below in columns):
        return False
    if any(_HEADER_WORD.fullmatch(first) for first, _ in columns):
        return True
    shapes = [(re.sub(r"\d+", "0", first), {re.sub(r"\d+", "0", cell) for cell in below}) for first, below in columns]
    if len(rows) == 1 or any(first in below for first, below in shapes):
        return False
    if any(len(below) == 1 and "0" in min(below) for _, below in shapes):
        return True
    if all(10 * sum(n == 1 for n in Counter(below).values()) <= len(below) for _, below in columns):
        return True  # nearly every other object and item comes again
    raise InputError(f"{grid.name}: {listed(rows[0])} could be a header or a pair. Pass --header or --no-header.")
