import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hpc_glcm import Context, InputError
from hpc_glcm.data.context import as_context
from hpc_glcm.data.names import natural_order


def test_items_are_strings_in_natural_order_and_count_once():
    context = Context.from_transactions([[10, 2, 2], [], ("007", 7, None, float("nan")), {"a10", "a2"}])
    assert context.attributes == ["2", "007", "7", "10", "a2", "a10"]
    assert context.to_transactions() == [["2", "10"], [], ["007", "7"], ["a2", "a10"]]
    assert context.supports.tolist() == [1] * 6
    assert context.objects is None


def test_numbers_keep_their_order_among_other_names():
    numbers = ["10", "9", "009", "0", "00", "100", "09"]
    assert natural_order(numbers) == natural_order([*numbers, "x"])[:-1] == ["0", "00", "009", "09", "9", "10", "100"]


def test_a_dict_or_a_series_of_crosses_gives_the_names_that_are_crossed():
    rows = [{"a": True, "b": False}, pd.Series({"a": None, "b": "x"}), pd.Series({"first": "c"}), pd.Series([0, 1])]
    assert Context.from_transactions(rows).to_transactions() == [["a"], ["b"], ["c"], ["0", "1"]]
    assert Context.from_transactions([dict.fromkeys("aba")]).to_transactions() == [["a", "b"]]
    with pytest.raises(InputError, match=r"'colour' holds 'red'.*hg\.scale"):
        Context.from_transactions([{"colour": "red"}])


def test_a_dict_names_its_objects():
    context = as_context({"oak": ["tree"], "rose": ["flower"]})
    assert (context.objects, context.attributes) == (["oak", "rose"], ["flower", "tree"])


@pytest.mark.parametrize(("shape", "fill"), [((40, 9), 0.3), ((50, 30), 0.02), ((0, 3), 0.3), ((3, 0), 0.3)])
def test_every_form_of_a_matrix_gives_the_same_rows(shape, fill):
    crosses = np.random.default_rng(1).random(shape) < fill
    expected = [np.flatnonzero(row).tolist() for row in crosses]
    frame = pd.DataFrame(crosses)
    forms = [crosses, np.asfortranarray(crosses * 1), np.where(crosses, 1, np.nan), np.where(crosses, "X", "")]
    forms += [sparse.csr_array(crosses), sparse.csc_matrix(crosses * 1.0), frame, frame.astype("boolean")]
    forms += [frame.astype(pd.SparseDtype(bool, blank)) for blank in (False, True)]
    forms += [pd.DataFrame(np.where(crosses, "yes", None)), frame.astype("category")]
    for form in forms:
        assert as_context(form).rows.to_lists() == expected


def test_a_stored_zero_is_no_cross():
    matrix = sparse.csr_array(([1, 0, 1], [2, 0, 1], [0, 2, 3]), shape=(2, 3))
    assert Context.from_matrix(matrix, "abc").to_transactions() == [["c"], ["b"]]


def test_a_frame_comes_back_unchanged():
    frame = pd.DataFrame({"z": [True, False], "a": [True, True]}, index=["one", "one"])
    assert Context.from_frame(frame).to_frame().equals(frame)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame({"a": [1, 0], "age": [1, 30]}), "'age' holds '30'"),
        (pd.DataFrame({"a": [True], "colour": ["red"]}), "hg.scale"),
        (pd.DataFrame([[1, 1]], columns=["a", "a"]), "two attributes are named 'a'"),
        (sparse.csr_array([[0, 2]]), "'1' holds '2'"),
        (["milk", "bread"], "list of items"),
        (np.zeros((2, 2, 2)), "2 dimensions"),
        (pd.DataFrame({"items": [["a"], ["b"]]}), r"pass frame\['items'\]"),
        (pd.DataFrame({"order": [1, 1], "item": ["a", "b"]}).groupby("order")["item"], "not a Series"),
        ([(frozenset("ab"), 2)], "not a frozenset"),
        (io.StringIO("a b\n"), "pass the path"),
        (7, "can't make a context"),
    ],
)
def test_what_is_no_context_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        as_context(data)


def test_lists_that_may_be_a_matrix_are_items_with_a_warning():
    with pytest.warns(UserWarning, match="numpy.array"):
        assert as_context([[1, 0, 1], [1, 1, 1]]).to_transactions() == [["0", "1"], ["1"]]
