"""Wide data through the m × m matrix of its rows' inner products."""

import numpy as np

from linreg_book.model import Array
from linreg_book.solvers.blocks import Problem, looks_centred


class Rows:
    """The rows Z = √weight·(X − mean) of a wide problem.

    Centring is a projection: Z = (I − uuᵀ)·A, where A is X about any origin. If X
    `looks_centred`, A is X itself, and only vectors and K are ever projected.

    Attributes:
        u: The unit vector along √weight; zero with no intercept.
        mean: The weighted mean of [X Y]; zero with no intercept.
        Y: √weight·(Y − mean).
        K: ZZᵀ, which may overflow.
    """

    def __init__(self, problem: Problem) -> None:
        X, (m, n), intercept = problem.X, problem.X.shape, problem.intercept
        self.u = np.sqrt(problem.row_weights / problem.total_weight) * intercept
        if problem.plain and (not intercept or looks_centred(X[:: max(1, m // 64)])):
            level, self.Y = problem.without_features().centred()
            self._A, self.mean = X, np.append(self.u**2 @ X, level)
        else:
            self.mean, table = problem.centred()
            self._A, self.Y = table[:, :n], table[:, n:]
        with np.errstate(over="ignore", invalid="ignore"):
            self.K = self._centre(self._centre(self._A @ self._A.T).T)

    def _centre(self, V: Array) -> Array:
        return V - np.outer(self.u, self.u @ V)

    def combine(self, dual: Array) -> Array:
        """The weights w = Zᵀ·dual."""
        return self._A.T @ self._centre(dual)

    def times(self, w: Array) -> Array:
        """Zw."""
        return self._centre(self._A @ w)
