"""The solver and the dependence analysis, against isl on seeded random problems.

They must always be sound. How often they are also exact is printed (see it with -s), and has a
floor, since "there may be a dependence" is always sound. HCL_TEST_SCALE multiplies the counts."""

import os
import random

import pytest

import support

isl = support.need_module("islpy")

SCALE = int(os.environ.get("HCL_TEST_SCALE", "1"))
LEAST, MOST = -(2**63), 2**63 - 1


def ask(questions):
    source = (support.ROOT / "tests" / "analysis_driver.c").read_text()
    driver = support.compile_program(source, "analysis_driver.c", ("-Wno-unused-function",))
    text = "\n".join(" ".join(map(str, flatten(question))) for question in questions)
    lines = support.succeed(driver, input=text).stdout.splitlines()
    assert len(lines) == len(questions)
    return [tuple(map(int, line.split())) for line in lines]


def flatten(tree):
    if not isinstance(tree, (tuple, list)):
        return [tree]
    return [word for part in tree for word in flatten(part)]


def report(what, outcomes, floor):
    rate = sum(outcomes) / len(outcomes)
    print(f"\n{what}: exact in {sum(outcomes)} of {len(outcomes)} ({rate:.1%})")
    assert len(outcomes) >= 20 and rate >= floor


def extremes(points, value):
    """The least and greatest of an isl function over a set; None where it has no bound."""
    values = isl.Map.from_pw_aff(value.intersect_domain(points)).range()
    ends = values.dim_min_val(0), values.dim_max_val(0)
    return tuple(end.to_python() if end.is_int() else None for end in ends)


# ---- Linear systems ----


def random_system(rng, largest):
    width = rng.randint(3, 6)
    rows = []
    for column in range(1, width):
        for sign in (1, -1):
            if rng.random() < 0.85:
                rows.append(
                    (0, rng.randint(0, 12), *(sign * (j == column) for j in range(1, width)))
                )
    for _ in range(rng.randint(1, 5)):
        scales = [rng.randint(-largest, largest) * (rng.random() < 0.6) for _ in range(1, width)]
        rows.append((int(rng.random() < 0.3), rng.randint(-6 * largest, 3 * largest), *scales))
    return ("solve", width, len(rows), rows)


def system_set(width, rows):
    names = [f"x{j}" for j in range(1, width)]
    terms = [
        " + ".join([str(constant), *(f"{k}*{x}" for k, x in zip(scales, names, strict=True))])
        + (" = 0" if equality else " >= 0")
        for equality, constant, *scales in rows
    ]
    space = f"[{', '.join(names)}]"
    return isl.Set(f"{{ {space} : {' and '.join(terms)} }}"), isl.PwAff(f"{{ {space} -> [(x1)] }}")


# Large coefficients make rows overflow, which must only ever add solutions.
@pytest.mark.parametrize(("largest", "floor"), [(1, 0.97), (4, 0.9), (2**40, 0)])
def test_the_solver_keeps_every_integer_solution(largest, floor):
    rng = random.Random(largest)
    questions = [random_system(rng, largest) for _ in range((600 if floor else 200) * SCALE)]
    empties, bounds = [], []
    for question, (lo, hi) in zip(questions, ask(questions), strict=True):
        points, objective = system_set(question[1], question[3])
        if points.is_empty():
            empties.append(lo > hi)
            continue
        least, most = extremes(points, objective)
        least, most = LEAST if least is None else least, MOST if most is None else most
        assert lo <= least and most <= hi, question
        bounds.append((lo, hi) == (least, most))
    report(f"empty systems, coefficients to {largest}", empties, floor)
    report(f"bounds, coefficients to {largest}", bounds, floor * 0.7)


# ---- Loop nests ----


def affine(rng, depth):
    expr = rng.randint(-3, 3)
    for level in range(depth):
        if rng.random() < 0.6:
            expr = ("+", ("*", rng.choice([1, 1, 1, 1, -1, 2, 2, 3, -2, 4]), f"${level}"), expr)
    return expr


def truth(rng, depth):
    kind = rng.random()
    if kind < 0.25:
        return (rng.choice(["&&", "||"]), truth(rng, depth), truth(rng, depth))
    if kind < 0.3:
        return ("!", truth(rng, depth))
    return (rng.choice(["<", "<=", "<=", "==", "!="]), affine(rng, depth), rng.randint(-2, 9))


def piecewise(rng, depth):
    inner = affine(rng, depth)
    return rng.choice(
        [
            (rng.choice(["/", "%"]), inner, rng.choice([2, 3, 4, 5, -3])),
            (">>", inner, rng.randint(1, 2)),
            ("&", inner, rng.choice([1, 3, 7])),
            ("min", ("max", inner, 0), rng.randint(3, 9)),
            (rng.choice(["min", "max"]), inner, affine(rng, depth)),
            ("abs", inner),
            ("cast", rng.randint(0, 1), inner),
            ("select", truth(rng, depth), inner, affine(rng, depth)),
        ]
    )


def random_nest(rng):
    bounds = []
    for level in range(rng.randint(1, 3)):
        lo, hi = rng.choice([0, 0, 1, -2]), rng.choice([3, 5, 8, 13, 1000])
        if level and rng.random() < 0.3:
            outer = ("+", f"${rng.randrange(level)}", rng.randint(0, 2))
            lo, hi = rng.choice([(outer, hi), (lo, outer), (lo, ("min", outer, hi))])
        bounds.append((lo, hi))
    return bounds


