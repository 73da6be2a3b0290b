"""The model file: a zip of `model.json` and `arrays.bin`. See docs/stored-files.md."""

import json
import zipfile
import zlib
from importlib.metadata import version
from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..data.inputs import note_in_use
from ..estimators.predictors.base import Classifier
from ..pipeline.model import Model
from ..targets.classification import Classes
from . import v1
from .files import replacing
from .records import DAMAGE, pack, restore, why_unreadable

MODEL_SUFFIX = ".swarmmodel"
FORMAT = "swarmscope-model"
VERSION = 2

_MAX_BYTES = {"model.json": 2**27, "arrays.bin": 2**30}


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
            read = {1: v1.upgrade, VERSION: restore}[header["version"]]
            model = _checked(read(header["model"], _member(archive, "arrays.bin")))
            note_in_use(path, model)
            return model
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"The model {path} cannot be opened: {error.strerror}.") from None
    except (*DAMAGE, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        cause = why_unreadable(error) or "is damaged, or is not a Swarmscope model"
        raise InputError(f"{path.name} {cause}.") from None


def _checked(model: object) -> Model:
    """Parts that do not fit together should fail here, where the file can be named."""
    if not isinstance(model, Model):
        raise TypeError("no model")
    if isinstance(target := model.target, Classes):
        predictor = model.predictor
        if not isinstance(predictor, Classifier) or not predictor.temperature > 0:
            raise TypeError("no classifier")
        with np.errstate(all="ignore"):
            scores = predictor.scores(predictor.fill[None])
        if not scores.shape[1:] == target.costs.shape == target.priors.shape == (len(target.classes),):
            raise ValueError("its parts have different classes")
    return model


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    size = archive.getinfo(name).file_size
    if size > _MAX_BYTES[name]:
        raise ValueError(f"{name} is too large")
    with archive.open(name) as member:
        return member.read(size + 1)
