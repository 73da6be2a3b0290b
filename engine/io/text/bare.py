"""A short cut for text with one plain number on each line, as single channels are saved by the hundred."""

import re

import numpy as np

_LONGEST = 3_000_000  # characters
_START = re.compile(r"[-+\d.eE]+\n")
_IN_ONE_LINE = bytes(
    code if code in b"0123456789-+.eE" else ord("," if code == 10 else "x") for code in range(256)
)


def bare_column(text: str) -> np.ndarray | None:
    """The values, or None at the least doubt."""
    if len(text) > _LONGEST or not _START.match(text):
        return None
    line = text.rstrip("\n").encode(errors="replace").translate(_IN_ONE_LINE)
    if b"x" in line:
        return None
    try:
        if any(mark in line for mark in b"+.eE"):
            return np.loadtxt([line.decode()], delimiter=",", ndmin=2).T
        # Twice as quick for whole numbers. Older NumPy stops at a faulty cell, which the added last one shows.
        values = np.fromstring(line + b",0", np.int64, sep=",")[:-1].astype(float)
    except ValueError:
        return None
    # It also takes a lone "-" for 0, and caps long numbers.
    codes = np.frombuffer(line + b",", np.uint8)
    ends = codes[1:] == ord(",")
    all_whole = len(values) == np.count_nonzero(ends) and not (ends & (codes[:-1] < ord("0"))).any()
    return values[:, None] if all_whole and np.abs(values).max() < 2**53 else None
