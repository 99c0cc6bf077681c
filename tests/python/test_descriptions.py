"""The library's descriptions of its routines, against their declarations in teamla.h."""

import re
import unittest
from ctypes import CDLL, Structure, c_char_p, c_int, c_void_p
from pathlib import Path

from teamla import _native


class Parameter(Structure):
    _fields_ = (("name", c_char_p), ("shape", c_void_p * 2), ("traits", c_int * 4), ("functions", c_void_p * 2))


class Description(Structure):
    _fields_ = (("count", c_int), ("arguments", Parameter * 9), ("functions", c_void_p * 2))


library = CDLL(_native.__file__)  # and what that is linked to
library.teamla_describe.restype = Description

HEADER = re.sub(r"//.*", "", (Path(__file__).resolve().parents[2] / "include/teamla/teamla.h").read_text())
STRUCTS = {name: body for body, name in re.findall(r"typedef struct {([^}]*)} (\w+);", HEADER)}


def arrays_among(parameters):
    """Their names, with those of a struct's members as in f->piv."""
    for kind, name in re.findall(r"const (tla_\w+) \*(\w+)", parameters):
        if kind == "tla_array":
            yield name
        else:
            for members in re.findall(r"tla_array ([^;]*);", STRUCTS[kind]):
                yield from (f"{name}->{member}" for member in re.findall(r"\w+", members))


DECLARED = {
    name: [*arrays_among(parameters)]
    for name, parameters in re.findall(r"TLA_API tla_status (\w+)\(([^)]*tla_array[^)]*)\)", HEADER)
}


class Descriptions(unittest.TestCase):
    def test_each_routine_has_its_arrays_in_order(self):
        self.assertIn("tla_lu", DECLARED)
        for name, arrays in DECLARED.items():
            with self.subTest(name):
                description = library.teamla_describe(name.encode())
                self.assertEqual([a.name.decode() for a in description.arguments[: description.count]], arrays)

    def test_an_unknown_name_has_no_arrays(self):
        self.assertEqual(library.teamla_describe(b"tla_open").count, 0)


if __name__ == "__main__":
    unittest.main()
