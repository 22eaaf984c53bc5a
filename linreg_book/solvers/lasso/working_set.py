"""The few columns of X that a sparse fit is working on."""

from collections.abc import Callable

import numpy as np

from linreg_book.features import Indices
from linreg_book.model import Array
from linreg_book.solvers.blocks import Problem
from linreg_book.solvers.products import product
from linreg_book.solvers.threads import add_up


def working_set(problem: Problem) -> "WorkingSet":
    """An empty working set of the kind that suits the problem's shape."""
    one_block = sum(map(len, problem.shares())) == 1
    return KeptColumns(problem) if one_block else WorkingSet(problem)


class WorkingSet:
    """Some columns Z of a problem, centred and divided by √m, read from X by blocks.

    Attributes:
        y: The target, centred and scaled in the same way.
        mean: The mean of [X y].
        c: The covariances of all n columns with y.
        columns: Which columns of X are held.
        G: Their inner products.
        Zy: Their inner products with y.
    """

    def __init__(self, problem: Problem) -> None:
        m = len(problem.X)
        self.root = np.sqrt(problem.row_weights / problem.total_weight)
        self.intercept, self._shares = problem.intercept, problem.shares()
        # Residuals sum to zero, so X needs centring only if offsets would cost digits.
        sample = problem.X[:: max(1, m // 8)].astype(float)
        far = np.abs(sample[0]) > 100 * np.ptp(sample, axis=0)
        origin = sample[0] * far * problem.intercept
        X = problem.X - origin if origin.any() else problem.X
        self.X = X.astype(float, copy=False)
        level, Y = problem.without_features().centred()
        self.y = Y[:, 0] / np.sqrt(problem.total_weight)
        ends = np.array([self.root * problem.intercept, self.y]) * self.root
        self.drift, self.c = self._total(lambda i: product(ends[:, i], self.X[i]))
        self.mean = np.append(origin + self.drift, level)
        self.columns = np.empty(0, np.intp)
        self.G: Array = np.empty((0, 0))
        self.Zy: Array = np.empty(0)

    def _total(self, term: Callable[[slice], Array]) -> Array:
        """The sum of `term` over blocks of rows."""
        return add_up(lambda share: map(term, share), self._shares)

    def gather(self, columns: Indices, rows: slice = slice(None)) -> Array:
        """These columns of X, centred and scaled, one to a row."""
        X = self.X[rows]
        Z = X.take(columns, 1).T if X.flags.c_contiguous else X.T[columns]
        Z -= self.drift[columns, None]
        Z *= self.root[rows]
        return Z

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
            old = self.columns, self.G
            self.columns, self.G = np.empty(size, np.intp), np.empty((size, size))
            self.columns[:held], self.G[:held, :held] = old
        self.columns[slots] = np.flatnonzero(wanted)
        if len(slots):
            self._fill(slots)

    def _fill(self, slots: Indices) -> None:
        """Bring G and Zy up to date with the new columns in these slots."""
        # The whole of G, being symmetric, costs as much as half of its rows.
        some = slots if 2 * len(slots) < len(self.G) else slice(None)

        def products(rows: slice) -> Array:
            Z = self.gather(self.columns, rows)
            return np.vstack([Z[some] @ Z.T, Z.dot(self.y[rows])])

        both = self._total(products)
        self.G[some] = self.G.T[some] = both[:-1]
        self.Zy = both[-1]

    def check(self, V: Array) -> tuple[Array, Array]:
        """For each row of held weights: the residuals, and g for all n columns."""
        W, E = np.zeros((len(V), len(self.c))), np.empty((len(V), len(self.y)))
        W[:, self.columns] = V
        level = W @ self.drift

        def covariances(rows: slice) -> Array:
            X, root = self.X[rows], self.root[rows]
            E[:, rows] = self.y[rows] - (W @ X.T - level[:, None]) * root
            return product(E[:, rows] * root, X)

        g = self._total(covariances)
        return E, g - np.outer(E @ self.root, self.drift)  # rounding moved e's mean


class KeptColumns(WorkingSet):
    """For few rows: a copy of the columns, so that an exchange costs little.

    Attributes:
        Z: The columns, one to a row.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.Z: Array = np.empty((0, len(self.y)))

    def _fill(self, slots: Indices) -> None:
        held, old = len(self.Z), self.Z
        if len(self.G) > held:
            self.Z = np.empty((len(self.G), len(self.y)))
            self.Z[:held] = old
        self.Z[slots] = new = self.gather(self.columns[slots])
        self.G[slots] = self.G.T[slots] = new @ (self.Z if held else new).T
        self.Zy = self.Z @ self.y

    def check(self, V: Array) -> tuple[Array, Array]:
        E = self.y - V @ self.Z
        centred = E - np.outer(E @ self.root, self.root) if self.intercept else E
        return E, product(centred * self.root, self.X)
