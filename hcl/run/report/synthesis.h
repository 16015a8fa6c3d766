/* hcl/run/report/synthesis.h - reads what Yosys, nextpnr and Vitis HLS say of a project. */
#ifndef HCL__RUN_REPORT_SYNTHESIS_H
#define HCL__RUN_REPORT_SYNTHESIS_H

#include "../../base/files.h"
#include "../../hw/figures.h"
#include "../numeral.h"

/* In all of these, a negative number is one that the tool did not give. */
typedef struct {
    const char *name;
    double trips, cycles, ii, depth;
} hcl__synthesized_loop;

typedef struct {
    const char *tool, *path;
    const char *part, *top; /* may be NULL */
    hcl__resources used;
    double chip_luts, cycles, mhz;
    HCL__LIST(hcl__synthesized_loop) loops;
} hcl__synthesis;

typedef HCL__LIST(hcl__synthesis) hcl__syntheses;

/* What follows the first `mark`; NULL if there is none, or no text. */
static const char *hcl__text_after(const char *text, const char *mark) {
    const char *found = text ? strstr(text, mark) : NULL;
    return found ? found + strlen(mark) : NULL;
}

static const char *hcl__text_between(hcl__ctx *ctx, const char *text, const char *open,
                                     const char *close) {
    const char *start = hcl__text_after(text, open), *end = start ? strstr(start, close) : NULL;
    return end ? hcl__format(ctx, "%.*s", (int)(end - start), start) : NULL;
}

/* ---- Vitis HLS ---- */

static const char *hcl__xml_element(hcl__ctx *ctx, const char *text, const char *tag) {
    return hcl__text_between(ctx, text, hcl__format(ctx, "<%s>", tag),
                             hcl__format(ctx, "</%s>", tag));
}

/* Of a range, the greatest. */
static double hcl__xml_number(hcl__ctx *ctx, const char *text, const char *tag) {
    const char *element = hcl__xml_element(ctx, text, tag);
    const char *most = hcl__text_after(element, "<max>");
    return hcl__leading_number(most ? most : element);
}

/* A loop is an element of its own name, whose figures come before the loops inside it. */
static void hcl__read_vitis_loops(hcl__ctx *ctx, const char *text, hcl__synthesis *s) {
    for (const char *tag = text; (tag = strchr(tag, '<')); tag++) {
        size_t length = strcspn(tag + 1, "<>");
        const char *rest = tag + 1 + length + (tag[1 + length] != '\0');
        rest += strspn(rest, " \t\r\n");
        bool is_loop = !strncmp(rest, "<TripCount>", 11) || !strncmp(rest, "<Name>", 6) ||
                       !strncmp(rest, "<Slack>", 7);
        if (tag[1] == '/' || !is_loop)
            continue;
        const char *name = hcl__format(ctx, "%.*s", (int)length, tag + 1);
        const char *own = hcl__xml_element(ctx, tag, name);
        const char *trips = hcl__text_after(own, "<TripCount>");
        const char *inner = trips ? strstr(trips, "<TripCount>") : NULL;
        if (!trips || strstr(own, "<SummaryOfLoopLatency>"))
            continue;
        own = inner ? hcl__format(ctx, "%.*s", (int)(inner - own), own) : own;
        hcl__synthesized_loop loop = {
            name, hcl__xml_number(ctx, own, "TripCount"), hcl__xml_number(ctx, own, "Latency"),
            hcl__xml_number(ctx, own, "PipelineII"), hcl__xml_number(ctx, own, "PipelineDepth")};
        HCL__APPEND(ctx, s->loops, loop);
    }
}

static bool hcl__read_vitis_report(hcl__ctx *ctx, const char *text, hcl__synthesis *s) {
    text = hcl__xml_element(ctx, text, "profile");
    const char *area = hcl__xml_element(ctx, text, "AreaEstimates");
    const char *used = hcl__xml_element(ctx, area, "Resources");
    s->tool = "Vitis HLS";
    s->part = hcl__xml_element(ctx, text, "Part");
    s->top = hcl__xml_element(ctx, text, "TopModelName");
    s->used = (hcl__resources){
        hcl__xml_number(ctx, used, "LUT"), hcl__xml_number(ctx, used, "FF"),
        hcl__xml_number(ctx, used, "BRAM_18K"), hcl__xml_number(ctx, used, "URAM"),
        fmax(hcl__xml_number(ctx, used, "DSP"), hcl__xml_number(ctx, used, "DSP48E"))};
    s->cycles = hcl__xml_number(ctx, text, "Worst-caseLatency");
    double period = hcl__xml_number(ctx, text, "EstimatedClockPeriod");
    s->mhz = period >= 0.001 ? 1000 / period : -1;
    if (used)
        hcl__read_vitis_loops(ctx, text, s);
    return s->used.luts >= 0;
}

/* ---- Yosys and nextpnr ---- */

/* The object that is the value of the first such key; with no key, the first object. */
static const char *hcl__json_object(hcl__ctx *ctx, const char *text, const char *key) {
    const char *start = key ? hcl__text_after(text, hcl__format(ctx, "\"%s\"", key)) : text;
    start = start ? start + strspn(start, " \t\r\n:") : "";
    bool in_string = false;
    for (int at = 0, depth = 0; *start == '{' && start[at]; at++) {
        if (in_string && start[at] == '\\' && start[at + 1])
            at++;
        else if (start[at] == '"')
            in_string = !in_string;
        else if (!in_string && !(depth += (start[at] == '{') - (start[at] == '}')))
            return hcl__format(ctx, "%.*s", at + 1, start);
    }
    return NULL;
}

