/* hcl/pass/processes.h - makes a DATAFLOW of the statements that channels join, and of the body of
 * each loop that hcl_dataflow overlaps.
 *
 * Requires clears that are loops already, since each is a write that some process must own. */
#ifndef HCL__PASS_PROCESSES_H
#define HCL__PASS_PROCESSES_H

#include "../analysis/dependence.h"
#include "../schedule/dataflow.h"
#include "../schedule/fuse.h"
#include "../schedule/joined.h"
#include "../schedule/loosen.h"
#include "../schedule/team.h"
#include "lowering.h"

/* ---- Streams ---- */

/* For each statement, the last that one of the block's channels joins it to; 0 if none does. */
static int *hcl__channel_reach(hcl__ctx *ctx, const hcl__team *team) {
    int *reach = HCL__NEW(ctx, int, team->block.count);
    HCL__EACH(i, team->usage.all) {
        const hcl__symbol_users *usage = team->usage.all.at[i];
        for (int j = 0; hcl__is_own_channel(usage) && j < usage->users.count; j++) {
            int *own = &reach[usage->users.at[j].statement];
            *own = (int)hcl__max64(*own, usage->users.at[usage->users.count - 1].statement);
        }
    }
    return reach;
}

/* Moves each statement that needs no channel past the region's end at `from`, if it can. */
static void hcl__move_out_of_region(hcl__ctx *ctx, hcl__team *team, const int *reach, int from,
                                    int to) {
    int step = from < to ? 1 : -1;
    hcl__map passed = {0}; /* symbol -> what the statements that stay do to it */
    for (int i = from; i != to + step; i += step) {
        hcl__uses uses = team->usage.uses[i];
        bool stays = reach[i] > 0;
        HCL__EACH(j, uses) {
            const unsigned *access = hcl__get(&passed, uses.at[j].symbol);
            stays |= access && hcl__uses_conflict(hcl__team_usage(team, uses.at[j].symbol), *access,
                                                  uses.at[j].access);
        }
        if (team->process[i] >= 0 && !stays)
            team->process[i] = step > 0 ? HCL__BEFORE_REGION : HCL__AFTER_REGION;
        for (int j = 0; team->process[i] >= 0 && j < uses.count; j++)
            *HCL__RECORD(ctx, &passed, uses.at[j].symbol, unsigned) |= uses.at[j].access;
    }
}

static void hcl__check_no_jumps(hcl__ctx *ctx, const hcl__team *team, int first, int last) {
    for (int i = first; i <= last; i++)
        for (int j = 0; team->block.at[i]->traits & HCL__JUMPS && j < team->usage.uses[first].count;
             j++) {
            const hcl__symbol_users *usage =
                hcl__team_usage(team, team->usage.uses[first].at[j].symbol);
            if (hcl__is_own_channel(usage))
                hcl__fail(
                    ctx, team->block.at[usage->declared]->as.memory->site,
                    "cannot stream '%s': %s may break or return while the FIFO is in use" HCL__HELP
                    "move that jump after the stream's last reader",
                    usage->symbol->origin->name, hcl__statement_name(ctx, team->block.at[i]));
        }
}

/* Replaces the statements from `first` to `last` by their region, and what moved out of it. */
static void hcl__form_region(hcl__ctx *ctx, hcl__team *team, int first, int last) {
    hcl__ir region = hcl__region_of_team(ctx, team, first, last);
    hcl__nodes after = {0};
    for (int i = first; i <= last; i++) {
        if (team->process[i] == HCL__AFTER_REGION)
            HCL__APPEND(ctx, after, team->block.at[i]);
        if (team->process[i] != HCL__BEFORE_REGION)
            team->block.at[i] = hcl__nothing(ctx);
    }
    team->block.at[last] = hcl__seq(ctx, HCL__KIDS(region, hcl__block(ctx, after)));
}

/* Each region lies from a statement that uses a channel to the last that channels lead to. */
static hcl__ints hcl__region_bounds(hcl__ctx *ctx, const int *reach, int count) {
    hcl__ints bounds = {0};
    for (int first = 0; first < count; first++) {
        int last = reach[first];
        for (int i = first; i <= last; i++)
            last = (int)hcl__max64(last, reach[i]);
        if (!reach[first])
            continue;
        HCL__APPEND(ctx, bounds, first);
        HCL__APPEND(ctx, bounds, last);
        first = last;
    }
    return bounds;
}

