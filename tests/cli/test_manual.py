"""The manual page and the docs, against the program's tables."""
import re
import subprocess

import pytest

from harness import ROOT, call, need, run
from listed import built_file, options, section_of_help

PAGES = [ROOT / "README", *sorted((ROOT / "docs").rglob("*.md"))]


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.fixture(scope="module")
def manual():
    """{heading: text} of the page as it is shown."""
    command = [need("groff"), "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", built_file("docs/ncprof.1")]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert shown.stderr == ""
    parts = re.split(r"^([A-Z][A-Z ]+)\n", shown.stdout, flags=re.M)
    return dict(zip(parts[1::2], parts[2::2]))


def terms(section):
    return re.findall(r"^ {5,7}(?:-\w, )?([^\s=\[]+)", section, re.M)


def test_the_manual_lists_what_help_lists(manual):
    assert [term for term in terms(manual["OPTIONS"]) if term.startswith("--")] == options()
    assert terms(manual["VIEWS"]) == section_of_help("Views")
    assert terms(manual["FORMATS"]) == section_of_help("Formats")
    assert re.search(r"^ +q +Quit", manual["KEYS"], re.M)
    assert terms(manual["EXIT STATUS"]) == re.findall(r"(?<=\s)(\d) \w", run("--help").out.split("Exit status:")[1])


def test_the_manual_names_every_variable_that_the_browser_reads(manual):
    sources = (file.read_text() for top in ("core", "views", "tui") for file in (ROOT / top).rglob("*.c"))
    read = {name for source in sources for name in re.findall(r'getenv\("(\w+)"\)', source)}
    assert "NO_COLOR" in read
    assert read <= set(re.findall(r"\w+", manual["ENVIRONMENT"]))


def test_the_index_has_every_format():
    index = (ROOT / "docs" / "formats" / "README.md").read_text()
    assert sorted(re.findall(r"^\| \[([\w-]+)\]", index, re.M)) == sorted(section_of_help("Formats"))


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\((docs/[^)#]+)", (ROOT / "README").read_text()))
    assert {page_name(page) for page in (ROOT / "docs").glob("*.md")} <= linked


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_a_page_names_only_files_and_options_that_exist(page):
    text = page.read_text()
    prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.S)
    assert [link for link in re.findall(r"\]\(([^):#]+)[)#]", prose) if not (page.parent / link).exists()] == []
    commands = re.findall(r"(?:^ *|`|[|&] )ncprof ((?:(?!-- )[^`|#&\n])*)", text, re.M)
    assert {word for command in commands for word in re.findall(r"(?<!\S)--[\w-]+", command)} <= set(options())


def test_the_examples_for_contributors_compile():
    examples = re.findall(r"^```c\n(.*?)^```", (ROOT / "docs" / "contributing.md").read_text(), re.M | re.S)
    assert len(examples) == 2
    for example in examples:
        call(need("cc"), "-std=c11", "-D_GNU_SOURCE", "-Wall", "-Werror", "-fsyntax-only", f"-I{ROOT}", "-xc", "-",
             input=example)
