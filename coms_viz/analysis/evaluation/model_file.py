"""A model as a .npz file: plain arrays, and one JSON text of settings. Nothing in it is run."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from coms_viz.analysis.evaluation.models import Model, Setup
from coms_viz.analysis.evaluation.predictor import Predictor, Reference
from coms_viz.arrays import Array, Matrix
from coms_viz.errors import InputError
from coms_viz.features import traits
from coms_viz.features.basis import Basis
from coms_viz.pipeline.matrix import parts_of
from coms_viz.pipeline.presets import PRESETS, Preset
from coms_viz.pipeline.products import Encoding
from coms_viz.signatures.calibration import Calibration
from coms_viz.signatures.codebooks import Codebook
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.familiarity import Familiarity
from coms_viz.signatures.methods import METHODS, select
from coms_viz.signatures.similarity import Similarity
from coms_viz.signatures.svm import Svm

FORMAT_VERSION = 1
_MOST_BYTES = 4 * 2**30  # unpacked
_MOST_SETTING = {"side": 1024, "count": 20_000, "words": 100_000}  # any other: 256
_FAULTS = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError),
    *(EOFError, OSError, MemoryError, zipfile.BadZipFile, zlib.error),
)


class _Refusal(InputError):
    """The file is sound, but not for this release."""


def to_bytes(predictor: Predictor) -> bytes:
    model, familiarity, reference = predictor.model, predictor.familiarity, predictor.reference
    classifier, signatures = model.classifier, familiarity.machines.anchors
    settings = {
        "classes": model.classes,
        "images": predictor.images,
        "method": predictor.method,
        "kernel": classifier.kernel,
        "presets": [
            {
                "name": preset.name,
                "version": preset.version,
                "descriptor": _settings(step.extractor),
                "encoder": _settings(step.encoder),
            }
            for preset, step in zip(predictor.presets, model.recipe, strict=True)
        ],
        "fusion_weight": classifier.weight_,
        "unfamiliar_below": familiarity.threshold,
        "traits_version": traits.VERSION if reference else None,
    }
    groups: dict[str, Mapping[str, Array | None]] = {
        "familiarity": _svm_arrays(familiarity.machines) | {"usual": familiarity.usual},
        "reference": asdict(reference) if reference else {},
        "probe": dict(zip(("pixels", "signature"), predictor.probe, strict=True)),
    }
    for number, step in enumerate(model.recipe):
        groups[f"basis{number}"] = asdict(step.extractor.projection)
        if isinstance(step.encoder, Codebook):
            groups[f"codebook{number}"] = {str(n): own for n, own in enumerate(step.encoder.model)}
    for number, (svm, view) in enumerate(zip(classifier.svms_, classifier.views, strict=True)):
        same = np.array_equal(svm.anchors, select(signatures, classifier.parts_, view)[0])
        groups[f"svm{number}"] = _svm_arrays(svm) | ({"anchors": None} if same else {})
        groups[f"calibration{number}"] = asdict(classifier.calibrations_[number])
    arrays: dict[str, Any] = {
        f"{group}_{name}": array
        for group, own in groups.items()
        for name, array in own.items()
        if array is not None
    }
    buffer, text = io.BytesIO(), np.array(json.dumps(settings))
    np.savez(buffer, allow_pickle=False, model_version=FORMAT_VERSION, settings=text, **arrays)
    return buffer.getvalue()


def is_model(path: Path) -> bool:
    """Whether it is meant as one, sound or not. A dataset may be a zip too."""
    if not path.is_file() or path.suffix.lower() == ".npz":
        return path.suffix.lower() == ".npz" and not path.is_dir()
    with path.open("rb") as file:
        return b"model_version.npy" in file.read(64)


def load_model(path: str | Path) -> Predictor:
    """Open a model that `train` made.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    Predictor
        With `classes` and `predict(images)`.

    Raises
    ------
    InputError
        If the file is damaged, or this release cannot give the answers that it gave.
    """
    try:
        return from_bytes(Path(path).read_bytes(), Path(path).name)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}).") from error


def from_bytes(data: bytes, name: str) -> Predictor:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as file:
            if "model_version" not in file:
                kind = "holds signatures, and " * ("signatures" in file)
                raise _Refusal(f"{kind}is not a model. Make one with: coms-viz train")
            if (version := int(file["model_version"])) > FORMAT_VERSION:
                raise _Refusal(
                    f"is a model of format {version}, newer than this release reads"
                    f" ({FORMAT_VERSION}). Upgrade coms-viz."
                )
            members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if version < 1 or sum(member.file_size for member in members) > _MOST_BYTES:
                raise ValueError
            arrays = dict(file)
        settings = json.loads(str(arrays.pop("settings")))
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError
        return _checked(_predictor(settings, arrays))
    except _Refusal as refusal:
        raise InputError(f"{name} {refusal}") from None
    except _FAULTS as error:
        raise InputError(
            f"{name} is damaged, or is not a coms-viz model. Copy it again, or train it again."
        ) from error


def _predictor(settings: dict[str, Any], arrays: dict[str, Array]) -> Predictor:
    def group(prefix: str) -> dict[str, Array]:
        named = (name.partition("_") for name in arrays)
        return {own: arrays[f"{prefix}_{own}"] for start, _, own in named if start == prefix}

    presets = tuple(_preset(saved["name"], saved["version"]) for saved in settings["presets"])
    method, recipe = METHODS[settings["method"]], []
    for number, (preset, saved) in enumerate(zip(presets, settings["presets"], strict=True)):
        basis, words = Basis(**group(f"basis{number}")), group(f"codebook{number}")
        extractor = _with(preset.extractor, saved["descriptor"])
        shipped = extractor.projection  # if it is the same, cached signatures serve
        both = asdict(basis).values(), asdict(shipped).values()
        if not all(map(np.array_equal, *both, strict=True)):
            extractor = replace(extractor, basis=basis)
        encoder = _with(method.encoder(preset.coms), saved["encoder"])
        if isinstance(encoder, Codebook):
            encoder = replace(encoder, model=tuple(words[str(n)] for n in range(len(words))))
        recipe.append(Encoding(extractor, encoder))
    parts, known = parts_of(tuple(recipe)), group("familiarity")
    classifier = Setup(presets, settings["method"], settings["kernel"]).classifier()
    classifier.parts = classifier.parts_ = parts
    classifier.classes_ = np.arange(len(settings["classes"]))
    classifier.n_features_in_ = sum(part.size for part in parts)
    classifier.weight_ = float(settings["fusion_weight"])
    classifier.svms_ = [
        _svm(group(f"svm{number}"), classifier.kernel, *select(known["anchors"], parts, view))
        for number, view in enumerate(method.views)
    ]
    classifier.calibrations_ = [
        Calibration(**group(f"calibration{number}")) for number in range(len(method.views))
    ]
    machines = _svm(known, "rbf", known["anchors"], list(parts))
    return Predictor(
        Model(tuple(map(str, settings["classes"])), tuple(recipe), classifier, ()),
        presets,
        settings["method"],
        int(settings["images"]),
        Familiarity(machines, known["usual"], float(settings["unfamiliar_below"])),
        Reference(**group("reference")) if settings["traits_version"] == traits.VERSION else None,
        (arrays["probe_pixels"], arrays["probe_signature"]),
    )


def _preset(name: str, version: int) -> Preset:
    preset = PRESETS.get(name)
    if not preset or preset.version != version:
        here = f"has version {preset.version}" if preset else "does not have it"
        raise _Refusal(
            f"was trained with version {version} of the {name} preset, and this release {here}."
            " Its answers would change. Use the release that trained it, or train it again."
        )
    return preset


def _checked(predictor: Predictor) -> Predictor:
    """Arrays that do not fit each other fail here, and not in the midst of a batch."""
    (pixels, signature), familiarity = predictor.probe, predictor.familiarity
    scores, logs = predictor.model.classifier.scores_and_log_proba(signature[None])
    count = len(predictor.classes)
    familiarity.unfamiliar(signature[None], scores, np.array([count - 1]))
    sound = logs.shape == (1, count) and count > 1 and bool(np.isfinite(logs).all())
    sound &= pixels.dtype == np.uint8 and pixels.shape[2:] == (3,) and pixels.size < 2**22
    if reference := predictor.reference:
        rows = len(familiarity.machines.anchors[reference.rows])
        sound &= reference.traits.shape == (rows, len(traits.TRAITS))
        sound &= np.array_equal(np.arange(count)[reference.guesses], reference.guesses)
        sound &= reference.guesses.shape == (rows,)
    if not sound:
        raise ValueError
    return predictor


def _settings(maker: Any) -> dict[str, Any]:
    """The plain ones. A folder of weights belongs to a machine, and arrays are stored apart."""
    values = {field.name: getattr(maker, field.name) for field in fields(maker) if field.init}
    return {name: value for name, value in values.items() if isinstance(value, int | float | str)}


def _with[T](maker: T, saved: dict[str, Any]) -> T:
    usual = _settings(maker)
    if saved.keys() - usual.keys():
        raise _Refusal("has settings that this release does not know. Upgrade coms-viz.")
    for name, value in saved.items():
        if isinstance(usual[name], str):
            fits = isinstance(value, str) and value.replace("-", "").isalnum()
        else:
            fits = isinstance(value, int | type(usual[name]))
            fits = fits and 0 <= value <= _MOST_SETTING.get(name, 256)
        if not fits:
            raise ValueError(name)
    return replace(maker, **saved)  # type: ignore[type-var]


def _svm_arrays(svm: Svm) -> dict[str, Array | None]:
    kernel = {"rates": svm.similarity.rates, "centre": svm.similarity.centre}
    own = {"anchors": svm.anchors, "weights": svm.weights, "bias": svm.bias, "slopes": svm.slopes}
    return own | kernel


def _svm(own: dict[str, Array], kernel: str, anchors: Matrix, parts: list[Part]) -> Svm:
    similarity = Similarity(kernel, tuple(parts), own["rates"], own["centre"])
    return Svm(
        similarity, own.get("anchors", anchors), own["weights"], own["bias"], own.get("slopes")
    )
