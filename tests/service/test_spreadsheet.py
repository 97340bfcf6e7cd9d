import polars as pl
import pytest
from scored_pairs import ScoredPairs

import graphres


def test_doubts_go_out_and_answers_come_back(doubtful, name, groups, tmp_path):
    graphres.export(tmp_path / "doubts.csv", doubts=True, dataset=name)
    sheet = pl.read_csv(tmp_path / "doubts.csv", infer_schema=False)
    assert sheet.select("left", "right", "answer", "now", "name (left)", "name (right)").rows()[:2] == [
        ("a", "b", None, "together", "Ann Lee", "Anne Lee"),
        ("e", "f", None, "apart", "Cy Roe", "Cy Rowe"),
    ]
    assert len(sheet) == 4 and not sheet["note (left)"][0].startswith("=")
    sheet.with_columns(answer=pl.Series(["No", " y ", None, None])).write_csv(tmp_path / "answers.csv", separator=";")
    assert graphres.review_answers(tmp_path / "answers.csv", by="Ada", dataset=name) == 2
    assert graphres.review_answers(tmp_path / "answers.csv", by="Bo", dataset=name) == 0
    assert "ef" in groups() and "ab" not in groups()
    assert graphres.export(dataset=name, decisions=True)["by"].to_list() == ["Ada", "Ada"]
    assert not {"a", "e"} & set(graphres.export(doubts=True, dataset=name)["left"])


def test_ids_get_back_the_zeros_that_a_spreadsheet_dropped(name):
    people = pl.DataFrame({"id": ["009", "010", "7", "07"], "name": ["Ann Lee", "Bo Tan", "Cy Roe", "Di Fox"]})
    graphres.resolve(people, systems=[ScoredPairs([("009", "010", 0.4)])], base_systems=(), dataset=name)
    graphres.review_answers(pl.DataFrame({"left": [10, 7], "right": [9, 9], "answer": ["yes", "no"]}), dataset=name)
    decided = graphres.export(dataset=name, decisions=True).select("left", "right", "same").rows()
    assert sorted(decided) == [("009", "010", True), ("009", "7", False)]


def test_one_bad_answer_saves_none(doubtful, name):
    for message, rows in {
        "contradict": [("a", "b", "yes"), ("b", "c", "yes"), ("a", "c", "no")],
        "no reference 'nobody'": [("a", "b", "no"), ("c", "nobody", "no")],
        "record 2": [("a", "b", "no"), ("c", None, "no")],
        "neither yes nor no": [("a", "b", "no"), ("c", "d", "banana")],
    }.items():
        with pytest.raises(graphres.InputError, match=message):
            graphres.review_answers(pl.DataFrame(rows, ["left", "right", "answer"], orient="row"), dataset=name)
        assert graphres.export(dataset=name, decisions=True).is_empty()
