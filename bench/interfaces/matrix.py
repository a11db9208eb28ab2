"""Times every feature through every interface, on one thread: python matrix.py BUILD [N ...]

The libraries are timed after set-up, in calls of at most 1e6 samples. The program is timed whole,
set-up included, and writes to /dev/null. A job that would take over SLOWEST seconds is left out.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import drape

SLOWEST = 12
LONGEST_CALL = 10**6
INF = float("inf")


class Feature(NamedTuple):
    kind: str
    formula: str = "-"
    low: float = -INF
    high: float = INF


FEATURES = {
    "automatic": Feature("automatic", "x^2/expm1(x)", 0),
    "plain, 30%": Feature("plain", "cosh(x/0.3)^-2", -1, 1),
    "plain, 1%": Feature("plain", "cosh(x/0.01)^-2", -1, 1),
    "plain, 0.01%": Feature("plain", "cosh(x/1e-4)^-2", -1, 1),
    "log-concave": Feature("concave", "-", -6, 700),
    "family": Feature("family", "exp(k*cos(x))", -np.pi, np.pi),
    "2 variables": Feature("joint", "exp(-x^2-y^2)*(1+0.9*sin(3*x*y))"),
    "table": Feature("table"),
    "weights": Feature("weights"),
}


def native(program: Path, interface: str, feature: Feature, count: int) -> float | None:
    if not program.exists() or (interface, feature.kind) == ("single", "joint"):
        return None
    words = map(str, (program, interface, *feature, count))
    return float(subprocess.run(list(words), check=True, stdout=subprocess.PIPE).stdout)


def python_sampler(feature: Feature) -> drape.Sampler:
    kind, formula, *domain = feature
    ends = domain[0], domain[1]
    if kind == "table":
        return drape.Sampler(drape.Table.read("table.csv"))
    if kind == "weights":
        return drape.Sampler.from_weights(np.loadtxt("weights.csv"))
    if kind == "concave":
        return drape.Sampler(
            lambda x: -np.asarray(x) - np.exp(-x), ends, log=True, log_concave=True
        )
    return drape.Sampler(
        formula,
        {"x": ends, "y": ends} if kind == "joint" else ends,
        proposal="uniform(-1,1)" if kind == "plain" else None,
        parameters={"k": (0.5, 20)} if kind == "family" else None,
    )


def shapes(count: int) -> Any:
    return np.random.default_rng(1).uniform(0.5, 20, count)


def python(feature: Feature, count: int) -> float:
    sampler = python_sampler(feature)
    each = min(count, LONGEST_CALL)
    given = {"k": shapes(each)} if feature.kind == "family" else {}
    done, start = 0, time.perf_counter()
    while done < count or time.perf_counter() - start < 0.05:
        sampler.sample(each, seed=1, offset=done, backend="cpu", threads=1, **given)
        done += each
    return 1e9 * (time.perf_counter() - start) / done


def program(path: Path, form: str, feature: Feature, count: int) -> float | None:
    kind, formula, low, high = feature
    if kind == "concave" or (kind == "family" and count > 10**8):
        return None
    words = (
        [f"--{kind}", f"{kind}.csv"] if formula == "-" else [formula, f"--domain=x={low}:{high}"]
    )
    if kind == "family":
        np.save("k.npy", shapes(count))
    words += {
        "plain": ["--proposal=uniform(-1,1)"],
        "family": ["--given=k=k.npy", "--range=k=0.5:20"],
        "joint": [f"--domain=y={low}:{high}"],
    }.get(kind, [])
    words += (
        f"-n {count} -q --seed 1 --backend cpu --threads 1 -o /dev/null --format {form}".split()
    )
    return 1e9 * seconds(partial(subprocess.run, [path, "sample", *words], check=True)) / count


def seconds(work: Callable[[], Any]) -> float:
    """The least of three runs, if they are short."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def compare_program(build: Path) -> None:
    normal = Feature("automatic", "exp(-x^2/2)")
    library = native(build / "bench/native_bench", "bulk", normal, 2**16)
    raw = program(build / "drape", "raw", normal, 10**9)
    csv = program(build / "drape", "csv", normal, 10**7)
    samples = np.random.default_rng(1).standard_normal(10**6)
    savetxt = 1e3 * seconds(partial(np.savetxt, "/dev/null", samples))
    print(f"The normal, ns a sample: the library, in cache, {library:.2f}; raw {raw:.2f}; ", end="")
    print(f"CSV {csv:.1f}; numpy.savetxt {savetxt:.0f}")


def main(build: Path, counts: list[int]) -> None:
    rough = np.random.default_rng(1)
    x = np.linspace(0.01, 12, 1000)
    np.savetxt("table.csv", np.c_[x, rough.poisson(2e3 / (1 + (x - 5) ** 2) + 50)], delimiter=",")
    np.savetxt("weights.csv", rough.pareto(1.5, 10_000))
    interfaces: dict[str, Callable[[Feature, int], float | None]] = {
        "C++": partial(native, build / "bench/native_bench", "bulk"),
        "single": partial(native, build / "bench/native_bench", "single"),
        "C": partial(native, build / "bench/native_bench", "c"),
        "Fortran": partial(native, build / "bench/fortran_bench", "fortran"),
        "Python": python,
        **{form: partial(program, build / "drape", form) for form in ("npy", "raw", "csv")},
    }
    costs: dict[tuple[str, str], float] = {}
    for count in counts:
        print(
            f"\n{f'ns a sample, n={count:.0e}':22}" + "".join(f"{name:>10}" for name in interfaces)
        )
        for title, feature in FEATURES.items():
            print(f"{title:22}", end="")
            for name, timer in interfaces.items():
                # Set-up swamps the program's time for a small job, and says nothing of a large one.
                floor = costs.get((title, "C++"), 0) + (40 if name == "csv" else 0)
                known = floor if name in ("npy", "raw", "csv") else costs.get((title, name), 0)
                cost = timer(feature, count) if known * count < SLOWEST * 1e9 else None
                costs[title, name] = cost or known
                print(f"{cost:10.3g}" if cost else f"{'-':>10}", end="", flush=True)
            print()
    compare_program(build)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(folder, [int(float(n)) for n in sys.argv[2:]] or [100, 10**4, 10**6, 10**9])