static hcl__ir hcl__form_stream_regions(hcl__ctx *ctx, hcl__nodes block) {
    hcl__team team = hcl__new_team(ctx, block);
    hcl__ints bounds = hcl__region_bounds(ctx, hcl__channel_reach(ctx, &team), block.count);
    if (!bounds.count)
        return hcl__block(ctx, block);
    team = hcl__new_team(ctx,
                         hcl__without_lets(ctx, block, bounds.at[0], bounds.at[bounds.count - 1]));
    const int *reach = hcl__channel_reach(ctx, &team);
    bounds = hcl__region_bounds(ctx, reach, team.block.count);
    for (int i = 0; i < bounds.count; i += 2) {
        int first = bounds.at[i], last = bounds.at[i + 1];
        hcl__check_no_jumps(ctx, &team, first, last);
        hcl__move_out_of_region(ctx, &team, reach, first, last);
        hcl__move_out_of_region(ctx, &team, reach, last, first);
        hcl__join_conflicts(ctx, &team, first, last);
        hcl__number_processes(&team, first, last);
    }
    hcl__check_channel_ends(ctx, &team);
    for (int i = 0; i < bounds.count; i += 2)
        hcl__form_region(ctx, &team, bounds.at[i], bounds.at[i + 1]);
    return hcl__block(ctx, team.block);
}

/* ---- Overlapped loops ---- */

/* Whether an argument's first user may run ahead of the others: it only reads, and never what they
 * touch in another iteration. pass/regions.h checks the order within one iteration. */
static bool hcl__may_read_ahead(hcl__ctx *ctx, const hcl__team *team, hcl__ir loop,
                                const hcl__symbol_users *usage) {
    if (!hcl__is_argument(usage->symbol) || usage->users.at[0].access & HCL__WRITES)
        return false;
    const hcl__facts *inside = hcl__knowing(ctx, NULL, loop, true);
    hcl__accesses ahead =
        hcl__accesses_in(ctx, team->block.at[usage->users.at[0].statement], inside, usage->symbol);
    hcl__gap later = {loop, 1, INT64_MAX};
    hcl__dependence found;
    for (int i = 1; i < usage->users.count; i++) {
        hcl__accesses behind = hcl__accesses_in(ctx, team->block.at[usage->users.at[i].statement],
                                                inside, usage->symbol);
        if (hcl__find_dependence(ctx, behind, ahead, later, false, &found))
            return false;
    }
    return true;
}

/* What outlives an iteration has one bank, so its users cannot be in different iterations. */
static void hcl__join_across_iterations(hcl__ctx *ctx, hcl__team *team, hcl__ir loop) {
    HCL__EACH(i, team->usage.all) {
        const hcl__symbol_users *usage = team->usage.all.at[i];
        int count = usage->users.count, last_writer = hcl__last_writer(usage);
        if (count < 2 || hcl__is_own_channel(usage) ||
            (last_writer < 0 && usage->symbol->kind != HCL__CHANNEL_SYMBOL))
            continue;
        int first =
            usage->declared < 0 && hcl__may_read_ahead(ctx, team, loop, usage) && last_writer >= 0;
        int last = usage->declared < 0 ? count - 1 : last_writer;
        hcl__join_statements(team, usage->users.at[first].statement,
                             usage->users.at[last].statement, usage->symbol);
    }
}

static hcl__ir hcl__counting_from_zero(hcl__ctx *ctx, hcl__ir loop) {
    if (hcl__is_const(loop->kids[HCL__LO], 0))
        return loop;
    hcl__ir zero = hcl__const(ctx, 0), trips = hcl__trip_count(ctx, loop);
    hcl__sym counter = hcl__new_counter(ctx, loop->symbol->name, zero, trips);
    hcl__ir value = hcl__binary(ctx, HCL__ADD, hcl__var(ctx, counter), loop->kids[HCL__LO]);
    hcl__ir body = hcl__substitute(ctx, hcl__last(loop), loop->symbol, value);
    return hcl__with_loop(ctx, hcl__for(ctx, counter, zero, trips, body), *loop->as.loop);
}

