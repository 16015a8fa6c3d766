"""The manual's programs run, and what it links to and names exists. manual.py wraps fragments."""

import functools
import re

import pytest

import manual
import support
from support import ROOT

every_page = pytest.mark.parametrize("page", manual.PAGES, ids=lambda p: str(p.relative_to(ROOT)))
LARGEST_PICTURE = {"H": 12, "W": 16}
SMALL_DIGITS = ["TESTS=2", "SAMPLES=20"]


# ---- Programs ----


def listed(help_text, label):
    found = re.search(rf"^{label}: (.*)", help_text, re.MULTILINE)
    return found[1].split(", ") if found else []


def check_generator(source):
    """Compares `sim` with the reference, under every schedule and every scheme."""
    gen = support.Generator(source)
    text = gen.succeeds("--help").stdout
    sizes = [f"{name}={n}" for name, n in LARGEST_PICTURE.items() if f"parameter  {name}=" in text]
    sizes += SMALL_DIGITS if "'digits'" in text else []
    for name in ["none", *listed(text, "Schedules")]:
        schedule = re.search(rf"HCL_SCHEDULE\({name}\) {{(.*?)}}", source, re.DOTALL)
        if schedule and "refused" in schedule[1]:
            gen.refuses("check", *sizes, "--schedule", name)
        elif schedule and "hcl_reassociate" in schedule[1]:
            gen.succeeds("run", *sizes, "--schedule", name)
        else:
            gen.check("sim", *sizes, "--schedule", name)
    for name in listed(text, "Schemes"):
        gen.check("sim", *sizes, "--schedule", "none", "--scheme", name)


def run_host(source, name, folder):
    """Links a program with the host library of a generator, for the processor."""
    gen = support.generator_file(f"generators/{name}.c")
    project = gen.emit(folder / "project", "--platform", "cpu", "--schedule", "none")
    support.succeed(support.need_tool("make"), "cpu", "KERNEL_FLAGS=-O0", cwd=project)
    (folder / "host.c").write_text(source)
    library = project / "build" / "cpu" / f"lib{name}.a"
    build = [support.CC, *support.WARNINGS, f"-I{project}", "host.c", library, "-lm", "-pthread"]
    support.succeed(*build, "-o", "host", cwd=folder)
    support.succeed(folder / "host")


@every_page
def test_every_c_block_is_compiled_and_run(page, tmp_path):
    for source in manual.programs(page):
        header = re.search(r'#include "(\w+)\.h"', source)
        if "HCL_GENERATOR(" in source:
            check_generator(source)
        elif header and header[1] != "hcl":
            run_host(source, header[1], tmp_path)
        else:
            env = {"HCL_CACHE": support.CACHE / "projects"}
            support.succeed(support.compile_program(source), cwd=tmp_path, env=env)


@every_page
def test_excerpts_are_current(page):
    for block in manual.blocks(page):
        if block.relation == "from":
            assert block.text in (ROOT / block.path).read_text()


# Languages of which a page's own test runs every block.
RUN_ELSEWHERE = {
    "cmake": "installing.md",  # test_install.py
    "console": "tutorial.md",  # test_tutorial.py
    "ir": "schedules.md",  # test_schedules_page.py
    "python": "calling.md",  # test_calling.py
}


@every_page
def test_no_program_escapes_the_tests(page):
    blocks = manual.blocks(page)
    assert page.read_text().count("```") == 2 * len(blocks)
    for block in blocks:
        if block.language not in ["c", "sh", "text", "ini", "json"]:
            assert RUN_ELSEWHERE.get(block.language) == page.name, block.text
        if block.language == "text":
            assert "HCL_INPUT" not in block.text


# ---- Links and names ----


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", manual.prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    text = re.sub(r"`[^`\n]*`", "code", manual.prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if "://" not in link]


@every_page
def test_links_lead_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= set(links(manual.PAGES[0]))


@functools.cache
def project_names():
    folders = ["hcl", "cmake", "tools", "tests"]
    paths = [ROOT / "hcl.h", ROOT / "CMakeLists.txt"]
    paths += [path for folder in folders for path in (ROOT / folder).rglob("*")]
    sources = [path for path in paths if path.is_file() and path.suffix != ".pyc"]
    text = "\n".join(path.read_text(errors="replace") for path in sources)
    return set(re.findall(r"\b(?:hcl|HCL)_\w+", text))


@every_page
def test_the_names_and_paths_in_a_page_exist(page):
    text = page.read_text()
    assert not set(re.findall(r"\b(?:hcl|HCL)_\w*[A-Za-z]\b", text)) - project_names()
    folders = "hcl|tools|tests|docs|generators|examples|cmake"
    for path in re.findall(rf"(?<![\w/.~-])(?:{folders})/[\w/.*-]*[\w/]", text):
        assert list(ROOT.glob(path)), path


@every_page
def test_a_generators_commands_have_only_options_that_exist(page):
    options = re.findall(r"^  (-[-a-z]+)", usage(), re.MULTILINE)
    for command in re.findall(r"(?<![\w.])\./\w+( [^`#&|\n]*)", page.read_text()):
        assert set(re.findall(r" (--[-a-z]+)", command)) <= set(options), command


@functools.cache
def usage():
    return support.generator_file("generators/edges.c").succeeds("--help").stdout
