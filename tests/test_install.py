"""Each way to get hcl into a program, tried outside the checkout; and help for a new user."""

import re
import shlex
import shutil
import sys

import numpy as np
import pytest

import support
from support import ROOT, need_tool, succeed

VERSION = re.search(r'HCL_VERSION "(.*)"', (ROOT / "hcl.h").read_text())[1]
PAGE = (ROOT / "docs" / "installing.md").read_text()
SCALE = f"""{support.PRELUDE}
HCL_GENERATOR(scale) {{
    HCL_PARAM(N, 4);
    HCL_INPUT(A, hcl_int(8), N);
    HCL_COMPUTE(B, hcl_int(10), (i, N)) {{ HCL_YIELD(3 * A[i]); }}
    HCL_OUTPUT(B);
}}
"""
RECTIFY = f"""{support.PRELUDE}#include "hcl/lib.h"
HCL_GENERATOR(rectify) {{
    HCL_INPUT(A, hcl_int(8), 4);
    HCL_OUTPUT(hcl_op_relu(A, .name = "B"));
}}
"""


def assert_works(program, folder, expected=(-3, 6, -9, 12)):
    """The generator runs its design, and emits it."""
    words = support.save_inputs({"A": np.array([-1, 2, -3, 4])}, folder)
    succeed(program, "run", *words, "--out", "B=b.npy", cwd=folder)
    assert np.load(folder / "b.npy").tolist() == list(expected)
    succeed(program, "-o", "project", cwd=folder)
    assert "_kernel(" in (folder / "project" / "kernel.cpp").read_text()


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def snippet(words):
    """The manual's block of code that has these words."""
    (block,) = [b for b in re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL) if words in b]
    return block


def configure(source, *options, run=succeed):
    return run(need_tool("cmake"), "-S", source, "-B", source / "build", *options)


def build(source, *options):
    return succeed("cmake", "--build", source / "build", *options).stdout


# ---- One header ----


def amalgamate(path):
    return support.execute(sys.executable, ROOT / "tools" / "amalgamate.py", path)


def test_one_header_serves_alone_with_its_operators_and_in_several_files(tmp_path):
    assert amalgamate(tmp_path).returncode == 0
    twice = '#include "hcl.h"\n#include "hcl.h"\n'
    files = {
        "main.c": f"""{twice}{support.PRELUDE}{twice}
            void layer(hcl_tensor);
            HCL_GENERATOR(net) {{ HCL_INPUT(A, hcl_int(8), 4); layer(A); }}""",
        "layer.c": twice + 'void layer(hcl_tensor A) { HCL_OUTPUT(hcl_op_relu(A, .name = "B")); }',
        "user.cpp": SCALE,
    }
    write(tmp_path, files)
    succeed("cc", *support.WARNINGS, "main.c", "layer.c", "-lm", "-o", "net", cwd=tmp_path)
    assert_works(tmp_path / "net", tmp_path, [0, 2, 0, 4])
    succeed(need_tool("g++"), "-DHCL_PREBUILT", "-fsyntax-only", "user.cpp", cwd=tmp_path)


def test_the_tool_replaces_only_a_header_that_it_made(tmp_path):
    header = tmp_path / "new" / "hcl.h"
    amalgamate(header)
    text = header.read_text()
    header.write_text(text[:1000])
    assert amalgamate(header).returncode == 0 and header.read_text() == text
    header.write_text("mine")
    assert "not made by this tool" in amalgamate(header).stderr and header.read_text() == "mine"
    assert "cannot write" in amalgamate(header / "hcl.h").stderr


# ---- Packages ----


def copy_of_sources(folder):
    folder.mkdir()
    for name in ["CMakeLists.txt", "README.md", "hcl.h"]:
        shutil.copy(ROOT / name, folder)
    for name in ["docs", "examples", "generators", "hcl", "tools/cmake"]:
        shutil.copytree(ROOT / name, folder / name)
    write(folder / "tests", {"CMakeLists.txt": 'message(FATAL_ERROR "the tests are configured")'})
    return folder


def unpack(archive, folder):
    shutil.unpack_archive(archive, folder)
    (inner,) = folder.iterdir()
    return inner


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Two prefixes, both moved: from CPack's binary package, and from installing its source one."""
    top = tmp_path_factory.mktemp("packages")
    checkout = copy_of_sources(top / "checkout")
    configure(checkout, "-DHCL_BUILD_TESTS=OFF")
    succeed("cpack", "--config", "CPackSourceConfig.cmake", cwd=checkout / "build")
    source = unpack(checkout / "build" / f"hcl-{VERSION}-Source.tar.gz", top / "source")
    assert not (source / "build").exists()
    configure(source, "-DHCL_BUILD_TESTS=OFF")
    build(source)
    succeed("cmake", "--install", source / "build", "--prefix", top / "first")
    succeed("cpack", cwd=source / "build")
    (archive,) = (source / "build").glob(f"hcl-{VERSION}-*.tar.gz")
    prefixes = (
        unpack(archive, top / "binary").rename(top / "a b"),
        (top / "first").rename(top / "c"),
    )
    shutil.rmtree(checkout)
    shutil.rmtree(source)
    return prefixes


