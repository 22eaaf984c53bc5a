"""Inner products along a block of rows, arranged as BLAS does them best."""

from typing import NamedTuple

import numpy as np

from linreg_book.model import Array

# A vector times a row-major table is a running sum, whose rounding grows with the
# rows. From this many columns on, a block is short enough for that.
SHORT_BLOCK_WIDTH = 64


def product(E: Array, Z: Array) -> Array:
    """E @ Z for a long Z."""
    # With a small result `matmul` holds up other threads; `dot` copies a strided Z.
    times = np.dot if Z.flags.forc else np.matmul
    if len(E) > 3:
        return times(E, Z)
    if Z.shape[1] >= SHORT_BLOCK_WIDTH or Z.strides[0] < Z.strides[1]:
        return np.array([times(e, Z) for e in E])  # spares BLAS its own copy of Z
    return times(Z.T, E.T).T


class Block(NamedTuple):
    """Rows of √weight·[1, [X Y] − origin], in two parts so that Z can be a view of X.

    Attributes:
        Z: The features' columns.
        ends: The first column and then the targets', one to a row.
    """

    Z: Array
    ends: Array

    def whole(self) -> Array:
        """The block as one table."""
        return np.hstack([self.ends[:1].T, self.Z, self.ends[1:].T])

    def products(self) -> Array:
        """The inner products of all the columns, with the `ends` first."""
        (Z, ends), k = self, len(self.ends)
        G = np.empty((k + Z.shape[1], k + Z.shape[1]))
        G[:k, :k] = product(ends, ends.T)
        G[:k, k:] = G.T[:k, k:] = product(ends, Z)
        G[k:, k:] = product(Z.T, Z)
        return G
