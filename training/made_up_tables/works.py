"""Citations, songs and other things with titles."""

from made_up_tables.domain import Domain, Manner
from made_up_tables.language import Words, log_uniform, numeral, pattern, stock


class Papers(Domain):
    """Citations. One group writes on one subject, and publishes a title again in a journal."""

    core = ("title", "authors", "year")
    stable = {"year": 0.1, "venue": 0.3, "pages": 0.2, "title": 0, "authors": 0.05}

    def prepare(self) -> None:
        rng = self.rng
        self.kin = rng.uniform(0.05, 0.5)
        self.people = Words(rng, int(self.entities * log_uniform(rng, 0.3, 6)) + 10, rng.uniform(0.5, 1.2))
        self.people.stocked("surnames", self.real / 2)
        self.venues, self.again = Words(rng, int(log_uniform(rng, 4, 300)), 0.8), rng.choice([0.03, 0.1, 0.3, 0.6])
        self.core = self.core[: rng.choice([2, 3])]
        self.loose, self.span = rng.choice([0, 0, 0.05, 0.2]), rng.choice([8, 15, 40])
        self.columns, self.slips = rng.choice([0, 0.02, 0.1]), rng.choice([0.1, 0.3, 1])
        self.issues, self.abstracts = rng.choice([0, 0, 0.3, 0.8]), self.maybe(0.15)

    def family(self) -> list[dict]:
        rng, papers = self.rng, []
        team, title = (
            self.people(rng.choice([1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 6, 6, 15])).split(),
            self.phrase(3, 10).split(),
        )
        if self.maybe(self.columns):
            return self.regular_column()
        if self.maybe(self.issues):
            return self.one_issue()
        year = 1980 + rng.randrange(self.span)
        for _ in self.members():
            paper = {
                "authors": team,
                "title": title,
                "venue": self.venues(),
                "year": year + len(papers) * rng.randint(0, 2),
            }
            if papers and self.maybe(0.06):
                paper |= {"title": [rng.choice(stock("notices")), *title], "venue": papers[0]["venue"]}
            elif papers and not self.maybe(self.again):
                kept, stay = rng.uniform(-0.2, 0.8), rng.choice([0.6, 1, 1])
                paper["title"] = [word for word in title if self.maybe(kept)] + self.phrase(
                    2, 4 if kept > 0.3 else 9
                ).split()
                paper["authors"] = [name for name in team if self.maybe(stay)] + self.people(
                    rng.choice([0, 0, 1, 2])
                ).split() or team
            elif papers:
                paper["year"] = papers[-1]["year"] + rng.randint(1, 3)
            start = rng.randint(1, 900)
            papers.append(
                paper
                | {
                    "pages": f"{start}-{start + rng.randint(2, 30)}",
                    "volume": str(rng.randint(1, 60)),
                    "town": self.towns(),
                }
            )
        return papers

    def one_issue(self) -> list[dict]:
        """Papers of one issue, or chapters of one book, which may all have the book's identifier."""
        rng, papers, page = self.rng, [], 1
        base = {"venue": self.venues(), "year": 1980 + rng.randrange(self.span), "volume": str(rng.randint(1, 60))}
        base |= {"town": self.towns()} | ({"doi": pattern("99999", rng)} if self.maybe(0.3) else {})
        subject = self.phrase(1, 4).split()
        for _ in range(rng.randint(2, 6)):
            title = self.phrase(2, 6).split() + subject * self.maybe(0.4)
            pages, page = f"{page}-{page + 19}", page + 20
            papers.append(base | {"authors": self.people(rng.randint(1, 4)).split(), "title": title, "pages": pages})
        return papers

    def regular_column(self) -> list[dict]:
        """One title and editor, year after year."""
        rng, editor = self.rng, self.people()
        base = {"title": self.phrase(1, 4).split(), "venue": self.venues.word(0), "town": self.towns()}
        guests, years = rng.choice([0, 0, 3]), rng.sample(range(self.span), min(self.span, rng.randint(3, 14)))
        return [
            base
            | {"authors": [editor if self.maybe(0.8) else self.people(), *self.people(rng.randint(0, guests)).split()]}
            | {"year": 1980 + year, "pages": f"{rng.randint(1, 5)}-{rng.randint(6, 9)}", "volume": str(year + 1)}
            for year in years
        ]

    def write(self, paper: dict, manner: Manner) -> dict:
        rng, style = self.rng, manner("names")
        names = [(self.fixed(("given", name), self.given), name) for name in paper["authors"]]
        names = [f"{a} {b}" if style < 0.5 else f"{a[0]}. {b}" if style < 0.8 else f"{b}, {a[0]}." for a, b in names]
        if manner("shuffle") < 0.2:
            rng.shuffle(names)
        venue = self.fixed(
            ("venue", paper["venue"]),
            lambda: f"{self.types(rng.randint(1, 3))} {self.common()} {self.words(rng.randint(1, 3))}",
        )
        style, words = manner("venue"), venue.split()
        venue = (
            venue
            if style < 0.45
            else f"in proceedings of the {paper['year'] % 30}th {venue}"
            if style < 0.65
            else " ".join(w[:4] for w in words)
            if style < 0.8
            else "".join(w[0] for w in words)
            if style < 0.9
            else paper["venue"]
        )
        title = " ".join(paper["title"]) + (f" {self.phrase(1, 3)}" if self.maybe(0.02 + self.loose / 3) else "")
        row = {"title": title, "authors": ", ".join(names[: 2 if self.maybe(self.loose / 2) else 20]), "venue": venue}
        row["year"] = str(paper["year"] + rng.choice([-1, 1]) * self.maybe(self.loose / 3))
        row["pages"] = "pp. " * (manner("pp") < 0.5) + paper["pages"]
        doi = paper.get("doi") or self.fixed(("doi", id(paper)), lambda: (paper, pattern("99999", rng)))[1]
        row["doi"] = f"10.1000/{paper['venue']}.{paper['year']}.{doi}"
        row["issn"] = self.fixed(("issn", paper["venue"]), lambda: pattern("9999-9999", rng))
        if self.abstracts:
            row["abstract"] = self.fixed(("abstract", id(paper)), lambda: self.phrase(40, 70))
        return row | {
            "volume": paper["volume"],
            "city": paper["town"],
            "publisher": self.fixed(("press", paper["venue"]), self.regions),
        }


