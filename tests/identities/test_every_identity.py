from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kkm_teach.derivation.example import BEST, POINTS
from kkm_teach.identities import IdentityError, all_identities, check
from kkm_teach.identities.audit import SAMPLES, audit
from kkm_teach.identities.sample import ConditionNotMet
from kkm_teach.kernels import Gaussian, Linear, Polynomial

every_identity = pytest.mark.parametrize("identity", all_identities(), ids=lambda i: i.name)
kernels = st.sampled_from([Linear(), Polynomial(2), Polynomial(3, 0.5), Gaussian(1), Gaussian(3)])


@every_identity
def test_holds_on_the_standard_samples_and_is_proved(identity):
    assert audit(identity).passed


@every_identity
@settings(max_examples=12)
@given(st.integers(0, 2**32 - 1), kernels, st.integers(5, 9), st.integers(1, 3), st.integers(2, 3))
def test_holds_on_random_samples_and_kernels(identity, seed, kernel, n, m, N):
    rng = np.random.default_rng(seed)
    X, labels = rng.normal(size=(n, m)), rng.permutation(np.arange(n) % N)
    assert check(identity.name, X, kernel, labels, seed=seed).passed


@every_identity
def test_a_wrong_formula_is_caught(identity):
    with pytest.raises(IdentityError, match="false"):
        for seed in range(len(SAMPLES)):
            check(identity.name, formula=identity.wrong_formula, seed=seed)


def awkward_data():
    rng = np.random.default_rng(0)
    yield POINTS, Linear(), BEST
    yield [0, 1, 2, 4], None, None
    yield rng.normal(size=(60, 9)), Gaussian(3), rng.choice(list("abc"), 60)
    yield rng.normal(size=(30, 3)) * [1, 50, 1000] + 4000, None, None
    yield rng.normal(size=(12, 2)) * 1e-4, None, None
    yield [[0, 0], [0, 0], [1, 1], [1, 1], [3, 0]], Gaussian(1), [0, 0, 1, 1, 2]
    yield rng.normal(size=(5, 2)), Polynomial(2), [0] * 5
    yield rng.normal(size=(3, 2)), None, [0, 1, 2]
    yield np.ones((4, 2)), None, None


@every_identity
@pytest.mark.filterwarnings("error")
def test_a_learners_data_passes_or_is_told_which_condition_it_breaks(identity):
    passed = 0
    for data in awkward_data():
        with suppress(ConditionNotMet):
            passed += check(identity.name, *data).passed
    assert passed >= 3


@pytest.mark.parametrize("identity", [i for i in all_identities() if i.proof], ids=lambda i: i.name)
def test_a_proof_of_a_false_equation_is_rejected(identity):
    left, right = next(iter(identity.proof.equations()))
    assert not replace(identity.proof, equations=lambda: [(left, 2 * right + 1)]).verify()
