"""Seeds from numbers and from NumPy's generators."""

import operator
import os
from collections.abc import Callable
from typing import Any, SupportsIndex

import numpy as np

from ._errors import Refusal

RandomState = SupportsIndex | np.random.Generator | np.random.RandomState | np.random.SeedSequence


def seed_drawn(uniform: Callable[[], float]) -> int:
    """64 bits from two uniform numbers, which NumPy makes much faster than bytes."""
    return int(uniform() * 2**32) << 32 | int(uniform() * 2**32)


def seed_from(source: RandomState | None) -> int:
    if source is None:
        return int.from_bytes(os.urandom(8))
    if isinstance(source, np.random.SeedSequence):
        return int(source.generate_state(1, np.uint64)[0])
    if isinstance(source, np.random.Generator | np.random.RandomState):
        return seed_drawn(source.random)
    return whole(source, "seed")


def whole(value: Any, name: str, bits: int = 64) -> int:
    try:
        if 0 <= (number := operator.index(value)) < 2**bits:
            return number
    except TypeError:
        pass
    raise Refusal(f"{name} must be a whole number from 0 to 2**{bits} - 1, not {value!r}")
