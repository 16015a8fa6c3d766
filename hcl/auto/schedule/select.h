/* hcl/auto/schedule/select.h - chooses a shape for every nest, by the rough figures.
 *
 * At a given price of area in cycles, the best choice for each nest does not depend on the others.
 * So a sweep over prices gives the plans worth comparing. Stages that run at once gain nothing from
 * outrunning each other, so the sweep is repeated with ever more lanes allowed. */
#ifndef HCL__AUTO_SCHEDULE_SELECT_H
#define HCL__AUTO_SCHEDULE_SELECT_H

#include "options.h"

typedef struct {
    hcl__shape **shapes;   /* by the index of their top loop; NULL where it runs as written */
    bool *overlaps;        /* likewise: whether hcl_dataflow overlaps the loop's steps */
    bool *streams;         /* by the index of the flow */
    double cycles, hidden; /* and those that streams hide behind others */
    hcl__area area;
    uint64_t signature;
    bool may_jam, keeps_order; /* what it may be given */
} hcl__layout_plan;

typedef struct {
    hcl__ctx *ctx;
    hcl__survey survey;
    hcl__passages flows;
    hcl__area limit;
    hcl__priced_plans priced;
    HCL__LIST(uint64_t) tried;
    int64_t most_lanes;
    bool deepens_fifos;
    double slack; /* how far a plan's rough figures may pass the limit */
} hcl__selector;

/* The sum of its shares of the limit. A resource that is denied counts as very scarce. */
static double hcl__weigh_area(const hcl__selector *s, hcl__area area) {
    double weight = 0;
    for (int k = 0; k < HCL__AREA_KINDS; k++)
        weight += area.of[k] / fmax(s->limit.of[k], 2);
    return weight;
}

static double hcl__largest_share(const hcl__selector *s, hcl__area area) {
    double share = 0;
    for (int k = 0; k < HCL__AREA_KINDS; k++)
        share = fmax(share, (area.of[k] + 2) / (s->limit.of[k] + 2));
    return share;
}

static hcl__area hcl__expected_area(const hcl__selector *s, hcl__area area) {
    for (int k = 0; s->priced.count && k < HCL__OF_NODES; k++)
        area.of[k] = hcl__expected_amount(s->priced, k, area.of[k]);
    return area;
}

static hcl__area hcl__stored_area(const hcl__selector *s, hcl__sym tensor) {
    return hcl__whole_memory_area(s->survey.hardware.platform, tensor);
}

static void hcl__weigh_shapes(const hcl__selector *s) {
    hcl__selector scaled = *s; /* with the limit in rough figures */
    for (int k = 0; s->priced.count && k < HCL__OF_NODES; k++) {
        const hcl__priced_plan *last = &s->priced.at[s->priced.count - 1];
        scaled.limit.of[k] =
            fmax(s->limit.of[k], 2) * (last->rough.of[k] + 1) / (last->estimated.of[k] + 1);
    }
    HCL__EACH(i, s->survey.levels) {
        hcl__nest_options *options = s->survey.levels.at[i]->options;
        options->weight = hcl__weigh_area(&scaled, s->survey.levels.at[i]->area);
        HCL__EACH(j, options->shapes) {
            hcl__shape *shape = options->shapes.at[j];
            hcl__area area = shape->area;
            HCL__EACH(k, shape->feeds)
                if (shape->feeds.at[k].leaves_order) {
                    hcl__add_area(&area, hcl__stored_area(s, shape->feeds.at[k].tensor), 1);
                    shape->leaves_order = true;
                }
            shape->weight = hcl__weigh_area(&scaled, area);
        }
    }
}

/* What a loop that is not pipelined adds to the loops inside it. */
static double hcl__own_cycles(const hcl__level *level) {
    return hcl__is_perfect(level) ? 0 : level->turns * (ceil(level->latency) + 2);
}

static double hcl__choose_at_price(hcl__layout_plan *plan, const hcl__level *level, double price,
                                   int64_t most_lanes) {
    double least = hcl__own_cycles(level) + price * level->options->weight;
    HCL__EACH(i, level->kids)
        least += hcl__choose_at_price(plan, level->kids.at[i], price, most_lanes);
    /* An innermost loop is always pipelined, if it can be. */
    if (level->loop && (!level->kids.count || hcl__pipelined_by_request(level->loop->as.loop)))
        least = INFINITY;
    plan->shapes[level->index] = NULL;
    HCL__EACH(i, level->options->shapes) {
        hcl__shape *shape = level->options->shapes.at[i];
        double cost = shape->cycles + price * shape->weight;
        if (cost < least && !shape->is_refused && !(plan->keeps_order && shape->leaves_order) &&
            ((shape->lanes <= most_lanes && (shape->units == 1 || plan->may_jam)) ||
             least == INFINITY)) {
            least = cost;
            plan->shapes[level->index] = shape;
        }
    }
    return least == INFINITY ? level->options->work + price * level->options->weight : least;
}

