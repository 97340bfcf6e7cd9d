"""Nothing is overwritten or forgotten unasked."""

from pathlib import Path

import polars as pl
import pytest

import graphres

CRM = """id,name,email,phone,city
1,Edda Voss,edda.voss@example.com,555-0131,Perth
2,Milo Achterberg,milo.a@example.org,555-0264,Cork
3,Edda Voss,edda.voss@example.com,555-0131,Perth
4,Rufus Okoye,r.okoye@example.net,555-0798,Graz
"""
SHOP = """id,name,email,phone,city
1,Yara Lindgren,yara@example.com,555-0405,Turku
2,Rufus Okoye,r.okoye@example.net,555-0798,Graz
"""
SHOP_DATABASE = Path(__file__).parents[2] / "examples" / "shop.sqlite"
WEB = "id,name,email,phone,city\n7,Milo Achterberg,milo.a@example.org,555-0264,Cork\n8,Ines Duarte,,555-0666,Faro\n"


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def row(name):
    return lambda key: graphres.export(dataset=name).filter(id=key).row(0, named=True)


@pytest.fixture
def decided(name):
    return lambda: graphres.export(dataset=name, decisions=True).select("left", "right", "same", "note").rows()


def test_other_peoples_ids_overwrite_nobody_and_can_be_a_new_source(name, file, now, row, decided):
    graphres.resolve(file("crm.csv", CRM), dataset=name)
    graphres.same("1", "3", note="rang", dataset=name)
    before = now()
    with pytest.raises(graphres.InputError, match="(?s)2 records.*Edda Voss.*Yara Lindgren.*--into shop"):
        graphres.add(file("shop.csv", SHOP), dataset=name)
    assert now() == before
    changes = graphres.add(file("shop.csv", SHOP), into="shop", dataset=name).changes
    assert (changes.added, changes.updated) == (2, 0)
    assert {key: now()[f"crm:{key}"] for key in before} == before and now()["shop:2"] == before["4"]
    assert row("crm:1")["name"] == "Edda Voss" and decided() == [("crm:1", "crm:3", True, "rang")]
    after = now()
    moves = graphres.export(dataset=name, changes=True).select("id", "new_entity")
    assert dict(moves.rows()) == after | dict.fromkeys(before)
    again = graphres.resolve([file("crm.csv", CRM), file("shop.csv", SHOP)], dataset=name)
    assert again.entities == after and str(again.changes) == "nothing"


def test_an_agreed_overwrite_is_counted(name, file, row):
    graphres.resolve(file("crm.csv", CRM), dataset=name)
    changes = graphres.add(file("shop.csv", SHOP), dataset=name, yes=True).changes
    assert "references updated: 2" in str(changes) and row("1")["name"] == "Yara Lindgren"


def test_an_update_changes_only_its_own_columns(name, file, row):
    graphres.resolve(file("crm.csv", CRM), dataset=name, block="city", roles={"email": "identifies"})
    for update in (
        "id,phone\n2,555-0999\n",
        "id,name\n2,Milo Berg-Achterberg\n",
        "ID,Name,Email\n2,Emma Stone,milo.a@example.org\n",
        "id,phone,email,city\n2,555-0888,new@example.com,Linz\n",
    ):
        before, given = row("2"), pl.read_csv(update.encode(), infer_schema=False).rename(str.lower).row(0, named=True)
        assert graphres.add(file("fix.csv", update), dataset=name).changes.updated == 1, update
        assert row("2") | {"confidence": 0} == before | given | {"confidence": 0}
        assert graphres.add(file("fix.csv", update), dataset=name).changes.updated == 0, update


def test_each_file_of_an_update_has_its_own_columns(name, file, row):
    graphres.resolve(file("crm.csv", CRM), dataset=name)
    graphres.add([file("a.csv", "id,phone\n2,555-0999\n"), file("b.csv", "id,city,phone\n4,Linz,\n")], dataset=name)
    assert [(row(key)["phone"], row(key)["city"]) for key in "24"] == [("555-0999", "Cork"), (None, "Linz")]


def test_an_updated_paper_keeps_no_former_author(name, file, now):
    papers = "id,title,authors\np1,Tides,Edda Voss; Rufus Okoye\np2,Reefs,Edda Voss; Ines Duarte\n"
    graphres.resolve(file("papers.csv", papers), mentions="authors", dataset=name)
    assert graphres.add(file("fix.csv", "id,authors\np1,Edda Voss\n"), dataset=name).changes.removed == 1
    assert graphres.export(dataset=name).select("id", "title").rows()[0] == ("p1#1", "Tides") and len(now()) == 3


def test_a_new_record_needs_its_block(name, file):
    graphres.resolve(file("crm.csv", CRM), dataset=name, block="city")
    with pytest.raises(graphres.InputError, match="lacks the block column"):
        graphres.add(file("more.csv", "id,name\n2,Milo Achterberg\n9,Ines Duarte\n"), dataset=name)


