"""Files that name references: other tools' results, and labels."""

import polars as pl
import pytest

from graphres.core.errors import InputError
from graphres.core.settings import Settings
from graphres.evaluation.truth import memberships
from graphres.inputs.labels import read_labels
from graphres.inputs.references import read_references
from graphres.inputs.systems import as_proposal, read_system
from graphres.inputs.tables import read_table

PLAIN = read_references(pl.DataFrame({"id": list("abcde")}), Settings())
#: crm:1, crm:2, shop:1, shop:3
LINKED = read_references(pl.DataFrame({"id": list("1213"), "s": ["crm", "crm", "shop", "shop"]}), Settings(source="s"))


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "given.csv").write_text(text)
        return tmp_path / "given.csv"

    return write


def proposed(path, references=PLAIN, id_column=None):
    return as_proposal("tool", read_system(path, id_column), references, str(path))


SYSTEMS = {
    "clusters": "id,cluster\nb,x\na,x\nd,\ne,\n",
    "saved by hand": "Run 4\n\nID; Cluster\n b ;x \na; x\n",
    "any id column": "rec,cluster\na,1\nb,1\n",
    "pairs": "left,right\nb,a\na,b\nc,c\n",
    "pairs with verdicts": "left,right,same\na,b,yes\nc,d,no\n",
    "splink clusters": "cluster_id,unique_id,cluster\na,a,1\na,b,2\nc,c,2\n",
    "splink pairs": "match_weight,match_probability,unique_id_l,unique_id_r,gamma_x\n4,0.94,a,b,1\n-2,0.2,b,c,0\n",
    "splink weights": "match_weight,unique_id_l,unique_id_r\n4,a,b\n-2,b,c\n",
    "splink pairs by our column": "match_probability,no_l,no_r,name_l,name_r\n0.9,a,b,Al,Al\n",
    "dedupe": "Cluster ID,confidence_score,Id,left,right\n0,0.9,a,x,y\n0,0.9,b,x,y\n1,1.0,c,x,y\n",
    "dedupe by our column": "Cluster ID,confidence_score,no,name\n0,0.9,a,Al\n0,0.9,b,Al\n",
    "zingg": "z_minScore,z_maxScore,z_cluster,id,name\n0.8,0.9,7,a,Al\n0.8,0.9,7,b,Al\n0,0,8,c,Bo\n",
    "graphres": "id,entity,confidence,cluster_id,no\na,e1,0.9,1,9\nb,e1,0.9,2,8\nc,e2,0.9,2,7\n",
}


@pytest.mark.parametrize("form", SYSTEMS)
def test_each_form_gives_the_same_clusters(file, form):
    assert proposed(file(SYSTEMS[form]), id_column="no").clusters["tool"].tolist() == [0, 0, 2, 3, 4]


def test_unlikely_pairs_are_candidates_and_hopeless_ones_are_dropped(file):
    found = proposed(file("unique_id_l;unique_id_r;Match Probability\nb;a;0,75\nc;b;0,25\nd;e;1e-9\n"))
    assert (found.left.tolist(), found.right.tolist()) == ([0, 1], [1, 2])
    assert found.scores["tool"].tolist() == [0.75, 0.25]


def test_listed_pairs_match_whatever_the_scale_of_their_score(file):
    found = proposed(file("left,right,score\na,b,0.125\nb,c,-3\n"))
    assert (found.clusters["tool"].tolist(), found.scores["tool"].tolist()) == ([0, 0, 0, 3, 4], [0.125, -3])


@pytest.mark.parametrize("header", ["id,cluster\n", "left,right,score\n"])
def test_a_tool_that_found_nothing_gives_singletons(file, header):
    assert proposed(file(header)).clusters["tool"].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    "text",
    [
        "id,cluster\ncrm:1,x\n3,x\n",
        "cluster_id,source_dataset,unique_id\nx,CRM.csv,1\ny,shop,1\nx,shop,3\n",
        "match_probability,source_dataset_l,unique_id_l,source_dataset_r,unique_id_r\n0.9,crm,1,shop,3\n",
        "z_score,z_cluster,id,z_zsource\n0.9,5,1,crm\n0.9,5,3,shop\n0.8,6,1,crm\n0.8,6,3,shop\n",
    ],
)
def test_shared_ids_are_named_by_key_by_source_or_bare(file, text):
    assert proposed(file(text), LINKED).clusters["tool"].tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("text", "references", "cause"),
    [
        ("id,cluster\na,1\nz,1\n", PLAIN, r"references lack \(1 of 2\), such as 'z'"),
        ("left,right\na,z\n", PLAIN, "such as 'z'"),
        ("id,cluster\na,1\na,2\n", PLAIN, "'a' is repeated, in records 1 and 2"),
        ("id,cluster\n,1\n", PLAIN, "'id' is empty"),
        ("id,group\na,1\n", PLAIN, "needs the columns id and cluster.* 'id', 'group'"),
        ("cluster,name,city\n1,Al,Cork\n", PLAIN, "no id column"),
        ("left,right,score\na,b,high\n", PLAIN, "'high' in column 'score' is no number"),
        ("id,cluster\n1,x\n", LINKED, "could be any of 'crm:1', 'shop:1'"),
        ("id,cluster\n3,x\nshop:3,y\n", LINKED, "'shop:3' is repeated"),
        ("id,source,cluster\n3,crm,x\n", LINKED, "references lack"),
    ],
)
def test_a_bad_system_is_refused_with_an_example(file, text, references, cause):
    with pytest.raises(InputError, match=f"given.csv.*{cause}"):
        proposed(file(text), references)


