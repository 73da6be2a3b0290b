"""What must be read with a result, as a code. Its words are in `reporting.caveats`."""

from ..base.settings import Value
from ..base.stored import Stored


class Caveat(Stored):
    code: str
    values: dict[str, Value | tuple[str, ...]] = {}  # noqa: RUF012


def caveat(code: str, **values: Value | tuple[str, ...]) -> Caveat:
    return Caveat(code=code, values=values)
