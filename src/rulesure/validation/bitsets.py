"""Sets of rows as bits: row `r` is bit `r % 64` of word `r // 64`, and the bits past the last row are 0."""

import numpy as np

from rulesure._bits import popcount
from rulesure._compiled import kernel

_ONE = np.uint64(1)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_SHARE_BITS = 8


def pack(flags: np.ndarray) -> np.ndarray:
    """Booleans, rows x sets, as sets x words."""
    n_rows, n_sets = flags.shape
    octets = np.zeros((n_sets, -(-n_rows // 64) * 8), np.uint8)
    if flags.flags.f_contiguous:
        packed = np.packbits(flags.T, axis=1, bitorder="little")
    else:  # `packbits` is slow across the grain
        packed = np.zeros((-(-n_rows // 8), n_sets), np.uint8)
        for bit in range(8):
            rows = flags[bit::8].view(np.uint8)
            packed[: len(rows)] |= rows * np.uint8(1 << bit)
        packed = packed.T
    octets[:, : packed.shape[1]] = packed
    return octets.view("<u8")


def sizes(sets: np.ndarray) -> np.ndarray:
    """The number of rows in each set."""
    return np.bitwise_count(sets).sum(axis=1, dtype=np.int64)


@kernel
def _mix(state: np.uint64) -> np.uint64:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014), whose state advances by `_GOLDEN`."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def draw_subsets(key: np.uint64, first: int, n_rows: int, size: int, out: np.ndarray) -> None:
    """Fill `out` with random sets of `size` rows. Each depends only on `key` and its number, counted from `first`.

    Every row first joins with nearly the right chance, 64 rows at a time; then random rows join or leave until the
    size is right. Neither step tells one row from another, so all sets of that size are equally likely.
    """
    inverted = 2 * size > n_rows  # the last few rows to join a nearly full set would be slow to hit
    size = min(size, n_rows - size)
    share = (size << _SHARE_BITS) // n_rows
    last_rows = ~np.uint64(0) >> np.uint64(-n_rows & 63)
    for place in range(len(out)):
        state = _mix(key + np.uint64(first + place) * _GOLDEN)
        words, excess = out[place], -size
        for index in range(len(words)):
            word = np.uint64(0)
            for digit in range(_SHARE_BITS):  # OR takes the chance p to (p + 1)/2, and AND to p/2
                state += _GOLDEN
                word = word | _mix(state) if share >> digit & 1 else word & _mix(state)
            if index == len(words) - 1:
                word &= last_rows
            words[index] = word
            excess += popcount(word)
        while excess:
            state += _GOLDEN
            row = _mix(state) % np.uint64(n_rows)
            at, bit = row >> np.uint64(6), _ONE << (row & np.uint64(63))
            if (words[at] & bit != 0) == (excess > 0):
                words[at] ^= bit
                excess += -1 if excess > 0 else 1
        if inverted:
            for index in range(len(words)):
                words[index] = ~words[index]
            words[-1] &= last_rows


@kernel
def list_subsets(n_subsets: int, first: int, n_rows: int, size: int, out: np.ndarray) -> None:
    """Fill `out`, which is zero, with entries `first` onwards of the sorted list of all sets of `size` rows."""
    for place in range(len(out)):
        rank, remaining, wanted = first + place, n_subsets, size
        for row in range(n_rows):
            with_row = remaining * wanted // (n_rows - row)
            if rank < with_row:
                out[place, row >> 6] |= _ONE << np.uint64(row & 63)
                remaining, wanted = with_row, wanted - 1
            else:
                remaining, rank = remaining - with_row, rank - with_row


@kernel
def spread_to_rows(group_sets: np.ndarray, groups: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, which is zero, with the rows of each set of groups."""
    for place in range(len(out)):
        for row in range(len(groups)):
            member = group_sets[place, groups[row] >> 6] >> np.uint64(groups[row] & 63) & _ONE
            out[place, row >> 6] |= member << np.uint64(row & 63)


@kernel
def count_common(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """`out[i, j]` becomes the number of rows that are in both `left[i]` and `right[j]`."""
    for j in range(len(right)):  # the few sets of `left` stay in the cache
        for i in range(len(left)):
            common = 0
            for word in range(left.shape[1]):
                common += popcount(left[i, word] & right[j, word])
            out[i, j] = common


@kernel
def count_links(sets: np.ndarray, set_sizes: np.ndarray, first: int, out: np.ndarray) -> None:
    """For each of the distinct `sets`, ordered by size, from `first` on, put two counts in a row of `out`:

    the sets that are it plus one row, and its rows that some subset of it lacks.
    """
    lacking = np.empty(sets.shape[1], np.uint64)
    for place in range(len(out)):
        this, above, missed = first + place, 0, 0
        lacking[:] = 0
        for other in range(len(sets)):
            step = set_sizes[other] - set_sizes[this]
            if step > 1:
                break
            if step == 1 and _is_subset(sets, this, other):
                above += 1
            elif step < 0 and _is_subset(sets, other, this):
                for word in range(len(lacking)):
                    lacking[word] |= sets[this, word] & ~sets[other, word]
        for word in range(len(lacking)):
            missed += popcount(lacking[word])
        out[place, 0], out[place, 1] = above, missed


@kernel
def _is_subset(sets: np.ndarray, part: int, whole: int) -> bool:
    for word in range(sets.shape[1]):  # noqa: SIM110 (Numba compiles no generator expressions)
        if sets[part, word] & ~sets[whole, word]:
            return False
    return True
