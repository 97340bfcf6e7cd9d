import gzip
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import graphres
from graphres.core import plain
from graphres.core.arrays import numbered, pair_codes
from graphres.core.errors import InputError
from graphres.core.references import Labels
from graphres.namesakes import fitting, reader, training
from graphres.namesakes.choice import CHEN
from graphres.namesakes.learned import SHIPPED
from graphres.namesakes.matcher import Namesakes
from graphres.namesakes.retrieval import cosines, topics
from graphres.namesakes.retrieval.background import Background
from graphres.namesakes.retrieval.common_terms import general_census
from graphres.namesakes.retrieval.words import keys_of
from graphres.stages.proposing import task_for


@pytest.fixture(params=["pages", "papers"])
def kind(request):
    return request.param


@pytest.fixture
def make(kind, make_pages, make_papers):
    return make_pages if kind == "pages" else make_papers


@pytest.fixture(scope="module")
def fitted(make_papers, make_task):
    table = make_papers(
        [f"Cy {town}" for town in ("Dunmow", "Elvet", "Farrant", "Garside", "Harte", "Ince", "Jowett", "Kell")]
    )
    task = replace(make_task(table), labels=Labels(numbered(table["entity"])))
    return task, Namesakes().propose(task)


def scored(task, proposal, name="namesakes"):
    keys = task.references.keys
    return dict(zip(zip(keys[proposal.left], keys[proposal.right], strict=True), proposal.scores[name], strict=True))


def test_people_are_found_without_labels(make, make_task, groups):
    table = make()
    proposal = Namesakes().propose(make_task(table))
    assert groups(table["id"], proposal.clusters["namesakes"]) == groups(table["id"], table["entity"])
    assert proposal.calibrated == ("namesakes",) and len(proposal.left) <= 8 * len(table)


def test_batches_do_not_change_a_result(kind, make, make_task, monkeypatch):
    task = make_task(make())
    together = Namesakes().propose(task)
    monkeypatch.setitem(reader.BATCH, kind, 1)
    apart = Namesakes().propose(task)
    assert scored(task, together) == scored(task, apart)
    assert all((together.clusters[name] == apart.clusters[name]).all() for name in together.clusters)


def test_one_block_scores_as_in_the_full_run(fitted):
    task, whole = fitted
    block = task.references.take(np.flatnonzero(task.references.blocks == "Cy Dunmow"))
    learned, statistics = plain.loads(plain.dumps([whole.learned, whole.statistics]))
    part = replace(task_for(block, task.settings), learned=learned, statistics=statistics)
    assert scored(part, Namesakes().propose(part)).items() <= scored(task, whole).items()


def test_a_name_is_scored_without_its_own_labels(fitted, monkeypatch):
    monkeypatch.setattr(fitting, "_default_share", lambda *_: 0.0)
    task = fitted[0]
    whole = Namesakes().propose(task)
    assert (
        set(whole.statistics["folds"]) == set(range(training.FOLDS)) and len(whole.learned["folds"]) == training.FOLDS
    )
    own = (task.references.blocks == "Cy Dunmow").to_numpy()
    other = Namesakes().propose(
        replace(task, labels=Labels(np.where(own, 99 + np.arange(len(own)), task.labels.entities)))
    )
    before, after = (scored(task, proposal, "namesake-pairs") for proposal in (whole, other))
    keys = set(task.references.keys.filter(own))
    assert {p: v for p, v in before.items() if p[0] in keys} == {p: v for p, v in after.items() if p[0] in keys}
    assert before != after


def test_labels_that_add_nothing_change_nothing(fitted):
    task, whole = fitted
    assert scored(task, whole) == scored(
        task, Namesakes().propose(replace(task, labels=Labels.none(len(task.references))))
    )


