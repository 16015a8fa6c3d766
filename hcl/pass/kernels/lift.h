/* hcl/pass/kernels/lift.h - brings regions out of the loops and branches around them, since only a
 * host can start a kernel.
 *
 *     for t: dataflow               =>    dataflow
 *       alloc B                             channel c
 *       process: fill(t, B)                 process: for t: alloc B; fill(t, B); push all B to c
 *       process: use(t, B)                  process: for t: alloc B; pop all B from c; use(t, B)
 *
 * Each process gets its own copy of the control, and what stood beside a region becomes a process
 * too. A tensor travels whole, in a channel that holds all of it. So sending it never stalls the
 * earliest iteration, and the other channels' depths still serve. The result's processes are
 * ordered by channels alone, which fails if they share anything that outlives an iteration. */
#ifndef HCL__PASS_KERNELS_LIFT_H
#define HCL__PASS_KERNELS_LIFT_H

#include "../../schedule/local.h"
#include "../../schedule/team.h"
#include "in_turn.h"
#include "steps.h"

enum { HCL__DEEPEST_PIPE = 32768 };

typedef struct {
    hcl__nodes channels, processes;
    const char *obstacle; /* why there are none, with a help line */
} hcl__crew;

static hcl__crew hcl__lift(hcl__ctx *ctx, hcl__ir node);

static void hcl__join_crew(hcl__ctx *ctx, hcl__crew *crew, hcl__crew more) {
    HCL__EACH(i, more.channels)
        HCL__APPEND(ctx, crew->channels, more.channels.at[i]);
    HCL__EACH(i, more.processes)
        HCL__APPEND(ctx, crew->processes, more.processes.at[i]);
    crew->obstacle = crew->obstacle ? crew->obstacle : more.obstacle;
}

static hcl__ir hcl__region_of_crew(hcl__ctx *ctx, hcl__crew crew) {
    HCL__EACH(i, crew.processes)
        HCL__APPEND(ctx, crew.channels, crew.processes.at[i]);
    return hcl__node_of(ctx, HCL__DATAFLOW, NULL, crew.channels.count, crew.channels.at);
}

static void hcl__surround(hcl__ctx *ctx, hcl__ir *process, hcl__ir before, hcl__ir after) {
    *process =
        hcl__with_last(ctx, *process, hcl__seq(ctx, HCL__KIDS(before, hcl__last(*process), after)));
}

/* ---- Tensors ---- */

static hcl__ir hcl__move_whole(hcl__ctx *ctx, hcl__sym tensor, hcl__sym channel, bool sends) {
    hcl__region all = hcl__whole_region(ctx, tensor);
    hcl__sweep sweep = hcl__sweep_over(ctx, tensor->rank, &all);
    hcl__ir move =
        sends
            ? hcl__node_of(ctx, HCL__PUSH, channel, HCL__KIDS(hcl__load(ctx, tensor, sweep.local)))
            : hcl__store(ctx, tensor, sweep.local, hcl__node_of(ctx, HCL__POP, channel, 0, NULL));
    return hcl__stage_node(
        ctx, hcl__new_stage(ctx, sends ? "send" : "receive", tensor),
        hcl__nest_over(ctx, sweep.counters, (hcl__loop){.pipelined = true}, move));
}

static void hcl__send_tensor(hcl__ctx *ctx, hcl__crew *crew, hcl__sym tensor, int from, int to) {
    hcl__symbol *channel = hcl__new_buffer(ctx, tensor->name, tensor, 0, NULL);
    hcl__memory memory = {.depth = hcl__element_count(tensor), .site = tensor->site};
    channel->kind = HCL__CHANNEL_SYMBOL;
    if (memory.depth > HCL__DEEPEST_PIPE)
        crew->obstacle = hcl__format(
            ctx, "'%s' is too large to pass between kernels" HCL__HELP "keep it to %d elements",
            tensor->name, HCL__DEEPEST_PIPE);
    HCL__APPEND(ctx, crew->channels, hcl__allocate_as(ctx, channel, memory));
    hcl__ir nothing = hcl__nothing(ctx);
    hcl__surround(ctx, &crew->processes.at[from], nothing,
                  hcl__move_whole(ctx, tensor, channel, true));
    hcl__surround(ctx, &crew->processes.at[to], hcl__move_whole(ctx, tensor, channel, false),
                  nothing);
}

