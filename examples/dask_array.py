"""Fills a Dask array chunk by chunk, in several processes. It equals the single call."""

from typing import Any

import dask.array as da
import numpy as np

import drape


def chunk(sampler: drape.Sampler, seed: int, block_info: Any = None) -> Any:
    ((start, stop),) = block_info[None]["array-location"]
    return sampler.sample(stop - start, seed=seed, offset=start, threads=1)


def lazy_samples(sampler: drape.Sampler, size: int, chunk_size: int, seed: int) -> Any:
    chunks = (tuple(min(chunk_size, size - start) for start in range(0, size, chunk_size)),)
    map_blocks: Any = da.map_blocks
    return map_blocks(chunk, sampler, seed, chunks=chunks, meta=np.empty(0))


if __name__ == "__main__":
    wiggle = drape.Sampler(lambda x: np.exp(-(x**4)) * np.sin(10 * x) ** 2)
    lazy = lazy_samples(wiggle, 1_000_000, 300_000, seed=1)
    samples = lazy.compute(scheduler="processes", num_workers=2)
    print("equals one call:", np.array_equal(samples, wiggle.sample(1_000_000, seed=1)))
