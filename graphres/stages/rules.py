"""Hard rules, labels and decisions as one set of constraints.

A must-link wins over a rule that keeps references apart. It never wins over a label or a decision: that is refused.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.core.arrays import Ints, numbered
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.missing import NA, PLACEHOLDER
from graphres.core.progress import say
from graphres.core.references import Labels, References
from graphres.core.settings import Settings
from graphres.inputs.mentions import deciding_columns

Reasoned = list[tuple[str, Constraints]]


def prepared(references: References, settings: Settings) -> tuple[References, Settings]:
    """A new input with its blocks as they are compared, and the settings with how each rule compares its column."""
    settings = with_comparisons(references, replace(settings, compared_as={}), blocks=settings.job == "tables")
    references = with_blocks(references, settings)
    if references.blocks is not None and settings.mentions is None and (count := references.blocks.null_count()):
        say(f"{count:,} of {len(references):,} references have no {settings.block}, the block, and so match nothing.")
    return references, settings


def with_comparisons(references: References, settings: Settings, *, blocks: bool = False) -> Settings:
    """The settings with a way to compare each column of a rule that has none yet, and with `blocks` the block's."""
    columns = [*settings.must_match, *settings.must_differ, *[settings.block] * blocks]
    new = [name for name in filter(None, columns) if name in references.fields and name not in settings.compared_as]
    if not new:
        return settings
    from graphres.tables.rule_values import way_to_compare

    ways = {name: way_to_compare(references, name, settings.columns.get(name)) for name in new}
    return replace(settings, compared_as=settings.compared_as | ways)


def with_blocks(references: References, settings: Settings) -> References:
    """Pages and papers keep their blocks as given, since those are people's names."""
    if settings.block is None or settings.block not in settings.compared_as or settings.job != "tables":
        return references
    return replace(references, blocks=rule_values(references, settings.block, settings))


def rule_values(references: References, column: str, settings: Settings, *, identifying: bool = False) -> pl.Series:
    """A column as the rules compare it, null where it says nothing.

    Unless the settings have a way for it, as those of format 1 do not, it only loses its case and outer spaces.
    """
    values = references.fields[column]
    if way := settings.compared_as.get(column):
        from graphres.tables.rule_values import comparable

        return comparable(values, way, identifying=identifying)
    values = values.list.sort().list.join("\x1f") if values.dtype == pl.List else values
    values = values.str.strip_chars().str.to_lowercase()
    return values.set(values.str.contains(PLACEHOLDER).fill_null(False), None)


def matching_values(references: References, settings: Settings) -> Iterator[tuple[str, pl.Series]]:
    """For each column that must match, the values that make references one entity."""
    for column in settings.must_match:
        # Elsewhere NA may be a surname or a country. Here it would merge every row that R saved without a value.
        values = rule_values(references, column, settings, identifying=True).replace(NA.lower(), None)
        yield column, values if references.blocks is None else references.blocks + "\x1f" + values
    for column in deciding_columns(references):
        yield column, rule_values(references, column, settings)


def hard_rules(references: References, settings: Settings) -> Reasoned:
    rules = [
        (f"the same {column}", Constraints.equal_match(numbered(values)))
        for column, values in matching_values(references, settings)
    ]
    for column in (*settings.must_differ, *deciding_columns(references)):
        values = numbered(rule_values(references, column, settings))
        rules.append((f"a different {column}", Constraints.unequal_differ(values)))
    if references.sources is not None and (settings.one_to_one or settings.no_duplicates_in):
        sources = references.sources
        if not settings.one_to_one:
            sources = sources.set(~sources.is_in(settings.no_duplicates_in).fill_null(False), None)
        rules.append(("one source without duplicates", Constraints.equal_differ(numbered(sources))))
    if references.siblings is not None:
        rules.append(("one list of names", Constraints.equal_differ(numbered(references.siblings))))
    return rules


