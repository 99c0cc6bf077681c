"""Peak memory. A child's peak starts from its parent's, so this test has a small process of its own."""

import resource
import unittest

from harness import CommandTest, np


class Memory(CommandTest):
    def test_a_million_small_systems_take_little_more_than_their_arrays(self):
        self.save("a.npy", np.broadcast_to([[4.0, 1, 0], [1, 3, 1], [0, 1, 2]], (1_000_000, 3, 3)))
        self.teamla("solve", "a.npy", "-o", "x.npy")
        peak_mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        self.assertLess(peak_mib, 170)  # A, B and X are 115
        np.testing.assert_allclose(np.load("x.npy"), 1, 1e-14)


unittest.main()
