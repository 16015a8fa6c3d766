"""Reads the block structure of a kernel in HLS C++ or OpenCL C, as synthesis sees it.

This is no C++ parser: it knows the plain style that hcl writes, in which every loop has braces."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

TYPE = r"(?:hls::stream<[\w<> ,]+>|ap_u?int<\d+>|u?int\d+_t|int|unsigned|bool|float|double)"
DECLARATION = re.compile(
    rf"(?P<qualifiers>(?:(?:static|const)\s+)*)(?P<type>{TYPE})(?P<mark>\s*[&*]\s*|\s+)"
    r"(?P<name>\w+)(?P<dims>(?:\[\d+\])*)(?P<rest>.*)",
    re.DOTALL,
)
FUNCTION = re.compile(r"(?P<result>[^()]*?)\s(?P<name>\w+)\((?P<params>.*)\)", re.DOTALL)
LOOP = re.compile(r"(?:(?P<label>\w+):\s*)?(?P<kind>for|while)\s*\((?P<head>.*)\)", re.DOTALL)
NOISE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|__attribute__\(\(\w+\)\)""",
    re.DOTALL,
)


@dataclass
class Variable:
    name: str
    dims: list[int]
    is_stream: bool
    is_pointer: bool
    qualifiers: list[str]
    initialiser: str

    @property
    def is_scalar(self) -> bool:
        return not (self.dims or self.is_stream or self.is_pointer)


@dataclass(eq=False)
class Node:
    """A pragma, a statement, or a block whose `text` is what stands before its brace."""

    kind: str  # file, namespace, function, loop, block, statement or pragma
    text: str
    line: int
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.walk()

    def around(self) -> Iterator["Node"]:
        if self.parent:
            yield self.parent
            yield from self.parent.around()

    def pragmas(self, name: str) -> list[list[str]]:
        """The options of each such pragma that stands directly in this block."""
        found = (pragma_words(child) for child in self.children if child.kind == "pragma")
        return [words[1:] for words in found if words and words[0].lower() == name]


def pragma_words(pragma: Node) -> list[str]:
    return re.sub(r"\s*=\s*", "=", pragma.text).split()


def split_arguments(text: str) -> list[str]:
    """Divides at the commas that no bracket holds."""
    parts, depth = [""], 0
    for char in text:
        depth += (char in "([") - (char in ")]")
        if char == "," and not depth:
            parts.append("")
        else:
            parts[-1] += char
    return [part.strip() for part in parts if part.strip()]


def variable_of(text: str) -> Variable | None:
    match = DECLARATION.fullmatch(text)
    if not match:
        return None
    return Variable(
        name=match["name"],
        dims=[int(extent) for extent in re.findall(r"\d+", match["dims"])],
        is_stream=match["type"].startswith("hls::stream"),
        is_pointer="*" in match["mark"],
        qualifiers=match["qualifiers"].split(),
        initialiser=match["rest"].strip(),
    )


def name_of(function: Node) -> str:
    match = FUNCTION.fullmatch(function.text)
    return match["name"] if match else ""


def returns_void(function: Node) -> bool:
    match = FUNCTION.fullmatch(function.text)
    return bool(match and match["result"].endswith("void"))


@functools.lru_cache(maxsize=256)
def parameters_of(function: Node) -> list[Variable | None]:
    match = FUNCTION.fullmatch(function.text)
    return [variable_of(text) for text in split_arguments(match["params"] if match else "")]


@functools.lru_cache(maxsize=256)
def locals_of(block: Node) -> list[tuple[Node, Variable]]:
    found = ((node, variable_of(node.text)) for node in block.children if node.kind == "statement")
    return [(node, variable) for node, variable in found if variable]


def find_variable(node: Node, name: str) -> Variable | None:
    """What the name means at the node."""
    for block in node.around():
        known = [variable for at, variable in locals_of(block) if at.line <= node.line]
        if block.kind == "function":
            known += [param for param in parameters_of(block) if param]
        for variable in known:
            if variable.name == name:
                return variable
    return None


def synthesised_lines(source: str, macro: str = "__SYNTHESIS__") -> Iterator[str]:
    """Each line without comments and literals; those that synthesis skips are empty."""

    def blank(match: re.Match[str]) -> str:
        kept = '"C"' if match[0] == '"C"' else '""' if match[0][0] in "\"'" else ""
        return kept + "\n" * match[0].count("\n")

    taken: list[bool] = []
    for line in NOISE.sub(blank, source).split("\n"):
        words = line.split()
        if words and words[0].startswith("#if"):
            taken.append(words != ["#ifndef", macro])
        elif words == ["#else"] and taken:
            taken[-1] = not taken[-1]
        elif words == ["#endif"] and taken:
            taken.pop()
        yield line if all(taken) else ""


def kind_of_block(head: str, parent: Node) -> str:
    if parent.kind not in ("file", "namespace"):
        return "loop" if LOOP.fullmatch(head) else "block"
    return "function" if FUNCTION.fullmatch(head) else "namespace"


def parse(source: str, macro: str = "__SYNTHESIS__", pragmas: str = "HLS") -> Node:
    """Synthesis defines `macro`. Only the pragmas that start with the word `pragmas` are kept."""
    root = block = Node("file", "", 0)
    text, start, depth = "", 0, 0  # of the statement so far; brackets hold it together
    for number, line in enumerate(synthesised_lines(source, macro), 1):
        if line.lstrip().startswith("#"):
            if pragma := re.match(rf"\s*#\s*pragma\s+{pragmas}\b(.*)", line, re.IGNORECASE):
                block.children.append(Node("pragma", pragma[1].strip(), number, block))
            continue
        for piece in re.split(r"([(){};])", line + " "):
            start = start if text.strip() else number
            if depth or piece not in ("{", "}", ";") or text.rstrip().endswith("="):
                depth += (piece in ("(", "{")) - (piece in (")", "}"))
                text += piece
                continue
            head, text = " ".join(text.split()), ""
            if piece == "{":
                block.children.append(Node(kind_of_block(head, block), head, start, block))
                block = block.children[-1]
            elif piece == "}":
                block = block.parent or root
            elif head:
                block.children.append(Node("statement", head, start, block))
    return root
