/* hcl/pass/fifos.h - gives every channel its depth.
 *
 * Processes are joined by channels, and by the tensors that one writes and another waits for. A
 * channel that lies on no cycle of that graph, taken as undirected, can cause no deadlock: it gets
 * depth 2, at no cost in time. Each group of processes whose paths rejoin is run on tokens alone
 * (hw/token_run.h), which finds the depths for progress and for full speed.
 *
 * Requires channels with one writer and one reader, declared by their DATAFLOW. */
#ifndef HCL__PASS_FIFOS_H
#define HCL__PASS_FIFOS_H

#include "../hw/token_run.h"
#include "lowering.h"

/* A FIFO that had to grow gets spare places, since tools may reorder an iteration's operations. */
enum { HCL__PLAIN_DEPTH = 2, HCL__SPARE_PLACES = 2, HCL__MOST_TOKEN_RUNS = 4 };

typedef struct {
    const hcl__platform *platform;
    hcl__symbols params;
    const hcl__facts *facts;
} hcl__fifo_scope;

typedef struct {
    hcl__token_actor actor; /* first, so that an actor's address is its vertex's */
    HCL__LIST(hcl__token_link *) links;
    int order, lowest; /* when the search reached it, and the earliest that it leads back to */
} hcl__fifo_vertex;

typedef struct {
    hcl__ctx *ctx;
    const hcl__fifo_scope *scope;
    hcl__map links; /* by channel */
    HCL__LIST(hcl__fifo_vertex *) path;
    int reached;
} hcl__fifo_graph;

static void hcl__connect_links(hcl__fifo_graph *graph, hcl__fifo_vertex *vertex, hcl__ir node) {
    hcl__token_link *link = node->symbol ? hcl__get(&graph->links, node->symbol) : NULL;
    if (link) {
        hcl__token_actor **end = node->op == HCL__PUSH ? &link->writer : &link->reader;
        if (node->op == HCL__REF || (*end && *end != &vertex->actor))
            hcl__internal_error(graph->ctx, "a FIFO does not have one writer and one reader");
        if (!*end)
            HCL__APPEND(graph->ctx, vertex->links, link);
        *end = &vertex->actor;
    }
    for (int i = 0; i < node->count; i++)
        if (node->kids[i]->traits & HCL__SIGNALS)
            hcl__connect_links(graph, vertex, node->kids[i]);
}

static void hcl__refuse_stated_depths(const hcl__token_run *run) {
    hcl__text cure = {0};
    hcl__ir first = NULL;
    HCL__EACH(i, run->links) {
        const hcl__token_link *link = run->links.at[i];
        if (!link->alloc->as.memory->depth_stated || link->depth == link->alloc->as.memory->depth)
            continue;
        hcl__write(run->ctx, &cure, "%s'%s' a depth of at least %" PRId64, first ? ", and " : "",
                   link->alloc->symbol->name, link->depth);
        first = first ? first : link->alloc;
    }
    if (first)
        hcl__fail(run->ctx, first->as.memory->site,
                  "the FIFO '%s' would deadlock at depth %" PRId64 ": %s" HCL__HELP
                  "give %s, or leave out .depth to have it inferred",
                  first->symbol->name, first->as.memory->depth, run->deadlock, hcl__chars(&cure));
}

static void hcl__size_group(hcl__fifo_graph *graph, hcl__token_run *run, const hcl__map *inner) {
    const hcl__fifo_scope *scope = graph->scope;
    bool settled = false;
    for (int round = 0; round < HCL__MOST_TOKEN_RUNS && !settled; round++) {
        HCL__EACH(i, run->actors) {
            hcl__ir process = run->actors.at[i]->process;
            *run->actors.at[i] = (hcl__token_actor){
                .process = process,
                .trace = hcl__start_token_trace(graph->ctx, scope->platform, inner, process,
                                                scope->facts, scope->params)};
        }
        settled = hcl__run_tokens(run);
        hcl__refuse_stated_depths(run);
    }
    HCL__EACH(i, run->links) {
        hcl__token_link *link = run->links.at[i];
        if (link->depth > HCL__PLAIN_DEPTH && link->depth < INT64_MAX)
            link->depth = hcl__max64(HCL__PLAIN_DEPTH, hcl__min64(link->depth + HCL__SPARE_PLACES,
                                                                  hcl__tokens_passed(link)));
    }
}

/* The vertices of the path from `first` on are a group: no one link separates them. */
static void hcl__close_group(hcl__fifo_graph *graph, int first) {
    hcl__ctx *ctx = graph->ctx;
    hcl__token_run run = {.ctx = ctx};
    hcl__map members = {0}, inner = {0};
    bool has_fifos = false;
    for (int i = first; i < graph->path.count; i++) {
        HCL__APPEND(ctx, run.actors, &graph->path.at[i]->actor);
        hcl__put(ctx, &members, graph->path.at[i], graph);
    }
    for (int i = first; i < graph->path.count; i++)
        HCL__EACH(j, graph->path.at[i]->links) {
            hcl__token_link *link = graph->path.at[i]->links.at[j];
            if (!hcl__get(&members, link->writer) || !hcl__get(&members, link->reader) ||
                hcl__get(&inner, link->alloc->symbol))
                continue;
            hcl__put(ctx, &inner, link->alloc->symbol, link);
            HCL__APPEND(ctx, run.links, link);
            has_fifos = has_fifos || link->alloc->as.memory != &hcl__token_memory;
        }
    graph->path.count = first;
    if (has_fifos)
        hcl__size_group(graph, &run, &inner);
}

