import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import special

from drape import Sampler, Table

HERE = Path(__file__).parent


def samplers():
    """One of each kind of thing that a pickle holds. stored/format-1.pickle has these."""
    table = Table([0, 1, 4], [1, 3, 2], "log-y")
    return [
        Sampler("a*x", (0, 1), log=True, constants={"a": 2}, proposal="uniform(0,1)", bound=9),
        Sampler(
            lambda x, y: table(x) * np.exp(-np.sum(abs(y - np.arange(3)))), [(0, 4), (None, None)]
        ),
        Sampler("x^k", (0, "k"), parameters={"k": (1, 2)}),
        Sampler(Table.histogram([[1, 2]], [[0, 1], [0, 1, 5]], meaning="counts")),
        Sampler("dpois(x, 3)", integer=True),
        Sampler.from_weights([1, 0, 2], [0.5, 6, 7]),
        Sampler(special.i0e, proposal=Sampler("1", (0, 2))),
    ]


def draw(sampler):
    return sampler.sample(99, seed=1, **dict.fromkeys(sampler.parameters, 1.5))


def test_a_pickle_gives_the_same_samples():
    for sampler in samplers():
        assert np.array_equal(draw(pickle.loads(pickle.dumps(sampler))), draw(sampler))


def test_a_table_of_steps_keeps_its_jumps():
    sampler = Sampler(Table([0, 1, 1, 2], [1, 2, 3, 4], "step"))
    assert np.array_equal(draw(pickle.loads(pickle.dumps(sampler))), draw(sampler))


def test_a_pickle_does_not_see_later_changes_to_arrays():
    weights = np.array([1.0, 2.0])
    sampler = Sampler.from_weights(weights)
    weights[0] = 9
    assert np.array_equal(draw(pickle.loads(pickle.dumps(sampler))), draw(sampler))


@pytest.mark.filterwarnings("ignore:this sampler was pickled")
def test_stored_pickles_open_whole():
    stored = pickle.loads((HERE / "stored/format-1.pickle").read_bytes())
    for old, new in zip(stored, samplers(), strict=True):
        assert np.array_equal(draw(old), draw(new))


def test_another_plan_is_told_of():
    sampler = Sampler("x", (0, 1))
    changed = pickle.dumps(sampler).replace(sampler.fingerprint.encode(), b"0" * 32)
    with pytest.warns(RuntimeWarning, match="other samples"):
        pickle.loads(changed)


def test_the_dask_example_equals_one_call():
    example = HERE.parents[1] / "examples/dask_array.py"
    done = subprocess.run([sys.executable, example], capture_output=True, check=True, text=True)
    assert "equals one call: True" in done.stdout
