"""Mistakes in a generator: each is refused at its line, with its cause.

All cases are functions of one program. In each, `@` marks the line that must be blamed."""

import functools

import pytest

import support

COMMON = """
    HCL_INPUT(A, hcl_int(8), 4, 4);
    HCL_TENSOR(T, hcl_int(8), 4);
    HCL_VAR(v, hcl_int(8), 0);
    HCL_OUTPUT(T);
"""
COMPUTE = "HCL_COMPUTE(B, hcl_int(8), (i, 4))"
COPY = """HCL_DEF(copy, hcl_void) {
    HCL_ARG(a, hcl_int(8), 4); HCL_ARG(b, hcl_int(8), 4); HCL_FOR((j, 4)) { HCL_DO(b[j] = a[j]); } }
"""
SQUARE = "HCL_TENSOR(S, hcl_int(8), 4, 4);"

HELPERS = """
static hcl_tensor leaked;
static hcl_type leaked_type;
static int runs;

static void leaves_by_return(void) {
    HCL_FOR((i, 4)) { /* left by return */
        HCL_IF(i) { }
        return;
    }
}

static void uses_the_callers_name(void) {
    HCL_DO(v = 1); /* in a helper */
}

static void nest(int depth) {
    HCL_SCOPE { /* too deep */
        if (depth)
            nest(depth - 1);
    }
}

static void leaks(void *user) {
    HCL_TENSOR(T, hcl_int(8), 4);
    HCL_OUTPUT(T);
    HCL_STRUCT(pair, (a, hcl_int(1)));
    leaked = T;
    leaked_type = pair;
    *(hcl_expr *)user = HCL_EXPR(T[0]);
}

static hcl_expr from_another_design(void) {
    hcl_expr expr;
    hcl_free(hcl_build("other", leaks, &(hcl_build_options){.user = &expr}));
    return expr;
}
"""

