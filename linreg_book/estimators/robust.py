"""Huber regression as a scikit-learn estimator."""

from numbers import Real
from typing import ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.utils._param_validation import Interval

from linreg_book.estimators.base import LinearModel, all_or_nothing
from linreg_book.solvers.robust import solve_huber


class HuberRegressor(LinearModel):
    """Minimise Σ σ·(1 + H(eᵢ/σ)) over w, b and σ ≥ 0, where eᵢ = yᵢ − w·xᵢ − b.

    H(z) is z² for |z| ≤ ε and 2ε|z| − ε² beyond, so a wild y has a bounded pull.
    A wild x does not. This is the objective of scikit-learn's
    `HuberRegressor(alpha=0)`, and the fit does not depend on the units of X or y.

    Args:
        epsilon: ε, at least 1. At 1 the fit is least absolute deviations; as ε
            grows it becomes least squares.
        fit_intercept: Whether to fit b. If not, b = 0.

    Attributes:
        coef_: The weights w; the shortest, if columns are redundant.
        intercept_: The intercept b.
        scale_: σ. It can be zero, when the fit passes exactly through many points.
        outliers_: For each row, whether |eᵢ| > εσ. At the default ε that is about
            a third of the rows even if the errors are normal.

    Examples:
        >>> from linreg_book import HuberRegressor
        >>> model = HuberRegressor().fit([[1], [2], [3], [4], [5]], [3, 5, 70, 9, 11])
        >>> print(model.coef_.round(6), model.outliers_)
        [2.] [False False  True False False]
    """

    _parameter_constraints: ClassVar = {
        "epsilon": [Interval(Real, 1, None, closed="left")],
        "fit_intercept": ["boolean"],
    }

    def __init__(self, *, epsilon: float = 1.35, fit_intercept: bool = True) -> None:
        self.epsilon = epsilon
        self.fit_intercept = fit_intercept

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the m × n table X and the targets y, and return the estimator."""
        problem, y = self._pose(X, y)
        w, b, self.scale_, self.outliers_ = solve_huber(problem, float(self.epsilon))
        self._store(w, b, y)
        return self
