"""Other tools' results on references that arrive later.

A file may be the tool's new result on everything, under any cluster names. Or it may list only the new references,
under the cluster names of the file that the dataset was made with.
"""

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.core.arrays import Bools, Ints, distinct, first_of, no_rows, text_hashes
from graphres.core.progress import say
from graphres.core.references import References
from graphres.core.system_outputs import SystemOutputs
from graphres.inputs.keys import qualify
from graphres.stages.given import Tables, cluster_names, given_outputs
from graphres.stages.naming import fresh_names, inherited
from graphres.store.queries import Graph

#: Marks a clustering that lists only new references.
CONTINUES = "continues"


def about(files: Tables, new: References, graph: Graph, systems: list[str]) -> tuple[Tables, Ints]:
    """The files cut down to what they say of the new references, and the stored nodes that they put with those."""
    cut, nodes = {}, [no_rows()]
    for name, (origin, table) in files.items():
        ends = ("id",) if "cluster" in table.columns else ("left", "right")
        keys = [_keys(table, end, new.qualified) for end in ends]
        is_new = pl.DataFrame(keys).select(pl.any_horizontal(pl.all().is_in(new.keys.implode()))).to_series()
        if "cluster" in table.columns and is_new.all():
            say(f"{origin} lists no stored reference, so its cluster names are taken to be those of its earlier files.")
            blocks = None if new.blocks is None else new.blocks[new.keys.search_sorted(keys[0])]
            names = distinct(cluster_names(table["cluster"], blocks))
            nodes.append(graph.nodes("references_in_clusters", system=systems.index(name), clusters=names))
            table = table.with_columns(pl.lit(True).alias(CONTINUES))
        elif "cluster" in table.columns:
            is_new = table["cluster"].is_in(table["cluster"].filter(is_new).implode()).fill_null(False)
        nodes += [graph.nodes("references_find", ids=column.filter(is_new).unique().to_list()) for column in keys]
        cut[name] = (origin, table.filter(is_new))
    return cut, np.concatenate(nodes)


def overlaid(old: SystemOutputs, files: Tables, references: References, is_new: Bools, run: int) -> SystemOutputs:
    """The stored outputs with the files' clusters and scores. A cluster keeps the name that most of it had."""
    said = given_outputs(files, references)
    everyone, clusters = np.arange(len(references)), {}
    for name, theirs in zip(said.systems, said.clusters.T, strict=True):
        table, names = files[name][1], old.clusters[:, old.systems.index(name)]
        if CONTINUES in table.columns:
            clusters[name] = np.where(is_new, theirs, names)
            continue
        # A listed cluster replaces what its members were in. Pairs only add to what is there.
        listed = np.isin(theirs, theirs[is_new]) & ("cluster" in table.columns)
        stay = everyone[~listed]
        groups = components(len(everyone), np.r_[everyone, stay], np.r_[first_of(theirs), stay[first_of(names[stay])]])
        kept = inherited(groups, pl.Series(names).set(pl.Series(is_new), None))
        clusters[name] = kept.fill_null(pl.Series(fresh_names(text_hashes(references.keys), groups, run))).to_numpy()
    scores = {name: column for name, column in zip(said.scorers, said.scores.T, strict=True) if name in old.scorers}
    return old.with_clusters(clusters).with_candidates(said.left, said.right, scores)


def _keys(table: pl.DataFrame, end: str, qualified: bool) -> pl.Series:
    source = "source" if end == "id" else f"{end}_source"
    return (qualify(table[source], table[end]) if qualified and source in table.columns else table[end]).alias(end)
