#!/usr/bin/env python3
"""Checks OpenCL kernels for what Intel's emulator lets through: the spelling and place of
attributes and pragmas, and AMD's rules for pipes.

    tools/lint_opencl.py edges.prj/kernel.cl

The rules follow the vendors' manuals. Passing them does not show that a kernel synthesises."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import kernel_syntax as syntax
import lint_kernel
from kernel_syntax import Node
from lint_kernel import NAME, NATURAL, POSITIVE, Faults


@dataclass
class Dialect:
    """`attributes` and `pragmas` give the pattern of what follows each name, without blanks.
    Attributes are listed by the kind of thing that takes them. Every pragma is a loop's."""

    vendor: str
    single_task: str  # the attribute of a kernel that runs once
    channel: str
    depth: str
    read: str
    write: str
    attributes: dict[str, dict[str, str]]
    pragmas: dict[str, str]


COUNT, DIMENSION = rf"\({POSITIVE}\)", f"({NATURAL})"
INTEL = Dialect(
    *("Intel", "max_global_work_dim", "channel", "depth"),
    *("read_channel_intel", "write_channel_intel"),
    attributes={
        "kernel": {"max_global_work_dim": r"\(0\)", "uses_global_work_offset": r"\([01]\)"},
        "channel": {"depth": rf"\(({NATURAL})\)"},
        "array": {
            **dict.fromkeys(["register", "singlepump", "doublepump"], ""),
            **dict.fromkeys(["numbanks", "bankwidth"], COUNT),
            "memory": r'(\("(MLAB|BLOCK_RAM)"\))?',
        },
    },
    pragmas={
        **dict.fromkeys(["unroll", "loop_coalesce"], f"({POSITIVE})?"),
        "ii": POSITIVE,
        "max_concurrency": NATURAL,
        "ivdep": rf"(safelen{COUNT})?(array\({NAME}\))?|array\({NAME}\)safelen{COUNT}",
        "disable_loop_pipelining": "",
    },
)
AMD = Dialect(
    *("AMD", "reqd_work_group_size", "pipe", "xcl_reqd_pipe_depth"),
    *("read_pipe_block", "write_pipe_block"),
    attributes={
        "kernel": {"reqd_work_group_size": r"\(1,1,1\)", "xcl_dataflow": ""},
        "channel": {"xcl_reqd_pipe_depth": COUNT},
        "array": {"xcl_array_partition": rf"\((complete|(cyclic|block),{POSITIVE}),{DIMENSION}\)"},
        "loop": {
            **dict.fromkeys(["xcl_pipeline_loop", "opencl_unroll_hint"], f"({COUNT})?"),
            "xcl_loop_tripcount": rf"\(({NATURAL})(,({NATURAL})){{1,2}}\)",
        },
    },
    pragmas={},
)

ATTRIBUTES = re.compile(r"__attribute__\s*\(\(((?:[^()]|\([^()]*\))*)\)\)")
KERNEL = re.compile(r"(?:__)?kernel void (\w+)\(.*")
LOOP = re.compile(r"(\w+: )?(for|while) ?\(.*")
CHANNEL = re.compile(r"(channel|pipe) \w+ (\w+)")
ARRAY = re.compile(r"(?:\w+ )+\w+((?:\[\d+\])+)(?: =.*)?")
LANGUAGE_PRAGMA = re.compile(r"OPENCL (FP_CONTRACT (ON|OFF)|EXTENSION \w+ : enable)")


def bare(node: Node) -> str:
    return " ".join(ATTRIBUTES.sub(" ", node.text).split())


def attributes_of(node: Node) -> list[tuple[str, str]]:
    """Each one's name, and what follows that."""
    items = [
        item for text in ATTRIBUTES.findall(node.text) for item in syntax.split_arguments(text)
    ]
    parts = [item.replace(" ", "").partition("(") for item in items]
    return [(name, bracket + rest) for name, bracket, rest in parts]


def role_of(node: Node) -> str:
    roles = {"kernel": KERNEL, "loop": LOOP, "channel": CHANNEL, "array": ARRAY}
    return next((role for role, form in roles.items() if form.fullmatch(bare(node))), "statement")


