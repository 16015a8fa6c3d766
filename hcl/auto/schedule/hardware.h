/* hcl/auto/schedule/hardware.h - finds a schedule for an FPGA.
 *
 * Rough figures pick a plan, the plan is lowered, and the model behind `report` prices it. What it
 * refuses is struck off and what it measures corrects the rough figures, which pick again. The
 * search is bounded by a count of its steps, and not by a clock, so it always ends alike.
 */
#ifndef HCL__AUTO_SCHEDULE_HARDWARE_H
#define HCL__AUTO_SCHEDULE_HARDWARE_H

#include "../../hw/estimate.h"
#include "banks.h"

enum {
    HCL__MOST_TRIALS = 10,
    HCL__MOST_MOVED_STAGES = 6,
    HCL__MOST_COPIED_NODES = 6000, /* beyond what any design needs for its pipelines */
    HCL__MOST_EFFORT = 2200000     /* under a second, even with the library unoptimised */
};

typedef struct {
    hcl__auto_moves moves;
    double cycles, merit;
    hcl__area area;
    bool is_estimated; /* else it has the rough figures, or none */
} hcl__appraisal;

/* Whether a stage of the user's is left to this search; those on the host are not surveyed. */
static void hcl__keep_nameable(hcl__autoscheduler *s, hcl__survey *survey) {
    HCL__EACH(i, survey->levels)
        if (survey->levels.at[i]->stage && !hcl__path_to(s->design, survey->levels.at[i]->stage))
            survey->levels.at[i]->stage = NULL;
}

/* NULL if the moves are refused. */
static hcl__selector *hcl__selector_after(hcl__autoscheduler *s, hcl__auto_moves moves,
                                          hcl__area limit) {
    hcl__system system;
    const hcl__auto_move *culprit;
    if (!hcl__try_moves(s, moves, "buffers", &system, &culprit))
        return NULL;
    const hcl__platform *platform = s->design->target.platform;
    hcl__selector *selector = HCL__NEW(s->ctx, hcl__selector, 1);
    *selector =
        (hcl__selector){s->ctx, hcl__survey_of(s->ctx, &system, s->design->target), .limit = limit,

                        .most_lanes = HCL__MOST_AUTO_LANES, .slack = 1};
    hcl__survey *survey = &selector->survey;
    hcl__keep_nameable(s, survey);
    hcl__find_flows(s->ctx, &selector->flows, survey->root);
    hcl__measure_nest(s->ctx, survey->root);
    hcl__lister lister = {{s->ctx, platform, &selector->flows, limit.of[HCL__OF_RAMS]},
                          &s->directed,
                          limit,
                          .count = &(int){0}};
    HCL__EACH(i, survey->root->kids)
        hcl__list_options(&lister, survey->root->kids.at[i]);
    return selector;
}

/* ---- Stages that move ---- */

/* The one nest beside the producer's that reads its tensor, or NULL. */
static hcl__level *hcl__sole_reader(const hcl__level *producer, hcl__sym tensor) {
    hcl__level *reader = NULL;
    HCL__EACH(i, producer->parent->kids) {
        hcl__level *nest = producer->parent->kids.at[i];
        if (nest != producer && hcl__use_at(nest, tensor) && reader)
            return NULL;
        reader = nest != producer && hcl__use_at(nest, tensor) ? nest : reader;
    }
    return reader;
}

/* Adds the move with this number for a compute that cannot be a stream, if it is worth a look. */
static bool hcl__propose_stage_move(hcl__proposal *p, const hcl__selector *selector,
                                    hcl__sym tensor, int which) {
    const hcl__level *nest = NULL;
    for (int i = 0; !nest && i < selector->survey.levels.count; i++)
        nest = selector->survey.levels.at[i]->stage == tensor->computed_by
                   ? selector->survey.levels.at[i]
                   : NULL;
    if (!nest || hcl__get(&selector->flows.of, tensor))
        return false;
    bool is_large =
        hcl__stored_area(selector, tensor).of[HCL__OF_RAMS] > selector->limit.of[HCL__OF_RAMS] / 4;
    const hcl__level *innermost = nest, *reader = hcl__sole_reader(nest, tensor);
    while (hcl__is_perfect(innermost))
        innermost = innermost->kids.at[0];
    bool is_cheap =
        !innermost->kids.count && innermost->latency <= 2 && !innermost->area.of[HCL__OF_DSPS];
    if (which == 0)
        return (is_large || is_cheap) &&
               hcl__propose(
                   p, (hcl__request){HCL__ASK_INLINE, .stage = nest->stage, .tensor = tensor}, NULL,
                   "it cannot be a stream, and costs less to compute where it is read than to "
                   "store");
    hcl__phraser w = hcl__phraser_for(p, &selector->survey);
    return is_large && reader && reader->stage &&
           hcl__propose(
               p, (hcl__request){HCL__ASK_COMPUTE_AT, .stage = reader->stage, .tensor = tensor},
               hcl__level_name(&w, reader),
               "it is too large to store, so it is made a part at a time");
}

