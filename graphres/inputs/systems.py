"""Other tools' results, as clusterings or as matched pairs."""

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.core.arrays import pair_codes, pair_ends
from graphres.core.errors import InputError
from graphres.core.protocol import Proposal
from graphres.core.references import References
from graphres.inputs import lookup
from graphres.inputs.headers import find, listed
from graphres.inputs.keys import qualify, refuse_repeats
from graphres.inputs.tables import Source, origin_of, read_id_table
from graphres.inputs.values import trimmed

#: Zingg's, dedupe's and Splink's come first, because their files also carry the input's columns.
TOOL_COLUMNS = ("z_cluster", "zingg_id", "cluster_id")
CLUSTER_COLUMNS = (*TOOL_COLUMNS, "cluster", "entity", "entity_id", "canon_id")
#: Splink lists every pair that it compared. It takes those from here up for matches...
LIKELY = 0.5
#: ...and those below here would only tie unrelated references into one VCS.
HOPELESS = 0.01


def read_system(source: Source, id_column: str | None = None, encoding: str | None = None) -> pl.DataFrame:
    """`id,cluster`, or `left,right` and perhaps `score`.

    Ids may come with a `source`, or a `left_source` and `right_source`. Where a file also lists pairs that it does
    not take for matches, `same` tells which. `id_column` is the references' own, which some tools carry over.
    """
    table, origin = read_id_table(source, encoding), origin_of(source)
    cluster = "entity" if lookup.is_result(table) else find(table.columns, *TOOL_COLUMNS)
    if cluster is None and (pairs := lookup.pairs_in(table, id_column, origin)):
        return pl.DataFrame(pairs | _opinions(table, origin))
    cluster = cluster or find(table.columns, *CLUSTER_COLUMNS)
    if cluster is None:
        raise InputError(
            f"{origin} needs the columns id and cluster, or left and right. It has {listed(table.columns)}. "
            "If these are Splink's pairs, name their id column with --id."
        )
    named = lookup.ids_in(table, cluster, id_column, origin)
    clustering = pl.DataFrame(named | {"cluster": lookup.group_names(table[cluster], named["id"])})
    if find(table.columns, "z_cluster") and find(table.columns, "z_score"):
        return _as_pairs(clustering)
    ids = clustering["id"]
    refuse_repeats(qualify(clustering["source"], ids) if "source" in clustering else ids, origin)
    return clustering


def _as_pairs(groups: pl.DataFrame) -> pl.DataFrame:
    """Zingg's link phase lists a reference again in each group that it is linked in."""
    ends = {name: suffix for name, suffix in {"id": "", "source": "_source"}.items() if name in groups.columns}
    return groups.drop_nulls("cluster").select(
        *(pl.col(name).first().over("cluster").alias("left" + suffix) for name, suffix in ends.items()),
        *(pl.col(name).alias("right" + suffix) for name, suffix in ends.items()),
    )


def _opinions(table: pl.DataFrame, origin: str) -> dict[str, pl.Series]:
    outputs = {}
    if column := find(table.columns, "match_probability", "probability"):
        outputs["score"] = _numbers(table[column], origin)
        outputs["same"] = outputs["score"].fill_null(1) >= LIKELY
    elif column := find(table.columns, "match_weight"):
        outputs["score"] = 1 / (1 + 2 ** -_numbers(table[column], origin))
        outputs["same"] = outputs["score"].fill_null(1) >= LIKELY
    elif column := find(table.columns, "score", "similarity", "confidence"):
        outputs["score"] = _numbers(table[column], origin)
    if column := find(table.columns, "same"):
        outputs["same"] = lookup.verdicts(table[column], origin).fill_null(False)
    return outputs


def _numbers(column: pl.Series, origin: str) -> pl.Series:
    text = trimmed(column)
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if len(odd := (numbers.is_null() & text.is_not_null()).arg_true()):
        raise InputError(f"{origin}, record {odd[0] + 1:,}: {text[odd[0]]!r} in column {column.name!r} is no number.")
    return numbers.fill_nan(None)


def as_proposal(name: str, table: pl.DataFrame, references: References, origin: str) -> Proposal:
    """What `read_system` returned, on these references. One that the table leaves out is a singleton."""
    if "cluster" not in table.columns:
        return _from_pairs(name, table, references, origin)
    places, groups = lookup.positions(table, "id", references, origin), table["cluster"]
    if np.bincount(places).max(initial=0) > 1:
        refuse_repeats(references.keys[places], origin)
    members = pl.DataFrame({"place": places, "group": groups}).drop_nulls()
    clusters = np.arange(len(references), dtype=np.int32)
    clusters[members["place"]] = members.select(pl.col("place").min().over("group")).to_series()
    return Proposal({name: clusters})


def _from_pairs(name: str, table: pl.DataFrame, references: References, origin: str) -> Proposal:
    left, right = (lookup.positions(table, end, references, origin) for end in ("left", "right"))
    pairs = (
        pl.DataFrame({"code": pair_codes(left, right)})
        .with_columns(
            score=table["score"] if "score" in table.columns else pl.lit(None, pl.Float64),
            same=table["same"] if "same" in table.columns else True,
        )
        .filter(pl.Series(left != right), pl.col("same") | (pl.col("score") >= HOPELESS))
        .group_by("code")
        .agg(pl.col("score").max(), pl.col("same").any())
        .sort("code")
    )
    (left, right), same = pair_ends(pairs["code"].to_numpy()), pairs["same"].to_numpy()
    limit = float(np.finfo(np.float32).max)
    scores = {name: pairs["score"].clip(-limit, limit).cast(pl.Float32).to_numpy()} if "score" in table.columns else {}
    return Proposal({name: components(len(references), left[same], right[same])}, left, right, scores)
