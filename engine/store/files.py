"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base.errors import InputError


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Gives a temporary path that takes the place of `path` once it is safely on disk."""
    path = Path(path)
    draft = path.parent / f".{secrets.token_hex(4)}.tmp"
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror or error}. Nothing was changed."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
