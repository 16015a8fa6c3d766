/* hcl/run/report/tables.h - a report as tables, for people. */
#ifndef HCL__RUN_REPORT_TABLES_H
#define HCL__RUN_REPORT_TABLES_H

#include "findings.h"

/* The cells row by row, headings first. `sides` has an l or an r for each column. */
static void hcl__write_cells(hcl__ctx *ctx, hcl__text *out, const char *sides, hcl__strings cells) {
    int columns = (int)strlen(sides), *widths = HCL__NEW(ctx, int, columns);
    int *lengths = HCL__NEW(ctx, int, cells.count);
    if (cells.count == columns)
        return;
    HCL__EACH(i, cells) {
        for (const char *c = cells.at[i]; *c; c++)
            lengths[i] += (*c & 0xc0) != 0x80;
        widths[i % columns] = (int)hcl__max64(widths[i % columns], lengths[i]);
    }
    hcl__write(ctx, out, "\n");
    HCL__EACH(i, cells) {
        int column = i % columns, room = widths[column] - lengths[i];
        int before = sides[column] == 'r' ? room : 0;
        hcl__write(ctx, out, "%*s%s%*s", before, "", hcl__printable_text(ctx, cells.at[i]),
                   room - before + 2, "");
        while (column == columns - 1 && out->chars[out->length - 1] == ' ')
            out->length--;
        hcl__write(ctx, out, "%s", column == columns - 1 ? "\n" : "");
    }
}

static void hcl__add_cells(hcl__ctx *ctx, hcl__strings *cells, int count, const char *const *row) {
    for (int i = 0; i < count; i++)
        HCL__APPEND(ctx, *cells, row[i]);
}

static const char *hcl__nest_text(hcl__ctx *ctx, const hcl__loop_figures *loop) {
    hcl__text names = {0};
    hcl__write(ctx, &names, "%*s", 2 * loop->level, "");
    for (int i = 0; i < loop->nest.count - 1; i++)
        hcl__write(ctx, &names, "%s, ", hcl__loop_name(loop->nest.at[i]));
    hcl__write(ctx, &names, "%s", hcl__loop_name(loop->loop));
    return names.chars;
}

static void hcl__write_loop_table(hcl__ctx *ctx, const hcl__findings *f, hcl__text *out) {
    hcl__strings cells = {0};
    int columns = f->is_hardware ? 9 : 5;
    hcl__add_cells(ctx, &cells, columns,
                   (const char *[]){"Stage", "Loop", "Line", "Runs", "Trips", "II", "Depth",
                                    "Cycles", "What limits the II"});
    HCL__EACH(i, f->figures.loops) {
        const hcl__loop_figures *loop = &f->figures.loops.at[i];
        double trips = (double)loop->trips / fmax((double)loop->runs, 1);
        const char *limit = loop->limit.cause     ? loop->limit.cause
                            : !loop->is_pipelined ? "it holds other loops or calls"
                            : loop->ii > 1        ? "the stated .ii"
                                                  : "";
        const char *row[] = {
            hcl__end_name(loop->stage),
            hcl__nest_text(ctx, loop),
            hcl__count_text(ctx, hcl__site_of_row(loop).line, ""),
            hcl__count_text(ctx, (double)loop->runs, ""),
            hcl__format(
                ctx, "%s%s", loop->is_assumed ? "~" : "",
                (trips == floor(trips) ? hcl__count_text : hcl__tenths_text)(ctx, trips, "")),
            hcl__count_text(ctx, (double)loop->ii, ""),
            hcl__count_text(ctx, (double)loop->depth, ""),
            hcl__count_text(ctx, (double)loop->cycles, ""),
            limit};
        hcl__add_cells(ctx, &cells, columns, row);
    }
    hcl__write_cells(ctx, out, f->is_hardware ? "llrrrrrrl" : "llrrr", cells);
}

static void hcl__write_traffic_tables(hcl__ctx *ctx, const hcl__findings *f, hcl__text *out) {
    hcl__strings fifos = {0}, tensors = {0};
    hcl__add_cells(ctx, &fifos, 6,
                   (const char *[]){"FIFO", "From", "To", "Depth", "Bits", "Words"});
    HCL__EACH(i, f->figures.fifos) {
        hcl__fifo_figures fifo = f->figures.fifos.at[i];
        const char *row[] = {
            hcl__fifo_row_name(&f->figures, i),  hcl__end_name(fifo.writer),
            hcl__end_name(fifo.reader),          hcl__count_text(ctx, (double)fifo.depth, ""),
            hcl__count_text(ctx, fifo.bits, ""), hcl__count_text(ctx, fifo.words, "")};
        hcl__add_cells(ctx, &fifos, 6, row);
    }
    hcl__write_cells(ctx, out, "lllrrr", fifos);
    hcl__add_cells(ctx, &tensors, 4, (const char *[]){"Tensor", "Where", "Reads", "Writes"});
    HCL__EACH(i, f->figures.tensors) {
        hcl__tensor_figures tensor = f->figures.tensors.at[i];
        const char *places[][2] = {{"local", "argument"}, {"on chip", "off chip"}};
        const char *mark = tensor.is_bound ? "~" : "";
        const char *row[] = {
            tensor.name, places[f->is_hardware][tensor.is_off_chip],
            hcl__format(ctx, "%s%s", mark, hcl__count_text(ctx, tensor.reads, "")),
            hcl__format(ctx, "%s%s", mark, hcl__count_text(ctx, tensor.writes, ""))};
        hcl__add_cells(ctx, &tensors, 4, row);
    }
    hcl__write_cells(ctx, out, "llrr", tensors);
}

