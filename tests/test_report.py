"""The command `report`: its cycles against hw_emu, its traffic against sums, and its formats."""

import json
import os

import pytest

import support
from support import ECP5, ICE40


def report(gen, *args):
    return json.loads(gen.succeeds("report", "--json", *args).stdout)


def traffic(figures):
    return {row["name"]: (row["reads"], row["writes"]) for row in figures["tensors"]}


@pytest.fixture(scope="module")
def edges():
    return support.generator_file("generators/edges.c")


CONTROL = """
    HCL_PARAM(N, 9);
    HCL_INPUT(A, hcl_uint(8), N, N);
    HCL_TENSOR(B, hcl_uint(16), N);
    HCL_DEF(add_row, hcl_void) {
        HCL_ARG(to, hcl_uint(16), N);
        HCL_ARG(count, hcl_uint(16));
        HCL_FOR((k, min(count, N))) { HCL_DO(to[k] += k); }
    }
    HCL_STAGE(triangle) {
        HCL_FOR((i, N)) {
            HCL_FOR((j, i)) { HCL_DO(B[i] += A[i][j]); }
            HCL_IF(i % 3 == 1) { HCL_DO(add_row(B, i)); }
        }
    }
    HCL_OUTPUT(B);
"""

# A window beside its pixel, then a change of rate into a slow reader.
STREAMS = """
    HCL_PARAM(H, 12);
    HCL_PARAM(W, 26);
    HCL_INPUT(img, hcl_uint(8), H, W);
    HCL_COMPUTE(a, hcl_uint(8), (y, H), (x, W)) { HCL_YIELD(img[y][x] ^ 5); }
    HCL_COMPUTE(b, hcl_uint(12), (y, H - 2), (x, W - 2)) {
        HCL_YIELD(sum((r, 3), (c, 3), a[y + r][x + c]));
    }
    HCL_COMPUTE(d, hcl_uint(13), (y, H - 2), (x, W - 2)) { HCL_YIELD(b[y][x] + a[y][x]); }
    HCL_COMPUTE(e, hcl_uint(13), (y, H / 2 - 1), (x, W / 2 - 1)) { HCL_YIELD(d[2 * y][2 * x]); }
    HCL_COMPUTE(out, hcl_uint(13), (y, H / 2 - 1), (x, W / 2 - 1)) { HCL_YIELD(e[y][x] + 1); }
    HCL_OUTPUT(out);
    HCL_SCHEDULE(fpga) {
        hcl_stream(a), hcl_stream(b), hcl_stream(d), hcl_stream(e);
        hcl_reuse_at(hcl_reuse_at(a, b, "y"), b, "x");
        hcl_pipeline(a, "x"), hcl_pipeline(b, "x"), hcl_pipeline(d, "x"), hcl_pipeline(e, "x");
        hcl_pipeline(out, "x", .ii = 4);
    }
"""


@pytest.mark.parametrize("body", [CONTROL, STREAMS], ids=["control", "streams"])
def test_cycles_are_those_of_hw_emu(body):
    gen = support.design(body)
    assert report(gen, *ECP5)["cycles"] == pytest.approx(gen.cycles(*ECP5), rel=0.02)


def test_inferred_depths_keep_the_slowest_stage_busy_and_survive_stalls():
    gen = support.design(STREAMS)
    figures = report(gen, "H=600", "W=200", *ECP5)
    assert figures["cycles"] <= 1.01 * 600 * 200
    assert 400 <= max(fifo["depth"] for fifo in figures["fifos"]) <= 440
    gen.check("hw_emu", *ECP5, "--stalls")