static double hcl__rough_merit(const hcl__selector *selector) {
    hcl__layout_plan plan = hcl__select_plan(selector);
    return hcl__plan_merit(selector, &plan, plan.cycles);
}

/* Whether the nest is a module's that reaches off chip, and a loop holds that module's only call.
 * Such a module shares no hardware, and hides from its loops what its calls have in common. */
static bool hcl__is_better_inlined(hcl__levels levels, const hcl__level *nest) {
    if (!nest->stage || nest->stage->kind != HCL__FUNCTION_SYMBOL || nest->outer ||
        !nest->parent->stage)
        return false;
    HCL__EACH(i, levels) {
        const hcl__level *other = levels.at[i];
        bool is_nested_stage = other->stage && other->stage->parent == nest->stage;
        if (is_nested_stage || (other != nest && other->loop == nest->loop))
            return false;
    }
    HCL__EACH(i, nest->uses)
        if (nest->uses.at[i]->is_off_chip)
            return true;
    return false;
}

static hcl__selector *hcl__inline_modules(hcl__autoscheduler *s, hcl__selector *selector,
                                          hcl__auto_moves *moves) {
    hcl__levels nests = selector->survey.levels;
    for (int i = 0; i < nests.count && hcl__effort_so_far(s) < HCL__MOST_EFFORT / 10.0; i++) {
        hcl__sym module = nests.at[i]->stage;
        if (!hcl__is_better_inlined(nests, nests.at[i]) || hcl__get(&s->directed, module) ||
            hcl__get(&s->directed, nests.at[i]->parent->stage))
            continue;
        hcl__proposal p = hcl__proposal_after(s, *moves);
        hcl__propose(&p, (hcl__request){HCL__ASK_INLINE, .stage = module}, NULL,
                     "it has one call, and its loops share ports and copies with the caller's");
        hcl__selector *other =
            p.moves.count > moves->count ? hcl__selector_after(s, p.moves, selector->limit) : NULL;
        if (other) {
            selector = other;
            *moves = p.moves;
        }
    }
    return selector;
}

/* Inlines or moves the computes that the rough figures say gain by it, readers first. */
static hcl__selector *hcl__move_stages(hcl__autoscheduler *s, hcl__selector *selector,
                                       hcl__auto_moves *moves) {
    hcl__levels nests = selector->survey.levels;
    double merit = NAN;
    for (int i = nests.count - 1, looks = 0; i >= 0 && looks < HCL__MOST_MOVED_STAGES; i--) {
        hcl__sym stage = nests.at[i]->stage, tensor = stage ? stage->computes : NULL;
        if (!tensor || tensor->is_output || nests.at[i]->parent->stage == stage ||
            hcl__get(&s->directed, stage) || hcl__get(&s->directed, tensor))
            continue;
        hcl__auto_moves before = *moves;
        const hcl__selector *unmoved = selector;
        for (int which = 0; which < 2 && hcl__effort_so_far(s) < HCL__MOST_EFFORT / 5.0; which++) {
            hcl__proposal p = hcl__proposal_after(s, before);
            if (!hcl__propose_stage_move(&p, unmoved, tensor, which))
                continue;
            looks++;
            merit = isnan(merit) ? hcl__rough_merit(selector) : merit;
            hcl__selector *other = hcl__selector_after(s, p.moves, selector->limit);
            double own = other ? hcl__rough_merit(other) : INFINITY;
            if (own < merit - 0.02) {
                merit = own;
                selector = other;
                *moves = p.moves;
            }
        }
    }
    return selector;
}

