/* hcl/pass/transfer/words.h - the stages that carry a tensor between its port and an on-chip copy,
 * a word at a time.
 *
 * A word holds neighbouring elements as the host stores them, the first in its low bits. So the
 * port sees the bytes of the host's array, padded to a whole word. */
#ifndef HCL__PASS_TRANSFER_WORDS_H
#define HCL__PASS_TRANSFER_WORDS_H

#include "../../analysis/divide.h"
#include "bursts.h"

typedef struct {
    hcl__sym tensor; /* the argument as it was */
    hcl__sym port;   /* and as it is now: of words, if they hold several elements */
    hcl__type slot;  /* of one element in a word */
    int64_t per_word;
    bool is_axi_stream;
} hcl__packing;

static hcl__packing hcl__packing_of(hcl__ctx *ctx, hcl__sym tensor, hcl__crossing crossing) {
    hcl__packing packing = {.tensor = tensor, .is_axi_stream = crossing.mode == HCL_STREAM};
    packing.slot = hcl__scalar_type(tensor->type.kind, 8 * (int)hcl__element_bytes(tensor->type));
    packing.per_word = hcl__max64(crossing.width / packing.slot.bits, 1);
    hcl__symbol *port = hcl__derive(ctx, tensor);
    port->origin = port; /* what the schedule asks of the tensor goes to its copy */
    if (packing.per_word > 1) {
        hcl__set_format(ctx, port, (hcl_type){.kind = HCL__UINT, .bits = crossing.width});
        port->dims[0] = hcl__ceil_div(hcl__element_count(tensor), packing.per_word);
        port->rank = 1;
    }
    packing.port = port;
    return packing;
}

static hcl__ir hcl__element_in_word(hcl__ctx *ctx, const hcl__packing *packing, hcl__ir word,
                                    int64_t place) {
    return hcl__from_bits(ctx, packing->tensor->type, word, place * packing->slot.bits);
}

static hcl__ir hcl__word_with(hcl__ctx *ctx, const hcl__packing *packing, hcl__ir word,
                              hcl__ir element, int64_t place) {
    hcl__ir bits = hcl__raw_bits(ctx, packing->slot, element);
    return hcl__binary(ctx, HCL__OR, word,
                       hcl__binary_const(ctx, HCL__SHL, bits, place * packing->slot.bits));
}

/* ---- A buffer's own copy ---- */

/* The index of the first word that a copy loop moves, if it moves whole words; else NULL. */
static hcl__ir hcl__first_word_of(hcl__ctx *ctx, const hcl__packing *packing, hcl__ir loop) {
    hcl__ir copy = hcl__last(loop),
            access = copy->symbol == packing->tensor ? copy : hcl__last(copy);
    int64_t trips;
    if (copy->op != HCL__STORE || !hcl__is_const(loop->kids[HCL__LO], 0) ||
        !hcl__const_trips(loop, &trips) || trips % packing->per_word)
        return NULL;
    hcl__affine index = hcl__flat_index(ctx, packing->tensor, access->kids, NULL);
    hcl__add_term(ctx, &index, hcl__var(ctx, loop->symbol), -1);
    bool aligned = index.constant % packing->per_word == 0;
    index.constant /= packing->per_word;
    HCL__EACH(i, index.terms) {
        aligned &= index.terms.at[i].scale % packing->per_word == 0 &&
                   !hcl__mentions(index.terms.at[i].atom, loop->symbol);
        index.terms.at[i].scale /= packing->per_word;
    }
    return aligned ? hcl__affine_expr(ctx, index) : NULL;
}

