/* hcl/emit/host.h - the host library: NAME.h, host.c and the stages that run on the host.
 *
 * The library's logic is fixed text. A design adds its signature, and the tables of emit/steps.h.
 */
#ifndef HCL__EMIT_HOST_H
#define HCL__EMIT_HOST_H

#include "c/file.h"
#include "steps.h"

/* The part as one kernel, which takes every port. */
static hcl__part_code hcl__describe_whole_kernel(hcl__project_writer *w,
                                                 const hcl__program *program) {
    hcl__names names = hcl__new_names(w->ctx, "");
    hcl__part_code code = {.interface = hcl__describe_interface(&names, w->prefix, program)};
    hcl__kernel kernel = {.identifier = code.interface.kernel};
    HCL__EACH(i, program->ports)
        HCL__APPEND(w->ctx, kernel.arguments,
                    (hcl__kernel_argument){.passes = HCL__PASSES_PORT, .index = i});
    HCL__APPEND(w->ctx, code.launch.kernels, kernel);
    return code;
}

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
    const char *prefix = w->prefix;
    hcl__names names =
        hcl__new_names(ctx, hcl__format(ctx, " device arrays %s_run_arrays ", prefix));
    hcl__strings params = {0}, arrays = {0};
    hcl__text comment = {0}, prototype = {0}, definition = {0};
    hcl__add_item(ctx, &params, "%s_device *device", prefix);
    HCL__EACH(i, w->system->arguments) {
        hcl__sym argument = w->system->arguments.at[i];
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

/* Returns the names of the files that they need, each after a space. */
static const char *hcl__add_host_stages(hcl__project_writer *w) {
    hcl__c_file *file = NULL;
    HCL__EACH(i, w->system->parts) {
        const hcl__program *program = &w->system->parts.at[i].program;
        if (!w->system->parts.at[i].on_host)
            continue;
        hcl__names names = hcl__new_names(w->ctx, "");
        file = file ? file : hcl__new_c_file(w->ctx, HCL__C);
        w->parts[i].interface = hcl__describe_interface(&names, w->prefix, program);
        w->parts[i].function = hcl__add_c_function(file, program, w->prefix);
    }
    if (!file)
        return "";
    hcl__fill_hole(w, "HOST_STAGES", hcl__c_file_text(file));
    hcl__add_project_file(w, "host-stages.h", hcl__template_host_stages_h);
    if (!file->has_vectors)
        return " host-stages.h";
    hcl__add_project_file(w, "kernel-vectors.h", hcl__template_c_vectors_h);
    return " host-stages.h kernel-vectors.h";
}

/* The back end has described each part on the device. `runtime` is the text of host.c that includes
 * its runtime. No design's header has a hyphen in its name, as the others here do. */
static void hcl__add_host_library(hcl__project_writer *w, const char *const *runtime) {
    hcl__ctx *ctx = w->ctx;
    const char *stages = hcl__add_host_stages(w);
    w->plan = hcl__plan_host(ctx, w->system, w->parts);
    hcl__fill_hole(w, "RUNTIME",
                   hcl__format(ctx, "%s%s", *stages ? "#include \"host-stages.h\"\n\n" : "",
                               hcl__expand_template(ctx, runtime, &w->holes)));
    hcl__fill_hole(w, "HOST_HEADERS",
                   hcl__format(ctx, "host-ports.h host-steps.h host-worker.h%s", stages));
    hcl__fill_host_tables(w);
    hcl__fill_run_function(w);
    hcl__add_project_file(w, hcl__format(ctx, "%s.h", w->prefix), hcl__template_design_h);
    hcl__add_project_file(w, "host.c", hcl__template_host_c);
    hcl__add_project_file(w, "host-ports.h", hcl__template_host_ports_h);
    hcl__add_project_file(w, "host-steps.h", hcl__template_host_steps_h);
    hcl__add_project_file(w, "host-worker.h", hcl__template_host_worker_h);
}

#endif
