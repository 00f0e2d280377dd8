"""See how an image becomes a probability distribution.

These names are the public API. Each is imported on first use, which keeps start-up short.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "errors": ("InputError",),
    "copula.marginals": ("normal_scores", "uniforms"),
    "copula.gaussian": ("GaussianCopula",),
    "copula.families": ("PairCopula",),
    "pipeline.api": ("describe", "load_image"),
    "pipeline.loading": ("open_dataset",),
    "pipeline.transformers": ("Describe", "Signatures"),
    "signatures.classifier": ("SignatureClassifier",),
    "pipeline.estimators": (
        *("MEDA", "MultiMEDA", "CoMEDA", "COMS", "StudentCOMS", "ClaytonCOMS"),
        *("BoW", "LatticeBoW", "FisherVectors", "VLAD", "MVN"),
        *("SignatureSVM", "PosteriorFusion"),
    ),
    "analysis.evaluation.experiment": ("evaluate",),
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'coms_viz' has no attribute '{name}'")
    return getattr(import_module(f"coms_viz.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
