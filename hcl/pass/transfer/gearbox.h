/* hcl/pass/transfer/gearbox.h - the stages that carry a whole tensor between its port and an
 * on-chip copy: a word a cycle at the port, and as many elements as the design takes at the other
 * end. */
#ifndef HCL__PASS_TRANSFER_GEARBOX_H
#define HCL__PASS_TRANSFER_GEARBOX_H

#include "../../analysis/divide.h"
#include "words.h"

/* Visits the tensor in row-major order, a group of at most a word's elements at a time. The last
 * group of a row may be short, and a group may then lie across two words. */
typedef struct {
    hcl__sweep sweep;
    int64_t inner, size; /* elements in one place of the run, and in a whole group */
    hcl__ir place;       /* of its first element in that element's word */
    hcl__ir end;         /* the place after its last, counted in the same word */
    bool may_straddle;
} hcl__group_sweep;

static hcl__group_sweep hcl__sweep_groups(hcl__ctx *ctx, const hcl__packing *packing) {
    hcl__sym tensor = packing->tensor;
    hcl__region all = hcl__whole_region(ctx, tensor);
    hcl__group_sweep groups = {.inner = 1};
    int dim = packing->dim;
    for (int d = dim + 1; d < tensor->rank; d++) {
        groups.inner *= all.extent[d];
        all.extent[d] = 1;
    }
    groups.size = groups.inner * packing->run;
    all.extent[dim] = hcl__ceil_div(tensor->dims[dim], packing->run);
    groups.sweep = hcl__sweep_over(ctx, tensor->rank, &all);
    hcl__ir start = groups.sweep.local[dim] =
        hcl__binary_const(ctx, HCL__MUL, groups.sweep.local[dim], packing->run);
    hcl__affine flat = hcl__flat_index(ctx, tensor, groups.sweep.local, NULL);
    hcl__ir word, left = hcl__binary(ctx, HCL__SUB, hcl__const(ctx, tensor->dims[dim]), start);
    hcl__divide_subscript(ctx, hcl__affine_expr(ctx, flat), packing->per_word, &word,
                          &groups.place);
    bool is_even = tensor->dims[dim] % packing->run == 0;
    hcl__ir places = is_even ? hcl__const(ctx, packing->run)
                             : hcl__binary_const(ctx, HCL__MIN, left, packing->run);
    groups.end = hcl__binary(ctx, HCL__ADD, groups.place,
                             hcl__binary_const(ctx, HCL__MUL, places, groups.inner));
    groups.may_straddle = !is_even || packing->per_word % groups.size;
    return groups;
}

static const hcl__ir *hcl__element_of_group(hcl__ctx *ctx, const hcl__packing *packing,
                                            hcl__group_sweep *groups, int64_t index) {
    hcl__ir *at = memcpy(groups->sweep.global, groups->sweep.local, sizeof groups->sweep.global);
    for (int d = packing->tensor->rank - 1; d > packing->dim; index /= packing->tensor->dims[d--])
        at[d] = hcl__const(ctx, index % packing->tensor->dims[d]);
    at[packing->dim] = hcl__plus(ctx, at[packing->dim], index);
    return at;
}

static hcl__ir hcl__moving_stage(hcl__ctx *ctx, const char *verb, hcl__sym tensor, hcl__ir body) {
    hcl__symbol *stage = hcl__new_stage(ctx, verb, tensor);
    stage->is_mover = true;
    return hcl__stage_node(ctx, stage, body);
}

static hcl__ir hcl__copying_stage(hcl__ctx *ctx, const char *verb, hcl__sym tensor,
                                  hcl__ir declarations, hcl__symbols counters, hcl__ir body) {
    hcl__ir nest = hcl__nest_over(ctx, counters, (hcl__loop){.pipelined = true}, body);
    return hcl__moving_stage(ctx, verb, tensor, hcl__seq(ctx, HCL__KIDS(declarations, nest)));
}

/* An AXI stream may be wider than the elements that it carries. */
static hcl__ir hcl__pop_into(hcl__ctx *ctx, hcl__sym channel, hcl__sym tensor, const hcl__ir *at) {
    hcl__ir word = hcl__node_of(ctx, HCL__POP, channel, 0, NULL);
    if (hcl__same_type(channel->type, tensor->type))
        return hcl__store(ctx, tensor, at, word);
    hcl__sym beat = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "beat", word);
    hcl__ir store = hcl__store(ctx, tensor, at, hcl__cast(ctx, tensor->type, hcl__var(ctx, beat)));
    return hcl__seq(ctx, HCL__KIDS(hcl__let(ctx, beat, word), store));
}

