"""Tables as people and programs save them read like clean ones, and doubtful ones are refused with their line."""

import csv
import gzip
import io
import unittest
from pathlib import Path

from harness import PRECISIONS, FormatTest, np, parse_array

CLEAN = "1.5,0,4\n-2e-3,0.1,1000\n"
VALUES = [[1.5, 0, 4], [-2e-3, 0.1, 1000]]
SPACED, TABBED = CLEAN.replace(",", " "), CLEAN.replace(",", "\t")
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(form, text=CLEAN):
    return "".join(form.format(line) + "\n" for line in text.splitlines())


class Reading(FormatTest):
    def test_separators_and_numbers(self):
        self.assert_all_read({
            "commas": CLEAN,
            "spaces": SPACED,
            "tabs": TABBED,
            "semicolons": CLEAN.replace(",", ";"),
            "bars": CLEAN.replace(",", " | "),
            "no-break spaces": CLEAN.replace(",", "\xa0"),
            "spaces and then tabs": "1.5 0 4\n-2e-3\t0.1 \t1000\n",
            "commas and tabs": CLEAN.replace(",", ",\t"),
            "padding": each_line("  {} ", CLEAN.replace(",", " , ")),
            "aligned": each_line("\t {} ", CLEAN.replace(",", "    ")),
            "decimal commas": EUROPEAN,
            "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
            "decimal commas and spaces": EUROPEAN.replace(";", " "),
            "decimal commas in quotes": '"1,5",0,4\n"-2,0E-03","0,1",1000\n',
            "spellings": "+1.50,0.,4D0\n\u22122E\u221203,.1,1.d+3\n",
        }, VALUES)

    def test_bytes_and_lines(self):
        self.assert_all_read({
            "byte-order mark": "\ufeff" + CLEAN,
            "CRLF": CLEAN.replace("\n", "\r\n"),
            "CR": CLEAN.replace("\n", "\r"),
            "CRLF converted twice": CLEAN.replace("\n", "\r\r\n"),
            "no last newline": CLEAN.rstrip(),
            "UTF-16": TABBED.replace("\n", "\r\n").encode("utf-16"),
            "big-endian UTF-16": ("\ufeff" + CLEAN.rstrip()).encode("utf-16-be"),
            "Latin-1": ("\xb5,\xb0C,caf\xe9\n" + CLEAN).encode("latin-1"),
            "gzip": gzip.compress(CLEAN.encode()),
            "empty rows": each_line('\n,,\n{}\n \t\n"","",""'),
            "trailing separators": each_line("{},,"),
            "a trailing tab": each_line("{}\t", TABBED),
            "a margin": each_line(";;{};", "a;b;c\n" + EUROPEAN),
        }, VALUES)

    def test_what_stands_around_the_numbers(self):
        self.assert_all_read({
            "header": "a,b,c\n" + CLEAN,
            "names with digits": "x1,x 2,2nd\n" + CLEAN,
            "names like signatures": "PK,BZh,MATLAB\n" + CLEAN,
            "quoted names": '"a, b","say ""c""","two\nlines"\n' + CLEAN,
            "names with spaces": "col 1  col 2  col 3\n" + SPACED,
            "title and units": "2024-03-01; run 7, final\n\na,b,c\n-,[s],(kg)\n" + CLEAN,
            "title alone": "Run 7,,\n" + CLEAN,
            "title of words": "Matrix A (2 x 3)\n" + SPACED,
            "comments": '# a "b\n% 1,2,3\n' + each_line("{} # why\n#7,8,9"),
            "Excel's first line": "\ufeffsep=;\r\n" + EUROPEAN,
            "MATLAB's display": "A =\n\n" + SPACED,
            "Octave": "# Created by Octave\n# name: A\n# type: matrix\n# rows: 2\n# columns: 3\n" + SPACED,
            "pandas": ",0,1,2\n0,1.5,0,4\n1,-2e-3,0.1,1000\n",
            "pandas twice": "Unnamed: 0,a,b,c\n0,1.5,0,4\n1,-2e-3,0.1,1000\n",
            "R": '"","V1","V2","V3"\n"7",1.5,0,4\n"3",-2e-3,0.1,1000\n',
            "labels": "\ta\tb\tc\n" + each_line("row x\t{}", EUROPEAN.replace(";", "\t")),
        }, VALUES)

    def test_one_column_or_row_is_a_vector(self):
        self.assert_all_read({
            "column": "0\n 1.5\n",
            "named": "Sample 1\n0\n1.5\n",
            "row": "0, 1.5\n",
            "declared": "sep=;\n0,0\n1,5\n",
            "quoted": '0\n"1,5"\n',
            "pandas": ",0\n0,0.0\n1,1.5\n",
        }, [0, 1.5])

    def test_what_settles_a_doubt(self):
        self.assert_all_read({"sep": "sep=,\n1,5\n2,5\n", "header": "a,b\n1,5\n2,5\n", "space": "1, 5\n2, 5\n"}, [[1, 5], [2, 5]])
        self.assert_all_read({"semicolons": "1,234;5\n", "another cell": "1,234\t5,0\n", "tabs": "1.234\t5\n"}, [[1.234, 5]])
        for square, det in ("1,2\n3,4\n", "-2\n"), ("0,1\n1,0\n", "-1\n"), ("2 2 2\n1 1 2\n1 2 2\n", "-2\n"):
            self.assertEqual(self.teamla("det", self.save("a.csv", square)).stdout, det)

    def test_values_that_are_not_finite_are_no_header(self):
        for word in "NaN", "nan", "-Inf", "INFINITY":
            run = self.teamla("inv", self.save("a.csv", f"{word},{word}\n1,2\n"), status=1)
            self.assertIn("row 1, column 1 is not finite", run.stderr)

    def test_real_writers(self):
        values = self.random.normal(size=(37, 5)) * 10.0 ** self.random.integers(-9, 9, 5)
        for delimiter in ", \t;":
            np.savetxt("t.gz", values, delimiter=delimiter, header="a, b\nc", footer="end")
            self.assert_reads(Path("t.gz").read_bytes(), values)
            text = io.StringIO()
            csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(["abcde", *values.tolist()])
            self.assert_reads(text.getvalue(), values)

    def test_standard_input(self):
        self.assert_same(parse_array(self.teamla("solve", self.save("i.npy", np.eye(2)), "-", input=CLEAN).stdout), VALUES)
        self.assertEqual(self.teamla("det", "-", input=self.teamla("inv", "-", input="2 0\n0 4").stdout).stdout, "0.125\n")
        self.assertIn("not both", self.teamla("solve", "-", "-", input="1", status=2).stderr)
        self.assertIn("-:2: ", self.teamla("det", "-", input="1 2\n3", status=2).stderr)