def total(parts: Reasoned) -> Constraints:
    return sum((constraints for _, constraints in parts), Constraints())


def rules_for_systems(references: References, settings: Settings) -> Constraints:
    """The hard rules and the blocks. Deciding needs no blocks, because no candidate crosses one."""
    rules = total(hard_rules(references, settings))
    return rules if references.blocks is None else rules + Constraints.unequal_differ(block_numbers(references))


def block_numbers(references: References) -> Ints:
    """A number for each block. A reference without one is a block of its own."""
    if references.blocks is None:
        return np.zeros(len(references), np.int32)
    numbers = numbered(references.blocks)
    return np.where(numbers < 0, numbers.max(initial=0) + np.cumsum(numbers < 0), numbers).astype(np.int32)


def answers(labels: Labels, decisions: Labels) -> Reasoned:
    entities = Constraints.equal_match(labels.entities) + Constraints.unequal_differ(labels.entities)
    return [("the labels", entities + verdicts(labels)), ("a decision", verdicts(decisions))]


def all_constraints(references: References, settings: Settings, labels: Labels, decisions: Labels) -> Constraints:
    """Everything that the clustering must obey. Raises InputError, with the chain, if no clustering can."""
    rules, known = hard_rules(references, settings), answers(labels, decisions)
    every = total(rules + known)
    if not len(every.left):
        return every
    groups = components(len(references), every.left, every.right)
    for reason, constraints in known:
        for a, b in clashes(groups, constraints)[:1]:
            steps = "\n".join(f"  {step}" for step in chain(references.keys, rules + known, a, b))
            raise InputError(f"{references.keys[a]} and {references.keys[b]} differ by {reason}, but\n{steps}")
    for reason, constraints in rules:
        if broken := clashes(groups, constraints):
            steps = "; ".join(chain(references.keys, rules + known, *broken[0]))
            say(f"In {len(broken):,} entities a link that must hold overrides the rule of {reason}, as in: {steps}.")
    return every


def chain(keys: pl.Series, parts: Reasoned, start: int, end: int) -> list[str]:
    """The shortest chain of must-links between two references, in words. Empty if there is none."""
    links = [(int(a), int(b), reason) for reason, part in parts for a, b in zip(part.left, part.right, strict=True)]
    return [f"{keys[a]} = {keys[b]} by {reason}" for a, b, reason in shortest_path(links, start, end)]


def shortest_path(links: list[tuple[int, int, str]], start: int, end: int) -> list[tuple[int, int, str]]:
    around: dict[int, list[tuple[int, str]]] = {}
    for a, b, reason in links:
        around.setdefault(a, []).append((b, reason))
        around.setdefault(b, []).append((a, reason))
    towards, queue = {end: (end, "")}, [end]
    for node in queue:
        for other, reason in around.get(node, []):
            if other not in towards:
                towards[other] = (node, reason)
                queue.append(other)
    path = []
    while start != end and start in towards:
        path.append((start, *towards[start]))
        start = towards[start][0]
    return path


def verdicts(pairs: Labels) -> Constraints:
    same = Constraints.together(pairs.left[pairs.same], pairs.right[pairs.same])
    return same + Constraints.apart(pairs.left[~pairs.same], pairs.right[~pairs.same])


def clashes(groups: Ints, constraints: Constraints) -> list[tuple[int, int]]:
    """For each group that holds two values of a tag, two references that do."""
    holders = constraints.holders
    held = pl.DataFrame({"group": groups[holders], "tag": constraints.tags, "value": constraints.values, "at": holders})
    ends = pl.col("at").sort_by("value", "at")
    mixed = held.filter(pl.col("value").n_unique().over("group", "tag") > 1)
    pairs = mixed.group_by("group", "tag").agg(a=ends.first(), b=ends.last()).sort("a", "b")
    return pairs.unique("group", keep="first", maintain_order=True).select("a", "b").rows()
