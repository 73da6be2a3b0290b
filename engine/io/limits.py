"""Refusing a file by the size that it claims, before any memory is taken for it."""

import math
from pathlib import Path

from ..base.errors import InputError

MAX_VALUES = 150_000_000
# Recordings pack to a twentieth at best, and sparse counts to a hundredth.
_MAX_PACKING = 250
_ALWAYS_UNPACKED_BYTES = 2**28


def refuse_oversize(*shape: int, most: int = MAX_VALUES) -> None:
    if math.prod(shape) > most:
        size = " x ".join(f"{length:,}" for length in shape)
        raise InputError(f"It has {size} values; the limit is {most:,} in all.")


def most_unpacked(archive: Path, limit: int) -> int:
    """How many bytes it may unpack to: the limit, or fewer if only a file made to fill the memory packs so well."""
    return min(limit, max(_ALWAYS_UNPACKED_BYTES, archive.stat().st_size * _MAX_PACKING))
