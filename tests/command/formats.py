"""Files as users save them read like clean ones, and bad ones are refused with their name and line."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import unittest
from pathlib import Path

from harness import FormatTest, np, parse_array

COORDINATE = "%%MatrixMarket matrix coordinate real general\n"
ARRAY = "%%MatrixMarket matrix array real general\n"
CLEAN = COORDINATE + "2 3 4\n1 1 1.5\n2 1 -2e-3\n1 3 4\n2 2 0.1\n"
VALUES = [[1.5, 0, 4], [-2e-3, 0.1, 0]]


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def npy_with_header(header, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


def npy_claiming(shape):
    return npy_with_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}", bytes(64))


class MatrixMarket(FormatTest):
    def test_untidy_files_read_like_the_clean_one(self):
        variants = {
            "clean": CLEAN,
            "byte-order mark": "\ufeff" + CLEAN,
            "CRLF": CLEAN.replace("\n", "\r\n"),
            "upper case": CLEAN.upper(),
            "lower case": CLEAN.lower(),
            "tabs": CLEAN.replace(" ", "\t"),
            "no-break spaces": CLEAN.replace(" ", "\xa0"),
            "padding": CLEAN.replace(" ", "   ").replace("\n", " \n "),
            "blank lines": "\n" + CLEAN.replace("\n", "\n\n \t\n"),
            "comments": CLEAN.replace("\n", "\n% caf\xe9, 1 2 3\n").encode("latin-1"),
            "long comment": CLEAN.replace("\n", "\n%" + "x" * 100000 + "\n", 1),
            "trailing comment": CLEAN.replace("1.5", "1.5 % the first"),
            "Fortran": CLEAN.replace("e-3", ".0D-03").replace("1.5", "+.15d+1"),
            "CRLF converted twice": CLEAN.replace("\n", "\r\r\n"),
            "repeats": CLEAN.replace("3 4\n1 1 1.5", "3 6\n1 1 1\n1 1 2\n1 1 -1.5"),
            "no last newline": CLEAN.rstrip(),
            "array": ARRAY + "2 3\n1.5\n-2e-3\n0\n0.1\n4\n0\n",
        }
        for name, content in variants.items():
            with self.subTest(name):
                self.assert_reads(content, VALUES)

    def test_fields_and_symmetries(self):
        symmetric, skew = [[1, 2, 3], [2, 4, 5], [3, 5, 6]], [[0, -1, -2], [1, 0, -3], [2, 3, 0]]
        for kind, body, expected in [
            ("array integer symmetric", "3 3;1;2;3;4;5;6", symmetric),
            ("array real skew-symmetric", "3 3;1;2;3", skew),
            ("array real skew-symmetric", "1 1", [[0]]),
            ("coordinate real symmetric", "3 3 6;1 1 1;2 1 2;3 1 3;2 2 4;3 2 5;3 3 6", symmetric),
            ("coordinate real symmetric", "3 3 6;1 1 1;1 2 2;1 3 3;2 2 4;2 3 5;3 3 6", symmetric),
            ("coordinate integer skew-symmetric", "3 3 3;2 1 1;3 1 2;3 2 3", skew),
            ("array real hermitian", "3 3;1;2;3;4;5;6", symmetric),
            ("coordinate real hermitian", "2 2 1;2 1 7", [[0, 7], [7, 0]]),
            ("coordinate pattern general", "2 2 2;1 2;2 2", [[0, 1], [0, 1]]),
            ("coordinate pattern symmetric", "2 2 2;2 1;1 1", [[1, 1], [1, 0]]),
            ("coordinate real general", "2 1 0", [[0], [0]]),
        ]:
            with self.subTest(kind=kind, body=body):
                self.assert_reads(f"%%MatrixMarket matrix {kind};{body};".replace(";", "\n"), expected)

    def test_vectors(self):
        for kind, body, expected in [
            ("array real", "3;1;0;2.5", [1, 0, 2.5]),
            ("array real", "3 1;1;0;2.5", [[1], [0], [2.5]]),
            ("coordinate real", "3 2;3 2.5;1 1", [1, 0, 2.5]),
            ("coordinate real", "3;1 1;2 0;3 2.5", [1, 0, 2.5]),
            ("coordinate real", "3 1 2;3 1 2.5;1 1 1", [[1], [0], [2.5]]),
            ("coordinate pattern", "3 1;2", [0, 1, 0]),
        ]:
            with self.subTest(kind=kind, body=body):
                self.assert_reads(f"%%MatrixMarket vector {kind} general;{body};".replace(";", "\n"), expected)

    def test_fortran_exponents_without_a_letter(self):
        self.assert_reads(ARRAY + "4 1\n0.1-100\n-0.25+300\n.5-310\n1.D-100\n", [[0.1e-100], [-0.25e300], [0.5e-310], [1e-100]])

    def test_a_pipe(self):
        run = self.teamla("solve", self.save("i.npy", np.eye(2)), "/dev/stdin", input=CLEAN)
        self.assert_same(parse_array(run.stdout), VALUES)

    def test_no_digit_is_lost(self):
        self.save("one.npy", [[1.0]])
        for dtype, bits, options in [(np.float64, np.uint64, []), (np.float32, np.uint32, ["--float"])]:
            info = np.finfo(dtype)
            values = self.random.integers(np.iinfo(bits).max, size=2000, dtype=bits).view(dtype)
            edges = np.array([info.max, info.tiny, info.tiny * info.eps, -0.0], dtype)
            values = np.append(values[np.isfinite(values)], edges)[None]
            options.append("--no-refine")  # a correction of +0 would cost -0 its sign
            self.teamla("solve", "one.npy", self.save("b.npy", values), "-o", "x.mtx", *options)
            self.teamla("solve", "one.npy", "x.mtx", "-o", "x.npy", *options)
            listed = self.report("solve", "one.npy", "b.npy", *options)["x"]
            for copy in np.load("x.npy"), parse_array(Path("x.mtx").read_text()), np.array(listed):
                self.assertEqual(copy.astype(dtype).tobytes(), values.tobytes())

    def test_bad_files(self):
        symmetric = COORDINATE.replace("general", "symmetric")
        self.assert_all_refused("a.mtx", [
            ("", "empty"),
            (CLEAN.encode("utf-16"), "UTF-16"),
            (CLEAN.replace("\n", "\r"), ":1:", "CR alone"),
            (CLEAN.replace("\n", "\r").replace("\r", "\n%\r", 1), ":2:", "CR alone"),
            (CLEAN.replace("real", "quaternion"), ":1:", "quaternion"),
            (CLEAN.replace("general", "banded"), ":1:", "banded"),
            (COORDINATE.replace("matrix", "vector") + "2 1\n1 1 5\n", ":3:", "'row value'"),
            (CLEAN.replace("coordinate", "sparse"), ":1:", "sparse"),
            (ARRAY.replace("real", "pattern") + "1 1\n", ":1:", "coordinate"),
            (COORDINATE, ":1:", "truncated"),
            (CLEAN[: CLEAN.rindex("2 2")], ":5:", "truncated", "3 of 4"),
            (CLEAN[: CLEAN.rindex(" 0.1")], ":6:", "too few"),
            (CLEAN + "1 2 7\n", ":7:", "more follows"),
            (CLEAN.replace("1.5", "1,5"), ":3:", "'1,5'", "comma"),
            (CLEAN.replace("1.5", "1.5 2.5"), ":3:", "too many"),
            (CLEAN.replace("1.5", "1.5kg"), ":3:", "'1.5kg'"),
            (CLEAN.replace("1.5", "0x1D"), ":3:", "'0x1D'"),
            (CLEAN.replace("1.5", "\x1b[2J"), ":3:", "'?[2J'"),
            (CLEAN.replace("1.5", "1\x005"), ":3:", "NUL"),
            (CLEAN.replace("1.5", "1e999"), ":3:", "too large"),
            (CLEAN.replace("1.5", "0.1+999"), ":3:", "too large"),
            (CLEAN.replace("1.5", "1e-999"), ":3:", "too small"),
            *((CLEAN.replace("1.5", word), ":3:", f"'{word}'") for word in ("2020-100", "1.5-3", "1.e1-100", "1.-1e1", "1D")),
            (CLEAN.replace("real", "integer"), ":3:", "not an integer"),
            (CLEAN.replace("2 1 -", "3 1 -"), ":4:", "row 3 is out of range"),
            (CLEAN.replace("2 1 -", "2 0 -"), ":4:", "column 0 is out of range"),
            (CLEAN.replace("2 1 -", "2 1.0 -"), ":4:", "'1.0'"),
            (COORDINATE + "-2 2 0\n", ":2:", "'-2'"),
            (symmetric + "2 3 0\n", ":2:", "square"),
            (symmetric + "2 2 2\n2 1 5\n1 2 5\n", ":4:", "both sides"),
            (symmetric.replace("symmetric", "skew-symmetric") + "2 2 1\n1 1 5\n", ":3:", "diagonal"),
            (ARRAY + "2 2\n1 2\n3 4\n", ":3:", "one value"),
        ])

    def test_huge_sizes(self):
        self.assert_all_refused("a.mtx", [
            (COORDINATE + "4097 4097 0\n", ":2:", "4096"),
            (COORDINATE + "99999999999999 4 0\n", ":2:", "memory"),
            (COORDINATE + "99999999999999999999999 0 0\n", ":2:", "memory"),
            (COORDINATE + "2 2 99999999999999999999999\n", ":2:", "truncated"),
            (ARRAY + "4000 4000\n1\n", ":2:", "truncated"),
        ])


class NumPy(FormatTest):
    def test_types_in_either_byte_order(self):
        for name in "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8".split():
            info = np.finfo(name) if name[0] == "f" else np.iinfo(name)
            small = info.tiny / 4 if name[0] == "f" else 0
            for order in "<>":
                with self.subTest(order + name):
                    values = np.array([[info.min, info.max, small, 1, 100]], order + name)
                    self.assert_reads(npy(values), values)
        self.assert_reads(npy(np.array([True, False])), [1, 0])

    def test_versions_dimensions_and_orders(self):
        for version in (1, 0), (2, 0), (3, 0):
            for shape in (5,), (3, 4), (2, 3, 5), (1, 3, 1), (7, 31, 29), (2, 3, 4, 5), (2, 1) * 3 + (1,) * 24 + (3, 2):
                for order in "CF":
                    with self.subTest(version=version, shape=shape, order=order):
                        values = np.array(self.random.normal(size=shape), order=order)
                        self.assert_reads(npy(values, version), values)

    def test_headers_of_other_writers(self):
        header = '{"shape":(2L,1L),"fortran_order":False,"descr":"<f8"}'
        self.assert_reads(npy_with_header(header, struct.pack("<2d", 3, 4)), [[3], [4]])

    def test_other_spellings_of_types(self):
        names = "float64 double float32 single float16 half int64 int32 int16 int8 uint64 uint32 uint16 uint8 bool"
        for name in names.split() + [order + letter for order in "<>" for letter in "dfeqihbQIHB?"]:
            with self.subTest(name):
                values = np.array([-3, 0, 100]).astype(name)
                header = f"{{'descr': '{name}', 'fortran_order': False, 'shape': (3,)}}"
                self.assert_reads(npy_with_header(header, values.tobytes()), values)

    def test_output_starts_its_values_aligned(self):
        for leading in range(0, 31):
            self.result("inv", np.eye(3).reshape((1,) * leading + (3, 3)))
            self.assertEqual((Path("out.npy").stat().st_size - 9 * 8) % 64, 0)

    def test_bad_files(self):
        good = npy(np.eye(2))
        archive = io.BytesIO()
        np.savez(archive, np.eye(2))
        self.assert_all_refused("a.npy", [
            *((good[:length], "truncated") for length in (3, 9, 40, 128, len(good) - 1)),
            (good + good, "more follows"),
            (good.replace(b"NUMPY\x01", b"NUMPY\x04"), "version 4"),
            (good.replace(b"NUMPY", b"LUMPY"), "unknown format"),
            (archive.getvalue(), ".npz", "unzip"),
            (good.replace(b"shape", b"shope"), "malformed"),
            (npy_with_header("{'descr': '<f8', 'shape': (1,)}", bytes(8)), "malformed"),
            (npy_with_header("{'descr': '<c32', 'fortran_order': False, 'shape': (1,)}", bytes(32)), "'<c32'", "complex128"),
            (npy(np.array([["a"]])), "'<U1'"),
            (npy(np.array([[None]])), "'|O'"),
            (npy(np.zeros(2, [("x", "f8")])), "structured"),
            (npy(np.array(1.0)), "scalar"),
            (npy_claiming((1,) * 65), "64 dimensions"),
            (npy_claiming((-2, 2)), "malformed"),
        ])

    def test_huge_sizes(self):
        self.assert_all_refused("a.npy", [
            (npy_claiming((4000, 4000)), "truncated"),
            (npy_claiming((2**62, 4, 4)), "memory"),
            (npy_claiming((2**32, 2**32, 1, 1)), "memory"),
            (npy_claiming((2**62,) * 30 + (0, 1, 1)), "memory"),
            (npy_claiming((10**30, 0, 0)), "memory"),
            (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "length"),
        ])


class Compression(FormatTest):
    def test_gzip(self):
        large = self.random.normal(size=(300, 70))
        self.assert_reads(gzip.compress(CLEAN.encode()), VALUES)
        self.assert_reads(gzip.compress(CLEAN[:60].encode()) + gzip.compress(CLEAN[60:].encode()), VALUES)
        for values in large, np.zeros((3, 300_000)):
            self.assert_reads(gzip.compress(npy(values)), values)

    def test_damaged_gzip(self):
        for content in (ARRAY + "1 300\n" + "0.5\n" * 300).encode(), npy(self.random.normal(size=(100, 100))):
            good = gzip.compress(content)
            wrong_checksum = good[:-8] + bytes([good[-8] ^ 1]) + good[-7:]
            self.assert_all_refused("a.gz", [
                *((good[:length], "gzip file is truncated") for length in (2, 20, len(good) // 2, len(good) - 1)),
                (wrong_checksum, "gzip file is damaged"),
            ])
        self.assert_all_refused("a.gz", [(gzip.compress(npy_claiming((4000, 4000))), "truncated")])

    def test_other_containers_are_named(self):
        text, archives = CLEAN.encode(), []
        for form in tarfile.GNU_FORMAT, tarfile.PAX_FORMAT:
            with tarfile.open("a.tar.gz", "w:gz", format=form) as archive:
                archive.add(self.save("a.mtx", CLEAN))
            archives.append((Path("a.tar.gz").read_bytes(), "tar archive"))
        self.assert_all_refused("a", [
            *archives,
            (bz2.compress(text), "bzip2"),
            (lzma.compress(text), "xz"),
            (gzip.compress(gzip.compress(text)), "twice"),
        ])


unittest.main()