SYNTAX = {
    "@HCL_DO(v = 1 +);": "expected a value after '+', but found the end in 'v = 1 +'",
    "@HCL_DO(v = A[0][1);": "expected ']' after '1'",
    "@HCL_DO(v = A[0, 1]);": "A[y][x]",
    "@HCL_DO(v = 1 2);": "expected an operator or the end after '1', but found '2'",
    "@HCL_DO(v = v ? 1);": "expected ':'",
    "@HCL_DO(v = min(1 2));": "expected ',' or ')'",
    "@HCL_DO(v = v.);": "expected the name of a field",
    "@HCL_DO(v = *T);": "expected a value after '=', but found '*'",
    "@HCL_IF(v = 1) { }": "compare with ==",
    "@HCL_DO(v = T[0] = 1);": "an assignment stands alone",
    "@HCL_DO(T[v++] = 1);": "an assignment stands alone",
    '@HCL_DO(v = "one");': '"one" is not a number',
    "@HCL_DO(v = (int)A[0][0]);": "the C cast to 'int'",
    "@HCL_DO(v = (uint8_t)-v);": "the C cast to 'uint8_t'",
    "hcl_type t = hcl_int(4); HCL_BIND(t); @HCL_DO(v = (t)v);": "the C cast to 't'",
    "@HCL_FOR((i, 0, 4, 1, 2)) { }": "expected ')' after '1'",
    "@HCL_DO(v = sum(T[0]));": "sum needs an axis",
    "@HCL_DO(v = sum((k, 4)));": "expected ','",
    "@HCL_DO(v + 1);": "has no effect",
    f"@HCL_DO(v = {'(' * 300}1{')' * 300});": "nests over 200 deep",
    f"@HCL_DO(v = {'~' * 300}1);": "nests over 200 deep",
}
NAMES = {
    "int n = 3; (void)n; @HCL_DO(v = n);": "write HCL_BIND(n)",
    "HCL_FOR((i, 4)) { }\n@HCL_DO(v = i);": "'i': the one from line",
    "@HCL_DO(v = sum((k, 4), T[k]) + k);": "unknown name 'k'",
    "@HCL_DO(v = fabs(v));": "unknown function 'fabs'",
    "@HCL_DO(v = T(0));": "'T' cannot be called",
    "@HCL_DO(v = hcl_integer(1));": "a builder cannot be called inside",
    "v = T; @HCL_BIND(v);": "HCL_BIND cannot replace 'v', which line",
    "int n[] = {1}; @HCL_BIND(n[0]);": "'n[0]' is not one",
    "hcl_expr e = {0}; HCL_FOR((i, 4)) { e = HCL_EXPR(T[i]); }\nHCL_BIND(e);\n@HCL_DO(v = e);": (
        "'i' is used after the end of its HCL_FOR"
    ),
    "hcl_tensor t = T; HCL_STAGE(s) { HCL_TENSOR(U, hcl_int(8), 1); t = U; }\n"
    "HCL_BIND(t);\n@HCL_DO(t[0] = 1);": "'U' is used after the end of its HCL_STAGE",
    "hcl_expr e = from_another_design(); @HCL_BIND(e);": "belongs to another design",
    "from_another_design(); @HCL_TENSOR(U, leaked_type, 1);": "struct type belongs to another",
    "from_another_design(); @HCL_OUTPUT(leaked);": "belongs to another design",
    'HCL_STAGE(s) { HCL_VAR(u, hcl_int(2), 0); } @hcl_find_tensor("s.w");': (
        "'s' has nothing named 'w'"
    ),
    '@hcl_find_stage("x.y");': "it has A, T, v",
    'HCL_STAGE(s) { } @hcl_find_tensor("s");': "'s' is not a tensor",
    '@hcl_find_stage("T");': "'T' is not a stage",
    '@hcl_name(T, "");': "a name is empty",
    "@hcl_find_tensor(NULL);": "the path is empty",
}
DECLARATIONS = {
    "@HCL_TENSOR(U, hcl_int(8), 3, 0);": "'U' cannot have the shape [3][0]",
    "@HCL_COMPUTE(B, hcl_int(8), (i, -2)) { HCL_YIELD(0); }": "the shape [-2]",
    "@HCL_INPUT(U, hcl_int(8), 65536, 65536);": "has over 2147483647 elements",
    "@HCL_TENSOR(U, hcl_int(8), 1, 1, 1, 1, 1, 1, 1, 1, 1);": "cannot have 9 dimensions",
    "@HCL_TENSOR(U, hcl_int(0), 1);": "cannot have 0 bits",
    "@HCL_DEF(f, hcl_float(16)) { }": "no float of 16 bits",
    "@HCL_DO(v = cast(hcl_uint(2000), v));": "cannot have 2000 bits",
    "@HCL_DO(v = cast(hcl_uint(v), v));": "a type's width must be a constant",
    "@HCL_DO(v = cast(v, v));": "the first argument of cast(type, e) is not a type",
    "@HCL_DO(v = div(v, 2));": "div takes 3 arguments, but is given 2",
    "@HCL_DO(v = hcl_int(8));": "the type int8 stands where a value is needed",
    "@HCL_DO(v = hcl_rank(1));": "hcl_rank(tensor) is not given a tensor",
    "@HCL_CONST(K, hcl_int(8), (2, 2), 1, 2, 3);": "needs 4 values, but is given 3",
    "static const int k[2][3]; @HCL_CONST_FROM(K, hcl_int(8), (5), k);": "but is given 6",
    "static const int k[2]; @HCL_CONST_FROM(K, hcl_int(8), (3), k);": "but is given 2",
    "int k = 0, *rows[] = {&k}; @HCL_CONST_FROM(K, hcl_int(8), (1, 1), rows);": (
        "not an array of numbers"
    ),
    "const int *k = NULL; @HCL_CONST_FROM(K, hcl_int(8), (1), k);": "not an array of numbers",
    "@HCL_CONST(K, hcl_uint(8), (2), 1, -1);": "which uint8 cannot hold",
    "HCL_CONST(K, hcl_int(8), (1), 1); @HCL_DO(K[0] = 2);": "'K' is a constant table",
    "HCL_CONST(K, hcl_int(8), (1), 1); @HCL_OUTPUT(K);": "table 'K' cannot be an output",
    "HCL_STAGE(s) { HCL_TENSOR(U, hcl_int(8), 1);\n@HCL_OUTPUT(U); }": "local to the HCL_STAGE",
    "@HCL_DO(A[0][0] = 1);\nHCL_DO(A[1][1] = 1);": "the input 'A' is written",
    "HCL_INPUT(s, hcl_int(8));\n@HCL_DO(s += 1);": "the input 's' is written",
    "{ HCL_PARAM(N, 1); }\n@HCL_PARAM(N, 2);": "two defaults, 1 and 2",
    "@hcl_dim(A, 2);": "'A' has rank 2, so it has no dimension 2",
    "HCL_STAGE(s) { } @hcl_rank(hcl_buffer_at(A, s, NULL));": "is not known until",
    "HCL_STAGE(s) { } hcl_tensor b = hcl_buffer_at(A, s, NULL); @HCL_BIND(b);": (
        "a buffer that a schedule makes"
    ),
}
STATEMENTS = {
    "@HCL_DO(v = A[0]);": "'A' has rank 2, but is given 1 subscript",
    "@HCL_DO(T[0][0] = 1);": "'T' has rank 1, but is given 2 subscripts",
    "@HCL_DO(T = 1);": "'T' has rank 1, but is given 0 subscripts",
    "@HCL_DO(v = (v + 1)[0]);": "only a tensor takes a subscript",
    "@HCL_DO(v = T[0.5]);": "a subscript",
    "HCL_FOR((i, 4)) {\n@HCL_DO(T[i] = A[i][i + 1]); }": "is out of range when i = 3",
    "HCL_FOR((i, 4)) { @HCL_DO(i = 1); }": "'i' cannot be assigned",
    "HCL_LET(w, v); @HCL_DO(bit(w, 0) = 1);": "'w' cannot be assigned",
    "@HCL_DO(v + 1 = 2);": "this value cannot be assigned",
    "@HCL_FOR((i, 0, 4, 0)) { }": "the step of 'i' cannot be 0",
    "@HCL_FOR((i, 0, 4, v)) { }": "a loop's step must be a constant",
    "@HCL_FOR((i, 2.5)) { }": "a loop bound",
    "@HCL_BREAK();": "no loop to leave",
    f"HCL_FOR((t, 2)) {{ {COMPUTE} {{\n@HCL_BREAK(); }} }}": "no loop to leave",
    "@HCL_ELSE { }": "HCL_ELSE does not follow",
    "HCL_IF(v) { } HCL_DO(v = 1);\n@HCL_ELIF(v) { }": "HCL_ELIF does not follow",
    "HCL_IF(v) { } HCL_ELSE { }\n@HCL_ELSE { }": "HCL_ELSE does not follow",
    '@HCL_PRINT("%d %d", v);': "has 2 conversions, but HCL_PRINT is given 1 value",
    '@HCL_PRINT("%s", v);': "no conversion '%s'",
    '@HCL_PRINT("%n", v);': "no conversion '%n'",
    '@HCL_PRINT("%99999d", v);': "no conversion '%99999d'",
    '@HCL_PRINT("50%");': "no conversion '%'",
    '@HCL_PRINT("%d", 0.5);': "%d cannot print value 1, which is a float",
    "@HCL_ASSERT(v, NULL);": "the assertion's text is empty",
}
COMPUTES = {
    f"@{COMPUTE} {{\n}}": "'B' can end without an HCL_YIELD",
    f"@{COMPUTE} {{\nHCL_IF(i) {{ HCL_YIELD(1); }} }}": "can end without an HCL_YIELD",
    f"{COMPUTE} {{ HCL_IF(i) {{ HCL_YIELD(1); }}\n@HCL_YIELD(2); }}": "can be yielded twice",
    f"{COMPUTE} {{ HCL_FOR((k, 2)) {{\n@HCL_YIELD(k); }} }}": "an HCL_YIELD in a loop",
    f"{COMPUTE} {{\n@HCL_YIELD(i ? B[i - 1] : 0); }}": "'B' is used inside its own HCL_COMPUTE",
    f"{COMPUTE} {{\n@HCL_DO(B[i] = 0); }}": "'B' is used inside its own HCL_COMPUTE",
    f"{COMPUTE} {{\n@HCL_DO(v = i); HCL_YIELD(0); }}": "writes 'v', which is not one of its locals",
    f"{COPY} {COMPUTE} {{\n@HCL_DO(copy(A[i], T)); HCL_YIELD(0); }}": "'B' writes 'T'",
    "@HCL_YIELD(1);": "outside any HCL_COMPUTE",
}
MODULES = {
    "@HCL_ARG(a, hcl_int(8));": "does not stand directly in an HCL_DEF",
    "@HCL_RETURN(1);": "outside any HCL_DEF",
    f"HCL_DEF(f, hcl_void) {{ {COMPUTE} {{\n@HCL_RETURN(); }} }}": "cannot leave an HCL_COMPUTE",
    "HCL_DEF(f, hcl_void) {\n@HCL_RETURN(1); }": "'f' returns nothing, but is given a value",
    "HCL_DEF(f, hcl_int(8)) {\n@HCL_RETURN(); }": "'f' returns a value, but is given none",
    "@HCL_DEF(f, hcl_int(8)) {\nHCL_IF(v) { HCL_RETURN(1); } }": "can reach its end",
    "HCL_DEF(f, hcl_int(8)) {\n@HCL_RETURN(f()); }": "no recursion",
    "HCL_DEF(f, hcl_int(8)) {\n@HCL_DO(v = 1); HCL_RETURN(0); }": "only its locals, and not 'v'",
    "HCL_DEF(f, hcl_int(8)) { HCL_ARG(a, hcl_int(8), 4);\n@HCL_DO(a[0] = 1); HCL_RETURN(0); }": (
        "only its locals, and not 'a'"
    ),
    f"{COPY} @HCL_DO(copy(T));": "'copy' takes 2 arguments, but is given 1",
    f"{COPY} @HCL_DO(copy(1, T));": "'a' of 'copy' is a tensor",
    f"{COPY} @HCL_DO(copy(A, T));": "is int8[4], but is given int8[4][4] from 'A'",
    f"{COPY} HCL_TENSOR(U, hcl_uint(8), 4); @HCL_DO(copy(U, T));": "is given uint8[4]",
    f"{COPY} @HCL_DO(copy(T, A[0]));": "the input 'A' is written",
    f"{COPY} @HCL_DO(v = copy(A[0], T));": "'copy' returns nothing, but a value is needed",
    f"{COPY} @HCL_DO(v = copy);": "the module 'copy' stands where a value is needed",
    f"{COPY} @HCL_DO(copy(T, T));": "both as T and as T, which may overlap",
    f"{COPY} {SQUARE} HCL_FOR((i, 4)) {{ @HCL_DO(copy(S[i], S[2])); }}": "as S[i] and as S[2]",
    f"{COPY} {SQUARE} @HCL_DO(copy(S[v & 3], S[2]));": "may overlap",
    "HCL_DEF(f, hcl_void) { HCL_ARG(a, hcl_int(8), 4); HCL_DO(a[0] = T[1]); }\n@HCL_DO(f(T));": (
        "may overlap"
    ),
    "hcl_module m = {0}; HCL_FOR((i, 4)) { HCL_DEF(f, hcl_int(8)) { HCL_RETURN(i); } m = f; }\n"
    "HCL_BIND(m); @HCL_DO(v = m());": "'i' is used after the end of its HCL_FOR",
}
BLOCKS = {
    "@HCL_FOR((i, 4), (j, 4)) {\nbreak;\n}": "this HCL_FOR was left by C's break",
    "HCL_STAGE(s) {\n@HCL_IF(v) {\nbreak;\n}\n}": "this HCL_IF was left",
    f"@{COMPUTE} {{\nHCL_YIELD(0);\nbreak;\n}}\nHCL_OUTPUT(B);": "this HCL_COMPUTE was left",
    "@HCL_STAGE(s) {\ngoto out;\n}\nout: HCL_DO(v = 1);": "this HCL_STAGE was left",
    "@HCL_SCHEDULE(s) {\nreturn;\n}": "this HCL_SCHEDULE was left",
    "HCL_SCHEDULE(s) {\n@HCL_DO(v = 1); }": "an HCL_SCHEDULE cannot add to the algorithm",
    "HCL_SCHEDULE(s) { HCL_SCOPE {\n@HCL_OUTPUT(v); } }": "cannot add to the algorithm",
    "@HCL_SCHEDULE(none) { }": "a schedule cannot be named 'none'",
    "@hcl_quantize(A, hcl_int(4));": "outside any HCL_SCHEME",
}
TYPED = {
    '@hcl_begin_stage("s");': "never ends",
    "HCL_STAGE(s) {\n@hcl_begin_if(hcl_integer(1));\n}": "never ends",
    "@hcl_end();": "has no block to end",
    "HCL_STAGE(s) {\n@hcl_end(); }": "has no block to end",
    '@hcl_apply("**", hcl_integer(2), hcl_integer(3));': "no operation '**' of 2 operands",
    "@hcl_element(T, NULL);": "the array of expressions is NULL",
    '@hcl_zeros("U", hcl_int(8), 2, NULL);': "without their extents",
    'hcl_expr e = hcl_integer(1); @hcl_reduce("mean", 1, &e, e);': "no reduction 'mean'",
    'hcl_expr e = hcl_integer(1); @hcl_reduce("sum", 0, &e, e);': "cannot have 0 axes",
    'hcl_expr e = hcl_integer(1); @hcl_reduce("sum", 1, &e, e);': "is not an axis",
    'hcl_expr k = hcl_axis("k", hcl_integer(0), hcl_integer(4));\n@hcl_let("w", k);': (
        "the axis 'k' is used outside its reduction"
    ),
    'hcl_expr k = hcl_axis("k", hcl_integer(0), hcl_integer(4));\n'
    '@hcl_let("w", hcl_reduce("sum", 1, &k, hcl_reduce("sum", 1, &k, k)));': "inside its own",
    'hcl_expr e = HCL_EXPR(v); for (int n = 0; n < 99; n++) { @e = hcl_apply("^", e, e); }': (
        "has over 1000000 operations"
    ),
}
WITH_A_SCHEME = {
    "HCL_SCHEME(s) {\n@HCL_TENSOR(U, hcl_int(8), 1); }": "an HCL_SCHEME cannot add",
    "HCL_SCHEME(s) {\n@hcl_quantize(A, hcl_int(0)); }": "cannot have 0 bits",
    "HCL_SCHEME(s) { hcl_quantize(v, hcl_float(32)); }\n@HCL_DO(T[v] = 1);": "a subscript",
    "if (!runs++) { HCL_TENSOR(U, hcl_int(8), 1); "
    "HCL_SCHEME(s) {\n@hcl_quantize(U, hcl_int(4));\n}}": (
        "'U' was not declared when the body ran again"
    ),
    "if (!runs++) { leaked = T; } HCL_SCHEME(s) { }\n@HCL_OUTPUT(leaked);": "this run",
}
IN_A_HELPER = {
    "HCL_STAGE(s) { leaves_by_return(); }": ("left by return", "this HCL_FOR was left"),
    "uses_the_callers_name();": ("in a helper", "unknown name 'v'"),
    "nest(300);": ("too deep", "blocks nest over 200 deep"),
}
MARKED = SYNTAX | NAMES | DECLARATIONS | STATEMENTS | COMPUTES | MODULES | BLOCKS | TYPED
CASES = [*MARKED, *WITH_A_SCHEME, *IN_A_HELPER]


