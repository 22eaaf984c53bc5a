"""Which columns carry information, and the shortest weights when some do not.

Everything here works on R, the triangular factor of the centred columns, which has
the same lengths and angles as they do.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, qr

from linreg_book.least_squares import back_substitute
from linreg_book.model import Array

EPS = float(np.finfo(float).eps)


class Basis(NamedTuple):
    """Independent columns, and the recipe X[:, dependent] = X[:, columns] @ mix.

    A column in neither list is constant.
    """

    columns: NDArray[np.intp]
    dependent: NDArray[np.intp]
    mix: Array


def independent(columns: NDArray[np.intp]) -> Basis:
    """The basis of these columns, when no other depends on them."""
    return Basis(columns, columns[:0], np.empty((len(columns), 0)))


def column_norms(R: Array) -> Array:
    """The length of each column, safe from overflow and underflow."""
    squares = np.einsum("ij,ij->j", R, R)
    if 1e-280 < squares.min(initial=1) and squares.max(initial=1) < np.inf:
        return np.sqrt(squares)
    peak = np.abs(R).max(axis=0, initial=np.finfo(float).tiny)
    return peak * np.linalg.norm(R / peak, axis=0)


def condition(R: Array, norms: Array | None = None) -> float:
    """An estimate of κ for the triangular R, once its columns have length one."""
    if len(R) < R.shape[1] or not R.diagonal().all():
        return np.inf
    reciprocal, _ = lapack.dtrcon(R / (column_norms(R) if norms is None else norms))
    return 1 / reciprocal if reciprocal > 0 else np.inf


def find_basis(R: Array, rounding: Array) -> Basis:
    """Decide the rank on columns scaled to length one.

    `rounding` is the length of the rounding error that each column may hold. A
    direction counts only if the data vary more than that along it, so a copy of a
    column is recognised even after a change of units and offset has rounded it.
    """
    norms = column_norms(R)
    varying = np.flatnonzero(norms > rounding)
    if len(varying) == 0:
        return independent(varying)
    norms = norms[varying]
    Z, noise = R[:, varying] / norms, rounding[varying] / norms
    _, s, Vt = np.linalg.svd(Z, full_matrices=False)
    Vt = Vt[s > np.linalg.norm(Vt * noise, axis=1) + 8 * EPS * s[0]]
    rank = len(Vt)
    if rank == len(varying):
        return independent(varying)

    # Among equally good columns keep those in large units: they get most weight.
    preference = 1 + norms.argsort().argsort() / len(norms)
    order = qr(Vt * preference, mode="r", pivoting=True)[1]
    kept, rest = np.sort(order[:rank]), np.sort(order[rank:])
    mix = _recipes(Z[:, kept], Z[:, rest], noise[kept], noise[rest])
    return Basis(varying[kept], varying[rest], mix * norms[rest] / norms[kept, None])


def _recipes(B: Array, C: Array, noise_B: Array, noise_C: Array) -> Array:
    """Solve B @ mix = C, with exact zeros for columns of B that play no part.

    Left in, a rounding error here would tie together columns whose units differ
    by many orders of magnitude, and move weight between them.
    """
    Q, R = np.linalg.qr(B)
    inverse = back_substitute(R, np.eye(len(R)))
    mix = back_substitute(R, Q.T @ C)
    noise = noise_C + noise_B @ np.abs(mix)
    mix[np.abs(mix) <= np.outer(np.linalg.norm(inverse, axis=1), noise)] = 0
    for j in np.flatnonzero(np.linalg.norm(B @ mix - C, axis=0) > noise):
        used = mix[:, j] != 0
        mix[used, j] = np.linalg.lstsq(B[:, used], C[:, j], rcond=0)[0]
    return mix


def shortest(w: Array, basis: Basis) -> Array:
    """Share w, which uses the basis alone, with the dependent columns.

    Giving v to those columns and taking mix @ v from the basis changes no
    prediction. This picks the v that leaves ‖w‖ smallest.
    """
    if not basis.mix.any():
        return w
    involved = basis.mix.any(axis=1)
    mix, columns = basis.mix[involved], basis.columns[involved]
    U, s, Vt = np.linalg.svd(mix, full_matrices=False)
    length = np.hypot(1, s)
    w = w.copy()
    w[basis.dependent] = (Vt.T * (s / length / length)) @ (U.T @ w[columns])
    w[columns] -= mix @ w[basis.dependent]
    return w
