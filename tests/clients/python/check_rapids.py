"""check_rapids.py [CASE...]: cuDF and cuML, against pandas and scikit-learn.

They bring NVIDIA's newest cuRAND, nvCOMP and CUB.
"""

import io

import cudf
import cuml
import numpy as np
import pandas
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from cases import case, run_cases


def make_table():
    random = np.random.default_rng(0)
    words = [f"word {number}" * 9 for number in random.integers(99, size=5000)]
    return pandas.DataFrame({"key": random.integers(50, size=5000), "x": random.random(5000), "word": words})


@case
def groups_and_joins():
    def compute(table):
        means = table.groupby("key").x.mean().reset_index()
        return table.merge(means, on="key").sort_values("x_x").x_y

    table = make_table()
    np.testing.assert_allclose(compute(cudf.from_pandas(table)).to_numpy(), compute(table))


@case
def parquet_with_zstandard():
    table = make_table()
    read = cudf.read_parquet(io.BytesIO(table.to_parquet(compression="zstd")))
    assert read.word.to_arrow().to_pylist() == list(table.word)


@case
def clusters_and_classes():
    points, labels = make_blobs(600, 8, centers=4, random_state=0)
    assert adjusted_rand_score(cuml.AgglomerativeClustering(n_clusters=4).fit_predict(points), labels) == 1
    np.testing.assert_array_equal(cuml.LogisticRegression().fit(points, labels).predict(points), labels)


if __name__ == "__main__":
    run_cases()
