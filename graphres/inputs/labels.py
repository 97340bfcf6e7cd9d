"""Known answers, as `id,entity` or as `left,right,same`."""

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.core.arrays import distinct, numbered, pair_codes, pair_ends
from graphres.core.errors import InputError
from graphres.core.references import Labels, References
from graphres.inputs import lookup
from graphres.inputs.headers import find, listed
from graphres.inputs.keys import refuse_repeats
from graphres.inputs.systems import CLUSTER_COLUMNS
from graphres.inputs.tables import Source, origin_of, read_id_table

VERDICT_COLUMNS = ("same", "match", "is_match", "label", "clerical_match_score")


def read_labels(
    source: Source, references: References, id_column: str | None = None, encoding: str | None = None
) -> Labels:
    """A row with an empty entity or verdict says nothing."""
    table, origin = read_id_table(source, encoding), origin_of(source)
    pairs, verdict = lookup.pairs_in(table, id_column, origin), find(table.columns, *VERDICT_COLUMNS)
    if pairs and verdict:
        judged = pl.DataFrame(pairs | {"same": lookup.verdicts(table[verdict], origin)})
        return _from_pairs(judged, references, origin)
    entity = find(table.columns, "entity", *CLUSTER_COLUMNS, "label")
    if pairs or entity is None:
        raise InputError(
            f"{origin} needs the columns id and entity, or left, right and same. It has {listed(table.columns)}."
        )
    rows = pl.DataFrame(lookup.ids_in(table, entity, id_column, origin))
    places = lookup.positions(rows, "id", references, origin)
    refuse_repeats(references.keys[places], origin)
    entities = np.full(len(references), -1, np.int32)
    entities[places] = numbered(lookup.group_names(table[entity], rows["id"]))
    return Labels(entities)


def _from_pairs(table: pl.DataFrame, references: References, origin: str) -> Labels:
    left, right = (lookup.positions(table, end, references, origin) for end in ("left", "right"))
    yes, no = table["same"].fill_null(False).to_numpy(), (~table["same"]).fill_null(False).to_numpy()
    joined = components(len(references), left[yes], right[yes])
    if len(wrong := np.flatnonzero(no & (joined[left] == joined[right]))):
        row = int(wrong[0])
        entity = references.keys.filter(joined == joined[left[row]])
        raise InputError(
            f"{origin} contradicts itself. Record {row + 1:,} says that {table['left'][row]!r} and "
            f"{table['right'][row]!r} differ, but the pairs marked as the same make one entity of {listed(entity)}."
        )
    answered = (yes | no) & (left != right)
    left, right = pair_ends(distinct(pair_codes(left[answered], right[answered])))
    return Labels(Labels.none(len(references)).entities, left, right, joined[left] == joined[right])
