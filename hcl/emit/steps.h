/* hcl/emit/steps.h - a host's plan, as the tables of host.c that templates/host-ports.h declares.
 */
#ifndef HCL__EMIT_STEPS_H
#define HCL__EMIT_STEPS_H

#include "../schedule/crossing.h"
#include "holes.h"

static void hcl__write_array_row(hcl__project_writer *w, hcl__text *rows, int index) {
    hcl__ctx *ctx = w->ctx;
    hcl__sym tensor = w->system->tensors.at[index];
    hcl__strings items = {0};
    hcl__add_item(ctx, &items, ".name = %s", hcl__string_literal(ctx, tensor->name));
    if (w->plan.is_held[index])
        hcl__add_item(ctx, &items, ".bytes = %zu", hcl__tensor_bytes(tensor));
    if (index < w->system->arguments.count && tensor->is_output &&
        (w->system->parts.count > 1 || w->system->is_native))
        hcl__add_item(ctx, &items, ".written_early = true");
    hcl__write_items(ctx, rows, hcl__format(ctx, "    [%d] = {", index), items, "},");
}

static void hcl__write_buffer_row(hcl__project_writer *w, hcl__text *rows, int index) {
    static const char *const places[] = {"ON_BOARD", "AS_INTEGER", "AS_REAL", "IN_PLACE"};
    hcl__ctx *ctx = w->ctx;
    const hcl__host_buffer *buffer = &w->plan.buffers.at[index];
    hcl__strings items = {0};
    hcl__add_item(ctx, &items, ".name = \"%s\"", buffer->name);
    hcl__add_item(ctx, &items, ".place = %s", places[buffer->place]);
    hcl__add_item(ctx, &items, ".bytes = %" PRId64, buffer->bytes);
    if (buffer->crossing.memory)
        hcl__add_item(ctx, &items, ".bank = \"%s\"", hcl__banks_text(ctx, buffer->crossing));
    if (buffer->tensor >= 0)
        hcl__add_item(ctx, &items, ".array = %d", buffer->tensor);
    if (buffer->tensor >= 0 && buffer->place != HCL__IN_PLACE) {
        hcl__add_item(ctx, &items, ".host_size = %zu, .port_size = %zu", buffer->host_size,
                      buffer->port_size);
        if (buffer->is_signed)
            hcl__add_item(ctx, &items, ".is_signed = true");
        if (buffer->first)
            hcl__add_item(ctx, &items, ".first = %" PRId64, buffer->first);
        if (*buffer->axes)
            hcl__add_item(ctx, &items, ".axes = {%s}", buffer->axes);
    }
    hcl__write_items(ctx, rows, hcl__format(ctx, "    [%d] = {", index), items, "},");
}

/* A `struct list` of the numbers, each with `offset` added. */
static void hcl__add_list_items(hcl__ctx *ctx, hcl__strings *items, const char *field,
                                hcl__ints numbers, int offset) {
    HCL__EACH(i, numbers)
        hcl__add_item(ctx, items, "%s%s%s",
                      i ? "" : hcl__format(ctx, ".%s = {%d, (const int[]){", field, numbers.count),
                      numbers.at[i] < 0 ? "STREAM" : hcl__format(ctx, "%d", numbers.at[i] + offset),
                      i < numbers.count - 1 ? "" : "}}");
}

static void hcl__write_kernel_row(hcl__project_writer *w, hcl__text *rows, int index) {
    hcl__ctx *ctx = w->ctx;
    const hcl__host_kernel *kernel = &w->plan.kernels.at[index];
    hcl__strings items = {0};
    hcl__add_item(ctx, &items, ".name = \"%s\"", kernel->kernel->identifier);
    hcl__add_list_items(ctx, &items, "buffers", kernel->buffers, 0);
    hcl__add_list_items(ctx, &items, "waits", kernel->kernel->waits, kernel->first);
    hcl__write_items(ctx, rows, hcl__format(ctx, "    [%d] = {", index), items, "},");
}

