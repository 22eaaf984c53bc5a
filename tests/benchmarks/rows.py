"""Every row, with its target. A name is "group/work", then any details."""

from collections.abc import Callable
from functools import partial
from itertools import product

from tests.benchmarks import beyond, linear, site, sparse, startup
from tests.benchmarks.data import FORMS, Table
from tests.benchmarks.race import Race, Row
from tests.benchmarks.results import Result

SMALL, MEDIUM, LARGE = (100, 5), (20_000, 8), (200_000, 100)
TALL, WIDE, LONG = (20_000, 200), (300, 5_000), (200_000, 20)
UNTUNED = (30_000, 40)
INSTANT_SECONDS = 0.1

MIXES = {"Lasso": 1.0, "ElasticNet": 0.5}
SHAPES = {"tall": TALL, "wide": WIDE}

# Every estimator against its nearest counterpart.
ESTIMATORS: dict[str, Callable[[Table, Table], Race]] = {
    "LinearRegression": linear.least_squares,
    "Ridge": linear.ridge,
    "RidgeCV": linear.ridge_cv,
    "GDRegressor": linear.gd,
    "SGDRegressor": linear.sgd,
    "SAGRegressor": linear.sag,
    "Lasso": partial(sparse.one_fit, r=1),
    "ElasticNet": partial(sparse.one_fit, r=0.5),
    "LassoCV": partial(sparse.cross_validation, r=1),
    "ElasticNetCV": partial(sparse.cross_validation, r=0.5),
    "BestSubset": partial(sparse.subset, k=3, peer="OrthogonalMatchingPursuit"),
    "HuberRegressor": beyond.huber,
    "LocallyWeightedRegression": partial(beyond.bandwidth, h=1.5, most=100),
}

ROWS: dict[str, Callable[[], Result]] = {
    "direct/LinearRegression/tall": Row(linear.least_squares, LARGE, 10, memory=True),
    "direct/Ridge/tall": Row(linear.ridge, LARGE, memory=True),
    "direct/RidgeCV/tall": Row(linear.ridge_cv, (20_000, 100), 10, memory=True),
    "direct/LinearRegression/wide": Row(linear.least_squares, WIDE, memory=True),
    "direct/Ridge/wide": Row(linear.ridge, WIDE, memory=True, bare=linear.bare),
    "direct/RidgeCV/wide": Row(linear.ridge_cv, WIDE, 10, bare=linear.bare),
    "direct/RidgeCV/three": Row(partial(linear.ridge_cv, count=3), MEDIUM),
    "descent/SGDRegressor/epochs": Row(linear.sgd_epochs, LONG, memory=True),
    "descent/SAGRegressor/sag": Row(linear.sag, LONG, 4),
    "descent/SAGRegressor/saga": Row(partial(linear.sag, variant="saga"), LONG, 4),
}

for (name, r), (kind, shape) in product(MIXES.items(), SHAPES.items()):
    for level, gap in sparse.GAPS.items():
        fit = partial(sparse.one_fit, r=r, gap=gap, specialists=True)
        path = partial(sparse.path, r=r, gap=gap)
        memory = (name, level) == ("Lasso", "loose")
        ROWS[f"lasso/{name}/{kind}/{level}"] = Row(fit, shape, memory=memory)
        ROWS[f"path/{name}/{kind}/{level}"] = Row(path, shape, memory=memory)
    ROWS[f"cv/{name}CV/{kind}"] = Row(ESTIMATORS[f"{name}CV"], shape, 3)

ROWS |= {
    "subset/BestSubset/exhaustive": Row(
        partial(sparse.subset, k=10, peer="exhaustive"), (500, 20), 100
    ),
    "subset/BestSubset/misses": Row(
        partial(sparse.subset_misses, k=5), (100, 20), None
    ),
    "subset/BestSubset/forty": Row(
        partial(sparse.subset, k=10, peer="abess"), (500, 40), None, limit=10
    ),
}

for kind, m in (("short", 5_000), ("long", 50_000)):
    name, memory = "local/LocallyWeightedRegression", kind == "long"
    ROWS[f"{name}/tricube/{kind}"] = Row(beyond.span, (m, 1), 20, memory=memory)
    ROWS[f"{name}/gaussian/{kind}"] = Row(beyond.bandwidth, (m, 1), 5, memory=memory)

ROWS |= {
    "local/LocallyWeightedRegression/tricube/narrow": Row(
        partial(beyond.span, share=0.05), (5_000, 1), 20
    ),
    "inference/ols_summary/short": Row(beyond.summary, MEDIUM),
    "inference/ols_summary/long": Row(beyond.summary, (100_000, 50), memory=True),
    "chunks/LinearRegression/dask": Row(linear.chunks, (1_000_000, 20), 4, memory=True),
    "chunks/LinearRegression/streamed": Row(
        partial(linear.chunks, streamed=True), (1_000_000, 20), 4, memory=True
    ),
}

for name, race in ESTIMATORS.items():
    brief = name in ("Ridge", "Lasso", "ElasticNet", "BestSubset")
    ROWS[f"medium/{name}"] = Row(race, MEDIUM, bare=linear.bare if brief else None)
for name, race in (ESTIMATORS | {"ols_summary": beyond.summary}).items():
    ROWS[f"small/{name}"] = Row(race, SMALL, None, limit=INSTANT_SECONDS)
for kind, shape in {
    "short": SMALL,
    "long": MEDIUM,
    "tall": LARGE,
    "wide": WIDE,
}.items():
    ROWS[f"predict/predict/{kind}"] = Row(linear.predict, shape, 1)

for name, form in product(
    ("LinearRegression", "Ridge", "Lasso", "SGDRegressor"), FORMS
):
    if (name, form) == ("SGDRegressor", "offset"):  # the peer needs centred columns
        continue
    memory = form in ("plain", "tenfold")
    ROWS[f"untuned/{name}/{form}"] = Row(
        ESTIMATORS[name], UNTUNED, form=form, memory=memory
    )

_EPOCHS = f"SGDRegressor(max_iter={linear.EPOCHS}, tol=None)"
for name, ours, peer, shape in [
    ("LinearRegression", "LinearRegression()", "LinearRegression()", LARGE),
    ("SGDRegressor/short", "SGDRegressor()", "SGDRegressor()", SMALL),
    ("SGDRegressor/epochs", _EPOCHS, _EPOCHS, LONG),
    ("Lasso", "Lasso(0.01)", "Lasso(0.01)", MEDIUM),
    ("LassoCV", "LassoCV()", "LassoCV()", TALL),
]:
    ROWS[f"first/{name}"] = partial(startup.first_fit, ours, peer, shape)
for name in ("linreg_book", "linreg_book.least_squares"):
    ROWS[f"import/{name}"] = partial(startup.importing, name)

ROWS |= {
    "site/build": site.build,
    "site/prose": partial(site.edit, snippet=False),
    "site/snippet": partial(site.edit, snippet=True),
}