/* ---- The figures of a whole plan ---- */

/* Finds the shapes that are in force, and gives up the streams that they would disorder. */
static void hcl__settle_plan(const hcl__selector *s, hcl__layout_plan *plan,
                             const hcl__level *level) {
    const hcl__shape *shape = plan->shapes[level->index];
    plan->overlaps[level->index] = !shape && level->options->may_overlap;
    hcl__add_area(&plan->area, shape ? shape->area : level->area, 1);
    if (!shape) {
        HCL__EACH(i, level->kids)
            hcl__settle_plan(s, plan, level->kids.at[i]);
        return;
    }
    plan->signature =
        plan->signature * 1000003 + 2 * (uint64_t)shape->serial + (shape->stated_ii > 0);
    if (shape->jammed)
        plan->overlaps[shape->jammed->index] = false;
    HCL__EACH(i, shape->feeds) {
        const hcl__feed *feed = &shape->feeds.at[i];
        if (feed->leaves_order)
            plan->streams[((hcl__passage *)hcl__get(&s->flows.of, feed->tensor))->index] = false;
        hcl__passage *flow = feed->word ? hcl__get(&s->flows.of, feed->tensor) : NULL;
        if (flow)
            flow->word = hcl__common_divisor(flow->word, feed->word);
        if (feed->is_doubled)
            plan->overlaps[feed->buffer->outer->index] = false;
    }
}

static hcl__area hcl__second_banks(const hcl__selector *s, const hcl__level *level) {
    hcl__area area = {0};
    HCL__EACH(i, level->uses)
        if (level->uses.at[i]->is_local && level->uses.at[i]->tensor->rank &&
            !hcl__sole_inner_use(level->uses.at[i]))
            hcl__add_area(&area, hcl__stored_area(s, level->uses.at[i]->tensor), 1);
    return area;
}

/* An end that is wider than its FIFO takes several cycles an iteration. */
static double hcl__cycles_with_streams(const hcl__selector *s, const hcl__layout_plan *plan,
                                       const hcl__shape *shape) {
    double ii = shape->ii;
    HCL__EACH(i, shape->feeds) {
        const hcl__feed *feed = &shape->feeds.at[i];
        const hcl__passage *flow = feed->word ? hcl__get(&s->flows.of, feed->tensor) : NULL;
        if (flow && flow->word && plan->streams[flow->index])
            ii = fmax(ii, (double)feed->word / (double)flow->word);
    }
    return shape->cycles + shape->iterations * (ii - shape->ii);
}

/* `joined` has, for each loop, the index of the last one that a stream joins it to. */
static double hcl__plan_cycles(const hcl__selector *s, hcl__layout_plan *plan,
                               const hcl__level *level, const int *joined, bool may_overlap) {
    if (plan->shapes[level->index])
        return hcl__cycles_with_streams(s, plan, plan->shapes[level->index]);
    double sum = hcl__own_cycles(level), slowest = 0, region = 0;
    int last = 0;
    HCL__EACH(i, level->kids) {
        const hcl__level *kid = level->kids.at[i];
        double own = hcl__plan_cycles(s, plan, kid, joined, may_overlap);
        plan->hidden += fmin(region, own);
        region = fmax(region, own);
        last = (int)hcl__max64(last, joined[kid->index]);
        slowest = fmax(slowest, region);
        if (kid->index >= last) {
            sum += region;
            region = 0;
        }
    }
    double overlapped = slowest + (sum - slowest) / level->trips + 8 * level->turns;
    plan->overlaps[level->index] &= may_overlap && overlapped < 0.97 * sum;
    if (!plan->overlaps[level->index])
        return sum;
    hcl__add_area(&plan->area, hcl__second_banks(s, level), 1);
    plan->signature = plan->signature * 1000003 - (uint64_t)level->index;
    return overlapped;
}

static bool hcl__run_at_once(hcl__levels nests, const int *joined) {
    int last = 0;
    for (int i = 0; i < nests.at[nests.count - 1]->index; i++) {
        last = (int)hcl__max64(last, joined[i]);
        if (i >= nests.at[0]->index && last <= i)
            return false;
    }
    return true;
}

