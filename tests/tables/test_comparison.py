import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from graphres.tables.comparison import LIKENESS
from graphres.tables.layout import infer_layout
from graphres.tables.table import Table
from graphres.tables.words import edit_likeness

WORDS = st.text("abc", min_size=1, max_size=48)


def compared(task, left, right):
    table = Table.read(task.references, task.settings, infer_layout(task.references, task.settings.columns), None)
    return table.comparer.compare(table.records, np.array(left), np.array(right))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(WORDS, WORDS)
def test_edit_likeness_agrees_with_rapidfuzz(a, b):
    x, y = (np.frombuffer(word.encode(), np.uint8).copy() for word in (a, b))
    found = edit_likeness(x, 0, len(x), y, 0, len(y), np.zeros(256, np.int64))
    assert found == pytest.approx(max(0, 1 - 2 * OSA.distance(a, b) / max(len(a), len(b))))


@pytest.mark.parametrize(
    ("kind", "value", "alike", "unlike"),
    [
        ("name", "William", "Bill", "Walter"),
        ("name", "Margarethe", "M.", "T."),
        ("name", "Ольга", "Olga", "Irina"),
        ("text", "KDL-32M4000", "kdl32m4000", "XBR-55A900"),
        ("text", "Northern Institute of Technology", "NIT", "UCL"),
        ("firm", "Falkenrath International", "Falkenrath Intern.", "Moorcroft Bakeries"),
        ("date", "1984-03-09", "1984-09-03", "1991-11-25"),
        ("phone", "555-201-3344", "201-3344", "555-873-1200"),
        ("coordinate", "51.50722", "51.50801", "48.85660"),
    ],
)
def test_variants_are_alike_and_other_values_are_not(task_of, kind, value, alike, unlike):
    task = task_of(f"value\n{value}\n{alike}\n{unlike}", columns={"value": kind})
    near, far = compared(task, [0, 0], [1, 2]).fields[:, 0, LIKENESS] / 250
    assert near > 0.6
    assert far < 0.3


def test_numbers_are_close_when_few_lie_between_them(task_of):
    task = task_of("price\n$199.99\n200\n15\n" + "\n".join(f"{at * 1.7:.2f}" for at in range(200)))
    near, far = compared(task, [0, 0], [1, 2]).fields[:, 0, LIKENESS] / 250
    assert near > 0.6
    assert far < 0.1


def test_swapped_fields_still_agree(task_of):
    fields = compared(task_of("first|last\nMarta|Quill\nQuill|Marta\nOwen|Pryce"), [0], [1]).fields
    assert (fields[0, :, LIKENESS] == 250).all()


def test_the_order_of_a_pair_means_nothing(task_of):
    task = task_of("name|street\nDr Marta A. Quill|12 Larch Street\nMartha Quil|12 Larch\nOwen Pryce|3 Mill Lane")
    measures = compared(task, [0, 1], [1, 0]).measures.astype(int)
    assert np.abs(measures[0] - measures[1]).max() <= 1


def test_rows_beyond_the_limits_are_cut_and_not_overrun(task_of):
    row = "|".join(" ".join(f"w{column}x{at}y" for at in range(200)) for column in range(12))
    task = task_of("|".join(f"c{column}" for column in range(12)) + f"\n{row}\n{row}")
    assert compared(task, [0], [1]).measures[0, 0] == 100
