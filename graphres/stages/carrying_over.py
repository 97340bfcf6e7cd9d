"""What a run takes over from the stored dataset, and what it would discard. Nothing is discarded unasked."""

from collections.abc import Callable

import numpy as np
import polars as pl

from graphres.core.arrays import no_rows
from graphres.core.progress import counted, say
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.stages import rekeying, updates
from graphres.stages.run import Run
from graphres.store import layout, reading, writing
from graphres.store.dataset import Dataset

#: The settings that are hard rules.
RULES = ("one_to_one", "no_duplicates_in", "must_match", "must_differ")


def carry_over(run: Run, old: Dataset) -> pl.DataFrame:
    """Give the run the dataset's decisions and entity ids.

    Returns the dataset's inventory, with `id` as the run has it, `stored_id` as the graph has it, and `updated`.
    """
    keys, before = run.references.keys, reading.inventory(old.graph)
    renamed = _renamed(run, old, before)

    def current(column: str) -> pl.Expr:
        return pl.col(column).replace(renamed["key"], renamed["successor"])

    before = before.with_columns(current("id"), stored_id="id")
    decisions = reading.decisions(old.graph).with_columns(current("left"), current("right"))
    stored = reading.in_order(before, keys)
    run.follow(old.state.run + 1, reading.as_labels(decisions, keys), stored["entity"])
    return before.with_columns(updated=pl.col("id").is_in(_updated(run, old, stored).implode()))


def ask_before_losses(run: Run, old: Dataset, before: pl.DataFrame, confirm: Callable[[str], None]) -> None:
    """For a run on input that was read anew. `confirm` raises unless the user agrees to what it is told."""
    dropped = before.filter(~pl.col("id").is_in(run.references.keys.implode()))
    links = len(writing.attachments(old.graph, dropped["node"].to_numpy()))
    added, updated = (int(part["_added"].sum()) for part in (dropped, before.filter("updated")))
    removed, strangers = _removed_again(run, old), _decided_strangers(run, old, before)
    possible = [
        (added, f"discard {counted(added, 'reference')} that came by `add`"),
        (updated, f"give other values to {counted(updated, 'reference')} that `add` updated"),
        (removed, f"bring back {counted(removed, 'removed reference')}"),
        (links, f"discard {counted_links(links)} on references that the input lacks"),
        (strangers, f"keep the decisions on {counted(strangers, 'id')} now plainly used for other entities"),
    ]
    losses = [loss for count, loss in possible if count]
    ask(old, losses + dropped_rules(old.state.settings, run.settings), confirm)
    if old.state.settings.block and not run.settings.block:
        say(f"The last run had --block {old.state.settings.block}, and this one has none.")


def counted_links(count: int) -> str:
    return counted(count, "decision or other relationship", "decisions or other relationships")


def dropped_rules(stored: Settings, wanted: Settings) -> list[str]:
    flags = ["--one-to-one"] * (stored.one_to_one and not wanted.one_to_one)
    for rule in RULES[1:]:
        if not (rule == "no_duplicates_in" and wanted.one_to_one):
            gone = [value for value in getattr(stored, rule) if value not in getattr(wanted, rule)]
            flags += [f"--{rule.replace('_', '-')} {value}" for value in gone]
    return [f"drop the stored rule {flag}" for flag in flags]


def ask(old: Dataset, losses: list[str], confirm: Callable[[str], None]) -> None:
    if losses:
        confirm(f"In the dataset {old.graph.dataset}, this run would {', and '.join(losses)}.")


def _renamed(run: Run, old: Dataset, before: pl.DataFrame) -> pl.DataFrame:
    keys = run.references.keys
    lost = before.filter(~pl.col("id").is_in(keys.implode()))
    gained = (~keys.is_in(before["id"].implode())).arg_true().to_numpy() if len(lost) else no_rows()
    if not len(gained) or not (
        old.state.layout.qualified
        or run.references.qualified
        or rekeying.are_row_hashes(lost["id"])
        or rekeying.are_row_hashes(keys[gained])
    ):
        return pl.DataFrame(schema={"key": pl.String, "successor": pl.String})
    stored = reading.references(old, lost["node"].to_numpy())
    renamed = rekeying.successors(stored, old.state.inputs, run.references.take(gained), run.inputs)
    if len(renamed):
        key, successor = renamed.sort("key").row(0)
        say(
            f"This run gives a new id to {counted(len(renamed), 'reference')}, as {key} becomes {successor}. "
            "Entity ids and decisions follow."
        )
    return renamed


def _updated(run: Run, old: Dataset, stored: pl.DataFrame) -> pl.Series:
    """The keys of the run's references that are stored with other values. The digests say which are worth reading."""
    suspects = stored.filter(~layout.same_fields(stored["_digest"], run.references)).drop_nulls("node")
    sources = [run.settings.source, old.state.settings.source]
    found = [run.references.keys.clear()]
    for (renamed,), rows in suspects.group_by(pl.col("id") != pl.col("stored_id")):
        before, given = _side_by_side(run, old, rows)
        passed_over = sources if renamed or sources[0] != sources[1] else []
        if renamed:  # new keys come with new columns, which are no update
            passed_over = [*passed_over, *set(before.fields.columns) ^ set(given.fields.columns)]
        found.append(given.keys.filter(updates.differ(before.fields, given.fields, len(rows), but=passed_over)))
    return pl.concat(found)


def _side_by_side(run: Run, old: Dataset, inventory: pl.DataFrame) -> tuple[References, References]:
    """Some rows of the inventory as they are stored, and in the same order as the run has them."""
    rows = inventory.sort("stored_id")
    given = run.references.take(run.references.keys.search_sorted(rows["id"]).to_numpy())
    return reading.references(old, rows["node"].to_numpy()), given


def _removed_again(run: Run, old: Dataset) -> int:
    if not old.state.removed or run.previous is None:
        return 0
    gained = run.references.take(run.previous.is_null().arg_true().to_numpy())
    return int(np.isin(rekeying.fingerprints(gained, run.inputs), old.state.removed).any(axis=0).sum())


def _decided_strangers(run: Run, old: Dataset, before: pl.DataFrame) -> int:
    """As where the ids are row numbers, and a row was inserted."""
    if not run.decisions:
        return 0
    keys = run.references.keys
    decided = keys[np.r_[run.decisions.left, run.decisions.right]]
    suspects = before.filter("updated", pl.col("id").is_in(decided.implode()))
    if suspects.is_empty():
        return 0
    stored, given = _side_by_side(run, old, suspects)
    return int(updates.other_entities(stored.fields, given.fields, len(stored), old.state).sum())
