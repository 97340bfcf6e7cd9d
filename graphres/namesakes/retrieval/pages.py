"""One page, read: its words, its links and the notes that the graph keeps. Nothing is ever fetched."""

import codecs
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import AnyStr, NamedTuple

import numpy as np
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from graphres.core.arrays import Bools, Ints
from graphres.core.errors import InputError
from graphres.inputs.text import ADVICE
from graphres.namesakes.retrieval import regions
from graphres.namesakes.retrieval.lexicon import ROLE, STOP_WORD, classes_of
from graphres.namesakes.retrieval.words import LETTER, NEW_PART, PART, RUN, Words, keys_of, words_of

#: Only this much of a page is parsed. A parser's time grows with the square of the number of unclosed tags.
MOST_BYTES, MOST_TAGS = 1_000_000, 40_000
#: Parsing stops this many bytes after the last mention of the surname, if that gave this many characters of text.
TAIL, ENOUGH_TEXT = 40_000, 4000
#: A page keeps the words nearest the name.
MOST_WORDS = 2000
MOST_LINKS = 100
MOST_TRAITS = 10
#: A role or a proper name within this many words of a mention may describe the person.
ROLE_REACH, NAME_REACH = 8, 25

_HEAD = "meta[name=description i], meta[name=keywords i], meta[property='og:url'], link[rel=canonical], base[href]"
_SENTENCE_END = re.compile(r"[.!?](?<=\w{3}.) ")
_TITLE_BREAK = re.compile(r" [-–—|:·•»]+ |[|:] ")
_CONTROL = re.compile("[\x00-\x08]")
_REPLACEMENT = "\ufffd"


class Listing(NamedTuple):
    """What the input says about a page. Without `html` or `text`, the file is the page."""

    file: str | None
    html: str | None
    text: str | None
    url: str
    title: str
    summary: str


class Page(NamedTuple):
    #: For each word that was kept: its key, flags, lexicon classes, part in the name and distance from it...
    keys: Ints
    flags: Ints
    classes: Ints
    parts: Ints
    distance: Ints
    #: ...whether it is in a run of text with the name, and whether it is in the title or summary.
    beside: Bools
    heading: Bools
    #: The initials of its middle names.
    middle: Ints
    length: int
    links: list[str]
    url: str
    title: str
    excerpt: str
    roles: list[str]
    names: list[str]
    readable: bool


class _Content(NamedTuple):
    body: str
    title: str = ""
    summary: str = ""
    url: str = ""
    links: Sequence[str] = ()


def read_page(listing: Listing, target: regions.Target, encoding: str | None = None) -> Page:
    """A page that cannot be opened, or that holds no text, comes back without words, and not `readable`."""
    try:
        content = _content(listing, target.surname, encoding)
    except (UnicodeError, LookupError):
        raise InputError(f"{listing.file} is not {encoding or 'UTF-8'}. {ADVICE}") from None
    except (OSError, SelectolaxError, ValueError):
        content = _Content("")
    if _is_binary(content.body):
        content = _Content("")
    title = listing.title or content.title
    heading = PART.join([_TITLE_BREAK.sub(PART, title[:1000]), listing.summary, content.summary])
    text = heading + PART + content.body
    words = words_of(text)
    classes = classes_of(words.keys)
    parts = regions.find_name(words.keys, words.flags, (classes & (STOP_WORD | ROLE)) > 0, target.words, target.initial)
    distance = regions.distances(parts, words.flags)
    beside = regions.beside_name(parts, words.flags)
    kept = regions.nearest_words(distance, MOST_WORDS)
    length, words = len(words.keys), Words(*(array[kept] for array in words))
    classes, parts, distance = classes[kept], parts[kept], distance[kept]
    middle = np.flatnonzero(parts == regions.MIDDLE)[:20]
    usable = ((classes & (STOP_WORD | ROLE)) | parts | (words.flags & LETTER)) == 0
    names = regions.proper_names(words.flags, usable, distance, NAME_REACH)[:MOST_TRAITS]
    roles = np.flatnonzero((distance <= ROLE_REACH) & (classes & ROLE > 0) & (parts == 0))[:MOST_TRAITS]
    return Page(
        words.keys,
        words.flags,
        classes,
        parts,
        distance,
        beside[kept],
        heading=words.starts < len(heading),
        middle=keys_of((text[at] for at in words.starts[middle]), stem=1) if len(middle) else words.keys[:0],
        length=length,
        links=list(content.links) if length else [],
        url=listing.url or content.url,
        title=_tidy(title[:1000])[:200],
        excerpt=_excerpt(text, words, parts),
        roles=[text[words.starts[at] : words.ends[at]].lower() for at in roles.tolist()],
        names=[_tidy(text[words.starts[first] : words.ends[last]]) for first, last in names.tolist()],
        readable=length > 0,
    )


