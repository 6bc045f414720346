"""A linear model on TF-IDF features."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from ...kinds.tally import Values
from ..examples.reading import Texts
from .features import Features
from .predictors import Advance

INVERSE_REGULARISATION = 4


class Linear:
    """Ridge regression where the targets are floats, and otherwise logistic regression."""

    def __init__(
        self, texts: Texts, targets: NDArray[Any], random: np.random.Generator, advance: Advance
    ) -> None:
        if targets.dtype.kind == "f":
            outputs, self._model = 1, Ridge(solver="lsqr")
        else:
            classes = len(np.unique(targets))
            outputs = 1 if classes == 2 else classes
            self._model = LogisticRegression(C=INVERSE_REGULARISATION, solver="newton-cg")
        self._features = Features(texts, outputs, random)
        # The solver cannot report its progress, so the second half is done in one step.
        blocks = self._features.blocks(texts, lambda share: advance(share / 2))
        matrix = sparse.vstack(list(blocks), "csr")
        with warnings.catch_warnings():
            # They advise on the solver's settings, which the user of a baseline cannot change.
            warnings.simplefilter("ignore")
            self._model.fit(matrix, targets)

    def predict(self, texts: Texts, advance: Advance) -> NDArray[Any]:
        return np.concatenate(list(map(self._model.predict, self._features.blocks(texts, advance))))

    def confidence(self, texts: Texts, advance: Advance) -> Values:
        """Return the log-odds of the second of two classes."""
        blocks = self._features.blocks(texts, advance)
        return np.concatenate([[], *map(self._model.decision_function, blocks)])
