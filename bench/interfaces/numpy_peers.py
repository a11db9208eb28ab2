"""The Python package on one thread, beside NumPy and SciPy. Each call allocates its result."""

import math
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import sampling

import drape


class Normal:
    def pdf(self, x: float) -> float:
        return math.exp(-x * x / 2)


def seconds(call: Callable[[], Any]) -> float:
    """The median of several runs."""
    timer = timeit.Timer(call)
    number = timer.autorange()[0]
    return float(np.median(timer.repeat(5, number))) / number


def main() -> None:
    generator = np.random.default_rng(1)
    normal = drape.Sampler(lambda x: np.exp(-(x**2) / 2))
    inverse = sampling.NumericalInversePolynomial(Normal(), random_state=generator)
    gamma = drape.Sampler("x^(a-1) * exp(-x)", (0, None), parameters={"a": (1, 30)})
    weights = generator.exponential(size=1000)
    picks = drape.Sampler.from_weights(weights)
    alias = sampling.DiscreteAliasUrn(weights, random_state=generator)
    print(f"{'nanoseconds a sample':44}" + "".join(f"{n:>10.0e}" for n in SIZES))
    shapes = {n: generator.uniform(1, 30, n) for n in SIZES}
    calls: dict[str, Callable[[int], Any]] = {
        "normal: drape": lambda n: normal.sample(n, seed=1, threads=1),
        "normal: drape, rvs with a Generator": lambda n: normal.rvs(n, generator, threads=1),
        "normal: NumPy": generator.standard_normal,
        "normal: SciPy's NumericalInversePolynomial": inverse.rvs,
        "gamma with a shape each: drape": lambda n: gamma.sample(seed=1, threads=1, a=shapes[n]),
        "gamma with a shape each: NumPy": lambda n: generator.standard_gamma(shapes[n]),
        "1,000 weights: drape": lambda n: picks.sample(n, seed=1, threads=1),
        "1,000 weights: SciPy's DiscreteAliasUrn": alias.rvs,
    }
    for name, call in calls.items():
        times = (seconds(partial(call, n)) / n * 1e9 for n in SIZES)
        print(f"{name:44}" + "".join(f"{time:10.2f}" for time in times), flush=True)


SIZES = (100, 10**4, 10**6, 10**7)

if __name__ == "__main__":
    main()
