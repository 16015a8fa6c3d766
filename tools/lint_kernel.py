#!/usr/bin/env python3
"""Checks Vitis HLS kernels for what a C++ compiler cannot see: pragmas and the rules of dataflow.

    tools/lint_kernel.py edges.prj/kernel.cpp

The rules follow AMD's manuals and the pragma tables of its open front end. Passing them does not
show that a kernel synthesises."""

import functools
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import kernel_syntax as syntax
from kernel_syntax import Node, Variable

Faults = Iterator[tuple[Node, str]]

# ---- The grammar of pragmas ----

NAME, POSITIVE, NATURAL = r"[A-Za-z_]\w*", r"[1-9]\d*", r"0|[1-9]\d*"
BANKS = {"variable": NAME, "factor": POSITIVE, "dim": NATURAL}
BURSTS = "max_read_burst_length max_write_burst_length num_read_outstanding num_write_outstanding"


@dataclass
class Grammar:
    """`keys` gives the pattern of each key=value. Of a `words` group, one word may be given.
    `needs` names keys, and groups, that must be there."""

    keys: dict[str, str] = field(default_factory=dict)
    words: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()


GRAMMARS = {
    "pipeline": Grammar({"ii": POSITIVE, "style": "stp|flp|frp"}, ("rewind", "off")),
    "unroll": Grammar({"factor": POSITIVE}, ("skip_exit_check",)),
    "array_partition": Grammar(
        BANKS, ("block|cyclic|complete",), ("variable", "block|cyclic|complete")
    ),
    "array_reshape": Grammar(
        BANKS, ("block|cyclic|complete",), ("variable", "block|cyclic|complete")
    ),
    "dataflow": Grammar({}, ("disable_start_propagation",)),
    "stream": Grammar(
        {"variable": NAME, "depth": POSITIVE, "type": "fifo|pipo|shared|unsync"}, (), ("variable",)
    ),
    "bind_storage": Grammar(
        {
            "variable": NAME,
            "type": "fifo|ram_1p|ram_1wnr|ram_2p|ram_s2p|ram_t2p|rom_1p|rom_2p|rom_np",
            "impl": "bram|bram_ecc|lutram|uram|uram_ecc|srl",
            "latency": NATURAL,
        },
        needs=("variable", "type"),
    ),
    "bind_op": Grammar(
        {"variable": NAME, "op": NAME, "impl": NAME, "latency": NATURAL}, (), ("variable", "op")
    ),
    "dependence": Grammar(
        {"variable": NAME, "distance": POSITIVE},
        ("inter|intra", "raw|war|waw", "true|false"),
        ("variable", "true|false"),
    ),
    "inline": Grammar({}, ("off|recursive",)),
    "loop_tripcount": Grammar(dict.fromkeys(["min", "max", "avg"], NATURAL), (), ("max",)),
    "loop_flatten": Grammar({}, ("off",)),
    "interface m_axi": Grammar(
        {"port": NAME, "offset": "slave|direct|off", "bundle": NAME, "latency": NATURAL}
        | dict.fromkeys(["depth", "max_widen_bitwidth", *BURSTS.split()], POSITIVE),
        needs=("port", "bundle", "depth"),
    ),
    "interface s_axilite": Grammar({"port": NAME, "bundle": NAME}, (), ("port",)),
    "interface axis": Grammar(
        {"port": NAME, "register_mode": "forward|reverse|both|off", "depth": POSITIVE},
        ("register",),
        ("port",),
    ),
} | {
    f"interface ap_ctrl_{protocol}": Grammar({"port": "return"}, (), ("port",))
    for protocol in ("hs", "chain", "none")
}


def options_of(words: list[str]) -> dict[str, str]:
    """A bare word has the value ''."""
    return {word.partition("=")[0].lower(): word.partition("=")[2] for word in words}


def grammar_faults(grammar: Grammar, words: list[str]) -> Iterator[str]:
    given: list[str] = []
    for word in words:
        key, equals, value = word.partition("=")
        groups = [group for group in grammar.words if key.lower() in group.split("|")]
        if not (key.lower() in grammar.keys if equals else groups):
            yield f"unknown option '{word}'"
            continue
        if equals and not re.fullmatch(grammar.keys[key.lower()], value, re.IGNORECASE):
            yield f"bad value in '{word}'"
        given.append(key.lower() if equals else groups[0])
        if given.count(given[-1]) > 1:
            yield f"'{word}' repeats or contradicts an earlier option"
    yield from (f"needs {need}" for need in grammar.needs if need not in given)


# ---- What pragmas apply to ----


def is_top(node: Node) -> bool:
    return node.kind == "function" and node.text.startswith('extern "C"')


