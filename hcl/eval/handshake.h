/* hcl/eval/handshake.h - writes out what DATAFLOW means, so that the machine knows only PAR.
 *
 * A process that reads a tensor first pops a token, which the writer pushes as it ends. In an
 * overlapped loop each process runs its own copy of the loop, the region's tensors have two banks,
 * and a writer starts iteration i when the tensor's other users have ended iteration i - 2.
 *
 * The result is for the bytecode compiler alone: it may declare a symbol in two places. */
#ifndef HCL__EVAL_HANDSHAKE_H
#define HCL__EVAL_HANDSHAKE_H

#include "../ir/walk.h"

/* These mark an ALLOC by their address: of an unbounded channel of tokens, named after its tensor;
 * and of a tensor that exists already, whose contents become undefined again. */
static const hcl__memory hcl__token_memory = {.depth = 0}, hcl__renewed_memory = {.depth = 0};

/* What a process does around its body. */
typedef struct {
    hcl__nodes before, after;
    hcl__symbols renews; /* the region's tensors that it is the first to write */
    hcl__substitution odd_banks;
} hcl__protocol;

/* Indices of processes. */
typedef struct {
    hcl__sym odd_bank;
    hcl__ints writers; /* those that a later reader must wait for */
    hcl__ints users;   /* from the first writer on */
} hcl__handover;

typedef struct {
    hcl__ctx *ctx;
    hcl__ir loop; /* if it is overlapped */
    hcl__nodes allocs, processes;
    hcl__protocol *protocols;
    hcl__map handovers; /* by tensor */
} hcl__handshaker;

static hcl__ir hcl__marked_alloc(hcl__ctx *ctx, hcl__sym symbol, const hcl__memory *mark) {
    return hcl__make(ctx, (hcl__node){.op = HCL__ALLOC, .symbol = symbol, .as.memory = mark});
}

/* Makes process `to` wait for `from`; in a loop, for the iteration `lag` before its own. */
static void hcl__pass_token(hcl__handshaker *h, hcl__sym tensor, int from, int to, int lag) {
    hcl__ctx *ctx = h->ctx;
    hcl_type bit = {.kind = HCL__UINT, .bits = 1};
    hcl__sym channel = hcl__new_symbol(ctx, HCL__CHANNEL_SYMBOL, tensor->name, bit);
    hcl__sym token = hcl__new_symbol(ctx, HCL__VALUE_SYMBOL, "token", bit);
    hcl__ir push = hcl__node_of(ctx, HCL__PUSH, channel, HCL__KIDS(hcl__const(ctx, 1)));
    hcl__ir pop = hcl__let(ctx, token, hcl__node_of(ctx, HCL__POP, channel, 0, NULL));
    if (lag) {
        hcl__ir now = hcl__var(ctx, h->loop->symbol);
        hcl__ir later = hcl__plus(ctx, now, lag), earlier = hcl__plus(ctx, now, -lag);
        push = hcl__when(ctx, hcl__binary(ctx, HCL__LT, later, h->loop->kids[HCL__HI]), push);
        pop = hcl__when(ctx, hcl__binary(ctx, HCL__LE, h->loop->kids[HCL__LO], earlier), pop);
    }
    HCL__APPEND(ctx, h->allocs, hcl__marked_alloc(ctx, channel, &hcl__token_memory));
    HCL__APPEND(ctx, h->protocols[from].after, push);
    HCL__APPEND(ctx, h->protocols[to].before, pop);
}

