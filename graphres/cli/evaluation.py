"""The commands that show how good a result is."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import graphres
from graphres.cli import options as o
from graphres.cli import terminal

if TYPE_CHECKING:
    from graphres.evaluation.comparison import Comparison
    from graphres.evaluation.metrics import Scores
    from graphres.evaluation.scoring import Evaluation, Mistake

app = typer.Typer()
TESTING = "Cross-validation"
#: Blocks listed, the weakest first. --json has them all.
BLOCKS = 60

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TRUTH = "Known entities, as id and entity, for any share of the references."


def _choice(help: str, metavar: str = "NAME", panel: str = TESTING) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, rich_help_panel=panel, show_default=False, help=help)


@app.command()
def evaluate(
    result: Annotated[Path, typer.Argument(help="Any tool's clusters, or matched pairs.", show_default=False)],
    truth: Annotated[Path, typer.Option(help=TRUTH, show_default=False)],
    block: Annotated[str | None, typer.Option(metavar="COLUMN", help="Also score each value here on its own.")] = None,
    references: Annotated[
        list[Path] | None, typer.Option(help="What was resolved, if only that has the block. Repeatable.")
    ] = None,
    id: o.Id = None,
    source: o.Source = None,
    encoding: o.Encoding = None,
    alpha: Annotated[
        float, typer.Option(help="F-alpha's weight of recall, where precision has 1.", show_default="1/3")
    ] = 1 / 3,
    worst: Annotated[int, typer.Option(help="How many false merges and splits to name.")] = 5,
    as_json: Json = False,
) -> None:
    """Score a result against the truth, with no database."""
    evaluation = graphres.evaluate(
        result,
        truth,
        references=references or None,
        id=id,
        block=block,
        source=source,
        alpha=alpha,
        worst=worst,
        encoding=encoding,
    )
    if as_json:
        print(json.dumps(evaluation.to_dict(), indent=2))
    else:
        _show_evaluation(evaluation)


@app.command()
def compare(
    references: Annotated[list[str], typer.Argument(help="Tables, or folders of pages.", show_default=False)],
    labels: Annotated[Path, typer.Option(help=TRUTH, show_default=False)],
    table: o.Table = None,
    sql: o.Sql = None,
    encoding: o.Encoding = None,
    header: o.Header = None,
    id: o.Id = None,
    block: o.Block = None,
    source: o.Source = None,
    ignore: o.Ignore = None,
    identity: o.Identity = None,
    job: o.JobName = None,
    mentions: o.Mentions = None,
    system: o.Systems = None,
    topics: o.Topics = None,
    config: o.Config = None,
    one_to_one: o.OneToOne = None,
    no_duplicates_in: o.NoDuplicatesIn = None,
    duplicates_in: o.DuplicatesIn = None,
    must_match: o.MustMatch = None,
    must_differ: o.MustDiffer = None,
    threshold: o.Threshold = None,
    method: Annotated[list[str] | None, _choice("Compare only this one. Repeatable.", panel=o.METHOD)] = None,
    base_system: o.BaseSystems = None,
    regressor: Annotated[str | None, _choice("svr (default), linear or tree.", panel=o.METHOD)] = None,
    classifier: Annotated[str | None, _choice("logistic (default), trees, naive-bayes or svm.", panel=o.METHOD)] = None,
    ablations: Annotated[
        bool, typer.Option(rich_help_panel=o.METHOD, help="Leave out each context feature in turn.")
    ] = True,
    folds: Annotated[int | None, _choice("Default: 5.", "K")] = None,
    leave_one_out: Annotated[
        bool, typer.Option("--leave-one-out", rich_help_panel=TESTING, help="A fold for each block.")
    ] = False,
    split: Annotated[str | None, _choice("block or entity. Default: block, if several have labels.")] = None,
    measure: Annotated[str | None, _choice("bcubed (default by block), pairwise (by entity) or purity.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a page with plots.")] = None,
    as_json: Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Cross-validate every base system and method on your labels, with no database."""
    comparison = graphres.compare(
        references,
        labels,
        systems=system or (),
        folds=folds,
        leave_one_out=leave_one_out,
        split=split,
        measure=measure,
        methods=method or (),
        regressor=regressor,
        classifier=classifier,
        ablations=ablations,
        report=report,
        config=config,
        quiet=quiet,
        table=table or None,
        sql=sql,
        encoding=encoding,
        header=header,
        id=id,
        block=block,
        source=source,
        ignore=ignore or None,
        identity=identity or None,
        job=job,
        mentions=mentions,
        topics=topics,
        one_to_one=one_to_one,
        no_duplicates_in=no_duplicates_in or None,
        duplicates_in=duplicates_in or None,
        must_match=must_match or None,
        must_differ=must_differ or None,
        threshold=threshold,
        base_systems=o.base_systems(base_system),
    )
    if as_json:
        print(json.dumps(comparison.to_dict(), indent=2))
    else:
        _show_comparison(comparison)


