"""check_tensorflow.py [CASE...]: training with Keras, against TensorFlow's CPU back end."""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from cases import case, run_cases


def compare_training(shape, make_layers, uses_xla):
    random = np.random.default_rng(0)
    samples, labels = random.standard_normal((32, *shape), np.float32), random.integers(3, size=32)
    weights, losses = None, []
    for device in ("CPU", "GPU"):
        with tf.device(device):
            model = keras.Sequential([keras.Input(shape), *make_layers(), layers.Flatten(), layers.Dense(3)])
            weights = weights or model.get_weights()
            model.set_weights(weights)
            assert device in model.weights[0].value.device
            loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
            model.compile("adam", loss, jit_compile=uses_xla and device == "GPU")
            losses.append(model.fit(samples, labels, 16, 3, verbose=0, shuffle=False).history["loss"])
    np.testing.assert_allclose(*losses, rtol=1e-4)


@case
def convolutions():
    for uses_xla in (False, True):
        compare_training(
            (16, 16, 3), lambda: [layers.Conv2D(8, 3), layers.BatchNormalization(), layers.MaxPool2D()], uses_xla
        )


@case
def recurrent_layers():
    compare_training((12, 16), lambda: [layers.LSTM(8, return_sequences=True), layers.GRU(8)], uses_xla=False)


if __name__ == "__main__":
    run_cases()
