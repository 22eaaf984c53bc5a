"""Ordinary least squares as a scikit-learn estimator."""

from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, clone
from sklearn.utils._param_validation import StrOptions

from linreg_book.estimators.base import LinearModel, all_or_nothing
from linreg_book.model import Array
from linreg_book.solvers.chunks import solve_resumably, summarize_chunk
from linreg_book.solvers.least_squares import solve_summary
from linreg_book.streaming import Summary, merge


def _is_dask_array(X: object) -> bool:
    return hasattr(type(X), "compute_chunk_sizes")


def _is_empty(X: object) -> bool:
    return getattr(X, "shape", ())[:1] == (0,)


class LinearRegression(MultiOutputMixin, LinearModel):
    """Minimise RSS = Σ weightᵢ·(yᵢ − w·xᵢ − b)².

    If several w do that equally well (constant or redundant columns, or fewer rows
    than columns), the result is the one with the smallest ‖w‖ in the data's units.

    Rows that do not fit in memory can come in chunks, through `partial_fit`, or as
    Dask arrays, which every method takes (install `linreg-book[dask]`).

    Args:
        fit_intercept: Whether to fit b. If not, b = 0.
        solver: "auto" solves the normal equation where that is safe and uses QR
            elsewhere. "normal" raises an error where it is not safe. "qr" always
            uses QR, and "svd" solves by the SVD of QR's triangular factor.
            Chunks and Dask arrays treat "normal" and "qr" as "auto".

    Attributes:
        coef_: The weights w: shape (n,), or (t, n) for a y with t columns.
        intercept_: The intercept b: a number, or t of them.
        rank_: The number of independent columns, after centring and scaling.

    Examples:
        >>> from linreg_book import LinearRegression
        >>> model = LinearRegression().fit([[1], [2], [3]], [3, 5, 7])
        >>> print(model.coef_, model.intercept_)
        [2.] 1.0
    """

    _parameter_constraints: ClassVar = {
        "fit_intercept": ["boolean"],
        "solver": [StrOptions({"auto", "normal", "qr", "svd"})],
    }

    def __init__(self, *, fit_intercept: bool = True, solver: str = "auto") -> None:
        self.fit_intercept = fit_intercept
        self.solver = solver

    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit to the m × n table X and the targets y, and return the estimator."""
        if _is_dask_array(X):
            self.__dict__.pop("_summary", None)
            return self.partial_fit(X, y, sample_weight)
        width = np.inf if self.solver in ("auto", "normal") else 0
        problem, y = self._pose(X, y, sample_weight, width)
        (w, b, self.rank_), self._summary = solve_resumably(problem, self.solver)
        self._had_intercept = self.fit_intercept
        self._store(w, b, y)
        return self

    @all_or_nothing
    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Add a chunk of rows, and refit to all rows since the start of the last `fit`.

        The result is the least-squares fit, whatever the size and order of the
        chunks. The estimator keeps a summary of about n² numbers, or m·n while
        there are fewer rows than columns.
        """
        first = not hasattr(self, "_summary")
        if first:
            self._had_intercept = self.fit_intercept
        elif self._had_intercept != self.fit_intercept:
            raise ValueError("fit_intercept has changed; call fit to start again.")
        summarize = self._summarize_dask if _is_dask_array(X) else self._summarize
        summary = summarize(X, y, sample_weight, reset=first)
        if summary is None:
            if first:
                raise ValueError("X has 0 samples, or every sample weight is zero.")
            return self
        n = self.n_features_in_
        if not first:
            now, before = len(summary.origin) - n, len(self._summary.origin) - n
            if now != before:
                raise ValueError(f"y has {now} columns, but earlier it had {before}.")
            summary = merge(self._summary, summary)
        self._summary = summary
        w, b, self.rank_ = solve_summary(
            summary, n, self.fit_intercept, svd=self.solver == "svd"
        )
        like: Any = y if first else self.coef_  # the first y settles coef_'s shape
        self._store(w, b, like if hasattr(like, "ndim") else np.asarray(like))
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return X @ coef_ + intercept_; for a Dask array, another Dask array."""
        if not _is_dask_array(X):
            return super().predict(X)
        from linreg_book.solvers.dask_arrays import map_rows

        return map_rows(copy(self).predict, X)

    def _summarize(
        self, X: Any, y: Any, sample_weight: Any = None, reset: bool = True
    ) -> Summary | None:
        """Validate and summarise one chunk; None if it has no rows that count."""
        if _is_empty(X) and _is_empty(y):
            return None
        X, y = self._data(X, y, reset)
        weights = np.asarray(sample_weight)
        if weights.shape == (len(X),) and (weights == 0).all():
            return None
        return summarize_chunk(self._problem(X, y, sample_weight))

    def _summarize_dask(
        self, X: Any, y: Any, sample_weight: Any, reset: bool
    ) -> Summary | None:
        from linreg_book.solvers.dask_arrays import summarize_dask

        # Check the shape here; each worker checks the values that it holds.
        target: Any = None if y is None else [0]
        self._data(np.zeros((1, *X.shape[1:])), target, reset)
        arrays = [X, y] if sample_weight is None else [X, y, sample_weight]
        return summarize_dask(clone(self)._summarize, *arrays)
