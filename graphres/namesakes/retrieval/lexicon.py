"""The few English words that the retrieval models know. Pages in other languages do without them."""

from functools import cache

import numpy as np

from graphres.core.arrays import Ints, kernel
from graphres.namesakes.retrieval.words import WHOLE, keys_of

STOP_WORDS = """a about above after again against all also am an and any are as at be because been before being below
between both but by can could did do does doing down during each few for from further had has have having he her here
hers him his how i if in into is it its just may me more most my no nor not now of off on once one only or other our
out over own same she should so some such than that the their them then there these they this those through to too
under until up upon us very via was we were what when where which while who whom why will with would you your
com http https www html htm org net mr mrs ms dr de la le el der die und et en les des du"""

ROLES = """accountant activist actor actress admiral adviser advisor agent ambassador analyst anchor anthropologist
archaeologist architect artist assistant astronaut astronomer athlete attorney author baker banker barrister biologist
bishop blogger botanist boxer broker builder candidate captain cardiologist carpenter cellist ceo chairman chairwoman
chancellor chaplain chef chemist choreographer clerk coach colonel columnist comedian commander commissioner composer
conductor congressman congresswoman consultant coordinator correspondent councillor counsel counselor cricketer critic
curator cyclist dancer dean dentist dermatologist designer detective developer diplomat director doctor driver drummer
economist editor electrician engineer entomologist entrepreneur executive explorer farmer fellow filmmaker firefighter
footballer founder gardener geologist goalkeeper golfer governor guitarist historian illustrator inspector instructor
inventor journalist judge lawyer lecturer librarian lieutenant linguist manager mathematician mayor mechanic merchant
midfielder minister missionary musician neurologist novelist nurse officer oncologist painter partner pastor
pediatrician pharmacist philosopher photographer physician physicist pianist pilot pitcher player playwright plumber
poet politician president priest principal producer professor programmer psychiatrist psychologist publisher
quarterback rabbi realtor rector reporter representative researcher runner sailor scholar scientist sculptor secretary
senator sergeant sheriff singer sociologist soldier solicitor songwriter specialist spokesman spokeswoman striker
student supervisor surgeon swimmer teacher technician therapist trainer translator treasurer trustee veterinarian
violinist wrestler writer"""

#: Words that begin a statement about a person: "born in", "graduated from", "married".
CUES = """born died married graduated joined founded studied works worked lives lived served elected appointed received
wife husband son daughter father mother"""

GENRES = {
    "genealogy": "genealogy born died married birth death marriage buried cemetery census ancestry spouse descendants "
    "surname obituary marry bury die family",
    "profile": "profile profiles linkedin facebook myspace friends friend connections directory login sign join "
    "classmates people search",
    "scholarly": "proceedings conference journal abstract university pp vol ieee acm workshop citation research "
    "publications publication",
    "news": "said news reported told yesterday press newspaper says say article editor",
    "shop": "price cart shipping buy isbn paperback hardcover order sale dvd amazon",
    "results": "results score team league season race finish points championship game",
}

#: Words that papers of any subject have in their titles, venues and affiliations, more than English at large has them.
SCHOLARLY = {
    "words": "algorithm analysis application approach assessment based case data design development effect effects "
    "efficient evaluation framework method methods model models modeling modelling network new novel performance "
    "problem process review role study studies system systems towards use using",
    "venue-words": "acm advances annals annual applied bulletin conf conference european ieee int international "
    "journal letters proc proceedings reports research review science sciences society symposium trans transactions "
    "workshop",
    "affiliation": "academy center centre china college department dept division engineering faculty hospital inst "
    "institute lab laboratory national research school sci science sciences state technol technology univ "
    "university usa",
}

#: Hosts that pages about anyone link to, or are on.
COMMON_HOSTS = """addthis.com adobe.com amazon.com apple.com blogger.com blogspot.com creativecommons.org doi.org
en.wikipedia.org facebook.com flickr.com geocities.com github.com google.com imdb.com instagram.com linkedin.com
maps.google.com medium.com microsoft.com myspace.com pinterest.com reddit.com researchgate.net t.co tiktok.com
twitter.com validator.w3.org w3.org wikipedia.org wordpress.com wordpress.org x.com yahoo.com youtube.com"""

#: Bits of a word's class. A genre's bit is GENRE shifted by its place in GENRES.
STOP_WORD, ROLE, CUE, GENRE = 1, 2, 4, 8
_SLOTS = 1 << 13


def classes_of(keys: Ints, stem: int = WHOLE) -> Ints:
    """The bits of the lists that each word is in, as uint16."""
    return _look_up(keys, *_table(stem))


@cache
def _table(stem: int) -> tuple[Ints, Ints]:
    known, classes = np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, np.uint16)
    for bit, words in enumerate((STOP_WORDS, ROLES, CUES, *GENRES.values())):
        for key in keys_of([words], stem).tolist():
            slot = key % _SLOTS
            while known[slot] not in (0, key):
                slot = (slot + 1) % _SLOTS
            known[slot] = key
            classes[slot] |= 1 << bit
    return known, classes


@kernel
def _look_up(keys: Ints, known: Ints, classes: Ints) -> Ints:
    found = np.empty(len(keys), np.uint16)
    for at in range(len(keys)):
        slot = np.int64(keys[at] & np.uint64(_SLOTS - 1))
        while known[slot] != 0 and known[slot] != keys[at]:
            slot = (slot + 1) & (_SLOTS - 1)
        found[at] = classes[slot]
    return found
