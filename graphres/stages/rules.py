"""Hard rules, labels and decisions as one set of constraints.

A must-link wins over a rule that keeps references apart. It never wins over a label or a decision: that is refused.
"""

from collections.abc import Iterator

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


def rule_values(references: References, column: str) -> pl.Series:
    """A column as the rules compare it: without case and outer spaces, and null where it says nothing."""
    values = references.fields[column]
    values = values.list.sort().list.join("\x1f") if values.dtype == pl.List else values
    values = values.str.strip_chars().str.to_lowercase()
    return values.set(values.str.contains(PLACEHOLDER).fill_null(False), None)


def matching_values(references: References, settings: Settings) -> Iterator[tuple[str, pl.Series]]:
    """For each column that must match, the values that make references one entity."""
    for column in settings.must_match:
        # Elsewhere NA may be a surname or a country. Here it would merge every row that R saved without a value.
        values = rule_values(references, column).replace(NA.lower(), None)
        yield column, values if references.blocks is None else references.blocks + "\x1f" + values
    for column in deciding_columns(references):
        yield column, rule_values(references, column)


def hard_rules(references: References, settings: Settings) -> Reasoned:
    rules = [
        (f"the same {column}", Constraints.equal_match(numbered(values)))
        for column, values in matching_values(references, settings)
    ]
    for column in (*settings.must_differ, *deciding_columns(references)):
        rules.append((f"a different {column}", Constraints.unequal_differ(numbered(rule_values(references, column)))))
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
