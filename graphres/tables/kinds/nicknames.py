"""Known given names, and which two of them one person can go by."""

import re
from functools import cache
from itertools import combinations

import numpy as np
import polars as pl
from nicknames import NickNamer

from graphres.core.arrays import Ints, text_hashes

#: Names that all stand for each other. The `nicknames` library adds pairs of an English name and its nickname.
GROUPS = """
william bill billy willie liam, robert bob bobby robbie bert, richard dick rick ricky richie, john jack johnny,
james jim jimmy jamie, joseph joe joey, michael mike mick mickey, thomas tom tommy, charles charlie chuck chas,
edward ted teddy ned eddie, henry harry hank hal, anthony tony, andrew andy drew, david dave davy, daniel danny,
stephen steven steve, nicholas nick nicky, lawrence laurence larry, gerald jerry gerry, terence terry, samuel sammy,
frederick fred freddie fritz, francis frank frankie, albert bertie, alexander sandy sasha alec, benjamin benny,
kenneth kenny, ronald ronnie, donald donnie, timothy timmy, jacob jake, eugene gene, zachary zack, nathaniel nate,
christopher kit, alfred alfie, archibald archie, walter wally, george georgie, arthur artie, philip phillip pip,
elizabeth liz lizzie beth betty betsy bess libby, margaret peggy maggie meg marge, mary molly polly mae,
katherine catherine kathryn kathleen kate katie kathy cathy kitty, sarah sally sadie, susan sue susie suzy,
patricia patty trish tricia, jennifer jenny, deborah debbie, rebecca becky, dorothy dot dottie dolly, victoria vicky,
ann anne annie nancy, barbara babs, eleanor helen ellen nell nellie nora, cynthia cindy, amanda mandy, judith judy,
virginia ginny, frances fanny, christine christina tina, jacqueline jackie, theresa teresa tess, abigail abby,
jose pepe, francisco paco pancho, ignacio nacho, guillermo memo, dolores lola, giuseppe beppe, johannes johann hans,
josef sepp, aleksandr sanya, dmitriy dima, mikhail misha, vladimir volodya vova, ekaterina katya, mariya masha,
muhammad mohammed mohammad mohamed muhammed mohamad mohd, yusuf youssef yousef yousuf yusef, ahmed ahmad,
hussein husain hussain husayn, osama usama, omar umar, othman osman uthman, aisha ayesha aicha, mahmoud mahmud mahmood,
alexander aleksandr alexandr aleksander oleksandr, dmitri dmitry dmitriy dmitrii dimitri, sergei sergey sergej serhiy,
yuri yuriy yury iouri juri, yevgeny evgeny evgeni evgeniy yevgeniy, yelena elena, yulia julia yuliya, geoffrey jeffrey
"""
#: Roman numerals of one letter are left as they are in a text, since they may be initials.
_NUMERALS = [("i", "1"), ("v", "5"), ("x", "10")]
#: Spellings that sound alike, as in Stephen and Steven, or Sara and Sarah.
_SOUNDS = [(re.compile(old), new) for old, new in [("ph|v", "f"), ("ck?", "k"), ("h", ""), ("(ie|e?y)$|y", "i")]]
_DOUBLED = re.compile(r"(.)\1")


@cache
def _pairs() -> list[tuple[str, str]]:
    listed = [(name, short) for name, shorts in NickNamer().nickname_lookup.items() for short in shorts]
    return listed + [(a, b) for group in GROUPS.split(",") for a, b in combinations(group.split(), 2)]


@cache
def given_names() -> pl.Series:
    return pl.Series(sorted({name for pair in _pairs() for name in pair if len(name) > 2}))


@cache
def lexicon() -> Ints:
    """Sorted uint64: the hash of each known name, and the sum of the hashes of each two words that are one name."""
    by_sound: dict[str, list[str]] = {}
    for name in given_names():
        by_sound.setdefault(_sound(name), []).append(name)
    pairs = _pairs() + _NUMERALS + [pair for names in by_sound.values() for pair in combinations(names, 2)]
    first, second = (text_hashes(pl.Series(names)) for names in zip(*pairs, strict=True))
    return np.sort(np.r_[text_hashes(given_names()), first + second])


def _sound(name: str) -> str:
    for spelling, sound in _SOUNDS:
        name = spelling.sub(sound, name)
    return _DOUBLED.sub(r"\1", name)
