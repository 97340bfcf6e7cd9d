"""Relatives are listed as such, and strangers are not."""

import polars as pl
import pytest
from small_tables import table

import graphres
from graphres.commands import cache
from graphres.commands.related import relatives_of

FAMILIES = {
    "people": (
        """a|Edith Oyelaran|1968-02-14|41 Weir Walk|555-311-8841
           b|Samuel Oyelaran|1999-10-03|41 Weir Walk|555-311-8841
           a|Edith Oyelaran|1968-02-14|41 Weir Walk|""",
        "they share the surname, address and phone, and differ in given name and birth date",
    ),
    "firms": (
        """a|Corvane Growth Fund II LP|1 Exchange Square|555-320-1000
           b|Corvane Growth Fund III LP|1 Exchange Square|555-320-1000
           a|Corvane Growth Fund II|1 Exchange Sq|555-320-1000""",
        "they share the address, phone and stem of the name, and differ in the rest of the name",
    ),
    "papers": (
        """a|Reed beds after fire|Una Brandvold; Tom Vesely|Marsh Review|2015|3-17
           b|Counting bitterns by ear|Una Brandvold; Tom Vesely|Marsh Review|2015|40-52
           a|Reed beds after fire.|Una Brandvold; Tom Vesely|Marsh Review|2015|3-17""",
        "they share the authors, journal and year, and differ in title and pages",
    ),
}


@pytest.mark.parametrize("subject", FAMILIES)
def test_relatives_are_explained_and_exported(subject, name):
    own, sentence = FAMILIES[subject]
    rows = table(subject, 80, own).drop("entity").with_columns(id=pl.int_range(pl.len()).cast(str))
    entities = graphres.resolve(rows, dataset=name).entities
    assert str(graphres.explain("0", "1", dataset=name).relation) == f"related, but not the same: {sentence}"
    assert graphres.explain("0", "5", dataset=name).relation is None
    found = graphres.export(dataset=name, related=True)
    assert [set(pair) for pair in found.select("entity", "related_entity").rows()] == [{entities["0"], entities["1"]}]
    one = cache.read(name, None, lambda editor: relatives_of(editor, entities["1"]))
    assert one.select("entity", "related_entity").rows() == [(entities["1"], entities["0"])]
    assert one["relation"][0].endswith(sentence)


def test_a_dataset_without_compared_columns_says_so(world, name):
    graphres.resolve(world.ids, systems=world.systems, dataset=name)
    with pytest.raises(graphres.InputError, match="--related needs"):
        graphres.export(dataset=name, related=True)
