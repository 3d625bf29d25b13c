"""check_taichi.py [CASE...]: Taichi's dense and sparse fields, against NumPy."""

import numpy as np
import taichi as ti

from cases import case, run_cases


@case
def stencil():
    values = np.random.default_rng(0).integers(100, size=(64, 64), dtype=np.int32)
    old, new = ti.field(ti.i32, (64, 64)), ti.field(ti.i32, (64, 63))

    @ti.kernel
    def differences():
        print("a kernel that prints")
        for row, column in new:
            new[row, column] = old[row, column + 1] - old[row, column]

    old.from_numpy(values)
    differences()
    np.testing.assert_array_equal(new.to_numpy(), np.diff(values))


@case
def sparse_field():
    cells = ti.field(ti.i32)
    ti.root.pointer(ti.i, 64).dense(ti.i, 16).place(cells)

    @ti.kernel
    def count_active() -> ti.i32:
        for index in range(5):
            cells[100 * index] = 1
        count = 0
        for _ in cells:
            count += 1
        return count

    assert count_active() == 5 * 16


if __name__ == "__main__":
    run_cases(lambda: ti.init(arch=ti.cuda, enable_fallback=False, offline_cache=False))