def placement_faults(name: str, block: Node) -> Iterator[str]:
    if block.kind in ("file", "namespace"):
        yield "stands outside any function"
    elif name in ("unroll", "loop_tripcount", "loop_flatten") and block.kind != "loop":
        yield "must stand in a loop's body"
    elif name in ("pipeline", "dataflow") and block.kind not in ("loop", "function"):
        yield "must stand in the body of a loop or a function"
    elif name == "inline" and block.kind != "function":
        yield "must stand in a function's body"
    elif name == "interface" and not is_top(block):
        yield "is ignored outside the top function"
    elif name in ("pipeline", "unroll", "dataflow", "loop_flatten") and block.pragmas(name)[1:]:
        yield "is given twice"


def partition_faults(options: dict[str, str], variable: Variable) -> Iterator[str]:
    dim = int(options.get("dim", "1"))
    if not variable.dims or dim > len(variable.dims):
        yield f"'{variable.name}' has no dimension {dim}"
    elif ("factor" in options) == ("complete" in options):
        yield "a factor goes with block and cyclic, and not with complete"
    elif dim and int(options.get("factor", "1")) > variable.dims[dim - 1]:
        yield f"has more banks than '{variable.name}' has elements"


def storage_faults(options: dict[str, str], variable: Variable) -> Iterator[str]:
    if variable.is_scalar or (options["type"] == "fifo") != variable.is_stream:
        yield f"'{variable.name}' cannot be a {options['type']}"
    elif options["type"].startswith("rom") and "const" not in variable.qualifiers:
        yield f"'{variable.name}' is not constant"


def subject_faults(pragma: Node, name: str, options: dict[str, str]) -> Iterator[str]:
    subject = options.get("variable") or options.get("port")
    if not subject or subject == "return":
        return
    variable = syntax.find_variable(pragma, subject)
    ports = [p for top in pragma.around() if is_top(top) for p in syntax.parameters_of(top)]
    if not variable or (name == "interface" and variable not in ports):
        yield f"'{subject}' is not declared here"
    elif name in ("array_partition", "array_reshape", "bind_storage") and variable in ports:
        yield f"cannot apply to the port '{subject}'"
    elif name in ("array_partition", "array_reshape"):
        yield from partition_faults(options, variable)
    elif name == "bind_storage":
        yield from storage_faults(options, variable)
    elif name == "stream" and variable.is_scalar:
        yield f"'{subject}' is neither a stream nor an array"


def burst_faults(options: dict[str, str]) -> Iterator[str]:
    limits = {
        "max_read_burst_length": 256,
        "max_write_burst_length": 256,
        "max_widen_bitwidth": 1024,
    }
    for key, most in limits.items():
        value = int(options.get(key, "1"))
        if value > most or value.bit_count() != 1:
            yield f"{key} must be a power of two up to {most}"


def pragma_faults(pragma: Node, block: Node) -> Iterator[str]:
    words = syntax.pragma_words(pragma) or [""]
    name = words[0].lower()
    length = 2 if name == "interface" else 1
    grammar = GRAMMARS.get(" ".join(words[:length]).lower())
    if not grammar:
        yield "unknown pragma" + (", or its mode is not first" if name == "interface" else "")
        return
    options = options_of(words[length:])
    faults = [*grammar_faults(grammar, words[length:]), *placement_faults(name, block)]
    yield from faults or subject_faults(pragma, name, options)
    if name == "pipeline" and "off" in options and len(options) > 1:
        yield "'off' takes no other option"
    if not faults and name == "interface":
        yield from burst_faults(options)
    if not faults and int(options.get("min", "0")) > int(options.get("max", "0")):
        yield "min exceeds max"


# ---- Loops and ports ----


def is_pipelined(block: Node) -> bool:
    return any("off" not in options_of(words) for words in block.pragmas("pipeline"))


def loop_faults(function: Node) -> Faults:
    labels: set[str] = set()
    for loop in function.walk():
        head = syntax.LOOP.fullmatch(loop.text) if loop.kind == "loop" else None
        if not head:
            continue
        if not head["label"] or head["label"] in labels:
            yield loop, "a loop needs a label of its own, by which reports name it"
        labels.add(head["label"])
        is_innermost = not any(node.kind == "loop" for node in loop.walk())
        if is_innermost and not any(map(loop.pragmas, ("pipeline", "unroll", "dataflow"))):
            yield loop, "Vitis may pipeline this loop unasked: say 'pipeline' or 'pipeline off'"
        if not loop.pragmas("unroll") and any(map(is_pipelined, loop.around())):
            yield loop, "a loop inside a pipeline must be unrolled"
        flattens = [] in loop.pragmas("loop_flatten")
        if flattens and loop.parent and not is_perfect_nest(loop.parent):
            yield loop, "only a loop that is the whole body of another can be flattened"