/* Each user of a tensor declares it, and receives it from the last writer before it. */
static void hcl__share_by_channels(hcl__ctx *ctx, hcl__crew *crew, hcl__nodes allocs) {
    hcl__block_usage all = hcl__find_users(ctx, crew->processes);
    HCL__EACH(i, allocs) {
        const hcl__symbol_users *usage = hcl__get(&all.by_symbol, allocs.at[i]->symbol);
        for (int j = 0, writer = -1; usage && j < usage->users.count; j++) {
            hcl__user user = usage->users.at[j];
            if (writer >= 0)
                hcl__send_tensor(ctx, crew, usage->symbol, writer, user.statement);
            hcl__surround(ctx, &crew->processes.at[user.statement], allocs.at[i],
                          hcl__nothing(ctx));
            writer = user.access & HCL__WRITES ? user.statement : writer;
        }
    }
}

/* Finds what the processes share, and channels do not order. Within a region or an overlapped loop,
 * earlier passes have seen to prints, and to a reader that runs ahead of a writer. */
static hcl__crew hcl__checked_crew(hcl__ctx *ctx, hcl__crew crew, bool was_concurrent) {
    hcl__block_usage all = hcl__find_users(ctx, crew.processes);
    HCL__EACH(i, crew.channels)
        hcl__users_record(ctx, &all, crew.channels.at[i]->symbol)->declared = i;
    HCL__EACH(i, all.all) {
        const hcl__symbol_users *usage = all.all.at[i];
        int writers = 0, count = usage->declared < 0 ? usage->users.count : 0;
        for (int j = 0; j < count; j++)
            writers += usage->users.at[j].access != HCL__READS;
        bool reads_ahead = was_concurrent && writers == 1 && hcl__last_writer(usage) == count - 1;
        if (writers && count > 1 && !reads_ahead && !crew.obstacle)
            crew.obstacle =
                hcl__format(ctx,
                            "two kernels would have to take turns with '%s'" HCL__HELP
                            "use it in one stage only, or declare it where the stages are",
                            usage->symbol->origin->name);
    }
    int speakers = 0;
    HCL__EACH(i, crew.processes)
        speakers += (crew.processes.at[i]->traits & HCL__SPEAKS) != 0;
    if (speakers > 1 && !was_concurrent && !crew.obstacle)
        crew.obstacle = "two kernels would print or assert out of order" HCL__HELP
                        "keep HCL_PRINT and HCL_ASSERT to one stage";
    return crew;
}

/* ---- Control ---- */

/* The statement as one DATAFLOW of plain processes, or else with no region at all. */
static hcl__ir hcl__lifted_or_in_turn(hcl__ctx *ctx, hcl__ir node) {
    hcl__crew crew = hcl__lift(ctx, node);
    if (!crew.obstacle)
        return hcl__region_of_crew(ctx, crew);
    hcl__ir region = hcl__find(node, hcl__is_dataflow, NULL), first = region->kids[0];
    hcl__site site =
        first->symbol->kind == HCL__CHANNEL_SYMBOL ? first->as.memory->site : region->site;
    hcl__notice(
        ctx, site.file ? site : region->site,
        "in OpenCL the stages that end with '%s' run in turn, and any stream between them is "
        "kept whole: %s",
        hcl__last(region)->symbol->name, crew.obstacle);
    return hcl__run_in_turn(ctx, node);
}

/* The channels and processes of a region, with the regions inside those brought out. Its tensors
 * are added to `tensors`. */