/* Adds up the cells of each kind. `field` picks the count, where that is in an object. */
static void hcl__count_cells(hcl__ctx *ctx, const char *cells, const char *field,
                             hcl__resources *used) {
    const struct {
        const char *prefix;
        double *count, each;
    } kinds[] = {{"\"ICESTORM_LC", &used->luts, 1},
                 {"\"TRELLIS_COMB", &used->luts, 1},
                 {"\"SB_LUT4", &used->luts, 1},
                 {"\"LUT4", &used->luts, 1},
                 {"\"CCU2C", &used->luts, 2},
                 {"\"TRELLIS_DPR16X4", &used->luts, 6},
                 {"\"SB_DFF", &used->flip_flops, 1},
                 {"\"TRELLIS_FF", &used->flip_flops, 1},
                 {"\"ICESTORM_RAM", &used->block_rams, 1},
                 {"\"SB_RAM40", &used->block_rams, 1},
                 {"\"DP16KD", &used->block_rams, 1},
                 {"\"PDPW16KD", &used->block_rams, 1},
                 {"\"MULT18X18", &used->dsps, 1}};
    for (int i = 0; i < HCL__COUNT_OF(kinds); i++)
        for (const char *at = cells; (at = hcl__text_after(at, kinds[i].prefix));) {
            const char *value = hcl__text_after(at, "\"");
            value = field ? hcl__text_after(hcl__json_object(ctx, value, NULL), field) : value;
            *kinds[i].count += kinds[i].each * fmax(hcl__leading_number(value), 0);
        }
}

static bool hcl__read_open_report(hcl__ctx *ctx, const char *text, hcl__synthesis *s) {
    text = hcl__json_object(ctx, text, NULL);
    const char *placed = hcl__json_object(ctx, text, "utilization");
    const char *cells =
        hcl__json_object(ctx, hcl__json_object(ctx, text, "design"), "num_cells_by_type");
    hcl__resources chip = {0};
    s->tool = placed ? "nextpnr" : "Yosys";
    hcl__count_cells(ctx, placed ? placed : cells, placed ? "\"used\"" : NULL, &s->used);
    hcl__count_cells(ctx, placed, "\"available\"", &chip);
    s->chip_luts = chip.luts;
    if (placed && !chip.flip_flops)
        s->used.flip_flops = -1;
    for (const char *at = hcl__json_object(ctx, text, "fmax");
         (at = hcl__text_after(at, "\"achieved\""));)
        s->mhz = s->mhz < 0 ? hcl__leading_number(at) : fmin(s->mhz, hcl__leading_number(at));
    return placed ? chip.luts > 0 : cells != NULL;
}

/* ---- Files ---- */

static hcl__synthesis hcl__read_synthesis(hcl__ctx *ctx, const char *path) {
    hcl__synthesis s = {.path = path, .cycles = -1, .mhz = -1};
    const char *text = hcl__read_file(ctx, path).chars;
    bool is_json = text[strspn(text, " \t\r\n")] == '{';
    if (!(is_json ? hcl__read_open_report(ctx, text, &s) : hcl__read_vitis_report(ctx, text, &s)))
        hcl__fail_with(ctx, HCL_FAILED,
                       "'%s' is not a whole report of a synthesis" HCL__HELP
                       "synthesize again, or give Vitis's csynth.xml, or the JSON of nextpnr's "
                       "--report or of Yosys's stat -json",
                       path);
    return s;
}

/* 0 if there is no such file. */
static int64_t hcl__time_written(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 ? (int64_t)info.st_mtime : 0;
}

/* Vitis's tools each bury the report in folders of their own. */
static void hcl__find_vitis_reports(hcl__ctx *ctx, const char *path, int depth,
                                    hcl__strings *found) {
    const char *report = hcl__join_path(ctx, path, "syn/report/csynth.xml");
    if (hcl__path_exists(report)) {
        HCL__APPEND(ctx, *found, report);
        return;
    }
    hcl__strings names = depth ? hcl__names_in_folder(ctx, path) : (hcl__strings){0};
    HCL__EACH(i, names)
        if (names.at[i][0] != '.')
            hcl__find_vitis_reports(ctx, hcl__join_path(ctx, path, names.at[i]), depth - 1, found);
}

/* Those in a project's folder; of each of Vitis's kernels, the latest. */
static hcl__syntheses hcl__syntheses_in(hcl__ctx *ctx, const char *folder, hcl__backend backend) {
    static const char *const open_reports[] = {"build/yosys.json", "build/nextpnr.json"};
    hcl__strings paths = {0};
    hcl__syntheses all = {0};
    for (int i = 0; backend == HCL__VERILOG && i < HCL__COUNT_OF(open_reports); i++)
        if (hcl__path_exists(hcl__join_path(ctx, folder, open_reports[i])))
            HCL__APPEND(ctx, paths, hcl__join_path(ctx, folder, open_reports[i]));
    if (backend == HCL__VITIS_HLS || backend == HCL__XILINX_OPENCL)
        hcl__find_vitis_reports(ctx, hcl__join_path(ctx, folder, "build"), 7, &paths);
    HCL__EACH(i, paths) {
        hcl__synthesis s = hcl__read_synthesis(ctx, paths.at[i]);
        int at = 0;
        while (at < all.count && !(s.top && all.at[at].top && !strcmp(s.top, all.at[at].top)))
            at++;
        if (at == all.count)
            HCL__APPEND(ctx, all, s);
        else if (hcl__time_written(s.path) > hcl__time_written(all.at[at].path))
            all.at[at] = s;
    }
    return all;
}

#endif