def is_perfect_nest(outer: Node) -> bool:
    return outer.kind == "loop" and sum(node.kind != "pragma" for node in outer.children) == 1


def port_faults(top: Node) -> Faults:
    modes: dict[str, list[str]] = {}
    bundles: dict[str, str] = {}
    for words in filter(None, top.pragmas("interface")):
        options = options_of(words[1:])
        port = options.get("port", "")
        modes.setdefault(port, []).append(words[0].lower())
        if (
            words[0].lower() == "m_axi"
            and bundles.setdefault(options.get("bundle", ""), port) != port
        ):
            yield top, f"'{port}' shares its bundle with another port"
    if "return" not in modes:
        yield top, "the block's control has no interface: name port=return"
    for param in filter(None, syntax.parameters_of(top)):
        wanted = ["m_axi", "s_axilite"][param.is_scalar :] if not param.is_stream else ["axis"]
        if sorted(modes.get(param.name, [])) != wanted:
            yield top, f"the port '{param.name}' needs the interface {' and '.join(wanted)}"


# ---- Dataflow ----

CALL = re.compile(r"(?:\w+::)?(?P<name>\w+)\((?P<arguments>.*)\)")
PLAIN_ARGUMENT = re.compile(r"-?[\w.]+")
CANONICAL_HEAD = re.compile(rf"{syntax.TYPE} (\w+) = 0; \1 < (?P<end>\w+); (\1\+\+|\+\+\1)")
ASSIGNS = re.compile(r"(?P<name>\w+)(\[.*\])? ([-+*/%&|^]|<<|>>)?= .*|(?P<stream>\w+)\.write\(.*")


class Functions:
    """A kernel's functions, and what they do to their parameters."""

    def __init__(self, root: Node) -> None:
        self.all = [node for node in root.walk() if node.kind == "function"]
        self.by_name = {syntax.name_of(function): function for function in self.all}
        self.written = functools.cache(self.find_written)

    def passed(self, statement: Node) -> Iterator[tuple[str, bool]]:
        """The variable in each argument of a call, and whether the callee writes it."""
        call = CALL.fullmatch(statement.text)
        if not call or call["name"] not in self.by_name:
            return
        callee = self.by_name[call["name"]]
        arguments = syntax.split_arguments(call["arguments"])
        for argument, param in zip(arguments, syntax.parameters_of(callee), strict=False):
            name = re.match(r"&?(\w*)", argument)
            if name and param:
                yield name[1], param.name in self.written(callee)

    def find_written(self, function: Node) -> set[str]:
        names = set()
        for node in function.walk():
            if match := ASSIGNS.fullmatch(node.text):
                names.add(match["name"] or match["stream"])
            names |= {name for name, written in self.passed(node) if written}
        return names


def region_statement_faults(node: Node, functions: Functions) -> Iterator[str]:
    variable = syntax.variable_of(node.text) if node.kind == "statement" else None
    call = CALL.fullmatch(node.text) if node.kind == "statement" else None
    callee = functions.by_name.get(call["name"]) if call else None
    if variable:
        if "static" in variable.qualifiers or variable.initialiser.startswith("="):
            yield "a dataflow region's variables may be neither static nor initialised"
    elif not call or not callee or not syntax.returns_void(callee):
        yield "a dataflow region holds only declarations and calls to void functions"
    elif not all(map(PLAIN_ARGUMENT.fullmatch, syntax.split_arguments(call["arguments"]))):
        yield "the arguments of a dataflow process must be plain names or constants"


def channel_faults(variable: Variable, is_local: bool, writes: list[bool]) -> Iterator[str]:
    """`writes` says of each process that uses the variable, in order, whether it writes."""
    writers, readers = writes.count(True), writes.count(False)
    if writers > 1:
        yield "has several writers"
    if readers > 1 and not variable.is_scalar:
        yield "has several readers"
    if is_local and readers and not writers:
        yield "has no writer"
    if is_local and variable.is_stream and not readers:
        yield "has no reader"
    if is_local and writers and not writes[0] and not variable.is_stream:
        yield "is read before it is written, but only a stream may feed back"


def dataflow_loop_faults(loop: Node) -> Iterator[str]:
    header = syntax.LOOP.fullmatch(loop.text)
    head = CANONICAL_HEAD.fullmatch(header["head"]) if header else None
    function = loop.parent
    if not function or function.kind != "function":
        yield "a dataflow loop must stand directly in a function"
    elif sum(node.kind != "pragma" for node in function.children) > 1:
        yield "a dataflow loop must be all that its function does"
    elif not head:
        yield "a dataflow loop declares one counter, and runs it from 0 in steps of 1"
    elif not head["end"].isdigit() and head["end"] not in [
        param.name for param in syntax.parameters_of(function) if param
    ]:
        yield "a dataflow loop must end at a constant or an argument"