@pytest.mark.parametrize("platform", ["u280", "arria10", "ecp5-85k", "cpu"])
def test_traffic_of_a_triangle(platform):
    figures = report(support.design(CONTROL), "N=3000", "--platform", platform)
    assert traffic(figures)["A"] == (3000 * 2999 // 2, 0)
    assert (figures["cycles"] is None) == (platform == "cpu")
    assert sum(row["trips"] for row in figures["loops"] if row["name"] == "k") == sum(
        range(1, 3000, 3)
    )


def test_a_large_picture(edges):
    h, w = 4320, 7680
    figures = report(edges, f"H={h}", f"W={w}", *ECP5)
    assert h * w < figures["cycles"] < h * w + 30
    assert [(row["stage"], row["name"], row["ii"], row["trips"]) for row in figures["loops"]] == [
        ("blur", "x", 1, h * w),
        ("out", "x", 1, (h - 2) * (w - 2)),
    ]
    assert figures["loops"][0]["line"] == edges.line_of("HCL_COMPUTE(blur")
    assert [(row["name"], row["depth"]) for row in figures["fifos"]] == [("blur", 2)]
    assert traffic(figures)["img"] == (h * w, 0)
    assert traffic(figures)["out"] == (0, (h - 4) * (w - 4))
    assert traffic(report(edges, "--schedule", "none"))["img"] == (9 * 434 * 1022, 0)


def test_a_streamed_argument_keeps_its_name(edges):
    source = edges.source.replace("hcl_stream(blur);", "hcl_stream(blur), hcl_stream(img);")
    moved = traffic(report(support.Generator(source), "H=8", "W=10"))
    assert (moved["img"], moved["img_on_chip"]) == ((80, 0), (80, 80))


def test_logic_is_near_that_of_synthesis(edges, tmp_path):
    support.need_tool("yosys")
    project = edges.emit(tmp_path, *ICE40)
    support.succeed("make", "-C", project, "synth")
    figures = report(edges, *ICE40, "-o", project)
    estimate, built = figures["resources"], figures["synthesis"][0]["resources"]
    assert estimate["block_rams"] == built["block_rams"] == 8
    assert estimate["flip_flops"] == pytest.approx(built["flip_flops"], rel=0.3)
    assert built["luts"] <= estimate["luts"] <= built["luts"] + built["flip_flops"]
    assert not any("warning" in note for note in figures["notes"])
    assert "is not the kernel" in edges.succeeds("report", "H=9", *ICE40, "-o", project).stdout
    os.utime(project / "build" / "yosys.json", (1, 1))
    assert "was written after it" in edges.succeeds("report", *ICE40, "-o", project).stdout


def test_limits_and_assumptions_are_named():
    gen = support.design("""
        HCL_INPUT(A, hcl_float(32), 50);
        HCL_INPUT(n, hcl_int(32));
        HCL_TENSOR(total, hcl_float(32), 1);
        HCL_STAGE(add) {
            HCL_FOR((i, n)) { HCL_DO(total[0] += A[i]); }
        }
        HCL_OUTPUT(total);
        HCL_SCHEDULE(fpga) { hcl_pipeline(add, "i"); }
    """)
    (loop,) = [row for row in report(gen, *ECP5)["loops"] if row["name"] == "i"]
    assert loop["ii"] > 1 and "total" in loop["limit"]
    assert loop["assumed"] and loop["trips"] == 50
    text = gen.succeeds("report", *ECP5).stdout
    assert loop["limit"] in text and "~50" in text and "estimate" in text
    assert f"gen.c:{gen.line_of('HCL_FOR')}: assumed: data decides the trips of loop 'i'" in text


def test_names_stay_text():
    name = 'a"b\\N&amp;<é>'
    gen = support.design(f"""
        HCL_INPUT(A, hcl_int(8), 4);
        HCL_COMPUTE(B, hcl_int(9), (i, 4)) {{ HCL_YIELD(A[i] + 1); }}
        hcl_name(A, {json.dumps(name, ensure_ascii=False)});
        HCL_OUTPUT(B);
    """)
    assert traffic(report(gen)) == {name: (4, 0), "B": (0, 4)}
    graph = gen.succeeds("report", "--dot").stdout
    drawn = json.loads(support.succeed(support.need_tool("dot"), "-Tjson", input=graph).stdout)
    texts = {step.get("text") for node in drawn["objects"] for step in node["_ldraw_"]}
    assert name in texts and len(drawn["edges"]) == 2


VITIS = """<profile><UserAssignments><Part>xcu280-fsvh2892-2L-e</Part>
<TopModelName>edges_kernel</TopModelName></UserAssignments><PerformanceEstimates>
<EstimatedClockPeriod>2.500</EstimatedClockPeriod><Worst-caseLatency>446500</Worst-caseLatency>
<SummaryOfLoopLatency><blur_y><TripCount>436</TripCount>
<Latency><range><min>1</min><max>446480</max></range></Latency>
<blur_x><TripCount>1024</TripCount><Latency>1030</Latency><PipelineII>1</PipelineII></blur_x>
</blur_y></SummaryOfLoopLatency></PerformanceEstimates><AreaEstimates><Resources>
<BRAM_18K>4</BRAM_18K><DSP48E>3</DSP48E><FF>2001</FF><LUT>3002</LUT></Resources>
<AvailableResources><LUT>1303680</LUT></AvailableResources></AreaEstimates></profile>"""
NEXTPNR = """{"fmax": {"clk}": {"achieved": 131.25, "constraint": 100}}, "utilization": {
"ICESTORM_LC": {"available": 7680, "used": 701}, "ICESTORM_RAM": {"available": 32, "used": 8}}}"""


def test_vitis_figures_stand_beside_the_estimates(edges, tmp_path):
    folder = edges.emit(tmp_path) / "build/hls/synth/solution/syn/report"
    folder.mkdir(parents=True)
    (folder / "csynth.xml").write_text(VITIS)
    figures = report(edges, "-o", tmp_path)
    (built,) = figures["synthesis"]
    assert (built["cycles"], built["clock_mhz"]) == (446500, 400)
    assert list(built["resources"].values()) == [3002, 2001, 4, None, 3]
    assert [(row["name"], row["cycles"], row["ii"]) for row in built["loops"]] == [
        ("blur_y", 446480, None),
        ("blur_x", 1030, 1),
    ]
    assert not any("warning" in note for note in figures["notes"])
    (tmp_path / "other.xml").write_text(VITIS.replace("edges_kernel", "sobel"))
    text = edges.succeeds("report", "--synthesis", tmp_path / "other.xml").stdout
    assert "3002" in text and "its top function is 'sobel'" in text


def test_nextpnr_figures(edges, tmp_path):
    (tmp_path / "r.json").write_text(NEXTPNR)
    (built,) = report(edges, *ICE40, "--synthesis", tmp_path / "r.json")["synthesis"]
    assert (built["resources"]["luts"], built["resources"]["block_rams"]) == (701, 8)
    assert built["clock_mhz"] == pytest.approx(131.25, abs=0.1)
    text = edges.succeeds("report", *ECP5, "--synthesis", tmp_path / "r.json").stdout
    assert "another chip" in text


@pytest.mark.parametrize("text", ["", "{}", "\0\1", VITIS[:-30], NEXTPNR[:-2]], ids=range(5))
def test_a_bad_file_is_refused(edges, tmp_path, text):
    (tmp_path / "bad").write_text(text)
    edges.refuses("report", "--synthesis", tmp_path / "bad", words="not a whole report")


@pytest.mark.parametrize(
    ("line", "words", "status"),
    [
        ("--synthesis none.xml", "cannot read 'none.xml'", 1),
        ("-o none.prj", "there is no project in 'none.prj'", 1),
        ("--json --dot", "one format", 2),
        ("--platform cpu --synthesis a.xml", "has no synthesis", 2),
    ],
)
def test_bad_requests(edges, line, words, status):
    edges.refuses("report", *line.split(), words=words, status=status)