def test_the_package_holds_what_is_installed(installed):
    packed, direct = ({p.relative_to(prefix) for p in prefix.rglob("*")} for prefix in installed)
    assert packed == direct


def consumer(folder, text, languages="C"):
    head = f"cmake_minimum_required(VERSION 3.21)\nproject(mine {languages})\n"
    return write(folder, {"CMakeLists.txt": head + text, "scale.c": SCALE})


def test_find_package_gives_both_targets(installed, tmp_path):
    text = f"""find_package(hcl {VERSION} REQUIRED)
        add_executable(whole rectify.c)
        target_link_libraries(whole PRIVATE hcl::hcl)
        add_executable(quick scale.cpp)
        target_link_libraries(quick PRIVATE hcl::prebuilt)
        get_target_property(kind hcl::hcl TYPE)
        message(STATUS "hcl::hcl is ${{kind}}")"""
    write(consumer(tmp_path, text, "C CXX"), {"rectify.c": RECTIFY, "scale.cpp": SCALE})
    said = configure(tmp_path, f"-DCMAKE_PREFIX_PATH={installed[0]}").stdout
    assert "hcl::hcl is INTERFACE_LIBRARY" in said
    build(tmp_path)
    assert_works(tmp_path / "build" / "whole", tmp_path, [0, 2, 0, 4])
    assert_works(tmp_path / "build" / "quick", tmp_path)


def test_find_package_refuses_a_later_version(installed, tmp_path):
    consumer(tmp_path, "find_package(hcl 99 REQUIRED)", "NONE")
    library = next(installed[0].rglob("hcl-config.cmake")).parent
    done = configure(tmp_path, f"-Dhcl_DIR={library}", run=support.execute)
    assert done.returncode and f"version: {VERSION}" in done.stderr


@pytest.mark.parametrize("which", [0, 1])
def test_pkg_config(installed, which, tmp_path):
    def ask(*words):
        env = {"PKG_CONFIG_PATH": next(installed[which].rglob("hcl.pc")).parent}
        return shlex.split(succeed(need_tool("pkg-config"), *words, env=env).stdout)

    assert ask("--modversion", "hcl") == [VERSION]
    assert ask("--libs", "hcl") == ["-lm"]
    write(tmp_path, {"gen.c": RECTIFY})
    succeed("cc", "-DHCL_PREBUILT", *ask("--cflags", "hcl"), "-c", "gen.c", cwd=tmp_path)
    succeed("cc", "gen.c", *ask("--cflags", "--libs", "hcl-prebuilt"), "-o", "gen", cwd=tmp_path)
    assert_works(tmp_path / "gen", tmp_path, [0, 2, 0, 4])