class Space:
    """Turns expressions into isl's, over one or two copies of a nest's counters."""

    def __init__(self, depth, copies):
        self.depth = depth
        self.text = f"[{', '.join(f'x{i}' for i in range(depth * copies))}]"

    def value(self, expr, copy=0):
        if isinstance(expr, str):
            return isl.PwAff(f"{{ {self.text} -> [(x{int(expr[1]) + copy * self.depth})] }}")
        if isinstance(expr, int):
            return isl.PwAff(f"{{ {self.text} -> [({expr})] }}")
        op, *rest = expr
        if op == "select":
            test = self.points(rest[0], copy).indicator_function()
            return test.cond(self.value(rest[1], copy), self.value(rest[2], copy))
        a, b = self.value(rest[0], copy), self.value(rest[-1], copy)
        half = self.value(4 if rest[0] == 1 else 0)
        return {
            "+": lambda: a.add(b),
            "*": lambda: a.mul(b),
            "/": lambda: a.tdiv_q(b.max(b.neg())).mul(self.value(1 if rest[1] > 0 else -1)),
            "%": lambda: a.tdiv_r(b.max(b.neg())),
            ">>": lambda: a.scale_down_val(isl.Val(2 ** rest[1])).floor(),
            "&": lambda: a.mod_val(isl.Val(rest[1] + 1)),
            "min": lambda: a.min(b),
            "max": lambda: a.max(b),
            "abs": lambda: a.max(a.neg()),
            "cast": lambda: b.add(half).mod_val(isl.Val(8)).sub(half),
        }[op]()

    def points(self, test, copy=0):
        if test == 1:
            return isl.Set(f"{{ {self.text} }}")
        op, *rest = test
        if op == "!":
            return self.points(rest[0], copy).complement()
        if op in ("&&", "||"):
            a, b = (self.points(side, copy) for side in rest)
            return a & b if op == "&&" else a | b
        a, b = (self.value(side, copy) for side in rest)
        return {"<": a.lt_set, "<=": a.le_set, "==": a.eq_set, "!=": a.ne_set}[op](b)

    def iterations(self, nest, guard, copy=0):
        points = self.points(guard, copy)
        for level, (lo, hi) in enumerate(nest):
            points &= self.points(("&&", ("<=", lo, f"${level}"), ("<", f"${level}", hi)), copy)
        return points

    def gap(self, level):
        return self.value(f"${level}", 1).sub(self.value(f"${level}"))


def random_meeting(rng, linear):
    nest = random_nest(rng)
    depth, rank = len(nest), rng.randint(1, 2)
    accesses = [
        (
            truth(rng, depth) if rng.random() < 0.3 else 1,
            [
                (affine if linear or rng.random() < 0.5 else piecewise)(rng, depth)
                for _ in range(rank)
            ],
        )
        for _ in range(2)
    ]
    level = rng.randrange(depth)
    gaps = [(level, 1, MOST)]
    if level + 1 < depth and rng.random() < 0.4:  # the question that an interchange asks
        gaps.append((level + 1, LEAST, -1))
    return ("meet", depth, nest, rank, accesses, len(gaps), gaps)


def true_distance(question):
    _, depth, nest, _, (first, second), _, gaps = question
    space = Space(depth, 2)
    pairs = space.iterations(nest, first[0]) & space.iterations(nest, second[0], 1)
    for here, there in zip(first[1], second[1], strict=True):
        pairs &= space.value(here).eq_set(space.value(there, 1))
    for level in range(gaps[0][0]):
        pairs &= space.gap(level).zero_set()
    for level, least, _ in gaps:
        pairs &= (space.gap(level) if least > 0 else space.gap(level).neg()).pos_set()
    return None if pairs.is_empty() else extremes(pairs, space.gap(gaps[0][0]))[0]


@pytest.mark.parametrize(("linear", "floor"), [(True, 0.98), (False, 0.95)])
def test_no_dependence_is_missed_and_no_distance_is_too_long(linear, floor):
    rng = random.Random(linear)
    questions = [random_meeting(rng, linear) for _ in range(500 * SCALE)]
    independent, distances = [], []
    for question, (meets, distance) in zip(questions, ask(questions), strict=True):
        expected = true_distance(question)
        if expected is None:
            independent.append(not meets)
        else:
            assert meets and 1 <= distance <= expected, question
            distances.append(distance == expected)
    kind = "affine" if linear else "piecewise"
    report(f"independence, {kind} subscripts", independent, floor)
    report(f"least distances, {kind} subscripts", distances, floor)


def test_bounds_hold_every_value_and_only_dead_code_is_called_dead():
    rng = random.Random(5)
    questions = []
    for _ in range(500 * SCALE):
        nest = random_nest(rng)
        expr = ("+", piecewise(rng, len(nest)), affine(rng, len(nest)))
        questions.append(("bounds", len(nest), nest, truth(rng, len(nest)), expr))
    unreached, bounds = [], []
    for question, (dead, lo, hi) in zip(questions, ask(questions), strict=True):
        _, depth, nest, guard, expr = question
        space = Space(depth, 1)
        points = space.iterations(nest, guard)
        if points.is_empty():
            unreached.append(dead)
            continue
        least, most = extremes(points, space.value(expr))
        assert not dead and lo <= least and most <= hi, question
        bounds.append((lo, hi) == (least, most))
    report("unreachable points", unreached, 0.95)
    report("bounds of expressions", bounds, 0.85)
