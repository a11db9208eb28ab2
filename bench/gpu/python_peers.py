"""Times PyTorch's and CuPy's samplers on the GPU, by the method of gpu_bench and for its table."""

import statistics
from collections.abc import Callable

import cupy
import torch

COUNT = 2**28


def report(name: str, work: Callable[[], object]) -> None:
    work()
    times = []
    for _ in range(5):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        work()
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    print(f"{statistics.median(times) / 1e3} {name}", flush=True)


def time_type(name: str, dtype: str) -> None:
    def full(value: float) -> torch.Tensor:
        return torch.full((COUNT,), value, dtype=getattr(torch, dtype), device="cuda")

    gamma = torch.distributions.Gamma(full(5), full(1), validate_args=False)
    beta = torch.distributions.Beta(full(10), full(20), validate_args=False)
    report(f"PyTorch normal, {name}", full(0).normal_)
    report(f"PyTorch gamma, {name}", gamma.sample)
    report(f"PyTorch beta, {name}", beta.sample)
    shapes = torch.distributions.Gamma(full(0).uniform_(1, 30), full(1), validate_args=False)
    report(f"PyTorch gamma, a shape each, {name}", shapes.sample)
    report(f"CuPy normal, {name}", lambda: cupy.random.standard_normal(COUNT, dtype=dtype))
    report(f"CuPy gamma, {name}", lambda: cupy.random.gamma(5, size=COUNT, dtype=dtype))
    report(f"CuPy beta, {name}", lambda: cupy.random.beta(10, 20, size=COUNT, dtype=dtype))


if __name__ == "__main__":
    time_type("doubles", "float64")
    time_type("floats", "float32")
