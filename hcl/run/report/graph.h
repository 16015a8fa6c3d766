/* hcl/run/report/graph.h - a report as a graph of stages, tensors and FIFOs, for Graphviz. */
#ifndef HCL__RUN_REPORT_GRAPH_H
#define HCL__RUN_REPORT_GRAPH_H

#include "findings.h"

static const char *hcl__dot_label(hcl__ctx *ctx, const char *name) {
    hcl__text out = {0};
    for (const char *c = hcl__printable_text(ctx, name); *c; c++)
        hcl__write(ctx, &out, *c == '&' ? "%camp;" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    return hcl__chars(&out);
}

/* The number of the stage's node, which is declared on first use. */
static int hcl__dot_stage(hcl__ctx *ctx, const hcl__findings *f, hcl__symbols *stages,
                          hcl__sym stage, hcl__text *out) {
    if (hcl__index_of(*stages, stage->origin) >= 0)
        return hcl__index_of(*stages, stage->origin);
    hcl__write(ctx, out, "    s%d [shape=box, style=rounded, label=\"%s", stages->count,
               hcl__dot_label(ctx, hcl__end_name(stage)));
    HCL__EACH(i, f->figures.loops) {
        const hcl__loop_figures *loop = &f->figures.loops.at[i];
        if (f->is_hardware && loop->is_pipelined && loop->stage->origin == stage->origin)
            hcl__write(ctx, out, "\\n%s: II %" PRId64 ", about %" PRId64 " cycles",
                       hcl__dot_label(ctx, hcl__loop_name(loop->loop)), loop->ii, loop->cycles);
    }
    hcl__write(ctx, out, "\"];\n");
    HCL__APPEND(ctx, *stages, stage->origin);
    return stages->count - 1;
}

/* What only one stage uses, on chip, is part of that stage. */
static bool hcl__joins_stages(const hcl__tensor_figures *tensor) {
    int users = tensor->writers.count;
    HCL__EACH(i, tensor->readers)
        users += hcl__index_of(tensor->writers, tensor->readers.at[i]) < 0;
    return tensor->is_off_chip || users > 1;
}

static const char *hcl__findings_as_graph(hcl__ctx *ctx, const hcl__findings *f) {
    hcl__text out = {0};
    hcl__symbols stages = {0};
    hcl__write(ctx, &out, "digraph {\n    label=\"%s\";\n    rankdir=LR;\n",
               hcl__dot_label(ctx, f->name));
    HCL__EACH(i, f->figures.tensors) {
        const hcl__tensor_figures *tensor = &f->figures.tensors.at[i];
        if (!hcl__joins_stages(tensor))
            continue;
        hcl__write(ctx, &out, "    t%d [shape=%s, label=\"%s\\n%s reads, %s writes\"];\n", i,
                   tensor->is_off_chip ? "cylinder" : "box3d", hcl__dot_label(ctx, tensor->name),
                   hcl__count_text(ctx, tensor->reads, ""),
                   hcl__count_text(ctx, tensor->writes, ""));
        HCL__EACH(j, tensor->writers) {
            int stage = hcl__dot_stage(ctx, f, &stages, tensor->writers.at[j], &out);
            hcl__write(ctx, &out, "    s%d -> t%d;\n", stage, i);
        }
        HCL__EACH(j, tensor->readers) {
            int stage = hcl__dot_stage(ctx, f, &stages, tensor->readers.at[j], &out);
            hcl__write(ctx, &out, "    t%d -> s%d;\n", i, stage);
        }
    }
    HCL__EACH(i, f->figures.fifos) {
        hcl__fifo_figures fifo = f->figures.fifos.at[i];
        if (!fifo.writer || !fifo.reader)
            continue;
        int from = hcl__dot_stage(ctx, f, &stages, fifo.writer, &out);
        int to = hcl__dot_stage(ctx, f, &stages, fifo.reader, &out);
        hcl__write(ctx, &out, "    s%d -> s%d [style=bold, label=\"%s\\ndepth %" PRId64 "\"];\n",
                   from, to, hcl__dot_label(ctx, hcl__fifo_row_name(&f->figures, i)), fifo.depth);
    }
    hcl__write(ctx, &out, "}\n");
    return out.chars;
}

#endif
