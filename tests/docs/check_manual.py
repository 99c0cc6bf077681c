"""Keeps the manual true to the code. Usage: check_manual.py C_COMPILER [OPTION...]"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}
HEADERS = "#include <teamla/teamla.h>\n#include <teamla/kernel.h>\n#define __global\n#define __local\n"
COMPILER = sys.argv[1:]


def compile_c(source, *options):
    command = [*COMPILER, "-std=c11", f"-I{ROOT}/include", *options, "-x", "c", "-"]
    return subprocess.run(command, input=HEADERS + source, capture_output=True, encoding="utf-8")


def text_of(*folders):
    files = (file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file())
    return "\n".join(file.read_text(encoding="utf-8", errors="replace") for file in files if file.suffix != ".md")


def unindented(text):
    return "\n" + "".join(line.strip() + "\n" for line in text.splitlines())


class Manual(unittest.TestCase):
    def test_each_snippet_is_from_a_program_or_compiles(self):
        programs = unindented(text_of("docs/examples", "tests"))
        for page, text in PAGES.items():
            with self.subTest(page.name):
                own = ""
                for language, code in re.findall(r"^```(c|cpp|cmake|python)\n(.*?)^```", text, re.M | re.S):
                    if unindented(code) not in programs:
                        self.assertEqual(language, "c", f"no example or test has:\n{code}")
                        own += code
                if own:  # a prototype that differs from the header's is an error
                    result = compile_c(own, "-fsyntax-only", "-Werror")
                    self.assertEqual(result.returncode, 0, result.stderr)

    def test_each_name_exists(self):
        name = re.compile(r"\b(?:tla_[a-z0-9_]*[a-z0-9]|TLA_[A-Z0-9_]*[A-Z0-9])\b")
        known = set(name.findall(compile_c("", "-E").stdout + text_of("include", "kernels", "host")))
        for page, text in PAGES.items():
            with self.subTest(page.name):
                self.assertEqual(set(name.findall(text)) - known, set())

    def test_each_team_routine_is_described(self):
        routines = re.findall(r"void TLA\((team_\w+)\)", "".join(p.read_text() for p in ROOT.glob("kernels/*/*.h")))
        self.assertIn("team_lu", routines)
        self.assertEqual([r for r in routines if f"void tla_{r}_f64(" not in PAGES[ROOT / "docs/kernel-api.md"]], [])

    def test_each_link_leads_somewhere(self):
        for page, text in PAGES.items():
            with self.subTest(page.name):
                prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.S)
                targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
                self.assertEqual([target for target in targets if not (page.parent / target).exists()], [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
