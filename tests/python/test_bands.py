"""Tridiagonal and block-tridiagonal solves beside the dense ones: shapes, layouts, length and failures."""

import unittest
from itertools import product

import numpy as np
from numpy.linalg import LinAlgError
from support import LAYOUTS, STACKS, Case, InComplex, adjoint, peak_beside_results

import teamla
from teamla import scipy, solve_block_tridiagonal_spd, solve_tridiagonal


def diagonals_of(a):
    return [np.diagonal(a, offset, -2, -1) for offset in (-1, 0, 1)]


def dense_of_blocks(below, diagonal):
    *stack, count, p, _ = diagonal.shape
    a = np.zeros((*stack, count, p, count, p), np.result_type(below, diagonal))
    for at in range(count):
        a[..., at, :, at, :] = (diagonal[..., at, :, :] + adjoint(diagonal[..., at, :, :])) / 2
    for at in range(count - 1):
        a[..., at + 1, :, at, :], a[..., at, :, at + 1, :] = below[..., at, :, :], adjoint(below[..., at, :, :])
    return a.reshape(*stack, count * p, count * p)


def result_type(*arrays):
    return np.result_type(*(a.dtype.newbyteorder("=") if a.dtype.kind in "fc" else np.float64 for a in arrays))


class Solves(Case):
    def tridiagonal(self, *shape):
        """Rows swap in pairs."""
        n = shape[-1]
        heavy = 20 * np.eye(n)[np.minimum(np.arange(n) ^ 1, n - 1)]
        return np.tril(np.triu(self.drawn(self.random.integers, -3, 4, (*shape, n)), -1), 1) + heavy

    def test_tridiagonal_in_any_shape_layout_and_type(self):
        for _ in range(200):
            stack, n = self.pick(STACKS), self.pick([0, 1, 2, 3, 8, 33, 70])
            parts = [self.stored(part) for part in diagonals_of(self.tridiagonal(*stack, n))]
            a = np.zeros((*stack, n, n), complex)
            for part, offset in zip(parts, (-1, 0, 1)):
                at = np.arange(part.shape[-1])
                a[..., at + max(-offset, 0), at + max(offset, 0)] = part
            b = self.stored(self.sides(*self.pick([(n,), (*stack, n, 1), (*stack, n, 0), (2, *[1] * len(stack), n, 3)])))
            kind, expected = result_type(*parts, b), np.linalg.solve(a, b)
            self.assert_close(solve_tridiagonal(*parts, b), (expected if kind.kind == "c" else expected.real).astype(kind), 2000)

    def test_each_diagonal_broadcasts(self):
        below, diagonal, above, b = self.sides(2, 1, 5), self.sides(3, 6) + 40, self.sides(5), self.sides(6, 2)
        x = solve_tridiagonal(below, diagonal, above, b)
        for i, j in np.ndindex(2, 3):
            self.assert_same_bits(x[i, j], solve_tridiagonal(below[i, 0], diagonal[j], above, b))

    def test_a_vector_for_each_matrix(self):
        parts, b = diagonals_of(self.tridiagonal(2, 3, 5)), self.sides(2, 3, 5)
        self.assert_same_bits(solve_tridiagonal(*parts, b), solve_tridiagonal(*parts, b[..., None])[..., 0])

    def test_blocks_in_each_form_of_b(self):
        for stack, count, p in product([(), (7,), (2, 8)], [0, 1, 2, 5], [1, 3]):
            below, diagonal = self.blocks(*stack, count, p)
            a, n = dense_of_blocks(below, diagonal), count * p
            for outer, k in [((), ()), (stack, ()), ((), (4,)), (stack, (4,)), ((2, *stack), (4,))]:
                b = self.sides(*outer, n, *k)
                expected = np.linalg.solve(a, b) if k else np.linalg.solve(a, b[..., None])[..., 0]
                solved = expected.shape[: expected.ndim - 1 - len(k)]
                for rows in [(count, p), (n,)] if count > 1 else [(count, p)]:
                    with self.subTest(stack=stack, count=count, p=p, b=(*outer, *rows, *k)):
                        x = solve_block_tridiagonal_spd(below, diagonal, b.reshape((*outer, *rows, *k)))
                        self.assert_close(x, expected.reshape((*solved, *rows, *k)))

    def test_one_block_takes_rows_in_one_axis_too(self):
        for stack in [(), (1,), (3,)]:
            (below, diagonal), b = self.blocks(*stack, 1, 4), self.sides(*stack, 4, 2)
            self.assert_close(solve_block_tridiagonal_spd(below, diagonal, b), np.linalg.solve(dense_of_blocks(below, diagonal), b))

    def test_blocks_in_any_layout(self):
        (below, diagonal), b = self.blocks(2, 4, 3), self.sides(2, 4, 3, 2)
        expected = solve_block_tridiagonal_spd(below, diagonal, b)
        for layout in LAYOUTS:
            self.assert_same_bits(solve_block_tridiagonal_spd(*map(layout, (below, diagonal, b))), expected)
            if (out := layout(np.zeros_like(b))).flags.writeable:
                self.assertIs(solve_block_tridiagonal_spd(below, diagonal, b, out=out), out)
                self.assert_same_bits(out, expected)
        repeated = np.broadcast_to(below[0, 0], (3, 3, 3))
        self.assert_same_bits(*(solve_block_tridiagonal_spd(a, diagonal, b) for a in (repeated, repeated.copy())))

    def test_failures(self):
        parts, (below, diagonal), info = [*map(np.copy, diagonals_of(self.tridiagonal(3, 6)))], self.blocks(3, 3, 2), np.empty(3, np.int32)
        parts[0][1, 2] = parts[1][1, 2] = parts[2][1, 1] = 0  # a whole column
        parts[1][2, 0], diagonal[1, 1, 0, 0], diagonal[2, 0, 0, 0] = np.nan, -1, np.nan
        for solve, matrix, words in [(solve_tridiagonal, parts, "Singular"), (solve_block_tridiagonal_spd, (below, diagonal), "definite")]:
            b = np.ones((3, 6), self.double)
            with self.assertRaisesRegex(LinAlgError, words + r".*\[1\], and 1 more"):
                solve(*matrix, b, out=b)
            np.testing.assert_array_equal(b, 1)
            solve(*matrix, b, out=b, info=info)
            self.assertEqual((info.tolist(), np.isnan(b).sum(-1).tolist()), ([0, 3, 1], [0, 6, 6]))