def test_fetch_content_builds_no_tests_and_installs_nothing(tmp_path):
    origin = copy_of_sources(tmp_path / "origin")
    git = [need_tool("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in [["init", "-b", "main"], ["add", "."], ["commit", "-m", "hcl"]]:
        succeed(*git, *words, cwd=origin, env={"GIT_DIR": None, "GIT_INDEX_FILE": None})
    text = snippet("FetchContent_Declare").replace("file:///path/to/hcl", origin.as_uri())
    mine = consumer(tmp_path / "mine", text + "hcl_add_project(scale SOURCES scale.c)")
    configure(mine)
    assert len(re.findall("Building C object", build(mine))) == 2
    assert (mine / "build" / "scale.prj" / "kernel.cpp").exists()
    assert_works(mine / "build" / "scale_generator", mine)
    succeed("cmake", "--install", mine / "build", "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


@pytest.mark.parametrize(("generator", "tool"), [("Unix Makefiles", "make"), ("Ninja", "ninja")])
def test_a_project_is_generated_again_only_when_needed(installed, generator, tool, tmp_path):
    need_tool(tool)
    name = "my design" if tool == "ninja" else "my design's"  # Ninja misreads a quote in a .d file
    mine = consumer(tmp_path / name, snippet("hcl_add_project(scale SOURCES"))
    write(mine, {"taps.txt": "1"})
    configure(mine, "-G", generator, f"-DCMAKE_PREFIX_PATH={installed[1]}")
    kernel = mine / "build" / "scale.prj" / "kernel.cpp"

    def generates():
        return "Generating the hcl project" in build(mine)

    assert generates() and "[128]" in kernel.read_text()
    assert not generates()
    written = kernel.stat().st_mtime_ns
    for name in ["scale.c", "taps.txt"]:
        (mine / name).touch()
        assert generates() and kernel.stat().st_mtime_ns == written
        assert not generates()
    lists = mine / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("N=128", "N=77"))
    assert generates() and "[77]" in kernel.read_text()
    shutil.rmtree(kernel.parent)
    assert generates() and kernel.exists()


def test_a_project_in_cpp_alone_generates_on_demand_for_another_target(installed, tmp_path):
    text = """find_package(hcl REQUIRED)
        add_executable(gen gen.cpp)
        target_link_libraries(gen PRIVATE hcl::prebuilt)
        hcl_add_project(scale GENERATOR gen DIRECTORY fpga BYPRODUCTS scale.h EXCLUDE_FROM_ALL)
        get_target_property(folder scale HCL_DIRECTORY)
        add_library(user STATIC EXCLUDE_FROM_ALL user.cpp ${folder}/scale.h)
        target_include_directories(user PRIVATE ${folder})
        add_dependencies(user scale)"""
    user = '#include "scale.h"\nconst char *cause() { return scale_error(); }'
    write(consumer(tmp_path, text, "CXX"), {"gen.cpp": SCALE, "user.cpp": user})
    configure(tmp_path, f"-DCMAKE_PREFIX_PATH={installed[0]}")
    build(tmp_path)
    assert not (tmp_path / "build" / "fpga" / "kernel.cpp").exists()
    build(tmp_path, "--target", "user")
    assert (tmp_path / "build" / "fpga" / "kernel.cpp").exists()


@pytest.mark.parametrize(
    ("arguments", "words"), [("N=3", "unexpected 'N=3'"), ("GENERATOR absent", "give either")]
)
def test_a_wrong_call_of_the_cmake_function_is_refused(arguments, words, tmp_path):
    script = tmp_path / "call.cmake"
    script.write_text(
        f'include("{ROOT}/tools/cmake/hcl-projects.cmake")\nhcl_add_project(p {arguments})'
    )
    done = support.execute(need_tool("cmake"), "-P", script)
    assert done.returncode and words in done.stderr


# ---- C++ ----

EVERY_MACRO = f"""{support.PRELUDE}
HCL_GENERATOR(every) {{
    HCL_PARAM(N, 8);
    size_t two = 2;
    const short grid[2][2] = {{{{1, -2}}, {{3, 4}}}};
    const float halves[] = {{0.5f, 1.5f}}, *pointer = halves;
    unsigned char seven = 7;
    bool yes = true;
    float quarter = 0.25f;
    HCL_BIND(two, seven, yes, quarter);
    HCL_STRUCT(pair, (low, hcl_uint(4)), (high, hcl_int(5)));
    HCL_CONST(K, hcl_int(8), (two), -N, seven);
    HCL_CONST_FROM(G, hcl_int(8), (2, 2), grid);
    HCL_CONST_FROM(F, hcl_fixed(8, 2), (2), pointer);
    HCL_INPUT(A, hcl_int(8), N, two);
    HCL_INPUT(P, pair);
    HCL_DEF(clear, hcl_void) {{
        HCL_ARG(t, hcl_int(8), 2, 2);
        HCL_DO(t[0][1] = 1);
        HCL_RETURN();
    }}
    HCL_TENSOR(T, hcl_int(8), 2, 2);
    HCL_STAGE(prepare) {{
        HCL_DO(clear(T));
        HCL_VAR(v, hcl_int(8), P.low);
        HCL_WHILE(v > 0) {{
            HCL_IF(v == 3) {{ HCL_BREAK(); }}
            HCL_ELIF(yes) {{ HCL_DO(v--); }}
            HCL_ELSE {{ HCL_DO(v = 0); }}
        }}
        HCL_FOR((i, 2), (j, 0, 2)) {{ HCL_DO(T[i][j] += v + G[i][j]); }}
        HCL_ASSERT(v < 16, "small");
    }}
    HCL_COMPUTE(B, hcl_int(16), (y, N), (x, two)) {{
        HCL_LET(term, A[y][x] * K[x] + T[1][x]);
        hcl_expr more = hcl_apply("+", term, hcl_integer(1));
        HCL_SCOPE {{ HCL_BIND(more); HCL_YIELD(more + F[x] + P.high); }}
    }}
    HCL_COMPUTE(C, hcl_float(32), (y, N), (x, two)) {{
        HCL_YIELD(cast(hcl_float(32), B[y][x]) * quarter);
    }}
    HCL_OUTPUT(C);
    HCL_SCHEME(narrow) {{ hcl_quantize(B, hcl_int(12)); }}
    HCL_SCHEDULE(fast) {{
        hcl_split(C, "y", 2, .outer = "rows");
        hcl_reorder(C, "rows", "yi");
        hcl_pipeline(B, "y", .ii = 2);
        hcl_unroll(prepare, "j");
        hcl_reshape(T, two * two);
        hcl_partition(A, 1, .cyclic = 2);
        hcl_stream_to(B, C, .depth = 4);
        hcl_to(A, HCL_DEVICE, .memory = "DDR[1]");
    }}
    HCL_SCHEDULE(found) {{ hcl_autoschedule(); }}
}}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_design_in_cpp_is_the_same_as_in_c(compiler, tmp_path):
    write(tmp_path, {"gen.c": EVERY_MACRO})
    options = [need_tool(compiler), "-DHCL_PREBUILT", f"-I{ROOT}", "-xc++", "gen.c"]
    succeed(*options, "-std=c++11", "-fsyntax-only", cwd=tmp_path)
    succeed(*options, "-std=c++20", "-O1", *support.WARNINGS[1:], "-c", cwd=tmp_path)
    libraries = [support.implementation(), "-lstdc++", "-lm", *support.FLAGS]
    succeed(support.CC, "gen.o", *libraries, "-o", "gen", cwd=tmp_path)
    in_c = support.Generator(EVERY_MACRO)
    for command in ["ir", "run"]:
        assert succeed(tmp_path / "gen", command).stdout == in_c.succeeds(command).stdout


def test_cpp_is_told_where_the_implementation_goes():
    options = [f"-I{ROOT}", "-fsyntax-only", "-xc++", "-"]
    said = support.execute(need_tool("g++"), *options, input=SCALE).stderr
    assert said.count("error:") == 1 and "define HCL_IMPLEMENTATION in a C file" in said


# ---- Help ----

NAMED = """
    HCL_PARAM(WIDTH, 8);
    HCL_PARAM(MISTAKE, 0);
    HCL_STRUCT(colour, (red, hcl_uint(4)), (green, hcl_uint(4)));
    HCL_INPUT(image, colour, WIDTH);
    HCL_DEF(twice, hcl_int(9)) { HCL_ARG(a, hcl_int(8)); HCL_RETURN(2 * a); }
    HCL_COMPUTE(result, hcl_int(9), (column, WIDTH)) {
        if (MISTAKE == 1) HCL_YIELD(imgae[column].red);
        if (MISTAKE == 2) HCL_YIELD(image[colum].red);
        if (MISTAKE == 3) HCL_YIELD(image[column].grean);
        if (MISTAKE == 4) HCL_YIELD(popcnt(column));
        if (MISTAKE == 5) HCL_YIELD(twise(column));
        if (MISTAKE == 6) HCL_YIELD(width);
        if (MISTAKE == 7) hcl_reduce("reduce_mx", 1, &column, column);
        if (MISTAKE == 8) HCL_YIELD(elephant);
        HCL_YIELD(twice(image[column].red));
    }
    HCL_OUTPUT(result);
    if (MISTAKE == 9) hcl_find_tensor("reslt");
    HCL_SCHEME(narrow) { hcl_quantize(result, hcl_int(6)); }
    HCL_SCHEDULE(piped) { hcl_pipeline(result, MISTAKE == 10 ? "colunm" : "column"); }
"""


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("chek", "check"),
        ("--shedule piped", "--schedule"),
        ("-schedule piped", "--schedule"),
        ("--plat u280", "--platform"),
        ("run --input image=a.npy", "--in"),
        ("WIDHT=4", "WIDTH"),
        ("run --in imgae=a.npy", "image"),
        ("run --out results=a.npy", "result"),
        ("--schedule pipe", "piped"),
        ("--schedule atuo", "auto"),
        ("--scheme narow", "narrow"),
        ("--platform U280", "u280"),
        ("--platform ecp5", "ecp5-85k"),
        ("--backend verliog", "verilog"),
        ("run --mode sw-emu", "sw_emu"),
        ("ir --after strems", "streams"),
        ("MISTAKE=1", "image"),
        ("MISTAKE=2", "column"),
        ("MISTAKE=3", "green"),
        ("MISTAKE=4", "popcount"),
        ("MISTAKE=5", "twice"),
        ("MISTAKE=6", "WIDTH"),
        ("MISTAKE=7", "reduce_max"),
        ("MISTAKE=8", None),
        ("MISTAKE=9", "result"),
        ("MISTAKE=10", "column"),
    ],
)
def test_a_misspelt_name_gets_a_suggestion(line, meant):
    done = support.design(NAMED)(*line.split())
    assert done.returncode in (1, 2)
    assert re.findall(r"help: did you mean '(.*?)'\?", done.stderr) == ([meant] if meant else [])


def test_help_names_what_the_design_declares():
    said = support.design(NAMED).succeeds("WIDTH=5", "--help").stdout
    for words in ["WIDTH=5 (by default 8)", "image: colour[5]", "result: int9[5]"]:
        assert words in said
    assert "Schedules: piped\nSchemes: narrow\n" in said
