/* hcl/hw/model/depths.h - deepens the links of a sketch until they serve.
 *
 * A link that lies on no cycle of its region's graph, taken as undirected, can cause no deadlock.
 * Each group of processes whose paths rejoin is run on tokens, which finds the depths for progress
 * and for full speed. Inner regions come first, since the run of an outer one includes them. */
#ifndef HCL__HW_MODEL_DEPTHS_H
#define HCL__HW_MODEL_DEPTHS_H

#include "token_run.h"

/* A FIFO that had to grow gets spare places, since tools may reorder an iteration's operations. */
enum { HCL__SPARE_PLACES = 2, HCL__MOST_TOKEN_RUNS = 6 };

typedef enum {
    HCL__FOR_PROGRESS,     /* the times are not to be trusted */
    HCL__FOR_VENDOR_SPEED, /* they are estimates */
    HCL__FOR_EXACT_SPEED
} hcl__sizing_aim;

typedef struct {
    hcl__counting counting; /* first, so that its address is the sizer's */
    hcl__sizing_aim aim;
    int64_t ram_bits; /* that a FIFO on no cycle may grow to, to smooth bursts */
} hcl__sizer;

typedef struct {
    int order, lowest; /* when the search reached it, and the earliest that it leads back to */
} hcl__fifo_vertex;

typedef struct {
    hcl__sizer *sizer;
    hcl__counting timing;
    hcl__sketch *region;
    hcl__map vertices; /* by process */
    hcl__links path;   /* the links that the search has passed, and that are in no group yet */
    int reached;
    bool has_bridges;
} hcl__fifo_graph;

static int64_t hcl__sum_of_depths(hcl__links links) {
    int64_t sum = 0;
    HCL__EACH(i, links)
        sum += links.at[i]->kind == HCL__TURN_LINK ? 0 : links.at[i]->depth;
    return sum;
}

/* Runs until no link grows, or that no longer pays. Returns the cycles of the last run. */
static int64_t hcl__settle_depths(hcl__fifo_graph *graph, hcl__links links, bool seeks_speed) {
    for (int64_t round = 1, earlier = INT64_MAX;; round++) {
        hcl__mark mark = hcl__mark_arena(graph->timing.ctx);
        int64_t depths = hcl__sum_of_depths(links);
        int64_t cycles = hcl__run_tokens(&graph->timing, graph->region, links, seeks_speed);
        HCL__EACH(i, links)
            if (links.at[i]->deadlock) /* whose text must last */
                return cycles;
        hcl__release_to(graph->timing.ctx, mark);
        if (!seeks_speed || round == HCL__MOST_TOKEN_RUNS || depths == hcl__sum_of_depths(links) ||
            earlier - cycles <= cycles / 1000)
            return cycles;
        earlier = cycles;
    }
}

/* The links of the path from `first` on are a group: no one of them separates their processes. */
static void hcl__size_group(hcl__fifo_graph *graph, int first) {
    hcl__links group = {graph->path.at + first, graph->path.count - first, 0};
    hcl__sizing_aim aim = graph->sizer->aim;
    graph->path.count = first;
    hcl__settle_depths(graph, group, aim != HCL__FOR_PROGRESS);
    HCL__EACH(i, group) {
        hcl__link *link = group.at[i];
        if (aim == HCL__FOR_VENDOR_SPEED && link->depth > HCL__PLAIN_DEPTH &&
            link->kind == HCL__FIFO_LINK && !link->spare)
            link->spare = hcl__max64(hcl__min64(HCL__SPARE_PLACES, link->passed - link->depth), 0);
    }
}

/* Tarjan's search for bridges. */
static const hcl__fifo_vertex *hcl__find_groups(hcl__fifo_graph *graph, const hcl__sketch *process,
                                                const hcl__link *entry) {
    hcl__ctx *ctx = graph->timing.ctx;
    hcl__fifo_vertex *vertex = HCL__RECORD(ctx, &graph->vertices, process, hcl__fifo_vertex);
    int first = graph->path.count;
    vertex->order = vertex->lowest = ++graph->reached;
    HCL__EACH(i, process->transfers) {
        hcl__link *link = process->transfers.at[i].link;
        const hcl__sketch *other = link->ends[!process->transfers.at[i].pushes];
        if (link == entry || link->region != graph->region)
            continue;
        const hcl__fifo_vertex *seen = hcl__get(&graph->vertices, other);
        int reach = seen ? seen->order : hcl__find_groups(graph, other, link)->lowest;
        if (seen ? reach < vertex->order : reach <= vertex->order)
            HCL__APPEND(ctx, graph->path, link);
        else if (!seen && link->kind == HCL__FIFO_LINK)
            graph->has_bridges = true;
        vertex->lowest = (int)hcl__min64(vertex->lowest, reach);
    }
    if (vertex->lowest == vertex->order && graph->path.count > first)
        hcl__size_group(graph, first);
    return vertex;
}

/* A writer that gives in bursts and a reader that takes evenly wait for each other, though neither
 * path rejoins. The links grow, within bounds, if that saves a part in a hundred. */
static void hcl__smooth_bursts(hcl__fifo_graph *graph) {
    hcl__links links = graph->region->links;
    double before = (double)hcl__settle_depths(graph, links, false), busiest = 0;
    HCL__EACH(i, graph->region->kids)
        busiest = fmax(busiest, hcl__count_sketch(&graph->timing, graph->region->kids.at[i], 0));
    if (before * 0.99 <= busiest)
        return;
    int64_t *depths = HCL__NEW(graph->timing.ctx, int64_t, links.count);
    HCL__EACH(i, links) {
        depths[i] = links.at[i]->depth;
        links.at[i]->most = graph->sizer->ram_bits / hcl__max64(links.at[i]->symbol->type.bits, 1);
    }
    bool pays = (double)hcl__settle_depths(graph, links, true) < before * 0.99;
    HCL__EACH(i, links)
        links.at[i]->depth = pays ? links.at[i]->depth : depths[i];
}

static double hcl__size_region(hcl__counting *counting, hcl__sketch *region) {
    hcl__fifo_graph graph = {.sizer = (hcl__sizer *)counting, .region = region};
    graph.timing.ctx = counting->ctx;
    bool is_exact = graph.sizer->aim == HCL__FOR_EXACT_SPEED;
    if (!hcl__sum_of_depths(region->links))
        return 0;
    graph.timing.time_region = is_exact ? hcl__time_region : NULL;
    HCL__EACH(i, region->links)
        region->links.at[i]->most = INT64_MAX;
    HCL__EACH(i, region->kids)
        if (!hcl__get(&graph.vertices, region->kids.at[i]))
            hcl__find_groups(&graph, region->kids.at[i], NULL);
    if (is_exact && graph.has_bridges)
        hcl__smooth_bursts(&graph);
    bool is_inner = false; /* only then does its time matter */
    for (const hcl__sketch *around = region->parent; around; around = around->parent)
        is_inner |= around->links.count > 0;
    return is_exact && is_inner ? hcl__time_region(&graph.timing, region) : 0;
}

/* Afterwards each link's depth and spare places are enough for every run of its region. A stated
 * one has grown only if it would deadlock. */
static void hcl__size_links(hcl__ctx *ctx, hcl__sketch *root, hcl__sizing_aim aim,
                            const hcl__platform *platform) {
    hcl__sizer sizer = {
        {ctx, hcl__size_region, .sees_every_region = true}, aim, platform->block_ram_bits};
    hcl__count_sketch(&sizer.counting, root, 0);
}

#endif