def test_a_delta_file_asks_for_its_source(name, file, row, now):
    graphres.resolve([file("crm.csv", CRM), file("shop.csv", SHOP)], dataset=name)
    for called in ("crm_2031-03-09.csv", "20310309.csv", "export.csv"):
        delta = file(called, "id,name,email,city\n2,Milo Achterberg,milo@example.com,Linz\n")
        with pytest.raises(graphres.InputError, match="Which source.*'crm', 'shop'.*--into"):
            graphres.add(delta, dataset=name, yes=True)
    assert graphres.add(delta, into="CRM", dataset=name).changes.updated == 1
    assert (row("crm:2")["city"], row("crm:2")["phone"], len(now())) == ("Linz", "555-0264", 6)


def test_an_update_moves_no_row_to_another_source(name, file, row):
    graphres.resolve([file("crm.csv", CRM), file("web.csv", WEB)], dataset=name)
    graphres.add(file("monday.csv", "id,phone\n7,555-0999\n"), dataset=name)
    assert (row("7")["source"], row("7")["phone"]) == ("web", "555-0999")
    added = graphres.add(file("fair.csv", "id,name\n20,Tova Brandt\n"), dataset=name)
    assert row("20")["source"] == "fair" and "new source 'fair'" in added.notices[0]


def without_ids(text):
    return "\n".join(line.partition(",")[2] for line in text.splitlines())


NO_IDS = without_ids(CRM)
REKEYED = {
    "a clashing id": ({"crm": CRM, "web": WEB}, {"crm": CRM, "web": WEB + "2,Tova Brandt,,,\n"}),
    "the clash gone": ({"crm": CRM, "web": WEB + "2,Tova Brandt,,,\n"}, {"crm": CRM, "web": WEB}),
    "a second source": ({"crm": CRM}, {"crm": CRM, "shop": SHOP}),
    "a renamed file": ({"crm": CRM, "shop": SHOP}, {"zcrm": CRM, "shop": SHOP}),
    "a new column": ({"crm": NO_IDS}, {"crm": NO_IDS.replace("\n", ",x\n").replace("x", "tier", 1) + ",y"}),
    "a renamed column": ({"crm": NO_IDS}, {"crm": NO_IDS.replace("phone", "telephone")}),
    "a second file": ({"crm": NO_IDS}, {"crm": NO_IDS, "shop": without_ids(SHOP)}),
    "ids at last": ({"crm": NO_IDS}, {"crm": CRM}),
}


KEYED = {
    "by id": ({"crm": CRM}, {}),
    "by another column": ({"crm": CRM.replace("id,", "number,")}, {"id": "number"}),
    "by source and id": ({"crm": CRM, "shop": SHOP}, {}),
    "by contents": ({"crm": NO_IDS}, {}),
}


@pytest.mark.parametrize("case", KEYED)
def test_a_corrected_export_updates_the_references_that_it_names(name, file, case):
    inputs, options = KEYED[case]
    graphres.resolve([file(f"{source}.csv", text) for source, text in inputs.items()], dataset=name, **options)
    exported = graphres.export(dataset=name)
    corrected = exported.with_columns(pl.col("city").replace("Cork", "Linz"))
    for table in (corrected, exported.select("id", "entity", "city")):
        changes = graphres.add(file("corrected.csv", table.write_csv()), dataset=name).changes
        assert (changes.added, changes.updated) == (0, 1)
        expected = corrected if table is corrected else exported
        assert graphres.export(dataset=name).drop("confidence").equals(expected.drop("confidence"))


def test_ids_that_lost_their_leading_zeros_add_nothing_unasked(name, file, now):
    graphres.resolve(file("crm.csv", CRM.replace("\n2,", "\n002,")), dataset=name)
    with pytest.raises(graphres.InputError, match="new id '2'.*zeros in front"):
        graphres.add(file("fix.csv", "id,city\n2,Linz\n"), dataset=name)
    assert graphres.add(file("fix.csv", "id,city\n20,Linz\n"), dataset=name).changes.added == 1


@pytest.mark.parametrize("case", REKEYED)
def test_entity_ids_and_decisions_survive_a_change_of_keys(name, file, case, decided):
    files = ([file(f"{source}.csv", text) for source, text in inputs.items()] for inputs in REKEYED[case])
    keys = graphres.resolve(next(files), dataset=name).table["id"]
    graphres.different(keys[0], keys[2], note="twins", dataset=name)
    before = graphres.export(dataset=name)
    after = graphres.resolve(next(files), dataset=name, replace=case == "a renamed file")
    assert after.table["id"][0] != keys[0] and after.table["entity"][:4].equals(before["entity"][:4])
    assert decided() == [(*sorted(after.table["id"][[0, 2]]), False, "twins")]
    graphres.undo(*after.table["id"][[0, 2]], dataset=name)


def test_strangers_with_the_same_ids_inherit_no_decision(name, file):
    graphres.resolve([file("crm.csv", CRM), file("shop.csv", SHOP)], dataset=name)
    graphres.same("shop:1", "shop:2", dataset=name)
    others = [file("crm.csv", CRM), file("fair.csv", "id,name\n1,Tova Brandt\n2,Ines Duarte\n")]
    with pytest.raises(graphres.InputError, match="1 decision "):
        graphres.resolve(others, dataset=name, replace=True)


