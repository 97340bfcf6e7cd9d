"""`resolve` through the Python API, with no database."""

import json

import made_up
import numpy as np
import pandas as pd
import polars as pl
import pytest

import graphres

TRUTH = made_up.truth(400)
IDS = made_up.ids(400).to_frame()
SYSTEMS = {f"tool-{n}": made_up.system(TRUTH, n) for n in range(3)}


def resolve(references, **options):
    return graphres.resolve(references, in_memory=True, **options)


def groups(result):
    return sorted("".join(ids) for ids in result.table.group_by("entity").agg(pl.col("id").sort())["id"])


def everything_together(table, **options):
    system = table.select("id", cluster=pl.lit("1"))
    return groups(resolve(table, systems=[system], base_systems=[], **options))


def test_combining_beats_each_system():
    best = max(made_up.pairwise_f1(system["cluster"], TRUTH) for system in SYSTEMS.values())
    assert made_up.pairwise_f1(resolve(IDS, systems=SYSTEMS).table["entity"], TRUTH) > best + 0.03


def test_pandas_goes_in_and_comes_out():
    frame = pd.DataFrame({"id": [3, 1, 2], "code": ["x", "y", "x"]})
    found = resolve(frame, must_match="code", base_systems=[]).to_pandas()
    assert list(found["id"]) == ["3", "1", "2"] and found["entity"][0] == found["entity"][2] != found["entity"][1]


def test_blocks_cut_clusters_and_no_block_matches_nothing():
    table = pl.DataFrame({"id": list("abcde"), "name": ["x", "y", "x", None, None]})
    assert everything_together(table, block="name") == ["ac", "b", "d", "e"]


def test_rules_are_enforced():
    table = pl.DataFrame({"id": list("abcd"), "from": list("xxyy"), "born": ["1", "2", "1", "2"]})
    assert everything_together(table, must_differ="born") == ["ac", "bd"]
    for found in everything_together(table, source="from", one_to_one=True):
        assert found in ("ac", "ad", "bc", "bd")
    assert not any(
        {"a", "b"} <= set(found) for found in everything_together(table, source="from", no_duplicates_in="x")
    )


def test_placeholders_never_must_match():
    table = pl.DataFrame({"id": list("abcdefgh"), "tax": ["N/A", "N/A", " ", " ", "X1", "x1 ", "NA", "NA"]})
    assert groups(resolve(table, must_match="tax", base_systems=[])) == ["a", "b", "c", "d", "ef", "g", "h"]


def test_labelled_references_come_out_as_labelled():
    labels = pl.DataFrame({"id": list("abc"), "entity": list("121")})
    table = pl.DataFrame({"id": list("abc"), "from": list("xxx")})
    assert everything_together(table, labels=labels, source="from", one_to_one=True) == ["ac", "b"]
    with pytest.raises(graphres.InputError, match="a and b differ by the labels, but\n  a = b by the same from"):
        resolve(table[:2], labels=labels[:2], must_match="from")


def test_no_candidates_gives_singletons_and_says_why():
    result = resolve(IDS)
    assert result.table["entity"].n_unique() == 400 and "no --system" in result.notices[0]


def test_a_saved_model_gives_the_same_result_and_only_for_its_systems(tmp_path):
    model, labels = tmp_path / "model.json", IDS.with_columns(entity=TRUTH).filter(pl.col("entity") < 100)
    resolve(IDS, systems=SYSTEMS, labels=labels, save_model=model)
    backwards = dict(reversed(SYSTEMS.items()))
    assert groups(resolve(IDS, systems=backwards, labels=labels, model=model)) == groups(
        resolve(IDS, systems=SYSTEMS, labels=labels)
    )
    with pytest.raises(graphres.InputError, match="model.json was made for the systems tool-0, tool-1, tool-2"):
        resolve(IDS, systems={"other": SYSTEMS["tool-0"]}, model=model)
    model.write_text(json.dumps(json.loads(model.read_text()) | {"graphres_model": 99}))
    with pytest.raises(graphres.InputError, match="Upgrade"):
        resolve(IDS, systems=SYSTEMS, model=model)
    model.write_bytes(b"\x80\x04pickle")
    with pytest.raises(graphres.InputError, match="not a graphres model"):
        resolve(IDS, systems=SYSTEMS, model=model)


def test_saved_settings_and_model_repeat_a_run_on_a_table(tmp_path):
    people, saved = made_up.people(TRUTH), {"save_config": tmp_path / "c.toml", "save_model": tmp_path / "m.json"}
    first = resolve(people, threshold=0.7, **saved)
    assert groups(resolve(people, config=saved["save_config"])) == groups(first)
    assert groups(resolve(people, threshold=0.7, model=saved["save_model"])) == groups(first)


def test_the_number_of_cores_changes_nothing(monkeypatch):
    people = made_up.people(made_up.truth(3000))
    monkeypatch.setattr("graphres.clustering.components.BATCH", 500)
    results = []
    for cores in (1, 5):
        monkeypatch.setattr("graphres.core.workers.CORES", cores)
        results.append(resolve(people).table)
    assert results[0].equals(results[1])


class FirstLetter:
    name = "first-letter"

    def propose(self, task):
        return graphres.Proposal({self.name: task.references.fields["word"].str.head(1).rank("dense").to_numpy()})


def test_a_users_own_system_joins_in():
    table = pl.DataFrame({"id": list("abc"), "word": ["kiwi", "lime", "kumquat"]})
    assert groups(resolve(table, systems=[FirstLetter()], base_systems=[])) == ["ac", "b"]
    broken = FirstLetter()
    broken.propose = lambda task: graphres.Proposal({}, np.array([0]), np.array([7]))
    with pytest.raises(graphres.InputError, match="positions from 0 to 2"):
        resolve(table, systems=[broken])


def test_an_unknown_setting_is_refused():
    with pytest.raises(graphres.InputError, match="treshold"):
        resolve(IDS, treshold=0.9)


def test_blanks_as_r_saves_them_change_nothing():
    people = made_up.people(TRUTH)
    assert sum(column.has_nulls() for column in people) > 1
    clean, saved = (resolve(table).table["entity", "confidence"] for table in (people, people.fill_null("NA")))
    assert saved.equals(clean)
