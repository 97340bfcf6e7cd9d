"""Given names that one person goes by, where neither spelling nor a shared beginning would show it."""

from functools import cache

import numpy as np

from graphres.core.arrays import Ints
from graphres.tables.frequencies import slot_of
from graphres.tables.records import split, workspace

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
josef sepp, aleksandr sanya, dmitriy dima, mikhail misha, vladimir volodya vova, ekaterina katya, mariya masha
"""


@cache
def nickname_table() -> tuple[Ints, Ints]:
    """A hash table with linear probing: each slot's word hash, and its group from 1, or 0 where it is empty."""
    hashes, groups = np.zeros(4096, np.uint64), np.zeros(4096, np.int64)
    letters, words, cells = workspace(1)
    for group, names in enumerate(GROUPS.split(","), 1):
        text = np.frombuffer(" ".join(names.split()).encode() + b"\t", np.uint8).copy()
        for value in words["hash"][: split(text, 0, letters, words, cells)]:
            slot = slot_of(value, len(groups))
            while groups[slot]:
                slot = (slot + 1) % len(groups)
            hashes[slot], groups[slot] = value, group
    return hashes, groups