def region_faults(region: Node, functions: Functions) -> Faults:
    if region.kind == "loop":
        yield from ((region, fault) for fault in dataflow_loop_faults(region))
    if is_pipelined(region) or any(map(is_pipelined, region.around())):
        yield region, "a dataflow region cannot be pipelined"
    own = {variable.name for _, variable in syntax.locals_of(region)}
    users: dict[str, list[bool]] = {name: [] for name in sorted(own)}
    for node in region.children:
        if node.kind != "pragma":
            yield from ((node, fault) for fault in region_statement_faults(node, functions))
            for name, written in functions.passed(node):
                users.setdefault(name, []).append(written)
    for name, writes in users.items():
        if variable := syntax.find_variable(region.children[-1], name):
            for fault in channel_faults(variable, name in own, writes):
                yield region, f"in this dataflow region '{name}' {fault}"


def stream_faults(block: Node) -> Faults:
    stated = [options_of(words) for words in block.pragmas("stream")]
    for node, variable in syntax.locals_of(block):
        if not variable.is_stream:
            continue
        if not any(o.get("variable") == variable.name and "depth" in o for o in stated):
            yield node, f"the stream '{variable.name}' has no stated depth"
        if not block.pragmas("dataflow"):
            yield (
                node,
                f"outside a dataflow region, '{variable.name}' would have to hold all its data",
            )


def stream_port_faults(top: Node, functions: Functions) -> Faults:
    for name in [param.name for param in syntax.parameters_of(top) if param and param.is_stream]:
        bits = re.search(rf"stream<ap_u?int<(\d+)> ?> &{name}\b", top.text)
        if bits and int(bits[1]) % 8:
            yield top, f"the stream '{name}' joins two kernels, so it must carry whole bytes"
        uses = {
            written
            for node in top.walk()
            for passed, written in functions.passed(node)
            if passed == name
        }
        uses |= {
            verb == "write"
            for node in top.walk()
            for verb in re.findall(rf"\b{name}\.(read|write)\(", node.text)
        }
        if len(uses) != 1:
            yield top, f"the stream '{name}' must be either read or written"


# ---- The whole kernel ----


def text_faults(source: str, root: Node) -> Faults:
    raised = re.search(r"^#define AP_INT_MAX_W (\d+)$", source.partition("#include")[0], re.M)
    limit = int(raised[1]) if raised else 1024
    for node in root.walk():
        if any(int(bits) > limit for bits in re.findall(r"\bap_u?int<(\d+)>", node.text)):
            yield node, f"an ap_int is wider than AP_INT_MAX_W, which is {limit}"
        if node.kind == "statement" and re.match(r"(std::)?(f?printf|exit)\(", node.text):
            yield node, "this cannot be synthesised: guard it with #ifndef __SYNTHESIS__"


def kernel_faults(source: str) -> Faults:
    root = syntax.parse(source)
    functions = Functions(root)
    tops = list(filter(is_top, functions.all))
    if not tops:
        yield root, 'a kernel has one top function, which is extern "C"'
    for top in tops:
        yield from port_faults(top)
        yield from stream_port_faults(top, functions)
    for node in root.walk():
        call = CALL.fullmatch(node.text) if node.kind == "statement" else None
        if call and functions.by_name.get(call["name"]) in tops:
            yield node, "only the host can start a kernel"
    for function in functions.all:
        yield from loop_faults(function)
    for node in root.walk():
        if node.kind == "pragma" and node.parent:
            for fault in pragma_faults(node, node.parent):
                yield node, f"#pragma HLS {node.text}: {fault}"
        yield from stream_faults(node)
        if node.kind in ("function", "loop") and node.pragmas("dataflow"):
            yield from region_faults(node, functions)
    yield from text_faults(source, root)


def lint(source: str, name: str = "kernel.cpp") -> list[str]:
    """A message for each fault, in the order of their lines."""
    faults = sorted((node.line, fault) for node, fault in kernel_faults(source))
    return [f"{name}:{line}: {fault}" for line, fault in faults]


def lint_files(paths: list[str], check: Callable[[str, str], list[str]], usage: str) -> int:
    if not paths or paths[0].startswith("-"):
        print(usage, file=sys.stderr)
        return 2
    try:
        faults = [fault for path in paths for fault in check(Path(path).read_text(), path)]
    except (OSError, UnicodeDecodeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(lint_files(sys.argv[1:], lint, __doc__))
