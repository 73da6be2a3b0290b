"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base.errors import InputError
from .guard import Content, Output, check_outputs


@contextmanager
def replacing(
    path: str | Path, content: Content = "other", columns: Sequence[str] | None = None
) -> Iterator[Path]:
    """Gives a temporary path that takes the place of `path` once it is safely on disk. The guard is asked first."""
    path = Path(path)
    draft = path.parent / f".{secrets.token_hex(4)}.tmp"
    try:
        check_outputs([Output(path, content, columns)])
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
