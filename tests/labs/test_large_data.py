import tracemalloc

import numpy as np

from kkm_teach.derivation.judging import agreement
from kkm_teach.labs.meter import Meter
from kkm_teach.labs.ten_million import SHARES, towns
from kkm_teach.labs.tiles import MOST_PASSES, STARTS, thumbnail_run


def test_the_meter_sees_a_freed_array_and_not_one_held_before():
    with Meter() as outer:
        held = np.ones(2_000_000)
        with Meter() as inner:
            np.ones(1_000_000)
    assert 8 <= inner.megabytes < 9
    assert outer.megabytes >= held.nbytes / 1e6 + 8
    assert not tracemalloc.is_tracing()


def test_agreement_pairs_each_cluster_with_one_group():
    truth = np.array([0, 0, 0, 1])
    assert agreement(1 - truth, truth) == 1
    assert agreement(np.array([0, 0, 2, 1]), truth) == 0.75


def test_the_towns_are_stored_in_order_with_their_stated_shares():
    X, town, district = towns(1000)
    assert (X.shape, X.dtype) == ((1000, 64), np.float32)
    assert (np.diff(town) >= 0).all()
    assert np.allclose(np.bincount(district) / 1000, SHARES)


def test_every_thumbnail_run_fits_on_the_labs_axis():
    assert all(5 < len(thumbnail_run(start)) <= MOST_PASSES for start in STARTS)
