/* hcl/run/report/report.h - hcl_report: gathers the estimates and any synthesis, and prints them.
 */
#ifndef HCL__RUN_REPORT_REPORT_H
#define HCL__RUN_REPORT_REPORT_H

#include "../lowered.h"
#include "graph.h"
#include "json.h"
#include "tables.h"

/* `folder` is the project that the report was found in, and `kernel` this design's; or both NULL.
 */
static const char *hcl__why_not_this_design(hcl__ctx *ctx, const hcl__findings *f,
                                            const hcl__synthesis *s, const char *folder,
                                            const hcl__file *kernel) {
    const hcl__platform *platform = f->target.platform;
    const char *path = folder ? hcl__join_path(ctx, folder, kernel->name) : NULL;
    hcl__text text = {0};
    if (path && (!hcl__try_read_file(ctx, path, &text) || strcmp(text.chars, kernel->text) != 0))
        return hcl__format(ctx, "'%s' is not the kernel that these options give", path);
    if (path && hcl__time_written(path) > hcl__time_written(s->path))
        return hcl__format(ctx, "'%s' was written after it", path);
    if (!path && s->top && !strstr(s->top, hcl__identifier_stem(ctx, f->name)))
        return hcl__format(ctx, "its top function is '%s'", s->top);
    if ((s->part && (!platform->part || strncmp(s->part, platform->part, 6) != 0)) ||
        (s->chip_luts > 0 && s->chip_luts != (double)platform->luts))
        return hcl__format(ctx, "it is for another chip than that of %s", platform->name);
    return NULL;
}

static void hcl__add_syntheses(hcl_design *design, hcl_report_options options, hcl__findings *f) {
    hcl__ctx *ctx = &design->ctx;
    const char *folder =
        options.directory ? options.directory : hcl__format(ctx, "%s.prj", f->name);
    const hcl__file *kernel = NULL;
    if (options.directory && !hcl__is_folder(folder))
        hcl__fail_with(ctx, HCL_FAILED,
                       "there is no project in '%s'" HCL__HELP
                       "name the folder that emit wrote, or leave it out",
                       folder);
    if (options.synthesis && !f->is_hardware)
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "the back end c has no synthesis" HCL__HELP "choose an FPGA's --platform");
    if (options.synthesis) {
        hcl__synthesis given = hcl__read_synthesis(ctx, options.synthesis);
        HCL__APPEND(ctx, f->syntheses, given);
        folder = NULL;
    } else if ((f->syntheses = hcl__syntheses_in(ctx, folder, f->target.backend)).count) {
        kernel = hcl__project_files(ctx, f->name, hcl__lowered(design), f->target).at;
    }
    HCL__EACH(i, f->syntheses) {
        const hcl__synthesis *s = &f->syntheses.at[i];
        const char *doubt = hcl__why_not_this_design(ctx, f, s, folder, kernel);
        bool has_shell = folder && !strcmp(s->tool, "nextpnr") &&
                         hcl__path_exists(hcl__join_path(ctx, folder, "shell.v"));
        HCL__APPEND(ctx, f->notes,
                    hcl__format(ctx, "The figures of %s are from '%s'%s.", s->tool, s->path,
                                has_shell ? ", and include shell.v" : ""));
        if (doubt)
            HCL__APPEND(
                ctx, f->notes,
                hcl__format(ctx, "warning: '%s' may not be of this design: %s.", s->path, doubt));
    }
}

static void hcl__add_report_notes(hcl__ctx *ctx, const hcl__system *system, hcl__findings *f) {
    hcl__assumptions all = f->figures.assumptions;
    bool has_host = false, has_bounds = false;
    HCL__EACH(i, system->parts)
        has_host |= system->parts.at[i].on_host;
    HCL__EACH(i, f->figures.tensors)
        has_bounds |= f->figures.tensors.at[i].is_bound;
    HCL__EACH(i, f->figures.caveats)
        hcl__note_assumption(ctx, &all, f->figures.caveats.at[i].site,
                             f->figures.caveats.at[i].text);
    HCL__APPEND(ctx, f->notes,
                !f->is_hardware
                    ? "A processor's time is not estimated; run --mode cpu --repeat N measures it."
                : f->target.backend == HCL__VERILOG
                    ? "Cycles and resources are estimates, with no port ever stalled."
                    : "II, cycles and resources are estimates of what the vendor's tool builds, "
                      "without its bus adapters or the latency of off-chip memory.");
    if (has_host)
        HCL__APPEND(ctx, f->notes, "The stages that run on the host are left out.");
    if (has_bounds)
        HCL__APPEND(ctx, f->notes,
                    "Where data decides whether an access is made (~), it is counted.");
    HCL__EACH(i, all)
        HCL__APPEND(ctx, f->notes,
                    hcl__format(ctx, "%s:%d: assumed: %s.",
                                all.at[i].site.file ? all.at[i].site.file : f->name,
                                all.at[i].site.line, all.at[i].text));
    if (f->is_hardware && hcl__share_of_chip(f->target.platform, f->figures.resources) > 1)
        HCL__APPEND(ctx, f->notes, "warning: by these estimates the design does not fit the chip.");
}

/* A processor's loops are shown as scheduled, before its lanes become vectors. */
static hcl__estimate hcl__processor_figures(hcl_design *design) {
    hcl__estimate figures = {0};
    hcl__system system = hcl__lower_design(design, "nests");
    HCL__EACH(i, system.parts) {
        hcl__sketcher s = hcl__add_traffic(&design->ctx, &system, &system.parts.at[i], &figures);
        hcl__add_loop_rows(&s, &figures);
    }
    figures.fifos.count = 0; /* its stages run in turn */
    return figures;
}

hcl_status hcl_report(hcl_design *design, FILE *out, const hcl_report_options *options) {
    HCL__ENTER_DESIGN(design);
    hcl_report_options chosen = options ? *options : (hcl_report_options){0};
    if ((unsigned)chosen.format > HCL_REPORT_DOT)
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "there is no such format of report" HCL__HELP
                       "give HCL_REPORT_TEXT, HCL_REPORT_JSON or HCL_REPORT_DOT");
    const hcl__system *system = hcl__lowered(design);
    hcl__scratch scratch = hcl__open_scratch(ctx);
    hcl__findings f = {design->name, design->target, .is_hardware = !system->is_native};
    HCL__EACH(i, system->parts)
        if (f.target.backend == HCL__VERILOG && !system->parts.at[i].on_host)
            hcl__check_synthesizable(ctx, &system->parts.at[i].program, f.target.platform);
    f.figures = f.is_hardware ? hcl__estimate_of(ctx, system, f.target, true)
                              : hcl__processor_figures(design);
    hcl__add_report_notes(ctx, system, &f);
    hcl__add_syntheses(design, chosen, &f);
    const char *text = chosen.format == HCL_REPORT_JSON  ? hcl__findings_as_json(ctx, &f)
                       : chosen.format == HCL_REPORT_DOT ? hcl__findings_as_graph(ctx, &f)
                                                         : hcl__findings_as_tables(ctx, &f);
    hcl__print_whole(ctx, out, text, "report");
    hcl__close_scratch(ctx, scratch);
    return HCL_OK;
}

#endif
