"""The listings of docs/schedules.md are what hcl prints. Run this file to rewrite them."""

import re

import support

PAGE = support.ROOT / "docs" / "schedules.md"
BLOCK = re.compile(r"^```(c|ir)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def examples(page):
    """Each listing's generator and schedule. A C block is a design if it has an output."""
    designs = []
    for language, text in BLOCK.findall(page):
        if language == "c" and "HCL_OUTPUT" in text:
            designs.append((text, []))
        elif language == "c":
            designs[-1][1].append(text)
    for body, schedules in designs:
        named = {f"s{i}": calls for i, calls in enumerate(schedules)}
        gen = support.design(body + "".join(f"HCL_SCHEDULE({n}) {{{named[n]}}}" for n in named))
        yield from ((gen, name) for name in ["none", *named])


def refreshed(page):
    listings = (gen.ir("--schedule", name, after="fifos") for gen, name in examples(page))
    return BLOCK.sub(lambda b: b[0] if b[1] == "c" else f"```ir\n{next(listings)}```", page)


def test_the_listings_are_current():
    page = PAGE.read_text()
    assert page == refreshed(page), f"run: python {__file__}"


def test_every_primitive_has_a_section():
    calls = re.findall(r'"(hcl_\w+)"', (support.ROOT / "hcl/schedule/request.h").read_text())
    headings = re.findall(r"^### (.*)", PAGE.read_text(), re.MULTILINE)
    assert set(calls) <= set(", ".join(headings).split(", "))


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text()))
