"""What every estimator shares: validation, all-or-nothing fits, and prediction."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import assert_all_finite, get_tags
from sklearn.utils.validation import (
    _check_sample_weight,
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from linreg_book._checks import refuse_hidden_values, refuse_unbounded_values
from linreg_book.model import Array
from linreg_book.solvers.blocks import Problem

Method = TypeVar("Method", bound=Callable[..., Any])

# float32 stays as it is, to spare a copy; the solvers compute in float64.
FLOATS = [np.float64, np.float32]


def all_or_nothing(fit: Method) -> Method:
    """Check the parameters first, and undo a fit that fails or is interrupted."""

    @wraps(fit)
    def guarded(self: BaseEstimator, *args: Any, **kwargs: Any) -> Any:
        self._validate_params()
        before = dict(vars(self))
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Method, guarded)


class Regressor(RegressorMixin, BaseEstimator):
    """A regressor whose scikit-learn tags say what input it accepts."""

    @classmethod
    @cache  # every fit asks, and reading a signature is slow
    def _get_param_names(cls) -> list[str]:
        return cast(list[str], super()._get_param_names())

    def _table(self, X: ArrayLike, reset: bool) -> Array:
        """X with its type, shape and column names checked, but not its values."""
        refuse_hidden_values(X, "X")
        if isinstance(X, list | tuple) and not X:
            raise ValueError("X has 0 samples.")
        sparse = ["csr", "csc"] if get_tags(self).input_tags.sparse else False
        options = {"dtype": FLOATS, "accept_sparse": sparse, "ensure_all_finite": False}
        return cast(Array, validate_data(self, X, reset=reset, **options))

    def _queries(self, X: ArrayLike) -> Array:
        """Validated rows to predict at."""
        X = self._table(X, reset=False)
        # Checked apart, or the error for NaN would advertise other models.
        assert_all_finite(X, input_name="X")
        return X

    def _tables(self, X: ArrayLike, y: ArrayLike, reset: bool) -> tuple[Array, Array]:
        """`_table`, and a float64 y that is flat unless many targets are allowed."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, "
                "but the target y is None."
            )
        X = self._table(X, reset)
        refuse_hidden_values(y, "y")
        options = {"ensure_2d": False, "ensure_all_finite": False}
        targets = check_array(y, dtype=np.float64, input_name="y", **options)
        if targets.ndim > 1 and not get_tags(self).target_tags.multi_output:
            targets = column_or_1d(targets, warn=True)
        check_consistent_length(X, targets)
        return X, targets

    def _data(
        self, X: ArrayLike, y: ArrayLike, reset: bool = True
    ) -> tuple[Array, Array]:
        """`_tables`, with their values checked too."""
        X, y = self._tables(X, y, reset)
        _check_values(X, y)
        return X, y


def _check_values(X: Array, y: Array) -> None:
    refuse_unbounded_values(X, "X")
    refuse_unbounded_values(y, "y")


class LinearModel(Regressor):
    """A regressor that predicts X @ coef_ + intercept_."""

    fit_intercept: bool
    coef_: Array
    intercept_: float | Array

    def _problem(self, X: Array, y: Array, sample_weight: ArrayLike | None) -> Problem:
        """Bundle validated data for a solver, without the rows of weight zero."""
        Y = y.reshape(len(y), -1)
        if sample_weight is None:
            return Problem(X, Y, None, self.fit_intercept)
        weights = _check_sample_weight(
            sample_weight, X, dtype=np.float64, ensure_non_negative=True
        )
        if not weights.all():
            X, Y, weights = X[weights > 0], Y[weights > 0], weights[weights > 0]
        return Problem(X, Y, weights, self.fit_intercept)

    def _pose(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        gram_width: float = np.inf,
    ) -> tuple[Problem, Array]:
        """The validated problem, and y.

        The solver will start from the Gram matrix if X is dense, tall and has at most
        `gram_width` columns. NaN and infinity show on that matrix's diagonal, so
        the search for them then needs no pass of its own.
        """
        X, y = self._tables(X, y, reset=True)
        problem, (m, n) = self._problem(X, y, sample_weight), X.shape
        whole = isinstance(X, np.ndarray) and problem.X is X
        screened = whole and n <= min(gram_width, m - 2)
        if not (screened and np.isfinite(problem.gram.diagonal()).all()):
            _check_values(X, y)
        return problem, y

    def _store(self, w: Array, b: Array, y: Array) -> None:
        """Keep n × t weights and t intercepts in scikit-learn's shapes for this y."""
        self.coef_ = w[:, 0] if y.ndim == 1 else w.T
        self.intercept_ = float(b[0]) if y.ndim == 1 else b

    def predict(self, X: ArrayLike) -> Array:
        """Return X @ coef_ + intercept_ for each row of X."""
        check_is_fitted(self, "coef_")
        X = self._table(X, reset=False)
        with np.errstate(invalid="ignore"):
            y = X @ self.coef_.T + self.intercept_
        # NaN or infinity in X shows in y, unless BLAS skipped it for a zero weight.
        if not (self.coef_.all() and np.isfinite(y).all()):
            assert_all_finite(X, input_name="X")
        return y
