"""Keys, sources, blocks and documents."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphres.core.errors import InputError
from graphres.core.settings import Settings, SourceSettings
from graphres.inputs.keys import order
from graphres.inputs.references import checked, read_input, read_references

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)


@pytest.fixture
def files(tmp_path):
    def write(*texts, names=("crm.csv", "shop.csv")):
        for name, text in zip(names, texts, strict=False):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return [tmp_path / name for name in names[: len(texts)]]

    return write


def by_row(references):
    return [key for _, key in sorted(zip(references.rows, references.keys, strict=True))]


def test_references_are_in_key_order_and_remember_their_rows(files):
    found = read_references(files("ID,name,note\nb,Bob,x\nNA,Na,y\n007,Al,z\n"), Settings(ignore=("NOTE ",)))
    assert found.keys.to_list() == ["007", "NA", "b"]
    assert found.rows.tolist() == [2, 1, 0]
    assert found.fields.to_dict(as_series=False) == {"name": ["Al", "Na", "Bob"], "note": ["z", "y", "x"]}
    assert found.evidence == ("name",)
    assert not found.qualified


def test_another_id_column_is_carried_but_is_no_evidence(files):
    found = read_references(files("Customer No,name\n2,Bob\n1,Al\n"), Settings(id="customer no"))
    assert (found.fields.columns, found.evidence) == (["Customer No", "name"], ("name",))


def test_ids_alone_are_a_table(files):
    found = read_references(files("id\nb\na\n"), Settings())
    assert (found.keys.to_list(), found.fields.width) == (["a", "b"], 0)


def test_stray_spaces_change_no_key_block_or_source_and_are_kept_in_the_fields(files):
    text = "id,who,from\n b ,Jose\u0301  Li,crm \na, José Li, crm\nc, ,crm\n"
    found = read_references(files(text), Settings(block="who", source="from"))
    assert found.keys.to_list() == ["a", "b", "c"]
    assert found.blocks.to_list() == ["José Li", "José Li", None]
    assert found.sources.to_list() == ["crm"] * 3
    assert found.fields.row(1) == (" b ", "Jose\u0301  Li", "crm ")
    assert found.evidence == ()


def test_several_files_are_stacked_with_a_source(files):
    found, applied = read_input(files("id,name\n1,Al\n", "ID,Name,city\n2,Bob,Cork\n"), Settings(one_to_one=True))
    assert found.fields.to_dicts() == [
        {"name": "Al", "source": "crm", "city": None},
        {"name": "Bob", "source": "shop", "city": "Cork"},
    ]
    assert (found.keys.to_list(), found.evidence, applied.source) == (["1", "2"], ("name", "city"), "source")


def test_shared_ids_are_qualified(files):
    found = read_references(files("id,source\n1,web\n2,fax\n", "id,source\n1,web\n"), Settings())
    assert found.qualified
    assert found.keys.to_list() == ["crm:1", "crm:2", "shop:1"]
    assert found.fields.row(2, named=True) == {"id": "1", "source": "web", "source_file": "shop"}


def test_files_of_one_name_and_frames_are_told_apart(files):
    paths = files("id\n1\n", "id\n1\n", names=("may/a.csv", "june/a.csv"))
    assert read_references(paths, Settings()).keys.to_list() == ["june/a.csv:1", "may/a.csv:1"]
    frames = [pl.DataFrame({"id": [1], "tags": [["a"]]}), pl.DataFrame({"id": [1], "tags": ["b"]})]
    found = read_references(frames, Settings())
    assert (found.keys.to_list(), found.fields["tags"].to_list()) == (["table1:1", "table2:1"], [["a"], ["b"]])


def test_a_file_with_no_rows_or_no_ids_can_be_one_of_several(files):
    assert len(read_references(files("id,name\n", "name\nAl\n"), Settings())) == 1


def test_references_that_join_a_dataset_follow_its_keys_and_may_lack_columns(files):
    stored = Settings(source="source", one_to_one=True, no_duplicates_in=("web",), must_match=("tax",), ignore=("x",))
    paths = files("id,name\n1,Al\n")
    assert read_references(paths, stored, qualified=True).keys.to_list() == ["crm:1"]
    found = read_references(paths, stored, qualified=False)
    assert (found.keys.to_list(), found.fields["tax"].to_list()) == (["1"], [None])
    with pytest.raises(InputError, match="'1' is repeated"):
        read_references(files("id\n1\n", "id\n1\n"), stored, qualified=False)


def test_the_keys_of_rows_without_ids_never_change():
    found = read_references(pl.DataFrame({"name": ["Al", "Bob", "Al"], "city": ["Cork", None, "Cork"]}), Settings())
    assert by_row(found) == ["5da84aee0b5b3183-1", "0ea93f7e4d30dc86-1", "5da84aee0b5b3183-2"]


@seeded
@given(rows=st.lists(st.tuples(*[st.sampled_from(["a", "b", "ab", None])] * 2), min_size=1, max_size=8), data=st.data())
def test_keys_without_ids_ignore_the_order_of_rows_and_columns(rows, data):
    schema = {"x": pl.String, "y": pl.String}
    first = read_references(pl.DataFrame(rows, schema, orient="row"), Settings())
    moved = pl.DataFrame(data.draw(st.permutations(rows)), schema, orient="row").select(
        Y="y", X=" " + pl.col("x"), z=None
    )
    second = read_references(moved, Settings())
    assert first.keys.to_list() == second.keys.to_list()
    assert first.fields["y"].to_list() == second.fields["Y"].to_list()
    assert first.keys.str.head(16).n_unique() == len(set(rows))


@seeded
@given(st.lists(st.tuples(st.sampled_from(["", "customer", "custom"]), st.text("ab\0é😀", max_size=4)).map("".join)))
def test_keys_are_ordered_by_code_point(keys):
    assert [keys[row] for row in order(pl.Series(keys, dtype=pl.String))] == sorted(keys)


def test_bodies_leave_the_fields():
    pages = pl.DataFrame({"id": ["b", "a"], "name": ["Al", "Al"], "HTML": ["<p>b", None], "text": [None, "words"]})
    found = read_references(pages, Settings(block="name", job="pages"))
    assert found.documents.rows() == [(None, None, "words"), (None, "<p>b", None)]
    assert found.fields.columns == ["name"]


def test_text_is_a_field_where_there_is_no_block():
    found = read_references(pl.DataFrame({"id": ["a"], "text": ["words"]}), Settings())
    assert (found.documents, found.evidence) == (None, ("text",))


def test_a_folder_is_blocked_by_name(tmp_path, files):
    pages = files("one", "two", names=("Al Li/1.txt", "Bo Wu/1.html"))
    found, applied = read_input([tmp_path], Settings())
    assert found.keys.to_list() == ["Al Li/1.txt", "Bo Wu/1.html"]
    assert (found.blocks.to_list(), applied.block) == (["Al Li", "Bo Wu"], "name")
    assert found.documents["file"].to_list() == [str(page) for page in pages]


def test_mentions_give_a_reference_for_each_name():
    papers = pl.DataFrame({"id": ["p", "q"], "Authors": [["Al Li", "Bo Wu"], ["Al Li"]], "title": ["One", "Two"]})
    assert len(read_references(papers, Settings(mentions="authors"))) == 3


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        (["id,a\n1,x\n2,y\n 1,z\n"], {}, r"'1' is repeated, in record 1 of .*crm.csv and record 3 of"),
        (["id\n1\n", "id\n1\n2\n2\n"], {}, r"'2' is repeated, in record 2 of .*shop.csv and record 3 of"),
        (["id,a\n1,x\n ,y\n"], {}, r"crm.csv: column 'id' is empty in 1 of 2 records, first in record 2"),
        (["id,a\n"], {}, "crm.csv has a header but no records"),
        (["id,name\n1,x\n"], {"block": "nmae"}, r"no column 'nmae' in .*crm.csv. Did you mean 'name'"),
        (["no,a\n1,x\n", "a\ny\n"], {"id": "no"}, "shop.csv has no id column 'no'"),
        (["id,a\n1,x\n", "id\n2\n"], {"block": "a"}, "shop.csv lacks the block column"),
        (["id\n1\n", "id\n2\n"], {"no_duplicates_in": ("web",)}, "no source 'web'.* 'crm', 'shop'"),
        (["id\n1\n"], {"source": "from"}, "no column 'from'"),
    ],
)
def test_bad_references_are_refused_with_an_example(files, texts, options, cause):
    with pytest.raises(InputError, match=cause):
        read_references(files(*texts), Settings(**options))


def test_a_file_given_twice_is_refused(files):
    with pytest.raises(InputError, match="given twice"):
        read_references(files("id\n1\n") * 2, Settings())


def test_settings_take_the_spelling_of_the_table():
    given = Settings(
        source="FROM", must_match=(" tax  id",), columns={"born": "date"}, no_duplicates_in=("in/CRM.csv",)
    )
    found = checked(given, ["From", "Tax ID", "Born"], ["crm", "shop"])
    assert found == Settings(source="From", must_match=("Tax ID",), columns={"Born": "date"}, no_duplicates_in=("crm",))


def test_every_mistake_in_the_settings_is_reported_at_once():
    with pytest.raises(InputError) as refusal:
        checked(Settings(newest="seen", must_differ=("sex",), one_to_one=True, threshold=float("nan")), ["name"])
    lines = str(refusal.value).splitlines()
    assert [line.split()[0] for line in lines] == ["newest:", "must-differ:", "one-to-one", "threshold:"]


def test_each_source_has_its_own_id_and_encoding(files):
    crm, shop = files("no,name\n7,Zoë\n", "")
    shop.write_bytes("ref,name,no\nr1,Ольга,7\n".encode("cp1251"))
    own = {"CRM": SourceSettings(id="no"), "shop.csv": {"id": "ref", "encoding": "cp1251"}}
    found = read_references([crm, shop], Settings(sources=own))
    assert found.keys.to_list() == ["7", "r1"] and found.fields["name"].to_list() == ["Zoë", "Ольга"]
    assert found.evidence == ("no", "name")  # the shop refers to the other's id
    with pytest.raises(InputError, match="no input is called 'erp'. There are 'crm', 'shop'"):
        read_references([crm, shop], Settings(sources={"erp": SourceSettings(id="no")}))


def test_a_column_of_keywords_called_id_is_no_key(files):
    wos, other = files("title,ID\nOwls,BIRDS; NIGHT\nBats,\nMoths,WINGS; NIGHT\n", "id,title\n1,Owls\n")
    alone, applied = read_input(wos, Settings())
    assert alone.evidence == ("title", "ID") and applied.id == "none"
    both, applied = read_input([wos, other], Settings())
    assert by_row(both)[-1] == "1" and both.evidence == ("title", "ID_2")
    assert applied.sources == {"crm": SourceSettings(id="none")}


def test_where_ids_repeat_the_message_says_how_to_go_on(files):
    given = files("id,name\n1,Al\n1,Al Li\n2,Bo\n")
    with pytest.raises(InputError, match="--id none"):
        read_references(given, Settings())
    found = read_references(given, Settings(id="none"))
    assert found.keys.n_unique() == 3 and found.evidence == ("id", "name")


def test_a_result_that_is_read_again_has_the_evidence_of_its_input(files):
    ours = "e0123456789abcdef"
    result = files(f"id,entity,confidence,entity_input,confidence_input,name\n1,{ours},0.9,{ours},1,Al\n")
    assert read_references(result, Settings()).evidence == ("name",)
    assert read_references(files("id,entity,confidence\n1,Acme,high\n"), Settings()).evidence == (
        "entity",
        "confidence",
    )


def test_later_files_keep_the_encoding_and_the_ids_but_not_the_table():
    stored = Settings(id="no", table=("May",), encoding="gbk", header=False, sources={"crm": {"id": "a", "sql": "x"}})
    assert stored.for_other_files() == Settings(id="no", encoding="gbk", sources=stored.sources)
    assert stored.for_other_files(table="June", encoding=None) == Settings(
        id="no", table=("June",), encoding="gbk", sources={"crm": {"id": "a"}}
    )