def test_renumbered_rows_take_no_decision_unasked(name, file):
    graphres.resolve(file("crm.csv", CRM), dataset=name)
    graphres.same("1", "2", dataset=name)
    with pytest.raises(graphres.InputError, match="decisions on 2 ids now plainly used for other entities"):
        graphres.resolve(file("crm.csv", SHOP), dataset=name)


def test_the_old_file_undoes_nothing_unasked(name, file, row):
    crm = file("crm.csv", CRM)
    graphres.resolve(crm, dataset=name, must_match="email")
    graphres.add(file("fix.csv", "id,phone\n2,555-0999\n1,555-0131\n"), dataset=name)
    graphres.remove("4", dataset=name)
    graphres.resolve(dataset=name)
    with pytest.raises(
        graphres.InputError, match="1 reference that `add` updated.*bring back 1 rem.*rule --must-match email"
    ):
        graphres.resolve(crm, dataset=name)
    assert row("2")["phone"] == "555-0999"
    current = file("crm.csv", CRM.replace("555-0264", "555-0999").rpartition("4,")[0].replace("Perth", "Ayr"))
    assert graphres.resolve(current, dataset=name, must_match="email").changes.updated == 2


def test_the_old_file_undoes_no_update_unasked_when_the_keys_change_too(name, file):
    graphres.resolve(file("crm.csv", CRM), dataset=name)
    graphres.add(file("fix.csv", "id,phone\n2,555-0999\n"), dataset=name)
    both = [file("crm.csv", CRM), file("shop.csv", SHOP)]
    with pytest.raises(graphres.InputError, match="1 reference that `add` updated"):
        graphres.resolve(both, dataset=name)
    assert graphres.resolve(both, dataset=name, yes=True).changes.updated == 1


def test_repeating_a_decision_keeps_its_note(name, file, decided):
    graphres.resolve(file("crm.csv", CRM), dataset=name)
    graphres.same("1", "2", by="Ada", note="rang", dataset=name)
    first = graphres.export(dataset=name, decisions=True)
    graphres.same("2", "1", dataset=name)
    assert graphres.export(dataset=name, decisions=True).equals(first)
    graphres.same("2", "1", by="Bo", dataset=name)
    assert decided() == [("1", "2", True, "rang")]


def test_changes_are_those_of_the_last_run_or_since_another(name, file, now, tmp_path):
    def changes(dataset=name, **since):
        return graphres.export(dataset=dataset, changes=True, **since).rows()

    first = graphres.resolve(file("crm.csv", CRM), dataset=name).entities
    assert changes() == [(key, None, entity, 0) for key, entity in first.items()]
    graphres.same("1", "2", dataset=name)
    assert changes() == [("2", first["2"], first["1"], 1)]
    graphres.remove("4", dataset=name)
    assert changes() == [("4", first["4"], None, 2)] and len(changes(since=0)) == 2 and changes(since=2) == []
    graphres.export_state(tmp_path / "saved.zip", dataset=name)
    assert changes(graphres.import_state(tmp_path / "saved.zip", dataset=name + "2"), since=0) == changes(since=0)
    with pytest.raises(graphres.InputError, match="0 to 2"):
        changes(since=3)


def test_the_changes_of_a_review_include_those_of_its_answers(name, file):
    first = graphres.resolve(file("crm.csv", CRM), dataset=name).entities
    graphres.review_answers(file("answers.csv", "left,right,answer\n1,2,yes\n"), dataset=name)
    assert ("2", first["2"], first["1"], 1) in graphres.export(dataset=name, changes=True).rows()


def test_a_second_table_of_one_database_extends_its_dataset(name):
    first = graphres.resolve(SHOP_DATABASE, table="customers", dataset=name)
    with pytest.raises(graphres.InputError, match="--replace"):
        graphres.resolve(SHOP_DATABASE, table="leads", dataset=name)
    both = graphres.resolve(SHOP_DATABASE, table=["customers", "leads"], dataset=name)
    assert both.changes.added == 2 and both.entities["c01"] == first.entities["c01"]


def test_a_dataset_with_no_references_works(name, file, tmp_path, now):
    graphres.resolve([file("crm.csv", CRM), file("web.csv", WEB)], dataset=name, prefer_sources="web", one_to_one=True)
    graphres.remove(list(now()), dataset=name)
    for view in ("entities", "pairs", "decisions"):
        assert graphres.export(tmp_path / "out.csv", dataset=name, **{view: True}).is_empty()
    assert graphres.resolve(dataset=name).table.is_empty() and graphres.review(print, dataset=name) == 0
    assert graphres.report(dataset=name) and graphres.browse(dataset=name, show=False).query
    assert graphres.match(file("web.csv", WEB), dataset=name)["entity"].to_list() == [None, None]
    graphres.export_state(tmp_path / "saved.zip", dataset=name)
    graphres.import_state(tmp_path / "saved.zip", yes=True)
    assert graphres.add(file("web.csv", WEB), dataset=name).changes.added == 2
