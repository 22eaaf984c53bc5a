"""Races for least squares, ridge and the descents, on whole tables and on chunks."""

from typing import Any

import numpy as np
from sklearn import linear_model as sk
from sklearn.base import clone
from sklearn.utils.validation import check_array, validate_data
from threadpoolctl import threadpool_limits

import linreg_book as lb
from tests.benchmarks import accuracy
from tests.benchmarks.accuracy import floats, relative_error, ridge_solution, theta
from tests.benchmarks.data import Table
from tests.benchmarks.race import Contender, Race

EPOCHS = 5
CHUNK_ROWS = 50_000


def fitting(
    model: Any, X: Table, y: Table, name: str = "", tol: float | None = None
) -> Contender:
    """A contender that fits a copy of `model`. With `tol`, that is searched."""
    model = clone(model)

    def run(tol: float | None) -> Any:
        if tol is not None:
            model.tol = tol
        return model.fit(X, y)

    return Contender(name or type(model).__name__, run, tol)


def bare(X: Table, y: Table) -> Contender:
    """What a fit needs before it can solve: validation, and the smaller Gram matrix."""
    model = sk.Ridge()

    def run(_: None) -> Any:
        validate_data(model, X, ensure_all_finite=False)
        check_array(y, ensure_2d=False, ensure_all_finite=False)
        return (X.T @ X, y @ X) if len(X) > X.shape[1] else X @ X.T

    return Contender("bare", run)


def _direct(ours: Any, peer: Any, alpha: float, X: Table, y: Table) -> Race:
    A, b = floats(X, y)
    truth = ridge_solution(A, b, alpha)
    return Race(
        fitting(ours, X, y),
        [fitting(peer, X, y)],
        lambda model: relative_error(theta(model), truth),
    )


def least_squares(X: Table, y: Table) -> Race:
    return _direct(lb.LinearRegression(), sk.LinearRegression(), 0, X, y)


def ridge(X: Table, y: Table) -> Race:
    return _direct(lb.Ridge(), sk.Ridge(solver="cholesky"), 1, X, y)


def ridge_cv(X: Table, y: Table, count: int = 100) -> Race:
    """Both sides try the same alphas, since their defaults differ."""
    alphas = np.geomspace(1, 1e5, count)
    least = accuracy.leave_one_out(X, y, alphas).min()

    def error(model: Any) -> float:
        weights = relative_error(theta(model), ridge_solution(X, y, model.alpha_))
        return max(weights, relative_error(-model.best_score_, least))

    peers = [
        fitting(sk.RidgeCV(alphas, gcv_mode=mode), X, y, f"RidgeCV {mode}")
        for mode in ("auto", "svd")
    ]
    return Race(fitting(lb.RidgeCV(alphas), X, y), peers, error)


def predict(X: Table, y: Table) -> Race:
    """Every linear estimator shares this method, here and in scikit-learn."""
    ours, peer = (side.Ridge().fit(X, y) for side in (lb, sk))
    exact = ridge_solution(X, y, 1)
    truth = exact[0] + X @ exact[1:]
    return Race(
        Contender("predict", lambda _: ours.predict(X)),
        [Contender("predict", lambda _: peer.predict(X))],
        lambda found: relative_error(found, truth),
    )


def _descent(
    ours: Contender, peer: Contender, alpha: float, X: Table, y: Table
) -> Race:
    """The error is the share by which the objective exceeds its minimum."""
    A, b = floats(X, y)
    least = accuracy.ridge_objective(A, b, alpha, ridge_solution(A, b, alpha))

    def excess(model: Any) -> float:
        return abs(accuracy.ridge_objective(A, b, alpha, theta(model)) / least - 1)

    return Race(ours, [peer], excess)


def _against_sgd(model: Any, X: Table, y: Table) -> Race:
    peer = fitting(sk.SGDRegressor(penalty=None, random_state=0), X, y)
    return _descent(fitting(model, X, y, tol=0.1), peer, 0, X, y)


def gd(X: Table, y: Table) -> Race:
    return _against_sgd(lb.GDRegressor(), X, y)


def sgd(X: Table, y: Table) -> Race:
    return _against_sgd(lb.SGDRegressor(random_state=0), X, y)


def sgd_epochs(X: Table, y: Table) -> Race:
    """The same number of epochs on each side, wherever they lead."""
    options = {"max_iter": EPOCHS, "tol": None, "random_state": 0}
    ours, peer = lb.SGDRegressor(**options), sk.SGDRegressor(penalty=None, **options)
    return _descent(fitting(ours, X, y), fitting(peer, X, y), 0, X, y)


def sag(X: Table, y: Table, variant: str = "sag") -> Race:
    model = lb.SAGRegressor(variant=variant, alpha=1 / len(X), random_state=0)
    peer = fitting(sk.Ridge(solver=variant, random_state=0), X, y, f"Ridge {variant}")
    return _descent(fitting(model, X, y, tol=1e-3), peer, 1, X, y)


def chunks(X: Table, y: Table, streamed: bool = False) -> Race:
    """Dask arrays in memory, on threads. The peer's column of ones is ready-made."""
    import dask.array as da

    lazy_X, lazy_A, lazy_y = (
        da.from_array(table, chunks={0: CHUNK_ROWS, 1: -1}, name=False).persist()
        for table in (X, np.column_stack([np.ones(len(X)), X]), y[:, None])
    )
    lazy_y, truth = lazy_y[:, 0], ridge_solution(X, y, 0)

    def on_dask(_: None) -> Any:
        return theta(lb.LinearRegression().fit(lazy_X, lazy_y))

    def in_turn(_: None) -> Any:
        model = lb.LinearRegression()
        for i in range(0, len(X), CHUNK_ROWS):
            model.partial_fit(X[i : i + CHUNK_ROWS], y[i : i + CHUNK_ROWS])
        return theta(model)

    def lstsq(threads: int | None) -> Any:
        with threadpool_limits(threads):
            return da.linalg.lstsq(lazy_A, lazy_y)[0].compute()

    peers = [
        Contender("dask lstsq, BLAS=1", lambda _: lstsq(1)),
        Contender("dask lstsq", lambda _: lstsq(None)),
    ]
    ours = Contender("LinearRegression", in_turn if streamed else on_dask)
    return Race(ours, peers, lambda found: relative_error(found, truth))