/* ---- Trials ---- */

/* Whether what befalls one shape will befall the other too. */
static bool hcl__is_wider_kin(const hcl__shape *other, const hcl__shape *shape) {
    return other->inner == shape->inner && other->order == shape->order &&
           other->wants_registers == shape->wants_registers && other->lanes >= shape->lanes &&
           other->units >= shape->units && (other->jammed == shape->jammed || !shape->jammed);
}

static void hcl__give_up_interval(const hcl__shape *shape) {
    HCL__EACH(i, shape->top->options->shapes)
        if (hcl__is_wider_kin(shape->top->options->shapes.at[i], shape))
            shape->top->options->shapes.at[i]->stated_ii = -1;
}

static void hcl__strike_off(hcl__selector *selector, const hcl__auto_move *culprit) {
    hcl__shape *shape = culprit->owner;
    const hcl__request *request = culprit->request;
    if (shape && request->kind == HCL__ASK_PIPELINE && request->amount) {
        hcl__give_up_interval(shape);
        return;
    }
    for (int i = 0; shape && i < shape->top->options->shapes.count; i++)
        shape->top->options->shapes.at[i]->is_refused |=
            hcl__is_wider_kin(shape->top->options->shapes.at[i], shape);
    HCL__EACH(i, selector->flows.all)
        selector->flows.all.at[i]->is_refused |=
            request->kind == HCL__ASK_STREAM && !request->amount &&
            selector->flows.all.at[i]->tensor->origin == request->tensor;
    HCL__EACH(i, selector->survey.levels) {
        hcl__level *level = selector->survey.levels.at[i];
        if (request->kind == HCL__ASK_DATAFLOW && level->stage == request->stage &&
            !strncmp(request->loops.at[0], hcl__loop_name(level->loop),
                     strcspn(request->loops.at[0], "#")))
            level->options->may_overlap = false;
    }
}

typedef struct {
    const hcl__system *system;
    hcl__target target;
    hcl__estimate figures;
} hcl__trial_estimate;

static void hcl__estimate_for_trial(hcl__ctx *ctx, void *env) {
    hcl__trial_estimate *t = env;
    t->figures = hcl__estimate_of(ctx, t->system, t->target, true);
}

/* A pipeline that is slower than was thought makes its wider kin so too. */
static void hcl__learn_from_loop(const hcl__loop_figures *loop, hcl__auto_moves moves,
                                 int64_t total, bool is_exact) {
    int index = loop->is_pipelined ? hcl__move_at(loop->loop->as.loop->site) : -1;
    hcl__shape *shape = index >= 0 && index < moves.count ? moves.at[index].owner : NULL;
    if (!shape || loop->is_assumed || (double)loop->cycles < 1.05 * shape->busy)
        return;
    /* In Verilog, a recurrence may be slow only to keep the clock. */
    if (is_exact && !shape->stated_ii && loop->limit.kind == HCL__RECURRENCE_LIMIT &&
        (double)loop->ii > shape->ii && loop->ii <= 3 &&
        5.0 * (double)loop->cycles > (double)total) {
        shape->stated_ii = loop->ii - 1;
        return;
    }
    double ratio = (double)loop->cycles / shape->busy,
           copies = (double)(shape->lanes * shape->units);
    bool is_saturated = (double)loop->ii > shape->ii && copies > 1;
    hcl__shapes all = shape->top->options->shapes;
    HCL__EACH(i, all) {
        hcl__shape *other = all.at[i];
        if (!hcl__is_wider_kin(other, shape))
            continue;
        double busy = other->busy * ratio;
        if (is_saturated && other->lanes > shape->lanes && other->units == shape->units)
            busy = fmax(busy, (double)loop->cycles);
        other->cycles += busy - other->busy;
        other->busy = busy;
    }
}

