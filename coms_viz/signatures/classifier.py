"""The one classifier of signatures, behind the pages, the command line and the API."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from coms_viz.arrays import Array, Indices, Mask, Matrix, Vector
from coms_viz.errors import InputError, as_input_error, lookup
from coms_viz.signatures import fusion
from coms_viz.signatures.calibration import Calibration, log_probabilities
from coms_viz.signatures.encoder import Part
from coms_viz.signatures.kernels import KERNELS
from coms_viz.signatures.methods import select
from coms_viz.signatures.rows import Rows, Signatures
from coms_viz.signatures.svm import EXACT_LIMIT, balanced_sample, first_classes, fit_svm
from coms_viz.signatures.tuning import Tuning, tune

_STORED = (np.float32, np.float16)
_JUDGED = 10_000


@dataclass(repr=False, eq=False)
class SignatureClassifier(ClassifierMixin, BaseEstimator):
    """One-vs-all SVMs on rows of signatures, tuned and calibrated on left-out training rows.

    Every class counts alike, whatever its size, in `predict` and in `predict_proba`.

    Parameters
    ----------
    parts : sequence of Part, optional
        The runs of columns that the kernel weighs apart. By default, all columns are one.
    kernel : str
        "rbf", "linear", "chi2", "bhattacharyya", "kl", "log-euclidean" or "product".
    hinge : bool
        The classical SVM in place of the least-squares one, up to 4,000 rows.
    views : sequence of str or None
        The name of the parts that each SVM reads, None for all. Two SVMs are fused.
    tuning : Tuning, optional
        Fixed settings, in place of tuned ones.
    exact_limit : int
        Past this many rows, the kernel is approximated.
    hold_out_all : bool
        If false, an approximation leaves out only as many rows as its calibration needs, which
        halves its time. The others' held-out scores are NaN.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    weight_ : float
        The first SVM's share in the fusion.
    held_out_scores_, held_out_probabilities_ : ndarray of shape (rows, classes)
        What each training row would get, had its group been left out. Scores are near 1 for a
        class's members and near 0 for others.
    """

    parts: Sequence[Part] | None = None
    kernel: str = "rbf"
    hinge: bool = False
    views: Sequence[str | None] = (None,)
    tuning: Tuning | None = None
    exact_limit: int = EXACT_LIMIT
    hold_out_all: bool = True

    def fit(self, X: Signatures, y: Any, groups: Any = None) -> Self:
        """Learn from (rows, columns) signatures. Rows of one group count as one."""
        with as_input_error():
            if not isinstance(X, Rows):
                X, y = validate_data(self, X, y, dtype=_STORED)
            check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise InputError("Training needs two or more classes, but there is only one class.")
        self.fit_concepts(X, labels[:, None] == np.arange(len(classes)), groups)
        self.classes_ = classes
        return self

    def fit_concepts(self, X: Signatures, members: Mask, groups: Any = None) -> Self:
        """Learn from (rows, concepts) truth values. Unless each row has exactly one concept,
        logits are plain scores, fit only for ranking."""
        lookup(KERNELS, self.kernel, "kernel")
        if groups is not None and len(groups) != len(X):
            raise InputError(f"There are {len(X)} rows, but groups for {len(groups)}.")
        numbers: Indices = np.unique(
            range(len(X)) if groups is None else groups, return_inverse=True
        )[1]
        self.classes_ = np.arange(members.shape[1])
        self.parts_ = tuple(self.parts or [Part("all", X.shape[1])])
        self.svms_, self.tunings_, self.calibrations_, scores = [], [], [], []
        exclusive = members.shape[1] > 1 and (members.sum(axis=1) == 1).all()
        judged = np.full(len(X), self.hold_out_all or len(X) <= self.exact_limit)
        judged[balanced_sample(first_classes(members), _JUDGED)] = True
        for view in self.views:
            kept, parts = select(X, self.parts_, view)
            similarity, tuning = tune(kept, members, numbers, parts, self.kernel, self.tuning)
            options: dict[str, Any] = {"hinge": self.hinge, "exact_limit": self.exact_limit}
            options["judged"] = judged
            svm, held_out = fit_svm(similarity, kept, members, numbers, tuning.c, **options)
            self.svms_.append(svm)
            self.tunings_.append(tuning)
            self.calibrations_.append(
                Calibration.fit(held_out, members.argmax(axis=1), numbers)
                if exclusive
                else Calibration.plain(np.ones_like(svm.bias), np.zeros_like(svm.bias))
            )
            scores.append(held_out)
        self.weight_ = 1.0
        if len(scores) > 1:
            logits = self._calibrated([own[judged] for own in scores])
            self.weight_ = fusion.choose_weight(logits, members[judged])
        self.held_out_scores_ = fusion.fuse(scores, self.weight_)
        logs = log_probabilities(fusion.fuse(self._calibrated(scores), self.weight_))
        self.held_out_probabilities_ = np.exp(logs, out=logs)
        return self

    def scores(self, X: Signatures) -> Matrix:
        """(rows, classes), before calibration."""
        return fusion.fuse(self._scores(X), self.weight_)

    def view_logits(self, X: Signatures) -> Array:
        """(views, rows, classes): each SVM's calibrated scores."""
        return self._calibrated(self._scores(X))

    def scores_and_log_proba(self, X: Signatures) -> tuple[Matrix, Matrix]:
        scores = self._scores(X)
        logits = fusion.fuse(self._calibrated(scores), self.weight_)
        return fusion.fuse(scores, self.weight_), log_probabilities(logits)

    def predict_log_proba(self, X: Signatures) -> Matrix:
        return self.scores_and_log_proba(X)[1]

    def predict_proba(self, X: Matrix) -> Matrix:
        """(rows, classes) probabilities, with all classes equally likely beforehand."""
        return np.exp(self.predict_log_proba(X))

    def decision_function(self, X: Matrix) -> Array:
        """Each class's log-probability or, for two classes, the second one's log-odds."""
        logs = self.predict_log_proba(X)
        return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs

    def predict(self, X: Signatures) -> Vector:
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _scores(self, X: Signatures) -> list[Matrix]:
        check_is_fitted(self)
        if not isinstance(X, Rows):
            with as_input_error():
                X = validate_data(self, X, dtype=_STORED, reset=False)
        pairs = zip(self.svms_, self.views, strict=True)
        return [svm.scores(select(X, self.parts_, view)[0]) for svm, view in pairs]

    def _calibrated(self, scores: Sequence[Matrix]) -> Array:
        return np.stack([fit(own) for fit, own in zip(self.calibrations_, scores, strict=True)])
