"""Two axes and some marks, as SVG. Every label is escaped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from graphres.core.progress import printable

BLUE, ORANGE, GREY, GRID, INK = "#2563a8", "#d9730d", "#8a919c", "#e8eaed", "#1d2229"
#: In pixels: a line of text, the mean width of a letter, and the room around the axes.
LINE, LETTER, EDGE = 16, 6.2, 14
LABEL_CHARACTERS = 40
SHAPES = {
    "circle": "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "square": "m-3.5-3.5h7v7h-7z",
    "diamond": "m0-5l5 5-5 5-5-5z",
    "triangle": "m0-4.5l4.5 8h-9z",
}


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    title: str = ""
    #: Logarithmic, but with a zero.
    logarithmic: bool = False
    grid: bool = True

    @classmethod
    def linear(cls, low: float, high: float, title: str = "", grid: bool = True) -> "Axis":
        high = high if high > low else low + 1
        unit = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 6)
        steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        return cls(low, high, [(at * step, f"{at * step:g}") for at in steps], title, grid=grid)

    @classmethod
    def counts(cls, most: int, title: str = "", every: int = 1) -> "Axis":
        """For bars of which one often dwarfs the rest."""
        powers = range(len(str(most)) - 1, -1, -every)
        ticks = [(10.0**power, f"{10 ** (power % 3)}{('', 'k', 'M', 'G')[power // 3]}") for power in powers]
        return cls(0, max(most, 1), [(0, "0"), *ticks], title, logarithmic=True)

    @classmethod
    def names(cls, names: Sequence[str], title: str = "", downward: bool = False, grid: bool = False) -> "Axis":
        """The names stand at 0, 1, 2 and so on."""
        ends = (len(names) - 0.5, -0.5) if downward else (-0.5, len(names) - 0.5)
        short = [name[:LABEL_CHARACTERS] + "…" * (len(name) > LABEL_CHARACTERS) for name in names]
        return cls(*ends, list(enumerate(short)), title, grid=grid)

    def share(self, value: float) -> float:
        if self.logarithmic:
            return math.log1p(value) / math.log1p(self.high)
        return (value - self.low) / (self.high - self.low or 1)


class Plot:
    """`width` and `height` are of the area between the axes. Marks are placed in the axes' units."""

    def __init__(self, x: Axis, y: Axis, width: int, height: int, right: int = EDGE) -> None:
        self.x, self.y, self.width, self.height, self.right = x, y, width, height, right
        self.left = LETTER * max(len(label) for _, label in y.ticks) + EDGE + LINE * bool(y.title)
        self.top: float = EDGE + 4
        self._marks: list[Markup] = []
        self._legend_end = 0.0
        for value, label in x.ticks:
            self._rule(self._at(value, y.low), 0, -height * x.grid)
            self._text(self._at(value, y.low)[0], height + LINE, label)
        for value, label in y.ticks:
            self._rule(self._at(x.low, value), width * y.grid, 0)
            self._text(-6, self._at(x.low, value)[1] + 4, label, "end")
        self._add("path", d=f"M0 0V{height}H{width}", fill="none", stroke=GREY)
        self._text(width / 2, height + 2 * LINE + 2, x.title)
        self._text(-height / 2, LINE - 4 - self.left, y.title, transform="rotate(-90)")

    def bar(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        (left, bottom), (right, top) = self._at(x[0], y[0]), self._at(x[1], y[1])
        self._add("path", d=f"M{left} {bottom}V{top}H{right}V{bottom}z", fill=BLUE, stroke="white")

    def line(self, x: Sequence[float], y: Sequence[float], colour: str = BLUE, dashed: bool = False) -> None:
        points = " ".join("{},{}".format(*self._at(*point)) for point in zip(x, y, strict=True))
        self._add("polyline", points=points, fill="none", stroke=colour, stroke_width=2, stroke_dasharray=5 * dashed)

    def dot(self, x: float, y: float, radius: float, colour: str = BLUE) -> None:
        across, down = self._at(x, y)
        self._add("circle", cx=across, cy=down, r=round(radius, 1), fill=colour)

    def point(self, x: float, y: float, shape: str, colour: str) -> None:
        self._shape(*self._at(x, y), shape, colour)

    def label(self, x: float, y: float, text: str, above: bool) -> None:
        across, down = self._at(x, y)
        self._text(across + 4 * (not above), down + (-4 if above else 4), text, "middle" if above else "start")

    def legend(self, name: str, colour: str, shape: str = "square") -> None:
        self.top = EDGE + LINE
        self._shape(self._legend_end + 5, -LINE, shape, colour)
        self._text(self._legend_end + EDGE, 4 - LINE, name, "start")
        self._legend_end += LETTER * len(name) + 2 * EDGE

    def svg(self) -> Markup:
        width = round(self.left + max(self.width, self._legend_end) + self.right)
        height = round(self.top + self.height + LINE * (1.5 + bool(self.x.title)))
        start = Markup('<svg width="{0}" height="{1}" viewBox="{2} {3} {0} {1}" font-size="11" fill="{4}">')
        return (
            start.format(width, height, -round(self.left), -self.top, INK)
            + Markup().join(self._marks)
            + Markup("</svg>")
        )

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return round(self.width * self.x.share(x), 1), round(self.height * (1 - self.y.share(y)), 1)

    def _rule(self, start: tuple[float, float], across: float, down: float) -> None:
        if across or down:
            self._add("path", d=f"M{start[0]} {start[1]}l{across} {down}", stroke=GRID)

    def _shape(self, across: float, down: float, shape: str, colour: str) -> None:
        self._add("path", d=f"M{across} {down}{SHAPES[shape]}", fill="none", stroke=colour, stroke_width=1.5)

    def _text(self, across: float, down: float, text: str, anchor: str = "middle", **more: str) -> None:
        if text:
            self._add("text", printable(text), x=round(across, 1), y=round(down, 1), text_anchor=anchor, **more)

    def _add(self, tag: str, text: str = "", /, **attributes: object) -> None:
        pairs = (Markup(' {}="{}"').format(name.replace("_", "-"), value) for name, value in attributes.items())
        self._marks.append(Markup("<{0}{1}>{2}</{0}>").format(tag, Markup().join(pairs), text))