def numbers_in(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def is_power_of_two(number: int) -> bool:
    return number > 0 and not number & (number - 1)


# ---- Attributes and pragmas ----


def memory_faults(array: Node) -> Iterator[str]:
    match = ARRAY.fullmatch(bare(array))
    dims, given = numbers_in(match[1] if match else ""), attributes_of(array)
    divided: set[int] = set()
    for name, text in given:
        numbers = numbers_in(text)
        if name in ("numbanks", "bankwidth") and not is_power_of_two(numbers[0]):
            yield f"{name} must be a power of two"
        if name == "register" and len(given) > 1:
            yield "an array of registers takes no other attribute"
        if name != "xcl_array_partition":
            continue
        chosen = {numbers[-1]} if numbers[-1] else set(range(1, len(dims) + 1))
        if numbers[-1] > len(dims):
            yield f"the array has no dimension {numbers[-1]}"
        elif len(numbers) > 1 and any(numbers[0] > dims[d - 1] for d in chosen):
            yield "the factor exceeds the dimension"
        if chosen & divided:
            yield "a dimension is partitioned twice"
        divided |= chosen


def attribute_faults(node: Node, dialect: Dialect, lines: list[str]) -> Iterator[str]:
    role, faults = role_of(node), []
    for name, text in attributes_of(node):
        if '""' in text:  # the parser empties strings
            written = re.search(rf'{name}(\("[^"]*"\))', lines[node.line - 1])
            text = written[1] if written else text
        pattern = dialect.attributes.get(role, {}).get(name)
        if pattern is None:
            faults.append(f"{dialect.vendor} has no attribute {name} for this {role}")
        elif not re.fullmatch(pattern, text):
            faults.append(f"{name} cannot take {text or 'nothing'}")
    yield from faults or (memory_faults(node) if role == "array" else [])
    if re.match(r"\w+:\s*__attribute__", node.text):
        yield "a loop's attributes go before its label"


def pragma_faults(pragma: Node, block: Node, dialect: Dialect) -> Iterator[str]:
    if LANGUAGE_PRAGMA.fullmatch(pragma.text):
        return
    name, _, options = pragma.text.partition(" ")
    later = block.children[block.children.index(pragma) :]
    loop = next((node for node in later if node.kind != "pragma"), None)
    if name not in dialect.pragmas:
        yield f"{dialect.vendor} has no such pragma"
    elif not re.fullmatch(dialect.pragmas[name], options.replace(" ", "")):
        yield "its options are wrong"
    elif not loop or role_of(loop) != "loop":
        yield "it must stand before a loop"
    else:
        for array in re.findall(r"array\((\w+)\)", options):
            if not any(re.search(rf"\b{array}\b", node.text) for node in loop.walk()):
                yield f"the loop does not use {array}"


# ---- Kernels and channels ----


def kernel_faults(kernel: Node, dialect: Dialect) -> Iterator[str]:
    if dialect.single_task not in dict(attributes_of(kernel)):
        yield f"a kernel needs {dialect.single_task}"
    name = KERNEL.sub(r"\1", bare(kernel))
    if dialect is AMD and len(f"{name}:{name}_1") >= 64:
        yield "the kernel's name and its instance's do not fit in 64 characters"


def users_of(root: Node, call: str, channel: str) -> list[Node]:
    use = re.compile(rf"\b{call}\(\s*{channel}\b")
    return [top for top in root.children if any(use.search(node.text) for node in top.walk())]


def channel_faults(channel: Node, root: Node, dialect: Dialect) -> Iterator[str]:
    keyword, _, name = bare(channel).split()
    depths = numbers_in(dict(attributes_of(channel)).get(dialect.depth, ""))
    if keyword != dialect.channel or channel.parent is not root:
        yield f"it must be a {dialect.channel} at file scope"
    if not depths:
        yield f"{name} states no depth"
    if dialect is AMD and not all(is_power_of_two(n) and 16 <= n <= 32768 for n in depths):
        yield "a pipe's depth must be a power of two from 16 to 32768"
    if dialect is AMD and not re.fullmatch("[a-z][a-z0-9]*", name):
        yield "a pipe's name may hold only lower-case letters and digits"
    writers, readers = (users_of(root, call, name) for call in (dialect.write, dialect.read))
    if [role_of(user) for user in writers + readers] != ["kernel"] * 2 or len(writers) != 1:
        yield f"{name} needs one kernel that writes it and one that reads it"
    elif writers == readers:
        yield f"{name} must join two different kernels"


def node_faults(node: Node, root: Node, dialect: Dialect, lines: list[str]) -> Iterator[str]:
    if node.kind == "pragma":
        for fault in pragma_faults(node, node.parent or root, dialect):
            yield f"#pragma {node.text}: {fault}"
        return
    yield from attribute_faults(node, dialect, lines)
    if role_of(node) == "kernel":
        yield from kernel_faults(node, dialect)
    if role_of(node) == "channel":
        yield from channel_faults(node, root, dialect)
    for call in re.findall(r"\b((?:read|write)_(?:pipe|channel)\w*)\(", node.text):
        if call not in (dialect.read, dialect.write):
            yield f"{call} is not one of {dialect.vendor}'s blocking calls"
    if re.search(r"\bprintf\(", node.text):
        yield "hardware must not print: guard this with #ifndef HCL_SYNTHESIS"


def file_faults(source: str) -> Faults:
    root, lines = syntax.parse(source, "HCL_SYNTHESIS", pragmas=""), source.split("\n")
    names = {name for node in root.children for name, _ in attributes_of(node)}
    dialect = AMD if AMD.single_task in names else INTEL
    for node in root.walk():
        for fault in node_faults(node, root, dialect, lines):
            yield node, fault


def lint(source: str, name: str = "kernel.cl") -> list[str]:
    """A message for each fault, in the order of their lines."""
    return [f"{name}:{node.line}: {fault}" for node, fault in file_faults(source)]


if __name__ == "__main__":
    sys.exit(lint_kernel.lint_files(sys.argv[1:], lint, __doc__))
