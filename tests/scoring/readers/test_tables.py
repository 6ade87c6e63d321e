import pytest

from scoring import InputError, Scorer
from scoring.readers.outputs import read_output
from scoring.readers.testset import read_test_set
from tests.files import TABLE_AS, table_file, text_file

IDS = [f"item-{number}" for number in range(12)]
LABELS = ["NA", "None", "yes, quite", "no"] * 3
NUMBERS = [number * 0.25 - 1.125 for number in range(12)]


def gold(values, kind, ids=IDS):
    rows = [("id", "label"), *zip(ids, values, strict=True)]
    return read_test_set([table_file("gold.csv", rows)], kind=kind)


@pytest.mark.parametrize("save", TABLE_AS.values(), ids=TABLE_AS)
def test_labels_with_ids_may_be_saved_in_any_way(save):
    rows = [("id", "label"), *zip(IDS, LABELS, strict=True)]
    assert read_output(save(rows), gold(["x"] * 12, "classification")).lines == LABELS
    test_set = read_test_set([save(rows)], kind="classification")
    assert dict(zip(test_set.item_ids, test_set.references[0], strict=True)) == dict(rows[1:])


@pytest.mark.parametrize("save", TABLE_AS.values(), ids=TABLE_AS)
def test_numbers_may_be_saved_in_any_way(save):
    file = save([("id", "score"), *zip(IDS, NUMBERS, strict=True)])
    assert list(map(float, read_output(file, gold([1] * 12, "regression")).lines)) == NUMBERS


@pytest.mark.parametrize(
    "lines",
    [
        NUMBERS,
        ["score", *NUMBERS],
        [str(number).replace(".", ",") for number in NUMBERS],
        [str(number).replace("-", "−") for number in NUMBERS],
        [f"{at}\t{number}" for at, number in enumerate(NUMBERS)][::-1],
        [f"{at},{number}" for at, number in enumerate(NUMBERS, 1)][::-1],
        [",0", *(f"{at},{number}" for at, number in enumerate(NUMBERS))],
    ],
)
def test_numbers_by_position_or_row_number(lines):
    test_set = read_test_set([text_file("gold.txt", range(12))], kind="regression")
    assert list(map(float, read_output(text_file("out.csv", lines), test_set).lines)) == NUMBERS


def test_ids_that_became_floats_still_match():
    rows = [("id", "label"), *((f"{100 + at}.0", label) for at, label in enumerate(LABELS))]
    test_set = gold(LABELS, "classification", range(100, 112))
    assert read_output(table_file("out.csv", rows), test_set).lines == LABELS


def test_bare_quotation_marks_in_a_tsv_are_text():
    texts = ['"Go," she said', 'an "open quote', "plain"]
    file = text_file("out.tsv", ["id\ttranslation", *(f"{at}\t{t}" for at, t in enumerate(texts))])
    assert read_output(file, read_test_set([text_file("ref.txt", "abc")])).lines == texts


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("id", "a", "b"), *((key, 1, 2) for key in IDS)], "may hold the output: 'a', 'b'"),
        ([("id", "score"), *((key, 1) for key in IDS[1:])], "id 'item-0' is missing"),
        ([("id", "score"), *((key, 1) for key in [*IDS, IDS[3]])], "id 'item-3' is repeated"),
        ([("id", "score"), *((key, 1) for key in [*IDS, "Total"])], "'Total' is not in the test"),
        ([("id",), *((number,) for number in range(12))], "only column is that of the ids"),
    ],
)
def test_an_unclear_table_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        read_output(table_file("out.csv", rows), gold(NUMBERS, "regression"))


def test_a_bad_value_is_named_by_its_id():
    test_set = gold(NUMBERS, "regression")
    rows = [("id", "score"), *((key, "n/a" if key == "item-4" else 1) for key in IDS[::-1])]
    lines = read_output(table_file("out.csv", rows), test_set).lines
    with pytest.raises(InputError, match="id 'item-4' is not a number: 'n/a'"):
        Scorer(test_set.references, ["rmse"], ids=test_set.item_ids).check(lines)


def test_a_label_is_the_same_in_either_normal_form():
    assert Scorer([["é", "a"]], ["accuracy"]).score(["e\u0301", "a"])["accuracy"].value == 100


def test_further_columns_give_subsets():
    rows = [("id", "label", "fold"), *((key, "x", at % 2) for at, key in enumerate(IDS))]
    subsets = table_file("s.csv", [("id", "genre"), *((key, key[-1]) for key in IDS[::-1])])
    test_set = read_test_set([table_file("g.csv", rows)], subsets=subsets, kind="classification")
    assert test_set.rows("fold=1").tolist() == [1, 3, 5, 7, 9, 11]
    assert test_set.rows("genre=0").tolist() == [0, 10]