def test_labels_overturn_the_default_weights(make_papers, make_task):
    """Here one team's papers are two people's, and only the year says whose."""
    table = make_papers(
        [f"Cy {town}" for town in ["Ash", "Birch", "Cedar", "Elm", "Fir", "Larch", "Oak", "Pine", "Yew"]], each=12
    )
    table = table.with_columns(year=(1970 + 40 * (pl.int_range(pl.len()) % 2)).cast(pl.String))
    table = table.with_columns(entity=pl.col("entity") + pl.col("year"))
    unseen = (table["name"] == "Cy Yew").to_numpy()
    labels = Labels(np.where(unseen, -1, numbered(table["entity"])))
    found = Namesakes().propose(replace(make_task(table), labels=labels)).clusters["namesakes"]
    people = table.filter(unseen).group_by(pl.Series("found", found[unseen])).agg(pl.col("entity").n_unique())
    assert people["entity"].max() == 1 and len(people) <= 8  # of 22 papers by 6 people


def test_asked_pairs_are_scored_and_change_nothing(make_papers, make_task):
    task = make_task(make_papers())
    asked = replace(task, left=np.array([15], np.int32), right=np.array([0], np.int32))
    before, after = scored(task, Namesakes().propose(task)), scored(task, Namesakes().propose(asked))
    assert after["r1000", "r1015"] < 0.5 and before.items() <= after.items()


def test_a_saved_model_works_on_other_names(make_papers, make_pages, groups, tmp_path):
    seen, unseen = make_papers(), make_papers(["Gil Harte", "Ivy Jowett"], seed=1)
    options = {"block": "name", "ignore": ["entity"], "in_memory": True, "quiet": True}
    graphres.resolve(seen, labels=seen.select("id", "entity"), save_model=tmp_path / "model.json", **options)
    found = graphres.resolve(unseen, model=tmp_path / "model.json", **options).table
    assert groups(found["id"], found["entity"]) == groups(unseen["id"], unseen["entity"])
    with pytest.raises(InputError, match="trained on papers"):
        graphres.resolve(make_pages(), model=tmp_path / "model.json", **options)


def test_one_labelled_name_is_folded_by_entity(make_papers, make_task, groups):
    table = make_papers(["Ada Brill"], each=40)
    proposal = Namesakes().propose(replace(make_task(table), labels=Labels(numbered(table["entity"]))))
    assert np.bincount(proposal.statistics["folds"]).tolist() == [40, 20, 13]
    assert groups(table["id"], proposal.clusters["namesakes"]) == groups(table["id"], table["entity"])


def test_labelled_pairs_are_learned_from_too(make_papers, make_task, groups):
    table = make_papers()
    left, right, entities = np.arange(len(table) - 1), np.arange(1, len(table)), numbered(table["entity"])
    labels = replace(Labels.none(len(table)), left=left, right=right, same=entities[left] == entities[right])
    proposal = Namesakes().propose(replace(make_task(table), labels=labels))
    assert proposal.learned["folds"]
    assert groups(table["id"], proposal.clusters["namesakes"]) == groups(table["id"], table["entity"])


def test_chens_twenty_systems_never_join_strangers(kind, make, make_task):
    table = make()
    proposal = Namesakes().propose(make_task(table, base_systems=CHEN[kind]))
    assert len(proposal.clusters) == 20 and not proposal.calibrated
    for name, clusters in proposal.clusters.items():
        assert (table["entity"] == table["entity"][clusters]).all(), name
        assert len(set(clusters)) < len(table), name


def test_a_retrieval_model_works_alone(make_pages, make_task):
    proposal = Namesakes().propose(make_task(make_pages(), base_systems=("R2",)))
    assert set(proposal.clusters) == {"weighted-experts", "by-region"}
    for names, message in [(("R6",), "--topics"), (("R9",), "no base system")]:
        with pytest.raises(InputError, match=message):
            Namesakes().propose(make_task(make_pages(), base_systems=names))


@pytest.mark.parametrize("method", ["weighted-experts", "expert-clusters"])
def test_the_papers_methods_find_the_people(make_pages, method):
    table = make_pages()
    found = graphres.resolve(table.drop("entity"), block="name", method=method, in_memory=True, quiet=True).table
    people = table.group_by(found["entity"].alias("found")).agg(pl.col("entity").n_unique())
    assert people["entity"].max() == 1 and len(people) <= 1.2 * table["entity"].n_unique()