class Refusals(FormatTest):
    def test_bad_cells_and_rows(self):
        self.assert_all_refused("a.csv", [
            *((CLEAN.replace(cell, ""), f":{line}:", f"cell {number} is empty")
              for cell, line, number in [("1.5", 1, 1), ("4", 1, 3), ("-2e-3", 2, 1), ("0.1", 2, 2), ("1000", 2, 3)]),
            ('b\n""\n1\n2\n', ":2:", "cell 1 is empty"),
            ("1\t\t2\n3\t\t4\n", ":1:", "cell 2 is empty"),
            (",0,1\n3,4,5\n", ":1:", "cell 1 is empty"),
            ('"a\nb",c,d\r\n\r\n# e\r' + CLEAN + "1,2\n", ":7:", "ragged", "line 5"),
            (SPACED + "1 2 3 4\n", ":3:", "ragged"),
            (CLEAN + "total,1,2\n", ":3:", "'total'"),
            (CLEAN + '1,2,"3\n', ":3:", "quote"),
            ('"a,b,c\n' + CLEAN, ":1:", "quote"),
            (CLEAN.replace("0.1", "1e999"), ":2:", "too large"),
            ("a,b\n\n", "no row of numbers"),
            ("1,2\x00\n", "unknown format"),
            (CLEAN.encode("utf-16")[:-1], "UTF-16"),
            ("1 " * 4097, ":1:", "4096"),
        ])

    def test_a_faulty_first_row_is_no_header(self):
        words = "1.5x", "l.5", "ca. 1.5", "\uff11", "1..5", "$1.5", "\u20ac1.5", "15%", "(1.5)", "1+2k", "0x1", "NA", "#N/A", "#DIV/0!", "-"
        self.assert_all_refused("a.csv", [
            *((text.replace("1.5", word), ":1:", "not a decimal number") for word in words for text in (CLEAN, "1.5\n2\n")),
            ("a,b,c\nx,1,2\n" + CLEAN, ":2:", "'x'"),
            ("A = " + SPACED, ":1:", "'A'"),
            ("1.0e+03 *\n\n" + SPACED, ":1:", "'*'"),
            ("1.5:0,4\n1,2,3\n", ":1:", "'1.5:0'"),
        ])

    def test_marks_that_read_in_two_ways(self):
        self.assert_all_refused("a.csv", [
            ("b\n1,5\n2,5\n-3,25\n", ":2:", "'1,5' is ambiguous", "sep=;"),
            ("1,5\n2\n", ":2:", "ragged", "sep=;"),
            ("1,234.5\n2,345.5\n3,000\n", ":1:", "ambiguous"),
            ("1\t2\n3\t1,234\n", ":2:", "comma in '1,234' is ambiguous"),
            ('"1,234",2\n3,4\n', ":1:", "comma in '1,234' is ambiguous"),
            ("1;2\n3;1.234\n", ":2:", "point in '1.234' is ambiguous"),
            ("1,5;2\n3;1.234\n", ":2:", "different marks", "line 1"),
            ("a,b\n1,5,2,5\n", ":1:", "2 names for 4"),
            *((f"1\t{word}\n2\t3\n", ":1:", "not a decimal number") for word in ("1,234.5", "1.234,5", "1 234", "1'234")),
            ("1\xa0234\n2\u202f345\n", ":1:", "not a decimal number"),
        ])
        self.assert_refused(["solve", self.save("a.csv", "1;0\n0;1"), self.save("b.csv", "1,5\n2,5")], "b.csv:1:", "ambiguous")

    def test_headers_and_labels_that_pass_for_data(self):
        self.assert_all_refused("a.csv", [
            ("0,1\n1.5,2.5\n3.5,4.5\n", ":1:", "pandas"),
            ("     a    b\n0  1.5  2.5\n1  3.5  4.5\n2  5.5  6.5\n", ":1:", "labels"),
            (" a b\n5 1.5 2.5\n3 3.5 4.5\n", ":1:", "labels"),
            ('"V1"\n"7" 1.5\n"3" 2.5\n', ":1:", "labels"),
            ("name,a\nx,1\ny,2\n", ":2:", "'x'", "labels"),
            ("a,b,c\n1,2,\n3,4,\n", ":1:", "3 names for 2"),
        ])

    def test_other_formats_are_no_tables(self):
        entries = "3 3 3\n1 1 5\n2 2 6\n3 3 7\n"
        banner = "%%MatrixMarket matrix coordinate real general\n"
        damaged = banner.replace("Market", "Markt"), banner[2:], "# " + banner, banner.replace("%M", "% M"), "%\n" + banner
        self.assert_all_refused("a", [
            *((start + entries, "Matrix Market") for start in (*damaged, "")),
            ("# name: A\n# type: sparse matrix\n1 1 5\n", ":2:", "Octave"),
            ("# name: A\n1 2\n# name: B\n3 4\n", ":3:", "Octave"),
        ])


class Writing(FormatTest):
    def test_csv_reads_back_to_the_same_bits(self):
        self.save("i.npy", np.eye(3))
        for dtype, precision in PRECISIONS:
            for values in self.random.normal(size=(3, 5)) ** 9, [[0, 1], [2, 3], [4, 1e20]], [0, 1, 2]:
                values = np.array(values, dtype)
                self.teamla("solve", "i.npy", self.save("b.npy", values), "-o", "x.CSV", *precision)
                self.assert_same(np.loadtxt("x.CSV", dtype, delimiter=","), values)
                self.teamla("solve", "i.npy", "x.CSV", "-o", "x.npy", *precision)
                self.assert_same(np.load("x.npy"), values)


unittest.main()