class ComplexSolves(InComplex, Solves):
    pass


class Size(Case):
    def solve_along(self, grid, axis):
        n, lines, out = grid.shape[axis], np.moveaxis(grid, axis, -1), np.moveaxis(np.empty_like(grid), axis, -1)
        bands, varied = np.array([[-1.0], [3], [-1.5]]).repeat(n, 1), np.ones_like(lines)
        shared, own = (bands[2, :-1], bands[1], bands[0, 1:]), (-1.5 * varied[..., 1:], 3 * varied, -varied[..., 1:])
        expected = np.linalg.solve(3 * np.eye(n) - np.eye(n, k=1) - 1.5 * np.eye(n, k=-1), lines.mT).mT
        for call in [
            lambda: solve_tridiagonal(*shared, lines[..., None])[..., 0],
            lambda: solve_tridiagonal(*own, lines),
            lambda: scipy.solve_banded((1, 1), bands, lines[..., None], check_finite=False)[..., 0],
        ]:
            self.assert_close(x := call(), expected)
            self.assertEqual(x.strides, lines.strides)
            self.assertLess(peak_beside_results(call), grid.nbytes / 4)
        self.assertLess(peak_beside_results(lambda: solve_tridiagonal(*own, lines, out=out)[:0]), grid.nbytes / 4)
        self.assert_close(out, expected)

    def test_each_axis_of_a_grid_is_solved_where_it_lies(self):
        for axis in range(3):
            self.solve_along(self.sides(30, 40, 50), axis)

    def test_the_manuals_example(self):
        grid = np.ones((30, 40, 50))
        off, diagonal = np.full(39, -1.0), np.full(40, 3.0)
        lines = np.moveaxis(grid, 1, -1)[..., None]  # 30 x 50 right-hand sides, each of 40 x 1
        x = teamla.solve_tridiagonal(off, diagonal, off, lines)
        solved = np.moveaxis(x[..., 0], -1, 1)  # it lies in memory as the grid does
        self.assertTrue(solved.flags.c_contiguous)
        self.assert_close(3 * solved[:, 1:-1] - solved[:, 2:] - solved[:, :-2], grid[:, 1:-1])

    def test_a_long_system(self):
        n = 200_000
        x = self.sides(n)
        b = 4 * x + np.append(x[1:], 0) + np.append(0, x[:-1])
        ones, fours = np.broadcast_to(1.0, n), np.broadcast_to(4.0, n)
        below, diagonal = np.broadcast_to([[0.0, 1], [0, 0]], (n // 2 - 1, 2, 2)), np.broadcast_to([[4.0, 1], [1, 4]], (n // 2, 2, 2))
        self.assert_close(solve_tridiagonal(ones[1:], fours, ones[1:], b), x)
        self.assert_close(solve_block_tridiagonal_spd(below, diagonal, b), x)
        self.assert_close(scipy.solve_banded((1, 1), [ones, fours, ones], b), x)
        self.assert_close(scipy.solveh_banded([ones, fours], b), x)
        self.assert_close(scipy.cho_solve_banded((scipy.cholesky_banded([ones, fours]), False), b), x)


class Refusals(unittest.TestCase):
    def test_shapes(self):
        for solve, shapes, words in [
            (solve_tridiagonal, [3, 4, 4, 4], "above has 4 entries, but must have 3"),
            (solve_tridiagonal, [4, 4, 4, 4], "below must be one shorter than diagonal, but their lengths are 4 and 4"),
            (solve_tridiagonal, [3, (), 3, 4], "diagonal must have at least one"),
            (solve_tridiagonal, [3, 4, 3, ()], r"b has shape \(\)"),
            (solve_tridiagonal, [3, 4, 3, (5, 4)], r"must have \(4,\) or \(\.\.\., 4, k\).*b\[\.\.\., None\]"),
            (solve_tridiagonal, [3, (4, 4), 3, (4, 4)], "could hold vectors or matrices"),
            (solve_tridiagonal, [(2, 3), (5, 4), 3, 4], "do not broadcast"),
            (solve_block_tridiagonal_spd, [(4, 2), (6, 2), 6], "diagonal must have at least three"),
            (solve_block_tridiagonal_spd, [(2, 2), (3, 2, 2), 6], "below must have at least three"),
            (solve_block_tridiagonal_spd, [(3, 2, 2), (3, 2, 2), 6], "one shorter"),
            (solve_block_tridiagonal_spd, [(2, 3, 3), (3, 2, 2), 6], "diagonal has 2 rows in a block, but must have 3"),
            (solve_block_tridiagonal_spd, [(2, 2, 1), (3, 2, 1), 6], "square"),
            (solve_block_tridiagonal_spd, [(2, 2, 2), (3, 2, 2), (5, 3, 2)], r"\(\.\.\., 3, 2, k\).*one axis of 6"),
            (solve_block_tridiagonal_spd, [(1, 2, 2), (2, 2, 2, 2), (2, 2, 2)], "could hold vectors or matrices"),
        ]:
            with self.subTest(shapes), self.assertRaisesRegex(ValueError, words):
                solve(*map(np.ones, shapes))


if __name__ == "__main__":
    unittest.main()
