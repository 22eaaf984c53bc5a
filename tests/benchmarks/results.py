"""What a run records, how a row is judged, and the file that keeps it all."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

SAVED = Path(__file__).with_name("results.json")

# Errors below this are all equal: none of the checks is trusted any further.
NEGLIGIBLE = 1e-10

LIBRARIES = (
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "statsmodels",
    "dask",
    "pandas",
    "celer",
    "skglm",
    "abess",
)


@dataclass
class Side:
    """What one contender achieved. Its seconds are already multiplied by `scale`."""

    name: str
    seconds: float
    error: float | None = None
    tol: float | None = None
    scale: float = 1
    megabytes: float | None = None
    import_seconds: float | None = None

    @property
    def allowed_error(self) -> float:
        """The largest error that is still as accurate as this side."""
        return (self.error or 0) + NEGLIGIBLE


@dataclass
class Result:
    """One row. `target` is the least speed-up wanted, and `limit` the most seconds.

    `others` holds the seconds of the beaten peers: None for one that was cut off,
    or that never became accurate enough. `bare_seconds` is the work before any solving.
    """

    ours: Side
    peer: Side | None = None
    others: dict[str, float | None] = field(default_factory=dict)
    shape: list[int] | None = None
    data_megabytes: float | None = None
    target: float | None = None
    limit: float | None = None
    bare_seconds: float | None = None
    date: str = ""

    @property
    def speed_up(self) -> float | None:
        return self.peer.seconds / self.ours.seconds if self.peer else None

    @property
    def faults(self) -> list[str]:
        """Which of "inaccurate", "missed" and "slower" apply."""
        found = []
        if self.peer and not (self.ours.error or 0) <= self.peer.allowed_error:
            found.append("inaccurate")
        short = self.speed_up and self.target and self.speed_up < self.target
        if short or (self.limit and self.ours.seconds > self.limit):
            found.append("missed")
        if self.speed_up and self.speed_up < 1:
            found.append("slower")
        return found


@dataclass
class Report:
    """The saved output: rows by name, and correct digits by NIST problem."""

    machine: dict[str, Any]
    rows: dict[str, Result] = field(default_factory=dict)
    nist: dict[str, dict[str, float]] = field(default_factory=dict)

    def save(self, path: Path = SAVED) -> None:
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False)
        path.write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path = SAVED) -> "Report":
        saved = json.loads(path.read_text(encoding="utf-8"))
        for name, row in saved["rows"].items():
            sides = {side: Side(**row[side]) for side in ("ours", "peer") if row[side]}
            saved["rows"][name] = Result(**row | sides)
        return cls(**saved)


def this_machine() -> dict[str, Any]:
    """The hardware and the versions, which all saved rows must share."""
    from threadpoolctl import threadpool_info

    details = Path("/proc/cpuinfo")
    model = details.exists() and re.search(r"model name\s*: (.*)", details.read_text())
    blas = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "processor": model[1] if model else platform.processor(),
        "cores": os.cpu_count(),
        "gigabytes": round(memory / 2**30),
        "system": f"{platform.system()} {platform.machine()}",
        "blas": ", ".join(sorted({pool["internal_api"] for pool in blas})),
        "threads": min((pool["num_threads"] for pool in blas), default=1),
        "versions": {"Python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
    }
