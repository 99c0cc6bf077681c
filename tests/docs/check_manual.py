"""Keeps the manual true to the code. Usage: check_manual.py C_COMPILER [OPTION...]"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATHS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = {page: page.read_text(encoding="utf-8") for page in PATHS}
ROUTINES = PAGES[ROOT / "docs/routines.md"] + PAGES[ROOT / "docs/bands.md"]
HOST_API = PAGES[ROOT / "docs/host-api.md"]
HEADERS = """#define TLA_WITH_C64
#define TLA_WITH_C128
#include <teamla/teamla.h>
#include <teamla/kernel.h>
#define __global
#define __local
"""
COMPILER = sys.argv[1:]


def compile_c(source, *options):
    command = [*COMPILER, "-std=c11", f"-I{ROOT}/include", *options, "-x", "c", "-"]
    return subprocess.run(command, input=HEADERS + source, capture_output=True, encoding="utf-8")


def text_of(*folders):
    files = (file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file())
    return "\n".join(file.read_text(encoding="utf-8", errors="replace") for file in files if file.suffix != ".md")


def unindented(text):
    return "\n" + "".join(line.strip() + "\n" for line in text.splitlines())


def without_blocks(text):
    return re.sub(r"^```.*?^```", "", text, flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", without_blocks(PAGES[page]), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = (page.parent / path).resolve() if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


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

    def test_each_host_function_is_described(self):
        header = (ROOT / "include/teamla/teamla.h").read_text(encoding="utf-8")
        functions = set(re.findall(r"^TLA_API .*?\b(tla_\w+)\(", header, re.M))
        self.assertIn("tla_lu", functions)
        self.assertEqual(functions - set(re.findall(r"`(tla_\w+)[(`]", ROUTINES + HOST_API)), set())

    def test_each_team_and_one_thread_form_is_described(self):
        forms = set(re.findall(r"void TLA(?:_V|_ROUTE)?\(((?:team|lane)_\w+)\)", text_of("kernels")))
        self.assertLessEqual({"team_lu", "lane_lu"}, forms)
        self.assertEqual(forms - set(re.findall(r"void tla_(\w+)_f64\(", ROUTINES)), set())

    def test_each_link_leads_somewhere(self):
        for page, text in PAGES.items():
            with self.subTest(page.name):
                links = re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`]*`", "", without_blocks(text)))
                self.assertEqual([link for link in links if not leads_somewhere(page, link)], [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
