"""A compiled parser for the plain rows of large tables. It gives up on anything else, and NumPy takes over."""

import numpy as np
from numba import njit

_POWERS = np.array([float(10**exponent) for exponent in range(23)])  # all that a double holds exactly
_MAX_DIGITS = 18
_LINE_END, _SPACE, _PLUS, _MINUS, _ZERO, _E, _N, _A = b"\n +-0ena"
_LOWER_CASE = 32


@njit(cache=True, nogil=True)
def scan(text: np.ndarray, separator: int, decimal: int, skipped: np.ndarray, matrix: np.ndarray) -> bool:
    """Fill `matrix` from bytes that end in a line end. Blanks, NA, NaN and skipped columns become NaN."""
    at = np.uint64(0)  # unsigned, which spares every look-up the test for a negative index
    one = np.uint64(1)
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            value = np.nan
            if skipped[column]:
                while text[at] != separator and text[at] != _LINE_END:
                    at += one
            else:
                while text[at] == _SPACE:
                    at += one
                start = at
                negative = text[at] == _MINUS
                at += np.uint64(negative or text[at] == _PLUS)
                mantissa = digits = exponent = 0
                while _ZERO <= text[at] <= _ZERO + 9:
                    mantissa = mantissa * 10 + (text[at] - _ZERO)
                    digits += 1
                    at += one
                if text[at] == decimal:
                    at += one
                    while _ZERO <= text[at] <= _ZERO + 9:
                        mantissa = mantissa * 10 + (text[at] - _ZERO)
                        digits += 1
                        exponent -= 1
                        at += one
                if digits:
                    if text[at] | _LOWER_CASE == _E:
                        at += one
                        sign = -1 if text[at] == _MINUS else 1
                        at += np.uint64(sign < 0 or text[at] == _PLUS)
                        power, first = 0, at
                        while _ZERO <= text[at] <= _ZERO + 9 and power < 1000:
                            power = power * 10 + (text[at] - _ZERO)
                            at += one
                        if at == first:
                            return False
                        exponent += sign * power
                    while digits > _MAX_DIGITS and text[start] in (_ZERO, decimal, _MINUS, _PLUS):
                        digits -= text[start] == _ZERO  # leading zeros take no room
                        start += one
                    if digits > _MAX_DIGITS or abs(exponent) >= len(_POWERS):
                        return False
                    if exponent > 0 and mantissa >= 2**53:
                        return False
                    value = (
                        mantissa * _POWERS[exponent]
                        if exponent > 0
                        else _divided(mantissa, _POWERS[-exponent])
                    )
                    value = -value if negative else value
                elif at != start:
                    return False
                elif text[at] | _LOWER_CASE == _N and text[at + one] | _LOWER_CASE == _A:
                    at += one + one
                    at += np.uint64(text[at] | _LOWER_CASE == _N)
                while text[at] == _SPACE:
                    at += one
            matrix[row, column] = value
            last = column == matrix.shape[1] - 1
            if text[at] != (_LINE_END if last else separator):
                return False
            at += one
    return True


@njit(cache=True, nogil=True, inline="always")
def _divided(mantissa: int, power: float) -> float:
    """Rounded once, like `float`: past 53 bits, the division's remainder is found exactly (Dekker) and added."""
    high = float(mantissa)
    quotient = high / power
    if mantissa < 2**53:
        return quotient
    q_high, q_low = _halves(quotient)
    p_high, p_low = _halves(power)
    product = quotient * power
    error = ((q_high * p_high - product) + q_high * p_low + q_low * p_high) + q_low * p_low
    return quotient + ((high - product) - error + (mantissa - int(high))) / power


@njit(cache=True, nogil=True, inline="always")
def _halves(value: float) -> tuple[float, float]:
    scaled = value * (2.0**27 + 1)
    high = scaled - (scaled - value)
    return high, value - high
