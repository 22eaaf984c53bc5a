"""Ridge regression, and its leave-one-out choice of alpha, as estimators."""

import warnings
from numbers import Integral
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions

from linreg_book.estimators.base import LinearModel, all_or_nothing
from linreg_book.estimators.grids import (
    NOT_NEGATIVE,
    listed,
)
from linreg_book.solvers.leave_one_out import leave_one_out
from linreg_book.solvers.ridge import ITERATIVE, Budget, solve, solve_directly


class Ridge(MultiOutputMixin, LinearModel):
    """Minimise Σ weightᵢ·(yᵢ − w·xᵢ − b)² + alpha·‖w‖².

    That is the book's objective at r = 0, with alpha = m·λ. The penalty is in the
    columns' own units, so standardise them first to treat them alike.

    Args:
        alpha: The penalty's strength. At 0, a dense X gets the fit of
            `LinearRegression`, whatever the solver.
        fit_intercept: Whether to fit b, which is never penalised. If not, b = 0.
        solver: "cholesky" solves the normal equation, or its m × m twin for wide
            data, and hands over to "svd" where that is unsafe. "cg" (conjugate
            gradients), "lsqr", "sag" and "saga" iterate, and take a sparse X.
            "auto" is "cholesky", or "lsqr" for a sparse X too large to make dense.
        tol: An iterative solver stops once the gradient shows the objective to be
            within a share of about tol² of its minimum, or is down to rounding.
        max_iter: The most steps it may take; for "sag" and "saga", epochs.
        random_state: The seed of the rows that "sag" and "saga" draw.

    Attributes:
        coef_: The weights w: shape (n,), or (t, n) for a y with t columns.
        intercept_: The intercept b: a number, or t of them.
        solver_: The solver that gave the answer, or "least_squares".
        n_iter_: The steps taken for the slowest target; 1 for a direct solver.

    Examples:
        >>> from linreg_book import Ridge
        >>> model = Ridge(alpha=0.5).fit([[0, 0], [0, 0], [1, 1]], [0, 0.1, 1])
        >>> print(model.coef_.round(4), round(model.intercept_, 4))
        [0.3455 0.3455] 0.1364
    """

    _parameter_constraints: ClassVar = {
        "alpha": NOT_NEGATIVE,
        "fit_intercept": ["boolean"],
        "solver": [StrOptions({"auto", "cholesky", "svd", *ITERATIVE})],
        "tol": NOT_NEGATIVE,
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        solver: str = "auto",
        tol: float = 1e-10,
        max_iter: int = 10_000,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.solver in ("auto", *ITERATIVE)
        return tags

    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit to the m × n table X and the targets y, and return the estimator."""
        width = np.inf if self.solver in ("auto", "cholesky") else 0
        problem, y = self._pose(X, y, sample_weight, width)
        budget = Budget(self.tol, self.max_iter, self.random_state)
        fit = solve(problem, float(self.alpha), self.solver, budget)
        if not fit.converged:
            warnings.warn(
                f'solver="{fit.method}" did not reach tol={self.tol} within '
                f"max_iter={self.max_iter}. Raise max_iter or alpha, or use "
                'solver="cholesky" on dense data.',
                ConvergenceWarning,
                stacklevel=3,
            )
        self.solver_, self.n_iter_ = fit.method, fit.steps
        self._store(fit.w, fit.b, y)
        return self


class RidgeCV(MultiOutputMixin, LinearModel):
    """`Ridge` at the alpha with the smallest leave-one-out mean squared error.

    The errors are those of m refits at each alpha, but come from one decomposition.
    Several targets share one alpha.

    Args:
        alphas: The value or values to try. By default there are 100, spread evenly
            in the logarithm from next to no shrinkage on these data to nearly total.
        fit_intercept: Whether to fit b, which is never penalised. If not, b = 0.

    Attributes:
        alpha_: The chosen alpha.
        alphas_: The values that were tried.
        mse_path_: The leave-one-out mean squared error at each of them.
        best_score_: Minus the smallest of those errors.
        coef_: The weights w: shape (n,), or (t, n) for a y with t columns.
        intercept_: The intercept b: a number, or t of them.

    Examples:
        >>> from linreg_book import RidgeCV
        >>> model = RidgeCV([0.4, 4, 40]).fit([[1], [2], [3], [4]], [1, 3, 2, 4])
        >>> print(model.alpha_, model.mse_path_.round(3))
        0.4 [1.445 1.889 2.173]
    """

    _parameter_constraints: ClassVar = {
        "alphas": [*NOT_NEGATIVE, "array-like", None],
        "fit_intercept": ["boolean"],
    }

    def __init__(
        self, alphas: ArrayLike | None = None, *, fit_intercept: bool = True
    ) -> None:
        self.alphas = alphas
        self.fit_intercept = fit_intercept

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose alpha, fit to all of X and y with it, and return the estimator."""
        candidates = 100 if self.alphas is None else listed(self.alphas, "alphas")
        problem, y = self._pose(X, y)
        if len(y) < 2:
            raise ValueError("Leaving a row out needs two rows, but X has 1 sample.")
        self.alphas_, self.mse_path_, fit = leave_one_out(problem, candidates)
        self.alpha_ = float(self.alphas_[self.mse_path_.argmin()])
        self.best_score_ = -float(self.mse_path_.min())
        w, b = fit(self.alpha_) if self.alpha_ else solve_directly(problem, 0)[:2]
        self._store(w, b, y)
        return self
