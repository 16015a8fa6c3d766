"""Reads the manual's pages, and makes programs of their C blocks.

A block that defines HCL_IMPLEMENTATION or main is a program. Any other is a fragment, which joins
the design that the page last began:

    it has HCL_INPUT          it begins a design, whose body it is
    it starts with static     it goes before the generator
    it starts with a call     it is a schedule of its own, named s0, s1 and so on
    anything else             it goes at the end of the body

A comment on the line before a block overrides that:

    <!-- added to generators/digits.c -->    the block continues that file's design
    <!-- from hcl/pass/strength.h -->        the block is an excerpt of that file
"""

import re
from dataclasses import dataclass

import support
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r"^(?:<!-- (added to|from) (\S+) -->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL
)


@dataclass
class Block:
    relation: str
    path: str
    language: str
    text: str

    @property
    def is_code(self):
        return self.language == "c" and self.relation != "from"


def blocks(page):
    return [Block(*groups) for groups in BLOCK.findall(page.read_text())]


def prose(page):
    return BLOCK.sub("", page.read_text())


def begun_by(block):
    """The program that a block begins, or None if it continues the last one."""
    if block.relation == "added to":
        return joined((ROOT / block.path).read_text(), block.text)
    if "HCL_IMPLEMENTATION" in block.text or "int main(" in block.text:
        return block.text
    if "HCL_INPUT" in block.text:
        return f"{support.PRELUDE}\nHCL_GENERATOR(gen) {{\n{block.text}}}\n"
    return None


def joined(source, fragment):
    if fragment.startswith("static"):
        return source.replace("HCL_GENERATOR(", f"{fragment}\nHCL_GENERATOR(")
    if re.match(r"hcl_\w+\(", fragment):
        fragment = f"HCL_SCHEDULE(s{source.count('HCL_SCHEDULE(')}) {{\n{fragment}}}\n"
    assert "HCL_GENERATOR(" in source, f"there is no generator for\n{fragment}"
    return f"{source[: source.rindex('}')]}\n{fragment}}}\n"


def programs(page):
    sources = []
    for block in blocks(page):
        if block.is_code and begun_by(block):
            sources.append(begun_by(block))
        elif block.is_code:
            assert sources, f"{page.name} has no design for\n{block.text}"
            sources[-1] = joined(sources[-1], block.text)
    return sources
