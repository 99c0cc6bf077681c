"""`teamla check` catches each fault of faulty_library.c, and blames nothing else. The argument is that program."""

import json
import os
import subprocess
import sys
import unittest

COMMAND = [sys.argv.pop(), "check", "lu_solve", "solve", "block_sum", "--quick", "--device", "host"]
SPOILED = {"solve", "block_sum"}


def run(*flags, **variables):
    return subprocess.run([*COMMAND, *flags], env={**os.environ, **variables}, capture_output=True, text=True, check=False)


class Faults(unittest.TestCase):
    def struck_cases(self, routines, status, **variables):
        result = run("--json", **variables)
        self.assertEqual(result.returncode, status, result.stderr)
        report = json.loads(result.stdout, parse_constant=self.fail)
        self.assertEqual(report["passed"], status == 0)
        struck = []
        (device,) = report["devices"]
        for case in device["float"]["cases"] + device["double"]["cases"]:
            if case["routine"] in routines and case["launch"] == "shared":
                struck.append(case)
            else:
                self.assertTrue(case["passed"] and case["identical"], case)
        self.assertEqual({case["routine"] for case in struck}, routines)
        self.assertEqual(report["failure_count"], len(struck) if status else 0)
        return struck

    def test_one_bit_fails_where_the_same_bits_are_promised(self):
        for case in self.struck_cases(SPOILED, 1, FAULT="bit"):
            self.assertEqual(case["failure"], "not the CPU back end's bits")
            self.assertTrue(0 < case["share_of_bound"] < 0.1, case)

    def test_one_bit_is_reported_but_passes_elsewhere(self):
        self.assertFalse(any(case["identical"] for case in self.struck_cases(SPOILED, 0, FAULT="bit", INEXACT="1")))

    def test_beyond_the_bound_fails_on_any_device(self):
        for case in self.struck_cases(SPOILED, 1, FAULT="far", INEXACT="1"):
            self.assertGreater(case["residual_ratio"], 30)
            self.assertIn("residual" if case["ill_conditioned"] else "beyond the bound", case["failure"])
            self.assertTrue(case["ill_conditioned"] or case["share_of_bound"] > 1, case)

    def test_nan_fails_on_any_device(self):
        for case in self.struck_cases(SPOILED, 1, FAULT="nan", INEXACT="1"):
            self.assertIsNone(case["residual_ratio"])

    def test_a_false_info(self):
        for case in self.struck_cases({"solve"}, 1, FAULT="info", INEXACT="1"):
            self.assertIn("reported as failed", case["failure"])

    def test_a_refusal_is_shown_and_is_no_failure(self):
        result = run(FAULT="refusal")
        self.assertEqual(result.returncode, 0)
        self.assertIn("skipped solve, shared launch", result.stdout)
        self.assertRegex(result.stdout, r"0 failed, [1-9]\d* were skipped")

    def test_an_error_is_shown_in_the_table(self):
        result = run(FAULT="error")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"FAILED solve, shared launch, n = \d+.*info")
        self.assertRegex(result.stdout, r"\n  solve .* FAILED\n")
        self.assertRegex(result.stdout, r"\n  lu_solve .* ok\n")


unittest.main()
