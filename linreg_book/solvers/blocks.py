"""Passes over a regression problem in blocks of rows, so that X is never copied."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Literal, NamedTuple

import numpy as np

from linreg_book.model import Array, design_matrix
from linreg_book.refinement import (
    precise_product,
    precise_residuals,
    two_product,
    two_sum,
)
from linreg_book.solvers.threads import add_up, in_threads, quiet_blas, thread_count
from linreg_book.streaming import Summary, central_point, merge, summarize

# One megabyte: a block stays in the processor's cache between two uses.
BLOCK_ENTRIES = 2**17


def block_rows(n: int, entries: int = BLOCK_ENTRIES) -> int:
    """How many rows of n columns make a block of about `entries` numbers.

    A block has at least 8n rows, so that work on n × n results stays a small share.
    """
    return max(entries // n, 8 * n)


def row_blocks(m: int, n: int, entries: int = BLOCK_ENTRIES) -> list[slice]:
    """Slices of `block_rows` that cover m rows."""
    size = block_rows(n, entries)
    return [slice(start, min(start + size, m)) for start in range(0, m, size)]


def looks_centred(sample: Array) -> bool:
    """Whether a sample of 64 rows or more cannot tell the columns' means from zero.

    Such data lose no digits to offsets, and need not be copied to shift them. For
    normal columns, the bound is about five standard errors.
    """
    ones = np.ones(len(sample))
    bound = 6 / math.sqrt(len(sample)) * (ones @ np.abs(sample))
    return len(sample) >= 64 and bool((np.abs(ones @ sample) <= bound).all())


def product(E: Array, Z: Array) -> Array:
    """E @ Z for a long Z, in the way that suits a small result."""
    # For one, `matmul` holds up other threads; but `dot` would copy a strided Z.
    times = np.dot if Z.flags.forc else np.matmul
    # A few rows of E go one at a time, which spares BLAS its own copy of Z.
    return np.array([times(e, Z) for e in E]) if len(E) <= 3 else times(E, Z)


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

    def times(self, mix: Array) -> Array:
        """B @ mix, with each column in one piece."""
        n = self.Z.shape[1]
        columns = mix[1 : n + 1].T @ self.Z.T
        columns += np.vstack([mix[:1], mix[n + 1 :]]).T @ self.ends
        return columns.T


@dataclass
class Problem:
    """Validated data for minimising Σ weightᵢ·(yᵢ − w·xᵢ − b)².

    Attributes:
        X: m × n, float32 or float64, in any memory order. Never written to.
        Y: m × t, one column for each target.
        weights: m positive numbers, or None for all ones.
        intercept: Whether b is fitted; if not, b = 0.
    """

    X: Array
    Y: Array
    weights: Array | None = None
    intercept: bool = True

    @property
    def plain(self) -> bool:
        """Whether BLAS can read X where it lies, with no weights to apply."""
        contiguous = min(self.X.strides) == self.X.itemsize
        return self.weights is None and self.X.dtype == float and contiguous

    @cached_property
    def origin(self) -> Array:
        """A point near the mean of [X Y], from a sample; zero with no intercept.

        It is zero for a long X that `looks_centred`.
        """
        m, n = self.X.shape
        step = max(1, m // (256 if m > n else 64))
        if not self.intercept:
            return np.zeros(n + self.Y.shape[1])
        X, Y = self.X[::step].astype(float), self.Y[::step]
        near = np.zeros(n) if step > 1 and looks_centred(X) else central_point(X)
        return np.concatenate([near, central_point(Y)])

    def blocks(self, slices: list[slice]) -> Iterator[Block]:
        """The block of each slice of rows, which lasts until the next is asked for."""
        X, n, origin = self.X, self.X.shape[1], self.origin
        shifted, size = origin[:n].any(), slices[0].stop - slices[0].start
        # `product` cannot share the cores on a few strided columns, so they are copied.
        ready = self.plain and not shifted and (n > 24 or X[slices[0]].flags.forc)
        # Keep X's memory order, unless its rows are too short to copy quickly.
        order: Literal["C", "F"] = "F" if n < 16 or X.strides[0] < X.strides[1] else "C"
        buffer = np.empty(0 if ready else size * n)
        edges = np.empty((1 + self.Y.shape[1], size))
        edges[0] = 1
        for rows in slices:
            count = rows.stop - rows.start
            ends = edges[:, :count]
            np.subtract(self.Y[rows].T, origin[n:, None], out=ends[1:])
            Z = X[rows] if ready else buffer[: count * n].reshape(count, n, order=order)
            if shifted:
                np.subtract(X[rows], origin[:n], out=Z, order=order)
            elif not ready:
                Z[:] = X[rows]
            if self.weights is not None:
                np.sqrt(self.weights[rows], out=ends[0])
                ends[1:] *= ends[0]
                Z *= ends[0, :, None]
            yield Block(Z, ends)

    @cached_property
    def _plan(self) -> tuple[int, int]:
        """How many threads share the rows, and how many blocks each of them takes."""
        m, n = self.X.shape
        count = max(1, m // block_rows(1 + n + self.Y.shape[1]))
        threads = min(thread_count(), count // 3) if count >= 6 else 1  # 3 or more each
        return threads, math.ceil(count / threads)

    def shares(self, split: int = 1) -> list[list[slice]]:
        """Row blocks, each cut in `split`, in one equal run for each thread."""
        m, threads, each = len(self.X), self._plan[0], split * self._plan[1]
        slices = row_blocks(m, 1, math.ceil(m / (threads * each)))
        return [slices[start : start + each] for start in range(0, len(slices), each)]

    def threaded(self) -> AbstractContextManager[None]:
        """Keep BLAS's threads asleep, if the rows are enough to occupy the cores."""
        return quiet_blas() if self._plan[0] > 1 else nullcontext()

    @property
    def total_weight(self) -> float:
        """The m of J: the number of rows, or the sum of their weights."""
        return len(self.Y) if self.weights is None else float(self.weights.sum())

    def total(self, term: Callable[[Block], Array]) -> Array:
        """The sum of `term(block)` over all `blocks`."""
        shares = self.shares(split=2 if len(self.origin) > 128 else 1)  # for the cache
        return add_up(lambda share: map(term, self.blocks(share)), shares)

    @cached_property
    def gram(self) -> Array:
        """BᵀB, where B is all the `blocks` stacked. Read-only; it may overflow."""
        with np.errstate(over="ignore", invalid="ignore"):
            G = self.total(Block.products)
        k = 1 + self.Y.shape[1]
        order = np.array([0, *range(k, len(G)), *range(1, k)])
        G = G.take(order, axis=0).take(order, axis=1)
        G.flags.writeable = False
        return G

    def moments(self) -> tuple[Array, Array]:
        """The weighted mean of [X Y], and the Gram matrix of [X Y] − mean.

        With no intercept the "mean" is zero.
        """
        G = self.gram
        drift = G[0, 1:] / G[0, 0] * self.intercept
        return self.origin + drift, G[1:, 1:] - np.outer(drift, G[0, 1:])

    def centred(self) -> tuple[Array, Array]:
        """The weighted mean of [X Y], and a whole copy of √weight·([X Y] − mean)."""
        X, Y, (m, n) = self.X, self.Y, self.X.shape
        weights = np.ones(m) if self.weights is None else self.weights
        # Measured from one of its own rows, a constant column is exactly zero.
        origin = np.append(X[weights.argmax()], Y[weights.argmax()]) * self.intercept
        table = np.empty_like(X, float, shape=(m, len(origin)))
        np.subtract(X, origin[:n], out=table[:, :n])
        np.subtract(Y, origin[n:], out=table[:, n:])
        drift = weights @ table / weights.sum() * self.intercept
        table -= drift
        if self.weights is not None:
            table *= np.sqrt(weights)[:, None]
        return origin + drift, table

    def without_features(self) -> "Problem":
        """The same targets and weights, with no columns in X."""
        return replace(self, X=np.empty((len(self.Y), 0)))

    def summary(self) -> Summary:
        """The QR summary of all rows: slower than `gram`, with twice its digits."""

        def part(rows: slice) -> Summary:
            weights = None if self.weights is None else self.weights[rows]
            return summarize(self.X[rows], self.Y[rows], weights)

        parts = in_threads(lambda share: reduce(merge, map(part, share)), self.shares())
        return reduce(merge, parts)

    def correlations(self, theta: Array, origin: Array) -> Array:
        """[1, X − origin]ᵀ·weight·e, for the residuals e of each column of θ."""
        n = self.X.shape[1]
        height = theta[0] + self.origin[:n] @ theta[1:] - self.origin[n:]
        mix = np.vstack([-height, -theta[1:], np.eye(self.Y.shape[1])])

        def term(block: Block) -> Array:
            E = block.times(mix).T
            return np.column_stack([E @ block.ends[0], product(E, block.Z)]).T

        g = self.total(term)
        g[1:] += np.outer(self.origin[:n] - origin[:n], g[0])
        return g

    def precise_correlations(self, theta: Array, origin: Array) -> Array:
        """`correlations`, as if computed with twice the digits and then rounded."""
        m, n = self.X.shape
        high, low = np.zeros_like(theta), np.zeros_like(theta)
        for rows in row_blocks(m, n + 1, BLOCK_ENTRIES // 8):
            A = design_matrix(self.X[rows])
            Z, Z_low = two_sum(A, -np.append(0, origin[:n]))
            for k, y in enumerate(self.Y[rows].T):
                e, e_low = precise_residuals(A, y, theta[:, k])
                if self.weights is not None:
                    e, lost = two_product(e, self.weights[rows])
                    e_low = e_low * self.weights[rows] + lost
                g, g_low = precise_product(e, Z)
                high[:, k], lost = two_sum(high[:, k], g)
                low[:, k] += lost + g_low + e_low @ Z + e @ Z_low
        return high + low