/* Tarjan's search for bridges. */
static void hcl__find_groups(hcl__fifo_graph *graph, hcl__fifo_vertex *vertex,
                             const hcl__token_link *entry) {
    int place = graph->path.count;
    HCL__APPEND(graph->ctx, graph->path, vertex);
    vertex->order = vertex->lowest = ++graph->reached;
    HCL__EACH(i, vertex->links) {
        const hcl__token_link *link = vertex->links.at[i];
        hcl__fifo_vertex *other =
            (hcl__fifo_vertex *)(link->writer == &vertex->actor ? link->reader : link->writer);
        if (link == entry || !other)
            continue;
        if (!other->order)
            hcl__find_groups(graph, other, link);
        vertex->lowest = (int)hcl__min64(vertex->lowest, other->lowest);
    }
    if (vertex->lowest == vertex->order)
        hcl__close_group(graph, place);
}

/* Fills in the depth of each child of the region that declares a channel. */
static void hcl__infer_depths(hcl__ctx *ctx, const hcl__fifo_scope *scope, hcl__ir region,
                              int64_t *depths) {
    hcl__fifo_graph graph = {.ctx = ctx, .scope = scope};
    hcl__nodes parts = hcl__statements(ctx, hcl__with_handshakes(ctx, region, NULL));
    hcl__ir par = parts.at[--parts.count];
    HCL__EACH(i, parts) {
        const hcl__memory *memory = parts.at[i]->as.memory;
        int64_t depth = memory == &hcl__token_memory ? INT64_MAX : HCL__PLAIN_DEPTH;
        if (parts.at[i]->symbol->kind == HCL__CHANNEL_SYMBOL)
            *HCL__RECORD(ctx, &graph.links, parts.at[i]->symbol, hcl__token_link) =
                (hcl__token_link){.alloc = parts.at[i],
                                  .depth = memory->depth_stated ? memory->depth : depth};
    }
    hcl__fifo_vertex *vertices = HCL__NEW(ctx, hcl__fifo_vertex, par->count);
    for (int i = 0; i < par->count; i++) {
        vertices[i].actor.process = par->kids[i];
        hcl__connect_links(&graph, &vertices[i], par->kids[i]);
    }
    for (int i = 0; i < par->count; i++)
        if (!vertices[i].order)
            hcl__find_groups(&graph, &vertices[i], NULL);
    for (int i = 0; i < region->count; i++) {
        const hcl__token_link *link = hcl__get(&graph.links, region->kids[i]->symbol);
        depths[i] = link ? link->depth : 0;
    }
}

static hcl__ir hcl__with_inferred_depth(hcl__ctx *ctx, hcl__ir node, int64_t depth) {
    if (!hcl__allocates_channel(node) || node->as.memory->depth_stated ||
        node->as.memory->depth == depth)
        return node;
    hcl__memory memory = *node->as.memory;
    memory.depth = depth;
    ctx->site = node->site;
    return hcl__allocate_as(ctx, node->symbol, memory);
}

/* Inner regions come first, since the run of an outer one includes them. */
static hcl__ir hcl__size_fifos_in(hcl__ctx *ctx, hcl__ir node, hcl__fifo_scope scope) {
    if (!(node->traits & HCL__SIGNALS) && node->op != HCL__DATAFLOW)
        return hcl__with_inferred_depth(ctx, node, HCL__PLAIN_DEPTH);
    hcl__ir *kids = HCL__NEW(ctx, hcl__ir, node->count);
    for (int i = 0; i < node->count; i++) {
        if (node->op == HCL__SEQ ? i && node->kids[i - 1]->op == HCL__LET : node->op == HCL__FOR)
            scope.facts = hcl__facts_at_kid(ctx, node, i, scope.facts);
        kids[i] = hcl__size_fifos_in(ctx, node->kids[i], scope);
    }
    node = hcl__with_kids(ctx, node, node->count, kids);
    if (node->op != HCL__DATAFLOW || !(node->traits & HCL__SIGNALS))
        return node;
    int64_t *depths = HCL__NEW(ctx, int64_t, node->count);
    hcl__mark mark = hcl__mark_arena(ctx);
    ctx->site = node->site;
    hcl__infer_depths(ctx, &scope, node, depths);
    hcl__release_to(ctx, mark);
    for (int i = 0; i < node->count; i++)
        kids[i] = hcl__with_inferred_depth(ctx, kids[i], depths[i]);
    return hcl__with_kids(ctx, node, node->count, kids);
}

static hcl__program hcl__size_fifos(hcl__ctx *ctx, hcl__program program,
                                    const hcl__lowering *lowering) {
    program = hcl__copy_program(ctx, program);
    HCL__EACH(i, program.functions) {
        hcl__function *function = &program.functions.at[i];
        hcl__fifo_scope scope = {lowering->target.platform, function->params, NULL};
        function->body = hcl__size_fifos_in(ctx, function->body, scope);
    }
    return program;
}

#endif
