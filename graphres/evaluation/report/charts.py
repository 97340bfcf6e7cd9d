"""The plots, drawn once as SVG so that the page needs no script."""

import polars as pl
from markupsafe import Markup

from graphres.evaluation.report.plot import BLUE, GREY, ORANGE, Axis, Plot

HALF, FULL, HEIGHT = 350, 520, 190
#: Half of a bar's width, where the bars are one unit apart.
BAR = 0.42
METHOD_MARKS = [("square", "#444"), ("diamond", GREY), ("triangle", ORANGE), ("circle", BLUE)]


def sizes(table: pl.DataFrame) -> Markup:
    counts = table["entities"].to_list()
    # Where there is no room for the ranges, each bar is named by where its range starts.
    names = [name if len(table) <= 7 else name.split("–")[0] + "+" * ("–" in name) for name in table["size"]]
    plot = Plot(
        Axis.names(names, "References in the entity"), Axis.counts(max(counts, default=0), "Entities"), HALF, HEIGHT
    )
    for at, count in enumerate(counts):
        plot.bar((at - BAR, at + BAR), (0, count))
        plot.label(at, count, f"{count:,}", above=True)
    return plot.svg()


def histogram(table: pl.DataFrame, of: str = "", counted: str = "", small: bool = False) -> Markup:
    x = Axis.linear(table["low"][0], table["high"][-1], of, grid=False)
    plot = Plot(x, Axis.counts(max(table["count"]), counted, 1 + small), *((180, 90) if small else (HALF, HEIGHT)))
    for low, high, count in table.filter(pl.col("count") > 0).rows():
        plot.bar((low, high), (0, count))
    return plot.svg()


def stages(table: pl.DataFrame) -> Markup:
    x, y = Axis.linear(0, max(table["seconds"]), "Seconds"), Axis.names(table["stage"].to_list(), downward=True)
    plot = Plot(x, y, FULL, 20 * len(table), right=50)
    for at, seconds in enumerate(table["seconds"]):
        plot.bar((0, seconds), (at - BAR, at + BAR))
        plot.label(seconds, at, f"{seconds:,.1f}", above=False)
    return plot.svg()


def precision_recall(curve: pl.DataFrame, threshold: float) -> Markup:
    plot = _unit_square("Recall, of the matches that are candidates", "Precision, of the candidates taken")
    plot.line([0, *curve["recall"]], [curve["precision"][0], *curve["precision"]])
    for recall, precision in (
        curve.filter(pl.col("threshold") >= threshold - 1e-9).tail(1)["recall", "precision"].rows()
    ):
        plot.dot(recall, precision, 5, ORANGE)
    return plot.svg()


def calibration(bins: pl.DataFrame) -> Markup:
    plot = _unit_square("Probability given", "Share that are matches")
    plot.line([0, 1], [0, 1], GREY, dashed=True)
    plot.line(bins["predicted"].to_list(), bins["observed"].to_list())
    for predicted, observed, pairs in bins["predicted", "observed", "pairs"].rows():
        plot.dot(predicted, observed, 2.5 + 7 * (pairs / max(bins["pairs"])) ** 0.5)
    return plot.svg()


def distributions(matches: pl.DataFrame, others: pl.DataFrame) -> Markup:
    """Each class sums to one, as in Figure 4 of Stein and Meyer zu Eissen."""
    plot = _unit_square("Probability given", "Share of the class")
    for name, bins, colour in (("Matches", matches, BLUE), ("Non-matches", others, ORANGE)):
        share = pl.col("count") / pl.col("count").sum().clip(1)
        steps = bins.select(at=pl.concat_list("low", "high"), share=share).explode("at")
        plot.line(steps["at"].to_list(), steps["share"].to_list(), colour, dashed=bins is others)
        plot.legend(name, colour)
    return plot.svg()


def by_name(names: list[str], methods: dict[str, list[float]], measure: str, low: float) -> Markup:
    """A row for each name, with a mark at each method's F on it."""
    plot = Plot(Axis.linear(low, 1, measure), Axis.names(names, downward=True, grid=True), FULL, 17 * len(names))
    for (method, values), (shape, colour) in zip(methods.items(), METHOD_MARKS[-len(methods) :], strict=True):
        plot.legend(method, colour, shape)
        for at, value in enumerate(values):
            plot.point(value, at, shape, colour)
    return plot.svg()


def _unit_square(x: str, y: str) -> Plot:
    return Plot(Axis.linear(0, 1, x), Axis.linear(0, 1, y), HALF, HEIGHT)
