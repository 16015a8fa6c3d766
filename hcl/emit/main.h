/* hcl/emit/main.h - the project's main.c, which runs the design on data files. */
#ifndef HCL__EMIT_MAIN_H
#define HCL__EMIT_MAIN_H

#include "description.h"
#include "dtype.h"

/* What the host's command line calls each argument: its name, made distinct if it is not. */
static hcl__strings hcl__argument_labels(hcl__ctx *ctx, hcl__symbols arguments) {
    hcl__strings labels = {0};
    hcl__map taken = {.by_text = true};
    HCL__EACH(i, arguments) {
        const char *label = arguments.at[i]->name;
        for (int number = 1; hcl__get(&taken, label); number++)
            label = hcl__format(ctx, "%s_%d", arguments.at[i]->name, number);
        hcl__put(ctx, &taken, label, label);
        HCL__APPEND(ctx, labels, label);
    }
    return labels;
}

/* Writes a row for each number in an element, however its structs nest. Returns how many. */
static int hcl__write_field_rows(hcl__ctx *ctx, hcl__text *rows, hcl_type format, int offset) {
    if (format.record) {
        int count = 0;
        for (const hcl__field *field = format.record->fields;
             field < format.record->fields + format.record->count; field++)
            count += hcl__write_field_rows(ctx, rows, field->format, offset + field->offset);
        return count;
    }
    const char *integer = format.kind == HCL__INT ? "SIGNED" : "UNSIGNED";
    hcl__strings items = {0};
    hcl__add_item(ctx, &items, ".kind = %s", format.kind == HCL__FLOAT ? "REAL" : integer);
    hcl__add_item(ctx, &items, ".bits = %d", format.bits);
    if (offset)
        hcl__add_item(ctx, &items, ".offset = %d", offset);
    if (format.fixed_point)
        hcl__add_item(ctx, &items, ".is_fixed = true, .fraction = %d", format.fraction);
    if (format.rounding != HCL__DOWN)
        hcl__add_item(ctx, &items, ".rounding = %s",
                      format.rounding == HCL__HALF_UP ? "HALF_UP" : "HALF_EVEN");
    if (format.saturates)
        hcl__add_item(ctx, &items, ".saturates = true");
    hcl__write_items(ctx, rows, "         {", items, "},");
    return 1;
}

static void hcl__write_tensor_row(hcl__ctx *ctx, hcl__text *rows, hcl__sym argument,
                                  const char *label) {
    hcl__strings items = {0};
    hcl__text dims = {0}, dtype = {0}, fields = {0};
    for (int d = 0; d < argument->rank; d++)
        hcl__write_item(ctx, &dims, ", ", hcl__format(ctx, "%" PRId64, argument->dims[d]));
    hcl__npy_describe(ctx, &dtype, argument->format);
    hcl__add_item(ctx, &items, ".name = %s", hcl__string_literal(ctx, label));
    hcl__add_item(ctx, &items, ".role = %s",
                  !argument->is_output ? "INPUT"
                  : argument->is_input ? "IN_OUT"
                                       : "OUTPUT");
    hcl__add_item(ctx, &items, ".type = %s",
                  hcl__string_literal(ctx, hcl__format_name(ctx, argument->format)));
    if (argument->rank)
        hcl__add_item(ctx, &items, ".dims = {%s}", dims.chars);
    hcl__add_item(ctx, &items, ".size = %zu", hcl__element_bytes(argument->type));
    hcl__add_item(ctx, &items, ".dtype = %s", hcl__string_literal(ctx, dtype.chars));
    hcl__write_items(ctx, rows, "    {", items, ",");
    int count = hcl__write_field_rows(ctx, &fields, argument->format, 0);
    hcl__write(ctx, rows, "     .field_count = %d, .fields = (const struct field[]){\n%s     }},\n",
               count, fields.chars);
}

static void hcl__add_host_program(hcl__project_writer *w) {
    hcl__symbols arguments = w->system->arguments;
    hcl__strings labels = hcl__argument_labels(w->ctx, arguments);
    hcl__text rows = {0};
    HCL__EACH(i, arguments)
        hcl__write_tensor_row(w->ctx, &rows, arguments.at[i], labels.at[i]);
    hcl__fill_hole(w, "TENSORS", rows.length ? rows.chars : "    {0},");
    hcl__fill_number(w, "TENSOR_COUNT", arguments.count);
    hcl__add_project_file(w, "main.c", hcl__template_main_c);
    hcl__add_project_file(w, "command-line.h", hcl__template_command_line_h);
    hcl__add_project_file(w, "data-files.h", hcl__template_data_files_h);
    hcl__add_project_file(w, "data-values.h", hcl__template_data_values_h);
    hcl__add_description(w, arguments, labels);
}

#endif