@pytest.mark.parametrize("none", ["NA", "#N/A", "NaN", "NULL"])
def test_a_missing_value_as_tools_write_it_joins_nothing(file, none):
    path = file(f"id,entity\na,{none}\nb,{none}\nc,7\nd,7\n")
    assert read_labels(path, PLAIN).entities.tolist() == [-1, -1, 0, 0, -1]
    assert proposed(path).clusters["tool"].tolist() == [0, 1, 2, 2, 4]
    assert memberships(read_table(path), None, "truth")["id"].to_list() == ["c", "d"]


def test_an_entity_may_be_named_after_the_id_na(file):
    references = read_references(pl.DataFrame({"id": ["NA", "b"]}), Settings())
    assert read_labels(file("id,entity\nNA,NA\nb,NA\n"), references).entities.tolist() == [0, 0]


def test_entities_are_labels_and_an_empty_one_is_none(file):
    assert read_labels(file("ID;Entity\nc;x\na; x\nb;7\nd;\n"), PLAIN).entities.tolist() == [1, 0, 1, -1, -1]
    assert read_labels(file("id,entity\nshop:1,x\n2,x\n"), LINKED).entities.tolist() == [-1, 0, 0, -1]
    assert not read_labels(file("id,entity\n"), PLAIN)


def test_pairs_are_labels_in_order_and_once_each(file):
    found = read_labels(file("left,right,same\nd,c,No\nb,a,TRUE\na,b,1\na,e,\nb,e,unsure\n"), PLAIN)
    assert list(zip(found.left, found.right, found.same, strict=True)) == [(0, 1, True), (2, 3, False)]
    assert not read_labels(file("left,right,same\na,b,\n"), PLAIN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("left,right,same\na,b,1\nb,c,1\nc,a,0\n", "Record 3 says that 'c' and 'a' differ.* 'a', 'b', 'c'"),
        ("left,right,same\na,b,1\nb,a,0\n", "contradicts itself"),
        ("left,right,same\na,a,0\n", "contradicts itself"),
        ("left,right,same\na,b,perhaps\n", "'perhaps' in column 'same' is neither yes nor no"),
        ("left,right\na,b\n", "left, right and same"),
        ("id,entity\na,1\na,2\n", "'a' is repeated"),
        ("id,entity\nz,1\n", "such as 'z'"),
    ],
)
def test_bad_labels_are_refused_with_an_example(file, text, cause):
    with pytest.raises(InputError, match=f"given.csv.*{cause}"):
        read_labels(file(text), PLAIN)


@pytest.mark.parametrize("spelled", ["{}", "__splink__input_table_{}"])
def test_numbered_sources_are_the_inputs_in_their_order(file, spelled):
    given = pl.DataFrame({"id": list("1212"), "s": ["shop", "shop", "crm", "crm"]})
    references = read_references(given, Settings(source="s"))
    first, second = spelled.format(0), spelled.format(1)
    clusters = proposed(file(f"cluster_id,source_dataset,id\n7,{first},1\n7,{second},2\n"), references).clusters["tool"]
    assert references.keys.filter(pl.Series(clusters).is_duplicated()).to_list() == ["crm:2", "shop:1"]


def test_ids_saved_by_excel_need_no_encoding(tmp_path):
    (tmp_path / "labels.csv").write_bytes("id,entity\né,1\n".encode("cp1252"))
    references = read_references(pl.DataFrame({"id": ["a", "é"]}), Settings())
    assert read_labels(tmp_path / "labels.csv", references).entities.tolist() == [-1, 0]
