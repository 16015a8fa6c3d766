/* hcl/pass/invariants.h - reads an element once, before a pipeline, if every iteration would read
 * it and none writes its tensor.
 *
 *     for n pipelined: f(A[t], n)      =>      A_element = A[t]; for n pipelined: f(A_element, n)
 *
 * Each read of an argument is a transaction on its bus, so those always move. Reads of RAM move
 * only if ports would otherwise slow the loop. A read leaves its guards, and gets one of its own
 * if it may be out of range. Requires the pass "nests". */
#ifndef HCL__PASS_INVARIANTS_H
#define HCL__PASS_INVARIANTS_H

#include "../analysis/rewrite.h"
#include "../hw/blocks.h"
#include "../schedule/local.h"
#include "lowering.h"

typedef struct {
    const hcl__hardware *hardware;
    hcl__medium medium; /* of the reads to move */
    hcl__map unchanged; /* the symbols that the pipeline uses, and neither declares nor writes */
    hcl__nodes reads, lets;
} hcl__hoister;

static bool hcl__varies_in_pipeline(hcl__ir node, const void *unchanged) {
    return node->symbol && !hcl__get(unchanged, node->symbol);
}

static bool hcl__is_invariant_read(const hcl__hoister *h, hcl__ir node) {
    if (node->op != HCL__LOAD ||
        hcl__medium_of(hcl__home_of(h->hardware, node->symbol)) != h->medium)
        return false;
    for (int d = 0; d < node->count; d++)
        if (!hcl__is_pure(node->kids[d]))
            return false;
    return !hcl__find(node, hcl__varies_in_pipeline, &h->unchanged);
}

static hcl__ir hcl__read_if_in_range(hcl__ctx *ctx, hcl__ir load) {
    hcl__ir inside = hcl__inside_tensor(ctx, load->symbol, load->kids);
    return hcl__select(ctx, inside, load, hcl__zero(ctx, load->type));
}

static hcl__ir hcl__hoist_reads(hcl__ctx *ctx, hcl__ir node, void *hoister) {
    hcl__hoister *h = hoister;
    if (!(node->traits & HCL__READS))
        return node;
    if (!hcl__is_invariant_read(h, node))
        return hcl__map_kids(ctx, node, hcl__hoist_reads, h);
    HCL__EACH(i, h->reads)
        if (hcl__same_expr(h->reads.at[i], node))
            return hcl__var(ctx, h->lets.at[i]->symbol);
    const char *name = hcl__format(ctx, "%s_element", node->symbol->name);
    hcl__symbol *held = hcl__new_symbol(ctx, HCL__VALUE_SYMBOL, name, node->symbol->format);
    HCL__APPEND(ctx, h->reads, node);
    HCL__APPEND(ctx, h->lets, hcl__let(ctx, held, hcl__read_if_in_range(ctx, node)));
    return hcl__var(ctx, held);
}

/* The loop without those reads, which are added to `lets`. It is a pipeline's outermost counter. */
static hcl__ir hcl__without_invariant_reads(hcl__ctx *ctx, hcl__hardware *hardware,
                                            const hcl__facts *facts, hcl__ir loop,
                                            hcl__nodes *lets) {
    hcl__hoister h = {.hardware = hardware, .medium = HCL__OFF_CHIP};
    hcl__uses uses = hcl__free_uses(ctx, loop);
    HCL__EACH(i, uses)
        if (!(uses.at[i].access & HCL__WRITES))
            hcl__put(ctx, &h.unchanged, uses.at[i].symbol, loop);
    loop = hcl__with_last(ctx, loop, hcl__hoist_reads(ctx, hcl__last(loop), &h));
    *lets = h.lets;
    h.medium = HCL__IN_RAM;
    hcl__ir lighter = hcl__with_last(ctx, loop, hcl__hoist_reads(ctx, hcl__last(loop), &h));
    int64_t wanted = hcl__max64(hcl__innermost_counter(loop)->as.loop->ii, 1);
    if (lighter == loop || hcl__tempo_of(ctx, hardware, facts, loop).port_ii <= wanted)
        return loop;
    *lets = h.lets;
    return lighter;
}

static hcl__ir hcl__hoist_from_pipelines(hcl__ctx *ctx, hcl__ir node, const hcl__facts *facts,
                                         void *hardware) {
    if (!(node->traits & HCL__LOOPS))
        return node;
    if (!hcl__is_loop(node) || !hcl__innermost_counter(node)->as.loop->pipelined)
        return hcl__map_kids_informed(ctx, node, facts, hcl__hoist_from_pipelines, hardware);
    hcl__nodes block = {0};
    node = hcl__without_invariant_reads(ctx, hardware, facts, node, &block);
    HCL__APPEND(ctx, block, node);
    return hcl__block(ctx, block);
}

static hcl__ir hcl__hoist_in_function(hcl__ctx *ctx, hcl__ir body, void *hardware) {
    return hcl__hoist_from_pipelines(ctx, body, NULL, hardware);
}

static hcl__program hcl__hoist_invariant_reads(hcl__ctx *ctx, hcl__program program,
                                               const hcl__lowering *lowering) {
    hcl__hardware hardware = hcl__hardware_of(ctx, lowering->target, &program);
    return hcl__map_bodies(ctx, program, hcl__hoist_in_function, &hardware);
}

#endif
