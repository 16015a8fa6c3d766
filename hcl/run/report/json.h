/* hcl/run/report/json.h - a report as JSON, for programs. */
#ifndef HCL__RUN_REPORT_JSON_H
#define HCL__RUN_REPORT_JSON_H

#include "../../emit/description.h"
#include "findings.h"

/* Within a version, keys are only added. */
enum { HCL__REPORT_VERSION = 1 };

static const char *hcl__json_count(hcl__ctx *ctx, double count) {
    return hcl__count_text(ctx, count, "null");
}

static const char *hcl__json_or_null(hcl__ctx *ctx, const char *text) {
    return text ? hcl__json_string(ctx, text) : "null";
}

static const char *hcl__json_truth(bool truth) {
    return truth ? "true" : "false";
}

static const char *hcl__json_resources(hcl__ctx *ctx, hcl__resources resources) {
    static const char *const keys[] = {"luts", "flip_flops", "block_rams", "ultra_rams", "dsps"};
    hcl__text out = {0};
    for (int kind = 0; kind < HCL__RESOURCE_KINDS; kind++)
        hcl__write(ctx, &out, "%s\"%s\": %s", kind ? ", " : "", keys[kind],
                   hcl__json_count(ctx, hcl__resource_at(resources, kind)));
    return hcl__format(ctx, "{%s}", out.chars);
}

/* Starts an item of a list. */
static const char *hcl__json_item(int index) {
    return index ? ",\n  " : "\n  ";
}

static void hcl__write_json_loop(hcl__ctx *ctx, const hcl__loop_figures *loop, bool is_hardware,
                                 hcl__text *out) {
    hcl__site site = hcl__site_of_row(loop);
    hcl__write(ctx, out, "{\"stage\": %s, \"name\": %s, \"nest\": [",
               hcl__json_string(ctx, hcl__end_name(loop->stage)),
               hcl__json_string(ctx, hcl__loop_name(loop->loop)));
    HCL__EACH(i, loop->nest)
        hcl__write(ctx, out, "%s%s", i ? ", " : "",
                   hcl__json_string(ctx, hcl__loop_name(loop->nest.at[i])));
    hcl__write(ctx, out,
               "], \"file\": %s, \"line\": %d, \"level\": %d, \"runs\": %" PRId64
               ", \"trips\": %" PRId64 ", \"assumed\": %s, \"pipelined\": %s, \"ii\": %s, "
               "\"depth\": %s, \"cycles\": %s, \"limit\": %s}",
               hcl__json_or_null(ctx, site.file), site.line, loop->level, loop->runs, loop->trips,
               hcl__json_truth(loop->is_assumed),
               hcl__json_truth(is_hardware && loop->is_pipelined),
               hcl__json_count(ctx, is_hardware ? (double)loop->ii : -1),
               hcl__json_count(ctx, is_hardware ? (double)loop->depth : -1),
               hcl__json_count(ctx, is_hardware ? (double)loop->cycles : -1),
               hcl__json_or_null(ctx, loop->limit.cause));
}

static void hcl__write_json_traffic(hcl__ctx *ctx, const hcl__estimate *figures, hcl__text *out) {
    hcl__write(ctx, out, " \"fifos\": [");
    HCL__EACH(i, figures->fifos) {
        hcl__fifo_figures fifo = figures->fifos.at[i];
        hcl__write(ctx, out,
                   "%s{\"name\": %s, \"from\": %s, \"to\": %s, \"depth\": %" PRId64
                   ", \"bits\": %d, \"words\": %s}",
                   hcl__json_item(i), hcl__json_string(ctx, hcl__fifo_row_name(figures, i)),
                   hcl__json_string(ctx, hcl__end_name(fifo.writer)),
                   hcl__json_string(ctx, hcl__end_name(fifo.reader)), fifo.depth, fifo.bits,
                   hcl__json_count(ctx, fifo.words));
    }
    hcl__write(ctx, out, "],\n \"tensors\": [");
    HCL__EACH(i, figures->tensors) {
        hcl__tensor_figures tensor = figures->tensors.at[i];
        hcl__write(ctx, out,
                   "%s{\"name\": %s, \"off_chip\": %s, \"reads\": %s, \"writes\": %s, "
                   "\"assumed\": %s}",
                   hcl__json_item(i), hcl__json_string(ctx, tensor.name),
                   hcl__json_truth(tensor.is_off_chip), hcl__json_count(ctx, tensor.reads),
                   hcl__json_count(ctx, tensor.writes), hcl__json_truth(tensor.is_bound));
    }
    hcl__write(ctx, out, "],\n");
}

static void hcl__write_json_synthesis(hcl__ctx *ctx, const hcl__synthesis *s, hcl__text *out) {
    hcl__write(ctx, out,
               "{\"tool\": \"%s\", \"file\": %s, \"top\": %s, \"cycles\": %s, \"clock_mhz\": %s, "
               "\"resources\": %s, \"loops\": [",
               s->tool, hcl__json_string(ctx, s->path), hcl__json_or_null(ctx, s->top),
               hcl__json_count(ctx, s->cycles), hcl__tenths_text(ctx, s->mhz, "null"),
               hcl__json_resources(ctx, s->used));
    HCL__EACH(i, s->loops) {
        hcl__synthesized_loop loop = s->loops.at[i];
        hcl__write(ctx, out,
                   "%s {\"name\": %s, \"trips\": %s, \"ii\": %s, \"depth\": %s, \"cycles\": %s}",
                   hcl__json_item(i), hcl__json_string(ctx, loop.name),
                   hcl__json_count(ctx, loop.trips), hcl__json_count(ctx, loop.ii),
                   hcl__json_count(ctx, loop.depth), hcl__json_count(ctx, loop.cycles));
    }
    hcl__write(ctx, out, "]}");
}

static const char *hcl__findings_as_json(hcl__ctx *ctx, const hcl__findings *f) {
    const hcl__platform *platform = f->target.platform;
    hcl__text out = {0};
    hcl__write(ctx, &out,
               "{\"version\": %d, \"design\": %s, \"platform\": \"%s\", \"backend\": \"%s\", "
               "\"estimated\": true,\n \"cycles\": %s,\n \"resources\": %s,\n \"available\": %s,\n"
               " \"loops\": [",
               HCL__REPORT_VERSION, hcl__json_string(ctx, f->name), platform->name,
               hcl__backend_names[f->target.backend],
               f->is_hardware ? hcl__format(ctx, "%" PRId64, f->figures.cycles) : "null",
               f->is_hardware ? hcl__json_resources(ctx, f->figures.resources) : "null",
               f->is_hardware ? hcl__json_resources(ctx, hcl__whole_chip(platform)) : "null");
    HCL__EACH(i, f->figures.loops) {
        hcl__write(ctx, &out, "%s", hcl__json_item(i));
        hcl__write_json_loop(ctx, &f->figures.loops.at[i], f->is_hardware, &out);
    }
    hcl__write(ctx, &out, "],\n");
    hcl__write_json_traffic(ctx, &f->figures, &out);
    hcl__write(ctx, &out, " \"synthesis\": [");
    HCL__EACH(i, f->syntheses) {
        hcl__write(ctx, &out, "%s", hcl__json_item(i));
        hcl__write_json_synthesis(ctx, &f->syntheses.at[i], &out);
    }
    hcl__write(ctx, &out, "],\n \"notes\": [");
    HCL__EACH(i, f->notes)
        hcl__write(ctx, &out, "%s%s", hcl__json_item(i), hcl__json_string(ctx, f->notes.at[i]));
    hcl__write(ctx, &out, "]}\n");
    return out.chars;
}

#endif
