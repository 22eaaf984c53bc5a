"""Passes over a regression problem in blocks of rows, so that X is never copied."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Literal

import numpy as np

from linreg_book.features import Indices
from linreg_book.model import Array
from linreg_book.solvers.products import Block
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
    if len(sample) < 64:
        return False
    shares = np.full(len(sample), 1 / len(sample))
    bound = 6 / math.sqrt(len(sample)) * (shares @ np.abs(sample))
    return bool((np.abs(shares @ sample) <= bound).all())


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
    _gram: Array | None = field(default=None, init=False, repr=False)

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
    def row_weights(self) -> Array:
        """The weights, or all ones if there are none."""
        return np.ones(len(self.Y)) if self.weights is None else self.weights

    @property
    def total_weight(self) -> float:
        """The m of J: the number of rows, or the sum of their weights."""
        return len(self.Y) if self.weights is None else float(self.weights.sum())

    def total(self, term: Callable[[Block], Array]) -> Array:
        """The sum of `term(block)` over all `blocks`."""
        shares = self.shares(split=2 if len(self.origin) > 128 else 1)  # for the cache
        return add_up(lambda share: map(term, self.blocks(share)), shares)

    @property
    def gram(self) -> Array:
        """BᵀB, where B is all the `blocks` stacked. Read-only; it may overflow."""
        # Python 3.11's `cached_property` would let one problem at a time do this.
        if self._gram is None:
            with np.errstate(over="ignore", invalid="ignore"):
                G = self.total(Block.products)
            k = 1 + self.Y.shape[1]
            order = np.array([0, *range(k, len(G)), *range(1, k)])
            self._gram = G.take(order, axis=0).take(order, axis=1)
            self._gram.flags.writeable = False
        return self._gram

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
        weights = self.row_weights
        # Measured from one of its own rows, a constant column is exactly zero.
        origin = np.append(X[weights.argmax()], Y[weights.argmax()]) * self.intercept
        table = np.empty_like(X, float, shape=(m, len(origin)))
        np.subtract(X, origin[:n], out=table[:, :n])
        np.subtract(Y, origin[n:], out=table[:, n:])
        drift = weights @ table / self.total_weight * self.intercept
        table -= drift
        if self.weights is not None:
            table *= np.sqrt(weights)[:, None]
        return origin + drift, table

    def on_columns(self, columns: Indices) -> "Problem":
        """The same targets on these columns of X, without a second Gram pass."""
        part = replace(self, X=self.X[:, columns])
        if self._gram is not None:
            kept = np.append(columns, range(self.X.shape[1], len(self.origin)))
            part.origin, kept = self.origin[kept], np.append(0, 1 + kept)
            part._gram = self._gram[kept[:, None], kept]
        return part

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
