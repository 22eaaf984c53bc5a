"""The elastic net with the m residuals as the unknowns, in place of the weights.

A ridge term can keep far more weights than there are rows. Residuals determine
those weights, w = S(Ze, l1)/l2, and are optimal when the weights leave the same
residuals. Half the squared mismatch is the duality gap.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cho_solve

from linreg_book.features import Mask
from linreg_book.least_squares import triangular_factor
from linreg_book.model import Array, penalty, soft_threshold
from linreg_book.solvers.rank import EPS


def descend_dual(
    Z: Array, y: Array, e: Array, lams: Array, r: float, tol: float
) -> Iterator[tuple[Array, float]]:
    """Newton's method from the residuals e; needs r < 1. Z has a row for each feature.

    Yields:
        The weights and the gap at each λ. The gap is NaN if it would not close.
    """

    def dual(e: Array, g: Array, lam: float) -> tuple[float, Array]:
        w = soft_threshold(g, lam * r) / (lam * (1 - r))
        return float(e @ (e / 2 - y) + lam * (1 - r) / 2 * (w @ w)), w

    hessian = _Hessian(Z)
    for lam, previous in zip(lams, [lams[0], *lams], strict=False):
        e, l2 = e * (lam / previous), lam * (1 - r)  # this leaves w as it was
        # From here g is updated: each Z @ e would put new rounding, over l2, into w.
        g = Z @ e
        (value, w), closed = dual(e, g, lam), False
        for _ in range(50):
            mismatch = y - w @ Z - e
            gap = float(mismatch @ mismatch) / 2
            J = float(e @ e) / 2 + penalty(w, lam, r)
            # The gap is the square of w's error, so one more step is worth its cost.
            if gap <= tol * J and (closed or gap <= tol**2 * J):
                break
            closed = gap <= tol * J
            step, signs = l2 * hessian.solve(w != 0, l2, mismatch), np.sign(w)
            change = Z @ step
            for t in 0.5 ** np.arange(60):
                trial, w = dual(e + t * step, g + t * change, lam)
                enough = trial <= value - t * (step @ mismatch) / 10
                if enough or np.array_equal(np.sign(w), signs):
                    break
            e, g, value = e + t * step, g + t * change, trial
        else:
            gap = np.nan
        yield w, gap


class _Hessian:
    """ZᵀZ + l2·I over the features in use, which change little from step to step."""

    def __init__(self, Z: Array) -> None:
        self.Z, self.used = Z, np.zeros(len(Z), bool)
        self.K = np.zeros((Z.shape[1], Z.shape[1]))
        self.rounding = EPS * np.vdot(Z, Z)

    def solve(self, used: Mask, l2: float, v: Array) -> Array:
        """Divide v by the matrix; by QR if l2 would drown in its rounding."""
        identity = np.eye(len(v))
        if not l2 > 1e3 * self.rounding:
            R = triangular_factor(np.vstack([self.Z[used], np.sqrt(l2) * identity]))
            return cho_solve((R, False), v, check_finite=False)
        come, gone = self.Z[used & ~self.used], self.Z[self.used & ~used]
        self.K += come.T @ come - gone.T @ gone
        self.used = used
        return np.linalg.solve(self.K + l2 * identity, v)
