"""A tour of the Python package: stacks, failures, factors, mixed sizes and devices."""

import numpy as np

import teamla

a = np.random.default_rng(0).normal(size=(100_000, 4, 4))
x = teamla.linalg.solve(a, np.ones(4))  # as numpy.linalg, and several times faster
w, v = teamla.linalg.eigh(a @ a.mT)

assert np.allclose(a @ x[..., None], 1) and np.allclose(v * w[:, None] @ v.mT, a @ a.mT)

h = a[:100] + 1j * a[100:200]
energies, states = teamla.linalg.eigh(h + h.conj().mT)  # float64 and complex128

assert np.allclose(states * energies[:, None] @ states.conj().mT, h + h.conj().mT)

a[7] = 0
info = np.empty(len(a), np.int32)
x = teamla.linalg.solve(a, np.ones(4), info=info)
good = info == 0

assert np.flatnonzero(~good).tolist() == [7]

factor = teamla.LU(a[good])
y = factor.solve(np.ones(4))
sign, log = factor.slogdet()

assert np.array_equal(y, x[good]) and np.allclose(sign * np.exp(log), np.linalg.det(a[good]))

small, large = teamla.mixed.solve([2 * np.eye(3), 4 * np.eye(50)], [np.ones(3), np.ones((50, 2))])

assert (small == 1 / 2).all() and (large == 1 / 4).all()

with teamla.use_device("host") as device:
    z = factor.solve(np.ones(4))

assert np.array_equal(z, y)
print(f"All is as expected, on the default device and on {device.name}.")