@app.command()
def report(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")],
    truth: Annotated[Path | None, typer.Option(help=TRUTH, show_default=False)] = None,
    dataset: o.Dataset = None,
    uri: o.Uri = None,
    encoding: o.Encoding = None,
    quiet: o.Quiet = False,
) -> None:
    """Write a page about a stored result, which opens offline and prints."""
    graphres.report(output, truth=truth, dataset=dataset, uri=uri, encoding=encoding, quiet=quiet)
    if not quiet:
        terminal.note(f"Written to {output}.")


def _show_evaluation(evaluation: "Evaluation") -> None:
    from graphres.evaluation.metrics import MEASURES

    terminal.line(
        f"{evaluation.references:,} references in {evaluation.entities:,} true entities and "
        f"{evaluation.clusters:,} clusters. Of {evaluation.true_pairs:,} true pairs {evaluation.missed_pairs:,} are "
        f"missed, and {evaluation.false_pairs:,} other pairs are joined.\n"
    )
    _show_scores("Overall", evaluation, evaluation.alpha)
    if evaluation.block_mean is not None:
        terminal.line()
        _show_scores(f"Mean over {len(evaluation.blocks):,} blocks", evaluation.block_mean, evaluation.alpha)
        weakest = sorted(evaluation.blocks.items(), key=lambda block: block[1].bcubed.f)[:BLOCKS]
        terminal.line()
        terminal.table(["Block", *(f"{t} F" for t in MEASURES.values())], ([name, *_fs(s)] for name, s in weakest))
        if len(evaluation.blocks) > BLOCKS:
            terminal.line(f"... and {len(evaluation.blocks) - BLOCKS:,} better ones. --json has them all.")
    _show_mistakes("Worst false merges", evaluation.merges, "Cluster {} joins {:,} true entities")
    _show_mistakes("Worst splits", evaluation.splits, "True entity {} is in {:,} clusters")


def _show_scores(title: str, scores: "Scores", alpha: float) -> None:
    from graphres.evaluation.metrics import MEASURES

    rows = ([name, *(f"{value:.3f}" for value in vars(scores[measure]).values())] for measure, name in MEASURES.items())
    terminal.table([title, "Precision", "Recall", "F", f"F-alpha ({alpha:.2g})"], rows)


def _fs(scores: "Scores") -> list[str]:
    return [f"{score.f:.3f}" for score in (scores.pairwise, scores.bcubed, scores.purity)]


def _show_mistakes(title: str, mistakes: list["Mistake"], heading: str) -> None:
    if mistakes:
        terminal.line(f"\n{title}")
    for mistake in mistakes:
        what = heading.format(terminal.cell(mistake.name), mistake.part_count)
        terminal.line(f"  {what}. Wrong pairs: {mistake.wrong_pairs:,}")
        for part in mistake.parts:
            more = ", ..." * (part.size > len(part.ids))
            terminal.line(
                f"    {part.size:,} in {terminal.cell(part.name)}: {terminal.cell(', '.join(part.ids))}{more}"
            )


def _show_comparison(comparison: "Comparison") -> None:
    from graphres.evaluation.metrics import MEASURES

    rows = (
        [e.name, e.kind, *_fs(comparison.scores(e)), f"{comparison.gain(e):+.3f}", comparison.p_text(e)]
        for e in comparison.entries
    )
    terminal.table(["", "Kind", *MEASURES.values(), "Gain", "p"], rows)
    terminal.line(f"\n{comparison.summary}\n{comparison.verdict}")
