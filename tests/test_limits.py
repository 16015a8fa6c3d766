"""Designs within docs/limits.md work, and those past it are refused, under caps on memory and time.

The caps are far above what is needed. They are there to stop a runaway, and not to time hcl."""

import re
import resource

import numpy as np
import pytest

import support

MB = 2**20
VITIS, VERILOG, C = ["emit"], ["emit", *support.ECP5], ["emit", "--backend", "c"]
INTEL, AMD = (["emit", *words] for words in support.OPENCL.values())
CHECK, REPORT, AUTO = ["check"], ["report"], ["emit", "--schedule", "auto"]
BACK_ENDS = [VITIS, INTEL, C, VERILOG]
LARGEST = 2**31 - 1


def capped(design, memory=2000 * MB, stack=8 * MB):
    """Options that choose one of extremes.c's designs, and cap the process."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_STACK, (stack, stack))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return {"env": {"EXTREME": design}, "preexec_fn": cap}


@pytest.fixture(scope="module")
def extremes():
    if any("sanitize" in flag for flag in support.FLAGS):
        pytest.skip("a sanitizer cannot run under a cap on the address space")
    return support.generator_file("tests/extremes.c")


@pytest.fixture(autouse=True)
def no_linter(monkeypatch):
    """The kernels' linter would take far longer than hcl does."""
    monkeypatch.setattr(support, "lint_emitted_kernels", lambda *_: None)


WITHIN = [
    ("rank", 8, [*BACK_ENDS, CHECK, REPORT, AUTO]),
    ("elements", LARGEST, [*BACK_ENDS, ["ir"], REPORT, AUTO]),
    ("trips", LARGEST, [*BACK_ENDS, REPORT, AUTO]),
    ("bits", 1024, [*BACK_ENDS, CHECK, REPORT]),
    ("table", 100000, [VITIS, VERILOG, CHECK]),
    ("branches", 195, [*BACK_ENDS, CHECK, REPORT, AUTO]),
    ("loops", 195, [*BACK_ENDS, CHECK, REPORT, AUTO]),
    ("varying_loops", 195, [*BACK_ENDS, CHECK, AUTO]),
    ("cases", 1000, [VITIS, VERILOG, CHECK]),
    ("choices", 1900, [VITIS, VERILOG, CHECK]),
    ("chain", 1980, [*BACK_ENDS, CHECK]),
    ("doubling", 13, [VITIS, VERILOG, CHECK]),
    ("calls", 1000, [VITIS, VERILOG, CHECK]),
    ("calls", 6600, [C, [*CHECK, "--schedule", "none"]]),
    ("call_tree", 64, [[*VITIS, "--schedule", "none"], C, AUTO]),
    ("lets", 3000, [VITIS, VERILOG]),
    ("statements", 3000, [VITIS, VERILOG]),
    ("stages", 500, [*BACK_ENDS, CHECK, REPORT]),
    ("streams", 200, [*BACK_ENDS, CHECK, REPORT]),
    ("inlined", 500, [VITIS, CHECK]),
    ("arguments", 1000, BACK_ENDS),
    ("name", 100000, [*BACK_ENDS, CHECK]),
    ("unroll", 8192, [VITIS, VERILOG, CHECK]),
    ("lanes", 4096, [VITIS, C]),
    ("units", 256, [VITIS, INTEL, VERILOG, CHECK, REPORT]),
    ("split", LARGEST, [*BACK_ENDS, CHECK, REPORT]),
    ("interval", LARGEST, [VITIS, INTEL, C, CHECK, REPORT]),
    ("interval", 8192, [VERILOG]),
    ("taps", 4096, [VITIS, VERILOG]),
    ("reversed_taps", 4096, [VERILOG]),
    ("window", 1024, [VITIS, VERILOG, CHECK]),
    ("registers", 4096, [VITIS, VERILOG, REPORT]),
    ("registers", 10000000, [VITIS]),
    ("banks", 1024, [VITIS, VERILOG]),
    ("depth", 32768, [*BACK_ENDS, AMD, CHECK]),
]


@pytest.mark.parametrize(("design", "size", "commands"), WITHIN, ids=[row[0] for row in WITHIN])
def test_large_designs_work(extremes, design, size, commands):
    for command in commands:
        extremes.succeeds(*command, f"N={size}", **capped(design))


PAST = [
    ("rank", 9, VITIS, "cannot have 9 dimensions"),
    ("extents", 216, VITIS, "over 2147483647 elements"),
    ("extents", 2**16, VITIS, "over 2147483647 elements"),  # the product wraps to 0
    ("extents", LARGEST, VITIS, "over 2147483647 elements"),
    ("bits", 1025, VITIS, "1 to 1024 bits"),
    ("branches", 100000, VITIS, "blocks nest over 200 deep"),
    ("loops", 201, VITIS, "blocks nest over 200 deep"),
    ("varying_loops", 63, REPORT, "nested over 62 deep"),
    ("chain", 100000, VITIS, "nests over 2000 deep"),
    ("cases", 100000, VITIS, "2000 deep"),
    ("doubling", 64, VITIS, "over 1000000 operations"),
    ("calls", 100000, C, "over 20000 deep, with the modules that it calls"),
    ("call_tree", 64, VITIS, "makes over 1000000 operations"),
    ("unroll", 8193, VITIS, "the limit is 8192"),
    ("unroll", LARGEST, VERILOG, "the limit is 8192"),
    ("taps", 10**9, VITIS, "the limit is 8192"),
    ("units", 100000, VITIS, "the limit is 8192"),
    ("lanes", 4097, C, "at most 4096 lanes"),
    ("interval", 8193, VERILOG, "the limit is 8192"),
    ("interval", LARGEST, VERILOG, "the limit is 8192"),
    ("registers", 131073, VERILOG, "the limit is 131072"),
    ("registers", 10**9, REPORT, "the limit is 131072"),
    ("scatter", 8192, VERILOG, "over 1000000 gates"),
    ("depth", 32769, AMD, "at most 32768"),
    ("depth", LARGEST, VERILOG, "of on-chip memory"),
    ("scratch", 2 * 10**9, VITIS, "of on-chip memory"),
    ("scratch", 2 * 10**9, CHECK, "error: out of memory"),
    ("elements", LARGEST, ["run"], "error: out of memory"),
]