/* Estimates, and beside them a column for each synthesis. */
static void hcl__write_total_table(hcl__ctx *ctx, const hcl__findings *f, hcl__text *out) {
    const hcl__platform *platform = f->target.platform;
    const char *names[] = {hcl__fabric_of(platform) == HCL__ICE40_FABRIC ? "Logic cells" : "LUTs",
                           "Flip-flops",
                           "Block RAMs",
                           "UltraRAMs",
                           "DSPs",
                           "Cycles",
                           "Clock (MHz)"};
    hcl__strings cells = {0};
    hcl__text sides = {0};
    hcl__write(ctx, &sides, "lrrr");
    hcl__add_cells(ctx, &cells, 4, (const char *[]){"Total", "Estimate", platform->name, "Share"});
    HCL__EACH(i, f->syntheses) {
        HCL__APPEND(ctx, cells, f->syntheses.at[i].tool);
        hcl__write(ctx, &sides, "r");
    }
    for (int kind = 0; kind < HCL__COUNT_OF(names); kind++) {
        bool is_area = kind < HCL__RESOURCE_KINDS, is_time = kind == HCL__RESOURCE_KINDS;
        double used = is_area   ? hcl__resource_at(f->figures.resources, kind)
                      : is_time ? (double)f->figures.cycles
                                : -1;
        double room = is_area   ? hcl__resource_at(hcl__whole_chip(platform), kind)
                      : is_time ? -1
                                : platform->clock_mhz;
        if (used <= 0 && room == 0)
            continue;
        const char *row[] = {
            names[kind], hcl__count_text(ctx, used, ""), hcl__count_text(ctx, room, ""),
            is_area && room > 0
                ? hcl__format(ctx, "%s%%", hcl__tenths_text(ctx, 100 * used / room, ""))
                : ""};
        hcl__add_cells(ctx, &cells, 4, row);
        HCL__EACH(i, f->syntheses) {
            const hcl__synthesis *s = &f->syntheses.at[i];
            const char *cell = is_area   ? hcl__count_text(ctx, hcl__resource_at(s->used, kind), "")
                               : is_time ? hcl__count_text(ctx, s->cycles, "")
                                         : hcl__tenths_text(ctx, s->mhz, "");
            HCL__APPEND(ctx, cells, cell);
        }
    }
    hcl__write_cells(ctx, out, sides.chars, cells);
}

static void hcl__write_synthesized_loops(hcl__ctx *ctx, const hcl__synthesis *s, hcl__text *out) {
    hcl__strings cells = {0};
    hcl__add_cells(ctx, &cells, 5,
                   (const char *[]){"Loop in Vitis HLS", "Trips", "II", "Depth", "Cycles a run"});
    HCL__EACH(i, s->loops) {
        hcl__synthesized_loop loop = s->loops.at[i];
        const char *row[] = {
            loop.name, hcl__count_text(ctx, loop.trips, "?"), hcl__count_text(ctx, loop.ii, ""),
            hcl__count_text(ctx, loop.depth, ""), hcl__count_text(ctx, loop.cycles, "?")};
        hcl__add_cells(ctx, &cells, 5, row);
    }
    hcl__write_cells(ctx, out, "lrrrr", cells);
}

static const char *hcl__findings_as_tables(hcl__ctx *ctx, const hcl__findings *f) {
    hcl__text out = {0};
    hcl__write(ctx, &out, "%s on %s (%s)", hcl__printable_text(ctx, f->name),
               f->target.platform->name, hcl__backend_names[f->target.backend]);
    if (f->is_hardware)
        hcl__write(ctx, &out, ": an estimated %" PRId64 " cycles", f->figures.cycles);
    hcl__write(ctx, &out, "\n");
    hcl__write_loop_table(ctx, f, &out);
    hcl__write_traffic_tables(ctx, f, &out);
    if (f->is_hardware)
        hcl__write_total_table(ctx, f, &out);
    HCL__EACH(i, f->syntheses)
        hcl__write_synthesized_loops(ctx, &f->syntheses.at[i], &out);
    HCL__EACH(i, f->notes)
        hcl__write(ctx, &out, "%s%s\n", i ? "" : "\n", hcl__printable_text(ctx, f->notes.at[i]));
    return out.chars;
}

#endif