static void hcl__learn_from_fifos(hcl__selector *selector, const hcl__estimate *figures,
                                  const hcl__layout_plan *plan) {
    for (int i = 0; !selector->deepens_fifos && i < figures->fifos.count; i++) {
        hcl__passage *flow = hcl__get(&selector->flows.of, figures->fifos.at[i].channel->origin);
        if (flow)
            flow->depth = hcl__max64(flow->depth, figures->fifos.at[i].depth);
    }
    bool waits = (double)figures->cycles > (selector->priced.count ? 1.5 : 1.1) * plan->cycles;
    bool lacks_room = figures->resources.block_rams > selector->limit.of[HCL__OF_RAMS];
    if (lacks_room && !hcl__is_fitful(hcl__shapes_of(selector, plan), NULL))
        selector->deepens_fifos = false;
    else
        selector->deepens_fifos |= plan->hidden > 0 && waits;
}

/* How much longer a cycle takes for an interval that a move stated. Over a quarter is too much. */
static double hcl__clock_penalty(const hcl__loop_figures *loop, hcl__auto_moves moves,
                                 const hcl__platform *platform) {
    const hcl__loop *marks = loop->loop->as.loop;
    int index = hcl__move_at(marks->site);
    if (!marks->mhz || index < 0 || index >= moves.count || !moves.at[index].owner)
        return 1;
    if (5 * marks->mhz >= 4 * platform->clock_mhz)
        return (double)platform->clock_mhz / marks->mhz;
    hcl__give_up_interval(moves.at[index].owner);
    return 100;
}

static hcl__appraisal hcl__judge(hcl__autoscheduler *s, hcl__selector *selector,
                                 const hcl__layout_plan *plan, hcl__auto_moves moves,
                                 const hcl__system *system) {
    hcl__trial_estimate trial = {system, .target = s->design->target};
    hcl__appraisal verdict = {moves, plan->cycles, .area = plan->area};
    int culprit;
    double slowdown = 1;
    verdict.is_estimated =
        hcl__attempt(s, hcl__estimate_for_trial, &trial, &culprit) && trial.figures.cycles;
    if (hcl__is_out_of_time(s))
        return (hcl__appraisal){.merit = INFINITY};
    if (verdict.is_estimated) {
        hcl__resources used = trial.figures.resources;
        verdict.cycles = (double)trial.figures.cycles;
        verdict.area = (hcl__area){
            {used.luts, used.flip_flops, used.block_rams + 16 * used.ultra_rams, used.dsps}};
        HCL__EACH(i, trial.figures.loops) {
            const hcl__loop_figures *loop = &trial.figures.loops.at[i];
            slowdown = fmax(slowdown, hcl__clock_penalty(loop, moves, trial.target.platform));
            hcl__learn_from_loop(loop, moves, trial.figures.cycles,
                                 selector->survey.hardware.is_exact);
        }
        hcl__learn_from_fifos(selector, &trial.figures, plan);
    }
    verdict.area.of[HCL__OF_NODES] = 0;
    double excess = hcl__largest_share(selector, verdict.area);
    verdict.area.of[HCL__OF_NODES] = plan->area.of[HCL__OF_NODES];
    double weight = hcl__weigh_area(selector, verdict.area);
    verdict.merit = hcl__merit(verdict.cycles * slowdown, weight, excess);
    return verdict;
}

/* Adds the banks that the proposal turns out to need. */
static bool hcl__add_banks(hcl__proposal *p, const hcl__auto_move **culprit) {
    hcl__system system;
    if (!hcl__try_moves(p->scheduler, p->moves, "regions", &system, culprit))
        return false;
    HCL__EACH(i, system.parts)
        if (!system.parts.at[i].on_host)
            hcl__propose_all_banks(p, &system.parts.at[i].program);
    return true;
}

