/* hcl/pass/transfer/words.h - ports that .width packs, and buffers that copy such words.
 *
 * A word holds neighbouring elements as the host stores them, the first in its low bits. So the
 * port sees the bytes of the host's array, padded to a whole word. */
#ifndef HCL__PASS_TRANSFER_WORDS_H
#define HCL__PASS_TRANSFER_WORDS_H

#include "bursts.h"

typedef struct {
    hcl__sym tensor; /* the argument as it was */
    hcl__sym port;   /* and as it is now: of words, if they hold several elements */
    hcl__type slot;  /* of one element in a word */
    int64_t per_word;
    bool is_axi_stream;
    int dim;     /* a step on the chip's side moves `run` places of this dimension, */
    int64_t run; /* each with all of the later dimensions */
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
    packing.dim = tensor->rank - 1;
    packing.run = hcl__common_divisor(packing.per_word, tensor->dims[packing.dim]);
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

#endif
