"""Which vectors belong to a set of files, nearly. Joining a million rows exactly takes a second."""

import math

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint32]
"""(n, 2): the first eight bytes of each digest, which are as good as random."""

_STRAYS = 1000  # outsiders that may pass: each costs a lookup, if it also scores well
_SHIFTS = (0, 21, 42)
_LAST_SHIFT = _SHIFTS[-1]
_LEAST_BITS = 20


class BloomFilter:
    """Passes every member, and few of the vectors (about `outsiders`) whose keys are `others`.

    Keys come block by block, as arrays of that size are far quicker to make than one of them all.
    """

    def __init__(self, members: list[Keys], others: list[Keys], outsiders: float) -> None:
        # Where the others are few, a key that resembles none of them needs no further test.
        few = 4 * sum(map(len, others)) < sum(map(len, members))
        self._suspects = _Table(others, _LAST_SHIFT) if few else None
        if self._suspects:
            members = [keys.compress(self._suspects.may_hold(keys), axis=0) for keys in members]
        # Several small tables, which stay in the processor's cache, beat one large one.
        self._tables = [_Table(members, _SHIFTS[0])]
        needed = math.log(_STRAYS / max(outsiders, 1)) / math.log(self._tables[0].load)
        self._tables += [_Table(members, shift) for shift in _SHIFTS[1 : max(round(needed), 1)]]

    def passing(self, keys: Keys) -> NDArray[np.intp]:
        """The rows of `keys` that may be members."""
        passes = np.logical_and.reduce([table.may_hold(keys) for table in self._tables])
        return np.flatnonzero(passes | ~self._suspects.may_hold(keys) if self._suspects else passes)


class _Table:
    def __init__(self, blocks: list[Keys], shift: int) -> None:
        self._shift, count = shift, sum(map(len, blocks))
        self._taken = np.zeros(1 << max((4 * count).bit_length(), _LEAST_BITS), np.bool_)
        for keys in blocks:
            self._taken[self._slots(keys)] = True
        self.load = max(count, 1) / len(self._taken)

    def may_hold(self, keys: Keys) -> NDArray[np.bool_]:
        return self._taken.take(self._slots(keys))

    def _slots(self, keys: Keys) -> NDArray[np.int64]:
        slots = keys.view("<i8").ravel() >> self._shift
        slots &= len(self._taken) - 1
        return slots
