/* hcl/pass/hardware/sequences.h - finds the ports that can be streams.
 *
 *     B[i] = A[2 * i + 1] > 0 ? A[2 * i + 1] : A[2 * i + 1] * A[2 * i]
 *
 * reads its elements out of order and more than once. So each element that a statement is sure to
 * read is first named by a LET, in the order of their addresses. */
#ifndef HCL__PASS_HARDWARE_SEQUENCES_H
#define HCL__PASS_HARDWARE_SEQUENCES_H

#include "../../analysis/address.h"
#include "../../analysis/sequence.h"
#include "../../hw/homes.h"
#include "../lowering.h"

typedef struct {
    hcl__map inputs; /* the function's parameters that are ports, and that it only reads */
    hcl__nodes lets; /* of their elements, in scope */
    hcl__map alike;  /* the hash of a load -> those of the lets whose loads have it */
    hcl__map latest; /* input -> the let that was last added for it */
} hcl__port_reader;

static uintptr_t hcl__hash_of_expr(hcl__ir expr) {
    uintptr_t hash = expr->op == HCL__CONST ? (uintptr_t)hcl__int_saturated(expr->range.lo)
                                            : (uintptr_t)expr->symbol + expr->op;
    for (int i = 0; i < expr->count; i++)
        hash = hash * 1000003 + hcl__hash_of_expr(expr->kids[i]);
    return hash;
}

static hcl__nodes *hcl__lets_like(hcl__ctx *ctx, hcl__port_reader *r, hcl__ir load) {
    uintptr_t key = 2 * hcl__hash_of_expr(load) + 1;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return HCL__RECORD(ctx, &r->alike, (const void *)key, hcl__nodes);
}

static hcl__ir hcl__let_of_element(hcl__ctx *ctx, hcl__port_reader *r, hcl__ir load) {
    const hcl__nodes *lets = hcl__lets_like(ctx, r, load);
    HCL__EACH(i, *lets)
        if (hcl__same_expr(lets->at[i]->kids[0], load))
            return lets->at[i];
    return NULL;
}

static void hcl__add_element_let(hcl__ctx *ctx, hcl__port_reader *r, hcl__ir let) {
    hcl__nodes *alike = hcl__lets_like(ctx, r, let->kids[0]);
    HCL__APPEND(ctx, *alike, let);
    HCL__APPEND(ctx, r->lets, let);
    hcl__put(ctx, &r->latest, let->kids[0]->symbol, let);
}

static bool hcl__reads_fixed_element(const hcl__port_reader *r, hcl__ir node) {
    bool is_fixed = node->op == HCL__LOAD && hcl__get(&r->inputs, node->symbol);
    for (int d = 0; is_fixed && d < node->count; d++)
        is_fixed = hcl__is_pure(node->kids[d]);
    return is_fixed;
}

static bool hcl__lies_before(hcl__ctx *ctx, hcl__ir a, hcl__ir b) {
    hcl__mark mark = hcl__mark_arena(ctx);
    for (int d = 0; a->symbol == b->symbol && d < a->count; d++) {
        hcl__affine gap = hcl__difference(ctx, b->kids[d], a->kids[d]);
        hcl__release_to(ctx, mark);
        if (gap.terms.count || gap.constant)
            return !gap.terms.count && gap.constant > 0;
    }
    return false;
}

/* Adds a LET for each new element that the node is sure to read, sorted among those from `first`.
 */
static void hcl__name_sure_reads(hcl__ctx *ctx, hcl__port_reader *r, hcl__ir node, int first) {
    if (!(node->traits & HCL__READS) || node->op == HCL__WHILE)
        return;
    bool is_lazy = node->op == HCL__SELECT || node->op == HCL__ANDALSO || node->op == HCL__ORELSE;
    for (int i = 0; i < (is_lazy ? 1 : node->count) && !hcl__is_statement(node->kids[i]); i++)
        hcl__name_sure_reads(ctx, r, node->kids[i], first);
    if (!hcl__reads_fixed_element(r, node) || hcl__let_of_element(ctx, r, node))
        return;
    const char *name = hcl__format(ctx, "%s_element", node->symbol->name);
    hcl__ir let = hcl__let(ctx, hcl__new_holder(ctx, HCL__VALUE_SYMBOL, name, node), node);
    /* What lies before the latest lies before all that the latest passed, as in A[i - k]. */
    hcl__ir ahead = hcl__get(&r->latest, node->symbol);
    bool passes = ahead && hcl__lies_before(ctx, node, ahead->kids[0]);
    hcl__add_element_let(ctx, r, let);
    for (int i = r->lets.count - 1; i > first; i--) {
        hcl__ir other = r->lets.at[i - 1]->kids[0];
        if (!passes && other->symbol == node->symbol && !hcl__lies_before(ctx, node, other))
            break;
        passes &= r->lets.at[i - 1] != ahead;
        r->lets.at[i] = r->lets.at[i - 1];
        r->lets.at[i - 1] = let;
    }
}