static hcl__crew hcl__crew_of_region(hcl__ctx *ctx, hcl__ir region, hcl__nodes *tensors) {
    hcl__crew crew = {0};
    for (int i = 0; i < region->count; i++) {
        hcl__ir kid = region->kids[i];
        if (kid->op == HCL__PROCESS && hcl__holds_region(kid))
            kid = hcl__with_last(ctx, kid, hcl__lifted_or_in_turn(ctx, kid->kids[0]));
        if (kid->symbol->kind == HCL__CHANNEL_SYMBOL)
            HCL__APPEND(ctx, crew.channels, kid);
        else if (kid->op == HCL__ALLOC)
            HCL__APPEND(ctx, *tensors, kid);
        else if (kid->kids[0]->op == HCL__DATAFLOW)
            hcl__join_crew(ctx, &crew, hcl__crew_of_region(ctx, kid->kids[0], tensors));
        else
            HCL__APPEND(ctx, crew.processes, kid);
    }
    return crew;
}

/* A FOR or an IF. */
static hcl__crew hcl__lift_control(hcl__ctx *ctx, hcl__ir node) {
    hcl__crew crew = {0};
    bool is_overlapped = hcl__is_overlapped_loop(node);
    if (is_overlapped) {
        hcl__loop marks = *node->as.loop;
        marks.overlapped = false;
        node = hcl__with_loop(ctx, node, marks);
    }
    hcl__ir bare = node;
    for (int i = 0; i < node->count; i++)
        if (hcl__is_statement(node->kids[i]))
            bare = hcl__with_kid(ctx, bare, i, hcl__nothing(ctx));
    if (bare->traits & HCL__SPEAKS || hcl__read_of_written(bare, node))
        crew.obstacle = "they change what a condition around them reads, or that prints" HCL__HELP
                        "name the condition with HCL_LET";
    for (int i = 0; i < node->count; i++) {
        if (!hcl__is_statement(node->kids[i]) || hcl__is_empty(node->kids[i]))
            continue;
        hcl__crew inner = hcl__lift(ctx, node->kids[i]);
        HCL__EACH(j, inner.processes) {
            hcl__ir *process = &inner.processes.at[j];
            *process =
                hcl__with_last(ctx, *process, hcl__with_kid(ctx, bare, i, hcl__last(*process)));
        }
        hcl__join_crew(ctx, &crew, inner);
    }
    return hcl__checked_crew(ctx, crew, is_overlapped);
}

static hcl__crew hcl__lift(hcl__ctx *ctx, hcl__ir node) {
    hcl__crew crew = {0};
    ctx->site = node->site;
    if (node->op == HCL__WHILE || node->traits & HCL__JUMPS) {
        crew.obstacle =
            "each iteration of a loop around them decides whether there is another" HCL__HELP
            "write it as an HCL_FOR with no HCL_BREAK or HCL_RETURN";
        return crew;
    }
    if (node->op == HCL__DATAFLOW) {
        hcl__nodes tensors = {0};
        crew = hcl__crew_of_region(ctx, node, &tensors);
        hcl__share_by_channels(ctx, &crew, tensors);
        int processes = 0; /* one that was divided no longer ends all at once */
        for (int i = 0; i < node->count; i++)
            processes += node->kids[i]->op == HCL__PROCESS;
        return hcl__checked_crew(ctx, crew, processes == crew.processes.count);
    }
    if (!hcl__holds_region(node)) {
        HCL__APPEND(ctx, crew.processes, hcl__process_of(ctx, node));
        return crew;
    }
    if (node->op == HCL__FOR || node->op == HCL__IF)
        return hcl__lift_control(ctx, node);
    hcl__steps block = hcl__cut_at_regions(ctx, node);
    HCL__EACH(i, block.steps)
        hcl__join_crew(ctx, &crew, hcl__lift(ctx, block.steps.at[i]));
    hcl__share_by_channels(ctx, &crew, block.shared);
    return hcl__checked_crew(ctx, crew, block.steps.count == 1);
}

#endif
