"""A scale for a column that was given none, judged by its name and by a sample of its rows."""

import re
from collections import Counter

import numpy as np

from ...data.crosses import TICKS, X_MARKS, is_cross
from ...data.missing import is_missing
from ..tables.table import Table
from . import labels
from .columns import Column
from .cuts import DAY, quantile_cuts, rounded_cuts
from .document import Spec
from .values import truth_values

FEW_VALUES = 30

_FEW_INTEGERS, _FEW_FRACTIONS = 12, 4  # up to here, each number is an attribute
_MANY_VALUES, _TOP_VALUES = 1000, 100
_WORD_BOUND = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_ID_WORDS = {"id", "uuid", "guid", "key", "code", "sku", "isbn", "zip", "zipcode", "postcode", "phone"}
_NAME_WORDS = {"name", "title", "label", "object", "index", "no", "nr"}
_LONGEST_SPANS = {"hour": 2, "day": 31, "month": 2 * 366, "year": 30 * 366}  # in days


def says_id(name: str) -> bool:
    """Whether a header is like `PassengerId` or `zip_code`, whose numbers are no amounts."""
    return _last_word(name) in _ID_WORDS


def may_name_objects(table: Table, column: int) -> bool:
    name = table.names[column]
    return says_id(name) or _last_word(name) in _NAME_WORDS or (table.has_header and column == 0 in table.unnamed)


def propose(column: Column, is_first: bool) -> tuple[Spec, str]:
    """The scale and, if that is `skip`, why: `empty`, `unique`, `index`, `id` or `varied`. Collective."""
    if column.is_parsed:
        return _for_numbers(column)
    sample, kind = column.sample, column.kind
    n_filled, n_distinct = sample.total(), len(sample)
    if not sample:
        return {"scale": "skip"}, "empty"
    is_unique = 10 * n_distinct >= 9 * n_filled and n_filled > 1
    if is_unique and may_name_objects(column.table, column.number) and not _has_fractions(column):
        return {"scale": "skip"}, "unique"
    if column.table.options.columns is None and not column.table.beside_index([column.number]):
        return {"scale": "skip"}, "index"
    are_crosses = sample.keys() <= TICKS or sample.keys() <= X_MARKS or truth_values(sample)
    if are_crosses and all(map(is_cross, sample)) and _has_blanks(column):
        return {"scale": "boolean"}, ""
    if values := truth_values(sample):
        return ({"scale": "nominal"} if values == ["0", "1"] else {"scale": "dichotomic", "values": values}), ""
    if column.declared == "nominal":
        return {"scale": "nominal"}, ""
    if kind == "date":
        return {"scale": "dates", "by": period_for(column, None)}, ""
    has_words = n_distinct <= FEW_VALUES and not all(column.notation.fits(c) or is_missing(c) for c in sample)
    if kind == "number" and not has_words and not says_id(column.name):
        return _for_numbers(column)
    if column.declared == "list" or _are_lists(sample):
        return {"scale": "list"}, ""
    if 2 * n_distinct > min(n_filled, 2 * FEW_VALUES) and n_distinct > 2 and _is_prose(sample):
        return {"scale": "terms"}, ""
    if is_unique and (n_filled > FEW_VALUES or (is_first and n_distinct == n_filled > 3)):
        return {"scale": "skip"}, "unique"
    if n_distinct > FEW_VALUES and 2 * n_distinct > n_filled:
        return {"scale": "skip"}, "varied"
    if n_distinct > _MANY_VALUES:
        return ({"scale": "skip"}, "id") if says_id(column.name) else ({"scale": "nominal", "top": _TOP_VALUES}, "")
    return {"scale": "nominal"}, ""


def period_for(column: Column, date_order: str | None) -> str:
    """The shortest period of which the dates span no more than about thirty. Collective."""
    seconds = column.sampled_measures(column.date_order(date_order), True)
    days = np.ptp(seconds) / DAY if len(seconds) else 0
    if days <= _LONGEST_SPANS["hour"] and not (seconds % DAY).any():
        return "day"
    return next((period for period, most in _LONGEST_SPANS.items() if days <= most), "decade")


def _for_numbers(column: Column) -> tuple[Spec, str]:
    numbers = column.sampled_measures()
    if not len(numbers):
        return {"scale": "skip"}, "empty"
    n_distinct, are_whole = 1 + np.count_nonzero(np.diff(numbers)), np.array_equal(np.floor(numbers), numbers)
    is_running = are_whole and n_distinct == len(numbers) and numbers[-1] - numbers[0] < column.n_rows
    if is_running and (len(numbers) > 200 or (len(numbers) > _FEW_INTEGERS and numbers[0] in (0, 1))):
        return {"scale": "skip"}, "unique"
    if not column.is_parsed and n_distinct <= (_FEW_INTEGERS if are_whole else _FEW_FRACTIONS):
        return {"scale": "nominal"}, ""
    return {"scale": "bins", "cuts": rounded_cuts(numbers, quantile_cuts(numbers, 4))}, ""


def _last_word(name: str) -> str:
    return _WORD_BOUND.sub(" ", name).strip().rpartition(" ")[2].casefold()


def _has_fractions(column: Column) -> bool:
    return column.kind == "number" and any("." in cell or "," in cell for cell in column.sample)


def _has_blanks(column: Column) -> bool:
    return bool(column.team.total(any("" in cells.values for cells in column.cells())))


def _are_lists(sample: Counter[str]) -> bool:
    """Lists share their elements. `Paris, France` is none, as each part keeps its place."""
    cells = [cell for cell, _ in sample.most_common(2000)]
    if all(map(labels.is_bracketed, cells)):
        return True
    separator = labels.commonest_separator(cells)
    lists = [labels.elements(cell, separator) for cell in cells]
    counts = Counter(element for some in lists for element in some)
    firsts, later = {some[0] for some in lists if some}, {element for some in lists for element in some[1:]}
    is_shared = 4 * len(counts) <= 3 * counts.total() and 10 * sum(len(some) > 1 for some in lists) >= len(lists)
    return is_shared and bool(later) and (separator != "," or 4 * len(firsts & later) >= min(len(firsts), len(later)))


def _is_prose(sample: Counter[str]) -> bool:
    cells, terms = list(sample)[:: len(sample) // 500 + 1], labels.term_labeller(())
    return sum(len(terms(cell) or ()) for cell in cells if " " in cell or not cell.isascii()) >= 5 * len(cells)
