import os
import random
from pathlib import Path

import pytest

import graphres
from graphres.core import progress
from graphres.inputs.documents import read_folder
from graphres.namesakes.retrieval.pages import MOST_WORDS, Listing, read_page
from graphres.namesakes.retrieval.regions import NAME, Target

PAGES = Path(__file__).parents[2] / "examples" / "pages"


def resolved(folder):
    return graphres.resolve(folder, in_memory=True, quiet=True)


def write(folder, pages):
    for name, content in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(path, name):
    return read_page(Listing(str(path), None, None, "", "", ""), Target.of(name))


def test_the_example_pages_are_told_apart(groups):
    table = resolved(PAGES).table
    assert groups([Path(key).stem for key in table["id"]], table["entity"]) == [
        ["concert", "quartet"],
        ["firm", "prize"],
        ["hospital", "interview"],
        ["match", "squad"],
        ["orchard"],
    ]


def test_a_folder_lists_only_its_own_pages(tmp_path):
    write(tmp_path, {"secret.txt": "x"})
    folder = write(
        tmp_path / "in", dict.fromkeys(["A B/1.HTML", "A B/old/2.txt", "A B/.3.txt", "A B/4.png", "5.htm"], "x")
    )
    (folder / "A B" / "link.txt").symlink_to(tmp_path / "secret.txt")
    with progress.journal(quiet=True) as journal:
        assert read_folder(folder).select("id", "name").rows() == [("A B/1.HTML", "A B"), ("A B/old/2.txt", "A B")]
    assert len(journal.notices) == 2
    with pytest.raises(graphres.InputError, match="holds no pages"):
        read_folder(folder / "A B" / "old")


def test_unreadable_pages_stay_alone_and_are_counted(tmp_path):
    noise = random.Random(0).randbytes(5000)
    good = "<p>Jane Doe, <b>a plumber <i>in Kelby</b>, fires salt-glazed stoneware jugs<table><tr"
    pages = {"1.html": "", "2.html": "", "3.html": noise, "4.html": noise, "5.html": good, "6.html": good}
    write(tmp_path / "Jane Doe", pages | {"7.html": "<p>Nobody is named here."})
    (tmp_path / "Jane Doe" / "8.html").symlink_to("gone.html")
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "Jane Doe" / "9.html")
    result = resolved(tmp_path)
    entities = result.table["entity"]
    assert entities[4] == entities[5] and entities.n_unique() == len(entities) - 1
    assert any(f"empty pages: {len(entities) - 3}," in notice for notice in result.notices)


@pytest.mark.parametrize(
    ("charset", "name", "text"),
    [("windows-1251", "Иван Петров", "Иван Петров — врач"), ("shift_jis", "山田太郎", "医師の山田太郎です")],
)
def test_a_page_is_read_in_the_charset_that_it_declares(tmp_path, charset, name, text):
    write(tmp_path, {"1.html": f'<meta charset="{charset}"><p>{text}'.encode(charset)})
    page = read(tmp_path / "1.html", name)
    assert page.excerpt == text and NAME in page.parts


def test_a_huge_page_keeps_the_words_around_the_name(tmp_path):
    write(tmp_path, {"1.html": "<p>" + "filler " * 100_000 + "Jane Doe, a plumber " + "filler " * 1_000_000})
    page = read(tmp_path / "1.html", "Jane Doe")
    assert len(page.keys) == MOST_WORDS and page.roles == ["plumber"]


def test_text_below_a_long_script_is_read(tmp_path):
    write(tmp_path, {"1.html": f"<title>Jane Doe</title><script>{'x = 1;' * 30_000}</script><p>She mends pipes."})
    assert read(tmp_path / "1.html", "Jane Doe").excerpt == "She mends pipes."


def test_a_page_of_unclosed_tags_is_read(tmp_path):
    write(tmp_path, {"1.html": "<p>Jane Doe, a plumber</p>" + "<div>" * 200_000})
    assert read(tmp_path / "1.html", "Jane Doe").roles == ["plumber"]


@pytest.mark.parametrize("named", [True, False])
def test_a_sites_boilerplate_does_not_make_two_people_one(tmp_path, named):
    rng = random.Random(0)
    menu = "".join(f'<li><a href="https://partner{n}.example/">Section{n} Topic{rng.random()}</a>' for n in range(80))
    lives = [
        "is a surgeon who mends knees and hips at a clinic in Perth",
        "plays jazz trumpet with her band in the clubs of New Orleans",
        "breeds sheep and sells wool on a hill farm in Wales",
        "teaches algebra and coaches chess at a school in Ottawa",
    ]
    footer = (
        "<p>Copyright Lantern Media Group, 12 Harbor Road, Kelby. Write to desk@lantern.example or ring 555 0100.</p>"
    )
    who = "Jane Doe" if named else "She"
    pages = {
        f"{n}.html": f"<title>The Evening Lantern</title><ul>{menu}</ul><p>{who} {life}.</p>{footer}"
        for n, life in enumerate(lives)
    }
    write(tmp_path / "Jane Doe", pages)
    assert resolved(tmp_path).table["entity"].n_unique() == 4


def test_a_noscript_in_the_head_hides_nothing(tmp_path):
    head = '<noscript><img src="p.gif"></noscript><meta name="description" content="Jane Doe, a plumber">'
    write(tmp_path, {"1.html": f'<head>{head}<link rel="canonical" href="https://a.example/"></head><p>Pipes.'})
    page = read(tmp_path / "1.html", "Jane Doe")
    assert (page.roles, page.url, page.excerpt) == (["plumber"], "https://a.example/", "Pipes.")


@pytest.mark.parametrize("suffix", ["html", "txt"])
def test_a_file_gives_the_right_text_or_is_refused(tmp_path, suffix):
    text = "Иван Петров лечит сердце в Казани"
    files = {f"{encoding}.{suffix}": text.encode(encoding) for encoding in ("cp1251", "utf-8", "utf-16", "utf-8-sig")}
    write(tmp_path / "Иван Петров", files)
    with pytest.raises(graphres.InputError, match=rf"cp1251\.{suffix} is not UTF-8.*--encoding"):
        resolved(tmp_path)
    for name in files:
        listing = Listing(str(tmp_path / "Иван Петров" / name), None, None, "", "", "")
        assert read_page(listing, Target.of("Иван Петров"), "cp1251").excerpt == text
    assert graphres.resolve(tmp_path, encoding="cp1251", in_memory=True, quiet=True).table["entity"].n_unique() == 1


def test_a_character_that_the_size_limit_cuts_is_no_error(tmp_path):
    write(tmp_path, {"1.txt": "Jane Doe " + "é" * 600_000})
    assert read(tmp_path / "1.txt", "Jane Doe").readable
