"""Complex matrices in the three formats, as other programs write them."""

import io
import unittest
from pathlib import Path

from harness import COMPLEX_PRECISIONS, FormatTest, np, parse_array

CLEAN = "1.5+2i,0-1i,4+0i\n0.001-200000i,0+2i,-3-0.25i\n"
VALUES = [[1.5 + 2j, -1j, 4], [1e-3 - 2e5j, 2j, -3 - 0.25j]]
PAIRS = "(1.5,2) (0,-1) (4,0)\n(0.001,-200000) (0,2) (-3,-0.25)\n"


def market(kind, body):
    return f"%%MatrixMarket {kind}\n" + body.replace(";", "\n")


class Tables(FormatTest):
    def test_spellings(self):
        spaced = "1.5 + 2i   0 - 1i   4 + 0i\n0.001 - 200000i   0 + 2i   -3 - 0.25i\n"
        self.assert_all_read({
            "MATLAB's writematrix": CLEAN,
            "MATLAB's display": "A =\n\n" + spaced,
            "Julia's writedlm": spaced.replace("   ", "\t").replace("i", "im"),
            "Julia in single precision": "1.5f0 + 2.0f0im,0.0f0 - 1.0f0im,4.0f0 + 0.0f0im\n1.0f-3 - 2.0f5im,0.0f0 + 2.0f0im,-3.0f0 - 0.25f0im\n",
            "pandas": ",0,1,2\n0,(1.5+2j),(-0-1j),(4+0j)\n1,(0.001-200000j),2j,(-3-0.25j)\n",
            "R's display": "1.5+ 2i 0- 1i 4+ 0i\n0.001-200000i 0+ 2i -3-0.25i\n",
            "R's write.csv2": '"";"a";"b";"c"\n"1";1,5+2i;0-1i;4+0i\n"2";0,001-2e+05i;0+2i;-3-0,25i\n',
            "SymPy": "1.5 + 2*I, -I, 4\n0.001 - 200000*I, 2*I, -3 - 0.25*I\n",
            "typed": "1.5+2J -i 4\n1e-3-2e+5I +2i -3-.25j\n",
            "a format with a plus": "(1.5+2j) (0+-1j) (4+0j)\n(0.001+-2e5j) (0+2j) (-3+-0.25j)\n",
            "padded between commas": "1.5 +2i, \u2212i, 4\n0.001 -200000i, 2i, ( -3 - 0.25i )\n",
            "Octave": "# name: A\n# type: complex matrix\n# rows: 2\n# columns: 3\n" + PAIRS,
            "pairs between commas": PAIRS.replace(" ", ","),
            "full-width parentheses": PAIRS.replace("(", "\uff08", 3).replace(")", "\uff09", 3),
            "Fortran": PAIRS.replace("(", "(  ").replace(",", ",  ").replace("0.001", "1.0D-3"),
        }, VALUES)

    def test_numpy_savetxt(self):
        values = self.random.normal(size=(7, 6)).view(complex) * 10.0 ** self.random.integers(-120, 120, 3)
        for delimiter in " ,\t;":
            for table in values, values[:, 0]:
                np.savetxt("t.txt", table, delimiter=delimiter)
                self.assert_reads(Path("t.txt").read_bytes(), table)

    def test_one_column(self):
        self.assert_all_read({
            "real at first": "3\n0.1-100i\n",
            "spaced": "z\n3 + 0i\n0.1 - 100i\n",
            "pairs": "(3,0)\n(0.1,-100)\n",
            "decimal commas": "sep=;\n3\n0,1-100i\n",
        }, [3, 0.1 - 100j])

    def test_letters_that_are_numbers(self):
        for text, values in [("0,-i\ni,0", [[0, -1j], [1j, 0]]), ("1 0\n0 j", [[1, 0], [0, 1j]]), ("i,0\n0,i", 1j * np.eye(2)),
                             ("1 -2i\n2i 1", [[1, -2j], [2j, 1]]), ("a b\n1 -i\n1 +i", [[1, -1j], [1, 1j]])]:
            with self.subTest(text):
                self.assert_reads(text, values)

    def test_letters_that_are_names(self):
        self.assert_all_read({header: f"{header}\n1.5,2\n3,4\n" for header in ("i,j", "re,im", "V,I", "J,J")}, [[1.5, 2], [3, 4]])
        self.assert_reads("I\n1.5\n3\n", [1.5, 3])
        self.assert_reads("V,I\n1,2i\n3+i,4\n", [[1, 2j], [3 + 1j, 4]])
        self.assert_reads(",i,j\ni,1.5,2\nj,3,4\n", [[1.5, 2], [3, 4]])

    def test_doubtful_tables(self):
        self.assert_all_refused("a.csv", [
            ("1 +2i\n3 -4i\n", ":1:", "ambiguous", "1-2i"),
            ("1. +2.j 3.-14.j\n5.+16.j 7.+18.j\n", ":2:", "ragged", "1-2i"),
            ("i,0,1\n0,1.5,2.5\n1,3.5,4.5\n", ":1:", "'i' may be a name"),
            ("I\n1+2i\n3\n", ":1:", "'I' may be a name"),
            ("i,i\n1.5,2\n", ":1:", "'i' may be a name"),
            ("1,5+2i\n2,5i\n3,5-1i\n", ":1:", "ambiguous", "sep=;"),
            ("2,5;(1,5)\n3;4\n", ":1:", "'(1,5)'", "(real,imaginary)"),
            ("1,5+2.5i;2\n3;4\n", ":1:", "different marks"),
        ])

    def test_bad_cells(self):
        words = "1+2", "2i+1", "1+2ii", "1+2+3i", "1i+2i", "(1+2i", "1--2i", "1+j2", "5 J", "1+*i", "1e+i", "1+" + "2" * 500 + "i"
        self.assert_all_refused("a.csv", [
            *((CLEAN.replace("0+2i", word), ":2:", f"'{word[:40]}' is not") for word in words),
            (CLEAN.replace("0+2i", "1+2e999i"), ":2:", "too large"),
        ])

    def test_parts_that_are_not_finite(self):
        for word in "(nan+nanj)", "1-Infi", "inf+2j", "1.0 + NaN*im":
            self.assertIn("row 1, column 1 is not finite", self.teamla("inv", self.save("a.csv", word), status=1).stderr)