@functools.cache
def generator():
    functions = "".join(
        f"static void case_{n}(void) {{{COMMON}{case.replace('@', f'/* blame {n} */')}\n}}\n"
        for n, case in enumerate(CASES)
    )
    names = ", ".join(f"case_{n}" for n in range(len(CASES)))
    body = f"HCL_PARAM(CASE, 0);\nvoid (*const cases[])(void) = {{{names}}};\ncases[CASE]();"
    return support.design(body, before=HELPERS + functions)


def short(case):
    return " ".join(case.split())[-60:]


@pytest.mark.parametrize("case", [*MARKED, *WITH_A_SCHEME], ids=short)
def test_a_mistake_is_blamed_on_its_line(case):
    n, scheme = CASES.index(case), ["--scheme", "s"] if case in WITH_A_SCHEME else []
    words = (MARKED | WITH_A_SCHEME)[case]
    generator().refuses("emit", f"CASE={n}", *scheme, at=f"/* blame {n} */", words=words)


@pytest.mark.parametrize("case", IN_A_HELPER)
def test_a_mistake_in_a_helper_is_blamed_there(case):
    line, words = IN_A_HELPER[case]
    generator().refuses("emit", f"CASE={CASES.index(case)}", at=f"/* {line} */", words=words)


def test_a_design_needs_an_output():
    gen = support.design("HCL_TENSOR(T, hcl_int(8), 4);")
    gen.refuses("emit", at="HCL_TENSOR", words="'gen' has no output")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_macros_of_tgmath_and_complex_are_named(compiler, tmp_path):
    (tmp_path / "gen.c").write_text(f"""#include <tgmath.h>
        {support.PRELUDE}
        HCL_GENERATOR(gen) {{
            HCL_PARAM(COMPLEX, 0);
            HCL_VAR(v, hcl_float(32), 2);
            if (COMPLEX)
                HCL_DO(v = v * I);
            HCL_DO(v = sqrt(v));
        }}
    """)
    options = ["-std=c11", "-DHCL_PREBUILT", f"-I{support.ROOT}", "-c"]
    support.succeed(support.need_tool(compiler), *options, "gen.c", cwd=tmp_path)
    support.succeed(
        support.CC, *support.FLAGS, "gen.o", support.implementation(), "-lm", cwd=tmp_path
    )
    assert "<tgmath.h>" in support.execute("./a.out", cwd=tmp_path).stderr
    assert "<complex.h>" in support.execute("./a.out", "COMPLEX=1", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("HCL_FOR((i, 4)) { int n = i + 1; (void)n; }", "invalid operands"),
        ("HCL_FOR((i, 4)) { HCL_TENSOR(U, hcl_int(8), i); }", "incompatible"),
        ("HCL_FOR((i, 4)) { for (int i = 0; i < 2; i++) { } }", "shadow"),
        ("const char *text = 0; HCL_BIND(text);", "not compatible with any"),
        ("HCL_STAGE(s) { } HCL_OUTPUT(s);", "incompatible"),
    ],
)
def test_the_c_compiler_catches_a_handle_that_is_misused(code, words):
    assert words in support.compile_errors(f"{support.PRELUDE}HCL_GENERATOR(gen) {{ {code} }}")


def test_the_macros_are_clean_under_clang_too():
    options = [*support.WARNINGS, "-DHCL_PREBUILT", f"-I{support.ROOT}", "-fsyntax-only", "-xc"]
    support.succeed(support.need_tool("clang"), *options, "-", input=generator().source)