static void hcl__total_plan(const hcl__selector *s, hcl__layout_plan *plan, int *joined,
                            bool may_overlap) {
    plan->area = (hcl__area){0};
    plan->hidden = 0;
    plan->signature = s->deepens_fifos;
    memset(joined, 0, (size_t)(s->survey.levels.count + 1) * sizeof *joined);
    HCL__EACH(i, s->flows.all) {
        plan->streams[i] = !s->flows.all.at[i]->is_refused;
        s->flows.all.at[i]->word = 0;
    }
    hcl__settle_plan(s, plan, s->survey.root);
    for (int turn = 0; turn < 2 * s->flows.all.count; turn++) { /* inputs last */
        int i = turn % s->flows.all.count;
        const hcl__passage *flow = s->flows.all.at[i];
        if (flow->tensor->is_input != (turn > i))
            continue;
        for (const hcl__level *at = flow->ends.at[0]->parent; at; at = at->parent)
            plan->streams[i] &= !plan->shapes[at->index];
        plan->streams[i] &= !flow->tensor->is_input || !hcl__run_at_once(flow->ends, joined);
        if (!plan->streams[i])
            continue;
        HCL__EACH(j, flow->rasters)
            HCL__EACH(k, flow->rasters.at[j])
                plan->overlaps[flow->rasters.at[j].at[k]->level->index] = false;
        int *reach = &joined[flow->ends.at[0]->index];
        *reach = (int)hcl__max64(*reach, flow->ends.at[flow->ends.count - 1]->index);
        hcl__add_area(&plan->area, hcl__stored_area(s, flow->tensor), -1);
        plan->signature = plan->signature * 31 + (uint64_t)i + 1;
    }
    plan->cycles = hcl__plan_cycles(s, plan, s->survey.root, joined, may_overlap);
}

/* ---- The search ---- */

static hcl__layout_plan hcl__new_plan(const hcl__selector *s) {
    int levels = s->survey.levels.count + 1;
    hcl__layout_plan plan = {.cycles = INFINITY, .may_jam = s->most_lanes > 1};
    plan.shapes = HCL__NEW(s->ctx, hcl__shape *, levels);
    plan.overlaps = HCL__NEW(s->ctx, bool, levels);
    plan.streams = HCL__NEW(s->ctx, bool, s->flows.all.count);
    return plan;
}

static void hcl__copy_plan(const hcl__selector *s, hcl__layout_plan *to,
                           const hcl__layout_plan *from) {
    size_t levels = (size_t)s->survey.levels.count + 1;
    memcpy(to->shapes, from->shapes, levels * sizeof(hcl__shape *));
    memcpy(to->overlaps, from->overlaps, levels * sizeof(bool));
    memcpy(to->streams, from->streams, (size_t)s->flows.all.count * sizeof(bool));
    to->cycles = from->cycles;
    to->hidden = from->hidden;
    to->area = from->area;
    to->signature = from->signature;
}

enum { HCL__UNFIT = 50 }; /* no plan within the limit has such a merit */

/* Less is better. Twice the area must buy 7% of the time, and the limit comes before all else. */
static double hcl__merit(double cycles, double weight, double excess) {
    return log(cycles + 1) + 0.1 * log(weight + 1e-9) +
           (excess > 1 ? 2 * HCL__UNFIT + 30 * log(excess) : 0);
}

static double hcl__plan_merit(const hcl__selector *s, const hcl__layout_plan *plan, double cycles) {
    hcl__area expected = hcl__expected_area(s, plan->area), hoped = expected;
    for (int k = 0; k < HCL__OF_NODES; k++)
        hoped.of[k] = k < HCL__OF_RAMS || !s->priced.count
                          ? hoped.of[k] / s->slack - fmax(s->slack - 1, 0)
                          : hoped.of[k];
    if (!s->priced.count) /* they depend on the depth of a pipeline, which is not known */
        hoped.of[HCL__OF_FLIP_FLOPS] = 0;
    return hcl__merit(cycles, hcl__weigh_area(s, expected), hcl__largest_share(s, hoped));
}

typedef struct {
    hcl__layout_plan best, next;
    int *joined;
    double merit; /* of the best */
} hcl__plan_search;

static void hcl__consider_plan(const hcl__selector *s, hcl__plan_search *search) {
    for (int may_overlap = 1; may_overlap >= 0; may_overlap--) {
        hcl__total_plan(s, &search->next, search->joined, may_overlap);
        bool is_new = true, overlaps = false;
        HCL__EACH(i, s->tried)
            is_new &= s->tried.at[i] != search->next.signature;
        /* Stages that only just keep up will hold each other back. */
        double cycles = search->next.cycles + 0.05 * search->next.hidden;
        double merit = hcl__plan_merit(s, &search->next, cycles);
        if (is_new && merit < search->merit - 1e-9) {
            hcl__copy_plan(s, &search->best, &search->next);
            search->merit = merit;
        }
        HCL__EACH(i, s->survey.levels)
            overlaps |= search->next.overlaps[i + 1];
        if (!overlaps)
            return;
    }
}

