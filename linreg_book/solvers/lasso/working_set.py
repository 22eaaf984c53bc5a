"""The few columns of X that a sparse fit is working on."""

from collections.abc import Callable

import numpy as np

from linreg_book.features import Indices
from linreg_book.model import Array
from linreg_book.solvers.blocks import Problem
from linreg_book.solvers.products import product
from linreg_book.solvers.threads import add_up


class WorkingSet:
    """Some columns of a problem, centred and divided by √m, and their Gram matrix.

    Attributes:
        y: The target, centred and scaled in the same way.
        mean: The mean of [X y].
        c: The covariances of all n columns with y.
        columns: Which columns of X are held.
        Z: Those columns, one to a row.
        G: ZZᵀ.
        Zy: Z @ y.
    """

    def __init__(self, problem: Problem) -> None:
        m = len(problem.X)
        weights = np.ones(m) if problem.weights is None else problem.weights
        self.root = np.sqrt(weights / weights.sum())
        self.intercept, self.shares = problem.intercept, problem.shares()
        # Residuals sum to zero, so X needs centring only if offsets would cost digits.
        sample = problem.X[:: max(1, m // 8)].astype(float)
        far = np.abs(sample[0]) > 100 * np.ptp(sample, axis=0)
        origin = sample[0] * far * problem.intercept
        X = problem.X - origin if origin.any() else problem.X
        self.X = X.astype(float, copy=False)
        level, Y = problem.without_features().centred()
        self.y = Y[:, 0] / np.sqrt(weights.sum())
        ends = np.array([self.root**2 * problem.intercept, self.y * self.root])
        self.drift, self.c = self._times_X(ends)
        self.mean = np.append(origin + self.drift, level)
        self.columns = np.empty(0, np.intp)
        self.Z: Array = np.empty((0, m))
        self.G: Array = np.empty((0, 0))
        self.Zy: Array = np.empty(0)

    def _times_X(self, E: Array) -> Array:
        return self._total(lambda rows: product(E[:, rows], self.X[rows]))

    def _total(self, term: Callable[[slice], Array]) -> Array:
        """The sum of `term` over blocks of rows."""
        return add_up(lambda share: map(term, share), self.shares)

    def gather(self, columns: Indices, rows: slice = slice(None)) -> Array:
        """These columns of X, centred and scaled, one to a row."""
        X = self.X[rows]
        Z = X.take(columns, 1).T if X.flags.c_contiguous else X.T[columns]
        Z -= self.drift[columns, None]
        Z *= self.root[rows]
        return Z

    def covariances(self, E: Array) -> Array:
        """g for all n columns, for each row of residuals."""
        if self.intercept:
            E = E - np.outer(E @ self.root, self.root)
        return self._times_X(E * self.root)

    def variances(self) -> Array:
        """The variances of all n columns."""
        return np.einsum("i,ij,ij->j", self.root**2, self.X, self.X) - self.drift**2

    def select(self, score: Array, size: int) -> None:
        """Hold the `size` columns of highest score; those that stay keep their slot."""
        held, n = len(self.columns), len(score)
        size = min(n, max(size, held))
        wanted = np.zeros(n, bool)
        wanted[np.argpartition(score, n - size)[n - size :]] = True
        slots = np.append(np.flatnonzero(~wanted[self.columns]), np.arange(held, size))
        wanted[self.columns] = False
        if size > held:
            self._grow(size)
        self.columns[slots] = entering = np.flatnonzero(wanted)
        places = slots if held else slice(None)

        def fill(rows: slice) -> Array:
            self.Z[places, rows] = new = self.gather(entering, rows)
            others = self.Z[:, rows] if held else new
            return np.column_stack([new @ others.T, new.dot(self.y[rows])])

        products = self._total(fill)
        self.G[places] = self.G.T[places] = products[:, :-1]
        self.Zy[places] = products[:, -1]

    def _grow(self, size: int) -> None:
        held, Z, G = len(self.columns), self.Z, self.G
        self.columns, self.Zy = np.resize(self.columns, size), np.resize(self.Zy, size)
        # A first set is quickest to write in X's order; exchanges want whole rows.
        by_row = self.X.flags.c_contiguous and not held
        self.Z = np.empty((size, len(self.y)), order="F" if by_row else "C")
        self.G = np.empty((size, size))
        self.Z[:held], self.G[:held, :held] = Z, G
