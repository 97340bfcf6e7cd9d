"""Where a page names its person, in any spelling, and how far each word is from there."""

from typing import Any, NamedTuple

import numpy as np

from graphres.core.arrays import Bools, Ints, kernel
from graphres.namesakes.retrieval.words import CAPITAL, COMMA, LETTER, NEW_PART, NEW_RUN, NUMBER, STOP, keys_of

#: What a word is to the name. NAME is a word of `Jane Q. Doe`, `J. Doe` or `Doe, Jane`; SURNAME is `Doe` alone, and
#: RELATIVE is the `Doe` of `Mark Doe`.
NAME, MIDDLE, SURNAME, RELATIVE = 1, 2, 3, 4
#: The distance of a word in a part of the page that never names the person.
FAR = 10_000

_PAUSE = COMMA | STOP | NEW_RUN


class Target(NamedTuple):
    #: The keys of the name's words, the surname last, and of its first letter.
    words: Ints
    initial: np.uint64
    surname: str = ""

    @classmethod
    def of(cls, name: str) -> "Target":
        family, _, given = name.partition(",")
        plain = f"{given} {family}".strip()
        keys = keys_of([plain])
        if not len(keys):
            return cls(np.zeros(1, np.uint64), np.uint64(0))
        return cls(keys, keys_of([plain], stem=1)[0], plain.replace("_", " ").split()[-1])


@kernel
def find_name(keys: Ints, flags: Ints, common: Bools, name: Ints, initial: Any) -> Ints:
    """Each word's part in the name, or 0. `common` marks the words that are nobody's given name."""
    parts, first, last = np.zeros(len(keys), np.uint8), name[0], name[-1]
    for at in range(len(keys)):
        if keys[at] != last:
            continue
        start = at
        for back in range(at - 1, max(at - 4, -1), -1):
            if keys[back] == first or (keys[back] == initial and flags[back] & CAPITAL):
                start = back
            inner = flags[back] & LETTER or (flags[back] & CAPITAL and not common[back])
            if keys[back] == first or not inner or keys[back] == last or flags[back] & NUMBER:
                break
        follows = at + 1 < len(keys) and not flags[at + 1] & STOP
        spelled = 0
        while spelled < min(len(name), at + 1) and keys[at - spelled] == name[-1 - spelled]:
            spelled += 1
        if spelled == len(name):
            parts[at + 1 - spelled : at + 1] = NAME
        elif start < at and not flags[at] & (COMMA * (start == at - 1)):
            for word in range(start, at + 1):
                parts[word] = NAME if word in (start, at) else MIDDLE
        elif follows and (keys[at + 1] == first or keys[at + 1] == initial and flags[at + 1] & CAPITAL):
            parts[at] = parts[at + 1] = NAME
            if at + 2 < len(keys) and flags[at + 2] & ~STOP == CAPITAL | LETTER:
                parts[at + 2] = MIDDLE
        elif at and flags[at - 1] & CAPITAL and not (common[at - 1] or flags[at] & _PAUSE):
            parts[at] = RELATIVE
        else:
            parts[at] = SURNAME
    return parts


@kernel
def distances(parts: Ints, flags: Ints) -> Ints:
    """Words from the nearest mention in the same part of the page, as int16. A surname alone counts as a little off."""
    found = np.full(len(parts), FAR, np.int16)
    for step in (1, -1):
        distance = FAR
        for at in range(len(parts)) if step == 1 else range(len(parts) - 1, -1, -1):
            if step == 1 and flags[at] & NEW_PART:
                distance = FAR
            distance = min(distance + 1, FAR)
            if parts[at] and parts[at] != RELATIVE:
                distance = min(distance, 3 * (parts[at] == SURNAME))
            found[at] = min(found[at], distance)
            if step == -1 and flags[at] & NEW_PART:
                distance = FAR
    return found


@kernel
def nearest_words(distance: Ints, most: int) -> Ints:
    """The places of at most `most` words, rising: those nearest a mention or, less so, the top of the page."""
    counts, cost = np.zeros(FAR + 1, np.int64), np.empty(len(distance), np.int64)
    for at in range(len(distance)):
        cost[at] = min(distance[at], 2 * at)
        counts[cost[at]] += 1
    limit, room = 0, most
    while limit < FAR and counts[limit] < room:
        room -= counts[limit]
        limit += 1
    places, count = np.empty(min(most, len(distance)), np.int64), 0
    for at in range(len(distance)):
        if cost[at] < limit or (cost[at] == limit and room > 0):
            room -= cost[at] == limit
            places[count] = at
            count += 1
    return places[:count]


@kernel
def beside_name(parts: Ints, flags: Ints) -> Bools:
    """The words in a run of text that names the person, or in the run that carries on from a name."""
    beside = np.zeros(len(parts), np.bool_)
    start, named = 0, False
    for at in range(len(parts) + 1):
        if at == len(parts) or flags[at] & NEW_RUN:
            beside[start:at] = named
            start = at
            named = 0 < at < len(parts) and parts[at - 1] == NAME and not flags[at] & NEW_PART
        named = named or (at < len(parts) and 0 < parts[at] < RELATIVE)
    return beside


@kernel
def proper_names(flags: Ints, usable: Bools, distance: Ints, reach: int) -> Ints:
    """Rows of first and last word of the runs of capitalised words within reach of a mention."""
    spans, count, at = np.empty((len(flags), 2), np.int64), 0, 0
    while at < len(flags):
        last = at
        if distance[at] <= reach and usable[at] and flags[at] & CAPITAL:
            while last + 1 < len(flags) and usable[last + 1] and flags[last + 1] == CAPITAL:
                last += 1
            # One capital at the start of a sentence says nothing, and a long run is a headline.
            if last - at < 4 and (last > at or not flags[at] & (STOP | NEW_RUN)):
                spans[count, 0], spans[count, 1] = at, last
                count += 1
        at = last + 1
    return spans[:count]