def _content(listing: Listing, surname: str, encoding: str | None) -> _Content:
    if listing.html:
        return _html(listing.html[:MOST_BYTES], surname)
    if listing.text:
        return _plain(listing.text[:MOST_BYTES])
    path = Path(listing.file or "")
    if not path.is_file():  # a pipe would never end
        return _Content("")
    with path.open("rb") as file:
        raw = file.read(MOST_BYTES)
    is_text = path.suffix.lower() == ".txt"
    # A folder's files come from anywhere, so `encoding` is only for those that their own marks do not decode.
    content = _plain(raw.decode(json.detect_encoding(raw), "replace")) if is_text else _html(raw, surname)
    garbled = _REPLACEMENT in content.title + content.summary + content.body[:-1] and _REPLACEMENT.encode() not in raw
    if not garbled or _is_binary(content.body):
        return content
    text = codecs.getincrementaldecoder(encoding or "utf-8")().decode(raw)  # the cut may fall inside a character
    return _plain(text) if is_text else _html(text, surname)


def _is_binary(text: str) -> bool:
    """Text has next to no control characters."""
    return len(_CONTROL.findall(text[:2000])) > 10


def _plain(text: str) -> _Content:
    """A run of plain text is a line or, where there are no lines, a sentence."""
    return _Content(text.replace("\n", RUN) if "\n" in text.strip() else _SENTENCE_END.sub(RUN, text))


def _html(html: AnyStr, surname: str) -> _Content:
    """Words far below the last mention would not be kept, so they are parsed only if there are few others."""
    if len(html) > TAIL and surname.isascii():
        spellings = {surname, surname.title(), surname.upper()}
        last = max(html.rfind(text if isinstance(html, str) else text.encode()) for text in spellings)
        if 0 <= last < len(html) - TAIL:
            content = _parse(html[: last + TAIL])
            if len(content.body) > ENOUGH_TEXT:
                return content
    return _parse(html)


def _parse(html: AnyStr) -> _Content:
    opening = "<" if isinstance(html, str) else b"<"
    while len(html) > 4 * MOST_TAGS and html.count(opening) > MOST_TAGS:
        html = html[: len(html) * 3 // 4]
    tree = LexborHTMLParser(html, encoding=True, scripting=True)
    title, summary, url = "", "", ""
    if tree.head is not None:
        title = _title(tree)
        for node in tree.head.css(_HEAD):
            if "name" in node.attrs:
                summary += (node.attrs.get("content") or "")[:500] + RUN
            else:
                url = url or node.attrs.get("href") or node.attrs.get("content") or ""
    hrefs = [node.attrs.get("href") for node in tree.tags("a")[:MOST_LINKS]]
    links = [href for href in hrefs if href and href.startswith(("http", "mailto:"))]
    tree.strip_tags(["script", "noscript", "style"])
    body = "" if tree.body is None else tree.body.text(separator=RUN)
    return _Content(body, title, summary, url if url.startswith("http") else "", links)


def _title(tree: LexborHTMLParser) -> str:
    node = tree.css_first("title")
    return "" if node is None else node.text()[:1000]


def _excerpt(text: str, words: Words, parts: Ints) -> str:
    """The words around the body's first mention, or else its first words."""
    if not len(parts):
        return ""
    body = np.flatnonzero(words.flags & NEW_PART)[-1]
    mention = body + int(np.argmax(parts[body:] == regions.NAME))
    start = words.starts[max(body, mention - 5)]
    return _tidy(text[start : start + 500])[:240]


def _tidy(text: str) -> str:
    return " ".join(text.split())
