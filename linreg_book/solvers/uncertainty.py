"""The residuals of a least-squares fit, and the uncertainty that they imply.

In the coordinates of `Span` the coefficients are Qᵀy, with covariance s²·I if all
errors have one variance, and Qᵀ·diag(variances)·Q if not.
"""

import numpy as np

from linreg_book.model import Array
from linreg_book.solvers.blocks import BLOCK_ENTRIES, Problem, row_blocks
from linreg_book.solvers.least_squares import solve_summary
from linreg_book.solvers.rank import EPS, column_norms
from linreg_book.solvers.span import Span

# A smaller 1 − h is rounding.
NEGLIGIBLE = 1e-10
# A square root of a covariance keeps half of the digits; relatively less is rounding.
ROOT_ROUNDING = 1e-7


def length(v: Array) -> float:
    """‖v‖, safe from overflow and underflow."""
    return float(column_norms(v[:, None])[0])


def error_variances(e: Array, h: Array, df: int, cov_type: str) -> Array:
    """Each row's error variance, guessed from its own residual e and leverage h."""
    if cov_type == "HC1":
        return e**2 * len(e) / df
    return e**2 / (1 - h) ** {"HC0": 0, "HC2": 1, "HC3": 2}[cov_type]


class Uncertainty:
    """A least-squares fit of one target, with the spread of any estimate from it.

    Attributes:
        span: The coordinates.
        w: The shortest least-squares weights.
        b: Their intercept.
        e: The residuals; exactly zero if they are no more than rounding.
        h: The leverages; exactly one if they are that up to rounding.
        df: The residual degrees of freedom, m − p.
        s: The residual standard deviation; NaN if df is zero.
        total: The length of y − mean(y), or of y with no intercept.
        explained: The fitted values' coordinates, but for the intercept's.
        root: L, where s²·LLᵀ is the covariance of the coordinates.
        blind: The coordinates of rows whose variance `cov_type` cannot guess.
    """

    def __init__(self, problem: Problem, cov_type: str) -> None:
        X, y, intercept = problem.X, problem.Y[:, 0], problem.intercept
        m, n = X.shape
        self.span = span = Span(problem)
        w, b, _ = solve_summary(span.summary, n, intercept, problem)
        self.w, self.b, self.df = w[:, 0], float(b[0]), m - span.rank

        centred = y - problem.origin[n]
        centred -= centred.mean() * intercept
        self.total = length(centred)
        e, h, coordinates = np.empty(m), np.empty(m), np.zeros(span.rank)
        slices = row_blocks(m, n, BLOCK_ENTRIES // 4)  # Z and Q share the cache
        buffer = np.empty((slices[0].stop, span.rank), order="F")
        for rows, (Z, _) in zip(slices, problem.blocks(slices), strict=True):
            Q = span.transform(Z, buffer[: len(Z)])
            e[rows] = centred[rows] - Z @ self.w
            h[rows] = np.einsum("ij,ij->i", Q, Q)
            coordinates += centred[rows] @ Q
        e -= e.mean() * intercept  # Z is measured from a point near the mean
        rounding = EPS * (length(y) + 4 * np.abs(self.w) @ span.lengths)
        if self.df == 0 or length(e) <= rounding:
            e[:] = 0
        h[(h > 1 - NEGLIGIBLE) | (self.df == 0)] = 1
        self.e, self.h, self.explained = e, h, coordinates[int(intercept) :]
        self.s = length(e) / np.sqrt(self.df) if self.df else np.nan

        self.root: Array = np.eye(span.rank)
        self.blind: Array = np.empty((0, span.rank))
        if cov_type != "classical" and self.s > 0:
            self._sandwich(X, cov_type)

    def _sandwich(self, X: Array, cov_type: str) -> None:
        with np.errstate(divide="ignore", invalid="ignore"):
            variances = error_variances(self.e / self.s, self.h, self.df, cov_type)
        unknown = ~np.isfinite(variances)
        variances[unknown] = 0
        middle = np.zeros_like(self.root)
        for rows in row_blocks(*X.shape):
            Q = self.span.coordinates(X[rows]) * np.sqrt(variances[rows, None])
            middle += Q.T @ Q
        values, vectors = np.linalg.eigh(middle)
        self.root = vectors * np.sqrt(np.maximum(values, 0))
        self.blind = self.span.coordinates(X[unknown])

    def loadings(self, C: Array) -> Array:
        """G, where GGᵀ is the covariance of the estimates C @ coordinates."""
        G, size = C @ self.root, column_norms(C.T)
        G[column_norms(G.T) < ROOT_ROUNDING * size] = 0
        G[(np.abs(self.blind @ C.T) > ROOT_ROUNDING * size).any(axis=0)] = np.nan
        return self.s * G

    def wald(self) -> float:
        """The squared distance of the weights from zero, in standard errors."""
        L = self.root[len(self.root) - len(self.explained) :]
        if len(self.blind) or np.linalg.matrix_rank(L, rtol=ROOT_ROUNDING) < len(L):
            return np.nan
        c = self.explained / self.s
        return float(c @ np.linalg.solve(L @ L.T, c))
