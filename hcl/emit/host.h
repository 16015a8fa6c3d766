/* hcl/emit/host.h - the host library: NAME.h, and the tables of host.c.
 *
 * The library's logic is fixed text. A design adds its signature, and a row for each port that says
 * which elements of which argument the port holds. */
#ifndef HCL__EMIT_HOST_H
#define HCL__EMIT_HOST_H

#include "holes.h"

static bool hcl__host_takes_value(hcl__sym argument) {
    return !argument->rank && !argument->is_output && argument->type.bits <= 64;
}

static const char *hcl__host_parameter(hcl__ctx *ctx, hcl__sym argument, const char *identifier) {
    const char *type = hcl__stored_c_type(ctx, argument->type);
    if (hcl__host_takes_value(argument))
        return hcl__format(ctx, "%s %s", type, identifier);
    return hcl__format(ctx, "%s%s *%s", argument->is_output ? "" : "const ",
                       type ? type : "uint64_t", identifier);
}

static void hcl__write_struct_layout(hcl__ctx *ctx, hcl__text *text, hcl_type format, int offset,
                                     int indent) {
    for (int i = 0; format.record && i < format.record->count; i++) {
        const hcl__field *field = &format.record->fields[i];
        hcl__write(ctx, text, " * %*s.%s: %s, from bit %d\n", indent, "",
                   hcl__comment_text(ctx, field->name),
                   hcl__comment_text(ctx, hcl__format_name(ctx, field->format)),
                   offset + field->offset);
        hcl__write_struct_layout(ctx, text, field->format, offset + field->offset, indent + 2);
    }
}

/* NAME_run, which takes each argument with its own type. */
static void hcl__fill_run_function(hcl__project_writer *w) {
    hcl__ctx *ctx = w->ctx;
    const char *prefix = w->interface.prefix;
    hcl__names names =
        hcl__new_names(ctx, hcl__format(ctx, " device arrays %s_run_arrays ", prefix));
    hcl__strings params = {0}, arrays = {0};
    hcl__text comment = {0}, prototype = {0}, definition = {0};
    hcl__add_item(ctx, &params, "%s_device *device", prefix);
    HCL__EACH(i, w->program->arguments) {
        hcl__sym argument = w->program->arguments.at[i];
        const char *identifier = hcl__claim_name(&names, argument->name, "");
        const char *lead = argument->is_output ? "" : "(void *)";
        hcl__add_item(ctx, &params, "%s", hcl__host_parameter(ctx, argument, identifier));
        hcl__add_item(ctx, &arrays, "%s%s", hcl__host_takes_value(argument) ? "&" : lead,
                      identifier);
        hcl__write(ctx, &comment, " *   %-6s  %s: %s\n", hcl__argument_role(argument), identifier,
                   hcl__argument_type_text(ctx, argument));
        hcl__write_struct_layout(ctx, &comment, argument->format, 0, 12);
    }
    const char *head = hcl__format(ctx, "int %s_run(", prefix);
    hcl__write_items(ctx, &prototype, head, params, ");");
    hcl__write_items(ctx, &definition, head, params, ") {");
    hcl__write_items(ctx, &definition, "    void *const arrays[] = {", arrays,
                     arrays.count ? "};" : "0};");
    hcl__write(ctx, &definition, "    return %s_run_arrays(device, arrays);\n}", prefix);
    hcl__fill_hole(w, "ARGUMENTS", comment.length ? comment.chars : " * It has no arguments.");
    hcl__fill_hole(w, "RUN_PROTOTYPE", prototype.chars);
    hcl__fill_hole(w, "RUN_DEFINITION", definition.chars);
}

/* The kernel as C sees it, for software emulation. */
static void hcl__fill_direct_call(hcl__project_writer *w) {
    hcl__ctx *ctx = w->ctx;
    hcl__strings params = {0}, values = {0};
    hcl__text prototype = {0}, call = {0};
    HCL__EACH(i, w->interface.ports) {
        const hcl__interface_port *port = &w->interface.ports.at[i];
        hcl__add_item(ctx, &params, "%s%s%s", port->bundle && !port->from_device ? "const " : "",
                      port->c_type ? port->c_type : "void", port->bundle ? " *" : "");
        if (port->bundle)
            hcl__add_item(ctx, &values, "memory[%d]", i);
        else
            hcl__add_item(ctx, &values, "*(%s *)memory[%d]", port->c_type, i);
    }
    if (!params.count)
        hcl__write(ctx, &call, "    (void)memory;\n");
    hcl__write_items(ctx, &prototype, hcl__format(ctx, "void %s(", w->interface.kernel), params,
                     params.count ? ");" : "void);");
    hcl__write_items(ctx, &call, hcl__format(ctx, "    %s(", w->interface.kernel), values, ");");
    hcl__fill_hole(w, "KERNEL_PROTOTYPE", prototype.chars);
    hcl__fill_hole(w, "KERNEL_CALL", call.chars);
}