/* Makes each copy loop that can move words do so. */
static hcl__ir hcl__widen_copies(hcl__ctx *ctx, hcl__ir node, void *env) {
    const hcl__packing *packing = env;
    hcl__ir first = hcl__is_plain_copy_loop(node, packing->tensor)
                        ? hcl__first_word_of(ctx, packing, node)
                        : NULL;
    if (!first)
        return node->traits & HCL__LOOPS ? hcl__map_kids(ctx, node, hcl__widen_copies, env) : node;
    hcl__sym counter = hcl__new_index(ctx, node->symbol->name,
                                      node->kids[HCL__HI]->range.lo.small / packing->per_word);
    hcl__ir index = hcl__binary(ctx, HCL__ADD, first, hcl__var(ctx, counter)),
            copy = hcl__last(node);
    bool fills = copy->symbol != packing->tensor;
    hcl__sym held = hcl__new_symbol(ctx, HCL__VALUE_SYMBOL, "word", packing->port->format);
    hcl__ir word = fills ? hcl__var(ctx, held) : hcl__const(ctx, 0);
    hcl__nodes steps = {0};
    if (fills)
        HCL__APPEND(ctx, steps, hcl__let(ctx, held, hcl__load(ctx, packing->port, &index)));
    for (int64_t i = 0; i < packing->per_word; i++) {
        hcl__ir at = hcl__plus(
            ctx, hcl__binary_const(ctx, HCL__MUL, hcl__var(ctx, counter), packing->per_word), i);
        hcl__ir one = hcl__substitute(ctx, copy, node->symbol, at);
        if (fills)
            HCL__APPEND(ctx, steps,
                        hcl__with_last(ctx, one, hcl__element_in_word(ctx, packing, word, i)));
        else
            word = hcl__word_with(ctx, packing, word, hcl__last(one), i);
    }
    if (!fills)
        HCL__APPEND(ctx, steps, hcl__store(ctx, packing->port, &index, word));
    return hcl__with_loop(ctx, hcl__for_all(ctx, counter, hcl__block(ctx, steps)), *node->as.loop);
}

/* ---- A copy of the whole tensor ---- */

/* Visits the tensor in row-major order, in groups that lie in one row and in one word. */
typedef struct {
    hcl__sweep sweep;
    int64_t group;
    hcl__ir flat; /* the index of the group's first element */
} hcl__group_sweep;

static hcl__group_sweep hcl__sweep_groups(hcl__ctx *ctx, const hcl__packing *packing) {
    hcl__sym tensor = packing->tensor;
    hcl__region all = hcl__whole_region(ctx, tensor);
    int last = tensor->rank - 1;
    hcl__group_sweep groups = {.group = hcl__common_divisor(packing->per_word, tensor->dims[last])};
    all.extent[last] /= groups.group;
    groups.sweep = hcl__sweep_over(ctx, tensor->rank, &all);
    groups.sweep.local[last] =
        hcl__binary_const(ctx, HCL__MUL, groups.sweep.local[last], groups.group);
    groups.flat = hcl__affine_expr(ctx, hcl__flat_index(ctx, tensor, groups.sweep.local, NULL));
    return groups;
}

static const hcl__ir *hcl__element_of_group(hcl__ctx *ctx, hcl__group_sweep *groups, int rank,
                                            int64_t place) {
    memcpy(groups->sweep.global, groups->sweep.local, sizeof groups->sweep.global);
    groups->sweep.global[rank - 1] = hcl__plus(ctx, groups->sweep.local[rank - 1], place);
    return groups->sweep.global;
}

static hcl__ir hcl__copying_stage(hcl__ctx *ctx, const char *verb, hcl__sym tensor,
                                  hcl__ir declarations, hcl__symbols counters, hcl__ir body) {
    hcl__ir nest = hcl__nest_over(ctx, counters, (hcl__loop){.pipelined = true}, body);
    return hcl__stage_node(ctx, hcl__new_stage(ctx, verb, tensor),
                           hcl__seq(ctx, HCL__KIDS(declarations, nest)));
}

/* The stage that bursts the port's words into the channel, or out of it. */
static hcl__ir hcl__mover(hcl__ctx *ctx, const hcl__packing *packing, hcl__sym channel,
                          bool loads) {
    hcl__region all = hcl__whole_region(ctx, packing->port);
    hcl__sweep sweep = hcl__sweep_over(ctx, packing->port->rank, &all);
    hcl__ir word = loads ? hcl__load(ctx, packing->port, sweep.local)
                         : hcl__node_of(ctx, HCL__POP, channel, 0, NULL);
    hcl__ir move = loads ? hcl__node_of(ctx, HCL__PUSH, channel, 1, &word)
                         : hcl__store(ctx, packing->port, sweep.local, word);
    return hcl__copying_stage(ctx, loads ? "load" : "store", packing->tensor, hcl__nothing(ctx),
                              sweep.counters, move);
}

