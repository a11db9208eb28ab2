import numpy as np

from drape import Sampler, Table


def test_a_grids_own_names_go_to_their_axes_in_any_order(program, tmp_path):
    values = np.array([[1.0, 2], [3, 4]])
    np.save(tmp_path / "g.npy", values)
    sampler = Sampler(Table.grid([[0, 10], [0, 20]], values), {"y": (8, 9), "x": (0, 1)})
    words = "--table g.npy --axis 0:10 --axis 0:20 --domain y=8:9 --domain x=0:1 -n 50 --seed 1"
    assert sampler.sample(50, seed=1).tobytes() == program(*words.split())
