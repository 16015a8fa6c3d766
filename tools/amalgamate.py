#!/usr/bin/env python3
"""Joins hcl's headers into one hcl.h, which can be copied into a project alone.

tools/amalgamate.py path/to/hcl.h
"""

import argparse
import os
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^#include "([^"]+)".*\n', re.MULTILINE)
BANNER = """\
/* All of hcl in one file, made by tools/amalgamate.py; do not edit it. In C it also gives the
 * operators of hcl/lib.h, so a program includes nothing else. */
"""


def expand(header: Path, seen: set[Path]) -> str:
    """The header's text, with each of hcl's own in the place where it is first included."""
    if header in seen:
        return ""
    seen.add(header)
    text = header.read_text(encoding="utf-8")
    return INCLUDE.sub(lambda line: expand((header.parent / line[1]).resolve(), seen), text)


def amalgamation() -> str:
    seen: set[Path] = set()
    core = expand(ROOT / "hcl.h", seen)
    operators = expand(ROOT / "hcl" / "lib.h", seen)
    return f"{BANNER}{core}\n#ifndef __cplusplus\n{operators}#endif\n"


def write(path: Path, text: str) -> None:
    """Writes the file whole or not at all, and only over an earlier amalgamation."""
    if path.exists():
        earlier = path.read_text(encoding="utf-8", errors="replace")
        if earlier == text:
            return
        if not earlier.startswith(BANNER.partition(";")[0]):
            sys.exit(f"error: '{path}' was not made by this tool\n  help: name another file")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".hcl-{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Joins hcl's headers into one file.")
    parser.add_argument("output", type=Path, help="the file to write, or a folder for hcl.h")
    output = parser.parse_args().output
    path = output / "hcl.h" if output.is_dir() else output
    text = amalgamation()
    try:
        write(path, text)
    except OSError as error:
        remedy = "choose a folder that is writable and has room"
        sys.exit(f"error: cannot write '{path}': {error.strerror}\n  help: {remedy}")


if __name__ == "__main__":
    main()
