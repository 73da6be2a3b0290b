"""The model file: a zip of `model.json` and `arrays.bin`. See docs/stored-files.md."""

import json
import zipfile
import zlib
from importlib.metadata import version
from pathlib import Path

from ..base.errors import InputError
from ..data.inputs import note_in_use
from ..pipeline.model import Model
from .files import replacing
from .records import DAMAGE, pack, restore

MODEL_SUFFIX = ".swarmmodel"
FORMAT = "swarmscope-model"
VERSION = 1

_MOST_BYTES = {"model.json": 2**27, "arrays.bin": 2**30}


def save_model(model: Model, path: str | Path) -> None:
    """Raises `OutputError` rather than replace an input, or the file of a loaded model that still exists."""
    tree, arrays = pack(model)
    header = {"format": FORMAT, "version": VERSION, "written_by": version("swarmscope"), "model": tree}
    with replacing(path, "model") as draft, zipfile.ZipFile(draft, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(header, indent=1), zipfile.ZIP_DEFLATED)
        archive.writestr(zipfile.ZipInfo("arrays.bin"), arrays)


def load_model(path: str | Path) -> Model:
    path = Path(path)
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(_member(archive, "model.json"))
            if header["format"] != FORMAT:
                raise KeyError("format")
            if header["version"] > VERSION:
                raise InputError(
                    f"{path.name} was saved by a newer Swarmscope (model format {header['version']}; this one reads "
                    f"up to {VERSION}). Update Swarmscope to use it."
                )
            model = restore(header["model"], _member(archive, "arrays.bin"))
            if not isinstance(model, Model):
                raise TypeError("no model")
            note_in_use(path, model)
            return model
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"The model {path} cannot be opened: {error.strerror}.") from None
    except (*DAMAGE, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        unknown = isinstance(error, ValueError) and "unknown type" in str(error)
        cause = (
            f"was saved by a newer Swarmscope: {error}"
            if unknown
            else "is damaged, or is not a Swarmscope model"
        )
        raise InputError(f"{path.name} {cause}.") from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    size = archive.getinfo(name).file_size
    if size > _MOST_BYTES[name]:
        raise ValueError(f"{name} is too large")
    with archive.open(name) as member:
        return member.read(size + 1)
