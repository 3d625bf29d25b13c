"""check_xgboost.py [CASE...]: XGBoost's training and prediction, against its CPU back end."""

import numpy as np
import xgboost

from cases import case, run_cases


@case
def training():
    # With fewer distinct values than bins, both devices consider the same splits.
    features = np.random.default_rng(0).integers(50, size=(5000, 8)).astype(np.float32)
    labels = features[:, 0] * features[:, 1] / 100 + np.sin(features[:, 2])

    def predict(device):
        data = xgboost.DMatrix(features, labels)
        return xgboost.train({"device": device, "max_depth": 4}, data, 10).predict(data)

    np.testing.assert_allclose(predict("cuda"), predict("cpu"), atol=1e-3)


if __name__ == "__main__":
    run_cases()
