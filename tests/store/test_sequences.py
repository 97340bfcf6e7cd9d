"""Random sequences of commands, against plain dicts that say what must be there."""

import random

import made_up
import polars as pl
import pytest

import graphres

STEPS = 14
COLUMNS = ["given", "family", "phone", "town"]


class Steward:
    """Runs commands on a dataset, and keeps what they should leave: rows by (source, id), and decisions."""

    def __init__(self, name, folder, seed):
        self.name, self.folder, self.random = name, folder, random.Random(seed)
        self.people = made_up.people(made_up.truth(60, seed), seed).select(COLUMNS).sample(60, seed=seed).to_dicts()
        self.rows = {("crm", str(n)): self.people.pop() for n in range(12)}
        self.rows |= {("web", str(n)): self.people.pop() for n in range(20, 26)}
        self.decisions, self.keys, self.warehouse, self.ids = {}, {}, {}, set()
        self.run, self.files = -1, self.saved()
        graphres.resolve(self.files, dataset=name)

    def table(self, rows):
        return pl.DataFrame([{"id": key[1], **row} for key, row in rows.items()]).cast(pl.String)

    def saved(self):
        self.in_files = {key: dict(row) for key, row in self.rows.items()}
        for source in ("crm", "web"):
            rows = {key: row for key, row in self.rows.items() if key[0] == source}
            self.table(rows).write_csv(self.folder / f"{source}.csv")
        return [self.folder / "crm.csv", self.folder / "web.csv"]

    def resolve_the_old_files(self):
        if self.in_files == self.rows:
            graphres.resolve(self.files, dataset=self.name)
        else:
            with pytest.raises(graphres.InputError, match="this run would"):
                graphres.resolve(self.files, dataset=self.name)

    def resolve_current_files(self):
        graphres.resolve(self.saved(), dataset=self.name)

    def resolve_again(self):
        graphres.resolve(dataset=self.name)

    def add(self):
        source = self.random.choice(["crm", "web"])
        key = self.random.choice(
            [(source, str(n)) for n in range(30) if (source, str(n)) not in self.in_files | self.rows]
        )
        self.rows[key] = self.people.pop()
        graphres.add(self.table({key: self.rows[key]}), into=source, dataset=self.name)

    def update(self):
        key, phone = self.random.choice(sorted(self.rows)), {"phone": f"555-{self.random.randrange(10**4):04}"}
        self.rows[key] = self.rows[key] | phone
        assert graphres.add(self.table({key: phone}), into=key[0], dataset=self.name).changes.updated == 1

    def remove(self):
        key = self.random.choice(sorted(self.rows))
        if any(key in pair for pair in self.decisions):
            with pytest.raises(graphres.InputError, match="decision"):
                graphres.remove(self.keys[key], dataset=self.name)
        else:
            graphres.remove(self.keys[key], dataset=self.name)
            del self.rows[key]

    def same(self, verdict=True):
        pair, note = frozenset(self.random.sample(sorted(self.rows), 2)), f"note {self.random.random()}"
        try:
            (graphres.same if verdict else graphres.different)(*map(self.keys.get, pair), note=note, dataset=self.name)
            self.decisions[pair] = verdict, note
        except graphres.InputError as error:
            assert "contradicts" in str(error) and self.decisions

    def different(self):
        self.same(False)

    def undo(self):
        if self.decisions:
            graphres.undo(*map(self.keys.get, self.decisions.popitem()[0]), dataset=self.name)

    def check(self):
        table = graphres.export(dataset=self.name)
        found = {(row["source"], row["id"].rpartition(":")[2]): row for row in table.to_dicts()}
        assert {key: {column: row[column] for column in COLUMNS} for key, row in found.items()} == self.rows
        self.keys = {key: row["id"] for key, row in found.items()}

        stored = graphres.export(dataset=self.name, decisions=True).select("left", "right", "same", "note").rows()
        assert sorted(stored) == sorted((*sorted(map(self.keys.get, p)), *said) for p, said in self.decisions.items())
        for pair, (verdict, _) in self.decisions.items():
            assert (len({found[key]["entity"] for key in pair}) == 1) == verdict

        retired = graphres.export(dataset=self.name, retired=True)
        alive = set(table["entity"])
        assert self.ids <= alive | set(retired["retired"]) and set(retired["entity"]) <= alive | {""}
        self.ids |= alive

        for key, old, new, run in graphres.export(dataset=self.name, changes=True, since=self.run).rows():
            assert self.warehouse.pop(key, None) == old
            self.warehouse |= {key: new} if new else {}
            self.run = max(self.run, run)
        assert self.warehouse == dict(table.select("id", "entity").rows())
        return {key: row["entity"] for key, row in found.items()}


@pytest.mark.parametrize("seed", range(2))
def test_no_sequence_loses_a_value_a_decision_or_an_id(name, tmp_path, seed):
    steward = Steward(name, tmp_path, seed)
    commands = ["resolve_the_old_files", "resolve_current_files", "resolve_again", "undo"]
    commands += ["add", "update", "remove", "same", "different"] * 2
    before = steward.check()
    for command in steward.random.sample(commands, STEPS):
        getattr(steward, command)()
        after = steward.check()
        members = [{e: {k for k in side if side[k] == e} for e in side.values()} for side in (before, after)]
        assert all(members[0].get(e) == keys for e, keys in members[1].items() if keys in members[0].values()), command
        before = after
