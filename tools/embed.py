#!/usr/bin/env python3
"""Writes hcl/emit/templates.h from the files in hcl/emit/templates/.

The fixed text of a project is kept there, each file in its own language, where editors and linters
understand it. A generator must build from headers alone, so this copies the text into one. With
--check it only says whether that header is up to date.
"""

import argparse
import re
import sys
from pathlib import Path

EMIT = Path(__file__).resolve().parent.parent / "hcl" / "emit"
HEAD = """\
/* hcl/emit/templates.h - the files of templates/, as text. tools/embed.py writes this: edit them,
 * and run it. */
#ifndef HCL__EMIT_TEMPLATES_H
#define HCL__EMIT_TEMPLATES_H

#include <stddef.h>

// clang-format off
"""
TAIL = "// clang-format on\n\n#endif\n"


def literal(line: str) -> str:
    escaped = re.sub(r'["\\]|(?<=\?)\?', r"\\\g<0>", line)
    return '"' + escaped.replace("\t", "\\t") + '"'


def definition(path: Path) -> str:
    relative = path.relative_to(EMIT / "templates").as_posix()
    name = re.sub(r"\W", "_", relative.removesuffix(".in").lower())
    lines = "".join(f"{literal(line)},\n" for line in path.read_text("ascii").splitlines())
    return f"static const char *const hcl__template_{name}[] = {{\n{lines}NULL}};\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    paths = sorted(path for path in (EMIT / "templates").rglob("[!.]*[!~]") if path.is_file())
    text = HEAD + "\n".join(map(definition, paths)) + TAIL
    header = EMIT / "templates.h"
    if not parser.parse_args().check:
        header.write_text(text)
    elif header.read_text() != text:
        print(f"{header} is out of date; run tools/embed.py", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
