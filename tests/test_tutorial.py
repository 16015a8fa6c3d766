"""The transcripts of docs/tutorial.md are what hcl prints. Run this file to rewrite them."""

import re
import tempfile
from pathlib import Path

import manual
import support

PAGE = support.ROOT / "docs" / "tutorial.md"


def transcript(commands, source, folder):
    """Each command with its output, or with its error if it fails."""
    program = folder / "sharpen"
    program.unlink(missing_ok=True)
    program.symlink_to(support.compile_program(source, "sharpen.c"))
    env = {"HCL_CACHE": support.CACHE / "projects"}
    runs = [support.execute("sh", "-c", line, cwd=folder, env=env) for line in commands]
    return "".join(f"$ {r.args[2]}\n{r.stderr if r.returncode else r.stdout}" for r in runs)


def refreshed(page, folder):
    source = ""

    def follow(match):
        nonlocal source
        block = manual.Block(*match.groups(""))
        if block.is_code:
            source = manual.begun_by(block) or manual.joined(source, block.text)
        if block.language != "console":
            return match[0]
        commands = re.findall(r"^\$ (.*)", block.text, re.MULTILINE)
        return f"```console\n{transcript(commands, source, folder)}```"

    return manual.BLOCK.sub(follow, page)


def test_the_transcripts_are_current(tmp_path):
    support.need_verilator()
    page = PAGE.read_text()
    assert page == refreshed(page, tmp_path), f"run: python {__file__}"


def test_the_transcripts_show_what_the_text_says():
    page = PAGE.read_text()
    declared, fixed, in_verilog = re.findall(r"\(hash (\w+)\)", page)
    assert declared != fixed == in_verilog
    assert int(re.search(r"^cycles=(\d+)", page, re.MULTILINE)[1]) < 1.05 * 48 * 64
    assert int(re.search(r"^img_to_out +\w+ +\w+ +(\d+)", page, re.MULTILINE)[1]) > 64
    assert page.count("agrees with the reference") == 2
    assert page.count("error: ") == 1 and "cannot reach .ii = 1" in page


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PAGE.write_text(refreshed(PAGE.read_text(), Path(scratch)))
