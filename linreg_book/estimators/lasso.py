"""The lasso and the elastic net as scikit-learn estimators."""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import check_cv
from sklearn.utils._param_validation import Interval

from linreg_book.estimators.base import LinearModel, all_or_nothing
from linreg_book.estimators.grids import (
    COUNT_OR_LIST,
    NOT_NEGATIVE,
    count_or_list,
    listed,
)
from linreg_book.features import Indices
from linreg_book.model import Array
from linreg_book.solvers.lasso.cv import Folds
from linreg_book.solvers.lasso.paths import Path, Paths, count_of, fit_one, gram_width

_MIX = [Interval(Real, 0, 1, closed="both")]
_SHARED = {"fit_intercept": ["boolean"], "tol": NOT_NEGATIVE}
_SEARCH = {
    "alphas": COUNT_OR_LIST,
    "eps": [Interval(Real, 0, 1, closed="right"), None],
    "cv": ["cv_object"],
}


class _Sparse(LinearModel):
    """A linear model whose fit ends with a duality gap."""

    def _keep(self, path: Path, y: Array) -> None:
        self._store(path.W.T, path.b, y)
        self.dual_gap_ = float(path.gaps[0])


class ElasticNet(_Sparse):
    """Minimise J = RSS/(2m) + alpha·(l1_ratio·‖w‖₁ + (1 − l1_ratio)/2·‖w‖₂²).

    The penalty acts on the weights in the data's own units, so standardise the
    columns first if it should treat them alike. With `sample_weight`, the RSS is
    weighted and m is the sum of the weights. There is no iteration limit to set.

    Args:
        alpha: The strength λ. Zero gives least squares.
        l1_ratio: The mix r, from 0 (ridge) to 1 (the lasso).
        fit_intercept: Whether to fit b, which is never penalised. If not, b = 0.
        tol: Stop once the duality gap is at most tol·J.

    Attributes:
        coef_: The weights w. Those left out are exactly zero.
        intercept_: The intercept b.
        dual_gap_: How far J can be above its minimum, rounding errors aside.

    Examples:
        >>> from linreg_book import ElasticNet
        >>> model = ElasticNet(1, l1_ratio=0.5).fit([[1], [2], [3]], [3, 6, 9])
        >>> print(model.coef_.round(3), round(model.intercept_, 3))
        [1.286] 3.429
    """

    _parameter_constraints: ClassVar = {
        "alpha": NOT_NEGATIVE,
        "l1_ratio": _MIX,
        **_SHARED,
    }

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        tol: float = 1e-10,
    ) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.tol = tol

    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit to the m × n table X and the targets y, and return the estimator."""
        problem, y = self._pose(X, y, sample_weight, gram_width(1))
        lam, r = float(self.alpha), float(self.l1_ratio)
        self._keep(fit_one(problem, lam, r, self.tol), y)
        return self

    def coef_path(
        self,
        X: ArrayLike,
        y: ArrayLike,
        alphas: int | ArrayLike = 100,
        eps: float | None = None,
    ) -> tuple[Array, Array, Array]:
        """Fit at many values of alpha at once. The estimator itself is unchanged.

        Args:
            X: The m × n table.
            y: The m targets.
            alphas: The values, or how many to take, as in `ElasticNetCV`.
            eps: The smallest of those over the largest, as in `ElasticNetCV`.

        Returns:
            The k alphas in falling order, k × n weights, and k intercepts.

        Examples:
            >>> from linreg_book import Lasso
            >>> alphas, W, b = Lasso().coef_path([[1], [3]], [2, 6], alphas=[1, 2])
            >>> print(alphas, W.ravel(), b)
            [2. 1.] [0. 1.] [4. 2.]
        """
        self._validate_params()
        if eps is not None and not 0 < eps <= 1:
            raise ValueError(f"eps must be in (0, 1], or None, but is {eps}.")
        wanted = count_or_list(alphas)
        fits, r = count_of(wanted), float(self.l1_ratio)
        problem, _ = clone(self)._pose(X, y, None, gram_width(fits))
        with problem.threaded():
            paths = Paths(lambda: problem, fits)
            lams = paths.grid(wanted, r, eps)
            W, b, _ = paths.solve(lams, r, self.tol)
        return lams, W, b


class Lasso(ElasticNet):
    """Minimise J = RSS/(2m) + alpha·‖w‖₁: `ElasticNet` with l1_ratio = 1.

    If columns repeat, several w can be optimal. They all predict the same on the
    training rows, and the result is one of them.

    Args:
        alpha: The strength λ. Zero gives least squares.
        fit_intercept: Whether to fit b, which is never penalised. If not, b = 0.
        tol: Stop once the duality gap is at most tol·J.

    Attributes:
        coef_: The weights w. Those left out are exactly zero.
        intercept_: The intercept b.
        dual_gap_: How far J can be above its minimum, rounding errors aside.

    Examples:
        >>> from linreg_book import Lasso
        >>> model = Lasso(1).fit([[1], [2], [3], [4], [5]], [2, 4, 6, 8, 10])
        >>> print(model.coef_.round(3), round(model.intercept_, 3))
        [1.5] 1.5
    """

    _parameter_constraints: ClassVar = {"alpha": NOT_NEGATIVE, **_SHARED}

    def __init__(
        self, alpha: float = 1.0, *, fit_intercept: bool = True, tol: float = 1e-10
    ) -> None:
        super().__init__(alpha, l1_ratio=1.0, fit_intercept=fit_intercept, tol=tol)


class ElasticNetCV(_Sparse):
    """An `ElasticNet` whose alpha and l1_ratio have the least cross-validated MSE.

    Args:
        l1_ratio: The mix r, or a list of mixes to try.
        alphas: The strengths to try, or how many: they then fall geometrically
            from λmax, where every weight is zero. Ridge (r = 0) has no λmax, and
            starts at 1,000 times the largest variance of a column.
        eps: The last of those strengths over the first. By default it is 0.001, or
            smaller where the columns' units would leave some weight held back.
        cv: The number of folds, which are not shuffled; or a scikit-learn splitter,
            or a list of (training rows, test rows).
        fit_intercept: Whether to fit b, which is never penalised. If not, b = 0.
        tol: Stop each fit once its duality gap is at most tol·J.

    Attributes:
        alpha_: The chosen strength.
        l1_ratio_: The chosen mix.
        alphas_: The strengths tried, falling; one row for each mix if several.
        mse_path_: The test MSEs: the shape of `alphas_`, then one for each fold.
        coef_: The weights w, refitted on all rows.
        intercept_: The intercept b.
        dual_gap_: How far J can be above its minimum, rounding errors aside.

    Examples:
        >>> from linreg_book import ElasticNetCV
        >>> from linreg_book.datasets import load_diabetes
        >>> X, y, _ = load_diabetes()
        >>> model = ElasticNetCV(l1_ratio=[0.5, 1], alphas=20).fit(X, y)
        >>> model.mse_path_.shape
        (2, 20, 5)
    """

    _parameter_constraints: ClassVar = {
        "l1_ratio": [*_MIX, "array-like"],
        **_SEARCH,
        **_SHARED,
    }

    def __init__(
        self,
        *,
        l1_ratio: float | ArrayLike = 0.5,
        alphas: int | ArrayLike = 100,
        eps: float | None = None,
        cv: Any = 5,
        fit_intercept: bool = True,
        tol: float = 1e-10,
    ) -> None:
        self.l1_ratio = l1_ratio
        self.alphas = alphas
        self.eps = eps
        self.cv = cv
        self.fit_intercept = fit_intercept
        self.tol = tol

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the penalty, refit on all rows, and return the estimator."""
        mixes = listed(self.l1_ratio, "l1_ratio", 1)
        wanted = count_or_list(self.alphas)
        X, y = self._data(X, y)
        pairs = check_cv(self.cv).split(X, y)
        splits = [(_rows(train, len(y)), _rows(test, len(y))) for train, test in pairs]
        if not splits:
            raise ValueError("cv gave no splits; a generator can be used only once.")
        folds = Folds(self._problem(X, y, None), splits, count_of(wanted) * len(mixes))
        whole = folds.whole
        grids = np.array([whole.grid(wanted, r, self.eps) for r in mixes])
        errors = folds.errors(grids, mixes, self.tol)
        i, k = np.unravel_index(errors.mean(axis=-1).argmin(), grids.shape)
        self.alpha_, self.l1_ratio_ = float(grids[i, k]), float(mixes[i])
        self.alphas_ = grids if len(mixes) > 1 else grids[0]
        self.mse_path_ = errors if len(mixes) > 1 else errors[0]
        self._keep(whole.solve(grids[i, k : k + 1], self.l1_ratio_, self.tol), y)
        return self


