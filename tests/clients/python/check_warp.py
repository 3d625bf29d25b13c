"""check_warp.py [CASE...]: NVIDIA Warp's kernels, gradients and tiles, against NumPy."""

import numpy as np
import warp as wp

from cases import case, run_cases


@wp.kernel
def sum_of_sines(x: wp.array[float], total: wp.array[float]):
    wp.atomic_add(total, 0, wp.sin(x[wp.tid()]))


@wp.kernel
def sum_rows(rows: wp.array2d[float], sums: wp.array[float]):
    wp.tile_store(sums, wp.tile_sum(wp.tile_load(rows[wp.tid()], shape=256)), offset=wp.tid())


@case
def gradients():
    values = np.linspace(0, 3, 1000, dtype=np.float32)
    x, total = wp.array(values, device="cuda", requires_grad=True), wp.zeros(1, device="cuda", requires_grad=True)
    with wp.Tape() as tape:
        wp.launch(sum_of_sines, len(values), [x, total], device="cuda")
    tape.backward(total)
    np.testing.assert_allclose(total.numpy()[0], np.sin(values).sum(), rtol=1e-5)
    np.testing.assert_allclose(x.grad.numpy(), np.cos(values), atol=1e-6)


@case
def tiles():
    rows = np.arange(8 * 256, dtype=np.float32).reshape(8, 256)
    sums = wp.zeros(8, device="cuda")
    wp.launch_tiled(sum_rows, dim=8, inputs=[wp.array(rows, device="cuda"), sums], block_dim=64, device="cuda")
    np.testing.assert_array_equal(sums.numpy(), rows.sum(axis=1))


if __name__ == "__main__":
    run_cases()
