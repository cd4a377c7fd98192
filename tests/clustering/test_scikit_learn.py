import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from kkm_teach import KernelKMeans
from kkm_teach.clustering import estimator

X, RINGS = make_circles(200, factor=0.3, noise=0.05, random_state=0)


@pytest.mark.filterwarnings("ignore:The kernel sees fewer distinct")
@parametrize_with_checks([KernelKMeans(), KernelKMeans(3, approximation="nystroem")])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_pipeline_grid_search_and_pickle():
    pipeline = make_pipeline(StandardScaler(), KernelKMeans(2, random_state=0))
    grid = {"kernelkmeans__kernel": ["linear", "rbf"]}
    search = GridSearchCV(pipeline, grid, scoring="adjusted_rand_score", cv=2).fit(X, RINGS)
    assert search.best_params_ == {"kernelkmeans__kernel": "rbf"} and search.best_score_ == 1
    assert np.array_equal(pickle.loads(pickle.dumps(search)).transform(X), search.transform(X))


def test_a_data_frames_columns_are_named_in_errors_and_in_output():
    frame = pd.DataFrame(X, columns=["bill", "wing"])
    model = KernelKMeans(2).set_output(transform="pandas").fit(frame)
    assert list(model.transform(frame)) == ["kernelkmeans0", "kernelkmeans1"]
    frame.loc[7, "wing"] = None
    with pytest.raises(ValueError, match=r"row 7, column 1 \('wing'\)"):
        model.fit(frame)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_clusters", 0),
        ("n_clusters", 2.5),
        ("kernel", "gauss"),
        ("gamma", -1),
        ("gamma", "scale"),
        ("degree", -1),
        ("degree", 1.5),
        ("coef0", np.nan),
        ("init", "best"),
        ("init", [0, 1]),
        ("init", [5] * 200),
        ("init", X[:2]),
        ("n_init", 0),
        ("max_iter", 0),
        ("algorithm", "elkan"),
        ("approximation", "exact"),
        ("n_components", 0),
        ("n_components", 10**6),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        KernelKMeans(**{"n_clusters": 2, name: value}).fit(X)


def test_the_docstring_example():
    failed, tried = doctest.testmod(estimator)
    assert tried and not failed