class Works(Domain):
    """Songs of an album, films of a series, beers of a brewery."""

    core = ("title",)
    stable = {"title": 0, "artist": 0.2}
    shapes = ("linked", "pairs", "rare")

    def prepare(self) -> None:
        self.kin, self.sequels = self.rng.uniform(0.1, 0.85), self.rng.choice([0.03, 0.1, 0.5])
        self.films, self.tracks = self.maybe(0.4), self.maybe(0.3)
        self.makers = Words(self.rng, int(self.entities * log_uniform(self.rng, 0.1, 4)) + 5, 0.7)

    def family(self) -> list[dict]:
        rng, maker = self.rng, self.makers()
        base = {
            "maker": self.fixed(("maker", maker), lambda: f"{self.given() * self.maybe(0.6)} {maker}"),
            "album": self.phrase(1, 4),
        }
        base |= {"year": rng.randint(1960, 2020), "genre": self.fixed(("genre", maker), self.regions)}
        works, repertoire = [], [self.phrase(1, 4) for _ in range(rng.choice([30, 60, 150]) * self.tracks)]
        for number in self.members():
            title = (
                f"{works[0]['title']} {rng.choice([numeral(number + 1, rng.random()), self.words()])}"
                if works and self.maybe(self.sequels)
                else self.phrase(1, 5)
            )
            works.append(base | {"title": title, "number": rng.randint(1, 14), "length": rng.gauss(240, 60)})
            if self.tracks and self.maybe(0.3):  # a collection
                works[-1]["title"] = f"{self.types(rng.randint(1, 2))} {base['maker'] * self.maybe(0.5)}"
            if self.films:
                works[-1] |= {"year": base["year"] + rng.randint(0, 20), "album": self.phrase(1, 4)}
            works[-1] |= {
                "cast": [self.person() for _ in range(4)],
                "songs": rng.sample(repertoire, rng.randint(8, 16) * self.tracks),
            }
        return works

    def write(self, work: dict, manner: Manner) -> dict:
        row = {name: str(work[name]) for name in ("title", "maker", "album", "year", "genre", "number")}
        style, seconds = manner("title"), abs(int(work["length"] + self.rng.gauss(0, 1)))
        if style < 0.12:
            row |= {"title": f"{work['maker']} - {work['title']}", "maker": ""}
        elif style < 0.3:
            row["title"] = self.rng.choice(
                [f"{work['number']:03}-{work['title']}", f"{work['title']} ({work['album']})"]
            )
        unit = manner("unit")
        row["length"] = (
            f"{seconds // 60}:{seconds % 60:02}" if unit < 0.6 else str(seconds * (1000 if unit > 0.85 else 1))
        )
        row["artist"] = row.pop("maker")
        if self.films:
            row = {name: row[name] for name in ("title", "year", "genre")} | {"director": row["artist"]}
            row["title"] += f" ({work['year']})" * (manner("dated") < 0.35)
            row["starring"] = "; ".join(self.rng.sample(work["cast"], 1 + int(3 * manner("cast"))))
        if self.tracks:
            row["tracks"] = " ".join(song for song in work["songs"] if self.maybe(0.93))
        return row | {"year": row["year"][2 if manner("year") < 0.15 else 0 :]}