/* Tries a plan, and keeps it if it is the best so far. Returns false if a move was refused. */
static bool hcl__try_plan(hcl__autoscheduler *s, hcl__selector *selector,
                          const hcl__layout_plan *plan, hcl__auto_moves moved,
                          hcl__appraisal *best) {
    hcl__proposal p = hcl__proposal_after(s, moved);
    hcl__appraisal verdict = {.merit = INFINITY};
    hcl__system system;
    const hcl__auto_move *culprit = NULL;
    hcl__propose_plan(&p, selector, plan);
    bool has_banks = !hcl__may_need_banks(selector, plan) || hcl__add_banks(&p, &culprit);
    hcl__mark mark = hcl__mark_arena(s->ctx);
    if (has_banks && hcl__try_moves(s, p.moves, NULL, &system, &culprit)) {
        verdict = hcl__judge(s, selector, plan, p.moves, &system);
        hcl__release_to(s->ctx, mark);
    }
    if (verdict.merit < INFINITY)
        HCL__APPEND(s->ctx, selector->priced, (hcl__priced_plan){plan->area, verdict.area});
    if (hcl__is_out_of_time(s)) {
        selector->limit.of[HCL__OF_NODES] = 0.4 * plan->area.of[HCL__OF_NODES];
    } else if (culprit) {
        hcl__strike_off(selector, culprit);
        return false;
    } else if (verdict.merit < best->merit) {
        *best = verdict;
    }
    HCL__APPEND(s->ctx, selector->tried, plan->signature);
    return true;
}

/* A large plan takes longer than its size says. Each may take most of the effort that is left. */
static void hcl__search_plans(hcl__autoscheduler *s, hcl__selector *selector, hcl__auto_moves moved,
                              hcl__appraisal *best) {
    selector->most_lanes = 1; /* a small plan first, to fall back on and to find the scale */
    selector->slack = 3;
    double hope = 1;
    hcl__layout_plan least = hcl__select_plan(selector);
    if (selector->flows.all.count > 2 && hcl__is_fitful(hcl__shapes_of(selector, &least), NULL)) {
        /* Such stages wait for each other unless their FIFOs are deep, and are slow to price. */
        selector->deepens_fifos = true;
        selector->most_lanes = HCL__MOST_AUTO_LANES;
        selector->slack = 0.8;
    }
    for (int trials = 0, refusals = 0;
         trials < HCL__MOST_TRIALS && refusals < HCL__MOST_REFUSALS;) {
        double left = HCL__MOST_EFFORT - hcl__effort_so_far(s);
        bool fits = best->merit < HCL__UNFIT;
        if (left < (fits ? 0.15 : -0.1) * HCL__MOST_EFFORT && best->merit < INFINITY)
            return;
        hcl__layout_plan plan = hcl__select_plan(selector);
        double gain = best->merit - hcl__plan_merit(selector, &plan, plan.cycles);
        if (plan.cycles == INFINITY || gain < (selector->slack > 1 ? 0.3 : 0.02)) {
            if (selector->slack > 1 || hope < 0.1)
                return;
            selector->slack = 1 + hope; /* a much faster plan may be smaller than it looks */
            hope /= 3;
            continue;
        }
        bool has_copies = selector->most_lanes > 1 && best->merit < INFINITY;
        s->deadline = has_copies
                          ? s->ctx->effort + (uint64_t)(fits ? fmin(left, 0.55 * HCL__MOST_EFFORT)
                                                             : 0.4 * HCL__MOST_EFFORT)
                          : 0;
        if (!hcl__try_plan(s, selector, &plan, moved, best)) {
            refusals++;
            continue;
        }
        if (!trials++ && selector->deepens_fifos && selector->most_lanes == 1 &&
            best->cycles > 1.2 * plan.cycles)
            hcl__try_plan(s, selector, &plan, moved, best); /* again, with the deeper FIFOs */
        selector->most_lanes = HCL__MOST_AUTO_LANES;
        /* The last plan that there is time for should be sure to fit. */
        selector->slack = hcl__effort_so_far(s) > 0.45 * HCL__MOST_EFFORT ? 0.95 : 1;
    }
}

/* `limit` has no figure for nodes yet. The result has no moves if nothing could be added. */
static hcl__appraisal hcl__schedule_hardware(hcl__autoscheduler *s, hcl__area limit) {
    hcl__appraisal best = {.merit = INFINITY};
    hcl__auto_moves moved = {0};
    limit.of[HCL__OF_NODES] =
        HCL__MOST_COPIED_NODES + 12 * hcl__program_nodes(&s->design->algorithm);
    hcl__selector *selector = hcl__selector_after(s, moved, limit);
    if (selector) {
        selector = hcl__inline_modules(s, selector, &moved);
        selector = hcl__move_stages(s, selector, &moved);
        hcl__search_plans(s, selector, moved, &best);
    }
    return best;
}

#endif
