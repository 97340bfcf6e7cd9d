import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from graphres.tables.alignment import edit_distance
from graphres.tables.comparison import Comparer
from graphres.tables.features import CONTRAST, EQUAL, as_matrix
from graphres.tables.roles import infer_layout
from graphres.tables.table import Table

WORDS = st.text("abc", min_size=1, max_size=48)


def compared(task, left, right):
    table = Table.read(task, infer_layout(task.references, task.settings), whole=True)
    return Comparer.of(table.layout, table.dataset.frequencies).compare(table.records, np.array(left), np.array(right))


@numba.njit
def distance(x, y):
    return edit_distance(x, 0, len(x), y, 0, len(y), np.zeros(256, np.int64))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(WORDS, WORDS)
def test_edit_distance_agrees_with_rapidfuzz(a, b):
    x, y = (np.frombuffer(word.encode(), np.uint8).copy() for word in (a, b))
    assert distance(x, y) == OSA.distance(a, b)


@pytest.mark.parametrize(
    ("kind", "value", "alike", "unlike"),
    [
        ("given", "William", "Bill", "Walter"),
        ("given", "Margarethe", "M.", "T."),
        ("name", "Ольга", "Olga", "Irina"),
        ("text", "KDL-32M4000", "kdl32m4000", "XBR-55A900"),
        ("text", "Northern Institute of Technology", "NIT", "UCL"),
        ("firm", "Falkenrath International", "Falkenrath Intern.", "Moorcroft Bakeries"),
        ("date", "1984-03-09", "1984-09-03", "1991-11-25"),
        ("phone", "555-201-3344", "201-3344", "555-873-1200"),
        ("coordinate", "51.50722, -0.12751", "51.50751, -0.12770", "48.85660, 2.35220"),
    ],
)
def test_variants_are_alike_and_other_values_are_not(task_of, kind, value, alike, unlike):
    task = task_of(f"value\n{value}\n{alike}\n{unlike}", columns={"value": kind})
    near, far = compared(task, [0, 0], [1, 2]).fields["likeness"][:, 0]
    assert near > 0.6
    assert far < 0.3


@pytest.mark.parametrize(
    ("kind", "value", "slip", "contrast"),
    [
        ("given", "Daniel", "Danial", "David"),
        ("person", "Karl Voss Jr.", "Karl Vos Jr.", "Karl Voss Sr."),
        ("firm", "Harbour Growth Fund II", "Harbor Growth Fund II", "Harbour Growth Fund III"),
        ("text", "Tidal Survey 2019", "Tidal Survy 2019", "Tidal Survey 2021"),
        ("text", "Quillon cola 1.5 L", "Quilon cola 1500 ml", "Quillon cola 15 L"),
        ("text", "Quillon shirt blue XL", "Quillon shrit blue XL", "Quillon shirt red XL"),
        ("address", "12 Quay Road, Flat 3", "12 Qauy Rd, Flat 3", "12 Quay Road, Flat 4"),
        ("date", "1984-03-09", "1984-03-08", "1957-11-25"),
    ],
)
def test_a_typing_error_is_not_a_contrast(task_of, kind, value, slip, contrast):
    task = task_of(f"value\n{value}\n{slip}\n{contrast}", columns={"value": kind})
    assert (compared(task, [0, 0], [1, 2]).levels == CONTRAST).any(axis=1).tolist() == [False, True]


def test_numbers_are_close_when_few_lie_between_them(task_of):
    task = task_of("price\n$199.99\n200\n15\n" + "\n".join(f"{at * 1.7:.2f}" for at in range(200)))
    near, far = compared(task, [0, 0], [1, 2]).fields["likeness"][:, 0]
    assert near > 0.6
    assert far < 0.1


def test_swapped_fields_still_agree(task_of):
    fields = compared(task_of("first|last\nMarta|Quill\nQuill|Marta\nOwen|Pryce"), [0], [1]).fields
    assert (fields["likeness"] > 0.9).all()


def test_the_order_of_a_pair_means_nothing(task_of):
    task = task_of("name|street\nDr Marta A. Quill|12 Larch Street\nMartha Quil|12 Larch\nOwen Pryce|3 Mill Lane")
    levels, fields, rows, _ = compared(task, [0, 1], [1, 0])
    for one_way, other_way in (levels, as_matrix(fields), as_matrix(rows)):
        assert one_way == pytest.approx(other_way, abs=0.01)


def test_rows_beyond_the_limits_are_cut_and_not_overrun(task_of):
    row = "|".join(" ".join(f"w{column}x{at}y" for at in range(200)) for column in range(12))
    task = task_of("|".join(f"c{column}" for column in range(12)) + f"\n{row}\n{row}")
    assert compared(task, [0], [1]).levels[0, 0] == EQUAL
