"""Refusing a file by the size that it claims, before any memory is taken for it."""

import math

from ..base.errors import InputError

MAX_VALUES = 150_000_000


def refuse_oversize(*shape: int, most: int = MAX_VALUES) -> None:
    if math.prod(shape) > most:
        size = " x ".join(f"{length:,}" for length in shape)
        raise InputError(f"It has {size} values; the limit is {most:,} in all.")
