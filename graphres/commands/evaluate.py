"""`evaluate`, `compare` and `report`. What only one of them needs is imported there, since it is slow to import."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphres.commands.common import Place, Resolution, Systems, as_list, check_outputs, split_systems
from graphres.core import progress
from graphres.core.errors import InputError
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.evaluation import truth as truths
from graphres.evaluation.comparison import Comparison
from graphres.evaluation.folds import deal
from graphres.evaluation.metrics import ALPHA, MEASURES
from graphres.evaluation.scoring import Clustering, Evaluation, score
from graphres.inputs import writers
from graphres.inputs.references import read_references
from graphres.inputs.systems import read_system
from graphres.inputs.tables import Source, origin_of, path_of, read_id_table

if TYPE_CHECKING:
    from graphres.store.dataset import Dataset


def evaluate(
    result: Source | Resolution,
    truth: Source,
    *,
    references: Source | Sequence[Source] | None = None,
    id: str | None = None,
    block: str | None = None,
    source: str | None = None,
    alpha: float = ALPHA,
    worst: int = 5,
    encoding: str | None = None,
) -> Evaluation:
    """Score any tool's clustering, or its matched pairs, on the references that the truth covers.

    `block` is a column of the result or the truth or, if they are given, of the `references` that were resolved.
    """
    if not 0 <= alpha < float("inf") or worst < 0:
        raise InputError("--alpha and --worst take numbers of 0 or more.")
    result = result.table if isinstance(result, Resolution) else result
    origins = str(path_of(result) or "the result"), str(path_of(truth) or "the truth")
    table = read_id_table(truth, encoding)
    found, known = read_system(result, id, encoding), truths.memberships(table, id, origins[1], block)
    if references is None:
        found = found if block is None else truths.with_block(found, read_id_table(result, encoding), block)
        named, found, known = truths.named_references(found, known, origins)
        if block is not None and named.blocks is None:
            raise InputError(
                f"Neither {origins[0]} nor {origins[1]} has the column {block!r}. If the references have it, give "
                "them with --references."
            )
    else:
        named = read_references(as_list(references), Settings(id=id, block=block, source=source, encoding=encoding))
    clustering = Clustering(named.keys, *truths.clustering_on(named, found, origins[0]), named.blocks)
    return score(clustering, truths.truth_on(named, known, origins[1]), alpha, worst)


def compare(
    references: Source | Sequence[Source],
    labels: Source,
    *,
    systems: Systems = (),
    folds: int | None = None,
    leave_one_out: bool = False,
    split: str | None = None,
    measure: str | None = None,
    methods: Sequence[str] = (),
    regressor: str | None = None,
    classifier: str | None = None,
    ablations: bool = True,
    report: Place | None = None,
    config: Place | None = None,
    quiet: bool = False,
    **settings: Any,
) -> Comparison:
    """Cross-validate every base system and method, in memory. `settings` are those of `resolve`."""
    from graphres.evaluation.trials import Plan, cross_validate
    from graphres.stages.loading import read_run, settings_from

    if measure not in (None, *MEASURES):
        raise InputError(f"There is no measure {measure!r}. Choose from {', '.join(MEASURES)}.")
    plan = Plan.checked([*as_list(methods), *as_list(settings.pop("method", None))], ablations, regressor, classifier)
    sources, wanted = as_list(references), settings_from(config, settings)
    _check_page(report, [*sources, *split_systems(systems)[0].values(), labels, config, wanted.topics])
    with progress.journal(quiet):
        run = read_run(sources, wanted, labels=labels, systems=systems)
        dealt = deal(run.references, run.labels, folds, split, leave_one_out)
        measure = measure or ("bcubed" if dealt.split == "block" else "pairwise")
        units = dealt.units
        if dealt.split == "block" and run.settings.job == "tables":
            units = _as_given(units, run.references, run.settings.block)
        comparison = Comparison(dealt.split, dealt.count, units, measure, cross_validate(run, dealt, plan))
    if report is not None:
        from graphres.evaluation.report.pages import comparison_page

        title = ", ".join(Path(origin_of(source)).name for source in sources)
        _write(comparison_page(comparison, progress.printable(title)), report)
    return comparison


def report(
    output: Place | None = None,
    *,
    truth: Source | None = None,
    dataset: str | None = None,
    uri: str | None = None,
    encoding: str | None = None,
    quiet: bool = False,
) -> str:
    """A page about a stored dataset, as HTML that needs no other file and no network."""
    from graphres.evaluation.report.subject import page_about
    from graphres.store import snapshot

    def page_of(stored: "Dataset") -> str:
        check_outputs(None, [output], [*stored.state.inputs, *stored.state.later_inputs])
        if truth is None:
            return page_about(stored, None)
        origin = origin_of(truth)
        known = truths.memberships(read_id_table(truth, encoding), stored.state.settings.id, origin)
        return page_about(stored, lambda references: truths.truth_on(references, known, origin))

    _check_page(output, [truth])
    with progress.journal(quiet), progress.stage("Reading the graph and drawing"):
        page = snapshot.read(dataset, uri, page_of)
    if output is not None:
        _write(page, output)
    return page


def _check_page(path: Place | None, inputs: list[Any]) -> None:
    check_outputs(None, [path], inputs)
    if path is not None and Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is HTML, so end the name {path} with .html.")


def _write(page: str, path: Place) -> None:
    with writers.whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _as_given(blocks: list[str], references: References, column: str | None) -> list[str]:
    """A table's blocks are compared in their normal form, and shown as one of their references spells them."""
    if references.blocks is None or column is None or column not in references.fields.columns:
        return blocks
    firsts = references.blocks.arg_unique()
    spelled = dict(zip(references.blocks[firsts], references.fields[column][firsts], strict=True))
    return [str(spelled[block]) for block in blocks]