static void hcl__add_launch_items(hcl__ctx *ctx, hcl__strings *items, const hcl__host_step *step,
                                  const hcl__launch *launch) {
    hcl__strings assertions = launch->assertions;
    hcl__add_item(ctx, items, "LAUNCH, .first = %d, .count = %d", step->first,
                  launch->kernels.count);
    if (assertions.count)
        hcl__add_item(ctx, items, ".buffer = %d, .assertion_count = %d", step->buffer,
                      assertions.count);
    HCL__EACH(i, assertions)
        hcl__add_item(ctx, items, "%s%s%s", i ? "" : ".assertions = (const char *const[]){",
                      hcl__string_literal(ctx, assertions.at[i]),
                      i < assertions.count - 1 ? "" : "}");
}

static void hcl__write_step_row(hcl__project_writer *w, hcl__text *rows, int index) {
    hcl__ctx *ctx = w->ctx;
    const hcl__host_step *step = &w->plan.steps.at[index];
    hcl__strings items = {0};
    const char *tail = "},";
    if (step->action == HCL__LAUNCH) {
        hcl__add_launch_items(ctx, &items, step, &w->parts[step->part].launch);
    } else if (step->action == HCL__COMPUTE_ON_HOST) {
        hcl__add_item(ctx, &items, "COMPUTE, .stages = %s", w->parts[step->part].function);
        hcl__add_list_items(ctx, &items, "buffers", step->buffers, 0);
    } else {
        hcl__add_item(ctx, &items, "%s, .buffer = %d", step->action == HCL__SEND ? "SEND" : "FETCH",
                      step->buffer);
        tail = hcl__format(ctx, "}, /* %s */", w->plan.buffers.at[step->buffer].name);
    }
    hcl__write_items(ctx, rows, "    {", items, tail);
}

static double hcl__local_bytes(hcl__ir node) {
    double bytes = 0;
    for (int i = 0; i < node->count; i++)
        if (hcl__is_statement(node->kids[i]))
            bytes += hcl__local_bytes(node->kids[i]);
    if (node->op != HCL__ALLOC)
        return bytes;
    hcl__type type = node->symbol->type;
    return (double)hcl__element_count(node->symbol) * (double)hcl__element_bytes(type) *
               type.lanes +
           bytes;
}

/* Twice the local arrays of that side's largest part, as a compiler may pad their elements, and an
 * ordinary stack more; 0 if the side has no part. */
static int64_t hcl__stack_mib(const hcl__system *system, bool on_host) {
    int64_t most = 0;
    HCL__EACH(i, system->parts) {
        const hcl__program *program = &system->parts.at[i].program;
        double bytes = 0;
        HCL__EACH(j, program->functions)
            bytes += hcl__local_bytes(program->functions.at[j].body);
        if (system->parts.at[i].on_host == on_host)
            most = hcl__max64(most, 16 + (int64_t)fmin(2 * bytes / 0x100000, 0x40000000));
    }
    return most;
}

static void hcl__fill_host_tables(hcl__project_writer *w) {
    hcl__ctx *ctx = w->ctx;
    const struct {
        const char *kind;
        int count;
        void (*write_row)(hcl__project_writer *, hcl__text *, int);
    } tables[] = {{"array", w->system->tensors.count, hcl__write_array_row},
                  {"buffer", w->plan.buffers.count, hcl__write_buffer_row},
                  {"kernel", w->plan.kernels.count, hcl__write_kernel_row},
                  {"step", w->plan.steps.count, hcl__write_step_row}};
    hcl__text text = {0}, design = {0};
    for (int t = 0; t < HCL__COUNT_OF(tables); t++) {
        const char *kind = tables[t].kind;
        if (!tables[t].count)
            continue;
        hcl__write(ctx, &text, "static const struct %s %ss[] = {\n", kind, kind);
        for (int i = 0; i < tables[t].count; i++)
            tables[t].write_row(w, &text, i);
        hcl__write(ctx, &text, "};\n\n");
        hcl__write(ctx, &design, "    .%ss = %ss, .%s_count = %d,\n", kind, kind, kind,
                   tables[t].count);
    }
    hcl__write(ctx, &text,
               "static const struct design design = {\n    .argument_count = %d,\n%s"
               "    .kernel_stack_mib = %" PRId64 ", .host_stack_mib = %" PRId64 ",\n};",
               w->system->arguments.count, hcl__chars(&design), hcl__stack_mib(w->system, false),
               hcl__stack_mib(w->system, true));
    hcl__fill_hole(w, "TABLES", text.chars);
}

#endif
