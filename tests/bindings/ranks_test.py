"""On three ranks, of which the first has no rows."""

import kernels
import numpy as np
import pytest
from mpi4py import MPI

comm = MPI.COMM_WORLD
whole = np.arange(10.0).reshape(5, 2)
own = slice(*[0, 0, 2, 5][comm.rank : comm.rank + 2])


def test_all_ranks_count():
    y, total = kernels.centre(whole[own], comm=comm)
    assert total == 45
    assert np.array_equal(y, (whole - whole.mean(0))[own])


def test_without_a_communicator_it_is_one_process():
    assert kernels.centre(whole)[1] == 45


@pytest.mark.parametrize("bad", [whole.astype("f4"), whole[0], "rows"])
def test_a_bad_argument_on_one_rank_raises_on_all(bad):
    with pytest.raises((TypeError, ValueError, RuntimeError), match="'x' must"):
        kernels.centre(bad if comm.rank == 1 else whole[own], comm=comm)
    assert kernels.centre(whole[own], comm=comm)[1] == 45


def test_a_bad_number_on_one_rank_raises_on_all():
    with pytest.raises((TypeError, RuntimeError), match="'k' must"):
        kernels.weigh(whole[own], None if comm.rank == 1 else 2, comm=comm)
    assert kernels.weigh(whole[own], 2, comm=comm) == 90


def test_bad_communicators():
    with pytest.raises(TypeError, match="communicator of mpi4py, not int"):
        kernels.centre(whole, comm=0)
    with pytest.raises(RuntimeError, match="MPI_COMM_NULL"):
        kernels.centre(whole, comm=MPI.COMM_NULL)
