"""SGD, SAG and SAGA as scikit-learn estimators."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils._param_validation import Interval, StrOptions

from linreg_book.estimators.base import all_or_nothing
from linreg_book.estimators.descent import Constraints, DescentModel, unless_auto
from linreg_book.solvers.descent import Method
from linreg_book.solvers.standardized import Standardized
from linreg_book.solvers.stochastic import (
    POWERS,
    Seed,
    average_gradient,
    stochastic_descent,
)


@dataclass(kw_only=True, repr=False, eq=False)
class StochasticModel(DescentModel):
    """A penalised linear model fitted by a descent that takes rows at random."""

    alpha: float = 0.0
    l1_ratio: float = 0.0
    random_state: Seed = None

    _parameter_constraints: ClassVar[Constraints] = {
        **DescentModel._parameter_constraints,
        "alpha": [Interval(Real, 0, None, closed="left")],
        "l1_ratio": [Interval(Real, 0, 1, closed="both")],
        "max_iter": [Interval(Integral, 1, None, closed="left"), None],
        "random_state": ["random_state", np.random.Generator],
    }

    def _method(self, data: Standardized, eta: float | None) -> Method:
        raise NotImplementedError

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the m × n table X and the targets y, and return the estimator."""
        problem = self._pose(X, y)[0]
        data = Standardized(problem, float(self.alpha), float(self.l1_ratio))
        # Few rows make short epochs, so they may take more of them.
        epochs = self.max_iter or min(max(1_000, 20_000_000 // data.m), 20_000)
        method = self._method(data, unless_auto(self.learning_rate))
        return self._descend(data, method, epochs)


@dataclass(kw_only=True, repr=False, eq=False)
class SGDRegressor(StochasticModel):
    """Minimise RSS/(2m) + α·(r·‖w‖₁ + (1 − r)/2·‖w‖²) by stochastic gradient descent.

    It steps on standardised columns, so the data need no scaling. The penalty and
    the results are in the data's own units.

    Args:
        learning_rate: The first η, on the standardised columns. A number gives the
            plain step, and an error if that diverges. "auto" picks η from the data
            and takes implicit steps, which outlying rows cannot throw off.
        schedule: How η falls. "adaptive" halves it whenever noise stalls progress,
            and averages the latest iterates. After k epochs, "inverse" has η/(1 + k),
            "sqrt" has η/√(1 + k) and "constant" has η; they keep the last iterate.
        batch_size: The rows in one update. Each epoch uses each row once.
        alpha: The strength α of the penalty, the book's λ.
        l1_ratio: The share r of the penalty that is L1. If there is any, a last
            proximal step on all rows sets weights to exactly zero.
        max_iter: The most epochs. None allows 20 million rows' worth, but between
            1,000 and 20,000. Running out gives a `ConvergenceWarning`.
        tol: Stop once the objective is provably within this share of its minimum.
            With None, run all `max_iter` epochs.
        shuffle: Whether each epoch takes the rows in a new random order.
        fit_intercept: Whether to fit b. If not, b = 0 and nothing is centred.
        random_state: The seed of the shuffling. NumPy's global state is never used.
        progress: Whether to show a progress bar.

    Attributes:
        coef_: The weights w.
        intercept_: The intercept b.
        history_: The objective at the start and after each epoch.
        n_iter_: The number of epochs taken.
        learning_rate_: The first η.

    Examples:
        >>> from linreg_book import SGDRegressor
        >>> from linreg_book.datasets import load_stackloss
        >>> X, y, names = load_stackloss()
        >>> print(round(SGDRegressor(random_state=0).fit(X, y).score(X, y), 2))
        0.91
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **StochasticModel._parameter_constraints,
        "schedule": [StrOptions({"adaptive", *POWERS})],
        "batch_size": [Interval(Integral, 1, None, closed="left")],
        "shuffle": ["boolean"],
    }

    schedule: str = "adaptive"
    batch_size: int = 1
    shuffle: bool = True
    tol: float | None = 1e-3

    def _method(self, data: Standardized, eta: float | None) -> Method:
        return stochastic_descent(
            data, eta, self.schedule, self.batch_size, self.shuffle, self.random_state
        )


@dataclass(kw_only=True, repr=False, eq=False)
class SAGRegressor(StochasticModel):
    """Minimise RSS/(2m) + α·(r·‖w‖₁ + (1 − r)/2·‖w‖²) by SAG or SAGA.

    It steps on standardised columns, so the data need no scaling. The penalty and
    the results are in the data's own units. Rows are drawn with replacement, and
    outlying ones more often.

    Args:
        variant: "sag" or "saga". Both take an L1 penalty, but only SAGA is proven
            to converge with one.
        learning_rate: η on the standardised columns. "auto" picks it from the data.
            One that diverges raises an error.
        alpha: The strength α of the penalty, the book's λ.
        l1_ratio: The share r of the penalty that is L1. With redundant columns, a
            weak penalty that is all L1 may run out of epochs; `Lasso` solves that case.
        max_iter: The most epochs, each of m draws. None allows 20 million draws, but
            between 1,000 and 20,000 epochs. Running out gives a `ConvergenceWarning`.
        tol: Stop once the objective is provably within this share of its minimum.
            With None, run all `max_iter` epochs.
        fit_intercept: Whether to fit b. If not, b = 0 and nothing is centred.
        random_state: The seed of the draws. NumPy's global state is never used.
        progress: Whether to show a progress bar.

    Attributes:
        coef_: The weights w.
        intercept_: The intercept b.
        history_: The objective at the start and after each epoch.
        n_iter_: The number of epochs taken.
        learning_rate_: The η that was used.

    Examples:
        >>> from linreg_book import SAGRegressor
        >>> from linreg_book.datasets import load_stackloss
        >>> X, y, names = load_stackloss()
        >>> print(SAGRegressor(random_state=0).fit(X, y).coef_.round(2))
        [ 0.72  1.3  -0.15]
    """

    _parameter_constraints: ClassVar[Constraints] = {
        **StochasticModel._parameter_constraints,
        "variant": [StrOptions({"sag", "saga"})],
    }

    variant: str = "sag"
    tol: float | None = 1e-8

    def _method(self, data: Standardized, eta: float | None) -> Method:
        return average_gradient(data, eta, self.variant == "saga", self.random_state)
