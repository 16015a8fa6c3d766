/* hcl/auto/schedule/autoschedule.h - hcl_autoschedule and the schedule "auto": the budget, and the
 * search that follows the design's body. */
#ifndef HCL__AUTO_SCHEDULE_AUTOSCHEDULE_H
#define HCL__AUTO_SCHEDULE_AUTOSCHEDULE_H

#include "hardware.h"
#include "listing.h"
#include "processor.h"

#define HCL__DEFAULT_SHARE 0.75

static const char *const hcl__area_names[] = {"LUTs", "flip-flops", "block RAMs", "DSPs"};

void hcl__autoschedule(hcl__site site, hcl__autoschedule_options options) {
    HCL__ENTER_BUILDER(site, );
    if (!(options.share >= 0 && options.share <= 100))
        hcl__fail(ctx, site,
                  "a budget's .share cannot be %g" HCL__HELP
                  "give a part of the chip, such as 0.25",
                  options.share);
    if (design->options.schedule && !strcmp(design->options.schedule, "none"))
        return;
    if (!design->schedule)
        design->schedule = HCL__NEW(ctx, hcl__schedule, 1);
    if (design->schedule->finisher.file)
        hcl__fail(ctx, site,
                  "line %d has called hcl_autoschedule already" HCL__HELP
                  "keep one call: it finishes the whole design, wherever it stands",
                  design->schedule->finisher.line);
    design->schedule->finisher = site;
    design->schedule->budget = (hcl_budget){options.share, options.luts, options.flip_flops,
                                            options.block_rams, options.dsps};
}

/* The build's options come before the call's. An UltraRAM counts as 16 block RAMs. */
static hcl__area hcl__budgeted_area(const hcl__platform *platform, hcl_budget first,
                                    hcl_budget second) {
    double share = first.share > 0    ? first.share
                   : second.share > 0 ? second.share
                                      : HCL__DEFAULT_SHARE;
    const int64_t figures[][3] = {
        {first.luts, second.luts, platform->luts},
        {first.flip_flops, second.flip_flops, platform->flip_flops},
        {first.block_rams, second.block_rams, platform->block_rams + 16 * platform->ultra_rams},
        {first.dsps, second.dsps, platform->dsps}};
    hcl__area limit = {0};
    for (int k = 0; k < HCL__OF_NODES; k++) {
        int64_t stated = figures[k][0] || first.share > 0 ? figures[k][0] : figures[k][1];
        limit.of[k] =
            fmax(stated ? (double)stated : floor(share * (double)figures[k][2]), 0) + 0.25;
    }
    return limit;
}

static const char *hcl__hardware_summary(hcl__ctx *ctx, hcl__site site, const char *platform,
                                         const hcl__appraisal *verdict, hcl__area limit) {
    hcl__text text = {0};
    hcl__write(ctx, &text, "For %s.", platform);
    if (verdict->is_estimated)
        hcl__write(ctx, &text, " Estimated: %.0f cycles", verdict->cycles);
    for (int k = 0; verdict->is_estimated && k < HCL__OF_NODES; k++) {
        double used = floor(verdict->area.of[k] + 0.5), allowed = floor(limit.of[k]);
        hcl__write(ctx, &text, ", %.0f %s%s", used, hcl__area_names[k],
                   k + 1 < HCL__OF_NODES ? "" : ".");
        if (used > allowed)
            hcl__notice(ctx, site,
                        "no schedule was found within the budget: the closest takes about %.0f %s, "
                        "and %.0f are allowed" HCL__HELP
                        "give a larger budget or platform, or narrower number formats",
                        used, hcl__area_names[k], allowed);
    }
    return text.chars;
}

static hcl__autoscheduler hcl__scheduler_for(hcl_design *design) {
    hcl__autoscheduler s = {design, &design->ctx, design->schedule->requests,
                            .refused.by_text = true};
    s.start = s.ctx->effort;
    s.may_add_bursts = design->target.backend != HCL__VERILOG;
    HCL__EACH(i, s.given) {
        const hcl__request *request = s.given.at[i];
        s.may_add_bursts &= request->kind != HCL__ASK_TO;
        bool is_loop_free =
            request->kind == HCL__ASK_REASSOCIATE || request->kind == HCL__ASK_STREAM;
        if (request->stage && !is_loop_free)
            hcl__put(s.ctx, &s.directed, request->stage, request);
        if (request->tensor && !request->buffer && request->kind != HCL__ASK_TO &&
            request->kind != HCL__ASK_COMPUTE_AT)
            hcl__put(s.ctx, &s.directed, request->tensor, request);
    }
    return s;
}

/* Adds to the design's schedule, if it or the options ask for that. */
static void hcl__finish_schedule(hcl_design *design) {
    hcl__ctx *ctx = &design->ctx;
    hcl_budget budget = design->options.budget;
    bool is_chosen = design->options.schedule && !strcmp(design->options.schedule, "auto");
    if (!(budget.share >= 0 && budget.share <= 100))
        hcl__fail_with(ctx, HCL_BAD_USAGE,
                       "a budget's share cannot be %g" HCL__HELP
                       "give a part of the chip, such as 0.25",
                       budget.share);
    if (!is_chosen && !(design->schedule && design->schedule->finisher.file)) {
        if (budget.share > 0 || budget.luts || budget.flip_flops || budget.block_rams ||
            budget.dsps)
            hcl__fail_with(ctx, HCL_BAD_USAGE,
                           "a budget is given, but nothing is scheduled automatically" HCL__HELP
                           "add --schedule auto, or call hcl_autoschedule in the schedule");
        return;
    }
    if (!design->schedule)
        design->schedule = HCL__NEW(ctx, hcl__schedule, 1);
    hcl__schedule *schedule = design->schedule;
    hcl__site site =
        schedule->finisher.file ? schedule->finisher : hcl__top(&design->algorithm)->symbol->site;
    site.function = NULL; /* as of any request */
    hcl__autoscheduler s = hcl__scheduler_for(design);
    hcl__appraisal verdict = {0};
    const char *summary = "For a processor.";
    if (design->target.backend == HCL__C) {
        verdict.moves = hcl__schedule_processor(&s);
    } else {
        hcl__area limit = hcl__budgeted_area(design->target.platform, budget, schedule->budget);
        verdict = hcl__schedule_hardware(&s, limit);
        summary = hcl__hardware_summary(ctx, site, design->target.platform->name, &verdict, limit);
    }
    HCL__EACH(i, verdict.moves) {
        hcl__request *request = verdict.moves.at[i].request;
        request->site = site;
        if (request->buffer)
            ((hcl__symbol *)request->buffer)->site = site;
    }
    schedule->listing = hcl__schedule_listing(&s, verdict.moves, summary);
    schedule->requests = hcl__proposed_schedule(&s, verdict.moves).requests;
    ctx->site = site;
}

const char *hcl_schedule_text(const hcl_design *design) {
    return design && design->schedule && design->schedule->listing ? design->schedule->listing : "";
}

#endif
