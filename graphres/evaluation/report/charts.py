"""The plots, drawn once as SVG so that the page needs no script. Vega escapes every label."""

from typing import Any

import altair as alt
import polars as pl
import vl_convert
from markupsafe import Markup

from graphres.core.progress import printable

BLUE, ORANGE, GREY = "#2563a8", "#d9730d", "#8a919c"
HALF, FULL, HEIGHT = 330, 640, 190
UNIT = alt.Scale(domain=[0, 1])
CONFIG: Any = {
    "font": "Arial, Helvetica, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "mark": {"color": BLUE, "aria": False},
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "gridColor": "#e8eaed"},
    "legend": {"orient": "top", "title": None, "labelFontSize": 12, "labelLimit": 300},
}


def svg(chart: Any, width: int = HALF, height: int = HEIGHT) -> Markup:
    spec = chart.properties(width=width, height=height).to_dict(validate=False) | {"config": CONFIG}
    return Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))


def _chart(table: pl.DataFrame) -> alt.Chart:
    rows = [{name: printable(v) if isinstance(v, str) else v for name, v in row.items()} for row in table.to_dicts()]
    return alt.Chart({"values": rows})


def _counts(field: str, title: str | None, most: Any) -> alt.Y:
    """On a scale that is logarithmic but has a zero, since one bar often dwarfs the rest."""
    ticks = [0, *(10**power for power in range(len(str(most))))]
    axis = alt.Axis(values=ticks, labelExpr="format(datum.value, '~s')", labelOverlap="greedy")
    return alt.Y(f"{field}:Q", title=title, scale=alt.Scale(type="symlog", domain=[0, max(most, 1)]), axis=axis)


def sizes(table: pl.DataFrame) -> Markup:
    x = alt.X("size:N", sort=None, title="References in the entity", axis=alt.Axis(labelAngle=-30 * (len(table) > 8)))
    bars = _chart(table).encode(x=x, y=_counts("entities", "Entities", table["entities"].max()))
    return svg(bars.mark_bar() + bars.mark_text(dy=-7, color="black").encode(text=alt.Text("entities:Q", format=",")))


def histogram(table: pl.DataFrame, of: str | None, counted: str | None, small: bool = False) -> Markup:
    x = alt.X("low:Q", title=of, axis=alt.Axis(grid=False, tickCount=5))
    y = _counts("count", counted, table["count"].max())
    bars = _chart(table).mark_rect(stroke="white").encode(x=x, x2="high:Q", y=y, y2=alt.datum(0))
    return svg(bars, 200, 90) if small else svg(bars)


def stages(table: pl.DataFrame) -> Markup:
    y = alt.Y("stage:N", sort=None, title=None, axis=alt.Axis(labelLimit=260))
    bars = _chart(table).encode(x=alt.X("seconds:Q", title="Seconds"), y=y)
    labels = bars.mark_text(align="left", dx=4, color="black").encode(text=alt.Text("seconds:Q", format=",.1f"))
    return svg(bars.mark_bar() + labels, FULL - 120, 20 * len(table))


def precision_recall(curve: pl.DataFrame, threshold: float) -> Markup:
    x, y = alt.X("recall:Q", title="Recall", scale=UNIT), alt.Y("precision:Q", title="Precision", scale=UNIT)
    from_start = pl.concat([curve.head(1).with_columns(recall=0.0, threshold=2.0), curve])
    line = _chart(from_start).mark_line().encode(x=x, y=y, order=alt.Order("threshold:Q", sort="descending"))
    chosen = _chart(curve.filter(pl.col("threshold") >= threshold - 1e-9).tail(1)).encode(x=x, y=y)
    return svg(line + chosen.mark_circle(size=90, color=ORANGE, opacity=1))


def calibration(bins: pl.DataFrame) -> Markup:
    x = alt.X("predicted:Q", title="Probability given", scale=UNIT)
    y = alt.Y("observed:Q", title="Share that are matches", scale=UNIT)
    ideal = _chart(pl.DataFrame({"predicted": [0, 1], "observed": [0, 1]})).mark_line(color=GREY, strokeDash=[4, 4])
    size = alt.Size("pairs:Q", legend=None, scale=alt.Scale(type="sqrt", range=[15, 300]))
    found = _chart(bins).encode(x=x, y=y)
    return svg(ideal.encode(x=x, y=y) + found.mark_line(strokeWidth=1) + found.mark_circle(opacity=1).encode(size=size))


def distributions(matches: pl.DataFrame, others: pl.DataFrame) -> Markup:
    """Each class sums to one, as in Figure 4 of Stein and Meyer zu Eissen."""
    classes = {"Matches": matches, "Non-matches": others}
    share = pl.col("count") / pl.col("count").sum().clip(1)
    steps = (bins.select(at=pl.concat_list("low", "high"), share=share, kind=pl.lit(k)) for k, bins in classes.items())
    lines = _chart(pl.concat(steps).explode("at")).mark_line()
    x, y = alt.X("at:Q", title="Probability given", scale=UNIT), alt.Y("share:Q", title="Share of the class")
    colour = alt.Color("kind:N", scale=alt.Scale(domain=list(classes), range=[BLUE, ORANGE]))
    dash = alt.StrokeDash("kind:N", scale=alt.Scale(domain=list(classes), range=[[1, 0], [5, 2]]))
    return svg(lines.encode(x=x, y=y, color=colour, strokeDash=dash))


def by_name(table: pl.DataFrame, measure: str, low: float) -> Markup:
    """A row for each `unit`, with a mark at the `f` of each `method`."""
    shown = table["method"].unique(maintain_order=True).to_list()
    x = alt.X("f:Q", title=measure, scale=alt.Scale(domain=[low, 1]), axis=alt.Axis(orient="top"))
    y = alt.Y("unit:N", sort=None, title=None, axis=alt.Axis(grid=True, labelLimit=150, minExtent=150, ticks=False))
    colour = alt.Color("method:N", scale=alt.Scale(domain=shown, range=["#444", GREY, ORANGE, BLUE][-len(shown) :]))
    shapes = ["square", "diamond", "triangle-up", "circle"][-len(shown) :]
    marks = _chart(table).mark_point(size=55, opacity=1, strokeWidth=1.5)
    shape = alt.Shape("method:N", scale=alt.Scale(domain=shown, range=shapes))
    return svg(marks.encode(x=x, y=y, color=colour, shape=shape), FULL, 17 * table["unit"].n_unique())
