"""An SVD of the centred columns that stays accurate whatever their units.

Least squares may rescale its columns first; ridge may not, because its penalty is
in their units. A plain SVD errs by ε times the largest singular value, which wipes
out a column 1e16 times smaller than another. Pivoted QR and Jacobi's SVD err in
each column by ε times that column's own length.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, qr

from linreg_book._rounding import factoring_error
from linreg_book.model import Array
from linreg_book.ridge import shrunk_weights
from linreg_book.solvers.blocks import Problem
from linreg_book.solvers.centring import centred_factor, intercepts
from linreg_book.solvers.rank import EPS, column_norms
from linreg_book.streaming import Summary

# Up to this ratio of singular values, a plain SVD still keeps ten digits.
PLAIN_CONDITION = 1e5


class Spectrum(NamedTuple):
    """√weight·(X − mean) = U diag(s) Vᵀ, without the directions where s is zero.

    Attributes:
        s: The singular values.
        V: n × len(s).
        C: Uᵀ·√weight·(Y − mean), one column for each target.
        mean: The weighted mean of [X Y]; zero with no intercept.
    """

    s: Array
    V: Array
    C: Array
    mean: Array

    def fit(self, alpha: float) -> tuple[Array, Array]:
        """The ridge weights (n × t) and intercepts (t)."""
        w = shrunk_weights(self.s, self.V, self.C.T, np.array([alpha])).T
        return w, intercepts(w, self.mean)


def is_wide(problem: Problem) -> bool:
    """Whether there are enough columns to pass through every row."""
    m, n = problem.X.shape
    return m - problem.intercept <= n


def spectrum(problem: Problem) -> Spectrum:
    """Decompose the rows themselves if they are few, else their QR summary."""
    if is_wide(problem):
        return from_rows(problem, *problem.centred())[1]
    return from_summary(problem, problem.summary())


def from_summary(problem: Problem, summary: Summary) -> Spectrum:
    """The spectrum, from a triangular factor that stands in for the rows."""
    return from_rows(problem, *centred_factor(summary, problem.intercept))[1]


def from_rows(problem: Problem, mean: Array, table: Array) -> tuple[Array, Spectrum]:
    """U and the spectrum of `table`: the centred [X Y], or any rotation of it."""
    m, n = problem.X.shape
    Z, Y = table[:, :n], table[:, n:]
    # Storing a value rounds it in proportion to its size; factoring adds its share.
    rounding = EPS * np.abs(mean[:n]) * np.sqrt(problem.total_weight)
    rounding += EPS * factoring_error(m, n) * column_norms(Z)
    if not is_wide(problem):  # a small factor, for which a plain SVD mostly does
        U, s, Vt = np.linalg.svd(Z, full_matrices=False)
        if s[-1] > max(s[0] / PLAIN_CONDITION, rounding.sum()):
            return U, Spectrum(s, Vt.T, U.T @ Y, mean)
    Q, T = _independent_rows(Z, rounding)
    U, s, V = _graded_svd(T)
    # A short column's entries of V are small, and only V = TᵀU/s gets their digits.
    V = np.where(column_norms(T)[:, None] < s, T.T @ U / s, V)
    U = Q @ U
    return U, Spectrum(s, V, U.T @ Y, mean)


def _independent_rows(Z: Array, rounding: Array) -> tuple[Array, Array]:
    """Z = QT, for orthonormal Q and independent rows T that fall in size.

    What remains of a column after the others have explained it counts as zero once
    it is within that column's `rounding`. Such noise from a large column can be
    picked as a pivot ahead of a small true column; then we factor again without it.
    """
    Q, T = None, Z
    while True:
        rotation, R, order = qr(T, mode="economic", pivoting=True, check_finite=False)
        Q = rotation if Q is None else Q @ rotation
        remainders = np.hypot.accumulate(np.abs(R[::-1]), axis=0)[::-1]
        R[remainders <= rounding[order]] = 0
        rank = np.count_nonzero(R.diagonal())
        T = R[:, order.argsort()]
        if not T[rank:].any() and R.diagonal()[:rank].all():
            return Q[:, :rank], T[:rank]


def _graded_svd(T: Array) -> tuple[Array, Array, Array]:
    """U, s, V of T, with small singular values as accurate as large ones."""
    sizes = column_norms(T.T)
    if len(T) == 0 or sizes.max() <= PLAIN_CONDITION * sizes.min():
        V, s, Ut = np.linalg.svd(T.T, full_matrices=False)
        return Ut.T, s, V
    # joba=2: both rows and columns may be badly scaled. jobp=0: perturb nothing.
    s, V, U, scale, _, info = lapack.dgejsv(T.T, joba=2, jobr=0, jobp=0)
    if info != 0:
        raise np.linalg.LinAlgError("The SVD did not converge.")
    return U, s * (scale[0] / scale[1]), V
