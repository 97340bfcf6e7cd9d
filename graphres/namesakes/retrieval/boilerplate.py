"""What a page repeats word for word from another page of its name, such as a site's menu, title and footer."""

import numpy as np

from graphres.core.arrays import Bools, Ints, kernel, mixed

#: This many words in a row are no chance. At the start or end of a part of the page, fewer will do.
SHINGLE, AT_EDGE = 8, 2
#: The same for links, where an edge means nothing.
LINK_SHINGLE = 3


def repeated_words(rows: Ints, keys: Ints, new_part: Bools, blocks: Ints) -> Bools:
    firsts = np.flatnonzero(new_part | (np.diff(rows, prepend=-1) > 0))
    ends = np.r_[firsts[1:], len(keys)][: len(firsts)]
    lengths = np.minimum((ends - firsts)[:, None], np.arange(AT_EDGE, SHINGLE))
    starts = np.r_[firsts.repeat(lengths.shape[1]), (ends[:, None] - lengths).ravel()]
    at_edges = _repeated(rows, keys, blocks, starts.astype(np.int32), np.tile(lengths.ravel(), 2).astype(np.uint8))
    return at_edges | repeated_runs(rows, keys, blocks, SHINGLE)


def repeated_runs(rows: Ints, keys: Ints, blocks: Ints, length: int) -> Bools:
    starts = np.flatnonzero(rows[: max(0, len(rows) - length + 1)] == rows[length - 1 :]).astype(np.int32)
    return _repeated(rows, np.array(keys), blocks, starts, np.full(len(starts), length, np.uint8))


@kernel
def _repeated(rows: Ints, keys: Ints, blocks: Ints, starts: Ints, lengths: Ints) -> Bools:
    """The words in those of the given spans that two pages of one block share."""
    hashes = np.empty(len(starts), np.uint64)
    for span in range(len(starts)):
        value = np.uint64(blocks[rows[starts[span]]])
        for at in range(starts[span], starts[span] + lengths[span]):
            value = value * np.uint64(31) + keys[np.uint32(at)]
        hashes[span] = mixed(value)
    slots = 16
    while slots < 1.3 * len(starts):
        slots *= 2
    first, shared = np.full(slots, -1, np.int32), np.zeros(len(starts), np.bool_)
    for span in range(len(starts)):
        slot = np.int64(hashes[span] & np.uint64(slots - 1))
        while first[slot] >= 0 and hashes[first[slot]] != hashes[span]:
            slot = (slot + 1) & (slots - 1)
        if first[slot] < 0:
            first[slot] = span
        elif rows[starts[first[slot]]] != rows[starts[span]]:
            shared[span] = shared[first[slot]] = True
    repeated = np.zeros(len(keys), np.bool_)
    for span in range(len(starts)):
        for at in range(starts[span], starts[span] + lengths[span] * shared[span]):
            repeated[np.uint32(at)] = True
    return repeated