static bool hcl__is_whole_body(hcl__ir stage, const void *body) {
    hcl__ir node = body;
    while (node != stage && (node->op == HCL__IF || node->op == HCL__STAGE))
        node = node->kids[node->op == HCL__IF];
    return node == stage;
}

/* The user hears of stages that could not be overlapped. */
static void hcl__tell_of_joined_stages(hcl__ctx *ctx, const hcl__team *team, hcl__ir loop) {
    hcl__site site = loop->as.loop->site;
    for (int i = 0, previous = -1; i < team->block.count; i++) {
        if (team->process[i] < 0 || !(team->block.at[i]->traits & HCL__LOOPS))
            continue;
        bool joined = previous >= 0 && team->process[previous] == team->process[i];
        if (joined && team->process_count == 1)
            hcl__refuse_dataflow(ctx, site, loop,
                                 hcl__format(ctx,
                                             "%s" HCL__HELP
                                             "pass data between the steps in tensors that each "
                                             "iteration writes in one step, before it reads them",
                                             hcl__why_joined(ctx, team, previous)));
        if (joined && team->block.at[previous]->op == HCL__STAGE)
            hcl__notice(ctx, site, "in '%s', %s does not overlap with the step after it: %s",
                        hcl__loop_name(loop), hcl__statement_name(ctx, team->block.at[previous]),
                        hcl__why_joined(ctx, team, previous));
        previous = i;
    }
    if (team->process_count < 2)
        hcl__refuse_dataflow(
            ctx, site, loop,
            "its body is a single step" HCL__HELP
            "give it steps to overlap with hcl_buffer_at or hcl_compute_at, or use hcl_pipeline");
}

static hcl__ir hcl__form_processes_in(hcl__ctx *ctx, hcl__ir node, void *env);

static hcl__ir hcl__form_overlapped_loop(hcl__ctx *ctx, hcl__ir loop) {
    ctx->site = loop->as.loop->site;
    loop = hcl__counting_from_zero(ctx, hcl__single_counter(ctx, loop));
    if (hcl__loops_joined_to(ctx, loop).count)
        hcl__refuse_dataflow(ctx, ctx->site, loop,
                             "it is fused, and a buffer lies between its counters" HCL__HELP
                             "overlap the inner loop instead of fusing the two");
    hcl__nodes block = hcl__loosened(ctx, hcl__last(loop), hcl__is_whole_body, hcl__last(loop));
    HCL__EACH(i, block)
        block.at[i] = hcl__form_processes_in(ctx, block.at[i], NULL);
    hcl__team team = hcl__new_team(ctx, block);
    hcl__join_across_iterations(ctx, &team, loop);
    hcl__number_processes(&team, 0, block.count - 1);
    hcl__check_channel_ends(ctx, &team);
    hcl__tell_of_joined_stages(ctx, &team, loop);
    return hcl__with_last(ctx, loop, hcl__region_of_team(ctx, &team, 0, block.count - 1));
}

static hcl__ir hcl__form_processes_in(hcl__ctx *ctx, hcl__ir node, void *env) {
    if (!hcl__is_statement(node) || !(node->traits & (HCL__SIGNALS | HCL__LOOPS)))
        return node;
    if (hcl__is_overlapped_loop(node))
        return hcl__form_overlapped_loop(ctx, node);
    node = hcl__map_kids(ctx, node, hcl__form_processes_in, env);
    for (int i = 0; node->op == HCL__SEQ && i < node->count; i++)
        if (node->kids[i]->op == HCL__ALLOC && node->kids[i]->symbol->kind == HCL__CHANNEL_SYMBOL)
            return hcl__form_stream_regions(ctx, hcl__statements(ctx, node));
    return node;
}

static hcl__program hcl__form_processes(hcl__ctx *ctx, hcl__program program,
                                        const hcl__lowering *lowering) {
    return lowering->requests.count ? hcl__map_bodies(ctx, program, hcl__form_processes_in, NULL)
                                    : program;
}

#endif