static hcl__ir hcl__unpacker(hcl__ctx *ctx, const hcl__packing *packing, hcl__sym channel,
                             hcl__sym copy) {
    hcl__group_sweep groups = hcl__sweep_groups(ctx, packing);
    hcl__sym held = hcl__new_buffer(ctx, "word", packing->port, 0, NULL);
    hcl__ir word = hcl__load(ctx, held, NULL),
            place = hcl__binary_const(ctx, HCL__MOD, groups.flat, packing->per_word);
    hcl__ir next = hcl__store(ctx, held, NULL, hcl__node_of(ctx, HCL__POP, channel, 0, NULL));
    if (groups.group < packing->per_word)
        next = hcl__if(
            ctx, hcl__binary_const(ctx, HCL__EQ, place, 0), next,
            hcl__store(ctx, held, NULL,
                       hcl__binary_const(ctx, HCL__SHR, word, groups.group * packing->slot.bits)));
    hcl__nodes steps = {0};
    HCL__APPEND(ctx, steps, next);
    for (int64_t i = 0; i < groups.group; i++) {
        hcl__ir value = packing->per_word > 1 ? hcl__element_in_word(ctx, packing, word, i) : word;
        HCL__APPEND(
            ctx, steps,
            hcl__store(ctx, copy, hcl__element_of_group(ctx, &groups, copy->rank, i), value));
    }
    return hcl__copying_stage(ctx, "unpack", copy, hcl__allocate(ctx, held), groups.sweep.counters,
                              hcl__block(ctx, steps));
}

/* Each group enters a word at its top, and moves down. The last word is moved the rest of the way.
 */
static hcl__ir hcl__packer(hcl__ctx *ctx, const hcl__packing *packing, hcl__sym channel,
                           hcl__sym copy) {
    hcl__group_sweep groups = hcl__sweep_groups(ctx, packing);
    int64_t top = packing->per_word - groups.group,
            left = hcl__element_count(copy) % packing->per_word;
    hcl__sym held = hcl__new_buffer(ctx, "word", packing->port, 0, NULL);
    hcl__ir old = hcl__load(ctx, held, NULL);
    hcl__ir word = top ? hcl__binary_const(ctx, HCL__SHR, old, groups.group * packing->slot.bits)
                       : hcl__const(ctx, 0);
    for (int64_t i = 0; i < groups.group; i++) {
        hcl__ir element = hcl__load(ctx, copy, hcl__element_of_group(ctx, &groups, copy->rank, i));
        word =
            packing->per_word > 1 ? hcl__word_with(ctx, packing, word, element, top + i) : element;
    }
    hcl__ir is_full =
        top ? hcl__binary_const(ctx, HCL__EQ,
                                hcl__binary_const(ctx, HCL__MOD, groups.flat, packing->per_word),
                                top)
            : hcl__const(ctx, 1);
    hcl__ir body = hcl__seq(
        ctx, HCL__KIDS(hcl__store(ctx, held, NULL, word),
                       hcl__when(ctx, is_full, hcl__node_of(ctx, HCL__PUSH, channel, 1, &old))));
    hcl__ir declarations =
        hcl__seq(ctx, HCL__KIDS(hcl__allocate(ctx, held), hcl__clear(ctx, held)));
    hcl__ir stage =
        hcl__copying_stage(ctx, "pack", copy, declarations, groups.sweep.counters, body);
    if (!left)
        return stage;
    hcl__ir rest =
        hcl__binary_const(ctx, HCL__SHR, old, (packing->per_word - left) * packing->slot.bits);
    return hcl__with_last(
        ctx, stage,
        hcl__seq(ctx,
                 HCL__KIDS(hcl__last(stage), hcl__node_of(ctx, HCL__PUSH, channel, 1, &rest))));
}

/* What fills the copy from the port, or empties it into the port. */
static hcl__ir hcl__carry(hcl__ctx *ctx, const hcl__packing *packing, hcl__sym copy, bool loads) {
    if (packing->per_word == 1 && !packing->is_axi_stream) {
        hcl__ir nest = loads ? hcl__copy_tensor(ctx, copy, packing->port)
                             : hcl__copy_tensor(ctx, packing->port, copy);
        return hcl__stage_node(ctx, hcl__new_stage(ctx, loads ? "load" : "store", copy), nest);
    }
    const char *name =
        hcl__format(ctx, "%s_%s", copy->name, packing->is_axi_stream ? "stream" : "words");
    hcl__symbol *channel = hcl__new_symbol(ctx, HCL__CHANNEL_SYMBOL, name, packing->port->format);
    channel->is_axi_stream = packing->is_axi_stream;
    hcl__ir declaration = hcl__allocate_as(ctx, channel, (hcl__memory){.site = ctx->site});
    hcl__ir mover = hcl__mover(ctx, packing, channel, loads);
    hcl__ir other = (loads ? hcl__unpacker : hcl__packer)(ctx, packing, channel, copy);
    return hcl__seq(ctx, HCL__KIDS(declaration, loads ? mover : other, loads ? other : mover));
}

#endif
