#!/usr/bin/env python3
"""Measures each generator's automatic schedule against its written one. Needs Verilator.

The automatic one gets a like budget: what `report` estimates of the written one, with a quarter
more for LUTs, flip-flops and RAM, and the same number of DSPs. Every run must give the reference's
outputs. The exit status is 1 if the ratios' geometric mean is over 1.15, or any is over 2.
"""

import argparse
import json
import math
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import prebuilt
from cycles import CASES, Case, measure, parse_with, row, update

PAGE = prebuilt.ROOT / "docs" / "auto.md"
SLACK = {"luts": 1.25, "flip_flops": 1.25, "block_rams": 1.25, "dsps": 1}
MOST_MEAN, MOST_RATIO = 1.15, 2


def like_budget(program: Path, case: Case, platform: str) -> dict[str, int]:
    options = [*case.options.split(), "--schedule", case.schedule, "--platform", platform]
    used = json.loads(prebuilt.run(program, "report", "--json", *options))["resources"]
    return {kind: math.ceil(used[kind] * slack) for kind, slack in SLACK.items()}


def main() -> int:
    options = parse_with(argparse.ArgumentParser(description=__doc__), PAGE)
    table = row(
        "Generator", "Options", "LUTs, flip-flops, RAMs, DSPs", "Written", "`auto`", "Ratio"
    )
    table += row("---", "---", *["---:"] * 4)
    print(table, end="", flush=True)
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        for case in CASES:
            if options.names and case.name not in options.names:
                continue
            program = prebuilt.generator(case.name, options.built, Path(scratch))
            budget = like_budget(program, case, options.platform)
            limits = ",".join(f"{kind}={count}" for kind, count in budget.items())
            written = measure(program, case, case.schedule, options.platform)
            limited = replace(case, options=f"{case.options} --schedule auto --resources {limits}")
            automatic = measure(program, limited, "auto", options.platform)
            ratios.append(automatic / written)
            line = row(
                case.title,
                f"`{case.options}`",
                ", ".join(map(str, budget.values())),
                f"{written:,}",
                f"{automatic:,}",
                f"{ratios[-1]:.3f}",
            )
            print(line, end="", flush=True)
            table += line
    mean = statistics.geometric_mean(ratios)
    line = row("geometric mean", "", "", "", "", f"{mean:.3f}")
    print(line, end="")
    if options.update:
        update(PAGE, table + line)
    return int(mean > MOST_MEAN or max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