/* Chooses anew within one nest of the best plan, at every price. */
static void hcl__sweep_prices(const hcl__selector *s, hcl__plan_search *search,
                              const hcl__level *level, int64_t most_lanes) {
    double previous = -1, price = 1000 * level->options->work;
    for (int step = 0; step < 100 && price > 0.1; step++) {
        if (level->parent)
            hcl__copy_plan(s, &search->next, &search->best);
        double cost = hcl__choose_at_price(&search->next, level, price, most_lanes), choice = 0;
        for (int i = level->index; i <= s->survey.levels.count; i++)
            choice += search->next.shapes[i] ? search->next.shapes[i]->serial * (i + 0.5) : 0;
        if (choice != previous && cost < INFINITY)
            hcl__consider_plan(s, search);
        previous = choice;
        price /= 2;
    }
}

enum { HCL__PRICE_STEPS = 64 };

/* Steps that run at once should take equally long. So for ever shorter times, this gives each loop
 * in the level the highest price at which it is done by then. */
static void hcl__sweep_times(const hcl__selector *s, hcl__plan_search *search,
                             const hcl__level *level) {
    double(*cycles)[HCL__PRICE_STEPS] =
        hcl__alloc(s->ctx, (size_t)level->kids.count, sizeof *cycles);
    int *steps = HCL__NEW(s->ctx, int, level->kids.count);
    hcl__layout_plan *plan = &search->next;
    hcl__copy_plan(s, plan, &search->best);
    plan->shapes[level->index] = NULL;
    HCL__EACH(i, s->flows.all)
        s->flows.all.at[i]->word = 0;
    HCL__EACH(i, level->kids)
        for (int step = HCL__PRICE_STEPS - 1; step >= 0; step--) {
            const hcl__level *kid = level->kids.at[i];
            hcl__choose_at_price(plan, kid, 1000 * kid->options->work * pow(0.7, step),
                                 s->most_lanes);
            cycles[i][step] = hcl__plan_cycles(s, plan, kid, search->joined, false);
        }
    for (;;) {
        hcl__consider_plan(s, search);
        int slowest = 0;
        HCL__EACH(i, level->kids)
            slowest = cycles[i][steps[i]] > cycles[slowest][steps[slowest]] ? i : slowest;
        double time = 0.97 * cycles[slowest][steps[slowest]];
        HCL__EACH(i, level->kids) {
            const hcl__level *kid = level->kids.at[i];
            int before = steps[i];
            while (cycles[i][steps[i]] > time && steps[i] < HCL__PRICE_STEPS - 1)
                steps[i]++;
            if (cycles[i][steps[i]] > time)
                return;
            if (steps[i] != before)
                hcl__choose_at_price(plan, kid, 1000 * kid->options->work * pow(0.7, steps[i]),
                                     s->most_lanes);
        }
    }
}

/* The best plan that has not been tried; its cycles are infinite if there is none. */
static hcl__layout_plan hcl__select_plan(const hcl__selector *s) {
    hcl__plan_search search = {hcl__new_plan(s), .merit = INFINITY,
                               .joined = HCL__NEW(s->ctx, int, s->survey.levels.count + 1)};
    search.next = hcl__new_plan(s);
    hcl__weigh_shapes(s);
    search.next.keeps_order = s->most_lanes == 1;
    for (int64_t lanes = 1; lanes <= s->most_lanes; lanes *= 2)
        hcl__sweep_prices(s, &search, s->survey.root, lanes);
    bool is_small = s->survey.levels.count < 200 && search.best.cycles < INFINITY;
    search.next.keeps_order = true; /* a nest's own figures do not show what a stream hides */
    if (is_small && s->flows.all.count)
        hcl__sweep_times(s, &search, s->survey.root);
    search.next.keeps_order = false;
    for (int i = 0; is_small && i < s->survey.levels.count; i++)
        if (s->survey.levels.at[i]->options->may_overlap)
            hcl__sweep_times(s, &search, s->survey.levels.at[i]);
    for (int i = 0; is_small && i < s->survey.levels.count; i++)
        if (s->survey.levels.at[i]->parent->kids.count > 1)
            hcl__sweep_prices(s, &search, s->survey.levels.at[i], s->most_lanes);
    return search.best;
}

#endif
