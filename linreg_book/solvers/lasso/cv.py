"""Cross-validation of lasso and elastic-net paths.

When the test sets divide tall data, one pass is enough: a fold trains on the whole
Gram matrix minus that of its test rows, which also gives its test errors. Where
either subtraction would cost too many digits, the fold goes back to its rows.
"""

from functools import reduce

import numpy as np

from linreg_book.features import Indices
from linreg_book.model import Array
from linreg_book.solvers.blocks import Problem
from linreg_book.solvers.lasso.paths import Path, Paths, suits_gram
from linreg_book.solvers.threads import in_threads

Split = tuple[Indices, Indices]


class Folds:
    """An unweighted problem and its splits into training and test rows.

    Args:
        problem: The data, with one target.
        splits: The training rows and the test rows of each fold.
        fits: How many values of λ each fold will be solved at.

    Attributes:
        whole: The solutions on all rows.
    """

    def __init__(self, problem: Problem, splits: list[Split], fits: int) -> None:
        self.problem, self.splits, self.fits = problem, splits, fits
        (m, n), moments = problem.X.shape, None
        self.grams: list[Array] = []
        if suits_gram(problem, fits) and len(splits) * n <= 5 * m and self._divide():
            with np.errstate(all="ignore"):
                self.grams = in_threads(self._gram, [test for _, test in splits])
                self.total = reduce(np.add, self.grams)
                moments = self._moments(self.total)
        self.whole = Paths(lambda: problem, fits, moments)

    def errors(self, grids: Array, mixes: Array, tol: float) -> Array:
        """The test MSE for each mix r, each λ of its grid, and each fold."""

        def fold(k: int) -> list[Array]:
            moments = self._moments(self.total - self.grams[k]) if self.grams else None
            paths = Paths(lambda: self._rows(self.splits[k][0]), self.fits, moments)
            pairs = zip(grids, mixes, strict=True)
            return [self._test(k, paths.solve(lams, r, tol)) for lams, r in pairs]

        with np.errstate(all="ignore"):
            return np.stack(in_threads(fold, range(len(self.splits))), axis=-1)

    def _divide(self) -> bool:
        """Whether each row is tested once, and trained on in every other fold."""
        m = len(self.problem.X)
        tests = np.concatenate([test for _, test in self.splits])
        for rows in (tests, *map(np.concatenate, self.splits)):
            seen = np.zeros(m, bool)
            seen[rows] = True
            if len(rows) != m or not seen.all():
                return False
        return True

    def _rows(self, rows: Indices) -> Problem:
        """The problem on these rows: a view if they are consecutive."""
        consecutive = (np.diff(rows) == 1).all()
        pick = slice(rows[0], rows[-1] + 1) if consecutive else rows
        X, Y = self.problem.X[pick], self.problem.Y[pick]
        return Problem(X, Y, None, self.problem.intercept)

    def _gram(self, rows: Indices) -> Array:
        """The Gram matrix of [1 X y] on these rows, about the common origin."""
        part = self._rows(rows)
        part.origin = self.problem.origin
        return part.gram

    def _moments(self, gram: Array) -> tuple[Array, Array] | None:
        """The mean and covariance from such a matrix; None if they have cancelled."""
        m = gram[0, 0]
        drift = gram[0, 1:] / m * self.problem.intercept
        C = gram[1:, 1:] / m - np.outer(drift, drift)
        kept = m * C.diagonal() >= 1e-2 * self.total.diagonal()[1:]
        return (self.problem.origin + drift, C) if kept.all() else None

    def _test(self, k: int, path: Path) -> Array:
        """The MSE of each fit of a path on the test rows of fold k."""
        W, b, _ = path
        if self.grams:
            gram, origin = self.grams[k], self.problem.origin
            height = b + W @ origin[:-1] - origin[-1]
            V = np.column_stack([height, W, -np.ones(len(W))])
            rss = ((V @ gram) * V).sum(axis=1)
            if (rss > 1e-8 * (np.abs(V) @ np.sqrt(gram.diagonal())) ** 2).all():
                return rss / gram[0, 0]
        test = self._rows(self.splits[k][1])
        used = np.flatnonzero(W.any(axis=0))
        E = test.X[:, used] @ W[:, used].T + b - test.Y
        return np.einsum("ik,ik->k", E, E) / len(E)