class MatrixMarket(FormatTest):
    def test_layouts_and_symmetries(self):
        symmetric, hermitian = [[1 + 1j, 2 + 3j], [2 + 3j, 4]], [[1, 2 - 3j], [2 + 3j, 4]]
        skew = [[0, -2 - 3j], [2 + 3j, 0]]
        for kind, body, expected in [
            ("matrix array complex general", "2 2;1 0;2 3;2 -3;4 0", hermitian),
            ("matrix array complex symmetric", "2 2;1 1;2 3;4 0", symmetric),
            ("matrix array complex hermitian", "2 2;1 0;2 3;4 0", hermitian),
            ("matrix array complex skew-symmetric", "2 2;2 3", skew),
            ("matrix coordinate complex general", "2 1 2;2 1 1 2;2 1 .5 -1D0", [[0], [1.5 + 1j]]),
            ("matrix coordinate complex symmetric", "2 2 3;1 1 1 1;2 1 2 3;2 2 4 0", symmetric),
            ("matrix coordinate Complex Hermitian", "2 2 3;1 1 1 0;2 1 2 3;2 2 4 0", hermitian),
            ("matrix coordinate complex hermitian", "2 2 3;1 1 1 0;1 2 2 -3;2 2 4 0", hermitian),
            ("matrix coordinate complex skew-symmetric", "2 2 1;2 1 2 3", skew),
            ("vector coordinate complex general", "2 1;2 1 2", [0, 1 + 2j]),
            ("vector array complex general", "2;1 0;2 0", [1 + 0j, 2]),
        ]:
            with self.subTest(kind, body=body):
                self.assert_reads(market(kind, body), expected)

    def test_bad_files(self):
        self.assert_all_refused("a.mtx", [
            (market("matrix coordinate complex general", "1 1 1;1 1 5"), ":3:", "'row column real imaginary'"),
            (market("matrix array complex general", "1 1;1+2i"), ":3:", "'real imaginary'"),
            (market("matrix array real general", "1 1;1 2"), ":3:", "too many"),
            (market("matrix array complex hermitian", "1 1;1 0.01"), ":3:", "real diagonal"),
            (market("matrix coordinate complex skew-symmetric", "1 1 1;1 1 0 1"), ":3:", "zeros on its diagonal"),
        ])


class NumPy(FormatTest):
    def test_types_and_orders(self):
        values = self.random.normal(size=(700, 3, 4)).view(complex)
        for dtype in "<c8", ">c8", "<c16", ">c16":
            for order in "CF":
                with self.subTest(dtype, order=order):
                    file = io.BytesIO()
                    np.save(file, values.astype(dtype, order))
                    self.assert_reads(file.getvalue(), values.astype(dtype))
        self.assert_refused(["det", self.save("a", file.getvalue()[:-8])], "truncated")


class Writing(FormatTest):
    def test_each_format_reads_back_to_the_same_bits(self):
        readers = {"x.csv": lambda name: np.loadtxt(name, complex, delimiter=","), "x.npy": np.load,
                   "x.mtx": lambda name: parse_array(Path(name).read_text())}
        self.save("i.npy", np.eye(3))
        for dtype, precision in COMPLEX_PRECISIONS:
            for values in (self.random.normal(size=(3, 4)) ** 9).view(complex), [[0, 1j], [2, 3], [4, 5]]:
                values = np.array(values, dtype)
                for name, read in readers.items():
                    self.teamla("solve", "i.npy", self.save("b.npy", values), "-o", name, *precision)
                    self.assert_same(read(name).astype(dtype), values)
                    self.teamla("solve", "i.npy", name, "-o", "y.npy", *precision)
                    self.assertEqual(np.load("y.npy").dtype, dtype)
                    self.assert_same(np.load("y.npy"), values)


unittest.main()