/* The port's slice as extents and strides. Axes that continue each other become one, so that a
 * whole argument is one copy. */
static void hcl__add_slice_items(hcl__ctx *ctx, hcl__strings *items,
                                 const hcl__interface_port *port) {
    int64_t extents[HCL_MAX_RANK], strides[HCL_MAX_RANK], first = 0, pitch = 1;
    int count = 0;
    for (int d = port->argument->rank - 1; d >= 0; pitch *= port->argument->dims[d--]) {
        int64_t extent = port->slice.extent[d], stride = port->slice.step[d] * pitch;
        first += port->slice.first[d] * pitch;
        if (count && stride == extents[count - 1] * strides[count - 1]) {
            extents[count - 1] *= extent;
        } else if (extent > 1) {
            extents[count] = extent;
            strides[count++] = stride;
        }
    }
    hcl__text axes = {0};
    while (count--)
        hcl__write_item(
            ctx, &axes, ", ",
            hcl__format(ctx, "{%" PRId64 ", %" PRId64 "}", extents[count], strides[count]));
    if (first)
        hcl__add_item(ctx, items, ".first = %" PRId64, first);
    if (axes.length)
        hcl__add_item(ctx, items, ".axes = {%s}", axes.chars);
}

static void hcl__write_port_row(hcl__ctx *ctx, hcl__text *rows, const hcl__interface_port *port,
                                int index) {
    hcl__strings items = {0};
    size_t host_size = hcl__element_bytes(port->argument->type);
    hcl__add_item(ctx, &items, ".name = \"%s\"", port->identifier);
    hcl__add_item(ctx, &items, ".argument = %d", port->slice.argument);
    hcl__add_item(ctx, &items, ".direction = %s",
                  !port->from_device ? "TO_DEVICE"
                  : port->to_device  ? "BOTH_WAYS"
                                     : "FROM_DEVICE");
    if (!port->bundle)
        hcl__add_item(ctx, &items, ".passing = %s",
                      port->param->type.kind == HCL__FLOAT ? "AS_REAL" : "AS_INTEGER");
    else if (port->owner != index)
        hcl__add_item(ctx, &items, ".passing = IN_SHARED_BUFFER, .owner = %d", port->owner);
    hcl__add_item(ctx, &items, ".bytes = %" PRId64, port->count * (int64_t)port->element_bytes);
    hcl__add_item(ctx, &items, ".host_size = %zu, .port_size = %zu", host_size,
                  port->element_bytes);
    if (port->element_bytes > host_size && port->argument->type.kind == HCL__INT)
        hcl__add_item(ctx, &items, ".is_signed = true");
    hcl__add_slice_items(ctx, &items, port);
    hcl__write_items(ctx, rows, "    {", items, "},");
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

/* Twice the on-chip arrays, as a compiler may pad their elements, and an ordinary stack more. */
static int64_t hcl__emulation_stack_mib(const hcl__program *program) {
    double bytes = 0;
    HCL__EACH(i, program->functions)
        bytes += hcl__local_bytes(program->functions.at[i].body);
    return 16 + (int64_t)fmin(2 * bytes / 0x100000, 0x40000000);
}

static void hcl__add_host_library(hcl__project_writer *w) {
    hcl__text rows = {0};
    HCL__EACH(i, w->interface.ports)
        hcl__write_port_row(w->ctx, &rows, &w->interface.ports.at[i], i);
    hcl__fill_hole(w, "PORTS", rows.length ? rows.chars : "    {0},");
    hcl__fill_number(w, "PORT_COUNT", w->interface.ports.count);
    hcl__fill_number(w, "STACK_MIB", hcl__emulation_stack_mib(w->program));
    hcl__fill_run_function(w);
    hcl__fill_direct_call(w);
    hcl__add_project_file(w, hcl__format(w->ctx, "%s.h", w->interface.prefix),
                          hcl__template_design_h);
    hcl__add_project_file(w, "host.c", hcl__template_host_c);
    /* No design's header has a hyphen in its name. */
    hcl__add_project_file(w, "host-ports.h", hcl__template_host_ports_h);
    hcl__add_project_file(w, "host-emulation.h", hcl__template_host_emulation_h);
    hcl__add_project_file(w, "host-xrt.h", hcl__template_host_xrt_h);
}

#endif