static hcl__ir hcl__read_ports_once(hcl__ctx *ctx, hcl__ir block, hcl__port_reader *r);

static hcl__ir hcl__use_named_reads(hcl__ctx *ctx, hcl__ir node, void *reader) {
    if (!(node->traits & HCL__READS) || node->op == HCL__PROCESS)
        return node;
    if (hcl__is_statement(node))
        return hcl__read_ports_once(ctx, node, reader);
    hcl__ir let =
        hcl__reads_fixed_element(reader, node) ? hcl__let_of_element(ctx, reader, node) : NULL;
    return let ? hcl__var(ctx, let->symbol)
               : hcl__map_kids(ctx, node, hcl__use_named_reads, reader);
}

static hcl__ir hcl__read_ports_once(hcl__ctx *ctx, hcl__ir block, hcl__port_reader *r) {
    hcl__nodes statements = hcl__statements(ctx, block), result = {0};
    int outer = r->lets.count;
    HCL__EACH(i, statements) {
        hcl__ir statement = statements.at[i];
        int first = r->lets.count;
        ctx->site = statement->site;
        if (statement->op == HCL__LET && hcl__reads_fixed_element(r, statement->kids[0]) &&
            !hcl__let_of_element(ctx, r, statement->kids[0])) {
            hcl__add_element_let(ctx, r, statement);
            HCL__APPEND(ctx, result, statement);
            continue;
        }
        hcl__name_sure_reads(ctx, r, statement, first);
        for (int j = first; j < r->lets.count; j++)
            HCL__APPEND(ctx, result, r->lets.at[j]);
        HCL__APPEND(ctx, result, hcl__map_kids(ctx, statement, hcl__use_named_reads, r));
    }
    while (r->lets.count > outer)
        hcl__lets_like(ctx, r, r->lets.at[--r->lets.count]->kids[0])->count--;
    return hcl__block(ctx, result);
}

static hcl__program hcl__order_port_reads(hcl__ctx *ctx, hcl__program program,
                                          const hcl__lowering *lowering) {
    if (lowering->target.backend != HCL__VERILOG)
        return program;
    hcl__hardware hardware = hcl__hardware_of(ctx, lowering->target, &program);
    program = hcl__copy_program(ctx, program);
    HCL__EACH(i, program.functions) {
        hcl__function *function = &program.functions.at[i];
        hcl__port_reader reader = {0};
        hcl__uses uses = hcl__free_uses(ctx, function->body);
        HCL__EACH(j, uses)
            if (uses.at[j].access == HCL__READS &&
                hcl__medium_of(hcl__home_of(&hardware, uses.at[j].symbol)) == HCL__OFF_CHIP)
                hcl__put(ctx, &reader.inputs, uses.at[j].symbol, function);
        if (reader.inputs.count)
            function->body = hcl__read_ports_once(ctx, function->body, &reader);
    }
    return program;
}

/* No later pass may drop, repeat or reorder an access to a port. */
static hcl__program hcl__mark_sequential_ports(hcl__ctx *ctx, hcl__program program,
                                               const hcl__lowering *lowering) {
    if (lowering->target.backend != HCL__VERILOG)
        return program;
    program = hcl__with_own_ports(ctx, program);
    const hcl__function *top = hcl__top(&program);
    HCL__EACH(i, program.ports) {
        hcl__port *port = &program.ports.at[i];
        hcl__sym param = top->params.at[i];
        ctx->site = param->site;
        if (!port->is_sequential)
            port->is_sequential = hcl__is_swept_once(ctx, &program, top->body, param);
        if (!port->is_sequential && port->crossing.mode == HCL_STREAM &&
            hcl__mentions(top->body, param))
            hcl__internal_error(ctx, "an AXI stream is not used in order");
    }
    return program;
}

#endif