@pytest.mark.parametrize(("design", "size", "command", "words"), PAST, ids=[r[0] for r in PAST])
def test_larger_designs_are_refused(extremes, design, size, command, words):
    text = extremes.refuses(*command, f"N={size}", words=words, **capped(design))
    assert re.search(r"^extremes\.c:\d+: error: ", text, re.MULTILINE)


def test_a_long_chain_of_cases_takes_the_right_one(extremes):
    for a, expected in [(0, 7), (17, 17 * 17), (299, 299 * 299), (300, 0)]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("EXTREME", "cases")
            assert extremes.run("sim", {"a": np.array(a)}, "B", "N=300") == expected


def test_a_port_with_hundreds_of_users_takes_the_right_one(extremes):
    extremes.succeeds(
        "check", "--mode", "hw_emu", *support.ECP5, "N=300", env={"EXTREME": "unroll"}
    )


@pytest.mark.parametrize(
    ("design", "size", "stack"),
    [("streams", 10, MB // 8), ("varying_loops", 195, MB // 2), ("chain", 1980, 8 * MB)],
)
def test_the_stated_stack_is_enough(extremes, design, size, stack):
    for command in [*BACK_ENDS, CHECK, AUTO]:
        extremes.succeeds(*command, f"N={size}", **capped(design, stack=stack))


@pytest.mark.parametrize("command", [VITIS, VERILOG, C, AUTO], ids=" ".join)
def test_a_cap_on_memory_loses_no_file(extremes, command, tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    words = [*command, "-o", tmp_path]
    extremes.succeeds(*words, "N=2", **capped("stages"))
    before, refusals = files(), 0
    for memory in (int(2 * MB * 1.3**step) for step in range(27)):
        if extremes("--version", **capped("stages", memory)).returncode:
            continue  # too little to start in
        done = extremes(*words, "N=30", **capped("stages", memory))
        if not done.returncode:
            break
        assert done.returncode == 1, done.stderr
        assert "memory" in done.stderr
        assert files() == before
        refusals += 1
    assert refusals
    assert done.returncode == 0


# The start of each row of the table, and what the code calls its number.
ROWS = {
    "dimensions of": "HCL_MAX_RANK",
    "elements of": LARGEST,
    "bits of a type": "HCL__MAX_DECLARED_BITS",
    "bits of an intermediate": "HCL__MAX_BITS",
    "blocks inside": "HCL__MAX_NESTING",
    "depth of an expression": "HCL__MAX_DEPTH",
    "depth of a module": "HCL__MAX_DEPTH_WITH_CALLS",
    "operations in one": "HCL__MAX_EXPRESSION",
    "items in one": 32,
    "a factor": LARGEST,
    "copies of": "HCL__MAX_COPIES",
    "operations in those": "HCL__MAX_UNROLLED_SIZE",
    "iterations of": "HCL__MAX_GUARDED_COPIES",
    "lanes": "HCL__MAX_LANES",
    "banks of an argument": "HCL__MAX_BANK_PORTS",
    "banks that hcl": "HCL__MAX_AUTO_BANKS",
    "words in a FIFO": "HCL__DEEPEST_PIPE",
    "`.ii`": "HCL__MAX_BUILT_INTERVAL",
    "banks or registers": "HCL__MAX_BANKS",
    "gates in": "HCL__MAX_GATES",
    "loops inside": "HCL__MOST_NESTED_LOOPS",
    "uses of": "HCL__MOST_LIMITS",
}


def test_the_table_matches_the_code():
    headers = [support.ROOT / "hcl.h", *(support.ROOT / "hcl").rglob("*.h")]
    code = "".join(path.read_text() for path in headers)
    numbers = dict(re.findall(r"\b(HCL_\w+) (?:= )?(\d+)\b", code))
    page = (support.ROOT / "docs" / "limits.md").read_text()
    rows = re.findall(r"^\| (.*) \| ([\d,]+) \| .* \|$", page, re.MULTILINE)
    for (what, stated), (start, name) in zip(rows, ROWS.items(), strict=True):
        assert what.startswith(start)
        assert int(stated.replace(",", "")) == int(numbers.get(name, name)), what


def test_a_list_takes_as_many_items_as_the_table_says():
    def binding(count):
        names = [f"v{i}" for i in range(count)]
        body = f"int {', '.join(f'{name} = 1' for name in names)}; HCL_BIND({', '.join(names)});"
        return f'{body} HCL_PRINT("%d", {names[-1]});'

    assert support.design(binding(ROWS["items in one"])).succeeds("run").stdout.startswith("1")
    assert support.compile_errors(f"{support.PRELUDE}HCL_GENERATOR(g) {{ {binding(33)} }}")