def _rows(chosen: ArrayLike, m: int) -> Indices:
    """One side of a split, given as row numbers or as a mask, as row numbers."""
    rows = np.asarray(chosen)
    if rows.dtype == bool and rows.shape == (m,):
        rows = np.flatnonzero(rows)
    if (
        rows.dtype.kind not in "iu"
        or not rows.size
        or rows.min() < 0
        or rows.max() >= m
    ):
        raise ValueError(
            f"Each side of a cv split needs rows from 0 to {m - 1}, "
            f"as integers or as {m} booleans."
        )
    return rows


class LassoCV(ElasticNetCV):
    """A `Lasso` whose alpha has the least cross-validated MSE.

    It is `ElasticNetCV` with l1_ratio = 1, and has its other parameters and all of
    its attributes.

    Examples:
        >>> from linreg_book import LassoCV
        >>> from linreg_book.datasets import load_diabetes
        >>> X, y, _ = load_diabetes()
        >>> LassoCV(alphas=[0.1, 10, 1000]).fit(X, y).alpha_
        0.1
    """

    _parameter_constraints: ClassVar = {**_SEARCH, **_SHARED}

    def __init__(
        self,
        *,
        alphas: int | ArrayLike = 100,
        eps: float | None = None,
        cv: Any = 5,
        fit_intercept: bool = True,
        tol: float = 1e-10,
    ) -> None:
        super().__init__(
            l1_ratio=1.0,
            alphas=alphas,
            eps=eps,
            cv=cv,
            fit_intercept=fit_intercept,
            tol=tol,
        )