/* The stage that bursts the port's words into the channel, or out of it. */
static hcl__ir hcl__mover(hcl__ctx *ctx, const hcl__packing *packing, hcl__sym channel,
                          bool loads) {
    hcl__region all = hcl__whole_region(ctx, packing->port);
    hcl__sweep sweep = hcl__sweep_over(ctx, packing->port->rank, &all);
    hcl__ir word = hcl__load(ctx, packing->port, sweep.local);
    hcl__ir move = loads ? hcl__node_of(ctx, HCL__PUSH, channel, 1, &word)
                         : hcl__pop_into(ctx, channel, packing->port, sweep.local);
    return hcl__copying_stage(ctx, loads ? "load" : "store", packing->tensor, hcl__nothing(ctx),
                              sweep.counters, move);
}

/* A group's bits, from the word that it starts in and perhaps the next. Pops into `newest`. */
static hcl__ir hcl__take_group(hcl__ctx *ctx, const hcl__packing *packing,
                               const hcl__group_sweep *groups, hcl__sym channel, hcl__sym newest,
                               hcl__nodes *steps) {
    hcl__ir word = hcl__load(ctx, newest, NULL),
            wanted = hcl__binary_const(ctx, HCL__EQ, groups->place, 0);
    if (groups->may_straddle) {
        hcl__sym older = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "older", word);
        hcl__ir straddles =
            hcl__binary(ctx, HCL__LT, hcl__const(ctx, packing->per_word), groups->end);
        HCL__APPEND(ctx, *steps, hcl__let(ctx, older, word));
        wanted = hcl__binary(ctx, HCL__ORELSE, wanted, straddles);
        word = hcl__binary(ctx, HCL__OR, hcl__binary_const(ctx, HCL__SHL, word, word->type.bits),
                           hcl__select(ctx, straddles, hcl__var(ctx, older), word));
    }
    HCL__APPEND(ctx, *steps, hcl__when(ctx, wanted, hcl__pop_into(ctx, channel, newest, NULL)));
    if (packing->per_word == 1)
        return word;
    word = hcl__binary(ctx, HCL__SHR, word,
                       hcl__binary_const(ctx, HCL__MUL, groups->place, packing->slot.bits));
    word =
        hcl__cast(ctx, hcl__scalar_type(HCL__UINT, (int)groups->size * packing->slot.bits), word);
    hcl__sym group = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "group", word);
    HCL__APPEND(ctx, *steps, hcl__let(ctx, group, word));
    return hcl__var(ctx, group);
}

static hcl__ir hcl__zeroed_variable(hcl__ctx *ctx, hcl__sym variable) {
    return hcl__seq(ctx, HCL__KIDS(hcl__allocate(ctx, variable), hcl__clear(ctx, variable)));
}

static hcl__ir hcl__unpacker(hcl__ctx *ctx, const hcl__packing *packing, hcl__sym channel,
                             hcl__sym copy) {
    hcl__group_sweep groups = hcl__sweep_groups(ctx, packing);
    hcl__sym newest = hcl__new_buffer(ctx, "word", packing->port, 0, NULL);
    hcl__nodes steps = {0};
    hcl__ir bits = hcl__take_group(ctx, packing, &groups, channel, newest, &steps);
    for (int64_t i = 0; i < groups.size; i++) {
        const hcl__ir *at = hcl__element_of_group(ctx, packing, &groups, i);
        hcl__ir value = packing->per_word > 1 ? hcl__element_in_word(ctx, packing, bits, i) : bits;
        HCL__APPEND(
            ctx, steps,
            hcl__when(ctx, hcl__inside_tensor(ctx, copy, at), hcl__store(ctx, copy, at, value)));
    }
    return hcl__copying_stage(ctx, "unpack", copy, hcl__zeroed_variable(ctx, newest),
                              groups.sweep.counters, hcl__block(ctx, steps));
}

