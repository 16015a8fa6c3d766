"""Many small scheduled designs in one generator, so that a file of tests compiles once.

    CASES = Cases()
    CASES.works("double", "<design and schedule>", lambda X: 2 * X)
    CASES.refused("cycle", "<design and schedule>", "words of", "the message")

A design's inputs are the parameters of its NumPy function, and its output is Y. The request that is
to be refused stands on a line that ends in `// here`.
"""

import functools
import inspect
import re
from collections import Counter

import numpy as np

import support

PRELUDE = """
#define I32 hcl_int(32)
#define I8 hcl_int(8)
#define INPUT(name, ...) HCL_INPUT(name, I8, __VA_ARGS__)
"""


@functools.cache
def traffic_library():
    command = [support.CC, "-std=c11", f"-I{support.ROOT}", "-c"]
    source = support.ROOT / "tests" / "traffic.c"
    key = support.digest(support.library_digest(), source.read_bytes())
    return support.cached(key, "traffic.o", lambda to: support.succeed(*command, source, "-o", to))


class Traffic:
    """What one run of a lowered design moved."""

    def __init__(self, text):
        self.events = [line.split() for line in text.splitlines()]
        self.counts = Counter((verb, name) for verb, name, *_ in self.events)

    def elements(self, verb, tensor):
        return [tuple(map(int, event[2:])) for event in self.events if event[:2] == [verb, tensor]]


class Cases:
    def __init__(self):
        self.sources, self.expected, self.messages = {}, {}, {}

    def works(self, name, source, expected):
        self.sources[name], self.expected[name] = source, expected

    def refused(self, name, source, *words):
        self.sources[name], self.messages[name] = source, words

    @functools.cached_property
    def generator(self):
        """With no CASE it holds every design that works."""
        functions = [f"static void {n}(void) {{\n{text}\n}}\n" for n, text in self.sources.items()]
        calls = [
            f"if (CASE == {i}{' || CASE < 0' if name in self.expected else ''}) {name}();"
            for i, name in enumerate(self.sources)
        ]
        body = "HCL_PARAM(CASE, -1);\n" + "\n".join(calls)
        return support.design(body, before=PRELUDE + "".join(functions))

    def choice(self, name):
        return f"CASE={list(self.sources).index(name)}"

    def assert_right(self, name, rng):
        """Compares `sim` with NumPy on one input, and with the reference on others."""
        inputs = {}
        for tensor in inspect.signature(self.expected[name]).parameters:
            dims = re.search(rf"INPUT\({tensor}, (?:I32, )?([\d, ]+)\)", self.sources[name])[1]
            inputs[tensor] = rng.integers(-100, 100, [int(d) for d in dims.split(",")])
        got = self.generator.run("sim", inputs, "Y", self.choice(name))
        np.testing.assert_array_equal(got, self.expected[name](**inputs))
        self.generator.check("sim", self.choice(name))

    def assert_refused(self, name):
        lines = self.generator.source.split("\n")
        start = lines.index(f"static void {name}(void) {{")
        line = next(i for i in range(start, len(lines)) if lines[i].endswith("// here")) + 1
        self.generator.refuses("emit", self.choice(name), at=line, words=self.messages[name])

    def ir(self, name, after="fifos"):
        return self.generator.ir(self.choice(name), after=after)

    def notices(self, name):
        return self.generator.succeeds("ir", self.choice(name)).stderr

    def arrays(self, name):
        """The shape of each array that the lowered design declares."""
        found = re.findall(r"^ *alloc (\w+): \w+((?:\[\d+\])+)", self.ir(name), re.MULTILINE)
        return {array: tuple(map(int, re.findall(r"\d+", dims))) for array, dims in found}

    @functools.cached_property
    def tracer(self):
        source = self.generator.source

        def make(path):
            (path.parent / "gen.c").write_text(source)
            options = ["-DHCL_PREBUILT", "-Dhcl_main=traffic_main", f"-I{support.ROOT}"]
            files = [path.parent / "gen.c", traffic_library()]
            support.succeed(support.CC, *options, *files, "-lm", "-o", path)

        return support.cached(support.digest(traffic_library(), source), "tracer", make)

    def traffic(self, name):
        return Traffic(support.succeed(self.tracer, self.choice(name)).stdout)


def correlate(image, weights, stride=1, dilation=1):
    """The window sums of products that lie wholly inside the image."""
    weights = np.asarray(weights)
    reach = [(n - 1) * dilation + 1 for n in weights.shape]
    windows = np.lib.stride_tricks.sliding_window_view(image, reach)
    taken = (slice(None, None, stride),) * image.ndim + (slice(None, None, dilation),) * image.ndim
    return np.tensordot(windows[taken], weights, image.ndim)