static void hcl__hand_over(hcl__handshaker *h, int process, hcl__use use) {
    hcl__ctx *ctx = h->ctx;
    hcl__handover *tensor = HCL__RECORD(ctx, &h->handovers, use.symbol, hcl__handover);
    if (tensor->odd_bank)
        hcl__put(ctx, &h->protocols[process].odd_banks.symbols, use.symbol, tensor->odd_bank);
    if (tensor->odd_bank && !tensor->users.count && use.access & HCL__WRITES)
        HCL__APPEND(ctx, h->protocols[process].renews, use.symbol);
    for (int i = 0; use.access & HCL__READS && i < tensor->writers.count; i++)
        hcl__pass_token(h, use.symbol, tensor->writers.at[i], process, 0);
    if (h->loop && tensor->users.count)
        hcl__pass_token(h, use.symbol, process, tensor->users.at[0], 2);
    if (use.access & HCL__READS && use.access & HCL__WRITES)
        tensor->writers.count = 0; /* waiting for this one implies the others */
    if (use.access & HCL__WRITES)
        HCL__APPEND(ctx, tensor->writers, process);
    if (tensor->writers.count)
        HCL__APPEND(ctx, tensor->users, process);
}

/* The body, on the banks of this iteration. */
static hcl__ir hcl__on_alternate_banks(hcl__handshaker *h, hcl__protocol *protocol, hcl__ir body) {
    hcl__ctx *ctx = h->ctx;
    if (!protocol->odd_banks.symbols.count)
        return body;
    hcl__nodes even = {0};
    HCL__EACH(i, protocol->renews)
        HCL__APPEND(ctx, even,
                    hcl__marked_alloc(ctx, protocol->renews.at[i], &hcl__renewed_memory));
    HCL__APPEND(ctx, even, body);
    body = hcl__block(ctx, even);
    hcl__ir is_odd = hcl__binary_const(ctx, HCL__AND, hcl__var(ctx, h->loop->symbol), 1);
    return hcl__if(ctx, is_odd, hcl__substitute_all(ctx, body, &protocol->odd_banks), body);
}

static hcl__ir hcl__with_protocol(hcl__handshaker *h, int index) {
    hcl__ctx *ctx = h->ctx;
    hcl__protocol *protocol = &h->protocols[index];
    hcl__ir process = h->processes.at[index];
    hcl__ir body = hcl__on_alternate_banks(h, protocol, hcl__last(process));
    body = hcl__seq(
        ctx, HCL__KIDS(hcl__block(ctx, protocol->before), body, hcl__block(ctx, protocol->after)));
    if (h->loop)
        body = hcl__with_loop(
            ctx, hcl__with_last(ctx, h->loop, body),
            (hcl__loop){.name = h->loop->as.loop->name, .is_one_of_overlapped = true});
    return hcl__with_last(ctx, process, body);
}

/* The ALLOCs and the PAR that a DATAFLOW comes to; `loop` is the overlapped loop around it, if any.
 */
static hcl__ir hcl__with_handshakes(hcl__ctx *ctx, hcl__ir region, hcl__ir loop) {
    hcl__handshaker h = {.ctx = ctx, .loop = loop};
    for (int i = 0; i < region->count; i++) {
        hcl__ir kid = region->kids[i];
        if (kid->op == HCL__PROCESS) {
            HCL__APPEND(ctx, h.processes, kid);
            continue;
        }
        HCL__APPEND(ctx, h.allocs, kid);
        if (loop && kid->symbol->kind == HCL__TENSOR_SYMBOL) {
            hcl__sym bank = hcl__derive(ctx, kid->symbol);
            HCL__RECORD(ctx, &h.handovers, kid->symbol, hcl__handover)->odd_bank = bank;
            HCL__APPEND(ctx, h.allocs, hcl__with_symbol(ctx, kid, bank));
        }
    }
    h.protocols = HCL__NEW(ctx, hcl__protocol, h.processes.count);
    HCL__EACH(i, h.processes) {
        hcl__uses uses = hcl__free_uses(ctx, h.processes.at[i]);
        HCL__EACH(j, uses)
            if (uses.at[j].symbol->kind == HCL__TENSOR_SYMBOL)
                hcl__hand_over(&h, i, uses.at[j]);
    }
    HCL__EACH(i, h.processes)
        h.processes.at[i] = hcl__with_protocol(&h, i);
    HCL__APPEND(ctx, h.allocs,
                hcl__node_of(ctx, HCL__PAR, NULL, h.processes.count, h.processes.at));
    return hcl__block(ctx, h.allocs);
}

#endif