/* Each group joins what is pending. A word leaves when it is full, and the last one at the end. */
static hcl__ir hcl__packer(hcl__ctx *ctx, const hcl__packing *packing, hcl__sym channel,
                           hcl__sym copy) {
    hcl__group_sweep groups = hcl__sweep_groups(ctx, packing);
    hcl__ir zero = hcl__const(ctx, 0), bits = zero;
    for (int64_t i = 0; i < groups.size; i++) {
        const hcl__ir *at = hcl__element_of_group(ctx, packing, &groups, i);
        hcl__ir element = hcl__select(ctx, hcl__inside_tensor(ctx, copy, at),
                                      hcl__load(ctx, copy, at), hcl__zero(ctx, copy->type));
        bits = packing->per_word > 1 ? hcl__word_with(ctx, packing, bits, element, i) : element;
    }
    if (packing->per_word == 1 || (groups.size == packing->per_word && !groups.may_straddle))
        return hcl__copying_stage(ctx, "pack", copy, hcl__nothing(ctx), groups.sweep.counters,
                                  hcl__node_of(ctx, HCL__PUSH, channel, 1, &bits));
    hcl__sym held = hcl__new_buffer(ctx, "pending", packing->port, 0, NULL);
    hcl__ir pending = hcl__load(ctx, held, NULL);
    bits = hcl__binary(ctx, HCL__SHL, bits,
                       hcl__binary_const(ctx, HCL__MUL, groups.place, packing->slot.bits));
    bits = hcl__binary(ctx, HCL__OR, pending, bits);
    hcl__sym joined = hcl__new_holder(ctx, HCL__VALUE_SYMBOL, "joined", bits);
    hcl__ir word = hcl__cast(ctx, held->type, hcl__var(ctx, joined));
    hcl__ir rest = groups.may_straddle
                       ? hcl__binary_const(ctx, HCL__SHR, hcl__var(ctx, joined), held->type.bits)
                       : zero;
    hcl__ir leave = hcl__seq(ctx, HCL__KIDS(hcl__node_of(ctx, HCL__PUSH, channel, 1, &word),
                                            hcl__store(ctx, held, NULL, rest)));
    hcl__ir is_full = hcl__binary(ctx, HCL__LE, hcl__const(ctx, packing->per_word), groups.end);
    hcl__ir body =
        hcl__seq(ctx, HCL__KIDS(hcl__let(ctx, joined, bits),
                                hcl__if(ctx, is_full, leave, hcl__store(ctx, held, NULL, word))));
    hcl__ir stage = hcl__copying_stage(ctx, "pack", copy, hcl__zeroed_variable(ctx, held),
                                       groups.sweep.counters, body);
    if (hcl__element_count(copy) % packing->per_word == 0)
        return stage;
    return hcl__with_last(
        ctx, stage,
        hcl__seq(ctx,
                 HCL__KIDS(hcl__last(stage), hcl__node_of(ctx, HCL__PUSH, channel, 1, &pending))));
}

/* What fills the copy from the port, or empties it into the port. */
static hcl__ir hcl__carry(hcl__ctx *ctx, const hcl__packing *packing, hcl__sym copy, bool loads) {
    if (packing->per_word == 1 && !packing->is_axi_stream) {
        hcl__ir nest = loads ? hcl__copy_tensor(ctx, copy, packing->port)
                             : hcl__copy_tensor(ctx, packing->port, copy);
        return hcl__moving_stage(ctx, loads ? "load" : "store", copy, nest);
    }
    const char *name =
        hcl__format(ctx, "%s_%s", copy->name, packing->is_axi_stream ? "stream" : "words");
    hcl__symbol *channel = hcl__new_symbol(ctx, HCL__CHANNEL_SYMBOL, name, packing->port->format);
    if (packing->is_axi_stream) {
        channel->is_axi_stream = true;
        channel->parent = packing->port;
        if (packing->per_word == 1) /* it carries whole bytes */
            hcl__set_format(ctx, channel, hcl__format_of_type(packing->slot));
    }
    hcl__ir declaration = hcl__allocate_as(ctx, channel, (hcl__memory){.site = ctx->site});
    hcl__ir mover = hcl__mover(ctx, packing, channel, loads);
    hcl__ir other = (loads ? hcl__unpacker : hcl__packer)(ctx, packing, channel, copy);
    return hcl__seq(ctx, HCL__KIDS(declaration, loads ? mover : other, loads ? other : mover));
}

#endif
