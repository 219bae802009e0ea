import numpy as np
import pytest
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from graphdl.threads import map_blocks, thread_count


@pytest.mark.parametrize("length", [0, 1, 3, 10, 101])
@pytest.mark.parametrize("block_size", [1, 4, 200])
def test_blocks_cover_the_range_in_order(length, block_size):
    with threadpool_limits(2):
        blocks = map_blocks(np.arange(length).__getitem__, length, block_size)
    assert np.concatenate(blocks).tolist() == list(range(length))
    assert max(map(len, blocks)) <= block_size


def test_blas_is_serial_within_blocks_and_restored_after_a_failure():
    with threadpool_limits(2):
        assert map_blocks(lambda _: thread_count(), 4, 1) == [1] * 4
        with pytest.raises(ZeroDivisionError):
            map_blocks(lambda block: 1 / block.start, 4, 1)
        assert thread_count() == min(2, cpu_count())
