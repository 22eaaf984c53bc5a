"""Passes over tables large enough to be read in place, in blocks and in threads."""

import os
import subprocess
import sys
import threading
import time
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits

import linreg_book as lb
from linreg_book.inference import ols_summary
from linreg_book.solvers import threads
from linreg_book.solvers.blocks import Problem, looks_centred
from linreg_book.solvers.products import Block
from linreg_book.solvers.threads import in_threads
from tests.package.lasso_cases import violation

LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "float32": lambda X: X.astype(np.float32),
}


@pytest.fixture(autouse=True)
def two_threads():
    with threadpool_limits(2):
        yield


def table(m, n, seed=0):
    """Centred columns of multiples of 2⁻¹⁰, which a cast or an offset leaves exact."""
    rng = np.random.default_rng(seed)
    X = np.round(rng.normal(size=(m, n)) * 1024) / 1024
    return X, 1 + X[:, :2] @ [3, -2] + rng.normal(size=m)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(3_001, 2), (70_001, 10), (12_001, 70)])
@pytest.mark.parametrize(
    ("offset", "weighted"), [(0, False), (1000, False), (0, True), (1000, True)]
)
def test_the_gram_matrix_is_that_of_the_whole_table(layout, shape, offset, weighted):
    X, y = table(*shape)
    X, Y = LAYOUTS[layout](X + offset), np.column_stack([y, -y])
    X.flags.writeable = False
    weights = 1.0 + np.arange(len(y)) % 3 if weighted else None
    problem = Problem(X, Y, weights)
    assert problem.origin[: shape[1]].any() == bool(offset)
    B = np.column_stack([np.ones(len(y)), np.hstack([X, Y]) - problem.origin])
    expected = (B.T * (weights if weighted else 1)) @ B
    assert_allclose(problem.gram, expected, rtol=0, atol=1e-12 * len(y))


@pytest.mark.parametrize("shape", [(2_000, 3), (50_000, 2), (26_000, 8)])
def test_long_sums_keep_their_digits(shape):
    errors = []
    for seed in range(5):
        X = np.random.default_rng(seed).normal(size=shape)
        w = lb.LinearRegression().fit(X, X[:, 0] + 1).coef_
        errors.append(abs(w[0] - 1))
    assert np.mean(errors) < 1e-15


@pytest.mark.parametrize("m", [64, 300])
def test_only_centred_samples_look_centred(m):
    X, _ = table(m, 200)
    assert looks_centred(X)
    assert not looks_centred(X[:63])
    for column in (0.1, X[:, 0] + 5, 1e6 * (np.arange(m) > 0)):
        assert not looks_centred(np.column_stack([X, np.broadcast_to(column, m)]))


@pytest.mark.parametrize("shape", [(20_000, 40), (130, 400)])
@pytest.mark.parametrize("model", [lb.LinearRegression(), lb.Ridge(), lb.RidgeCV()])
def test_an_offset_moves_only_the_intercept(shape, model):
    X, y = table(*shape)
    w, expected = model.fit(X, y).coef_, model.predict(X)
    assert_allclose(model.fit(X + 1024, y).coef_, w, rtol=0, atol=1e-12)
    assert_allclose(model.predict(X + 1024), expected, rtol=0, atol=1e-9)


def test_centred_wide_data_are_not_copied():
    X, y = table(128, 8_000)
    tracemalloc.start()
    lb.Ridge().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.7 * X.nbytes


@pytest.mark.parametrize("offset", [0, 1024])
def test_residuals_and_leverages_over_many_blocks(offset):
    X, y = table(9_000, 12)
    Q = np.linalg.qr(np.column_stack([np.ones(len(y)), X]))[0]
    fit = ols_summary(X + offset, y)
    assert_allclose(fit.leverage, np.sum(Q**2, axis=1), rtol=1e-10)
    assert_allclose(fit.residuals, y - Q @ (y @ Q), atol=1e-11)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("offset", [0, 30, 1024])
def test_a_working_set_over_many_blocks_is_optimal(layout, offset):
    X, y = table(9_000, 160)
    X[:, -1] += 8 * X[:, -2]  # alone, the column before says nothing of y
    y += X[:, -1] - 8 * X[:, -2]
    model = lb.Lasso(0.01).fit(LAYOUTS[layout](X + offset), y)
    assert model.coef_[-2] < -5
    assert violation(X, y, model.coef_, 0.01, 1) < 1e-12
    assert model.predict(X + offset).mean() == pytest.approx(y.mean())


@pytest.mark.parametrize("name", lb.__all__)
@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_one_bad_value_in_a_long_table_is_found(name, value, cause):
    model = getattr(lb, name)()
    for row in (0, 19_997):  # in the sample that finds the origin, and not in it
        X, y = table(20_000, 40)
        X[row, 5] = value
        with pytest.raises(ValueError, match=f"X contains {cause}"):
            model.fit(X, y)
        X[row, 5], y[row] = 0, value
        with pytest.raises(ValueError, match=f"y contains {cause}"):
            model.fit(X, y)


def test_a_weight_of_zero_does_not_hide_a_bad_value():
    X, y = table(100, 2)
    X[0, 0] = np.nan
    with pytest.raises(ValueError, match="X contains NaN"):
        lb.Ridge().fit(X, y, sample_weight=np.arange(100))


def test_jobs_run_side_by_side_and_come_back_in_order():
    both = threading.Barrier(2, timeout=30)

    def work(job):
        if job in (0, 8):
            both.wait()
        return job**2

    assert in_threads(work, range(9)) == [job**2 for job in range(9)]


def test_two_problems_form_their_gram_matrices_at_once(monkeypatch):
    both, products = threading.Barrier(2, timeout=30), Block.products
    monkeypatch.setattr(Block, "products", lambda B: (both.wait(), products(B))[1])
    X, y = table(10, 2)
    grams = in_threads(lambda _: Problem(X, y[:, None]).gram, range(2))
    assert_allclose(*grams)


def test_another_fit_may_take_the_threads_at_any_moment(monkeypatch):
    counts = iter([2])
    monkeypatch.setattr(threads, "thread_count", lambda: next(counts, 1))
    assert in_threads(abs, [-1, -2]) == [1, 2]


@pytest.mark.parametrize("failing", [0, 3, 8])
def test_a_failing_job_is_reported_once_no_other_is_running(failing):
    running = set()

    def work(job):
        if job == failing:
            raise LookupError
        running.add(job)
        time.sleep(0.01)
        running.remove(job)

    with pytest.raises(LookupError):
        in_threads(work, range(9))
    assert not running


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_gets_threads_of_its_own():
    code = """
import os, threading, threadpoolctl
from linreg_book.solvers.threads import in_threads
threadpoolctl.threadpool_limits(2)
def meet():
    both = threading.Barrier(2, timeout=30)
    print(sorted(in_threads(lambda _: both.wait(), range(2))), flush=True)
meet()
os.wait() if os.fork() else meet()
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "[0, 1]\n" * 2