def test_topics_are_learned_once_and_join_pages_without_a_shared_word(make_task, tmp_path, monkeypatch):
    music, sport = "violin concerto orchestra symphony", "striker goal league penalty"
    corpus = pl.DataFrame({"text": [music, sport] * 3, "categories": [["Arts/Music"], ["Sport/Football"]] * 3})
    corpus.write_ndjson(tmp_path / "topics.jsonl")
    monkeypatch.setenv("GRAPHRES_CACHE", str(tmp_path / "cache"))
    texts = ["Jo Ash violin concerto", "Jo Ash orchestra symphony", "Jo Ash striker goal"]
    task = make_task(
        pl.DataFrame({"id": list("abc"), "name": "Jo Ash", "text": texts}), topics=str(tmp_path / "topics.jsonl")
    )

    def verdicts(other):
        clues = Namesakes().explain(replace(task, left=np.array([0]), right=np.array([other])))
        return {clue.verdict for clue in clues if clue.field.endswith(("R3)", "R4)", "R5)", "R6)"))}

    assert verdicts(1) == {"cosine 1.00"}
    monkeypatch.delattr(topics, "fit")
    assert verdicts(2) == {"nothing shared"}


def test_a_corpus_without_categories_is_refused():
    with pytest.raises(InputError, match="`categories`"):
        topics.fit(pl.DataFrame({"text": ["a"]}), "corpus.csv")


def test_an_entity_is_described_by_what_sets_it_apart(make_task):
    texts = [
        "Jo Ash is a cardiologist in Boston at a heart clinic",
        "Ask the cardiologist Jo Ash, of a heart clinic in Boston",
    ]
    proposal = Namesakes().propose(make_task(pl.DataFrame({"name": "Jo Ash", "text": texts})))
    assert proposal.notes["traits"].to_list() == [["cardiologist", "Boston"]] * 2


def test_explain_weighs_what_a_pair_shares(make_papers, make_task):
    task = replace(make_task(make_papers()), left=np.array([0]), right=np.array([1]))
    clues = {clue.field: clue for clue in Namesakes().explain(task)}
    assert clues["coauthors"].weight > 0 and "Ada Brill" in clues["coauthors"].left
    assert "affiliation" not in clues


def test_nearest_agrees_with_all_pairs(make_pages, make_task):
    batches = reader.Batches(make_task(make_pages()).references, "pages", {})
    described = reader.Reader("pages").describe(batches.batch(np.arange(len(batches.blocks))))
    matrix, shares = described.vectors.matrix.toarray(), described.shares
    similarity = matrix * shares[described.vectors.view_of] @ matrix.T
    np.fill_diagonal(similarity, 0)
    best = np.argsort(-similarity, axis=1)[:, :2].ravel()
    expected = set(pair_codes(np.arange(len(matrix)).repeat(2), best).tolist())
    assert set(pair_codes(*cosines.nearest(described.vectors, shares, described.blocks, 2)).tolist()) == expected


def test_a_block_too_large_for_all_pairs_still_comes_out_whole(make_papers, make_task, groups, monkeypatch):
    monkeypatch.setattr(cosines, "EXACT", 10)
    table = make_papers(["Ada Brill"], each=600)
    proposal = Namesakes().propose(make_task(table, base_systems=("namesakes",)))
    assert groups(table["id"], proposal.clusters["namesakes"]) == groups(table["id"], table["entity"])


def test_the_default_weights_hold_nothing_but_classifiers():
    stored = plain.loads(gzip.decompress(SHIPPED.read_bytes()))
    assert set(stored) == {"pages", "pages with topics", "papers"}
    assert all(set(one) == {"linear", "trees", "cosines"} for stages in stored.values() for one in stages.values())


@pytest.mark.parametrize(("kind", "bag", "stem"), [("pages", "page", 24), ("papers", "affiliation", 6)])
def test_common_words_are_known_without_other_names(kind, bag, stem):
    common, rare = Background(general=general_census(kind)).rarity(bag, keys_of(["university ornithopter"], stem))
    assert common < 0.5 and rare == 1
