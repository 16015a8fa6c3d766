/* hcl/ir/symbol.h - the things that nodes refer to. Identity is the symbol, never its name.
 *
 * A symbol does not change once a node uses it. A pass that needs another shape or type derives a
 * new one, and `origin` leads back to the symbol that the user's handle names. */
#ifndef HCL__IR_SYMBOL_H
#define HCL__IR_SYMBOL_H

#include "../base/list.h"
#include "type.h"

typedef enum {
    HCL__VALUE_SYMBOL,  /* never assigned: a loop counter, a let, a scalar parameter */
    HCL__TENSOR_SYMBOL, /* memory; a variable has rank 0 */
    HCL__CHANNEL_SYMBOL,
    HCL__STAGE_SYMBOL,
    HCL__FUNCTION_SYMBOL /* its type is that of the result */
} hcl__symbol_kind;

/* What the language asks of a shift count or a bit position, where its range does not show it. */
typedef struct {
    hcl__range legal;
    const char *failure; /* what a run reports; NULL if the demand must be proved beforehand */
} hcl__legal_values;

typedef struct hcl__symbol hcl__symbol;
typedef const hcl__symbol *hcl__sym;

struct hcl__symbol {
    hcl__symbol_kind kind;
    int id;           /* in order of creation, so never make two symbols in one argument list */
    const char *name; /* any text, and not unique */
    hcl__site site;
    hcl__sym origin; /* itself, unless derived */
    hcl__sym parent; /* the stage or module in which the user declared it, or NULL */

    hcl_type format;
    hcl__type type;
    hcl__range range; /* holds every integer value that the design's results depend on */

    int rank;
    int64_t dims[HCL_MAX_RANK];
    bool is_input, is_output; /* an argument of the design */
    bool is_buffer;           /* made by hcl, which may therefore lay it out as it likes */
    bool is_axi_stream;       /* of a channel: one end only moves the data of the port `parent` */
    bool is_bank;             /* one of a double buffer's two */
    const void *table;        /* a constant tensor's elements, as ir/layout.h stores them */

    const hcl__legal_values
        *demand; /* of a WITH, whose result is the value held within legal bounds */

    const char *purpose; /* of a tensor that hcl made, for a comment; may be NULL */

    hcl__sym computes;    /* of an HCL_COMPUTE stage: its tensor */
    hcl__sym computed_by; /* of that tensor: the stage */
    bool is_mover;        /* of a stage: hcl made it, to carry a tensor to or from its port */
    bool has_messages;    /* of a function: it, or one that it calls, prints or asserts */
    bool is_outlined;     /* of a function: hcl made it, of a process or a dataflow region */
    bool is_kernel;       /* of such a function: an OpenCL host starts it */
};

typedef HCL__LIST(hcl__sym) hcl__symbols;

static void hcl__set_format(hcl__ctx *ctx, hcl__symbol *symbol, hcl_type format) {
    symbol->format = format;
    symbol->type = hcl__type_of_format(format);
    symbol->range = hcl__full_range(ctx, symbol->type);
}

/* The name must outlive the design. */
static hcl__symbol *hcl__new_symbol(hcl__ctx *ctx, hcl__symbol_kind kind, const char *name,
                                    hcl_type format) {
    hcl__symbol *symbol = HCL__NEW(ctx, hcl__symbol, 1);
    symbol->kind = kind;
    symbol->id = ++ctx->symbol_count;
    symbol->name = name;
    symbol->site = ctx->site;
    symbol->origin = symbol;
    hcl__set_format(ctx, symbol, format);
    return symbol;
}

/* A copy with the same origin, for the caller to adjust before any node uses it. */
static hcl__symbol *hcl__derive(hcl__ctx *ctx, hcl__sym symbol) {
    hcl__symbol *copy = hcl__copy(ctx, symbol, sizeof *symbol);
    copy->id = ++ctx->symbol_count;
    return copy;
}

/* An integer value or variable of the narrowest type that holds the range. */
static hcl__symbol *hcl__new_ranged(hcl__ctx *ctx, hcl__symbol_kind kind, const char *name,
                                    hcl__range range) {
    hcl__symbol *symbol =
        hcl__new_symbol(ctx, kind, name, hcl__format_of_type(hcl__type_for(range)));
    symbol->range = range;
    return symbol;
}

/* A variable of hcl's own that holds a truth. */
static hcl__symbol *hcl__new_flag(hcl__ctx *ctx, const char *name) {
    hcl__symbol *flag = hcl__new_ranged(ctx, HCL__TENSOR_SYMBOL, name, hcl__range_of(0, 1));
    flag->is_buffer = true;
    return flag;
}

/* Storage that hcl adds, for elements like those of `like`. */
static hcl__symbol *hcl__new_buffer(hcl__ctx *ctx, const char *name, hcl__sym like, int rank,
                                    const int64_t *dims) {
    hcl__symbol *buffer = hcl__new_symbol(ctx, HCL__TENSOR_SYMBOL, name, like->format);
    buffer->type = like->type;
    buffer->range = like->range;
    buffer->is_buffer = true;
    buffer->rank = rank;
    for (int d = 0; d < rank; d++)
        buffer->dims[d] = dims[d];
    return buffer;
}

static bool hcl__is_argument(hcl__sym tensor) {
    return tensor->is_input || tensor->is_output;
}

static int64_t hcl__element_count(hcl__sym tensor) {
    int64_t count = 1;
    for (int d = 0; d < tensor->rank; d++)
        count *= tensor->dims[d];
    return count;
}

static int hcl__index_of(hcl__symbols symbols, hcl__sym symbol) {
    HCL__EACH(i, symbols)
        if (symbols.at[i] == symbol)
            return i;
    return -1;
}

/* "[4][5]": a shape, or the coordinates of an element. */
static const char *hcl__bracketed(hcl__ctx *ctx, const int64_t *numbers, int count) {
    hcl__text text = {0};
    for (int d = 0; d < count; d++)
        hcl__write(ctx, &text, "[%" PRId64 "]", numbers[d]);
    return hcl__chars(&text);
}

#endif
